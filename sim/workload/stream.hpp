#pragma once

#include <array>

#include "workload/popularity.hpp"
#include "workload/request_maker.hpp"

namespace ttlsim {

/// The requests of one term of one of a group's rates.
///
/// Times are drawn well ahead, and requests made many at once, because tight loops let the processor overlap
/// the draws.
class Stream {
 public:
  static constexpr std::size_t kAhead = 256;

  /// Fresh keys are numbered in steps, so that the terms of one rate need not know of each other.
  struct FreshNumbers {
    std::uint64_t next = 0;
    std::uint64_t step = 1;
  };

  /// `popularity` is null if each request is for a fresh key.
  Stream(const Arrivals& arrivals, const Popularity* popularity, Seed key_seed, const RequestMaker& maker,
         FreshNumbers fresh)
      : arrivals_{arrivals}, popularity_{popularity}, key_draws_{key_seed}, maker_{maker}, fresh_{fresh} {
    draw_times();
  }

  /// Of the next requests. Empty after the last.
  std::span<const Time> times() const { return std::span{times_}.subspan(next_, end_ - next_); }

  /// Makes the next requests, of which `times` must show as many, and gives the numbers of their keys.
  void take(std::span<Request> requests, std::span<std::uint64_t> numbers);

 private:
  void draw_times();

  Arrivals arrivals_;
  const Popularity* popularity_;
  Random key_draws_;
  RequestMaker maker_;
  FreshNumbers fresh_;
  std::array<Time, kAhead> times_{};
  std::size_t next_ = 0;
  std::size_t end_ = 0;
};

}  // namespace ttlsim
