#pragma once

#include "engine/policy/host.hpp"
#include "engine/server/eviction_pool.hpp"

namespace ttlsim {

/// Redis's maxmemory eviction (evict.c). It knows nothing of staleness: a stale key is as likely a victim
/// as a live one with the same score. A key's stamp is its LRU time or its LFU counter.
///
/// It frees all that is needed at once, and the main thread pays for that in rounds.
class Evictor final : public KeyObserver {
 public:
  explicit Evictor(Host& host);

  /// Whether these settings call for an Evictor, and whether it needs stamps.
  static bool wanted(const Settings& settings);
  static bool uses_tags(const Settings& settings);
  static bool counts_uses(const Settings& settings);

  /// Evicts until memory is within the limit. False if it cannot be.
  bool make_room() { return keys_.headroom() >= 0 || evict(); }

  void on_insert(KeyRef key) override;
  void on_hit(KeyRef key) override;
  void on_update(KeyRef key, const StoredKey& before, bool new_value) override;

  enum class Score : std::uint8_t { None, Idle, Rarity, Deadline, Random };

 private:
  bool evict();
  bool has_candidates(std::uint16_t db) const;
  KeyRef draw_victim();
  KeyRef best_of_pool();
  std::int64_t score_of(KeyRef key) const;
  std::uint32_t now_in(Time unit) const { return static_cast<std::uint32_t>(events_.now() / unit); }
  std::uint32_t decayed_counter(std::uint32_t tag) const;

  Keyspace& keys_;
  Meter& meter_;
  const EventQueue& events_;
  Score score_;
  Table table_;
  std::int64_t samples_;
  double lfu_log_factor_;
  std::uint32_t lfu_decay_minutes_;
  Random random_;
  Random counter_draws_;
  EvictionPool pool_;
  std::vector<KeyRef> found_;
  std::size_t next_database_ = 0;
};

}  // namespace ttlsim
