#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/event_queue.hpp"
#include "engine/keyspace/database.hpp"
#include "engine/keyspace/footprints.hpp"
#include "engine/keyspace/table_set.hpp"
#include "engine/meter/meter.hpp"
#include "engine/metrics/ledger.hpp"

namespace ttlsim {

/// Why a key leaves memory.
enum class Cause : std::uint8_t {
  Lazy,        ///< A command found it expired.
  Scanned,     ///< Lazy, and the command was a sweeper's SCAN.
  Active,      ///< Background work did.
  AtDeadline,  ///< Active, and recorded as if at the deadline itself.
  Evicted,
  Command,  ///< Deleted, overwritten or flushed without an expiry check.
};

/// A TTL table: the number of its database or, on a node that has a table for each slot, of its cluster slot.
using TableId = std::size_t;

/// Keeps structures of its own in step with the keyspace. A notice must not add or remove keys.
class KeyObserver {
 public:
  KeyObserver() = default;
  KeyObserver(const KeyObserver&) = delete;
  KeyObserver& operator=(const KeyObserver&) = delete;
  virtual ~KeyObserver() = default;

  virtual void on_insert(KeyRef /*key*/) {}
  virtual void on_hit(KeyRef /*key*/) {}
  /// A command that is no read has used the key, without writing to it.
  virtual void on_touch(KeyRef key) { on_hit(key); }
  /// A read has found the key, without using it.
  virtual void on_peek(KeyRef /*key*/) {}
  virtual void on_miss(const Request& /*read*/, bool /*met_expired_key*/) {}
  /// The key got a new deadline, a new value, or both.
  virtual void on_update(KeyRef /*key*/, const StoredKey& /*before*/, bool /*new_value*/) {}
  virtual void on_remove(KeyRef /*key*/, Cause /*cause*/) {}
  /// A TTL table has a new number of buckets, which is 0 if the table is gone.
  virtual void on_resize(TableId /*table*/, std::int64_t /*buckets*/) {}
};

/// A design whose keys stop being readable at another moment than the deadline that was asked for.
class OwnDeadlines {
 public:
  virtual ~OwnDeadlines() = default;
  virtual Time unreadable_from(KeyRef key) const = 0;
  /// A hint that `unreadable_from` will soon be asked of these.
  virtual void prefetch(std::span<const KeyRef> /*keys*/) const {}
};

struct KeyspaceOptions {
  Layout own_layout;
  Layout counted_layout;
  std::size_t databases = 1;
  std::size_t cluster_slots = 0;  ///< How many slots the keys fall into; 0 on a lone server.
  bool frees_lazily = false;

  std::int64_t memory_limit = kNever;  ///< On used bytes; tables do not grow past it if they can wait.
  Marks marks = {};
};

/// The resident keys of a model server. Every change goes through here, and so into the ledger and the meter.
class Keyspace {
 public:
  Keyspace(KeyspaceOptions options, const EventQueue& events, Ledger& ledger, Meter& meter);

  void observe(KeyObserver& observer) { observers_.push_back(&observer); }
  void use_deadlines(const OwnDeadlines& deadlines) { own_deadlines_ = &deadlines; }

  std::size_t cluster_slots() const { return options_.cluster_slots; }
  std::size_t databases() const { return databases_.size(); }
  /// Null until the database is first written to.
  const Database* database(std::size_t db) const { return databases_[db].get(); }
  /// The numbers of those that have been written to, ascending.
  const std::vector<std::uint16_t>& used_databases() const { return used_; }
  std::int64_t ttl_keys() const { return ttl_keys_; }
  std::int64_t ttl_keys(std::size_t db) const {
    return databases_[db] ? databases_[db]->tables()[Table::Ttl].keys() : 0;
  }
  /// The database must have been written to.
  TableSet tables(std::size_t db, Table table) const { return {*databases_[db], table}; }
  std::int64_t headroom() const { return options_.memory_limit - ledger_.used_bytes(); }

  Footprints& footprints() { return footprints_; }
  std::int64_t bytes_of(const StoredKey& slot) const {
    return footprints_[slot.footprint].bytes[slot.has_ttl() ? 1 : 0];
  }

  bool is_stale(KeyRef key) const { return events_.now() >= stale_from(key->deadline); }
  /// Whether the design treats the key as gone. For Redis that is the same as stale.
  bool is_expired(KeyRef key) const {
    return own_deadlines_ == nullptr ? is_stale(key) : events_.now() >= own_deadlines_->unreadable_from(key);
  }

  [[gnu::always_inline]] KeyRef find(std::uint16_t db, Key key) const {
    if (db == only_database_) [[likely]]
      return only_stores_->find(key);
    const Database* in = database(db);
    return in == nullptr ? KeyRef{} : in->stores_of(key).find(key);
  }
  [[gnu::always_inline]] void prefetch(std::uint16_t db, Key key) const {
    const Database* in = database(db);
    if (in != nullptr) in->stores_of(key).prefetch(key);
  }

