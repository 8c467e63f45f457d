#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/prefetch.hpp"
#include "core/random.hpp"
#include "core/request.hpp"
#include "keyspace/page_pool.hpp"

namespace ttlsim {

/// All that is kept of a key: 16 bytes.
struct Slot {
  Key key = kNoKey;
  Millis deadline : 42 = kNoDeadline;
  std::uint32_t footprint : 22 = 0;  ///< An index into Footprints.

  bool empty() const { return key == kNoKey; }
  bool has_ttl() const { return deadline != kNoDeadline; }
};
static_assert(sizeof(Slot) == 16);

/// Keys in order of position, so that a server's hash bucket is a contiguous range at any table size.
///
/// Positions are cut into pages by their top bits, and each page is a sorted, linearly probed array. A
/// page splits on its own when it gets crowded. That copes with the uneven density that a sweeping
/// cursor leaves, and growth never needs a second copy of the store. Inserts and erases move slots.
class KeyStore {
  struct Page {
    Slot* slots = nullptr;
    std::uint32_t* tags = nullptr;
    Key first = 0;
    std::uint32_t keys = 0;
    std::uint32_t depth = 0;  ///< How many top bits its keys share.
  };

 public:
  /// Where a key is, until the next insert or erase. False if there is no such key.
  struct Place {
    Page* page = nullptr;
    Slot* slot = nullptr;

    explicit operator bool() const { return slot != nullptr; }
    /// Four bytes for a policy's own use, in a store that is tagged.
    std::uint32_t& tag() const { return page->tags[slot - page->slots]; }
  };

  explicit KeyStore(bool tagged);

  std::int64_t size() const { return size_; }

  Place find(Key key) const {
    Page* page = page_of(key);
    Slot* slot = page->slots + home(*page, key);
    while (slot->key < key) ++slot;
    return {page, slot->key == key ? slot : nullptr};
  }
  void prefetch(Key key) const {
    const Page* page = page_of(key);
    const std::size_t index = home(*page, key);
    prefetch_line(page->slots + index);
    prefetch_line(page->slots + index + 3);
    if (tagged_) prefetch_line(page->tags + index);
  }

  /// The key must be absent.
  Place insert(const Slot& slot);
  void erase(Place place);

  /// A uniform draw. The store must not be empty.
  Place random_key(Random& random) const;

  /// Calls `visit(place)` on the keys from `first` to `last` inclusive, in order, while it returns true.
  /// It must not insert or erase.
  template <typename Visit>
  void for_each(Key first, Key last, Visit visit) const {
    while (true) {
      Page* page = page_of(first);
      const Key stop = std::min(last, page->first | (kNoKey >> page->depth));
      const Slot* last_home = page->slots + home(*page, stop);
      for (Slot* slot = page->slots + home(*page, first); slot <= last_home || !slot->empty(); ++slot) {
        if (slot->empty() || slot->key < first) continue;
        if (slot->key > last || !visit(Place{page, slot})) return;
      }
      if (stop == last) return;
      first = stop + 1;
    }
  }

 private:
  Page* page_of(Key key) const { return directory_[key >> directory_shift_]; }
  std::size_t home(const Page& page, Key key) const { return (key << page.depth) >> home_shift_; }
  std::size_t homes() const { return std::size_t{1} << (64 - home_shift_); }
  std::size_t slots_per_page() const;

  Page blank_page(Key first, std::uint32_t depth);
  void move_keys(const Page& from, std::size_t slots);
  void make_room(Page& page);
  void resize_only_page(int home_bits);
  void split(Page& page);
  void enter_in_directory(Page& page);
  void shrink();
  bool fit_in_one(const Page& low, const Page* high, int home_bits) const;

  bool tagged_;
  int home_shift_;
  int directory_shift_ = 63;
  std::int64_t size_ = 0;
  std::int64_t shrink_below_ = 0;
  std::vector<Page*> directory_;
  std::vector<std::unique_ptr<Page>> pages_;
  PagePool pool_;
};

}  // namespace ttlsim
