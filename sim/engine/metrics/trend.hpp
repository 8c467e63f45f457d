#pragma once

#include <cstdint>
#include <vector>

#include "core/time.hpp"

namespace ttlsim {

/// The course of stale keys and stale bytes through a run, as exact means over a few hundred equal bins. It
/// serves to tell whether the run has settled.
class Trend {
 public:
  /// A key was stale from `since` to `until`. With `keys` 0, only a part of one was.
  [[gnu::always_inline]] void add(Time since, Time until, std::int64_t bytes, double keys = 1) {
    reach(until);
    const auto size = static_cast<double>(bytes);
    step(since, keys, size);
    step(until, -keys, -size);
    bytes_ += size;
    squared_bytes_ += size * size;
  }
  Trend& operator+=(Trend other);

  /// Whether stale keys or stale bytes are still on their way up at `end`.
  bool still_climbing(Time warmup, Time end) const;

 private:
  /// The changes of a level within one bin.
  struct Steps {
    double sum = 0;
    double moment = 0;  ///< Each times its instant.
  };
  struct Bin {
    Steps keys;
    Steps bytes;

    Bin& operator+=(const Bin& other);
  };
  static constexpr Time kMostBins = 512;

  void step(Time at, double keys, double bytes) {
    Bin& bin = bins_[static_cast<std::size_t>(at >> width_log2_)];
    const auto instant = static_cast<double>(at);
    bin.keys.sum += keys;
    bin.keys.moment += keys * instant;
    bin.bytes.sum += bytes;
    bin.bytes.moment += bytes * instant;
  }
  void reach(Time time) {
    while (time >= covered_) grow();
  }
  [[gnu::noinline]] void grow();

  std::vector<Bin> bins_;
  int width_log2_ = 10;
  Time covered_ = 0;
  double bytes_ = 0;
  double squared_bytes_ = 0;
};

}  // namespace ttlsim
