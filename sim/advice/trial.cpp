#include "advice/trial.hpp"

#include <array>
#include <utility>

#include "study/parallel.hpp"
#include "study/simulate.hpp"
#include "study/size.hpp"

namespace ttlsim {
namespace {

bool bounds_latency(const Requirement& requirement) {
  return requirement.bound().unit == Column::Unit::Milliseconds &&
         requirement.column() != ColumnId{"expiry_cpu_ms"};
}

}  // namespace

bool Trial::meets_requirements() const {
  return std::ranges::all_of(findings,
                             [](const Finding& finding) { return finding.outcome == Outcome::Met; });
}

double Trial::shortfall() const {
  constexpr double kDoubt = 1e-3;
  double sum = lucky ? kDoubt : 0;
  for (const Finding& finding : findings) {
    const double limit = finding.bound.limit;
    if (!finding.value) {
      sum += 1e12 * (1 + figures.value("stale_keys_share"));  // The fewer keys that were left, the nearer.
    } else if (finding.outcome == Outcome::Breached) {
      sum += kDoubt + std::abs(*finding.value - limit) / (limit > 0 ? limit : 1);
    } else if (finding.outcome == Outcome::CannotTell) {
      sum += kDoubt;
    }
  }
  return sum;
}

Examiner::Examiner(const Trial& today, std::vector<Requirement> requirements, std::int64_t scale,
                   std::size_t jobs)
    : requirements_{std::move(requirements)}, scale_{scale}, jobs_{jobs} {
  for (const Requirement& requirement : requirements_) {
    if (const auto group = requirement.group_in(today.point->scenario)) watched_.push_back(*group);
  }
  screened_today_ = examine(today, scale_, scale_, 1);
  today_ = examine_larger(screened_today_);
}

Trial Examiner::examine(Trial trial, std::int64_t scale, std::int64_t scale_up_to, std::size_t replicate) {
  Scenario scenario = trial.change.applied_to(trial.point->scenario);
  scenario.scale = scale;
  const PolicyChoice policy = trial.change.applied_to(scenario.policies.front());
  double reported = 0;
  const auto on_progress = [&](double done) {
    progress_.add(done - std::exchange(reported, done));
    return true;
  };
  Pass pass = simulate(scenario, {&policy, 1},
                       {.replicate = replicate,
                        .on_progress = on_progress,
                        .scale_up_to = scale_up_to,
                        .watched_groups = watched_});
  trial.results = std::make_shared<Results>(std::move(pass.results.front()));
  trial.figures = Figures{*trial.results};
  trial.findings.clear();
  for (const Requirement& requirement : requirements_)
    trial.findings.push_back(requirement.judge(scenario, policy, *trial.results));
  return trial;
}

Trial Examiner::examine_larger(const Trial& screened) {
  const std::int64_t scale = screened.results->scale;
  if (scale == 1) return screened;
  return examine(screened, kAutoScale, scale / 2, 1);
}

std::size_t Examiner::jobs_for(const Trial& trial, std::int64_t scale) const {
  const Scenario& scenario = trial.point->scenario;
  return jobs_that_fit(jobs_, check_size_at(scale, scenario, scenario.policies.front()));
}

void Examiner::screen(std::span<Trial> trials) {
  if (trials.empty()) return;
  in_parallel(trials.size(), jobs_for(trials.front(), screened_today_.results->scale),
              [&](std::size_t i, const std::atomic<bool>& /*stop*/) {
                Trial& trial = trials[i];
                // No cure lengthens stays, so a scale that was too large today is not worth a try.
                trial =
                    trial.is(screened_today_)
                        ? screened_today_
                        : examine(trial, scale_,
                                  trial.point == today_.point ? screened_today_.results->scale : scale_, 1);
                if (std::ranges::none_of(requirements_, bounds_latency))
                  trial.harm = harm_to_latency(screened_today_.figures, trial.figures);
              });
}

Trial Examiner::enlarge(const Trial& screened) {
  if (screened.is(today_)) return today_;
  Trial larger = examine_larger(screened);
  if (std::ranges::none_of(requirements_, bounds_latency))
    larger.harm = harm_to_latency(today_.figures, larger.figures);
  return larger;
}

std::optional<Trial> Examiner::confirm(const Trial& screened) {
  Trial larger = enlarge(screened);
  if (!larger.passes()) return std::nullopt;
  std::array<Trial, kFreshSeeds> fresh;
  in_parallel(fresh.size(), jobs_for(larger, larger.results->scale),
              [&](std::size_t i, const std::atomic<bool>& /*stop*/) {
                fresh[i] = examine(screened, kAutoScale, larger.results->scale, i + 2);
              });
  return std::ranges::all_of(fresh, &Trial::meets_requirements) ? std::optional{larger} : std::nullopt;
}

}  // namespace ttlsim
