// A model for each Redis and Valkey release.

#include <fmt/core.h>

#include <algorithm>

#include "engine/policy/policy_type.hpp"
#include "engine/release/release.hpp"
#include "policies/redis/expire_cycle.hpp"
#include "policies/sampling_diagnosis.hpp"

namespace ttlsim {
namespace {

Parameters release_settings(const Release& release) {
  Parameters own{server_hz_setting()};
  if (release.cycle.has_effort) own.push_back(setting::kEffort);
  if (release.cycle.hz_follows_clients) own.insert(own.end(), {setting::kDynamicHz, setting::kClients});
  own.push_back(setting::kLazyfreeLazyExpire.with_default(release.frees_lazily ? "true" : "false"));
  // Constants of the real algorithm, for those who study it. A higher effort adds to them.
  own.insert(
      own.end(),
      {setting::kSampleSize,
       setting::kRepeatThreshold.with_default(fmt::format("{}", release.cycle.tolerated_percent / 100.0)),
       setting::kTimeBudget});
  return own + switch_settings() + server_settings(release.name) + scan_settings() +
         cost_settings(release.costs) + Parameters{setting::kTickDelay};
}

std::string diagnose_release(const Settings& settings, const ReadFigure& figure) {
  return diagnose_sampling(settings, figure, ExpireCycle::Limits::from(settings).tolerated_percent / 100);
}

}  // namespace

void add_redis_policies(std::vector<PolicyType>& types) {
  for (const Release& release : all_releases()) {
    const auto make = [&release](Host& host) { return std::make_unique<ExpireCycle>(host, release.cycle); };
    types.push_back(
        {.name = std::string{release.name},
         .summary = std::string{release.summary},
         .settings = release_settings(release),
         .make = make,
         .diagnose = diagnose_release,
         .origin = Origin::Server,
         .main_setting = release.cycle.has_effort ? MainSetting{"active_expire_effort", {"1", "4", "7", "10"}}
                                                  : MainSetting{"hz", {"10", "30", "100", "500"}},
         .own_layout = std::string{release.name},
         .caveat =
             release.measured
                 ? ""
                 : fmt::format(
                       "{} follows its release's description, and has not been compared with a real server",
                       release.name),
         .precision = {.early = release.cycle.removes_at_deadline ? 1 : 0},
         .cycle_rate = hz_in_force,
         .can_scale = true,
         .tends_tables = true,
         .stores_past_deadlines = release.stores_past_deadlines,
         .field_expiry = release.cycle.fields});
  }
}

}  // namespace ttlsim
