#include "study/later_mass_expiry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "core/units.hpp"
#include "study/scale_limit.hpp"
#include "study/timetable.hpp"
#include "workload/steady_state.hpp"

namespace ttlsim {
namespace {

/// When many of `keys`, written over `writing` seconds, fall due within one second after the run, if they do.
std::optional<double> crowded_deadline(const Group& group, const Ttl& ttl, double keys, double writing,
                                       double end) {
  const Distribution& base = ttl.base;
  if (base.form == Distribution::Form::Mix) {
    for (std::size_t i = 0; i < base.parts.size(); ++i) {
      Ttl part = ttl;
      part.base = base.parts[i];
      const double share = base.share_of_part(i);
      if (const auto due = crowded_deadline(group, part, share * keys, writing, end)) return due;
    }
    return std::nullopt;
  }
  const double median = typical_ttl(ttl);
  const double due = to_seconds(group.start) + median;
  if (median == 0 || std::isinf(median) || due < end) return std::nullopt;
  double deviation = 0;
  for (const auto& [share, seconds] : ttl.atoms())
    deviation += std::isinf(seconds) ? 0 : share * std::abs(seconds - median);
  // An even spread is four times as wide as its mean deviation.
  const double spread = std::max({4 * deviation, writing, 1.0});
  constexpr double kFewBytes = 1 << 20;
  const double at_once = keys / spread;
  if (at_once < kFewRequests && (at_once < 1 || at_once * mean_key_bytes(group) < kFewBytes))
    return std::nullopt;
  return due;
}

}  // namespace

std::optional<std::string> later_mass_expiry(const Scenario& scenario, const Results& results) {
  for (const Group& group : scenario.groups) {
    const bool writes = group.stores_keys();
    if (group.preload_steady || (writes && group.stop >= results.end)) continue;
    const Ttl ttl = expiring_ttl(group);
    const double writing = writes && group.preload == 0 ? to_seconds(group.stop - group.start) : 0;
    if (const auto due = crowded_deadline(group, ttl, expected_keys(group, results.end, false), writing,
                                          to_seconds(results.end))) {
      return fmt::format(
          R"(the keys of {} expire together at {}, too late for this run; give them a "ttl_jitter" if their )"
          "real deadlines are spread out, or set the duration to {} or more",
          quote(group.title), show_seconds(*due), duration_to_see(*due));
    }
  }
  return std::nullopt;
}

}  // namespace ttlsim
