#pragma once

#include <span>
#include <vector>

#include "core/random.hpp"
#include "core/time.hpp"

namespace ttlsim {

/// One term of a request rate. Terms add up.
struct RateTerm {
  enum class Form : std::uint8_t { Steps, Cycle, Bursts, Batches };
  struct Step {
    Time from;
    double rate;
  };

  Form form = Form::Steps;
  /// Ascending, with a rate of 0 before the first. A constant rate is one step.
  std::vector<Step> steps = {};
  double amount = 0;  ///< A cycle's mean rate, a burst's rate, or a batch's count.
  double swing = 0;   ///< A cycle's amplitude, as a share of its mean.
  Time period = 0;
  Time first = 0;   ///< When the first peak, burst or batch comes.
  Time length = 0;  ///< Of a burst.

  /// The rate that a server would have seen for ever before time 0.
  double settled_rate() const;
  /// About how many requests come from `from` to `to`.
  double expected(Time from, Time to) const;
};

using Rate = std::vector<RateTerm>;

double settled_rate(const Rate& rate);
double expected_requests(const Rate& rate, Time from, Time to);

/// The times of one term's requests: Poisson, except that a batch comes at one instant.
class Arrivals {
 public:
  Arrivals(const RateTerm& term, Time start, Time stop, Seed seed);

  /// Fills `times` unless the requests end first, and returns the count.
  std::size_t next(std::span<Time> times);

 private:
  void enter_stretch();
  template <bool kThins>
  [[gnu::noinline]] std::size_t draw_in_stretch(std::span<Time> times);
  std::size_t take_from_batch(std::span<Time> times);

  const RateTerm& term_;
  Time stop_;
  Random random_;
  Time time_;
  // The stretch of constant rate that `time_` is in.
  double mean_gap_ = 0;
  Time stretch_end_ = 0;
  std::size_t left_in_batch_ = 0;
};

}  // namespace ttlsim
