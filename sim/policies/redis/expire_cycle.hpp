#pragma once

#include "engine/policy/host.hpp"
#include "engine/release/cycle_rules.hpp"
#include "policies/common_settings.hpp"
#include "policies/redis/field_cycle.hpp"

namespace ttlsim {

/// Redis's activeExpireCycle, with the timer and the event loop that call it.
///
/// It trades memory for CPU without an index of deadlines. A cycle gives each database a turn of batches, and
/// repeats while a batch finds enough stale keys, so the work follows the backlog and an idle server pays for
/// one batch a tick. It stops at its time budget, because every client waits for it. Short "fast" cycles then
/// run between commands, until one finishes in time.
class ExpireCycle final : public Policy {
 public:
  /// What `hz` and the effort come to.
  struct Limits {
    std::int64_t batch_size;   ///< Large enough to estimate the stale share, small enough to cost little.
    double tolerated_percent;  ///< Below this stale share, the memory is not thought worth the CPU.
    Time slow_budget;          ///< A share of the tick, which caps the CPU whatever `hz` is.
    Time fast_budget;          ///< Short, as a reply is held back for it.
    Time period;

    static Limits from(const Settings& settings);
  };

  ExpireCycle(Host& host, const CycleRules& rules);

  bool removes_on_access() const override { return lazy_; }
  void expire_fields_of(ValueStore& values) override;

 private:
  struct Sampled : Batch {
    bool ends_turn = false;
  };
  struct Progress {
    Time budget;
    std::int64_t examined = 0;
    std::int64_t removed = 0;
    std::int64_t passes = 0;  ///< Batches, and visits to databases that had no work.
  };

  void tick();
  bool wants_fast_cycles() const;
  void on_wake() override;
  void offer_fast_cycles();
  void run_cycle(bool slow);
  void take_turn(std::uint16_t db, Progress& progress);
  bool calls_for_another(const Sampled& batch) const;

  Sampled draw_at_random(const TableSet& tables, std::int64_t want);
  Sampled walk(const TableSet& tables, Cursor& cursor, std::int64_t want);
  void update_estimate(const Progress& progress);

  Host& host_;
  CycleRules rules_;
  Limits limits_;
  bool lazy_;
  bool active_;
  Random random_;
  EventQueue::TimerId tick_timer_;
  EventQueue::TimerId loop_timer_;

  std::unique_ptr<FieldCycle> fields_;
  std::vector<Cursor> cursors_;
  std::vector<KeyRef> found_;
  std::size_t next_database_ = 0;
  bool timed_out_ = false;
  Time last_cycle_ = 0;  ///< Its CPU time.
  Time next_fast_cycle_ = 0;
  double stale_estimate_ = 0;
};

}  // namespace ttlsim
