#include "workload/stream.hpp"

#include <algorithm>
#include <utility>

namespace ttlsim {

void Stream::take(std::span<Request> requests, std::span<std::uint64_t> numbers) {
  if (popularity_ != nullptr) {
    popularity_->draw(key_draws_, numbers);
  } else {
    for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = fresh_.next + i * fresh_.step;
    fresh_.next += numbers.size() * fresh_.step;
  }
  maker_.make(requests, times(), numbers);
  next_ += requests.size();
  if (end_ - next_ < kAhead / 2) draw_times();
}

void Stream::draw_times() {
  if (next_ > 0) std::ranges::copy(times(), times_.begin());
  end_ -= std::exchange(next_, 0);
  end_ += arrivals_.next(std::span{times_}.subspan(end_));
}

}  // namespace ttlsim
