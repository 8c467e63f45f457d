#pragma once

#include <optional>
#include <vector>

#include "core/cluster_slot.hpp"
#include "engine/memory/table_shape.hpp"

namespace ttlsim {

/// The sizes of a database's main tables, or of its TTL tables: one for each slot, or one in all.
///
/// A slot's table comes with its first key and goes with its last. A lone table stays.
class SlotTables {
 public:
  struct Resize {
    std::size_t slot;
    std::int64_t old_buckets;
  };

  /// The rules must outlive it. `slots` is 0 for a lone table; `header` is what a slot's table takes besides
  /// buckets.
  SlotTables(const TableRules& rules, std::size_t slots, std::int64_t header);

  bool per_slot() const { return !slots_.empty(); }
  std::int64_t keys() const { return per_slot() ? keys_ : lone_.keys(); }
  const TableShape& operator[](std::size_t slot) const { return per_slot() ? slots_[slot] : lone_; }
  /// Only a lone table is resized gradually. A slot's is small, and done within a tick.
  TableShape& lone() { return lone_; }
  const TableShape& lone() const { return lone_; }

  std::int64_t filled_slots() const { return filled_slots_; }
  /// The next higher slot that has keys.
  std::optional<std::size_t> next_filled(std::size_t slot) const;
  /// The slot of the key with this rank, counting from 0 through the slots in order.
  std::size_t slot_holding(std::int64_t rank) const;

  // These return the change in bytes. `headroom` is what is left below maxmemory.
  /// `keys` is -1, 0 or 1.
  [[gnu::always_inline]] std::int64_t change(Key key, int keys, std::int64_t headroom) {
    if (keys == 0) return 0;
    if (per_slot()) return change_in_slot(slot_of(key, slots_.size()), keys, headroom);
    return noted(0, keys > 0 ? lone_.add_key(headroom) : lone_.remove_key(headroom));
  }
  /// The resizing that a server does at each tick.
  std::int64_t tick(std::int64_t headroom);
  std::int64_t clear() { return noted(0, lone_.clear()); }

  /// The tables that have changed size since the caller last emptied this list.
  std::vector<Resize>& resizes() { return resizes_; }

 private:
  static constexpr std::size_t kSlotsPerBlock = 128;

  [[gnu::noinline]] std::int64_t change_in_slot(std::size_t slot, int keys, std::int64_t headroom);

  std::int64_t noted(std::size_t slot, std::int64_t bytes) {
    if (bytes != 0) note_size(slot);
    return bytes;
  }
  [[gnu::noinline]] void note_size(std::size_t slot);

  TableShape lone_;
  std::vector<TableShape> slots_;
  // Counts by slot and by block, which keep a search through 16,384 slots to a few hundred additions.
  std::vector<std::int64_t> slot_keys_;
  std::vector<std::int64_t> block_keys_;
  std::vector<std::int64_t> noted_buckets_;
  std::vector<Resize> resizes_;
  std::int64_t header_;
  std::int64_t keys_ = 0;
  std::int64_t filled_slots_ = 0;
  std::size_t next_to_resize_ = 0;
};

}  // namespace ttlsim
