#pragma once

#include <map>

#include "core/time.hpp"

namespace ttlsim {

/// When Segcache drops each item, by the rule of its paper. It can be early by a whole TTL, so no bound in
/// milliseconds would hold it to anything.
class NaiveSegments {
 public:
  explicit NaiveSegments(std::int64_t segment_size) : segment_size_{segment_size} {}

  /// Returns the first instant at which the item cannot be read.
  Time append(Time now, Millis deadline, std::int64_t key_and_value) {
    const std::int64_t seconds = (deadline - to_millis(now) + 999) / 1000;
    const std::int64_t width = seconds < 2048      ? 8
                               : seconds < 32'768  ? 128
                               : seconds < 524'288 ? 2048
                                                   : 32'768;
    const std::int64_t ttl = std::min(seconds / width * width, 255 * width) + 1;
    const std::int64_t size = (5 + key_and_value + 7) / 8 * 8;
    Segment& open = open_by_ttl_[ttl];
    if (now >= open.expires || open.filled + size > segment_size_)
      open = {(now / kSecond + ttl) * kSecond, 0};
    open.filled += size;
    return open.expires;
  }

 private:
  struct Segment {
    Time expires = 0;
    std::int64_t filled = 0;
  };

  std::int64_t segment_size_;
  std::map<std::int64_t, Segment> open_by_ttl_;
};

}  // namespace ttlsim
