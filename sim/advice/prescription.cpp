#include "advice/prescription.hpp"

#include <bit>

#include "advice/diagnosis.hpp"
#include "core/units.hpp"
#include "policies/common_settings.hpp"
#include "study/doubts.hpp"
#include "study/settling.hpp"
#include "study/work.hpp"

namespace ttlsim {
namespace {

/// The changes in each list are tried in turn, until one solves the problem.
using Plan = std::vector<std::vector<Change>>;

/// The likeliest come first, since the work may run out.
Plan against_waste(const Candidates& candidates, const Figures& today) {
  Plan plan{candidates.no_scan()};
  for (const Change& move : candidates.moves()) plan.push_back({move});
  plan.push_back(candidates.effort_of(static_cast<std::int64_t>(setting::kEffort.max)));
  plan.push_back(candidates.more_work());
  // A key waits for half a pass of SCAN, so this pace leaves about a quarter of the stale keys.
  const double pass = today.value("residency_mean_s") / 2;
  if (pass > 0) plan.push_back(candidates.scan_of_at_least(today.value("keys_mean") / pass));
  return plan;
}

Plan against_waits(const Candidates& candidates) {
  return {candidates.lazy_freeing(), candidates.jitters(), candidates.more_work(), candidates.effort_of(1),
          candidates.no_scan()};
}

/// Keys that a jitter puts past the end would cost nothing, and make it look too good.
bool outlasts_run(const Trial& trial) {
  if (!trial.change.jitter) return false;
  const std::size_t group = trial.change.jitter->group;
  return trial.then.groups[group].value("became_stale") <
         0.9 * trial.today.groups[group].value("became_stale");
}

std::optional<std::string> drawback_of(ColumnId problem, const Trial& trial) {
  constexpr double kMostAddedCpu = 0.1;
  constexpr double kMostDilution = 1.15;
  const Figures& today = trial.today.total;
  const Figures& then = trial.then.total;
  const bool for_memory = is_about_memory(problem);
  if (doubt_that_stops_advice(trial.then, problem) != nullptr ||
      (for_memory && dilution(*trial.results) > kMostDilution))
    return "needs a longer run to judge";
  if (for_memory && trial.latency_harm) return trial.latency_harm;
  // A change that only takes work away is worth making for a smaller gain.
  const double most_left = cpu_of(then) < cpu_of(today) && for_memory ? 0.85 : 2.0 / 3;
  if (then.value(problem) > most_left * today.value(problem))
    return "leaves " + show_figure(problem->unit, then.value(problem));
  if (!for_memory && !trial.change.jitter && wastes_memory(then) &&
      then.value("stale_bytes_mean") > 2 * today.value("stale_bytes_mean"))
    return "raises stale memory to " + show_bytes(then.value("stale_bytes_mean"));
  if (cpu_of(then) > cpu_of(today) + kMostAddedCpu) return "takes " + show_share(cpu_of(then)) + " of a core";
  return std::nullopt;
}

Attempt judged(ColumnId problem, const Trial& trial) {
  using enum Attempt::Result;
  if (trial.capacity_harm) return {trial, Rejected, *trial.capacity_harm};
  if (outlasts_run(trial)) return {trial, OutlastsRun, "needs a longer run, as keys would outlast this one"};
  const std::optional<std::string> drawback = drawback_of(problem, trial);
  return {trial, drawback ? Rejected : Helps, drawback.value_or("")};
}

/// A scaled run has fewer pauses to find the worst one among, so only a full-size run can promise a wait.
Attempt confirmed(ColumnId problem, Attempt attempt, TrialRunner& runner) {
  if (attempt.result != Attempt::Result::Helps) return attempt;
  const bool for_memory = is_about_memory(problem);
  const std::int64_t scale = for_memory ? attempt.trial.valid_scale : 1;
  if (scale < attempt.trial.scale() && runner.can_afford(attempt.trial, scale))
    attempt = judged(problem, runner.run(attempt.trial, scale));
  if (attempt.result == Attempt::Result::Helps && !for_memory && attempt.trial.scale() > 1)
    attempt.result = Attempt::Result::Unconfirmed;
  return attempt;
}

bool ends_the_waits(const Attempt& attempt) {
  return attempt.result == Attempt::Result::Helps && !long_wait(attempt.trial.then.total);
}

void climb(const std::vector<Change>& changes, const Trial& today, TrialRunner& runner,
           Treatment& treatment) {
  std::optional<Attempt> best;
  for (const Change& change : changes) {
    const Trial trial{today.point, change};
    if (!runner.can_afford(trial, today.scale())) {
      treatment.cut_short = true;
      break;
    }
    Attempt attempt = judged(treatment.problem, runner.run_once(trial, today.scale()));
    if (attempt.result == Attempt::Result::OutlastsRun) {
      treatment.attempts.push_back(attempt);
      break;
    }
    if (change.jitter && ends_the_waits(attempt)) attempt = confirmed(treatment.problem, attempt, runner);
    if (!best || best->result != Attempt::Result::Helps || attempt.result == Attempt::Result::Helps)
      best = attempt;
    if (ends_the_waits(attempt) || attempt.result == Attempt::Result::Unconfirmed) break;
  }
  if (best) treatment.attempts.push_back(std::move(*best));
}

/// A background SCAN that does harm is a cause, so stopping it comes first.
void rank_attempts(Treatment& treatment, const Candidates& candidates) {
  std::ranges::stable_sort(treatment.attempts, {}, [&](const Attempt& attempt) {
    return std::pair{std::ranges::count(candidates.no_scan(), attempt.trial.change) == 0,
                     attempt.trial.then.total.value(treatment.problem)};
  });
}

/// Today's configuration at the scale for the trials. `load` is how many times the allowed work they would
/// take at full size.
Trial scaled_down(const Trial& today, double load, TrialRunner& runner) {
  // Scaled trials leave most of the work for running the best of them larger.
  auto scale =
      static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(load < 0.7 ? 0 : 3 * load) + 1));
  while (scale > today.scale() && runner.can_afford(today, scale)) {
    Trial small = runner.run_once(today, scale);
    if (small.valid_scale >= small.scale() && is_steady(small.then.doubts)) return small;
    scale = std::min(small.valid_scale, small.scale() / 2);
  }
  return today;
}

}  // namespace

