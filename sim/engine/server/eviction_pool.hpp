#pragma once

#include <array>
#include <cstdint>

#include "engine/keyspace/key_store.hpp"

namespace ttlsim {

/// The best candidates for eviction that the samples have found so far, in order of score.
///
/// It is a ring, because candidates leave at the high end and most new ones belong near the low end.
class EvictionPool {
 public:
  bool empty() const { return size_ == 0; }

  /// A full pool drops its lowest candidate for a higher one. Among equals, the earliest is taken first.
  void offer(std::int64_t score, KeyRef key) {
    if (size_ < kCapacity) {
      --lowest_;
      ++size_;
    } else if (score <= at(0).score) {
      return;
    }
    std::size_t place = 0;
    for (; place + 1 < size_ && at(place + 1).score < score; ++place) at(place) = at(place + 1);
    at(place) = {score, key.id()};
  }
  KeyId take_best() { return at(--size_).key; }

 private:
  static constexpr std::size_t kCapacity = 16;
  struct Candidate {
    std::int64_t score;
    KeyId key;
  };

  Candidate& at(std::size_t place) { return ring_[(lowest_ + place) % kCapacity]; }

  std::array<Candidate, kCapacity> ring_{};
  std::size_t lowest_ = 0;
  std::size_t size_ = 0;
};

}  // namespace ttlsim
