#pragma once

#include "keyspace/buckets.hpp"
#include "policy/common_settings.hpp"
#include "policy/policy.hpp"
#include "release/cycle_rules.hpp"

namespace ttlsim {

/// Redis's activeExpireCycle, with the timer and the event loop that call it.
///
/// A cycle gives each database a turn of batches, and repeats while a batch finds enough stale keys, so
/// the work follows the backlog. It stops at its time budget, and then short "fast" cycles run between
/// commands until one finishes in time.
///
/// A cycle acts at the instant it starts. Its modelled duration delays the next cycle, not the requests.
class ExpireCycle final : public Policy {
 public:
  ExpireCycle(const Context& context, const CycleRules& rules);

  bool removes_on_access() const override { return lazy_; }

 private:
  struct Batch {
    std::int64_t buckets = 0;
    std::int64_t examined = 0;
    std::int64_t removed = 0;
    bool ends_turn = false;
  };
  struct Progress {
    Cycle cycle;
    Time budget;
    std::int64_t removed = 0;
    std::int64_t passes = 0;  ///< Batches, and visits to databases that had no work.
  };

  void tick();
  void on_wake() override;
  void run_cycle(Time budget);
  void take_turn(std::uint16_t db, Progress& progress);
  bool calls_for_another(const Batch& batch) const;

  Batch draw_at_random(std::uint16_t db, std::int64_t want);
  Batch walk_by_index(std::uint16_t db, std::int64_t want);
  Batch walk_by_position(std::uint16_t db, std::int64_t want);
  void remove_found(Batch& batch);

  Context run_;
  CycleRules rules_;
  Costs costs_;
  bool lazy_;
  bool active_;
  std::int64_t batch_size_;
  std::int64_t tolerated_percent_;
  Time slow_budget_;
  Time fast_budget_;
  Time period_;
  Random random_;
  EventQueue::TimerId tick_timer_;
  EventQueue::TimerId loop_timer_;

  std::vector<std::uint64_t> cursors_;
  std::vector<KeyRef> found_;
  std::size_t next_database_ = 0;
  bool timed_out_ = false;
  Time busy_until_ = 0;
  Time next_fast_cycle_ = 0;
  double stale_estimate_ = 0;
};

}  // namespace ttlsim
