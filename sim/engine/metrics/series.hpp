#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "core/time.hpp"
#include "engine/metrics/counts.hpp"

namespace ttlsim {

struct Sample {
  Time time = 0;
  std::int64_t keys = 0;
  std::int64_t used_bytes = 0;
  std::int64_t table_bytes = 0;
  std::int64_t index_bytes = 0;
  std::int64_t dead_bytes = 0;
  std::int64_t stale_keys = 0;
  std::int64_t stale_bytes = 0;
  Counts counts;        ///< Since time 0.
  Time expiry_cpu = 0;  ///< Likewise.
  Time scan_cpu = 0;    ///< Likewise.
  /// The longest that a request waited, or could have waited, in the interval that ends here.
  Time longest_wait = 0;
};

/// The 1-2-5 step that gives a run of this length at most 2,000 samples.
Time default_sample_step(Time duration);

/// The time series of a run.
///
/// Nobody knows at a sample how many keys are stale, because deadlines are not events. Each key instead
/// reports its stale interval when it leaves, into a difference array that `finish` sums.
class Series {
 public:
  /// Without a step, samples thin out as the run goes on and end at the default step for its length.
  explicit Series(std::optional<Time> step);

  Time next_due() const { return static_cast<Time>(samples_.size()) * step_; }
  void take(const Sample& sample);
  /// Counts a key as stale in every sample taken so far from `since` on. With `keys` 0, only bytes.
  void add_stale(Time since, std::int64_t bytes, std::int64_t keys = 1) {
    const auto first = static_cast<std::size_t>((since + step_ - 1) / step_);
    if (first >= samples_.size()) return;
    changes_[first].keys += keys;
    changes_[first].bytes += bytes;
    changes_.back().keys -= keys;
    changes_.back().bytes -= bytes;
  }
  void note_wait(Time arrival, Time wait) {
    Sample& sample = arrival > next_due() - step_
                         ? coming_
                         : samples_[static_cast<std::size_t>((arrival + step_ - 1) / step_)];
    sample.longest_wait = std::max(sample.longest_wait, wait);
  }
  std::vector<Sample> finish(const Sample& last);

 private:
  struct Change {
    std::int64_t keys = 0;
    std::int64_t bytes = 0;
  };

  void keep_every(std::size_t nth);

  bool thins_;
  Time step_;
  std::vector<Sample> samples_;
  Sample coming_;                   ///< Holds the waits of the interval that is under way.
  std::vector<Change> changes_{1};  ///< One per sample, and one for the sample to come.
};

inline constexpr std::int64_t kMostSamples = 1'000'000;

}  // namespace ttlsim