const Doubt* doubt_that_stops_advice(const RunFigures& run, ColumnId figure) {
  const auto found = std::ranges::find_if(run.doubts, [&](const Doubt& doubt) {
    return doubt.cause != Doubt::Cause::Overflow && affects(doubt, topic_of(figure));
  });
  return found == run.doubts.end() ? nullptr : &*found;
}

std::vector<Treatment> prescribe(const Scenario& scenario, const PolicyConfig& policy,
                                 const RunFigures& today, std::span<const ColumnId> problems) {
  const auto point = std::make_shared<Study::Point>();
  point->scenario = scenario;
  point->scenario.policies = {policy};
  const Leeway anything;
  const Candidates candidates{point->scenario, anything, today};
  std::vector<Treatment> treatments;
  std::vector<Plan> plans;
  std::size_t expected = 0;
  for (const ColumnId problem : problems) {
    treatments.push_back({problem});
    Plan& plan = plans.emplace_back(is_about_memory(problem) ? against_waste(candidates, today.total)
                                                             : against_waits(candidates));
    std::erase(plan, std::vector<Change>{});
    expected += plan.size();
  }

  // The trials may take two seconds, or twice as long as the run itself did.
  const double work = work_of(scenario, policy, today.total);
  const double limit = 2 * std::max(kWorkPerSecond, work / today.total.value("scale") *
                                                        static_cast<double>(scenario.replicates));
  const Trial unchanged{.point = point, .change = {policy.settings}, .then = today};
  TrialRunner runner{unchanged, {}, limit};
  runner.expect(expected);
  const Trial baseline = scaled_down(unchanged, static_cast<double>(expected) * work / limit, runner);
  // The problems take turns, so that one cannot use up all the work.
  for (std::size_t turn = 0; turn < expected; ++turn) {
    for (std::size_t i = 0; i < plans.size(); ++i) {
      if (turn < plans[i].size()) climb(plans[i][turn], baseline, runner, treatments[i]);
    }
  }
  for (Treatment& treatment : treatments) {
    rank_attempts(treatment, candidates);
    for (Attempt& attempt : treatment.attempts) attempt = confirmed(treatment.problem, attempt, runner);
    rank_attempts(treatment, candidates);
  }
  return treatments;
}

}  // namespace ttlsim
