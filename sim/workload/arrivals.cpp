#include "workload/arrivals.hpp"

#include <boost/random/exponential_distribution.hpp>
#include <numbers>

namespace ttlsim {
namespace {

using Shape = RateTerm::Form;

/// The first burst or batch that starts at or after `time`.
Time next_start(const RateTerm& term, Time time) {
  return term.first + (std::max<Time>(time - term.first, 0) + term.period - 1) / term.period * term.period;
}

}  // namespace

double RateTerm::settled_rate() const {
  switch (form) {
    case Shape::Steps:
      return steps.front().from == 0 ? steps.front().rate : 0;
    case Shape::Bursts:
      return amount * to_seconds(length) / to_seconds(period);
    case Shape::Batches:
      return amount / to_seconds(period);
    case Shape::Cycle:
      break;
  }
  return amount;
}

double RateTerm::expected(Time from, Time to) const {
  if (to <= from) return 0;
  if (form == Shape::Cycle) return amount * to_seconds(to - from);
  if (form != Shape::Steps) {
    const Time starts = (next_start(*this, to) - next_start(*this, from)) / period;
    return static_cast<double>(starts) * amount *
           (form == Shape::Bursts ? to_seconds(std::min(length, to - from)) : 1);
  }
  double requests = 0;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Time until = i + 1 < steps.size() ? std::min(steps[i + 1].from, to) : to;
    requests += steps[i].rate * to_seconds(std::max<Time>(until - std::max(steps[i].from, from), 0));
  }
  return requests;
}

double settled_rate(const Rate& rate) {
  double sum = 0;
  for (const RateTerm& term : rate) sum += term.settled_rate();
  return sum;
}

double expected_requests(const Rate& rate, Time from, Time to) {
  double sum = 0;
  for (const RateTerm& term : rate) sum += term.expected(from, to);
  return sum;
}

Arrivals::Arrivals(const RateTerm& term, Time start, Time stop, Seed seed)
    : term_{term}, stop_{stop}, random_{seed}, time_{start} {
  if (term.form == Shape::Batches) {
    --time_;
  } else {
    enter_stretch();
  }
  draw_ahead();
}

void Arrivals::draw_ahead() {
  for (Time& time : ahead_) {
    if (time_ != kNever) term_.form == Shape::Batches ? advance_batch() : advance_poisson();
    time = time_;
  }
  next_ = 0;
}

void Arrivals::enter_stretch() {
  double rate = term_.amount * (1 + term_.swing);
  stretch_end_ = stop_;
  if (term_.form == Shape::Steps) {
    const auto next = std::ranges::upper_bound(term_.steps, time_, {}, &RateTerm::Step::from);
    rate = next == term_.steps.begin() ? 0 : std::prev(next)->rate;
    if (next != term_.steps.end()) stretch_end_ = std::min(stop_, next->from);
  } else if (term_.form == Shape::Bursts) {
    const Time next = next_start(term_, time_ + 1);
    const Time burst_end = next - term_.period + term_.length;
    const bool bursting = next > term_.first && time_ < burst_end;
    if (!bursting) rate = 0;
    stretch_end_ = std::min(stop_, bursting ? burst_end : next);
  }
  mean_gap_ = rate > 0 ? kSecond / rate : std::numeric_limits<double>::infinity();
}

void Arrivals::advance_poisson() {
  while (true) {
    const double gap = mean_gap_ * boost::random::exponential_distribution<>{}(random_) + 0.5;
    if (gap < static_cast<double>(stretch_end_ - time_)) {
      time_ += static_cast<Time>(gap);
      if (term_.form != Shape::Cycle) return;
      // Thinning: requests are drawn at the peak rate, and kept in proportion to the current one.
      const double turn = to_seconds(time_ - term_.first) / to_seconds(term_.period);
      if (random_.unit() * (1 + term_.swing) < 1 + term_.swing * std::cos(2 * std::numbers::pi * turn))
        return;
    } else if (stretch_end_ >= stop_) {
      time_ = kNever;
      return;
    } else {
      // A Poisson process has no memory, so it can start afresh where the rate changes.
      time_ = stretch_end_;
      enter_stretch();
    }
  }
}

void Arrivals::advance_batch() {
  if (--left_in_batch_ > 0) return;
  left_in_batch_ = term_.amount;
  time_ = next_start(term_, time_ + 1);
  if (time_ >= stop_) time_ = kNever;
}

}  // namespace ttlsim
