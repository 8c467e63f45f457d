#include "policies/redis/expire_cycle.hpp"

#include <cmath>

namespace ttlsim {
namespace {

// Bounds the fixed cost of a tick on a server with many databases. The next cycle goes on from there.
constexpr std::size_t kDatabasesPerCycle = 16;
// Reading the clock is dear beside a batch, so a cycle can overrun its budget by this many.
constexpr std::int64_t kPassesPerClockCheck = 16;
// One batch says little, so the estimate that INFO shows is smoothed over some 20 cycles.
constexpr double kWeightOfNewEstimate = 0.05;

}  // namespace

ExpireCycle::Limits ExpireCycle::Limits::from(const Settings& settings) {
  const std::int64_t hz = std::llround(hz_in_force(settings));
  const std::int64_t extra_effort = settings.value_or(setting::kEffort, 1) - 1;
  const std::int64_t batch_size = settings[setting::kSampleSize];
  const auto millionths = [&](const Setting<Kind::Share>& share) {
    return std::llround(1e6 * settings[share]);
  };
  // The server works these out in whole microseconds and milliseconds.
  return {.batch_size = batch_size + batch_size / 4 * extra_effort,
          .tolerated_percent = std::max(
              static_cast<double>(millionths(setting::kRepeatThreshold) - 10'000 * extra_effort) / 1e4, 0.0),
          .slow_budget = (millionths(setting::kTimeBudget) + 20'000 * extra_effort) / hz * kMicrosecond,
          .fast_budget = (1000 + 250 * extra_effort) * kMicrosecond,
          .period = server_tick_period(settings) + settings[setting::kTickDelay]};
}

ExpireCycle::ExpireCycle(Host& host, const CycleRules& rules)
    : host_{host},
      rules_{rules},
      limits_{Limits::from(host.settings())},
      lazy_{host.settings()[setting::kLazy]},
      active_{host.settings()[setting::kActive]},
      random_{host.seed() / "sample"},
      tick_timer_{host.events().add_timer(Phase::Background, [this] { tick(); })},
      loop_timer_{host.events().add_timer(Phase::Background, [this] { after_command(host_.now()); })},
      cursors_(host.keys().databases()) {
  host_.set_stale_estimate(0);
  host_.events().schedule(tick_timer_, limits_.period);
}

void ExpireCycle::expire_fields_of(ValueStore& values) {
  if (rules_.fields == FieldExpiry::None) return;
  const auto make = rules_.fields == FieldExpiry::Indexed ? indexed_field_cycle : scanned_field_cycle;
  fields_ =
      make(host_, values, rules_,
           {std::llround(hz_in_force(host_.settings())), limits_.batch_size, limits_.tolerated_percent});
}

void ExpireCycle::tick() {
  if (host_.meter().thread().postpones(tick_timer_)) return;
  if (active_) run_cycle(/*slow=*/true);
  host_.tend_tables(limits_.period);
  offer_fast_cycles();
  // The period counts from the end of the tick, so lost time is never made up.
  host_.events().schedule(tick_timer_, host_.meter().thread().free_at() + limits_.period);
  // Even an idle event loop passes once more before it sleeps.
  if (wants_fast_cycles()) host_.events().schedule(loop_timer_, host_.meter().thread().free_at());
}

/// Every release from 6.0 was meant to answer to the estimate, but before 8.10 it was compared in the wrong
/// unit.
bool ExpireCycle::wants_fast_cycles() const {
  return timed_out_ || (active_ && rules_.estimate_starts_fast_cycles &&
                        100 * stale_estimate_ >= limits_.tolerated_percent);
}

void ExpireCycle::on_wake() {
  if (host_.meter().thread().postpones(loop_timer_)) return;
  // Starts that are two budgets apart leave the clients half of the time.
  next_fast_cycle_ = host_.now() + 2 * limits_.fast_budget;
  run_cycle(/*slow=*/false);
  offer_fast_cycles();
}

/// Only traffic wakes the loop between ticks, so on a quiet server a request starts the fast cycle that it
/// waits for.
void ExpireCycle::offer_fast_cycles() {
  const Time from = wants_fast_cycles() ? next_fast_cycle_ : kNever;
  wake_on_traffic_from(from);
  host_.meter().thread().expect_on_traffic(from, std::min(last_cycle_, limits_.fast_budget));
}

void ExpireCycle::run_cycle(bool slow) {
  const Time budget = slow ? limits_.slow_budget : limits_.fast_budget;
  const std::size_t databases = host_.keys().databases();
  // After a time-out there is a backlog somewhere, so no database may be left out.
  std::size_t turns_left = timed_out_ ? databases : kDatabasesPerCycle;
  Progress progress{budget};
  last_cycle_ = host_.run_cycle(slow ? Lane::Timer : Lane::BeforeSleep, [&] {
    if (fields_) fields_->before_keys(budget);
    for (std::size_t visited = 0; visited < databases && turns_left > 0 && !host_.hit_time_cap(); ++visited) {
      // The pointer moves as a turn begins, so one database that uses up every budget cannot starve the
      // others.
      const auto db = static_cast<std::uint16_t>(next_database_);
      if (++next_database_ == databases) next_database_ = 0;
      if (host_.keys().ttl_keys(db) > 0 || rules_.empty_databases_take_turns) --turns_left;
      if (fields_) fields_->before_turn(slow);
      take_turn(db, progress);
    }
    if (fields_) fields_->after_keys(budget);
  });
  update_estimate(progress);
  timed_out_ = host_.hit_time_cap();
}

void ExpireCycle::update_estimate(const Progress& progress) {
  const double stale = static_cast<double>(progress.removed) /
                       static_cast<double>(std::max<std::int64_t>(progress.examined, 1));
  stale_estimate_ = (1 - kWeightOfNewEstimate) * stale_estimate_ + kWeightOfNewEstimate * stale;
  if (stale_estimate_ < 1e-12) stale_estimate_ = 0;  // Denormal numbers would slow an idle run.
  host_.set_stale_estimate(stale_estimate_);
}

void ExpireCycle::take_turn(std::uint16_t db, Progress& progress) {
  while (true) {
    ++progress.passes;
    const std::int64_t want = std::min(limits_.batch_size, host_.keys().ttl_keys(db));
    if (want == 0) return;
    const TableSet tables = host_.keys().tables(db, Table::Ttl);
    // Finding keys among so many empty buckets is dear, and the table is about to shrink.
    if (tables.sparse()) {
      if (rules_.stops_at_wrap) cursors_[db] = {};
      return;
    }
    const Sampled batch = rules_.walk == CycleRules::Walk::RandomDraws ? draw_at_random(tables, want)
                                                                       : walk(tables, cursors_[db], want);
    host_.report(db, batch);
    progress.examined += batch.examined;
    progress.removed += batch.removed;
    if (progress.passes % kPassesPerClockCheck == 0 && host_.out_of_time(progress.budget)) return;
    if (!calls_for_another(batch)) return;
  }
}

/// A batch is a sample of the table. While it is stale enough, another will repay its cost. One that met only
/// empty buckets says nothing, so it is repeated too.
bool ExpireCycle::calls_for_another(const Sampled& batch) const {
  // Random draws are held against a full batch, so a table of fewer keys needs as many stale ones.
  const std::int64_t of = rules_.walk == CycleRules::Walk::RandomDraws ? limits_.batch_size : batch.examined;
  if (batch.ends_turn || of == 0) return !batch.ends_turn;
  const std::int64_t whole_percent = 100 * batch.removed / of;
  return static_cast<double>(whole_percent) > limits_.tolerated_percent;
}

ExpireCycle::Sampled ExpireCycle::draw_at_random(const TableSet& tables, std::int64_t want) {
  Sampled batch;
  std::int64_t probes = 0;
  for (; batch.examined < want; ++batch.examined)
    batch.removed += host_.expire(tables.draw(random_, found_, probes)) ? 1 : 0;
  host_.charge(&Costs::bucket, probes);
  return batch;
}

ExpireCycle::Sampled ExpireCycle::walk(const TableSet& tables, Cursor& cursor, std::int64_t want) {
  const Millis first_live = host_.now_ms() + (rules_.removes_at_deadline ? 1 : 0);
  const auto advance =
      rules_.walk == CycleRules::Walk::IndexOrder ? &TableSet::walk_by_index : &TableSet::scan;
  // Empty buckets are cheap but not free, so a batch gives up after so many.
  const std::int64_t most_steps = rules_.steps_per_key * want;
  Sampled batch;
  std::int64_t steps = 0;
  while (batch.examined < want && steps < most_steps && !batch.ends_turn) {
    steps += (tables.*advance)(cursor, want - batch.examined, most_steps - steps, found_);
    // Past the wrap lie keys that this very cycle may have just checked.
    batch.ends_turn = rules_.stops_at_wrap && cursor.at_start();
    batch.examined += std::ssize(found_);
    batch.removed += host_.keys().remove_where(found_, Cause::Active,
                                               [&](KeyRef key) { return key->deadline < first_live; });
  }
  host_.charge(&Costs::bucket, steps);
  host_.charge(&Costs::examine, batch.examined);
  return batch;
}

}  // namespace ttlsim
