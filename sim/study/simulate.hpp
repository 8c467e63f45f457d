#pragma once

#include <functional>

#include "core/file.hpp"
#include "engine/server/server.hpp"
#include "scenario/scenario.hpp"

namespace ttlsim {

struct PassOptions {
  std::size_t replicate = 1;
  File* events = nullptr;
  File* cycles = nullptr;
  /// Is told the share of the pass that is done, and returns whether to go on.
  std::function<bool(double)> on_progress = {};
  /// Takes the largest scale up to this that holds, rather than the scenario's own or none.
  std::optional<std::int64_t> scale_up_to = {};
  /// Groups whose own figures must hold at the scale, and not only the whole run's.
  std::vector<std::size_t> watched_groups = {};
  bool has_spare_core = false;  ///< On which to generate the requests and record some of the metrics.
};

struct Pass {
  std::vector<Results> results;  ///< One per policy; none if the pass was stopped.
  Notes notes;
};

/// Plays a scenario's requests once, to all of these policies. It shrinks the run as far as the scenario asks
/// and accuracy allows, and the results are always those of the full size.
Pass simulate(const Scenario& scenario, std::span<const PolicyConfig> policies, const PassOptions& options);
Results simulate(const Scenario& scenario, const PolicyConfig& policy, std::size_t replicate = 1);

/// The same at exactly this scale, whether or not it is accurate there.
Pass simulate_at(std::int64_t scale, const Scenario& scenario, const PolicyConfig& policy,
                 const PassOptions& options = {});

RunOptions run_options(const Scenario& scenario, std::size_t replicate);

}  // namespace ttlsim
