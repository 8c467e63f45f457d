#include "policies/hinted_scan/hint_index.hpp"

#include <algorithm>
#include <utility>

#include "core/cluster_slot.hpp"
#include "engine/keyspace/buckets.hpp"

namespace ttlsim {
namespace {

// Besides its bounds: a pointer to them, the ceiling, the depth, and its place in the list of arrays.
constexpr std::int64_t kRegionHeaderBytes = 20;
// A table's number, the hash bits and the deadline.
constexpr std::int64_t kQueuedWriteBytes = 12;
// An array doubles only with this much to spare, so that it does not halve again at once.
constexpr double kRoomToDouble = 1.05;
// A slot gets its own array when it has enough keys to pay for one, and crowds its groups in the shared
// array.
constexpr std::int64_t kKeysForOwnArray = 48;
constexpr std::int64_t kKeysInCrowdedGroup = 12;
// It gives the array up below this count.
constexpr std::int64_t kKeysToJoinShared = 32;
// With more groups than this for each slot, a slot of one bucket would be read too often.
constexpr int kMostSharedDepth = 5;
// These keep a visit short where keys are sparse: it covers 64 slots, or 8 buckets, at most.
constexpr int kLeastSharedDepth = -6;
constexpr std::int64_t kMostBucketsPerGroup = 8;

/// One bit of the hash byte that Valkey keeps in the bucket. A visit can test it without reading the key.
std::size_t half_of(Key key) { return (key >> kSlotBits) & 1; }

/// That bit, and then those that number the key's bucket in the server, which are its position's reversed.
std::size_t hash_bits_of(Key key) { return half_of(key) | reverse_bits(key) << 1; }

}  // namespace

HintIndex::HintIndex(Host& host, double bytes_per_key, std::int64_t direct_writes)
    : host_{host},
      bytes_per_key_{bytes_per_key},
      direct_writes_{direct_writes},
      on_node_{host.keys().cluster_slots() > 1},
      regions_((on_node_ ? host.keys().cluster_slots() : host.keys().databases()) + 1) {}

const TableShape& HintIndex::shape_of(TableId table) const {
  return database_of(table).tables()[Table::Ttl][on_node_ ? table : 0];
}

Millis HintIndex::bound_of(KeyRef key) const {
  const TableId table = host_.table_of(key);
  const Region& region = *regions_[region_of(table)];
  return region.bounds.bound(region.group(table, hash_bits_of(key->key)));
}

void HintIndex::on_insert(KeyRef key) {
  if (key->has_ttl()) add(key);
}

/// A later deadline leaves the bound too early, which is allowed.
void HintIndex::on_update(KeyRef key, const StoredKey& before, bool /*new_value*/) {
  if (key->has_ttl() != before.has_ttl()) return key->has_ttl() ? add(key) : drop(key);
  if (key->deadline < before.deadline) lower(key);
}

void HintIndex::on_remove(KeyRef key, Cause /*cause*/) {
  if (key->has_ttl()) drop(key);
}

void HintIndex::on_resize(TableId table, std::int64_t /*buckets*/) {
  if (regions_[table]) fit(table);
}

void HintIndex::add(KeyRef key) {
  const TableId table = host_.table_of(key);
  const std::size_t region = region_of(table);
  ++open(region, key->deadline).keys;
  lower(key);
  if (region == shared()) {
    const std::int64_t crowd = kKeysInCrowdedGroup * static_cast<std::int64_t>(regions_[region]->rows());
    if (shape_of(table).keys() >= std::max(kKeysForOwnArray, crowd)) leave_shared(table);
  }
  fit(region);
}

void HintIndex::drop(KeyRef key) {
  const std::size_t region = region_of(host_.table_of(key));
  --regions_[region]->keys;
  fit(region);
}

void HintIndex::lower(KeyRef key) {
  const Write write{host_.table_of(key), hash_bits_of(key->key), key->deadline};
  const bool must_look_up = on_node_ && regions_[write.table];
  if (!must_look_up && regions_[region_of(write.table)]->bounds.covers(write.deadline)) return;
  // The keys of time 0 are being loaded, and no client waits for that.
  if (host_.now() == 0 || ++writes_since_slice_ <= direct_writes_) return apply(write);
  queue_.push_back(write);
  host_.charge(&Costs::compare);
  host_.hold(Holding::Index, kQueuedWriteBytes);
}

void HintIndex::apply(const Write& write) {
  if (on_node_ && regions_[write.table]) host_.charge(&Costs::link);  // To find the slot's array.
  if (Region* region = regions_[region_of(write.table)].get())
    region->bounds.lower(region->group(write.table, write.hash_bits), write.deadline);
}

/// If the region is new, all its groups start with this bound.
HintIndex::Region& HintIndex::open(std::size_t region, Millis bound) {
  if (!regions_[region]) {
    const std::size_t groups = region == shared() ? ((shared() - 1) >> -kLeastSharedDepth) + 1 : 1;
    regions_[region] = std::make_unique<Region>(
        region == shared() ? Region{0, shared(), kLeastSharedDepth, {host_, groups, bound}}
                           : Region{region, 1, 0, {host_, groups, bound}});
    hold(*regions_[region], kRegionHeaderBytes + regions_[region]->bounds.bytes());
  }
  return *regions_[region];
}

void HintIndex::leave_shared(TableId table) {
  Region& from = *regions_[shared()];
  Millis bound = kNoDeadline;
  for (std::size_t row = 0; row < from.rows(); ++row) {
    host_.charge(&Costs::link);
    bound = std::min(bound, from.bounds.bound(from.group(table, row)));
  }
  from.keys -= open(table, bound).keys = shape_of(table).keys();
  fit(table);
}

void HintIndex::join_shared(TableId table) {
  Region& from = *regions_[table];
  Region& to = open(shared(), from.bounds.earliest());
  for (std::size_t row = 0; row < to.rows(); ++row)
    to.bounds.lower(to.group(table, row), from.bounds.earliest());
  to.keys += std::exchange(from.keys, 0);
  fit(shared());
}

/// Keeps an array as large as its keys pay for, and frees it with the last of them.
void HintIndex::fit(std::size_t number) {
  if (visiting_) return;
  Region& region = *regions_[number];
  const bool is_shared = number == shared();
  if (on_node_ && !is_shared && region.keys > 0 && region.keys < kKeysToJoinShared) join_shared(number);
  if (region.keys == 0) {
    hold(region, 0);
    return regions_[number].reset();
  }
  const double allowed = bytes_per_key_ * static_cast<double>(region.keys);
  // A group takes half of the keys in each of its buckets, so it cannot be smaller than half a bucket.
  const auto half_buckets_per_group = [&] { return 2 * shape_of(number).buckets() >> region.depth; };
  while (kRoomToDouble * static_cast<double>(region.held_bytes + region.bounds.bytes()) <= allowed &&
         (is_shared ? region.depth < kMostSharedDepth : half_buckets_per_group() > 1)) {
    set_depth(region, region.depth + 1);
  }
  while (static_cast<double>(region.held_bytes) > allowed &&
         (is_shared ? region.depth > kLeastSharedDepth
                    : region.depth > 0 && half_buckets_per_group() < kMostBucketsPerGroup)) {
    set_depth(region, region.depth - 1);
  }
}

void HintIndex::set_depth(Region& region, int depth) {
  const bool by_tables = std::min(std::exchange(region.depth, depth), depth) < 0;
  const std::size_t groups = region.columns() * region.rows();
  const std::size_t fewer = std::min(groups, region.bounds.groups());
  region.bounds.resize(groups, [&](std::size_t group) { return by_tables ? group / 2 : group % fewer; });
  hold(region, kRegionHeaderBytes + region.bounds.bytes());
}

void HintIndex::hold(Region& region, std::int64_t bytes) {
  host_.hold(Holding::Index, bytes - std::exchange(region.held_bytes, bytes));
}

bool HintIndex::continue_pass(Time slice, std::int64_t& removed) {
  writes_since_slice_ = 0;
  while (!queue_.empty()) {
    host_.charge(&Costs::compare);
    host_.hold(Holding::Index, -kQueuedWriteBytes);
    apply(queue_.back());
    queue_.pop_back();
    if (host_.spent() >= slice) return false;
  }
  for (; next_region_ < regions_.size(); ++next_region_) {
    Region* region = regions_[next_region_].get();
    if (region == nullptr) continue;
    const std::uint16_t db = database_of(region->first_table).number();
    Batch batch;
    bool visited = false;
    visiting_ = true;
    const bool finished = region->bounds.visit_due(slice, [&](std::size_t group) {
      visited = true;
      return visit(*region, group, batch);
    });
    visiting_ = false;
    if (!visited) continue;
    host_.report(db, batch);
    removed += batch.removed;
    fit(next_region_);
    if (!finished || host_.spent() >= slice) {
      next_region_ += finished ? 1 : 0;
      return false;
    }
  }
  next_region_ = 0;
  return true;
}

Millis HintIndex::visit(const Region& region, std::size_t group, Batch& batch) {
  const std::size_t first = group % region.columns() << region.merged_bits();
  const std::size_t end = std::min(first + (std::size_t{1} << region.merged_bits()), region.tables);
  host_.charge(&Costs::compare, static_cast<std::int64_t>(end - first));
  for (TableId table = region.first_table + first; table < region.first_table + end; ++table) {
    if (shape_of(table).keys() > 0 && regions_[region_of(table)].get() == &region)
      collect(table, region.depth, group / region.columns());
  }
  host_.charge(&Costs::examine, std::ssize(found_));
  batch.examined += std::ssize(found_);
  Millis earliest = kNoDeadline;
  Keyspace& keys = host_.keys();
  batch.removed += keys.remove_where(found_, Cause::Active, [&](KeyRef key) {
    if (!keys.is_stale(key)) earliest = std::min<Millis>(earliest, key->deadline);
    return keys.is_stale(key);
  });
  return earliest;
}

/// Adds the keys that a visit must read in one table. If the table has too few buckets to tell the group from
/// its neighbours, their keys are among them.
void HintIndex::collect(TableId table, int depth, std::size_t row) {
  const TableShape& shape = shape_of(table);
  const int bits = std::clamp(depth - 1, 0, shape.bits());
  const Key within = kNoKey >> bits;
  const Key first = reverse_bits(row >> 1) & ~within;
  host_.charge(&Costs::bucket, shape.buckets() >> bits);
  const KeyStore& store = database_of(table).stores(on_node_ ? table : 0).expiring;
  store.for_each(first, std::min(first | within, kNoKey - 1), [&](KeyRef key) {
    if (depth <= 0 || half_of(key->key) == (row & 1)) found_.push_back(key);
    return true;
  });
}

}  // namespace ttlsim
