#pragma once

#include <cstdint>

namespace ttlsim {

/// How one release's hash tables grow, shrink and take memory.
struct TableRules {
  enum class Storage : std::uint8_t {
    Pointers,    ///< A pointer per bucket; the entries are counted with their keys.
    InlineHead,  ///< The last key of a chain needs no entry; the others take 16 bytes.
    Wide,        ///< A bucket is a cache line of 7 keys, with overflow lines of 6 more.
  };

  Storage storage = Storage::Pointers;
  std::int64_t bucket_bytes = 8;
  std::int64_t first_buckets = 4;
  double grow_load = 1;            ///< Keys per bucket that an insert must find to grow the table.
  double resized_load = 1;         ///< A resize picks the smallest table with at most this load.
  double shrink_load = 0;          ///< The table shrinks below this load.
  bool shrinks_on_delete = false;  ///< Otherwise only at the server's ticks.
  double forced_load = 0;          ///< Up to this load, growth waits rather than pass maxmemory.
  bool withholds_shrink = false;
  /// An eviction sample thins its last bucket at random, not from the end.
  bool samples_whole_buckets = false;
  bool has_ttl_table = true;

  bool operator==(const TableRules&) const = default;
};

/// The size that a server's hash table would have. It holds no keys, and a resize is instant.
class TableShape {
 public:
  explicit TableShape(const TableRules& rules) : rules_{rules} {}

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
