#include "study/timetable.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/units.hpp"
#include "workload/steady_state.hpp"

namespace ttlsim {
namespace {

/// A rate within this share of its peak counts as the peak.
constexpr double kNearPeak = 0.03;
/// Keys that are written once, with a TTL of more than this many runs, stand for a lasting background.
constexpr double kBackgroundRuns = 4;

class TimetableMaker {
 public:
  TimetableMaker(const Group& group, const Results& results)
      : group_{group},
        start_{to_seconds(group.start)},
        stop_{group.stop == kNever ? kForever : to_seconds(group.stop)},
        warmup_{to_seconds(results.window_start)},
        end_{to_seconds(results.end)},
        last_seen_{last_moment_seen(results)},
        writes_{group.stores_keys()},
        keys_{expected_keys(group, results.end, false)} {
    if (start_ >= end_) episodes.push_back({"the start", start_, stop_});
    for (const RateTerm& term : group.writes) add_rate(term, "writes", typical_ttl(ttl_));
    for (const RateTerm& term : group.writes) add_most_live_keys(term);
    add_lull(group.reads, "reads");
    add_lull(group.deletes, "deletes");
    for (const RateTerm& term : group.reads) add_rate(term, "reads", 0);
    for (const RateTerm& term : group.deletes) add_rate(term, "deletes", 0);
    add_deadlines(ttl_.base, 1);
    if (!writes_ || stop_ < end_) add_last_expiry();
  }

  std::vector<Episode> episodes;
  std::vector<Pulse> pulses;

 private:
  /// Adds a surge of requests. Writes have their full effect once they have gone on for a TTL, and a second
  /// effect when they expire.
  void add_surge(Episode surge, double ttl) {
    if (surge.from >= stop_) return;
    surge.to = std::min(surge.to, stop_);
    if (std::isinf(ttl)) {
      episodes.push_back(
          {surge.what, std::isinf(surge.to) ? surge.from : surge.to, kForever, 0, surge.requests});
      return;
    }
    episodes.push_back(
        {surge.what, std::min(surge.to, surge.from + ttl), surge.to, surge.period, surge.requests});
    if (ttl == 0) return;
    // A steady start has the keys of earlier surges.
    const double lag = group_.preload_steady && surge.period > 0
                           ? std::fmod(surge.from + ttl, surge.period) - surge.from
                           : ttl;
    episodes.push_back({"the expiry of " + surge.what, surge.from + lag, surge.to + lag, surge.period,
                        surge.requests, /*only_frees_keys=*/true});
  }

  void add_rate(const RateTerm& term, std::string_view requests, double ttl) {
    if (term.form == RateTerm::Form::Steps) return add_steps(term.steps, requests, ttl);
    if (term.amount == 0) return;
    const double period = to_seconds(term.period);
    double first = to_seconds(term.first);
    if (term.form == RateTerm::Form::Cycle) {
      const double cosine = 1 - kNearPeak * (1 + term.swing) / std::max(term.swing, 1e-9);
      if (cosine <= -1) return;
      const double half_width = period * std::acos(cosine) / (2 * std::numbers::pi);
      // Live keys peak half a TTL after the writes, and expiries a whole TTL after them.
      for (const auto& [what, lag] :
           {std::pair{"the peak", 0.0}, {"the peak in memory", ttl / 2}, {"the peak in expiries", ttl}}) {
        const double peak = std::fmod(first + lag, period) - period;
        if (!std::isinf(lag))
          episodes.push_back(
              {fmt::format("{} of the {}", what, requests), peak - half_width, peak + half_width, period});
      }
      return;
    }
    first += std::ceil(std::max(start_ - first, 0.0) / period) * period;
    const bool burst = term.form == RateTerm::Form::Bursts;
    const double length = burst ? to_seconds(term.length) : 0;
    if (ttl > 0 && ttl + length < period && term.amount * (burst ? length : 1) >= kFewRequests)
      pulses.push_back(
          {&group_, first + std::min(length, ttl), first + std::max(length, ttl), period, stop_});
    add_surge({fmt::format("a {} of {}", burst ? "burst" : "batch", requests), first, first + length,
               first + period < stop_ ? period : 0, term.amount * (burst ? length : 1)},
              ttl);
  }

