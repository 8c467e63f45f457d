#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/prefetch.hpp"
#include "core/random.hpp"
#include "core/request.hpp"
#include "engine/keyspace/page_pool.hpp"

namespace ttlsim {

/// All that is kept of a key: 16 bytes.
struct StoredKey {
  Key key = kNoKey;
  Millis deadline : 42 = kNoDeadline;
  std::uint32_t footprint : 22 = 0;  ///< An index into Footprints.

  bool empty() const { return key == kNoKey; }
  bool has_ttl() const { return deadline != kNoDeadline; }
};
static_assert(sizeof(StoredKey) == 16);

/// A name for a key that stays valid whatever happens to the keyspace.
struct KeyId {
  Key key;
  std::uint16_t db;
};

/// Which optional words a store keeps beside each key.
struct Marks {
  bool tag = false;    ///< The policy's.
  bool stamp = false;  ///< Eviction's.
};

/// Keys in order of position, so that a server's hash bucket is a contiguous range at any table size.
///
/// Positions are cut into pages by their top bits, and each page is a sorted, linearly probed array. A
/// page splits on its own when it gets crowded. That copes with the uneven density that a sweeping
/// cursor leaves, and growth never needs a second copy of the store. Inserts and erases move slots.
class KeyStore {
  struct Page {
    StoredKey* slots = nullptr;
    std::uint32_t* tags = nullptr;
    std::uint32_t* stamps = nullptr;
    Key first = 0;
    std::uint32_t keys = 0;
    std::uint16_t depth = 0;  ///< How many top bits its keys share.
    std::uint16_t db = 0;
  };

 public:
  /// Where a key is, until the next insert or erase. False if there is no such key. It is two words, so that
  /// it travels in registers.
  struct Place {
    Page* page = nullptr;
    StoredKey* slot = nullptr;

    explicit operator bool() const { return slot != nullptr; }
    const StoredKey* operator->() const { return slot; }
    std::uint16_t db() const { return page->db; }
    KeyId id() const { return {slot->key, page->db}; }
    // Each starts as 0, in a store that has it.
    std::uint32_t& tag() const { return page->tags[slot - page->slots]; }
    std::uint32_t& stamp() const { return page->stamps[slot - page->slots]; }
  };

  KeyStore(std::uint16_t db, Marks marks);

  std::int64_t size() const { return size_; }

  [[gnu::always_inline]] Place find(Key key) const {
    const Entry& entry = directory_[key >> directory_shift_];
    StoredKey* slot = first_not_below(entry.slots + home(entry, key), key);
    return {entry.page, slot->key == key ? slot : nullptr};
  }
  [[gnu::always_inline]] void prefetch(Key key) const {
    const Entry& entry = directory_[key >> directory_shift_];
    const std::size_t index = home(entry, key);
    prefetch_line(entry.slots + index);
    prefetch_line(entry.slots + index + 3);
    if (words_ > 0) prefetch_line(words_of(entry.slots) + index);
  }

  /// The key must be absent.
  Place insert(StoredKey slot);
  void erase(Place place);

  /// A uniform draw. The store must not be empty.
  Place random_key(Random& random) const;

  /// How many slots a walk reads at once. Whether a slot is empty is a coin toss, so this saves a branch for
  /// each.
  static constexpr int kLongStride = 16;

  /// Calls `visit(place)` on the keys from `first` to `last` inclusive, in order, while it returns true.
  /// It must not insert or erase.
  template <typename Visit>
  void for_each(Key first, Key last, Visit visit) const {
    while (true) {
      Page* page = page_of(first);
      const Key stop = std::min(last, page->first | (kNoKey >> page->depth));
      const StoredKey* last_home = page->slots + home(*page, stop);
      for (StoredKey* slots = page->slots + home(*page, first); slots <= last_home || !slots->empty();
           slots += kLongStride) {
        for (unsigned left = filled<kLongStride>(slots); left != 0; left &= left - 1) {
          StoredKey* slot = slots + std::countr_zero(left);
          if (slot->key < first) continue;
          if (slot->key > last || !visit(Place{page, slot})) return;
        }
      }
      if (stop == last) return;
      first = stop + 1;
    }
  }

