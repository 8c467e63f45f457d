#include "advice/tune.hpp"

#include "cli/command.hpp"
#include "core/csv.hpp"
#include "core/error.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "policy/common_settings.hpp"
#include "study/result_folder.hpp"

namespace ttlsim {
namespace {

constexpr int kNothingMeets = 3;

std::vector<RunRows> front_rows(const Tuning& tuning, const Scenario& scenario, const Sheets& sheets) {
  const PolicyChoice& policy = scenario.policies.front();
  std::vector<RunRows> rows;
  for (const Trial& trial : tuning.front) {
    RunLabel label{policy.label, 1, {}, policy.model->name, scenario.seed};
    for (const double knob : trial.knobs) label.point.push_back(csv_number(knob));
    rows.push_back(sheets.rows(label, *trial.results, scenario.group_names));
  }
  return rows;
}

int tune_scenario(const Arguments& arguments) {
  arguments.required("require");
  std::vector<Requirement> requirements;
  for (const std::string& text : arguments.all("require")) requirements.push_back(Requirement::parse(text));
  const ScenarioFile file = ScenarioFile::load(arguments.operands.front());
  Overrides overrides = arguments.overrides();
  const std::vector<PolicyChoice> listed = file.resolve(overrides).scenario.policies;
  if (arguments.has("policy") && listed.size() > 1)
    refuse("--policy: tune works on one policy; name only one");
  const auto tunable = std::ranges::find_if(
      listed, [](const PolicyChoice& policy) { return policy.settings.has(setting::kHz); });
  overrides.policies = {(tunable == listed.end() ? listed.front() : *tunable).label};
  const Scenario scenario = file.resolve(overrides).scenario;
  const PolicyChoice& policy = scenario.policies.front();
  print_notes(scenario.notes);

  std::vector<VariedPath> varied;
  for (const std::string& knob : knobs_of(policy)) varied.push_back({"settings." + knob, ""});
  const Manifest manifest{.kind = "tune", .varied = varied};
  std::optional<ResultFolder> folder;
  if (const auto out = arguments.value("out"))
    folder.emplace(*out, manifest, file.spell_out(overrides, {}, true), arguments.has("overwrite"));

  const Tuning tuning = tune(scenario, policy, requirements, arguments.jobs());
  const Sheets sheets{names_of(manifest.varied)};
  const std::vector<RunRows> rows = front_rows(tuning, scenario, sheets);
  if (folder) folder->store(rows);
  const std::string report = tuning_report(tuning, policy, requirements);
  if (arguments.has("csv")) {
    std::fputs(report.c_str(), stderr);
    print_out(sheets.header(kSummary));
    for (const RunRows& run : rows) print_out(run[kSummary]);
  } else {
    print_out(report);
  }
  return tuning.best().confirmed ? 0 : kNothingMeets;
}

}  // namespace

Command tune_command() {
  return {"tune",
          "SCENARIO",
          "Find the cheapest hz, effort and SCAN sweeper that meet your requirements",
          {{"require", "'COLUMN<=VALUE'", "a bound on a column of summary.csv; all must hold", true},
           {"policy", "A", "the policy to tune (default: the scenario's first that has hz)"},
           kSetOption,
           kSeedOption,
           kJobsOption,
           kOutOption,
           kOverwriteOption,
           {"csv", nullptr, "print the trade-off front as summary.csv, the recommendation first"}},
          "  ttlsim tune scenarios/quick-measure.json --require 'stale_bytes_share<=0.05'\n",
          tune_scenario};
}

}  // namespace ttlsim
