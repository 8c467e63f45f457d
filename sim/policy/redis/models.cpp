// A model for each Redis and Valkey release.

#include "policy/redis/expire_cycle.hpp"
#include "release/release.hpp"

namespace ttlsim {
namespace {

Fields release_settings(const Release& release) {
  Field hz = setting::kHz;
  hz.kind = Kind::Integer;
  hz.min = 1;
  hz.max = 500;
  Fields own{hz};
  if (release.cycle.has_effort) own.push_back(setting::kEffort);
  return own + switch_settings() + server_settings(release.name) + scan_settings() +
         cost_settings(release.costs) + Fields{setting::kTickDelay};
}

}  // namespace

void add_redis_models(std::vector<Model>& models) {
  for (const Release& release : all_releases()) {
    const auto make = [&release](const Context& context) {
      return std::make_unique<ExpireCycle>(context, release.cycle);
    };
    models.push_back({.name = std::string{release.name},
                      .summary = std::string{release.summary},
                      .settings = release_settings(release),
                      .make = make,
                      .own_layout = std::string{release.name},
                      .precision = {.early = release.cycle.removes_at_deadline ? 1 : 0},
                      .ticks_tables = true,
                      .stores_past_deadlines = release.stores_past_deadlines});
  }
}

}  // namespace ttlsim
