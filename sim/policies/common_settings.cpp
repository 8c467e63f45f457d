#include "policies/common_settings.hpp"

#include "engine/release/release.hpp"

namespace ttlsim {
namespace {

constexpr std::int64_t kHighestHz = 500;

}  // namespace

Parameters switch_settings() { return {setting::kLazy, setting::kActive}; }

Parameter server_hz_setting() {
  Parameter hz = setting::kHz;
  hz.kind = Kind::Integer;
  hz.min = 1;
  hz.max = kHighestHz;
  return hz;
}

const Costs& standard_costs() { return release_for("valkey-9.1")->costs; }

Parameters standard_cost_settings() { return cost_settings(standard_costs()) + index_cost_settings(); }

double hz_in_force(const Settings& settings) {
  constexpr std::int64_t kClientsPerTick = 200;
  if (!settings.value_or(setting::kDynamicHz, false)) return settings[setting::kHz];
  std::int64_t hz = std::llround(settings[setting::kHz]);
  while (hz < kHighestHz && settings[setting::kClients] / hz > kClientsPerTick)
    hz = std::min(2 * hz, kHighestHz);
  return static_cast<double>(hz);
}

Time server_tick_period(const Settings& settings) {
  return 1000 / std::llround(hz_in_force(settings)) * kMillisecond;
}

}  // namespace ttlsim
