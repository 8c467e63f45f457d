#pragma once

#include <vector>

#include "keyspace/keyspace.hpp"

namespace ttlsim {

enum class Table : std::uint8_t { Main, Ttl };

/// One of a database's tables as the server sees it: numbered buckets of keys. It is valid until the
/// keyspace next changes.
///
/// Buckets have two orders. By *position* they follow the store, which is the server's reverse-binary
/// cursor order. By *index* they follow the server's array, and an index is a position with its bits
/// reversed.
class Buckets {
 public:
  /// The database must have been written to.
  Buckets(const Keyspace& keys, std::uint16_t db, Table table);

  std::int64_t keys() const { return shape_.keys(); }
  std::int64_t count() const { return shape_.buckets(); }
  /// Redis leaves a table alone while it is under 1% full.
  bool sparse() const { return count() > 4 && 100 * keys() < count(); }

  /// The first position in the bucket with this index, modulo the table's size.
  Key start_of_index(std::uint64_t index) const;
  /// The first position in the next bucket; 0 after the last.
  Key after(Key position) const { return (position | within_) + 1; }

  void prefetch(Key position) const;
  /// Appends the keys of the bucket that holds `position`.
  void gather(Key position, std::vector<KeyRef>& into) const;
  /// Appends whole buckets from `cursor` on, until it has added `want` keys, taken `most_steps` steps or
  /// wrapped to 0. Moves the cursor and returns the steps.
  std::int64_t sweep(Key& cursor, std::int64_t want, std::int64_t most_steps,
                     std::vector<KeyRef>& into) const;

  /// Redis's draw: a bucket that is not empty, then a key in it. So keys that share a bucket are drawn
  /// less often. Adds the buckets that it tried to `probes`.
  KeyRef draw(Random& random, std::vector<KeyRef>& scratch, std::int64_t& probes) const;

 private:
  const Database& database_;
  const TableShape& shape_;
  bool with_lasting_;
  int bits_;
  Key within_;  ///< The bits of a position that do not choose the bucket.
};

/// Removes the keys for which `expired` holds, and returns how many. It uses up the references.
template <typename Expired>
std::int64_t remove_where(Keyspace& keys, std::vector<KeyRef>& found, Cause cause, Expired expired) {
  // Removals move slots, so every key is read before the first one goes.
  thread_local std::vector<std::pair<std::uint16_t, Key>> doomed;
  doomed.resize(found.size());
  std::size_t count = 0;
  for (const KeyRef& key : found) {
    doomed[count] = {key.db(), key->key};
    count += expired(key) ? 1 : 0;
  }
  for (std::size_t i = 0; i < count; ++i) keys.remove(keys.find(doomed[i].first, doomed[i].second), cause);
  found.clear();
  return static_cast<std::int64_t>(count);
}

}  // namespace ttlsim
