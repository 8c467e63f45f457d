#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "core/setting.hpp"
#include "engine/policy/key_list.hpp"
#include "engine/policy/policy.hpp"

namespace ttlsim {

class Host;

/// What one bulk step found.
struct Batch {
  std::int64_t examined = 0;
  std::int64_t removed = 0;
  Millis earliest = kNoDeadline;  ///< Of the keys that a `visit` left.
};

/// A batch, with what the policy did next: "repeat", "stop" or "time cap".
struct BatchReport {
  Time time;
  std::uint16_t db;
  Batch batch;
  std::string_view then;
};

/// Background work that a timer starts. It waits for its thread if that is busy. Each task on `Lane::Helper`
/// has a thread of its own.
class Task {
 public:
  Task(Host& host, Lane lane, std::function<void()> work);
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;

  /// Schedules the next cycle in place of any earlier one; kNever cancels it.
  void at(Time time);
  /// The same, counting from the end of the cycle that is running.
  void after(Time delay);
  /// Starts a cycle at each multiple of 1 / `hz` seconds. Those that a busy thread missed are not made up.
  void every(double hz);
  Time due() const;

  /// Work acts on the keys at the instant it starts, so long work on a helper thread must be cut into slices
  /// for the keys to go at the right time. If this returns true the work must return, and will be called
  /// again.
  bool yields();

 private:
  void fire();

  Host& host_;
  Lane lane_;
  std::function<void()> work_;
  EventQueue::TimerId timer_;
  Time busy_until_ = 0;
  std::optional<Time> delay_;
  double hz_ = 0;
  std::int64_t ticks_ = 0;
  bool running_ = false;
  bool resumes_ = false;
};

/// All that a policy can do, whether it is written in C++ or in Lua. The host does the work, and charges for
/// it.
class Host {
 public:
  Host(Keyspace& keys, Meter& meter, Ledger& ledger, EventQueue& events, const Settings& settings, Seed seed);
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;

  Time now() const { return events_.now(); }
  Millis now_ms() const { return events_.now_ms(); }
  /// When the key that is being written got its TTL. That is now, except in a steady preload, where it is
  /// negative.
  Millis written_ms() const { return now_ms() - write_age_; }
  const Settings& settings() const { return settings_; }
  Seed seed() const { return seed_; }
  /// Sends the policy the notices of KeyObserver.
  void observe(Policy& policy) { keys_.observe(policy); }

  // Cycles of background work.

  Task& add_task(Lane lane, std::function<void()> work) {
    return tasks_.emplace_back(*this, lane, std::move(work));
  }
  /// Runs a cycle at once, and returns its CPU time. Only a cycle that needs no waking is in `Lane::Command`,
  /// so such a cycle is not charged for its start.
  Time run_cycle(Lane lane, const std::function<void()>& work) { return run(lane, work, /*starts=*/true); }
  /// The CPU time of the cycle so far.
  Time spent() const { return meter_.spent(); }
  /// Whether the cycle has used up `budget`. If so, it is counted as one that hit its time cap.
  bool out_of_time(Time budget) { return cycle_.capped = cycle_.capped || spent() >= budget; }
  bool hit_time_cap() const { return cycle_.capped; }

  // Bulk steps. Each removes the stale keys that it meets, and is one batch.

  /// The numbers of the databases that have been written to, ascending.
  const std::vector<std::uint16_t>& databases() const { return keys_.used_databases(); }
  std::int64_t ttl_keys(std::uint16_t db) const { return keys_.ttl_keys(db); }
  /// Draws keys that have a TTL, uniformly and with replacement.
  Batch sample(std::uint16_t db, std::int64_t keys);
  /// Advances the database's cursor over about this many keys that have a TTL. It stops at the end of a lap.
  Batch scan(std::uint16_t db, std::int64_t keys);
  bool scan_is_at_start(std::uint16_t db) const { return cursors_[db].at_start(); }
  /// Reads a range of a TTL table's buckets.
  Batch visit(TableId table, std::int64_t first_bucket, std::int64_t buckets);
  /// Takes keys from the front of a list until one is not stale, or `most` have gone.
  Batch expire_front(KeyList& list, std::int64_t most);
  /// Counts a batch that a design has carried out by itself.
  void report(std::uint16_t db, const Batch& batch);

  // Single keys.

  /// False if the key is gone. The reference is valid until the keyspace next changes.
  KeyRef find(KeyId key) const { return keys_.find(key.db, key.key); }
  /// Checks the key's deadline, and removes it if it is stale. Returns whether it did.
  bool expire(KeyRef key);
  TableId table_of(KeyRef key) const;
  /// When a table doubles, bucket b becomes 2b and 2b + 1.
  std::int64_t bucket_of(KeyRef key) const;
  std::int64_t buckets(TableId table) const;

  // Containers and other structures.

  /// The policy's type must set `uses_tags`.
  KeyLists& lists();
  /// For work and memory that a design's own structures would take.
  void charge(Operation operation, std::int64_t count = 1) { meter_.charge(operation, count); }
  void hold(Holding kind, std::int64_t bytes) { meter_.hold(kind, bytes); }
  /// Resizes and rehashes the hash tables, as a server does at each tick.
  void tend_tables(Time period) { keys_.tick_tables(period); }

  // The server's internals, for C++ policies that imitate a real system's. Scripts have no access to them.

  Keyspace& keys() { return keys_; }
  Meter& meter() { return meter_; }
  EventQueue& events() { return events_; }
  /// The server's own estimate of its stale share, from 0 to 1, as INFO shows it.
  void set_stale_estimate(double share) { ledger_.set_stale_estimate(share); }

  /// For the server, around a write that stands for an earlier one.
  void backdate_writes(Millis age) { write_age_ = age; }
  /// For the log of cycles.
  void watch_batches(std::function<void(const BatchReport&)> watcher) { watcher_ = std::move(watcher); }

 private:
  friend class Task;

  struct Cycle {
    std::int64_t batches = 0;
    std::uint16_t last_db = 0;
    Batch last_batch;
    bool capped = false;
  };

  Time run(Lane lane, const std::function<void()>& work, bool starts);
  /// The database and the slot of a table. The database is null if there is no such table.
  std::pair<const Database*, std::size_t> locate(TableId table) const;

  Keyspace& keys_;
  Meter& meter_;
  Ledger& ledger_;
  EventQueue& events_;
  const Settings& settings_;
  Seed seed_;
  Random draws_;
  Cycle cycle_;
  Millis write_age_ = 0;
  std::deque<Task> tasks_;
  std::vector<Cursor> cursors_;
  std::vector<KeyRef> found_;
  std::optional<KeyLists> lists_;
  std::function<void(const BatchReport&)> watcher_;
};

}  // namespace ttlsim
