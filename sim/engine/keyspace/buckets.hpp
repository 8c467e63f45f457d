#pragma once

#include <vector>

#include "engine/keyspace/database.hpp"

namespace ttlsim {

constexpr std::uint64_t reverse_bits(std::uint64_t bits) {
  bits = ((bits >> 1) & 0x5555555555555555) | ((bits & 0x5555555555555555) << 1);
  bits = ((bits >> 2) & 0x3333333333333333) | ((bits & 0x3333333333333333) << 2);
  bits = ((bits >> 4) & 0x0f0f0f0f0f0f0f0f) | ((bits & 0x0f0f0f0f0f0f0f0f) << 4);
  return __builtin_bswap64(bits);
}

/// One table as the server sees it: numbered buckets of keys. It is valid until the
/// keyspace next changes.
///
/// Buckets have two orders. By *position* they follow the store, which is the server's reverse-binary
/// cursor order. By *index* they follow the server's array, and an index is a position with its bits
/// reversed.
class Buckets {
 public:
  Buckets(const Stores& stores, const TableShape& shape, Table table);

  // TableSet describes these.
  std::int64_t sweep(Key& position, std::int64_t want, std::int64_t most_steps,
                     std::vector<KeyRef>& into) const;
  std::int64_t walk_by_index(std::uint64_t& index, std::int64_t want, std::int64_t most_steps,
                             std::vector<KeyRef>& into) const;
  KeyRef draw(Random& random, std::vector<KeyRef>& scratch, std::int64_t& probes) const;
  /// Appends at most `want` keys.
  void sample(Random& random, std::int64_t want, std::vector<KeyRef>& into) const;
  void prefetch_sample(Random random, std::int64_t want) const;

 private:
  std::int64_t count() const { return shape_.buckets(); }
  /// The first position in the bucket with this index, modulo the table's size.
  Key start_of_index(std::uint64_t index) const;
  /// The first position in the next bucket; 0 after the last.
  Key after(Key position) const { return (position | within_) + 1; }
  void prefetch(Key position) const;
  /// Appends the keys of the bucket that holds `position`.
  void gather(Key position, std::vector<KeyRef>& into) const;
  /// The same, in the manner of KeyStore::collect.
  std::size_t collect(Key position, std::vector<KeyRef>& into, std::size_t count) const;
  void gather_neighbours(Random& random, std::int64_t want, std::vector<KeyRef>& into) const;

  const Stores& stores_;
  const TableShape& shape_;
  bool with_lasting_;
  int bits_;
  Key within_;  ///< The bits of a position that do not choose the bucket.
};

}  // namespace ttlsim
