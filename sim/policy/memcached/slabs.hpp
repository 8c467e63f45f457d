#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace ttlsim::memcached {

/// Which slab class holds which pages. A freed chunk serves only its own class.
class Slabs {
 public:
  static constexpr std::int64_t kPageBytes = 1 << 20;

  /// A limit of 0 is none.
  Slabs(std::vector<std::int64_t> chunk_sizes, std::int64_t limit)
      : chunk_sizes_{std::move(chunk_sizes)}, classes_(chunk_sizes_.size()), limit_{limit} {}

  std::size_t classes() const { return classes_.size(); }
  std::size_t class_of(std::int64_t bytes) const {
    const auto fitting = std::ranges::lower_bound(chunk_sizes_, bytes) - chunk_sizes_.begin();
    return std::min(static_cast<std::size_t>(fitting), classes() - 1);
  }

  /// Whether an item's class has room for it, after taking a page if it may.
  bool reserve(std::int64_t bytes) {
    const std::size_t index = class_of(bytes);
    Class& slab_class = classes_[index];
    if (free_bytes(index) >= bytes) return true;
    slab_class.quiet_checks = 0;
    // A class gets its first page even past the limit.
    if (limit_ > 0 && slab_class.pages > 0 && (pages_ + 1) * kPageBytes > limit_) return false;
    ++slab_class.pages;
    ++pages_;
    return true;
  }
  void occupy(std::int64_t bytes) { classes_[class_of(bytes)].used_bytes += bytes; }
  void release(std::int64_t bytes) { classes_[class_of(bytes)].used_bytes -= bytes; }

  /// The check made once a second: a class that has long had room to spare gives a page back.
  void return_spare_pages() {
    constexpr int kQuietChecks = 30;
    for (std::size_t index = 0; index < classes(); ++index) {
      if (++classes_[index].quiet_checks < kQuietChecks || 2 * free_bytes(index) <= 5 * usable_page(index))
        continue;
      --classes_[index].pages;
      --pages_;
    }
  }

 private:
  struct Class {
    std::int64_t pages = 0;
    std::int64_t used_bytes = 0;
    std::int64_t quiet_checks = 0;
  };

  std::int64_t usable_page(std::size_t index) const { return kPageBytes - kPageBytes % chunk_sizes_[index]; }
  std::int64_t free_bytes(std::size_t index) const {
    return classes_[index].pages * usable_page(index) - classes_[index].used_bytes;
  }

  std::vector<std::int64_t> chunk_sizes_;
  std::vector<Class> classes_;
  std::int64_t limit_;
  std::int64_t pages_ = 0;
};

}  // namespace ttlsim::memcached
