#pragma once

#include <array>

#include "workload/popularity.hpp"
#include "workload/request_maker.hpp"

namespace ttlsim {

/// The requests of one term of one of a group's rates.
///
/// Times and ranks are drawn a few dozen ahead, because tight loops let the processor overlap the draws.
class Stream {
 public:
  /// `popularity` is null if each request is for a fresh key.
  Stream(const Arrivals& arrivals, const Popularity* popularity, Seed key_seed, const RequestMaker& maker)
      : arrivals_{arrivals}, popularity_{popularity}, key_draws_{key_seed}, maker_{maker} {
    draw_times();
  }

  /// Of the next request; kNever after the last.
  Time time() const { return times_[next_]; }

  /// Makes the next request, which must exist and fit, and perhaps more that come before `until`. Returns the
  /// numbers of their keys, which are valid until the next call. Fresh keys are numbered from `next_fresh`
  /// on.
  std::span<const std::uint64_t> take(std::span<Request> batch, Time until, std::uint64_t& next_fresh);

 private:
  static constexpr std::size_t kAhead = 64;

  void draw_times();

  Arrivals arrivals_;
  const Popularity* popularity_;
  Random key_draws_;
  RequestMaker maker_;
  std::array<Time, kAhead> times_{};
  std::array<std::uint64_t, kAhead> numbers_{};
  std::size_t next_ = 0;
};

}  // namespace ttlsim
