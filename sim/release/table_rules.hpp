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

}  // namespace ttlsim
