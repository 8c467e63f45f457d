#include "study/peak_keys.hpp"

#include <algorithm>
#include <vector>

#include "workload/steady_state.hpp"

namespace ttlsim {
namespace {

struct RateStretch {
  Time from;
  Time until;
};

/// Where a term's requests may start to come fastest within a stretch.
void add_surges(const RateTerm& term, RateStretch within, std::vector<Time>& starts) {
  constexpr std::size_t kMostSteps = 32;
  if (term.form != RateTerm::Form::Steps) {
    starts.push_back(term.first + (std::max<Time>(within.from - term.first, 0) + term.period - 1) /
                                      term.period * term.period);
    return;
  }
  std::vector<RateTerm::Step> fastest(std::min(term.steps.size(), kMostSteps));
  std::ranges::partial_sort_copy(term.steps, fastest, std::greater{}, &RateTerm::Step::rate,
                                 &RateTerm::Step::rate);
  for (const RateTerm::Step& step : fastest) starts.push_back(step.from);
}

/// The part of `within`, no longer than `length`, in which the most keys are written.
RateStretch busiest(const Group& group, RateStretch within, Time length) {
  std::vector<Time> starts{within.from};
  for (const Rate* rate : {&group.writes, &group.reads}) {
    for (const RateTerm& term : *rate) add_surges(term, within, starts);
  }
  std::erase_if(starts, [&](Time start) { return start < within.from || start >= within.until; });
  const auto from = [&](Time start) { return RateStretch{start, std::min(start + length, within.until)}; };
  return from(std::ranges::max(starts, {}, [&](Time start) {
    const Time until = from(start).until;
    return expected_requests(group.writes, start, until) +
           (group.set_on_miss ? expected_requests(group.reads, start, until) : 0);
  }));
}

/// The keys that the busiest part of a stretch leaves.
double surge_keys(Group group, RateStretch within) {
  if (within.from >= within.until) return 0;
  double mean_ttl = 0;
  for (const auto& [share, seconds] : group.ttl.atoms())
    mean_ttl += share * std::min(seconds, to_seconds(within.until - within.from));
  const RateStretch surge = busiest(group, within, std::max(from_seconds(mean_ttl), kMillisecond));
  group.start = surge.from;
  group.stop = surge.until;
  group.preload = 0;
  group.preload_steady = false;
  return expected_keys(group, surge.until, true);
}

}  // namespace

double peak_keys(const Group& group, Time duration, bool expiring) {
  double keys = expected_keys(group, duration, expiring);
  const Distribution& ttl = group.ttl.base;
  const Time stop = std::min(group.stop, duration);
  const auto varies = [](const RateTerm& term) { return term.steps.size() != 1; };
  if (ttl.form != Distribution::Form::Steps) {
    const bool surges = std::ranges::any_of(group.writes, varies) || std::ranges::any_of(group.reads, varies);
    return surges ? std::max(keys, surge_keys(group, {group.start, stop})) : keys;
  }
  Group step = group;
  for (std::size_t i = 0; i < ttl.parts.size(); ++i) {
    step.ttl.base = ttl.parts[i];
    const Time until = i + 1 < ttl.parts.size() ? std::min(from_seconds(ttl.marks[i + 1]), stop) : stop;
    keys = std::max(keys, surge_keys(step, {std::max(from_seconds(ttl.marks[i]), group.start), until}));
  }
  return keys;
}

}  // namespace ttlsim