  /// Starts to fetch the slots of the `later` requests, and a design's own records for the `next`, whose
  /// slots an earlier call has fetched. Nearly every look-up misses the cache and the TLB, and misses that
  /// are issued together overlap.
  [[gnu::always_inline]] void prefetch(std::span<const Request> later, std::span<const Request> next) const {
    if (own_deadlines_ != nullptr) prefetch_own_deadlines(next);
    if (only_stores_ == nullptr) {
      for (const Request& request : later) prefetch(request.db, request.key);
      return;
    }
    // The shorter the loop, the more misses the processor has under way at once.
    const auto& [expiring, lasting] = *only_stores_;
    if (expiring.size() > 0) {
      for (const Request& request : later) expiring.prefetch(request.key);
    }
    if (lasting.size() > 0) {
      for (const Request& request : later) lasting.prefetch(request.key);
    }
  }
  /// The most requests in each of those. A processor drops prefetches beyond a few dozen lines.
  static constexpr std::size_t kPrefetchBlock = 10;

  /// Calls `visit(key)` on each key that has a TTL. It must not change the keyspace.
  template <typename Visit>
  void for_each_expiring(Visit visit) const {
    for (const std::uint16_t db : used_) for_each_in(*database(db), &Stores::expiring, visit);
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    for_each_expiring(visit);
    for (const std::uint16_t db : used_) for_each_in(*database(db), &Stores::lasting, visit);
  }

  void insert(std::uint16_t db, StoredKey slot);
  void hit(KeyRef key) {
    step_rehash(key.db(), &RehashRules::read);
    for (KeyObserver* observer : observers_) observer->on_hit(key);
  }
  void touch(KeyRef key) {
    for (KeyObserver* observer : observers_) observer->on_touch(key);
  }
  void peek(KeyRef key) {
    for (KeyObserver* observer : observers_) observer->on_peek(key);
  }
  void miss(const Request& read, bool met_expired_key) {
    if (read.op != Op::ReplicaGet) step_rehash(read.db, &RehashRules::read);
    for (KeyObserver* observer : observers_) observer->on_miss(read, met_expired_key);
  }
  void update(KeyRef key, StoredKey after, bool new_value);
  /// Changes a key's memory where no command has written to it, so observers are not told.
  void resize(KeyRef key, std::uint32_t footprint);
  void remove(KeyRef key, Cause cause);
  /// Removes the keys for which `expired` holds. It uses up the references, and returns how many keys went.
  template <typename Expired>
  std::int64_t remove_where(std::vector<KeyRef>& found, Cause cause, Expired expired) {
    std::size_t count = 0;
    for (const KeyRef key : found) {
      found[count] = key;
      count += expired(key) ? 1 : 0;
    }
    // Removals move slots, so every key is read before the first one goes.
    doomed_.clear();
    for (const KeyRef key : std::span{found}.first(count)) doomed_.push_back(key.id());
    found.clear();
    for (const KeyId key : doomed_) remove(find(key.db, key.key), cause);
    return std::ssize(doomed_);
  }
  void flush(std::uint16_t db);
  /// Resizes tables and rehashes them, as a server does at each tick.
  void tick_tables(Time period);
  /// Records the keys that are still stale as the run ends.
  void record_keys_at_end();

 private:
  template <typename Visit>
  static void for_each_in(const Database& database, KeyStore Stores::* store, Visit visit) {
    for (std::size_t slot = 0; slot < database.slots(); ++slot) {
      (database.stores(slot).*store).for_each(0, kNoKey, [&](KeyRef key) {
        visit(key);
        return true;
      });
    }
  }

  void prefetch_own_deadlines(std::span<const Request> requests) const;
  /// Each command helps a resize along.
  void step_rehash(std::uint16_t db, RehashRules::Steps RehashRules::* command) {
    if (rehashing_) [[unlikely]]
      take_rehash_steps(db, command);
  }
  [[gnu::noinline]] void take_rehash_steps(std::uint16_t db, RehashRules::Steps RehashRules::* command);
  template <typename Step>
  void update_tables(Database& database, Step step);
  [[gnu::noinline]] void follow_resizes(Database& database);
  template <typename Step>
  void rehash(Database& database, Step step);
  [[gnu::noinline]] void charge_freeing(const Footprint& item, Purpose purpose);
  [[gnu::cold, gnu::noinline]] void create_database(std::uint16_t db);
  void account_for(Database& database, const StoredKey& slot, int sign, int table_keys, int table_ttl_keys);
  [[gnu::noinline]] void record_early_expiry(KeyRef key);
  void record_early_expiries();
  void end_stale(KeyRef key, Time until, Count fate);

  KeyspaceOptions options_;
  const EventQueue& events_;
  Ledger& ledger_;
  Meter& meter_;
  Footprints footprints_;
  std::vector<std::unique_ptr<Database>> databases_;
  std::vector<std::uint16_t> used_;
  // Most servers keep all their keys behind one pair of tables, and this is the short way there.
  int only_database_ = -1;
  const Stores* only_stores_ = nullptr;
  std::int64_t ttl_keys_ = 0;

  bool rehashing_ = false;  ///< Some table may be. The next tick finds out.
  std::vector<KeyObserver*> observers_;
  const OwnDeadlines* own_deadlines_ = nullptr;
  std::vector<KeyId> doomed_;
};

}  // namespace ttlsim
