#include "study/scale_limit.hpp"

#include <fmt/core.h>

#include <bit>
#include <numeric>

#include "core/text.hpp"
#include "engine/server/eviction.hpp"
#include "policies/common_settings.hpp"
#include "workload/steady_state.hpp"

namespace ttlsim {
namespace {

// Each of these keeps one kind of error to a percent or two, in a figure that one group makes up alone. A
// group that has only a share of the figure may be that much rougher.
constexpr double kFewestCyclesOfResidency = 8;
/// Keys that fall due together are all early or late by the same part of a cycle, which no mean evens out.
constexpr double kMoreCyclesInAMassExpiry = 4;
constexpr double kShortestResidency = 0.1;
constexpr double kShortestTtl = 0.05;
constexpr double kSmallestBatch = 25;
constexpr double kFewestCallsInALap = 8;
constexpr double kFewestLruTicks = 20;
constexpr double kLargeCollection = 1000;
constexpr double kFewestLargeKeys = 100;
constexpr double kFewestSlots = 32;
/// A group's own figures may be this much rougher than the run's.
constexpr double kGroupWeight = 0.3;

/// What a scaled run must keep, against noise.
struct Fewest {
  double resident_keys;
  double events;  ///< The keys, expiries or hits behind a figure.
  double cycles;  ///< In the window. Each is one draw of how long a cycle goes on.
};

/// A scale that nobody chose leaves half the noise of one that is asked for.
Fewest fewest_for(const Scenario& scenario) {
  return scenario.scale == kAutoScale ? Fewest{40'000, 20'000, 800} : Fewest{2500, 5000, 100};
}

struct Moments {
  double mean = 0;
  double mean_square = 0;
};

Moments moments_of(const Distribution& size) {
  using enum Distribution::Form;
  const double a = size.a;
  const double b = size.b;
  if (size.form == Uniform) return {(a + b) / 2, (a * a + a * b + b * b) / 3};
  if (size.form == Exponential) return {a, 2 * a * a};
  if (size.form == Lognormal) return {a * std::exp(b * b / 2), a * a * std::exp(2 * b * b)};
  Moments whole{a, a * a};
  for (std::size_t i = 0; i < size.parts.size(); ++i) {
    const double share = size.share_of_part(i);
    const Moments part = moments_of(size.parts[i]);
    whole = {whole.mean + share * part.mean, whole.mean_square + share * part.mean_square};
  }
  return whole;
}

/// Of the bytes that one of a group's keys takes, roughly.
Moments key_bytes(const Group& group) {
  const double fixed = 64.0 + group.key_size;
  const Moments elements = moments_of(group.elements);
  const Moments each = moments_of(group.value_size);
  // Many elements even out their own sizes.
  const Moments value =
      group.type == ValueType::String
          ? each
          : Moments{elements.mean * each.mean, elements.mean_square * each.mean * each.mean};
  return {fixed + value.mean, fixed * fixed + 2 * fixed * value.mean + value.mean_square};
}

/// A date counts from time 0, and an aligned TTL as its period.
double median_ttl(const Ttl& ttl) {
  std::vector<Ttl::Atom> atoms = ttl.atoms();
  std::ranges::sort(atoms, {}, &Ttl::Atom::seconds);
  double share = 0;
  for (const Ttl::Atom& atom : atoms) {
    share += atom.share;
    if (share >= 0.5) return atom.seconds;
  }
  return atoms.back().seconds;
}

double part_of(double part, double whole) { return whole > 0 ? std::min(part / whole, 1.0) : 0; }

/// Lowers a limit for what one group does to the figures that it has a share of.
class GroupLimits {
 public:
  GroupLimits(ScaleLimit& limit, const Scenario& scenario, const Group& group)
      : limit_{limit}, group_{group}, fewest_{fewest_for(scenario).events} {}

  /// Noise falls with the root of the count.
  void needs_many(double count, double share, std::string_view what) {
    lower(count / fewest_ / share, share, fmt::format("would have too few {}", what));
  }

