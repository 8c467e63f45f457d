#pragma once

#include <cstdint>

#include "engine/release/table_rules.hpp"

namespace ttlsim {

/// The size that a server's hash table would have. It holds no keys.
///
/// Where the rules make a resize gradual, the old array stays until `rehash` has taken enough steps to empty
/// it, and no other resize starts meanwhile.
class TableShape {
 public:
  /// The rules must outlive it.
  explicit TableShape(const TableRules& rules) : rules_{&rules} {}

  const TableRules& rules() const { return *rules_; }
  std::int64_t keys() const { return keys_; }
  std::int64_t buckets() const { return buckets_; }
  /// log2 of `buckets()`: a key's bucket is this many of its position's top bits.
  int bits() const;
  std::int64_t bytes() const { return bytes_; }
  /// Redis leaves a table alone while it is under 1% full, counting both arrays.
  bool sparse() const { return buckets_ + old_buckets_ > 4 && 100 * keys_ < buckets_ + old_buckets_; }

  bool rehashing() const { return old_buckets_ > 0; }
  std::int64_t rehash_steps_left() const;
  double keys_per_rehash_step() const { return keys_per_step_; }

  // These return the change in bytes. `headroom` is what is left below maxmemory.
  std::int64_t add_key(std::int64_t headroom) {
    ++keys_;
    return --quiet_changes_ < 0 ? review(true, headroom) : 0;
  }
  std::int64_t remove_key(std::int64_t headroom) {
    --keys_;
    return --quiet_changes_ < 0 ? review(false, headroom) : 0;
  }
  std::int64_t shrink_if_due(std::int64_t headroom) { return keys_ < shrink_below_ ? shrink(headroom) : 0; }
  /// An insert grows a table only once it is over full; this grows one that is just full.
  std::int64_t grow_if_full(std::int64_t headroom);
  std::int64_t rehash(std::int64_t steps);
  std::int64_t clear();

 private:
  [[gnu::noinline]] std::int64_t review(bool added, std::int64_t headroom);
  std::int64_t grow(std::int64_t for_keys, std::int64_t headroom);
  std::int64_t shrink(std::int64_t headroom);
  std::int64_t fitting_buckets(std::int64_t keys) const;
  void resize(std::int64_t buckets);
  void pace_rehash();
  void follow_chains();
  std::int64_t recount();

  const TableRules* rules_;
  std::int64_t keys_ = 0;
  /// So many inserts and deletes can change nothing, which keeps each to one comparison.
  std::int64_t quiet_changes_ = 0;
  std::int64_t buckets_ = 0;
  std::int64_t bytes_ = 0;
  std::int64_t grow_above_ = 0;
  std::int64_t shrink_below_ = 0;

  std::int64_t old_buckets_ = 0;
  double old_buckets_left_ = 0;
  std::int64_t paced_keys_ = 0;  ///< The count of keys that the next two were worked out for.
  double buckets_per_step_ = 0;
  double keys_per_step_ = 0;

  // At the last recount.
  std::int64_t counted_keys_ = 0;
  std::int64_t granted_changes_ = 0;
  double chained_keys_ = 0;  ///< How many are expected to have an entry of their own, under InlineHead.
};

}  // namespace ttlsim
