#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace ttlsim {

/// Nanoseconds on the virtual clock, or a span of them.
using Time = std::int64_t;
/// Whole milliseconds on the same clock: the unit of deadlines.
using Millis = std::int64_t;

inline constexpr Time kMicrosecond = 1000;
inline constexpr Time kMillisecond = 1000 * kMicrosecond;
inline constexpr Time kSecond = 1000 * kMillisecond;
inline constexpr Time kDay = 86'400 * kSecond;
inline constexpr Time kLongestRun = 3653 * kDay;
inline constexpr Time kNever = std::numeric_limits<Time>::max();

/// The deadline of a key without a TTL: 69 years on, later than any run ends.
inline constexpr Millis kNoDeadline = (Millis{1} << 41) - 1;
inline constexpr Millis kLastDeadline = kNoDeadline - 1;

constexpr Millis to_millis(Time time) { return time / kMillisecond; }
/// The same for a time that is not negative, which makes the division cheaper.
constexpr Millis clock_millis(Time now) {
  return static_cast<Millis>(static_cast<std::uint64_t>(now) / kMillisecond);
}
constexpr Time from_millis(Millis millis) { return millis * kMillisecond; }
constexpr double to_seconds(Time time) { return static_cast<double>(time) / kSecond; }
inline Time from_seconds(double seconds) { return std::llround(seconds * kSecond); }

/// The first instant at which a key with this deadline is stale.
constexpr Time stale_from(Millis deadline) { return from_millis(deadline + 1); }

/// `ttl` must be below 2^62, as every reader's is.
constexpr Millis deadline_after(Time now, Millis ttl) {
  return std::min(clock_millis(now) + ttl, kLastDeadline);
}

}  // namespace ttlsim