  /// Keys of uneven sizes count for less.
  void needs_many_bytes(double keys, double share) {
    const Moments bytes = key_bytes(group_);
    needs_many(keys * bytes.mean * bytes.mean / bytes.mean_square, share,
               "keys to average out their different sizes");
  }

  void needs_fine_steps(double share) {
    lower(median_ttl(group_.ttl) / kShortestTtl, share,
          "would have TTLs too short for deadlines in whole milliseconds");
    for (const Rate* rate : {&group_.writes, &group_.reads, &group_.deletes}) {
      for (const RateTerm& term : *rate) {
        if (term.form == RateTerm::Form::Batches)
          lower(term.amount / kSmallestBatch, share, "would have batches too small to divide");
      }
    }
  }

  /// However small its share of the memory, a large collection stalls clients when it is freed.
  void needs_its_large_keys(double keys) {
    if (moments_of(group_.elements).mean > kLargeCollection && keys > 0)
      lower(keys / kFewestLargeKeys, 1, "would have too few of its large keys left");
  }

  /// Nearly all keys are gone after one lap of the cycle. In a lap of few cycles, the wait for the next one
  /// shows.
  void needs_long_residency(const Survival& survival, double period, double share) {
    const double lap = survival.percentile(0.99).value_or(survival.longest);
    lower(lap / std::max(kFewestCyclesOfResidency * period, kShortestResidency), share,
          "would have a residency of only a few cycles");
  }

 private:
  void lower(double most, double share, const std::string& fault) {
    if (share > 0) limit_.lower_to(most / share, fmt::format("{} {}", quote(group_.title), fault));
  }

  ScaleLimit& limit_;
  const Group& group_;
  double fewest_;
};

void limit_for_cluster(ScaleLimit& limit, const Scenario& scenario, const Settings& settings) {
  const auto slots = static_cast<double>(settings.value_or(setting::kClusterSlots, 0));
  if (slots == 0) return;
  limit.lower_to(slots / kFewestSlots, "the node would have too few slots");
  for (const Group& group : scenario.groups) {
    if (group.hash_tags > 0)
      limit.lower_to(group.hash_tags / kFewestSlots, quote(group.title) + " would have too few hash tags");
  }
}

void limit_for_eviction(ScaleLimit& limit, const Settings& settings, const Results& results) {
  const auto evicted = static_cast<double>(results.total.counts[Count::Evicted]);
  if (evicted == 0 || !Evictor::uses_tags(settings)) return;
  if (Evictor::counts_uses(settings)) {
    if (settings[setting::kLfuDecayTime] > 0)
      limit.lower_to(1, "LFU counters decay by the minute, which does not shrink");
    return;
  }
  const double age = results.total.keys_mean * results.window_seconds() / evicted;
  limit.lower_to(age / kFewestLruTicks,
                 "keys would be evicted within a few ticks of the LRU clock, which counts whole seconds");
}

}  // namespace

double mean_key_bytes(const Group& group) { return key_bytes(group).mean; }

void ScaleLimit::lower_to(double limit, const std::string& why) {
  if (limit < most) *this = {limit, why};
}

std::int64_t ScaleLimit::scale() const {
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(std::max(most, 1.0))));
}

std::int64_t scale_within(const ScaleLimit& limit, const Scenario& scenario) {
  if (scenario.scale == kAutoScale) return limit.scale();
  return scenario.scale <= limit.scale() ? scenario.scale : 1;
}

std::optional<std::string> obstacle_to_scaling(const Scenario& scenario, const PolicyConfig& policy) {
  if (scenario.groups.empty())
    return "a trace or a script names each key, and only a workload of groups can be scaled down";
  if (std::ranges::any_of(scenario.groups, [](const Group& group) { return group.field_ttl.has_value(); }))
    return "fields expire by quotas and buckets of fixed lengths of time, which do not shrink";
  if (!policy.type->can_scale)
    return fmt::format("{} may depend on times and structures of fixed sizes, which do not shrink",
                       policy.type->name);
  return std::nullopt;
}

