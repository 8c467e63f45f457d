#include "memory/table_shape.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace ttlsim {
namespace {

/// Mean overflow lines of a wide bucket that holds a Poisson number of keys.
double overflow_lines(double load) {
  double lines = 0;
  double chance = std::exp(-load);
  for (int keys = 1; keys < 4 * load + 30; ++keys) {
    chance *= load / keys;
    if (keys > 7) lines += chance * std::ceil((keys - 7) / 6.0);
  }
  return lines;
}

/// Expected bytes per bucket that go to chains.
double chain_bytes(TableRules::Storage storage, double load) {
  switch (storage) {
    case TableRules::Storage::InlineHead:
      return 16 * (load + std::expm1(-load));
    case TableRules::Storage::Wide:
      return 64 * overflow_lines(load);
    case TableRules::Storage::Pointers:
      break;
  }
  return 0;
}

}  // namespace

int TableShape::bits() const {
  return std::countr_zero(static_cast<std::uint64_t>(std::max<std::int64_t>(buckets_, 1)));
}

std::int64_t TableShape::clear() {
  keys_ = buckets_ = 0;
  return recount();
}

std::int64_t TableShape::fitting_buckets() const {
  const auto needed = static_cast<std::uint64_t>(std::ceil(static_cast<double>(keys_) / rules_.resized_load));
  return std::max(rules_.first_buckets, static_cast<std::int64_t>(std::bit_ceil(needed)));
}

std::int64_t TableShape::review(bool added, std::int64_t headroom) {
  if (added && keys_ > grow_above_) {
    const bool may_wait = static_cast<double>(keys_ - 1) < rules_.forced_load * static_cast<double>(buckets_);
    if (!may_wait || fitting_buckets() * rules_.bucket_bytes <= headroom) buckets_ = fitting_buckets();
  }
  return !added && rules_.shrinks_on_delete && keys_ < shrink_below_ ? shrink(headroom) : recount();
}

std::int64_t TableShape::shrink(std::int64_t headroom) {
  if (!rules_.withholds_shrink || fitting_buckets() * rules_.bucket_bytes <= headroom)
    buckets_ = fitting_buckets();
  return recount();
}

std::int64_t TableShape::recount() {
  const auto buckets = static_cast<double>(buckets_);
  grow_above_ = static_cast<std::int64_t>(rules_.grow_load * buckets);
  shrink_below_ = buckets_ > rules_.first_buckets ? std::llround(std::ceil(rules_.shrink_load * buckets)) : 0;
  quiet_up_to_ = grow_above_;
  quiet_down_to_ = rules_.shrinks_on_delete ? shrink_below_ : 0;

  std::int64_t bytes = buckets_ * rules_.bucket_bytes;
  if (rules_.storage != TableRules::Storage::Pointers && buckets_ > 0) {
    bytes += std::llround(buckets * chain_bytes(rules_.storage, static_cast<double>(keys_) / buckets));
    // Chains follow the load smoothly, so it is enough to look again after a change of 0.1%.
    quiet_up_to_ = std::min(quiet_up_to_, keys_ + keys_ / 1024);
    quiet_down_to_ = std::max(quiet_down_to_, keys_ - keys_ / 1024);
  }
  return bytes - std::exchange(bytes_, bytes);
}

}  // namespace ttlsim
