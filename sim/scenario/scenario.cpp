#include "scenario/scenario.hpp"

#include "policy/common_settings.hpp"
#include "workload/script.hpp"
#include "workload/synthetic.hpp"

namespace ttlsim {

std::unique_ptr<Source> Scenario::open(std::size_t replicate, KeyNames* names) const {
  const Seed streams{seed, replicate};
  if (!groups.empty()) return synthetic_source(groups, duration.value_or(0), streams, names);
  std::size_t databases = kMostDatabases;
  for (const PolicyChoice& policy : policies) databases = std::min(databases, databases_of(policy.settings));
  if (trace) return trace_source(*trace, {duration, epoch, databases}, streams, names);
  return script_source(script, duration.value_or(0), epoch.value_or(0), databases,
                       KeyMapper{{}, 0, streams, names});
}

}  // namespace ttlsim
