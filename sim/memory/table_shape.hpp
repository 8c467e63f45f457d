#pragma once

#include <cstdint>

#include "release/table_rules.hpp"

namespace ttlsim {

/// The size that a server's hash table would have. It holds no keys, and a resize is instant.
class TableShape {
 public:
  explicit TableShape(const TableRules& rules) : rules_{rules} {}

  const TableRules& rules() const { return rules_; }
  std::int64_t keys() const { return keys_; }
  std::int64_t buckets() const { return buckets_; }
  /// log2 of `buckets()`: a key's bucket is this many of its position's top bits.
  int bits() const;
  std::int64_t bytes() const { return bytes_; }

  // These return the change in bytes. `headroom` is what is left below maxmemory.
  std::int64_t add_key(std::int64_t headroom) { return ++keys_ > quiet_up_to_ ? review(true, headroom) : 0; }
  std::int64_t remove_key(std::int64_t headroom) {
    return --keys_ < quiet_down_to_ ? review(false, headroom) : 0;
  }
  std::int64_t tick(std::int64_t headroom) { return keys_ < shrink_below_ ? shrink(headroom) : 0; }
  std::int64_t clear();

 private:
  std::int64_t review(bool added, std::int64_t headroom);
  std::int64_t shrink(std::int64_t headroom);
  std::int64_t fitting_buckets() const;
  std::int64_t recount();

  TableRules rules_;
  std::int64_t keys_ = 0;
  std::int64_t buckets_ = 0;
  std::int64_t bytes_ = 0;
  std::int64_t grow_above_ = 0;
  std::int64_t shrink_below_ = 0;
  // Between these counts nothing can change, which keeps an insert or a delete to one comparison.
  std::int64_t quiet_up_to_ = 0;
  std::int64_t quiet_down_to_ = 0;
};

}  // namespace ttlsim
