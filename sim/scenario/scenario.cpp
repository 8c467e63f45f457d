#include "scenario/scenario.hpp"

#include "policy/common_settings.hpp"
#include "workload/script.hpp"
#include "workload/synthetic.hpp"

namespace ttlsim {

std::size_t Scenario::databases() const {
  double fewest = kMostDatabases;
  for (const PolicyChoice& policy : policies)
    fewest = std::min(fewest, policy.settings.number_or("databases", 1));
  return static_cast<std::size_t>(fewest);
}

std::unique_ptr<Source> Scenario::open(std::size_t replicate, KeyNames* names) const {
  const Seed streams{seed, replicate};
  if (trace) return trace_source(*trace, duration, epoch, streams, names);
  if (script.empty()) return synthetic_source(groups, duration.value_or(0), streams, names);

  return script_source(script, duration.value_or(0), epoch.value_or(0), databases(),
                       KeyMapper{{}, 0, streams, names});
}

}  // namespace ttlsim