  /// Puts the keys of a range at `into[count]` on, in order, and returns the new count. It leaves
  /// `into` longer than that, and stops early once the count is `enough` or more. Whether a slot is in the
  /// range is a coin toss, so it looks at a window of them without a branch.
  template <std::size_t kWindow = 4>
  [[gnu::always_inline]] std::size_t collect(Key first, Key last, std::vector<Place>& into, std::size_t count,
                                             std::size_t enough = SIZE_MAX) const {
    static_assert(kWindow <= kLongStride);
    last = std::min(last, kNoKey - 1);
    while (true) {
      const Entry& entry = directory_[first >> directory_shift_];
      const Key stop = std::min(last, first | (kNoKey >> entry.depth));
      const StoredKey* last_home = entry.slots + home(entry, stop);
      StoredKey* slots = entry.slots + home(entry, first);
      do {
        if (into.size() < count + kWindow) into.resize(count + 4 * kWindow);
        Place* out = into.data();
        Page* page = entry.page;
        for (std::size_t i = 0; i < kWindow; ++i, ++slots) {
          out[count] = {page, slots};
          count += static_cast<std::size_t>(slots->key - first <= stop - first);
        }
        if (count >= enough) return count;
      } while (slots <= last_home || slots[-1].key <= stop);
      if (stop == last) return count;
      first = stop + 1;
    }
  }

 private:
  /// The directory repeats what a look-up needs of a page, which saves it a cache miss.
  struct Entry {
    Page* page;
    StoredKey* slots;
    std::uint16_t depth;
  };

  Page* page_of(Key key) const { return directory_[key >> directory_shift_].page; }
  std::size_t home(const auto& page, Key key) const { return (key << page.depth) >> home_shift_; }
  [[gnu::always_inline]] static StoredKey* first_not_below(StoredKey* slot, Key key) {
    // Most keys are within three slots of home. Counting those needs no branch that could be mispredicted.
    slot += static_cast<int>(slot[0].key < key) + static_cast<int>(slot[1].key < key) +
            static_cast<int>(slot[2].key < key);
    while (slot->key < key) ++slot;
    return slot;
  }
  /// A bit for each of the next slots that holds a key.
  template <int kCount>
  static unsigned filled(const StoredKey* slots) {
    unsigned bits = 0;
    for (int i = kCount - 1; i >= 0; --i) bits = 2 * bits + (slots[i].empty() ? 0 : 1);
    return bits;
  }
  std::size_t homes() const { return std::size_t{1} << (64 - home_shift_); }
  std::size_t slots_per_page() const;
  /// The tags and the stamps of a page follow its slots.
  std::uint32_t* words_of(StoredKey* slots) const {
    return reinterpret_cast<std::uint32_t*>(slots + words_offset_);
  }

  Page blank_page(Key first, std::uint32_t depth);
  void move_keys(const Page& from, std::size_t slots);
  bool has_small_page() const;
  [[gnu::noinline]] void make_room(Page& page);
  void resize_only_page(int home_bits);
  void split(Page& page);
  void enter_in_directory(Page& page);
  [[gnu::noinline]] void shrink();
  bool fit_in_one(const Page& low, const Page* high, int home_bits) const;

  std::uint16_t db_;
  Marks marks_;
  std::size_t words_;  ///< How many of the marks there are.
  int home_shift_;
  int directory_shift_ = 63;
  std::size_t words_offset_ = 0;
  std::int64_t size_ = 0;
  std::int64_t shrink_below_ = 0;
  std::vector<Entry> directory_ = std::vector<Entry>(2);
  std::vector<std::unique_ptr<Page>> pages_;
  PagePool pool_;
  /// An only page of less than full size is not from the pool, as a cluster node has thousands of small
  /// stores.
  std::vector<StoredKey> small_page_;
};

using KeyRef = KeyStore::Place;

}  // namespace ttlsim
