#pragma once

#include <algorithm>
#include <cstdint>

#include "core/time.hpp"
#include "core/value.hpp"

namespace ttlsim {

/// A key's identity and also its hash: a fixed, uniform position in [0, 2^64).
using Key = std::uint64_t;
inline constexpr Key kNoKey = ~Key{0};

/// Turns a key's number into its position (the SplitMix64 finaliser, which is one to one).
constexpr Key key_of(std::uint64_t number) {
  number = (number ^ (number >> 30)) * 0xbf58476d1ce4e5b9;
  number = (number ^ (number >> 27)) * 0x94d049bb133111eb;
  return std::min(number ^ (number >> 31), kNoKey - 1);
}

enum class Op : std::uint8_t {
  Get,
  Set,     ///< Replaces the value and, without kKeepTtl, the deadline.
  Modify,  ///< Changes a value in place and keeps the deadline: INCR, HSET, APPEND.
  Delete,
  Expire,  ///< Replaces the deadline. With kNoDeadline this is PERSIST.
  Rename,
  FlushDb,
  FlushAll,
};

struct Request {
  enum Flag : std::uint16_t {
    kIfAbsent = 1 << 0,   ///< NX. On Expire, it is the deadline that must be absent.
    kIfPresent = 1 << 1,  ///< XX, likewise.
    kIfLater = 1 << 2,
    kIfEarlier = 1 << 3,
    kKeepTtl = 1 << 4,
    kSetOnMiss = 1 << 5,
    kRefreshOnHit = 1 << 6,
    kDeleteOnHit = 1 << 7,
    kAlsoReads = 1 << 8,  ///< A Set that returns the old value.
    kIntegerValue = 1 << 9,
    kUncounted = 1 << 10,      ///< Not a client's own request: a preload or a delayed refill.
    kFixedDeadline = 1 << 11,  ///< The deadline is a date, and stays put if the write is delayed.
    kUnknownTtl = 1 << 12,     ///< A write from a trace that records no TTLs.
  };

  Time time = 0;
  Key key = 0;
  Millis deadline = kNoDeadline;
  Key new_key = 0;  ///< Rename's target.
  std::uint32_t key_size = 0;
  std::uint32_t value_size = 0;  ///< Of a string, or of each element.
  std::uint32_t elements = 1;
  std::uint16_t field_size = 0;
  std::uint16_t group = 0;
  std::uint16_t db = 0;
  std::uint16_t flags = 0;
  Op op = Op::Get;
  ValueType type = ValueType::String;

  ValueShape value() const { return {value_size, elements, field_size, type, has(kIntegerValue)}; }
  bool has(unsigned any_of) const { return (flags & any_of) != 0; }
};

/// The write that follows a missed read, made at `when`.
inline Request refill_for(Request read, Time when) {
  if (read.deadline != kNoDeadline && !read.has(Request::kFixedDeadline)) {
    read.deadline = deadline_after(when, read.deadline - to_millis(read.time));
  }
  read.time = when;
  read.op = Op::Set;
  read.flags = Request::kUncounted;
  return read;
}

}  // namespace ttlsim