ScaleLimit foreseen_limit(const Scenario& scenario, const PolicyConfig& policy) {
  if (const auto reason = obstacle_to_scaling(scenario, policy)) return {1, *reason};
  const Time duration = scenario.duration.value();
  std::vector<double> keys;
  double bytes = 0;
  for (const Group& group : scenario.groups)
    bytes += keys.emplace_back(expected_keys(group, duration, policy.type->expires_unread_keys)) *
             key_bytes(group).mean;
  const double all_keys = std::reduce(keys.begin(), keys.end());

  ScaleLimit limit;
  const Fewest fewest = fewest_for(scenario);
  limit.lower_to(all_keys / fewest.resident_keys, "too few keys would be left");
  if (const double cycles = policy.cycles_per_second(); cycles > 0) {
    limit.lower_to(to_seconds(duration - scenario.warmup) * cycles / fewest.cycles,
                   "too few cycles would fall between the warm-up and the end");
  }
  limit_for_cluster(limit, scenario, policy.settings);
  // A run cannot show a group that it has lost.
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Group& group = scenario.groups[i];
    const double written = expected_requests(group.writes, group.start, std::min(group.stop, duration));
    GroupLimits limits{limit, scenario, group};
    limits.needs_many_bytes(keys[i] + written, part_of(keys[i] * key_bytes(group).mean, bytes));
    limits.needs_its_large_keys(keys[i] + written);
  }
  return limit;
}

ScaleLimit observed_limit(const Scenario& scenario, const PolicyConfig& policy, const Results& results,
                          std::optional<std::size_t> group) {
  const Settings& settings = policy.settings;
  const KeyFigures& total = results.total;
  const double cycles = settings.value_or(setting::kActive, true) ? policy.cycles_per_second() : 0;
  ScaleLimit limit;
  for (std::size_t i = group.value_or(0); i < (group ? *group + 1 : scenario.groups.size()); ++i) {
    const KeyFigures& own = results.groups[i];
    const auto share = [&](double part, double whole) {
      return group && part > 0 ? kGroupWeight : part_of(part, whole);
    };
    const auto count = [&](Count kind) { return static_cast<double>(own.counts[kind]); };
    const double expired = count(Count::BecameStale) + count(Count::StaleAtStart);
    const double of_keys = share(own.keys_mean, total.keys_mean);
    const double of_bytes = share(own.used_bytes_mean, total.used_bytes_mean);
    const double of_reads = share(count(Count::Reads), static_cast<double>(total.counts[Count::Reads]));
    const double of_stale_keys = share(own.stale_keys_mean, total.stale_keys_mean);
    const double of_stale_bytes = share(own.stale_bytes_mean, total.stale_bytes_mean);

    GroupLimits limits{limit, scenario, scenario.groups[i]};
    limits.needs_many(own.keys_mean + expired, group ? kGroupWeight : of_keys, "keys");
    // A hit ratio below 1% need not be exact.
    limits.needs_many(std::max(count(Count::Hits), count(Count::Reads) / 100), of_reads, "hits");
    limits.needs_many(expired, of_stale_keys, "keys that expire");
    limits.needs_many_bytes(expired, of_stale_bytes);
    limits.needs_fine_steps(std::max({of_keys, of_bytes, of_reads}));
    const bool together = scenario.groups[i].ttl.base.shares_deadlines();
    if (cycles > 0 && !own.survival.steps.empty())
      limits.needs_long_residency(own.survival, (together ? kMoreCyclesInAMassExpiry : 1) / cycles,
                                  std::max(of_stale_keys, of_stale_bytes));
  }
  if (settings.value_or(setting::kScanRate, 0) > 0) {
    limit.lower_to(total.keys_mean / static_cast<double>(settings[setting::kScanCount]) / kFewestCallsInALap,
                   "a full pass of the background SCAN would take only a few calls");
  }
  limit_for_eviction(limit, settings, results);
  return limit;
}

}  // namespace ttlsim
