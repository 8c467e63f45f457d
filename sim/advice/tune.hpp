#pragma once

#include "advice/requirement.hpp"
#include "scenario/scenario.hpp"

namespace ttlsim {

/// One setting of the knobs, and how it did.
struct Trial {
  std::vector<double> knobs;
  std::shared_ptr<const Results> results;
  Figures figures;
  double shortfall = 0;  ///< Summed over the requirements.
  bool meets = false;    ///< On the scenario's seed, and on fresh ones if they were tried.
  bool confirmed = false;

  double cpu() const { return figures.value("expiry_cpu_share") + figures.value("scan_cpu_share"); }
};

struct Tuning {
  std::vector<std::string> knob_names;
  Trial today;
  /// The recommendation, or the nearest if nothing meets the requirements. Then the trials that no other
  /// beats on both CPU and the first requirement, cheapest first.
  std::vector<Trial> front;
  std::size_t trials = 0;
  std::optional<Figures> ideal;  ///< Only if nothing meets them.

  const Trial& best() const { return front.front(); }
  PolicyChoice policy_for(const Trial& trial, PolicyChoice policy) const;
};

inline constexpr std::size_t kFreshSeeds = 3;

/// Those of hz, active_expire_effort, scan_rate and scan_count that the policy has.
std::vector<std::string> knobs_of(const PolicyChoice& policy);

/// Searches the knobs that the server has for the lowest CPU that meets every requirement.
Tuning tune(const Scenario& scenario, const PolicyChoice& policy,
            const std::vector<Requirement>& requirements, std::size_t jobs);

/// What `tune` prints for people.
std::string tuning_report(const Tuning& tuning, const PolicyChoice& policy,
                          const std::vector<Requirement>& requirements);

}  // namespace ttlsim
