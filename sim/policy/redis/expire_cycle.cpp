#include "policy/redis/expire_cycle.hpp"

namespace ttlsim {
namespace {

constexpr std::size_t kDatabasesPerCycle = 16;
constexpr std::int64_t kPassesPerClockCheck = 16;
constexpr std::int64_t kStaleDrawsToRepeat = 6;

}  // namespace

ExpireCycle::ExpireCycle(const Context& context, const CycleRules& rules)
    : run_{context},
      rules_{rules},
      costs_{Costs::from(context.settings)},
      lazy_{context.settings[setting::kLazy]},
      active_{context.settings[setting::kActive]},
      random_{context.seed / "sample"},
      tick_timer_{context.events.add_timer(Phase::Background, [this] { tick(); })},
      loop_timer_{context.events.add_timer(Phase::Background, [this] { after_command(run_.events.now()); })},
      cursors_(context.keys.databases()) {
  const std::int64_t hz = std::llround(context.settings[setting::kHz]);
  const std::int64_t extra_effort = context.settings.value_or(setting::kEffort, 1) - 1;
  batch_size_ = 20 + 5 * extra_effort;
  tolerated_percent_ = 10 - extra_effort;
  slow_budget_ = (25 + 2 * extra_effort) * 1'000'000 / hz / 100 * kMicrosecond;
  fast_budget_ = (1000 + 250 * extra_effort) * kMicrosecond;
  period_ = 1000 / hz * kMillisecond + context.settings[setting::kTickDelay];
  run_.ledger.set_stale_estimate(0);
  run_.events.schedule(tick_timer_, period_);
}

void ExpireCycle::tick() {
  const Time now = run_.events.now();
  if (now < busy_until_) {
    run_.events.schedule(tick_timer_, busy_until_);
    return;
  }
  busy_until_ = now;
  if (active_) run_cycle(slow_budget_);
  run_.keys.tick_tables();
  // The period counts from the end of the tick, so lost time is never made up.
  run_.events.schedule(tick_timer_, busy_until_ + period_);
  // Even an idle event loop passes once more before it sleeps.
  if (timed_out_) run_.events.schedule(loop_timer_, busy_until_);
}

void ExpireCycle::on_wake() {
  next_fast_cycle_ = run_.events.now() + 2 * fast_budget_;
  run_cycle(fast_budget_);
}

void ExpireCycle::run_cycle(Time budget) {
  const std::size_t databases = run_.keys.databases();
  std::size_t turns_left = timed_out_ ? databases : kDatabasesPerCycle;
  Progress progress{.cycle = {.cpu = costs_.cycle}, .budget = budget};
  const Cycle& cycle = progress.cycle;
  for (std::size_t visited = 0; visited < databases && turns_left > 0 && !cycle.time_capped; ++visited) {
    const auto db = static_cast<std::uint16_t>(next_database_);
    if (++next_database_ == databases) next_database_ = 0;
    if (run_.keys.ttl_keys(db) > 0 || rules_.empty_databases_take_turns) --turns_left;
    take_turn(db, progress);
  }

  const double stale = static_cast<double>(progress.removed) /
                       static_cast<double>(std::max<std::int64_t>(cycle.keys_examined, 1));
  stale_estimate_ = 0.95 * stale_estimate_ + 0.05 * stale;
  if (stale_estimate_ < 1e-12) stale_estimate_ = 0;  // Denormal numbers would slow an idle run.
  run_.ledger.set_stale_estimate(stale_estimate_);
  run_.ledger.add_cycle(cycle);
  timed_out_ = cycle.time_capped;
  busy_until_ = run_.events.now() + cycle.cpu;
  wake_on_traffic_from(timed_out_ ? std::max(busy_until_, next_fast_cycle_) : kNever);
}

void ExpireCycle::take_turn(std::uint16_t db, Progress& progress) {
  Cycle& cycle = progress.cycle;
  for (bool first = true;; first = false) {
    ++progress.passes;
    const std::int64_t want = std::min(batch_size_, run_.keys.ttl_keys(db));
    if (want == 0) return;
    if (Buckets{run_.keys, db, Table::Ttl}.sparse()) {
      if (rules_.stops_at_wrap) cursors_[db] = 0;
      return;
    }
    const Batch batch = rules_.walk == CycleRules::Walk::RandomDraws  ? draw_at_random(db, want)
                        : rules_.walk == CycleRules::Walk::IndexOrder ? walk_by_index(db, want)
                                                                      : walk_by_position(db, want);
    ++cycle.batches;
    cycle.batches_repeated += first ? 0 : 1;
    cycle.keys_examined += batch.examined;
    cycle.cpu += costs_.of(batch.buckets, batch.examined, batch.removed);
    progress.removed += batch.removed;
    cycle.time_capped = progress.passes % kPassesPerClockCheck == 0 && cycle.cpu > progress.budget;
    if (cycle.time_capped || !calls_for_another(batch)) return;
  }
}

bool ExpireCycle::calls_for_another(const Batch& batch) const {
  if (rules_.walk == CycleRules::Walk::RandomDraws) return batch.removed >= kStaleDrawsToRepeat;
  return !batch.ends_turn &&
         (batch.examined == 0 || 100 * batch.removed / batch.examined > tolerated_percent_);
}

ExpireCycle::Batch ExpireCycle::draw_at_random(std::uint16_t db, std::int64_t want) {
  Batch batch;
  for (; batch.examined < want; ++batch.examined) {
    const KeyRef key = Buckets{run_.keys, db, Table::Ttl}.draw(random_, found_, batch.buckets);
    if (!run_.keys.is_stale(key)) continue;
    run_.keys.remove(key, Cause::Active);
    ++batch.removed;
  }
  return batch;
}

ExpireCycle::Batch ExpireCycle::walk_by_index(std::uint16_t db, std::int64_t want) {
  constexpr std::uint64_t kAhead = 12;
  Batch batch;
  const std::int64_t most_buckets = rules_.steps_per_key * want;
  while (batch.examined < want && batch.buckets < most_buckets) {
    // One lap at a time, so that no key is found twice before it is removed.
    const Buckets table{run_.keys, db, Table::Ttl};
    const std::int64_t stop = std::min(most_buckets, batch.buckets + table.count());
    for (; batch.examined + std::ssize(found_) < want && batch.buckets < stop; ++batch.buckets) {
      table.prefetch(table.start_of_index(cursors_[db] + kAhead));
      table.gather(table.start_of_index(cursors_[db]++), found_);
    }
    remove_found(batch);
  }
  return batch;
}

ExpireCycle::Batch ExpireCycle::walk_by_position(std::uint16_t db, std::int64_t want) {
  Batch batch;
  const std::int64_t most_buckets = rules_.steps_per_key * want;
  while (batch.examined < want && batch.buckets < most_buckets && !batch.ends_turn) {
    const Buckets table{run_.keys, db, Table::Ttl};
    batch.buckets += table.sweep(cursors_[db], want - batch.examined, most_buckets - batch.buckets, found_);
    batch.ends_turn = rules_.stops_at_wrap && cursors_[db] == 0;
    remove_found(batch);
  }
  return batch;
}

void ExpireCycle::remove_found(Batch& batch) {
  const Millis first_live = run_.events.now_ms() + (rules_.removes_at_deadline ? 1 : 0);
  batch.examined += std::ssize(found_);
  batch.removed +=
      remove_where(run_.keys, found_, Cause::Active, [&](KeyRef key) { return key->deadline < first_live; });
}

}  // namespace ttlsim
