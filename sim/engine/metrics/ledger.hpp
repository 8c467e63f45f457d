#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/event_queue.hpp"
#include "core/random.hpp"
#include "engine/metrics/results.hpp"
#include "engine/metrics/stay_statistics.hpp"
#include "engine/metrics/waits.hpp"

namespace ttlsim {

/// A quantity and its mean over time, in exact integers. Times count from the window's start.
class Level {
 public:
  void add(std::int64_t change, Time at) {
    value_ += change;
    weighted_changes_ += Int128{change} * at;
  }
  std::int64_t value() const { return value_; }
  double mean(Time length) const {
    return static_cast<double>(Int128{value_} * length - weighted_changes_) / static_cast<double>(length);
  }

 private:
  std::int64_t value_ = 0;
  Int128 weighted_changes_ = 0;
};

/// Memory that belongs to no key.
enum class Holding : std::uint8_t {
  Tables,
  Index,  ///< A design's own structures.
  Dead,   ///< Superseded copies of values.
};

/// The record of one run's keys, memory and work.
class Ledger {
 public:
  Ledger(EventQueue& events, std::size_t groups, Time warmup, std::optional<Time> sample_every,
         bool has_spare_core = false);

  Counts& counts(std::size_t group) { return groups_[group].counts; }
  void count(std::size_t group, Count what) { ++counts(group)[what]; }
  [[gnu::always_inline]] void add_keys(std::size_t group, std::int64_t keys, std::int64_t ttl_keys,
                                       std::int64_t bytes) {
    const Time at = into_window();
    groups_[group].keys.add(keys, at);
    groups_[group].ttl_keys.add(ttl_keys, at);
    groups_[group].bytes.add(bytes, at);
    add_used(bytes);
  }
  void add_overhead(Holding kind, std::int64_t bytes) {
    if (bytes == 0) return;
    overheads_[static_cast<std::size_t>(kind)].add(bytes, into_window());
    add_used(bytes);
  }
  /// Closes a key's stale interval, which ran from its deadline to `until`. `fate` says how it ended.
  void end_stale(std::size_t group, Millis deadline, Time until, std::int64_t bytes, Count fate);
  /// Hash fields that have a TTL.
  void add_fields(std::size_t group, std::int64_t fields) {
    groups_[group].fields.add(fields, into_window());
  }
  /// Closes a field's stale interval. Its bytes are stale memory, and from `key_deadline` on count with its
  /// key's.
  void end_stale_field(std::size_t group, Millis deadline, Millis key_deadline, std::int64_t bytes,
                       bool run_ends);
  void expired_early(std::size_t group, Time unreadable_from);

  /// It starts afresh when the warm-up ends.
  Effort& effort() { return effort_; }
  /// The server's own estimate of its stale share, 0 to 1.
  void set_stale_estimate(double share);

  /// The results have waits only if this was called.
  Waits& waits();

  std::int64_t used_bytes() const { return used_bytes_; }

  /// Call this once every stale key that is still resident has been closed with StaleAtEnd.
  Results finish();

 private:
  struct Group {
    Counts counts;
    Counts before_window;
    Level keys;
    Level ttl_keys;
    Level bytes;
    Int128 stale_key_time = 0;
    Int128 stale_byte_time = 0;
    Level fields;
    Int128 stale_field_time = 0;
  };

  Time into_window() const { return std::max<Time>(events_.now() - warmup_, 0); }
  void add_used(std::int64_t bytes) {
    used_bytes_ += bytes;
    used_bytes_peak_ = std::max(used_bytes_peak_, used_bytes_);
  }
  const Level& overhead(Holding kind) const { return overheads_[static_cast<std::size_t>(kind)]; }
  void open_window();
  Sample sample() const;

  EventQueue& events_;
  Time warmup_;
  std::vector<Group> groups_;
  std::array<Level, 3> overheads_;
  std::optional<Level> stale_estimate_;  ///< In billionths.
  std::int64_t used_bytes_ = 0;
  std::int64_t used_bytes_peak_ = 0;
  std::int64_t stale_bytes_at_end_ = 0;
  Effort effort_;
  Effort effort_before_window_;
  Series series_;
  std::optional<Waits> waits_;
  StayStatistics stays_;
  EventQueue::TimerId sampler_;
};

}  // namespace ttlsim
