#include "advice/diagnosis.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "core/units.hpp"
#include "policy/common_settings.hpp"

namespace ttlsim {
namespace {

/// The advice for those of the given settings that the policy has, and that are not at their highest already.
std::string remedy(const PolicyChoice& policy,
                   std::initializer_list<std::pair<const char*, const char*>> options) {
  std::vector<std::string> usable;
  for (const auto& [setting, advice] : options) {
    const Field* field = find_named(policy.model->settings, setting);
    if (field == nullptr) continue;
    if (!std::string_view{advice}.starts_with("raise") ||
        std::get<double>(*policy.settings.find(*field)) < field->max)
      usable.emplace_back(advice);
  }
  return usable.empty() ? "" : " To help, " + join(usable, ", or ") + ".";
}

std::string without_active_expiry(const PolicyChoice& policy, const Figures& run) {
  const double expired = run.value("stale_at_start") + run.value("became_stale");
  const std::string reached =
      run.value("reclaimed_lazy") == 0
          ? "there are no reads to trigger lazy expiry"
          : fmt::format("lazy expiry must wait for a request, which came for {} of them",
                        show_share(run.value("reclaimed_lazy") / expired));
  return fmt::format("nothing looks for stale keys in the background, and {}. To help, use active expiry{}.",
                     reached,
                     policy.settings.has(setting::kScanRate) ? ", or a faster SCAN sweeper (scan_rate)" : "");
}

std::string binding_limit(const PolicyChoice& policy, const Figures& run) {
  const Settings& settings = policy.settings;
  if (!policy.model->expires_unread_keys || (settings.has(setting::kActive) && !settings[setting::kActive])) {
    return without_active_expiry(policy, run);
  }
  if (!policy.model->cause_of_lag.empty()) return policy.model->cause_of_lag + ".";

  if (settings.value_or(setting::kScanRate, 0) > 0 &&
      run.value("reclaimed_lazy") - run.value("stale_reads") > run.value("reclaimed_active")) {
    return fmt::format(
        "the SCAN sweeper removes more than the cycle does, and its lap takes about {}. To help, raise "
        "scan_rate, or try 0: from Redis 7.2 the cycle walks in SCAN's order, and a slow sweeper can hold it "
        "back.",
        show_seconds(run.value("keys_mean") / settings[setting::kScanRate] /
                     static_cast<double>(settings[setting::kScanCount])));
  }
  const double batches = run.value("batches");
  const double examined_rate = run.value("keys_examined") / run.value("window_s");
  if (run.value("batches_time_capped") > batches / 4) {
    return fmt::format(
               "the time cap binds: {} cycles ran out of time, so a higher hz would only cut the same time "
               "into smaller pieces.",
               show_count(run.value("time_cap_count"))) +
           remedy(policy, {{"hz", "spread the deadlines with jitter"},
                           {"active_expire_effort", "raise active_expire_effort"},
                           {"time_budget", "raise time_budget"}});
  }
  if (run.value("batches_repeated") < batches / 2) {
    return fmt::format(
               "the idle scan rate binds: most cycles stop after one batch, so {} keys a second are "
               "examined, and covering the {} with a TTL takes {}.",
               show_count(examined_rate), show_count(run.value("ttl_keys_mean")),
               examined_rate > 0 ? show_seconds(run.value("ttl_keys_mean") / examined_rate) : "for ever") +
           remedy(policy, {{"hz", "raise hz"},
                           {"active_expire_effort", "raise active_expire_effort"},
                           {"sample_size", "raise sample_size"},
                           {"scan_rate", "add a SCAN sweeper (scan_rate)"}});
  }
  return fmt::format(
             "the repeat threshold binds: cycles have time left, but stop at the first batch that is mostly "
             "live, after {} batches on average.",
             show_count(batches / (batches - run.value("batches_repeated")))) +
         remedy(policy, {{"active_expire_effort", "raise active_expire_effort"},
                         {"repeat_threshold", "lower repeat_threshold"},
                         {"hz", "raise hz"}});
}

/// The same workload's run under `ideal`, in the same layout and with the same limit.
const Figures* yardstick_for(const PolicyChoice& policy, std::span<const PolicyChoice> policies,
                             std::span<const TableColumn> columns) {
  const std::int64_t limit = policy.settings.value_or(setting::kMaxmemory, 0);
  for (std::size_t i = 0; i < policies.size(); ++i) {
    const Settings& settings = policies[i].settings;
    if (policies[i].model->name != "ideal" || settings[setting::kMaxmemory] != limit) continue;
    if (limit == 0 || settings[setting::kLayout] == policy.settings[setting::kLayout])
      return &columns[i].figures.mean;
  }
  return nullptr;
}

std::string harm(const PolicyChoice& policy, const Figures& run, const Figures* ideal) {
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
  if (text.empty() || run.value("reads") == 0) return text;
  if (ideal == nullptr) {
    return text +
           fmt::format(R"( For the hit ratio that this costs, add {{"policy": "ideal", "layout": "{}"}}.)",
                       policy.settings[setting::kLayout]);
  }
  const double lost = 100 * (ideal->value("hit_ratio") - run.value("hit_ratio"));
  return text + fmt::format(" Its hit ratio is {:.2f} points {} ideal's.", std::abs(lost),
                            lost < 0 ? "above" : "below");
}

bool textbook_pair_coincides(std::span<const PolicyChoice> policies, std::span<const TableColumn> columns) {
  for (std::size_t a = 0; a < policies.size(); ++a) {
    if (policies[a].model->name != "active-only") continue;
    for (std::size_t b = 0; b < policies.size(); ++b) {
      const auto same = [&](ColumnId column) {
        return columns[a].figures.mean[column] == columns[b].figures.mean[column];
      };
      if (policies[b].model->name == "combined" && same("stale_keys_mean") && same("keys_mean")) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<std::string> diagnose(std::span<const PolicyChoice> policies,
                                  std::span<const TableColumn> columns) {
  std::vector<std::string> sentences;
  std::vector<std::string> climbing;
  for (std::size_t i = 0; i < policies.size(); ++i) {
    const Figures& run = columns[i].figures.mean;
    if (run.value("stale_keys_climbing") >= 0.5) climbing.push_back(printable(policies[i].label));
    if (policies[i].model->name == "ideal") continue;
    const std::string limit =
        run.value("stale_keys_mean") > 0 ? binding_limit(policies[i], run) : "no key outstayed its deadline.";
    sentences.push_back(fmt::format("{}: {}{}", printable(policies[i].label), limit,
                                    harm(policies[i], run, yardstick_for(policies[i], policies, columns))));
  }
  if (textbook_pair_coincides(policies, columns)) {
    sentences.emplace_back(
        "active-only and combined coincide here: they differ only where a read meets a stale key and does "
        "not rewrite it.");
  }
  if (!climbing.empty()) {
    sentences.push_back(
        fmt::format("Warning: stale keys are still climbing at the end under {}. These figures describe a "
                    "transient, not a steady state; a longer duration shows where it leads.",
                    join(climbing)));
  }
  return sentences;
}

}  // namespace ttlsim
