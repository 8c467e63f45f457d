#include "advice/tune.hpp"

#include <array>

#include "core/error.hpp"
#include "core/text.hpp"
#include "policy/common_settings.hpp"
#include "policy/registry.hpp"
#include "study/parallel.hpp"
#include "study/progress.hpp"
#include "study/simulate.hpp"
#include "study/size.hpp"

namespace ttlsim {
namespace {

// Each has a period of its own in whole milliseconds. Below 10 a server's other upkeep suffers.
constexpr auto kHzSteps =
    std::to_array<double>({10, 12, 15, 20, 25, 30, 40, 50, 62, 76, 100, 125, 166, 200, 250, 333, 500});
constexpr auto kScanRates =
    std::to_array<double>({1, 1.5, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000});
// A call of this size blocks other clients for about a millisecond.
constexpr double kScanCount = 1000;

/// Settings in order of rising work, and so of rising CPU.
using Ladder = std::vector<std::vector<double>>;

/// Climbs every ladder until a rung meets the requirements, or costs more than the best that does. Nothing is
/// assumed of the required columns, so a bound on CPU or pauses works as well as one on stale keys.
class Search {
 public:
  Search(const Scenario& scenario, const PolicyChoice& policy, const std::vector<Requirement>& requirements,
         std::size_t jobs)
      : scenario_{scenario},
        policy_{policy},
        requirements_{requirements},
        jobs_{jobs_that_fit(jobs, check_size(scenario, policy))} {
    tuning_.knob_names = knobs_of(policy);
    for (const std::string& knob : tuning_.knob_names)
      today_.push_back(std::get<double>(*policy.settings.find(*find_named(policy.model->settings, knob))));
  }

  Tuning run() {
    tuning_.today = try_all({today_}).front();
    std::vector<Ladder> climbing = ladders();
    while (!climbing.empty()) {
      Ladder rungs;
      for (const Ladder& ladder : climbing) rungs.push_back(ladder.front());
      const std::vector<Trial> trials = try_all(rungs);
      for (std::size_t i = 0; i < climbing.size(); ++i) {
        const bool done = best_ && trials[i].cpu() >= best_->cpu();
        climbing[i].erase(climbing[i].begin(), done ? climbing[i].end() : climbing[i].begin() + 1);
      }
      std::erase_if(climbing, [](const Ladder& ladder) { return ladder.empty(); });
    }
    tuning_.trials = trials_.size();
    draw_front();
    if (!best_) tuning_.ideal = Figures{simulate(scenario_, ideal_policy())};
    return tuning_;
  }

 private:
  std::vector<double> with(std::vector<double> knobs, const std::string& name, double value) const {
    const auto knob = std::ranges::find(tuning_.knob_names, name);
    if (knob != tuning_.knob_names.end())
      knobs[static_cast<std::size_t>(knob - tuning_.knob_names.begin())] = value;
    return knobs;
  }

  std::vector<Ladder> ladders() const {
    const std::vector<double> plain = with(today_, "scan_rate", 0);
    const int efforts = policy_.settings.has(setting::kEffort) ? 10 : 1;
    std::vector<Ladder> all;
    for (int effort = 1; effort <= efforts; ++effort) {
      const std::vector<double> base = with(plain, "active_expire_effort", effort);
      if (policy_.settings.has(setting::kHz)) {
        Ladder& ladder = all.emplace_back();
        for (const double hz : kHzSteps) ladder.push_back(with(base, "hz", hz));
      }
      if (policy_.settings.has(setting::kScanRate) && (effort == 1 || effort == efforts)) {
        Ladder& ladder = all.emplace_back();
        for (const double rate : kScanRates) {
          ladder.push_back(
              with(with(with(base, "hz", kHzSteps.front()), "scan_count", kScanCount), "scan_rate", rate));
        }
      }
    }
    return all;
  }

  Trial judge(const std::vector<double>& knobs, std::size_t replicate) {
    Trial trial{.knobs = knobs, .results = {}, .figures = {}, .meets = true};
    trial.results =
        std::make_shared<Results>(simulate(scenario_, tuning_.policy_for(trial, policy_), replicate));
    trial.figures = Figures{*trial.results};
    for (const Requirement& requirement : requirements_) {
      trial.meets = trial.meets && requirement.met_by(trial.figures);
      trial.shortfall += requirement.shortfall(trial.figures);
    }
    progress_.add(0);
    return trial;
  }

