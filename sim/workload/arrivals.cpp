#include "workload/arrivals.hpp"

#include <boost/random/exponential_distribution.hpp>
#include <numbers>

namespace ttlsim {
namespace {

using RateForm = RateTerm::Form;

/// The first burst or batch that starts at or after `time`.
Time next_start(const RateTerm& term, Time time) {
  return term.first + (std::max<Time>(time - term.first, 0) + term.period - 1) / term.period * term.period;
}

/// A cycle's requests are drawn at its peak rate, and kept in proportion to the current one.
bool survives_thinning(const RateTerm& cycle, Time time, double chance) {
  const double turn = to_seconds(time - cycle.first) / to_seconds(cycle.period);
  return chance * (1 + cycle.swing) < 1 + cycle.swing * std::cos(2 * std::numbers::pi * turn);
}

}  // namespace

double RateTerm::settled_rate() const {
  switch (form) {
    case RateForm::Steps:
      return steps.front().from == 0 ? steps.front().rate : 0;
    case RateForm::Bursts:
      return amount * to_seconds(length) / to_seconds(period);
    case RateForm::Batches:
      return amount / to_seconds(period);
    case RateForm::Cycle:
      break;
  }
  return amount;
}

double RateTerm::expected(Time from, Time to) const {
  if (to <= from) return 0;
  if (form == RateForm::Cycle) return amount * to_seconds(to - from);
  if (form != RateForm::Steps) {
    const Time starts = (next_start(*this, to) - next_start(*this, from)) / period;
    return static_cast<double>(starts) * amount *
           (form == RateForm::Bursts ? to_seconds(std::min(length, to - from)) : 1);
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
  if (term.form == RateForm::Batches) {
    --time_;
  } else {
    enter_stretch();
  }
}

std::size_t Arrivals::next(std::span<Time> times) {
  std::size_t count = 0;
  while (count < times.size() && time_ != kNever) {
    const std::span<Time> room = times.subspan(count);
    count += term_.form == RateForm::Batches ? take_from_batch(room)
             : term_.form == RateForm::Cycle ? draw_in_stretch<true>(room)
                                             : draw_in_stretch<false>(room);
  }
  return count;
}

void Arrivals::enter_stretch() {
  double rate = term_.amount * (1 + term_.swing);
  stretch_end_ = stop_;
  if (term_.form == RateForm::Steps) {
    const auto next = std::ranges::upper_bound(term_.steps, time_, {}, &RateTerm::Step::from);
    rate = next == term_.steps.begin() ? 0 : std::prev(next)->rate;
    if (next != term_.steps.end()) stretch_end_ = std::min(stop_, next->from);
  } else if (term_.form == RateForm::Bursts) {
    const Time next = next_start(term_, time_ + 1);
    const Time burst_end = next - term_.period + term_.length;
    const bool bursting = next > term_.first && time_ < burst_end;
    if (!bursting) rate = 0;
    stretch_end_ = std::min(stop_, bursting ? burst_end : next);
  }
  mean_gap_ = rate > 0 ? kSecond / rate : std::numeric_limits<double>::infinity();
}

template <bool kThins>
std::size_t Arrivals::draw_in_stretch(std::span<Time> times) {
  // Copies stay in registers, where members would be read again after each store to `times`.
  Random random = random_;
  Time time = time_;
  const Time end = stretch_end_;
  std::size_t count = 0;
  while (count < times.size()) {
    const double gap = mean_gap_ * boost::random::exponential_distribution<>{}(random) + 0.5;
    // Comparing integers keeps conversions out of the chain from one time to the next.
    if (!(gap < 0x1p62) || static_cast<Time>(gap) >= end - time) break;
    time += static_cast<Time>(gap);
    if (!kThins || survives_thinning(term_, time, random.unit())) times[count++] = time;
  }
  random_ = random;
  time_ = time;
  if (count == times.size()) return count;
  // A Poisson process has no memory, so it can start afresh where the rate changes.
  time_ = end < stop_ ? end : kNever;
  if (time_ != kNever) enter_stretch();
  return count;
}

std::size_t Arrivals::take_from_batch(std::span<Time> times) {
  if (left_in_batch_ == 0) {
    left_in_batch_ = static_cast<std::size_t>(term_.amount);
    time_ = next_start(term_, time_ + 1);
  }
  if (time_ >= stop_) {
    time_ = kNever;
    return 0;
  }
  const std::size_t count = std::min(times.size(), left_in_batch_);
  std::ranges::fill(times.first(count), time_);
  left_in_batch_ -= count;
  return count;
}

}  // namespace ttlsim
