#include "engine/keyspace/keyspace.hpp"

namespace ttlsim {
namespace {

Count fate_of_stale_key(Cause cause) {
  switch (cause) {
    case Cause::Lazy:
    case Cause::Scanned:
      return Count::ReclaimedLazy;
    case Cause::Active:
    case Cause::AtDeadline:
      return Count::ReclaimedActive;
    case Cause::Evicted:
      return Count::EvictedStale;
    case Cause::Command:
      break;
  }
  return Count::ReclaimedOther;
}

}  // namespace

Keyspace::Keyspace(KeyspaceOptions options, const EventQueue& events, Ledger& ledger, Meter& meter)
    : options_{std::move(options)},
      events_{events},
      ledger_{ledger},
      meter_{meter},
      footprints_{options_.counted_layout, options_.own_layout},
      databases_(options_.databases) {}

void Keyspace::create_database(std::uint16_t db) {
  databases_[db] = std::make_unique<Database>(db, options_.marks, options_.own_layout.tables,
                                              options_.counted_layout.tables, options_.cluster_slots);
  used_.insert(std::ranges::upper_bound(used_, db), db);
  const bool only = used_.size() == 1 && databases_[db]->slots() == 1;
  only_database_ = only ? db : -1;
  only_stores_ = only ? &databases_[db]->stores(0) : nullptr;
}

template <typename Step>
[[gnu::always_inline]] inline void Keyspace::update_tables(Database& database, Step step) {
  bool changed = false;
  meter_.hold(Holding::Tables, database.update_tables([&](Tables& tables) __attribute__((always_inline)) {
    const std::int64_t bytes = step(tables);
    changed = changed || bytes != 0;
    return bytes;
  }));
  if (changed) [[unlikely]]
    follow_resizes(database);
}

void Keyspace::follow_resizes(Database& database) {
  rehashing_ = rehashing_ || database.rehashing();
  database.update_tables([&](Tables& tables) {
    for (const Table table : {Table::Main, Table::Ttl}) {
      for (const auto& [slot, old_buckets] : std::exchange(tables[table].resizes(), {})) {
        const TableShape& shape = tables[table][slot];
        if (&tables != &database.tables()) continue;
        // A gradual resize is paid for step by step.
        if (!shape.rehashing() && (table == Table::Main || shape.rules().has_ttl_table)) {
          meter_.job(purpose::kRehash, Lane::Spread, [&, buckets = old_buckets] {
            meter_.charge(&Costs::bucket, buckets);
            meter_.charge(&Costs::rehash, buckets > 0 ? shape.keys() : 0);
          });
        }
        if (table == Table::Main) continue;
        for (KeyObserver* observer : observers_)
          observer->on_resize(database.number() + slot, shape.buckets());
      }
    }
    return 0;
  });
}

/// Adds a key to the ledger (`sign` 1) or takes it out (-1), and moves the tables' counts as given.
[[gnu::always_inline]] inline void Keyspace::account_for(Database& database, const StoredKey& slot, int sign,
                                                         int table_keys, int table_ttl_keys) {
  ledger_.add_keys(footprints_[slot.footprint].group, sign, slot.has_ttl() ? sign : 0, sign * bytes_of(slot));
  ttl_keys_ += table_ttl_keys;
  update_tables(database, [&](Tables& tables) __attribute__((always_inline)) {
    return tables.change(slot.key, table_keys, table_ttl_keys, headroom());
  });
}

void Keyspace::prefetch_own_deadlines(std::span<const Request> requests) const {
  std::array<KeyRef, kPrefetchBlock> found;
  std::size_t count = 0;
  for (const Request& request : requests) {
    found[count] = find(request.db, request.key);
    count += found[count] ? 1 : 0;
  }
  own_deadlines_->prefetch(std::span{found}.first(count));
}

/// This and `remove` are flattened, as they make a dozen small calls. The rare ones are marked noinline.
[[gnu::flatten]] void Keyspace::insert(std::uint16_t db, StoredKey slot) {
  if (!databases_[db]) create_database(db);
  Database& database = *databases_[db];
  const KeyRef key = database.stores_of(slot.key).store_for(slot.deadline).insert(slot);
  account_for(database, slot, 1, 1, slot.has_ttl() ? 1 : 0);
  step_rehash(db, &RehashRules::write);
  for (KeyObserver* observer : observers_) observer->on_insert(key);
}

void Keyspace::update(KeyRef key, StoredKey after, bool new_value) {
  Database& database = *databases_[key.db()];
  const StoredKey before = *key.slot;
  // Only a design that serves keys late can revive a stale one.
  if (is_stale(key) && after.deadline != before.deadline)
    end_stale(key, events_.now(), Count::ReclaimedOther);
  const int gains_ttl = static_cast<int>(after.has_ttl()) - static_cast<int>(before.has_ttl());
  if (gains_ttl == 0) {
    *key.slot = after;
  } else {
    const std::uint32_t tag = options_.marks.tag ? key.tag() : 0;
    const std::uint32_t stamp = options_.marks.stamp ? key.stamp() : 0;
    Stores& stores = database.stores_of(before.key);
    stores.store_for(before.deadline).erase(key);
    key = stores.store_for(after.deadline).insert(after);
    if (options_.marks.tag) key.tag() = tag;
    if (options_.marks.stamp) key.stamp() = stamp;
  }
  if (gains_ttl != 0 || after.footprint != before.footprint) {
    account_for(database, before, -1, 0, 0);
    account_for(database, after, 1, 0, gains_ttl);
  }
  step_rehash(key.db(), &RehashRules::write);
  for (KeyObserver* observer : observers_) observer->on_update(key, before, new_value);
}

void Keyspace::resize(KeyRef key, std::uint32_t footprint) {
  const std::int64_t before = bytes_of(*key.slot);
  key.slot->footprint = footprint;
  ledger_.add_keys(footprints_[footprint].group, 0, 0, bytes_of(*key.slot) - before);
}

[[gnu::flatten]] void Keyspace::remove(KeyRef key, Cause cause) {
  const StoredKey slot = *key.slot;
  const bool stale = is_stale(key);
  if (own_deadlines_ != nullptr) record_early_expiry(key);
  // Some servers' cycles take a key within the very millisecond of its deadline.
  if (stale || (cause == Cause::Active && events_.now_ms() == slot.deadline && own_deadlines_ == nullptr)) {
    end_stale(key, cause == Cause::AtDeadline ? from_millis(slot.deadline) : events_.now(),
              fate_of_stale_key(cause));
  }
  if (cause == Cause::Evicted) ledger_.count(footprints_[slot.footprint].group, Count::Evicted);
  for (KeyObserver* observer : observers_) observer->on_remove(key, cause);
  const std::uint16_t db = key.db();
  Database& database = *databases_[db];
  database.stores_of(slot.key).store_for(slot.deadline).erase(key);
  account_for(database, slot, -1, -1, slot.has_ttl() ? -1 : 0);
  step_rehash(db, cause == Cause::Active ? &RehashRules::removal_by_cycle : &RehashRules::removal);

  // Deleting a live key is the command's own work, which is the same under every policy.
  if (cause == Cause::Command && !stale) return;
  const Purpose purpose = cause == Cause::Evicted ? purpose::kEviction : purpose::kLazy;
  meter_.charge(&Costs::remove, 1, purpose);
  if (const Footprint& item = footprints_[slot.footprint]; item.parts > 1) charge_freeing(item, purpose);
}

/// A value is freed in one piece, however large, unless it is worth handing to the background thread.
void Keyspace::charge_freeing(const Footprint& item, Purpose purpose) {
  constexpr std::int64_t kMostPartsFreedAtOnce = 64;
  // A set's element is one string, where the others' are a pair.
  const auto free = [&] {
    meter_.charge(&Costs::free_element, item.parts / (item.type == ValueType::Set ? 2 : 1), purpose);
  };
  if (options_.frees_lazily && item.parts > kMostPartsFreedAtOnce) {
    meter_.job(purpose, Lane::Helper, free);
  } else {
    free();
  }
}

void Keyspace::flush(std::uint16_t db) {
  if (!databases_[db]) return;
  Database& database = *databases_[db];
  std::vector<Key> keys;
  for (const auto store : {&Stores::expiring, &Stores::lasting}) {
    for_each_in(database, store, [&](KeyRef key) { keys.push_back(key->key); });
  }
  for (const Key key : keys) remove(find(db, key), Cause::Command);
  update_tables(database, [](Tables& tables) { return tables.clear(); });
}

/// Tables that are only counted keep pace with the server's own, and take none of its time.
template <typename Step>
void Keyspace::rehash(Database& database, Step step) {
  update_tables(database, [&](Tables& tables) {
    if (&tables == &database.tables()) return step(tables);
    std::int64_t bytes = 0;
    meter_.estimate([&] { bytes = step(tables); });
    return bytes;
  });
}

void Keyspace::take_rehash_steps(std::uint16_t db, RehashRules::Steps RehashRules::* command) {
  if (!databases_[db] || !databases_[db]->rehashing()) return;
  meter_.job(purpose::kRehash, Lane::Spread, [&] {
    rehash(*databases_[db], [&](Tables& tables) { return tables.rehash(command, meter_); });
  });
}

void Keyspace::tick_tables(Time period) {
  for (const std::uint16_t db : used_) {
    update_tables(*databases_[db], [&](Tables& tables) { return tables.tick(headroom()); });
  }
  if (!std::exchange(rehashing_, false)) return;
  const RehashRules& rules = options_.own_layout.tables.rehash;
  const Time budget =
      rules.tick_share > 0 ? from_seconds(rules.tick_share * to_seconds(period)) : rules.tick_budget;
  meter_.job(purpose::kRehash, Lane::Timer, [&] {
    for (const std::uint16_t db : used_) {
      rehash(*databases_[db], [&](Tables& tables) { return tables.rehash_for(budget, meter_); });
      rehashing_ = rehashing_ || databases_[db]->rehashing();
    }
  });
}

void Keyspace::end_stale(KeyRef key, Time until, Count fate) {
  ledger_.end_stale(footprints_[key->footprint].group, key->deadline, until, bytes_of(*key.slot), fate);
}

void Keyspace::record_early_expiry(KeyRef key) {
  const Time unreadable = own_deadlines_->unreadable_from(key);
  if (unreadable <= events_.now() && unreadable < from_millis(key->deadline)) {
    ledger_.expired_early(footprints_[key->footprint].group, unreadable);
  }
}

void Keyspace::record_keys_at_end() {
  for_each_expiring([&](KeyRef key) {
    if (is_stale(key)) end_stale(key, events_.now(), Count::StaleAtEnd);
  });
  if (own_deadlines_ != nullptr) record_early_expiries();
}

/// Of all resident keys, a few at a time so that their cache misses overlap.
void Keyspace::record_early_expiries() {
  std::vector<KeyRef> waiting;
  const auto record_waiting = [&] {
    own_deadlines_->prefetch(waiting);
    for (const KeyRef key : waiting) record_early_expiry(key);
    waiting.clear();
  };
  for_each_expiring([&](KeyRef key) {
    waiting.push_back(key);
    if (waiting.size() == kPrefetchBlock) record_waiting();
  });
  record_waiting();
}

}  // namespace ttlsim
