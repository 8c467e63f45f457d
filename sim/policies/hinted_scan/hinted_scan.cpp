#include "policies/hinted_scan/hinted_scan.hpp"

#include <algorithm>
#include <cmath>

#include "engine/policy/policy_type.hpp"
#include "engine/release/release.hpp"
#include "policies/common_settings.hpp"

namespace ttlsim {
namespace {

constexpr Setting<Kind::Number> kIndexBytesPerKey{
    "index_bytes_per_key", "1.5", "The most memory that the index may take for each key with a TTL", 0.1, 4};
constexpr Setting<Kind::Duration> kSliceLength{"slice", "500us",
                                               "How long a pass runs before it lets clients in", 1e-6, 1};
constexpr Setting<Kind::Share> kPassBudget{"pass_budget", "0.6",
                                           "The share of a tick that all its slices together may take", 0, 1};
constexpr Setting<Kind::Share> kStaleShare{
    "stale_share", "0.02", "A pass starts before the next tick if this share of the keys will be stale", 0,
    1};
constexpr Setting<Kind::Duration> kLeastGap{"least_gap", "20ms", "The least time before such an early pass",
                                            0.001, 1};
constexpr Setting<Kind::Integer> kDirectWrites{
    "direct_writes", "8192", "How many writes may update the index between two slices; the rest are queued",
    0, 1e9};

const Release& hinted_release() { return *release_for("valkey-9.1"); }

Parameters hinted_scan_settings() {
  return Parameters{server_hz_setting(), kIndexBytesPerKey,
                    kSliceLength,        kPassBudget,
                    kStaleShare,         kLeastGap,
                    kDirectWrites,       setting::kLazyfreeLazyExpire.with_default("true")} +
         switch_settings() + server_settings(hinted_release().name) + scan_settings() +
         standard_cost_settings() + Parameters{setting::kTickDelay};
}

std::string diagnose_hinted_scan(const Settings& settings, const ReadFigure& figure) {
  if (!settings[setting::kActive]) return "active is false, so only commands remove stale keys.";
  if (figure("time_cap_count").value_or(0) > 0)
    return "more keys were due at once than pass_budget lets one tick remove.";
  return "a stale key waits only for the next pass, which each tick starts.";
}

}  // namespace

HintedScan::HintedScan(Host& host)
    : host_{host},
      index_{host, host.settings()[kIndexBytesPerKey], host.settings()[kDirectWrites]},
      lazy_{host.settings()[setting::kLazy]},
      active_{host.settings()[setting::kActive]},
      tick_delay_{host.settings()[setting::kTickDelay]},
      period_{server_tick_period(host.settings())},
      budget_{from_seconds(host.settings()[kPassBudget] * to_seconds(period_))},
      slice_{host.settings()[kSliceLength]},
      least_gap_{host.settings()[kLeastGap]},
      stale_share_{host.settings()[kStaleShare]},
      tick_timer_{host.events().add_timer(Phase::Background, [this] { tick(); })},
      slice_timer_{host.events().add_timer(Phase::Background, [this] {
        if (!host_.meter().thread().postpones(slice_timer_)) run_slice(/*in_tick=*/false);
      })} {
  if (active_) host_.keys().observe(index_);
  host_.events().schedule(tick_timer_, period_ + tick_delay_);
}

/// Fields are left to Valkey's own cycle, with its default limits.
void HintedScan::expire_fields_of(ValueStore& values) {
  constexpr std::int64_t kBatchSize = 20;
  const CycleRules& rules = hinted_release().cycle;
  fields_ = scanned_field_cycle(host_, values, rules,
                                {std::llround(host_.settings()[setting::kHz]), kBatchSize,
                                 static_cast<double>(rules.tolerated_percent)});
}

void HintedScan::tick() {
  if (host_.meter().thread().postpones(tick_timer_)) return;
  spent_since_tick_ = 0;
  if (active_) run_slice(/*in_tick=*/true);
  host_.tend_tables(period_ + tick_delay_);
  host_.events().schedule(tick_timer_, host_.meter().thread().free_at() + period_ + tick_delay_);
}

void HintedScan::run_slice(bool in_tick) {
  bool complete = false;
  host_.run_cycle(Lane::Timer, [&] {
    complete = index_.continue_pass(slice_, removed_);
    spent_since_tick_ += host_.spent();
    if (in_tick && fields_) {
      fields_->before_keys(period_ / 4);
      fields_->after_keys(period_ / 4);
    }
    if (!complete && spent_since_tick_ >= budget_) host_.out_of_time(0);
  });
  const Time gap = complete ? gap_after_pass() : 0;
  if (complete) {
    last_pass_ = host_.now();
    removed_ = 0;
  }
  const bool waits_for_tick = spent_since_tick_ >= budget_ || gap >= period_;
  host_.events().schedule(slice_timer_, waits_for_tick ? kNever : host_.meter().thread().free_at() + gap);
}

/// The time until `stale_share` of the keys will be stale, if they go on expiring as in the last pass.
Time HintedScan::gap_after_pass() const {
  if (removed_ == 0) return period_;
  const double gap = to_seconds(host_.now() - last_pass_) * stale_share_ *
                     static_cast<double>(host_.keys().ttl_keys()) / static_cast<double>(removed_);
  return std::max(from_seconds(std::min(gap, to_seconds(period_))), least_gap_) + tick_delay_;
}

void add_hinted_scan_policy(std::vector<PolicyType>& types) {
  types.push_back(
      {.name = "hinted-scan",
       .summary = "A proposal for Valkey 9.1: scan only the groups of keys that may be due",
       .settings = hinted_scan_settings(),
       .make = [](Host& host) { return std::make_unique<HintedScan>(host); },
       .diagnose = diagnose_hinted_scan,
       .origin = Origin::Idea,
       .main_setting = {"hz", {"1", "3", "10", "30", "100"}},
       .own_layout = std::string{hinted_release().name},
       // A pass reaches a key one tick after the last pass at most, apart from the time that the two take.
       .longest_residency =
           [](const Settings& settings) {
             return server_tick_period(settings) + settings[setting::kTickDelay] + 10 * kMillisecond;
           },
       .cycle_rate = [](const Settings& settings) { return settings[setting::kHz]; },
       .simulator_bytes_per_key = 3,
       .tends_tables = true,
       .stores_past_deadlines = hinted_release().stores_past_deadlines,
       .field_expiry = hinted_release().cycle.fields});
}

}  // namespace ttlsim
