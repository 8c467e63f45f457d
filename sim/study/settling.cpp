#include "study/settling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/text.hpp"
#include "core/units.hpp"
#include "workload/popularity.hpp"

namespace ttlsim {
namespace {

/// The mean of the samples in each third of the window; 0 where there are none.
std::array<double, 3> thirds(const Results& results, std::int64_t Sample::* quantity) {
  std::array<double, 3> means{};
  std::array<double, 3> counts{};
  for (const Sample& sample : results.samples) {
    if (sample.time < results.window_start) continue;
    const auto third =
        std::min<std::size_t>(static_cast<std::size_t>(3 * to_seconds(sample.time - results.window_start) /
                                                       results.window_seconds()),
                              2);
    means[third] += (static_cast<double>(sample.*quantity) - means[third]) / ++counts[third];
  }
  return means;
}

double filling_seconds_of(const Ttl& ttl) {
  using enum Distribution::Form;
  if (ttl.base.contains(At) || ttl.base.contains(Align)) return 0;
  std::vector<Ttl::Atom> atoms = ttl.atoms();
  std::erase_if(atoms, [](const Ttl::Atom& atom) { return std::isinf(atom.seconds); });
  std::ranges::sort(atoms, {}, &Ttl::Atom::seconds);
  // A TTL's share of the live keys is in proportion to its length.
  double live = 0;
  for (Ttl::Atom& atom : atoms) atom.share = live += atom.share * atom.seconds;
  return atoms.empty() ? 0 : std::ranges::lower_bound(atoms, 0.75 * live, {}, &Ttl::Atom::share)->seconds;
}

/// The time from its start by which a group with a fixed set of keys has written nearly all of them.
double seconds_to_write_all(const Group& group, Time end) {
  constexpr double kEndless = std::numeric_limits<double>::infinity();
  if (group.keys == 0 || group.field_ttl || group.start >= end) return kEndless;
  const double requests = expected_requests(group.writes, group.start, end) +
                          (group.set_on_miss ? expected_requests(group.reads, group.start, end) : 0);
  const double least_share = rank_blocks(group.keys, group.zipf, group.ranks_per_key).back().share_each;
  return requests > 0 ? 3 * to_seconds(end - group.start) / (requests * least_share) : kEndless;
}

std::optional<Doubt> doubt_if_filling(const Group& group, Time window_start, Time end) {
  const double elapsed = to_seconds(window_start + (end - window_start) / 2 - group.start);
  const double filling = filling_seconds(group, end);
  if (filling == 0 || elapsed >= filling || group.start >= end) return std::nullopt;
  const std::string remedy =
      fmt::format("give it {}a warm-up of {}", group.field_ttl ? "" : R"("preload": "steady", or )",
                  show_seconds(to_seconds(group.start) + filling));
  if (seconds_to_write_all(group, end) > elapsed && (group.keys == 0 || group.preload < group.keys))
    return Doubt{fmt::format("{} is still filling up; {}", quote(group.title), remedy),
                 {},
                 "",
                 Doubt::Cause::Unsettled};
  return Doubt{fmt::format("most keys of {} do not expire within the run; {}", quote(group.title), remedy),
               {Topic::Staleness, Topic::Waits, Topic::Cpu, Topic::Hits},
               "",
               Doubt::Cause::Unsettled};
}

/// With few keys, a rise is lost in the noise of their count. Little's law still gives their mean residency,
/// and stale keys do not level off until they have been coming for about twice that time.
std::optional<Doubt> doubt_if_slow(const Group& group, const KeyFigures& keys, const Results& results) {
  const auto arrived = static_cast<double>(keys.counts[Count::BecameStale]);
  const auto gained = static_cast<double>(keys.counts[Count::StaleAtEnd] - keys.counts[Count::StaleAtStart]);
  const bool keeps_expiring = !group.writes.empty() && group.keys == 0 && !group.field_ttl &&
                              group.stop >= results.end && !group.ttl.base.shares_deadlines();
  if (!keeps_expiring || gained <= std::max(std::sqrt(arrived), arrived / 4)) return std::nullopt;
  const double removed = arrived - gained + static_cast<double>(results.scale);
  const double residency = keys.stale_keys_mean * results.window_seconds() / removed;
  const double first_expiry = to_seconds(group.start) + filling_seconds(group, results.end);
  if (to_seconds(results.end) - results.window_seconds() / 2 - first_expiry >= 2 * residency)
    return std::nullopt;
  const bool matters = keys.stale_bytes_mean > results.total.stale_bytes_mean / 20 ||
                       keys.stale_keys_mean > results.total.stale_keys_mean / 20;
  return Doubt{fmt::format("stale keys of {} are removed too slowly to level off within this run; try a "
                           "warm-up of {} and a longer duration",
                           quote(group.title),
                           show_seconds(std::max(first_expiry + 2 * residency, to_seconds(results.end)))),
               {},
               matters ? "" : group.name,
               Doubt::Cause::Unsettled};
}

}  // namespace

double filling_seconds(const Group& group, Time duration) {
  const bool keeps_writing = group.stores_keys() && group.stop >= duration;
  if (!keeps_writing || group.preload_steady) return 0;
  const double of_keys = filling_seconds_of(group.ttl);
  // Keys that are all requested many times within a TTL are hardly ever stale, or missing.
  if (const double writing = seconds_to_write_all(group, duration); 100 * writing < of_keys) return writing;
  if (!group.field_ttl) return of_keys;
  Ttl field_ttl = group.ttl;
  field_ttl.base = *group.field_ttl;
  return std::max(of_keys, filling_seconds_of(field_ttl));
}

Doubts unsettled(const Scenario& scenario, const Results& results) {
  Doubts doubts;
  const auto climbing = [&](const std::string& group, const std::string& title) {
    doubts.push_back(
        {fmt::format("{}stale keys are still climbing at the end, so the run has not reached a steady state; "
                     "try a warm-up of {} and a duration of {}",
                     group.empty() ? "" : "in " + quote(title) + ", ",
                     show_seconds(2 * to_seconds(results.end)), show_seconds(4 * to_seconds(results.end))),
         {},
         group,
         Doubt::Cause::Unsettled});
  };
  for (std::size_t index = 0; index < scenario.groups.size(); ++index) {
    const Group& group = scenario.groups[index];
    std::optional<Doubt> doubt = doubt_if_filling(group, results.window_start, results.end);
    if (!doubt && !results.total.climbing) doubt = doubt_if_slow(group, results.groups[index], results);
    if (doubt) doubts.push_back(*doubt);
  }
  if (results.total.climbing) climbing("", "");
  for (std::size_t index = 0; index < scenario.group_names.size() && !results.total.climbing; ++index) {
    if (results.groups[index].climbing) climbing(scenario.group_names[index], scenario.group_titles[index]);
  }
  const std::array<double, 3> keys = thirds(results, &Sample::keys);
  if (scenario.trace && keys[1] > 0 && keys[2] > 1.1 * keys[1] + 3 * std::sqrt(keys[1])) {
    doubts.push_back(
        {"the replay starts empty, and its keys are still growing at the end; use a longer trace",
         {},
         "",
         Doubt::Cause::Unsettled});
  }
  return doubts;
}

double dilution(const Results& results) {
  const auto [first, second, last] = thirds(results, &Sample::stale_bytes);
  const double plateau = std::min(second, last);
  return first < 0.85 * plateau ? std::max(3 * last / (first + second + last), 1.0) : 1;
}

}  // namespace ttlsim