  /// Of the steps at the highest rate, the first that reaches the window is the one to be seen.
  void add_steps(const std::vector<RateTerm::Step>& steps, std::string_view requests, double ttl) {
    std::vector<std::pair<double, Episode>> stretches;
    double highest = 0;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const double from = std::max(to_seconds(steps[i].from), start_);
      const double to = std::min(i + 1 < steps.size() ? to_seconds(steps[i + 1].from) : kForever, stop_);
      if (from >= to || steps[i].rate == 0) continue;
      // Steps of about one rate are one stretch.
      if (!stretches.empty() && stretches.back().second.to == from &&
          std::abs(steps[i].rate / stretches.back().first - 1) <= kNearPeak) {
        stretches.back().second.to = to;
        continue;
      }
      stretches.push_back({steps[i].rate, {"", from, to, 0, steps[i].rate * (to - from)}});
      highest = std::max(highest, steps[i].rate);
    }
    std::erase_if(stretches, [&](const auto& stretch) { return stretch.first < (1 - kNearPeak) * highest; });
    if (stretches.empty()) return;
    const auto reaches = [&](const auto& stretch) { return stretch.second.to > warmup_; };
    const auto found = std::ranges::find_if(stretches, reaches);
    Episode top = (found == stretches.end() ? stretches.back() : *found).second;
    top.what = fmt::format("the highest step of the {}", requests);
    // A rate that holds from the group's start until it stops, or past the end, is no step.
    if (top.from > start_ || top.to < std::min(stop_, end_)) add_surge(top, ttl);
  }

  /// A lower rate that lasts can keep more keys alive than a short spike does.
  void add_most_live_keys(const RateTerm& term) {
    const double median = typical_ttl(ttl_);
    if (term.steps.size() < 2 || median == 0 || std::isinf(median)) return;
    std::vector<Ttl::Atom> atoms = ttl_.atoms();
    std::erase_if(atoms, [](const Ttl::Atom& atom) { return std::isinf(atom.seconds); });
    std::vector<double> times;
    std::vector<double> totals;
    for (const RateTerm::Step& step : term.steps) {
      const double time = std::clamp(to_seconds(step.from), start_, std::max(start_, stop_));
      totals.push_back(
          times.empty() ? 0 : totals.back() + term.steps[times.size() - 1].rate * (time - times.back()));
      times.push_back(time);
    }
    const double earlier_rate = group_.preload_steady ? term.settled_rate() : 0;
    const auto written_by = [&](double time) {
      time = std::min(time, stop_);
      const auto begun = static_cast<std::size_t>(std::ranges::upper_bound(times, time) - times.begin());
      if (begun == 0) return earlier_rate * std::min(time - start_, 0.0);
      return totals[begun - 1] + term.steps[begun - 1].rate * (time - times[begun - 1]);
    };
    const auto live_at = [&](double time) {
      const double written = written_by(time);
      double live = 0;
      for (const auto& [share, seconds] : atoms) live += share * (written - written_by(time - seconds));
      return live;
    };

    // The count of live keys turns at a step, or one TTL after it.
    const double longest = std::ranges::max(atoms, {}, &Ttl::Atom::seconds).seconds;
    std::vector<double> moments{warmup_, last_seen_};
    for (const double time : times) {
      moments.insert(moments.end(), {time, time + median});
      // Whether the group has filled up after an earlier step is a question of the steady state.
      if (time + median > last_seen_) moments.push_back(time + longest);
    }
    std::ranges::sort(moments);
    double most = 0;
    double most_seen = 0;
    for (const double moment : moments) {
      const double live = live_at(moment);
      most = std::max(most, live);
      if (moment >= warmup_ && moment <= last_seen_) most_seen = std::max(most_seen, live);
    }
    const double enough = (1 - kNearPeak) * most;
    if (most_seen >= enough) return;
    const double when =
        *std::ranges::find_if(moments, [&](double moment) { return live_at(moment) >= enough; });
    episodes.push_back({"the peak in live keys", when, when, 0, most});
  }

  void add_trough(const RateTerm& cycle, std::string_view requests) {
    const double cosine = 1 - kNearPeak * std::max(1 - cycle.swing, 0.0) / std::max(cycle.swing, 1e-9);
    if (cycle.amount == 0 || cosine <= -1 || std::isinf(typical_ttl(ttl_))) return;
    const double period = to_seconds(cycle.period);
    const double half_width = period * std::acos(cosine) / (2 * std::numbers::pi);
    const double trough = std::fmod(to_seconds(cycle.first) + period / 2, period) - period;
    episodes.push_back(
        {fmt::format("the trough of the {}", requests), trough - half_width, trough + half_width, period});
  }

  /// Fewer reads or deletes leave more keys for the server to remove by itself.
  void add_lull(const Rate& rate, std::string_view requests) {
    for (const RateTerm& term : rate) {
      if (term.form == RateTerm::Form::Cycle) add_trough(term, requests);
      const auto lowest = std::ranges::min_element(term.steps, {}, &RateTerm::Step::rate);
      if (lowest == term.steps.end() || to_seconds(lowest->from) < end_ || to_seconds(lowest->from) >= stop_)
        continue;
      episodes.push_back(
          {fmt::format("the lowest step of the {}", requests), to_seconds(lowest->from), kForever});
    }
  }

