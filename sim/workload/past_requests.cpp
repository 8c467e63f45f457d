#include "workload/past_requests.hpp"

#include <numbers>

namespace ttlsim {

PastRequests::PastRequests(const RateTerm& term)
    : form_{term.form},
      amount_{form_ == RateTerm::Form::Steps ? term.settled_rate() : term.amount * (1 + term.swing)},
      swing_{term.swing},
      period_{to_seconds(term.period)},
      length_{to_seconds(term.length)} {
  // What starts at time 0 belongs to the run.
  if (varies()) latest_ = to_seconds(term.period - term.first % term.period);
}

double PastRequests::count_within(double age) const {
  if (form_ == RateTerm::Form::Batches) {
    constexpr double kRounding = 1e-14;
    return amount_ * std::max(std::ceil((age * (1 - kRounding) - latest_) / period_), 0.0);
  }
  if (form_ != RateTerm::Form::Bursts) return amount_ * age;
  // Counted from the end of the latest burst, which may lie within the run.
  const double since = std::max(age - (latest_ - length_), 0.0);
  const double bursting =
      std::floor(since / period_) * length_ + std::min(std::fmod(since, period_), length_);
  return amount_ * (bursting - std::max(length_ - latest_, 0.0));
}

double PastRequests::age_at(double count) const {
  if (form_ == RateTerm::Form::Batches) return latest_ + std::floor(count / amount_) * period_;
  if (form_ != RateTerm::Form::Bursts) return count / amount_;
  const double bursting = count / amount_ + std::max(length_ - latest_, 0.0);
  return latest_ - length_ + std::floor(bursting / length_) * period_ + std::fmod(bursting, length_);
}

bool PastRequests::survives(double age, Random& random) const {
  return swing_ == 0 || random.unit() * (1 + swing_) <
                            1 + swing_ * std::cos(2 * std::numbers::pi * (age - latest_) / period_);
}

std::vector<PastRequests> past_of(const Rate& rate) {
  std::vector<PastRequests> terms;
  for (const RateTerm& term : rate) {
    if (term.settled_rate() > 0) terms.emplace_back(term);
  }
  return terms;
}

}  // namespace ttlsim
