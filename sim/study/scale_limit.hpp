#pragma once

#include <optional>
#include <string>

#include "engine/metrics/results.hpp"
#include "scenario/scenario.hpp"

namespace ttlsim {

/// How far a run may be shrunk and still give the full size's figures. docs/scaling.md has the reasons.
struct ScaleLimit {
  double most = kLargestScale;
  std::string reason = {};  ///< Why it cannot go further.

  void lower_to(double limit, const std::string& why);
  void lower_to(const ScaleLimit& other) { lower_to(other.most, other.reason); }
  /// The largest power of two within the limit, and at least 1.
  std::int64_t scale() const;
};

/// The scale to run at: the largest for "auto", and otherwise the scenario's own, or 1 if that is past the
/// limit.
std::int64_t scale_within(const ScaleLimit& limit, const Scenario& scenario);

/// Why the law does not apply at any size, if it does not.
std::optional<std::string> obstacle_to_scaling(const Scenario& scenario, const PolicyConfig& policy);

/// What the scenario shows before any run.
ScaleLimit foreseen_limit(const Scenario& scenario, const PolicyConfig& policy);

/// What a run shows, since only a run tells how long keys stay and which groups weigh most. `results` are of
/// the full size. The limit is that for the whole run's figures, or for those of one group.
ScaleLimit observed_limit(const Scenario& scenario, const PolicyConfig& policy, const Results& results,
                          std::optional<std::size_t> group = {});

/// Roughly the memory that one of its keys takes, in any layout.
double mean_key_bytes(const Group& group);

}  // namespace ttlsim
