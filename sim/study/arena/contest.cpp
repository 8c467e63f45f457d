#include "study/arena/contest.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "scenario/json.hpp"
#include "study/parallel.hpp"
#include "study/progress.hpp"
#include "study/simulate.hpp"
#include "study/size.hpp"

namespace ttlsim::arena {
namespace {

constexpr std::string_view kSettingPrefix = "settings.";

bool sets_what_it_lacks(const Assignment& assignment, const PolicyType& policy) {
  return assignment.path.starts_with(kSettingPrefix) &&
         find_named(policy.settings, assignment.path.substr(kSettingPrefix.size())) == nullptr;
}

/// The workload at full size, for the baseline and then the policy.
Scenario scenario_for(const Workload& workload, const PolicyType& baseline, const PolicyType& policy,
                      std::vector<Assignment> assignments) {
  std::erase_if(assignments, [&](const Assignment& given) {
    return sets_what_it_lacks(given, baseline) && sets_what_it_lacks(given, policy);
  });
  Json entrant{{"policy", policy.name}};
  if (!policy.source.empty()) entrant["source"] = split(policy.source, '\n');
  const Json both = Json::array({{{"policy", baseline.name}, {"label", "the baseline"}}, entrant});
  assignments.insert(assignments.end(), {{"policies", dump_json(both)}, {"scale", "1"}});
  Scenario scenario = workload.file.resolve({assignments, {}}).scenario;
  for (const Parameter& setting : policy.settings) {
    const Value* shared = scenario.policies.front().settings.find(setting);
    if (shared != nullptr && (setting.role == Role::MachineCost || setting.name == setting::kLayout.name))
      scenario.policies.back().settings.set(setting, *shared);
  }
  scenario.policies.erase(scenario.policies.begin());
  return scenario;
}

struct PlannedRun {
  std::size_t entry;
  std::shared_ptr<const Scenario> scenario;
  PolicyConfig policy;
};

class Organizer {
 public:
  explicit Organizer(bool with_variants) : with_variants_{with_variants} {}

  void enter(const Workload& workload, const PolicyType& baseline, const PolicyType& policy,
             const std::vector<Assignment>& assignments) {
    Entry entry{workload.name, &policy, ""};
    std::shared_ptr<const Scenario> scenario;
    try {
      scenario = std::make_shared<Scenario>(scenario_for(workload, baseline, policy, assignments));
      if (scenario->trace && scenario->trace->is_pipe())
        refuse(
            "{}: trace.path: the arena reads a trace many times, so it cannot be a pipe; save it to a file",
            workload.file.name());
      bytes_per_run_ = std::max(bytes_per_run_, check_size(*scenario, scenario->policies.front()));
    } catch (const InputError& error) {
      // What the baseline cannot run is wrong for every policy.
      if (&policy == &baseline) throw;
      entry.obstacle = error.what();
      contest_.entries.push_back(entry);
      return;
    }
    if (&policy == &baseline) {
      contest_.notes.insert(contest_.notes.end(), scenario->notes.begin(), scenario->notes.end());
      contest_.descriptions[workload.name] = scenario->description;
    }
    entry.seed = scenario->seed;
    const PolicyConfig& defaults = scenario->policies.front();
    plan(entry, scenario, defaults);
    if (!with_variants_) return;
    for (const std::string& value : policy.main_setting.values) {
      const Parameter& setting = *find_named(policy.settings, policy.main_setting.name);
      PolicyConfig variant = defaults;
      variant.settings.set(setting, checked_value(parse_json_or_text(value), setting, setting.name));
      entry.variant = setting.name + "=" + value;
      if (variant.settings != defaults.settings) plan(entry, scenario, variant);
    }
  }

  Contest run(std::size_t jobs) {
    Progress progress{fmt::format("{} runs", runs_.size()), static_cast<double>(runs_.size())};
    in_parallel(runs_.size(), jobs_that_fit(jobs, bytes_per_run_),
                [&](std::size_t index, const std::atomic<bool>& stop) {
                  double reported = 0;
                  const auto on_progress = [&](double done) {
                    progress.add(done - std::exchange(reported, done));
                    return !stop;
                  };
                  Entry& entry = contest_.entries[runs_[index].entry];
                  try {
                    const Pass pass = simulate(*runs_[index].scenario, {&runs_[index].policy, 1},
                                               {.on_progress = on_progress});
                    if (!pass.results.empty()) entry.figures.emplace(pass.results.front());
                  } catch (const InputError& error) {
                    if (entry.policy->name == kBaseline) throw;
                    entry.obstacle = error.what();
                  }
                  progress.add(1 - reported);
                });
    return std::move(contest_);
  }

 private:
  void plan(const Entry& entry, const std::shared_ptr<const Scenario>& scenario, const PolicyConfig& policy) {
    runs_.push_back({contest_.entries.size(), scenario, policy});
    contest_.entries.push_back(entry);
  }

  bool with_variants_;
  Contest contest_;
  std::vector<PlannedRun> runs_;
  double bytes_per_run_ = 0;
};

}  // namespace

double wasted_bytes(const Figures& run) {
  return run.value("stale_bytes_mean") + run.value("dead_bytes_mean") + run.value("index_bytes_mean");
}

Contest hold_contest(const std::vector<Workload>& workloads, const std::vector<const PolicyType*>& policies,
                     const std::vector<Assignment>& assignments, bool with_variants, std::size_t jobs) {
  for (const Assignment& assignment : assignments) {
    if (std::ranges::all_of(
            policies, [&](const PolicyType* policy) { return sets_what_it_lacks(assignment, *policy); }))
      refuse("--set {}: none of the chosen policies has this setting", printable(assignment.path));
  }
  Organizer organizer{with_variants};
  for (const Workload& workload : workloads) {
    for (const PolicyType* policy : policies)
      organizer.enter(workload, *policies.front(), *policy, assignments);
  }
  return organizer.run(jobs);
}

}  // namespace ttlsim::arena
