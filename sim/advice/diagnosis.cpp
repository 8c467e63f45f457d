#include "advice/diagnosis.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "core/units.hpp"
#include "policies/common_settings.hpp"

namespace ttlsim {
namespace {

std::string diagnose_fields(const Figures& run) {
  if (run.value("stale_fields_mean") == 0) return "";
  return fmt::format(" On average, {} hash fields were stale.", show_count(run.value("stale_fields_mean")));
}

std::string raised_hz(const Settings& settings) {
  if (!settings.has(setting::kHz) || hz_in_force(settings) == settings[setting::kHz]) return "";
  return fmt::format(" With {} clients, dynamic-hz runs hz {} as {}.",
                     show_count(static_cast<double>(settings[setting::kClients])), settings[setting::kHz],
                     hz_in_force(settings));
}

/// The same workload's run under `ideal`, in the same layout and with the same limit.
const Figures* reference_for(const PolicyConfig& policy, std::span<const PolicyConfig> policies,
                             std::span<const TableColumn> columns) {
  const std::int64_t limit = policy.settings.value_or(setting::kMaxmemory, 0);
  for (std::size_t i = 0; i < policies.size(); ++i) {
    const Settings& settings = policies[i].settings;
    if (policies[i].type->origin != Origin::Reference || settings[setting::kMaxmemory] != limit) continue;
    if (limit == 0 || settings[setting::kLayout] == policy.settings[setting::kLayout])
      return &columns[i].figures.mean;
  }
  return nullptr;
}

std::string harm(const PolicyConfig& policy, const Figures& run, const Figures* ideal) {
  std::string text;
  const double live_victims = run.value("evicted") - run.value("evicted_stale");
  const std::string held = show_bytes(run.value("stale_bytes_mean"));
  if (run.value("stale_keys_mean") > 0 && live_victims > 0) {
    text += fmt::format(" It evicted {} live keys while stale ones held {}.", show_count(live_victims), held);
  }
  if (run.value("stale_keys_mean") > 0 && run.value("writes_refused") > 0) {
    text += fmt::format(" It refused {} writes while stale keys held {}.",
                        show_count(run.value("writes_refused")), held);
  }
  if (run.value("expired_early") > 0) {
    text += fmt::format(" It dropped {} keys before their deadline.", show_count(run.value("expired_early")));
  }
  // `ideal` has no field TTLs, so a run that has some cannot be compared with it.
  if (text.empty() || run.value("reads") == 0 || run.value("fields_mean") > 0) return text;
  if (ideal == nullptr) {
    return text +
           fmt::format(
               R"( To see what this costs in hit ratio, add the policy {{"policy": "ideal", "layout": "{}"}}.)",
               policy.settings[setting::kLayout]);
  }
  const double lost = 100 * (ideal->value("hit_ratio") - run.value("hit_ratio"));
  return text + fmt::format(" Its hit ratio is {:.2f} points {} ideal's.", std::abs(lost),
                            lost < 0 ? "above" : "below");
}

}  // namespace

bool wastes_memory(const Figures& run) {
  constexpr double kMebibyte = 0x1p20;
  constexpr double kGibibyte = 0x1p30;
  const bool full = run.value("evicted") > run.value("evicted_stale") || run.value("writes_refused") > 0;
  const double bytes = run.value("stale_bytes_mean");
  return bytes >= kMebibyte && run.value("stale_bytes_share") >= (full || bytes >= kGibibyte ? 0.01 : 0.05);
}

std::optional<ColumnId> long_wait(const Figures& run) {
  if (run.value("wait_p99_worst_10s_ms") >= 5) return ColumnId{"wait_p99_worst_10s_ms"};
  if (run.value("wait_max_ms") >= 20) return ColumnId{"wait_max_ms"};
  return std::nullopt;
}

std::string reason_for(const PolicyConfig& policy, const Figures& run) {
  if (run.value("stale_keys_mean") == 0) {
    return run.value("stale_fields_mean") == 0 ? "no key stayed in memory past its deadline."
                                               : "hash fields are removed by a background pass of their own, "
                                                 "and stay in memory until it reaches them.";
  }
  const double scanned = policy.settings.value_or(setting::kScanRate, 0) *
                         static_cast<double>(policy.settings.value_or(setting::kScanCount, 0));
  if (scanned > 0 && run.value("reclaimed_lazy") - run.value("stale_reads") > run.value("reclaimed_active")) {
    return fmt::format(
        "a stale key waits for the background SCAN, which would take about {} to pass over all keys.",
        show_seconds(run.value("keys_mean") / scanned));
  }
  if (!policy.type->diagnose) return "the policy does not say why keys stay past their deadline.";
  const auto figure = [&](std::string_view name) {
    const std::optional<ColumnId> column = ColumnId::named(name);
    return column ? run[*column] : std::nullopt;
  };
  return printable(policy.type->diagnose(policy.settings, figure));
}

std::vector<std::string> remarks_on(std::span<const PolicyConfig> policies,
                                    std::span<const TableColumn> columns) {
  std::vector<std::string> sentences;
  for (std::size_t i = 0; i < policies.size(); ++i) {
    if (policies[i].type->origin == Origin::Reference) continue;
    const Figures& run = columns[i].figures.mean;
    std::string text = diagnose_fields(run) + raised_hz(policies[i].settings) +
                       harm(policies[i], run, reference_for(policies[i], policies, columns));
    const auto twin = std::ranges::find_if(columns.first(i), [&](const TableColumn& other) {
      const auto same = [&](ColumnId column) { return other.figures.mean[column] == run[column]; };
      return run.value("stale_keys_mean") > 0 && same("stale_keys_mean") && same("keys_mean");
    });
    if (twin != columns.first(i).end())
      text += fmt::format(" It holds the same keys as {}, so this workload does not tell their expiry apart.",
                          printable(twin->name));
    if (!text.empty()) sentences.push_back(printable(policies[i].label) + ":" + text);
  }
  return sentences;
}

}  // namespace ttlsim
