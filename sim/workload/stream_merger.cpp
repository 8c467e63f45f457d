#include "workload/stream_merger.hpp"

#include <algorithm>

namespace ttlsim {
namespace {

constexpr int kIndexBits = 18;
constexpr std::size_t kMostRunsInRound = (std::size_t{1} << kIndexBits) / Stream::kAhead;
constexpr Time kLongestRound = (Time{1} << (63 - kIndexBits)) - 1;

/// Merges two sorted runs that lie side by side. Each step waits for the one before, so it works from both
/// ends.
void merge_neighbours(const std::uint64_t* first, const std::uint64_t* middle, const std::uint64_t* last,
                      std::uint64_t* out) {
  const std::uint64_t* low = first;
  const std::uint64_t* high = middle;
  const std::uint64_t* low_end = middle;
  const std::uint64_t* high_end = last;
  std::uint64_t* out_end = out + (last - first);
  // Neither run can be used up within so many steps.
  while (auto steps = std::min(low_end - low, high_end - high) / 2) {
    for (; steps > 0; --steps) {
      const auto low_first = static_cast<std::ptrdiff_t>(*low < *high);
      *out++ = std::min(*low, *high);
      low += low_first;
      high += 1 - low_first;
      const auto high_last = static_cast<std::ptrdiff_t>(low_end[-1] < high_end[-1]);
      *--out_end = std::max(low_end[-1], high_end[-1]);
      high_end -= high_last;
      low_end -= 1 - high_last;
    }
  }
  std::merge(low, low_end, high, high_end, out);
}

}  // namespace

void StreamMerger::add(const Stream& stream) {
  streams_.push_back(stream);
  queue(streams_.size() - 1);
}

void StreamMerger::queue(std::size_t stream) {
  if (!streams_[stream].times().empty()) waiting_.emplace(streams_[stream].times().front(), stream);
}

std::size_t StreamMerger::take(std::span<Request> requests, std::span<std::uint64_t> numbers) {
  if (next_ == end_) {
    if (waiting_.empty()) return 0;
    plan_round();
    // A lone run needs no merging, and is made in place.
    if (runs_.size() == 1) {
      const Run run{runs_.front().stream, std::min(runs_.front().count, requests.size())};
      make(run, requests.data(), numbers.data());
      return run.count;
    }
    make_round();
  }
  const std::size_t count = std::min(requests.size(), end_ - next_);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t index = order_[next_ + i] % (std::size_t{1} << kIndexBits);
    requests[i] = made_[index];
    numbers[i] = numbers_[index];
  }
  next_ += count;
  return count;
}

/// The horizon is as far as every stream in the round has drawn its times.
void StreamMerger::plan_round() {
  runs_.clear();
  Turn horizon{waiting_.top().first + kLongestRound, 0};
  while (!waiting_.empty() && waiting_.top() <= horizon) {
    if (runs_.size() == kMostRunsInRound) {
      horizon = waiting_.top();
      break;
    }
    const std::size_t stream = waiting_.top().second;
    waiting_.pop();
    runs_.push_back({stream, 0});
    horizon = std::min(horizon, {streams_[stream].times().back(), stream});
  }
  std::ranges::sort(runs_, {}, &Run::stream);
  for (Run& run : runs_) {
    const std::span<const Time> times = streams_[run.stream].times();
    const Time until = horizon.first - (run.stream > horizon.second ? 1 : 0);
    run.count = static_cast<std::size_t>(std::ranges::upper_bound(times, until) - times.begin());
  }
}

void StreamMerger::make(const Run& run, Request* requests, std::uint64_t* numbers) {
  streams_[run.stream].take({requests, run.count}, {numbers, run.count});
  queue(run.stream);
}

void StreamMerger::make_round() {
  Time start = kNever;
  next_ = end_ = 0;
  for (const Run& run : runs_) {
    start = std::min(start, streams_[run.stream].times().front());
    end_ += run.count;
  }
  if (made_.size() < end_) {
    made_.resize(end_);
    for (auto* words : {&numbers_, &order_, &merged_}) words->resize(end_);
  }
  for (std::size_t at = 0; const Run& run : runs_) {
    const std::span<const Time> times = streams_[run.stream].times();
    for (std::size_t i = 0; i < run.count; ++i)
      order_[at + i] = static_cast<std::uint64_t>(times[i] - start) << kIndexBits | (at + i);
    make(run, made_.data() + at, numbers_.data() + at);
    at += run.count;
  }
  for (std::size_t left = runs_.size(); left > 1; left = (left + 1) / 2) {
    for (std::size_t pair = 0, at = 0; pair < left; pair += 2) {
      const std::size_t first = runs_[pair].count;
      const std::size_t both = first + (pair + 1 < left ? runs_[pair + 1].count : 0);
      merge_neighbours(order_.data() + at, order_.data() + at + first, order_.data() + at + both,
                       merged_.data() + at);
      runs_[pair / 2].count = both;
      at += both;
    }
    std::swap(order_, merged_);
  }
}

}  // namespace ttlsim