  void add_deadlines(const Distribution& ttl, double share) {
    using enum Distribution::Form;
    if (ttl.form == At || ttl.form == Align) return add_mass_expiry(ttl, share);
    for (std::size_t i = 0; i < ttl.parts.size(); ++i) {
      add_deadlines(ttl.parts[i], ttl.form == Mix ? share * ttl.share_of_part(i) : share);
      if (ttl.form != Steps || i == 0 || !writes_ || ttl.marks[i] >= stop_ || ttl.marks[i] <= start_)
        continue;
      const double before = typical_ttl({ttl.parts[i - 1]});
      const double after = typical_ttl({ttl.parts[i]});
      // After a cut, keys with the old TTL and the new expire together. After a rise, the group fills again.
      const double felt = ttl.marks[i] + (std::isinf(after) ? 0 : after);
      episodes.push_back(
          {"the effect of a change in the TTL", felt, after < before ? ttl.marks[i] + before : kForever});
    }
  }

  void add_mass_expiry(const Distribution& ttl, double share) {
    const bool repeats = ttl.form == Distribution::Form::Align;
    double date = ttl.a;
    if (repeats) {
      // Without a preload, the first boundary that counts has a whole period of writes behind it.
      const bool starts_full = group_.preload > 0 || group_.preload_steady || stop_ < start_ + ttl.a;
      const double after = starts_full ? start_ + 1e-3 : start_ + (1 - kNearPeak) * ttl.a;
      date = ttl.b + std::ceil((after - ttl.b) / ttl.a) * ttl.a;
    }
    if (date > to_seconds(kLongestRun)) return;
    const double spread = ttl_.jitter_seconds + ttl_.jitter_share * (date - start_);
    const double keys = writes_ ? expected_keys(group_, from_seconds(std::max(date, end_)), false) : keys_;
    // With jitter, the window must reach the middle of the spread.
    episodes.push_back({"the mass expiry", date + (ttl_.jitter_lengthens ? spread / 2 : 0), date + spread,
                        repeats && writes_ && stop_ > date ? ttl.a : 0, share * keys, !writes_});
  }

  /// For keys that are not replaced once they have expired.
  void add_last_expiry() {
    const double median = typical_ttl(ttl_);
    if (median == 0 || median > kBackgroundRuns * end_ || keys_ == 0) return;
    double longest = 0;
    double in_window = 0;
    for (const auto& [share, seconds] : ttl_.atoms()) {
      if (!std::isinf(seconds)) longest = std::max(longest, seconds);
      if (start_ + seconds >= warmup_ && start_ + seconds < end_) in_window += share;
    }
    if (in_window >= 0.1 || (group_.preload_steady && longest > warmup_)) return;
    const double last_write = writes_ ? stop_ : start_;
    episodes.push_back({"the expiry of the keys", start_ + median, last_write + median, 0, keys_, true});
  }

  const Group& group_;
  Ttl ttl_ = expiring_ttl(group_);
  double start_;
  double stop_;
  double warmup_;
  double end_;
  double last_seen_;
  bool writes_;
  double keys_;
};

}  // namespace

Timetable timetable_of(const Group& group, const Results& results) {
  TimetableMaker made{group, results};
  return {std::move(made.episodes), std::move(made.pulses)};
}

double last_moment_seen(const Results& results) {
  return to_seconds(results.end) - std::min(10.0, results.window_seconds() / 10);
}

double typical_ttl(const Ttl& ttl) {
  if (ttl.base.shares_deadlines()) return 0;
  std::vector<Ttl::Atom> atoms = ttl.atoms();
  std::erase_if(atoms, [](const Ttl::Atom& atom) { return std::isinf(atom.seconds); });
  std::ranges::sort(atoms, {}, &Ttl::Atom::seconds);
  double total = 0;
  for (Ttl::Atom& atom : atoms) atom.share = total += atom.share;
  return atoms.empty() ? kForever
                       : std::ranges::lower_bound(atoms, total / 2, {}, &Ttl::Atom::share)->seconds;
}

Ttl expiring_ttl(const Group& group) {
  Ttl ttl = group.ttl;
  if (group.field_ttl && std::isinf(typical_ttl(ttl))) ttl.base = *group.field_ttl;
  return ttl;
}

std::string duration_to_see(double moment) { return show_seconds(1.1 * moment + 60); }

}  // namespace ttlsim
