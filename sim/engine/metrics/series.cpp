#include "engine/metrics/series.hpp"

#include <utility>

#include "core/error.hpp"
#include "core/units.hpp"

namespace ttlsim {
namespace {

constexpr Time kDefaultIntervals = 1999;

Sample with_waits_of(Sample sample, const Sample& other) {
  sample.longest_wait = std::max(sample.longest_wait, other.longest_wait);
  return sample;
}

}  // namespace

Time default_sample_step(Time duration) {
  for (Time decade = kMillisecond;; decade *= 10) {
    for (const Time step : {decade, 2 * decade, 5 * decade}) {
      if (duration <= step * kDefaultIntervals) return step;
    }
  }
}

Series::Series(std::optional<Time> step) : thins_{!step}, step_{step.value_or(kMillisecond)} {}

void Series::take(const Sample& sample) {
  samples_.push_back(with_waits_of(sample, std::exchange(coming_, {})));
  changes_.emplace_back();
  // Steps of 2 and 5 do not nest, so thinning goes by decades and `finish` takes the last step.
  if (thins_ && default_sample_step(sample.time) >= 10 * step_) keep_every(10);
  if (std::ssize(samples_) > kMostSamples + 1) {
    refuse("sample_every: {} gives more than the limit of {} samples; use a longer step, or leave it out",
           show_seconds(to_seconds(step_)), show_count(kMostSamples));
  }
}

void Series::keep_every(std::size_t nth) {
  std::vector<Sample> samples;
  Sample since_kept;
  for (std::size_t i = 0; i < samples_.size(); ++i) {
    since_kept = with_waits_of(samples_[i], since_kept);
    if (i % nth == 0) samples.push_back(std::exchange(since_kept, {}));
  }
  coming_ = with_waits_of(coming_, since_kept);
  std::vector<Change> changes(samples.size() + 1);
  for (std::size_t i = 0; i < changes_.size(); ++i) {
    changes[(i + nth - 1) / nth].keys += changes_[i].keys;
    changes[(i + nth - 1) / nth].bytes += changes_[i].bytes;
  }
  samples_ = std::move(samples);
  changes_ = std::move(changes);
  step_ *= static_cast<Time>(nth);
}

std::vector<Sample> Series::finish(const Sample& last) {
  if (thins_) keep_every(static_cast<std::size_t>(default_sample_step(last.time) / step_));
  Change stale;
  for (std::size_t i = 0; i < samples_.size(); ++i) {
    samples_[i].stale_keys = stale.keys += changes_[i].keys;
    samples_[i].stale_bytes = stale.bytes += changes_[i].bytes;
  }
  if (!samples_.empty() && samples_.back().time == last.time) {
    coming_ = with_waits_of(coming_, samples_.back());
    samples_.pop_back();
  }
  samples_.push_back(with_waits_of(last, coming_));
  return std::move(samples_);
}

}  // namespace ttlsim
