#include "study/missed_load.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/text.hpp"
#include "core/units.hpp"
#include "study/scale_limit.hpp"
#include "study/timetable.hpp"
#include "workload/words.hpp"

namespace ttlsim {
namespace {

std::optional<Doubt> doubt_if_missed(Episode episode, const Group& group, const Results& results) {
  const double warmup = to_seconds(results.window_start);
  if (episode.period > 0 && episode.to < warmup) {
    const double later = std::ceil((warmup - episode.to) / episode.period) * episode.period;
    episode.from += later;
    episode.to += later;
  }
  const bool early = episode.to < warmup;
  if (!early && episode.from <= last_moment_seen(results)) return std::nullopt;

  Doubt doubt{.reason = fmt::format("{} of {} ", episode.what, quote(group.title)),
              .cause = Doubt::Cause::Missed};
  if (early) {
    doubt.reason +=
        fmt::format("is over at {}, during the warm-up, so the figures leave it out; shorten the warm-up",
                    show_seconds(episode.to));
  } else {
    const double shown = episode.period > 0 ? (episode.from + episode.to) / 2 : episode.from;
    doubt.reason += fmt::format("comes at {}, too late for this run; set the duration to {} or more",
                                show_seconds(shown), duration_to_see(shown));
    if (episode.only_frees_keys) doubt.topics = {Topic::Staleness, Topic::Waits, Topic::Cpu, Topic::Hits};
  }
  const double bytes = episode.requests * mean_key_bytes(group);
  if (episode.requests < kFewRequests && bytes < results.total.used_bytes_mean / 100)
    doubt.group = group.name;
  return doubt;
}

double share_without_ttl(const Distribution& ttl) {
  if (ttl.form == Distribution::Form::Steps) return share_without_ttl(ttl.parts.back());
  if (!ttl.contains(Distribution::Form::Never)) return 0;
  double share = 0;
  for (const Ttl::Atom& atom : Ttl{ttl}.atoms()) share += std::isinf(atom.seconds) ? atom.share : 0;
  return share;
}

/// Keys without a TTL pile up for as long as new ones are written, unless the server evicts.
std::optional<Doubt> doubt_if_growing(const Group& group, const KeyFigures& figures, const Results& results) {
  const double lasting =
      share_without_ttl(group.ttl.base) * (group.field_ttl ? share_without_ttl(*group.field_ttl) : 1);
  if (lasting == 0 || group.stop <= results.end || figures.counts[Count::Evicted] > 0) return std::nullopt;
  const auto later = [&](const Rate& rate) {
    return expected_requests(rate, results.end, std::min(group.stop, results.end + kLongestRun));
  };
  const double writes = later(group.writes) + (group.set_on_miss ? later(group.reads) : 0);
  if (writes == 0) return std::nullopt;
  Doubt doubt{"", {Topic::Memory, Topic::Losses}, "", Doubt::Cause::Missed};
  if (group.keys == 0 || group.field_ttl) {
    doubt.reason = fmt::format(
        R"({} keeps writing new keys without a TTL, so the memory is still growing; give it a "ttl", a number of "keys", or a "stop" within the run)",
        quote(group.title));
    return doubt;
  }
  const double eventual =
      lasting * static_cast<double>(group.keys) * writes / (writes + later(group.deletes));
  if (figures.keys_mean >= 0.9 * eventual) return std::nullopt;
  doubt.reason =
      fmt::format(R"({} has no TTL and is still growing towards {} keys; give it a "preload" of that many)",
                  quote(group.title), show_count(std::round(eventual)));
  return doubt;
}

/// The first time after the warm-up at which both have their keys in memory, if there is one.
std::optional<double> first_meeting(const Pulse& one, const Pulse& other, double warmup) {
  constexpr int kMostPeriods = 1000;
  const auto periods_until = [](const Pulse& pulse, double time) {
    return std::max(std::ceil((time - pulse.to) / pulse.period), 0.0);
  };
  const double skipped = periods_until(one, std::max(warmup, other.from));
  for (int i = 0; i < kMostPeriods; ++i) {
    const double shift = (skipped + i) * one.period;
    const double from = std::max(one.from + shift, warmup);
    const double meeting = std::max(from, other.from + periods_until(other, from) * other.period);
    if (meeting >= std::min({one.stop, other.stop, to_seconds(kLongestRun)})) break;
    if (meeting <= one.to + shift) return meeting;
  }
  return std::nullopt;
}

std::optional<Doubt> doubt_if_pulses_meet_later(std::vector<Pulse> pulses, const Results& results) {
  std::ranges::stable_sort(pulses, std::ranges::greater{}, &Pulse::period);
  for (std::size_t i = 0; i < pulses.size(); ++i) {
    for (std::size_t j = i + 1; j < pulses.size(); ++j) {
      const auto meeting = first_meeting(pulses[i], pulses[j], to_seconds(results.window_start));
      if (!meeting) continue;
      const Episode both{
          fmt::format("the first overlap of a batch or burst of {} with one", quote(pulses[i].group->title)),
          *meeting, kForever};
      if (auto doubt = doubt_if_missed(both, *pulses[j].group, results)) return doubt;
    }
  }
  return std::nullopt;
}

std::optional<Doubt> doubt_if_script_goes_on(const std::vector<std::string>& script, const Results& results) {
  double last = 0;
  for (const std::string& line : script) {
    std::vector<std::string> words;
    if (split_words(line, words) && !words.empty())
      last = std::max(last, parse_seconds(words.front()).value_or(0));
  }
  if (from_seconds(last) <= results.end) return std::nullopt;
  return Doubt{
      .reason = fmt::format(
          "the last command of the script comes at {}, too late for this run; set the duration to {} or more",
          show_seconds(last), duration_to_see(last)),
      .cause = Doubt::Cause::Missed};
}

}  // namespace

Doubts missed_load(const Scenario& scenario, const Results& results) {
  Doubts doubts;
  if (const auto cut = doubt_if_script_goes_on(scenario.script, results)) doubts.push_back(*cut);
  if (results.trace_goes_on) {
    doubts.push_back({.reason = "the trace goes on after the run, and its later load may be higher; leave "
                                "out the duration to play all of it",
                      .cause = Doubt::Cause::Missed});
  }
  std::vector<Pulse> pulses;
  for (std::size_t index = 0; index < scenario.groups.size(); ++index) {
    const Group& group = scenario.groups[index];
    if (const auto growth = doubt_if_growing(group, results.groups[index], results))
      doubts.push_back(*growth);
    const auto first = std::ssize(doubts);
    const Timetable timetable = timetable_of(group, results);
    pulses.insert(pulses.end(), timetable.pulses.begin(), timetable.pulses.end());
    for (const Episode& episode : timetable.episodes) {
      const std::optional<Doubt> doubt = doubt_if_missed(episode, group, results);
      // One reason is enough for the same figures.
      const auto covers = [&](const Doubt& earlier) {
        return earlier.topics.empty() && earlier.group.empty();
      };
      if (doubt && std::none_of(doubts.begin() + first, doubts.end(), covers)) doubts.push_back(*doubt);
    }
  }
  if (const auto overlap = doubt_if_pulses_meet_later(pulses, results)) doubts.push_back(*overlap);
  return doubts;
}

}  // namespace ttlsim
