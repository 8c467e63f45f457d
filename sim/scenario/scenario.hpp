#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "policy/policy.hpp"
#include "trace/trace.hpp"
#include "workload/group.hpp"

namespace ttlsim {

/// A policy to run, with a value for each of its settings.
struct PolicyChoice {
  std::string label;
  const Model* model;
  Settings settings;
};

/// A checked description of what to simulate. It has groups, a script or a trace.
struct Scenario {
  std::string description;
  std::optional<Time> duration;  ///< Only a trace can do without.
  Time warmup = 0;
  std::optional<Time> sample_every;
  std::uint64_t seed = 1;
  std::size_t replicates = 1;
  std::optional<Millis> epoch;
  std::vector<Group> groups;
  std::vector<std::string> script;
  std::optional<Trace> trace;
  std::vector<std::string> group_names;
  std::vector<PolicyChoice> policies;
  std::vector<std::string> notes;  ///< What the user should know about how it was read.

  /// The requests of one replicate. The scenario must outlive them; `names` may be null.
  std::unique_ptr<Source> open(std::size_t replicate, KeyNames* names) const;
};

}  // namespace ttlsim
