#include "workload/stream.hpp"

namespace ttlsim {

std::span<const std::uint64_t> Stream::take(std::span<Request> batch, Time until, std::uint64_t& next_fresh) {
  const std::size_t most = std::min(batch.size(), kAhead - next_);
  std::size_t count = times_[next_ + most - 1] < until ? most : 1;
  while (count < most && times_[next_ + count] < until) ++count;

  const std::span<std::uint64_t> numbers = std::span{numbers_}.subspan(next_, count);
  if (popularity_ == nullptr) {
    for (std::uint64_t& number : numbers) number = next_fresh++;
  } else if (next_ == 0) {
    popularity_->draw(key_draws_, numbers_);
  }
  maker_.make(batch.first(count), std::span{times_}.subspan(next_), numbers);
  next_ += count;
  if (next_ == kAhead) draw_times();
  return numbers;
}

void Stream::draw_times() {
  std::ranges::fill(std::span{times_}.subspan(arrivals_.next(times_)), kNever);
  next_ = 0;
}

}  // namespace ttlsim