  std::vector<Trial> try_all(const Ladder& settings) {
    std::vector<Trial> results(settings.size());
    in_parallel(settings.size(), jobs_, [&](std::size_t i, const std::atomic<bool>& /*stop*/) {
      results[i] = trials_.contains(settings[i]) ? trials_.at(settings[i]) : judge(settings[i], 1);
    });
    std::vector<Trial> cheapest_first = results;
    std::ranges::stable_sort(cheapest_first, {}, &Trial::cpu);
    for (Trial& trial : cheapest_first) {
      if (trial.meets && (!best_ || trial.cpu() < best_->cpu())) confirm(trial);
      trials_[trial.knobs] = trial;
    }
    return results;
  }

  /// The cheapest of many is likely to have been lucky, so it must hold on seeds that took no part in the
  /// search.
  void confirm(Trial& trial) {
    std::array<Trial, kFreshSeeds> fresh;
    in_parallel(fresh.size(), jobs_, [&](std::size_t i, const std::atomic<bool>& /*stop*/) {
      fresh[i] = judge(trial.knobs, i + 2);
    });
    trial.meets = trial.confirmed = std::ranges::all_of(fresh, &Trial::meets);
    if (trial.confirmed) best_ = trial;
  }

  void draw_front() {
    std::vector<Trial> trials;
    trials.reserve(trials_.size());
    for (const auto& [knobs, trial] : trials_) trials.push_back(trial);
    std::ranges::stable_sort(trials, {}, &Trial::cpu);
    tuning_.front = {best_ ? *best_ : *std::ranges::min_element(trials, {}, &Trial::shortfall)};
    const Requirement& goal = requirements_.front();
    std::optional<double> record;
    for (const Trial& trial : trials) {
      const Figure value = trial.figures[goal.column];
      if (!value || (record && (goal.at_most ? *value >= *record : *value <= *record))) continue;
      record = value;
      // One that passed by luck would seem to beat the recommendation.
      const bool lucky = trial.shortfall == 0 && !trial.meets;
      if (trial.knobs != tuning_.best().knobs && !lucky) tuning_.front.push_back(trial);
    }
  }

  PolicyChoice ideal_policy() const {
    PolicyChoice ideal{"ideal", find_model("ideal"), policy_.settings};
    if (ideal.settings.has(setting::kScanRate)) ideal.settings.set(setting::kScanRate, 0.0);
    return ideal;
  }

  const Scenario& scenario_;
  const PolicyChoice& policy_;
  const std::vector<Requirement>& requirements_;
  std::size_t jobs_;
  Progress progress_{"searching", 1};
  Tuning tuning_;
  std::vector<double> today_;
  std::map<std::vector<double>, Trial> trials_;
  std::optional<Trial> best_;
};

}  // namespace

std::vector<std::string> knobs_of(const PolicyChoice& policy) {
  std::vector<std::string> knobs{"hz", "active_expire_effort", "scan_rate", "scan_count"};
  std::erase_if(knobs,
                [&](const std::string& knob) { return find_named(policy.model->settings, knob) == nullptr; });
  return knobs;
}

PolicyChoice Tuning::policy_for(const Trial& trial, PolicyChoice policy) const {
  for (std::size_t i = 0; i < knob_names.size(); ++i)
    policy.settings.set(*find_named(policy.model->settings, knob_names[i]), trial.knobs[i]);
  return policy;
}

Tuning tune(const Scenario& scenario, const PolicyChoice& policy,
            const std::vector<Requirement>& requirements, std::size_t jobs) {
  if (knobs_of(policy).empty()) {
    refuse(
        "{} has none of the knobs that tune searches (hz, active_expire_effort and a SCAN sweeper); choose a "
        "server with --policy, like redis-7.4",
        quote(policy.label));
  }
  if (scenario.trace && scenario.trace->is_pipe())
    refuse("trace.path: tune reads the trace many times; save it to a file");
  return Search{scenario, policy, requirements, jobs}.run();
}

}  // namespace ttlsim
