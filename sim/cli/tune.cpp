#include <fmt/core.h>

#include <tuple>

#include "advice/tuning_sheet.hpp"
#include "cli/command.hpp"
#include "core/error.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "study/result_folder.hpp"

namespace ttlsim {
namespace {

constexpr std::size_t kMostVariedPoints = 1000;

/// The overrides that leave only the policy to tune.
Overrides one_policy(const ScenarioFile& file, const Arguments& arguments) {
  Overrides overrides = arguments.overrides();
  const std::vector<PolicyConfig> listed = file.resolve(overrides).scenario.policies;
  if (arguments.has("policy") && listed.size() > 1)
    refuse("--policy: tune works on one policy; name only one");
  const auto claim = [](const PolicyConfig& policy) {
    return std::tuple{policy.type->origin == Origin::Server, !policy.type->main_setting.name.empty(),
                      policy.type->origin == Origin::OtherSystem};
  };
  overrides.policies = {std::ranges::max_element(listed, {}, claim)->label};
  return overrides;
}

/// A setting that is varied takes its values from the list alone, and a group whose database is varied is not
/// moved.
void reserve_for_list(const std::string& path, const PolicyConfig& policy, Leeway& leeway) {
  const std::string name = split(path, '.').back();
  const Parameter* setting =
      path.starts_with("workload.") ? nullptr : find_named(policy.type->settings, name);
  if (setting != nullptr && setting->role == Role::Design && policy.type->origin == Origin::Server)
    refuse("--vary {}: no real server has this setting; try it with `ttlsim sweep`", printable(path));
  if (!leeway.allows(name) && std::ranges::count(leeway.fixed, name) == 0)
    refuse("--vary {}: {} does not let you set this", printable(path), leeway.service->title);
  leeway.fixed.push_back(name);
}

/// Returns the varied paths.
std::vector<VariedPath> add_varied(const Study& study, const std::vector<std::string>& fixed,
                                   TuneRequest& request) {
  if (study.points() > kMostVariedPoints)
    refuse("--vary: {} combinations are more than tune's limit of {}; list fewer values", study.points(),
           kMostVariedPoints);
  for (const Axis& axis : study.axes()) {
    if (std::ranges::count(fixed, split(axis.name, '.').back()) > 0)
      refuse("--vary {}: --fix also names this; leave one of the two out", printable(axis.name));
    reserve_for_list(axis.name, study.first_point().policies.front(), request.leeway);
  }
  for (std::size_t point = 0; point < study.points(); ++point)
    request.varied.push_back(std::make_shared<Study::Point>(study.point(point)));
  return study.manifest().varied;
}

/// Also gives the varied paths.
TuneRequest request_for(const ScenarioFile& file, Overrides& overrides, const Arguments& arguments,
                        std::vector<VariedPath>& varied) {
  const Leeway leeway = Leeway::parse(arguments.all("fix"), arguments.value("service").value_or(""));
  const auto today = std::make_shared<Study::Point>();
  today->scenario = file.resolve(overrides).scenario;
  TuneRequest request{today, {}, arguments.requirements(), leeway, kLargestScale, arguments.jobs()};
  const std::int64_t scale = today->scenario.scale;
  if (scale > 1 || (scale == 1 && arguments.has("scale"))) {
    request.scale = scale;
  } else {
    overrides.assignments.push_back({"scale", "auto"});
  }
  if (arguments.has("vary"))
    varied = add_varied(Study{file, overrides, arguments.all("vary")}, leeway.fixed, request);
  for (const VariedPath& path : varied) today->cells.push_back(file.cell_at(overrides, path.name));
  // Where a list has today's value, the two are one configuration.
  for (std::shared_ptr<const Study::Point>& point : request.varied) {
    if (point->cells == today->cells) point = today;
  }
  for (const Requirement& requirement : request.requirements) requirement.groups_in(today->scenario);
  return request;
}

int tune_scenario(const Arguments& arguments) {
  constexpr int kMostLengthenings = 2;
  arguments.required("require");
  const ScenarioFile file = ScenarioFile::load(arguments.operands.front());
  Overrides chosen = one_policy(file, arguments);
  Notes notes = file.resolve(chosen).scenario.notes;
  print_notes(notes);
  std::vector<VariedPath> varied;
  std::optional<ResultFolder> folder;
  TuneRequest request;
  Tuning tuning;
  for (int round = 0;; ++round) {
    Overrides overrides = chosen;
    request = request_for(file, overrides, arguments, varied);
    if (const auto out = arguments.value("out"))
      folder.emplace(*out, Manifest{.kind = "tune"}, file.spell_out(overrides, {}, true),
                     arguments.has("overwrite"));
    tuning = tune(request);
    const std::optional<Time> longer = tuning.longer_duration();
    const bool times_are_varied =
        find_named(varied, "duration") != nullptr || find_named(varied, "warmup") != nullptr;
    if (!longer || times_are_varied || round == kMostLengthenings) break;
    const double seconds = to_seconds(*longer);
    const std::string options = fmt::format("--set duration={}s --set warmup={}s", seconds, seconds / 2);
    // Where `run --require` cannot tell, tune cannot either, so that a job gets the same answer from both.
    if (Verdict{tuning.today.findings}.outcome() == Outcome::CannotTell) {
      print_notes(
          {notes.emplace_back("the runs have not reached a steady state; try again with " + options)});
      break;
    }
    chosen.assignments.push_back({"duration", fmt::format("{}", seconds)});
    chosen.assignments.push_back({"warmup", fmt::format("{}", seconds / 2)});
    print_notes({notes.emplace_back("the changes had not reached a steady state, so tune starts again with " +
                                    options)});
  }

  const TuningSheet sheet{tuning, varied};
  const std::vector<RunRows> rows = sheet.rows();
  const Manifest manifest{.kind = "tune",
                          .varied = sheet.paths(),
                          .notes = notes,
                          .row_of_today = sheet.row_of_today(),
                          .answer = {tuning_answer(tuning, sheet, request)}};
  if (folder) folder->store(rows, manifest, tuning.verdict());
  const std::string report = tuning_report(tuning, sheet, request);
  if (arguments.has("csv")) {
    std::fputs(report.c_str(), stderr);
    print_out(manifest.headers[kSummary]);
    for (const RunRows& run : rows) print_out(run[kSummary]);
  } else {
    print_out(report);
  }
  return exit_status(tuning.outcome());
}

}  // namespace

Command tune_command() {
  return {
      "tune",
      "SCENARIO",
      "Find the cheapest change that meets your requirements: settings, a background SCAN or a separate "
      "database",
      {kRequireOption,
       {"fix", "SETTING", "keep a setting at its present value; db keeps each group in its database", true},
       {"service", "NAME",
        "change only what this service allows: elasticache, elasticache-serverless, memorydb, memorystore, "
        "memorystore-valkey, memorystore-cluster or azure"},
       {"vary", "PATH=LIST", "also try these values of any field, given in order of preference", true},
       {"scale", "K|auto", "the largest scale that the search may use (default: auto)"},
       {"policy", "A", "the policy to tune (default: the scenario's first Redis or Valkey)"},
       kSetOption,
       kSeedOption,
       kJobsOption,
       kOutOption,
       kOverwriteOption,
       {"csv", nullptr, "print the best trade-offs as summary.csv, with the recommendation first"}},
      "  ttlsim tune scenarios/quick-measure.json --require 'stale_bytes_share<=5%'\n"
      "  ttlsim tune scenarios/late-events.json --require 'timers.removed_within_30s>=99%' --service azure\n",
      tune_scenario};
}

}  // namespace ttlsim
