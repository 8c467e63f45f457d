#include <fmt/core.h>

#include "advice/answer.hpp"
#include "cli/command.hpp"
#include "core/error.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "study/report/overview.hpp"
#include "study/runner.hpp"

namespace ttlsim {
namespace {

constexpr const char* kAboutDetails =
    "Add --details for the figures of each group of keys, other changes and the full table.\n";

void carry_out(const Study& study, const Arguments& arguments, Gate* gate, const RunListener& listener,
               const std::function<std::vector<std::string>()>& answer = {}) {
  const auto shard = arguments.value("shard");
  const StudyOptions options{arguments.jobs(),
                             arguments.value("out"),
                             arguments.has("overwrite"),
                             shard ? std::optional{Shard::parse(*shard)} : std::nullopt,
                             arguments.value("events"),
                             arguments.value("cycles"),
                             gate,
                             answer};
  print_notes(study.notes());
  print_notes(run_study(study, options, listener));
  if (options.out) {
    print_notes(
        {fmt::format("the results are in {0}; {1}", printable(*options.out),
                     shard ? "`ttlsim merge` joins the shards"
                           : "`ttlsim-plot " + printable(shell_word(*options.out)) + "` draws them")});
  }
}

void run_for_people(const Study& study, const Arguments& arguments, Gate* gate) {
  std::vector<RunFigures> runs;
  std::string text;
  carry_out(
      study, arguments, gate, [&](const std::string& /*row*/, const RunFigures& run) { runs.push_back(run); },
      [&] {
        const Answer answer{study.first_point(), runs};
        text = answer.summary() + "\n" + (arguments.has("details") ? answer.details() : kAboutDetails);
        return answer.paragraphs();
      });
  if (gate != nullptr) print_out(gate->verdict().text(Verdict::Format::Text) + "\n");
  print_out(text);
}

/// A row for each point and policy. `runs` are all of the study's.
std::string sweep_overview(const Study& study, std::span<const Figures> runs) {
  std::vector<std::string> titles = names_of(study.axes());
  titles.emplace_back("policy");
  std::vector<LabelledRow> rows;
  for (std::size_t index = 0; index < study.points(); ++index) {
    const Study::Point point = study.point(index);
    const std::size_t replicates = point.scenario.replicates;
    for (const PolicyConfig& policy : point.scenario.policies) {
      LabelledRow row{{}, Aggregate{runs.subspan(rows.size() * replicates, replicates)}};
      for (const Assignment& assignment : point.assignments) row.labels.push_back(assignment.value);
      row.labels.push_back(policy.label);
      rows.push_back(std::move(row));
    }
  }
  return sweep_table(titles, rows);
}

void run_for_csv(const Study& study, const Arguments& arguments, Gate* gate) {
  constexpr std::size_t kMostOverviewRows = 50;
  const bool prints = arguments.has("csv") || !arguments.has("out");
  // Standard output is for programs, so the overview goes with the notes.
  const bool overview = !arguments.has("csv") && !arguments.has("shard") &&
                        study.runs() <= kMostOverviewRows * study.first_point().replicates;
  std::string csv = study.sheets().header(kSummary);
  std::vector<Figures> figures;
  carry_out(study, arguments, gate, [&](const std::string& row, const RunFigures& run) {
    if (prints) csv += row;
    if (overview) figures.push_back(run.total);
  });
  if (gate != nullptr) std::fputs(gate->verdict().text(Verdict::Format::Text).c_str(), stderr);
  if (prints) print_out(csv);
  if (overview) std::fputs(("\n" + sweep_overview(study, figures)).c_str(), stderr);
}

int run_or_sweep(const Arguments& arguments, bool sweeping) {
  const std::optional<Verdict::Format> format = arguments.verdict_format();
  const Study study{ScenarioFile::load(arguments.operands.front()), arguments.overrides(),
                    arguments.all("vary")};
  const auto gate =
      arguments.has("require") ? std::make_unique<Gate>(study, arguments.requirements()) : nullptr;
  const bool prints_csv = sweeping || !study.axes().empty() || arguments.has("csv");
  if (arguments.has("details") && (format || prints_csv))
    refuse(
        R"(--details adds to the answer, which is not printed with --csv, --verdict or "vary"; leave it out)");
  if (format) {
    carry_out(study, arguments, gate.get(), [](const std::string& /*row*/, const RunFigures& /*run*/) {});
    print_out(gate->verdict().text(*format));
  } else if (prints_csv) {
    run_for_csv(study, arguments, gate.get());
  } else {
    run_for_people(study, arguments, gate.get());
  }
  return gate ? exit_status(gate->verdict().outcome()) : 0;
}

std::vector<Option> with_study_options(std::vector<Option> options) {
  options.insert(options.end(), {kPolicyOption, kSetOption, kSeedOption, kReplicatesOption, kScaleOption,
                                 kJobsOption, kOutOption, kOverwriteOption, kCsvOption});
  return options;
}

}  // namespace

Command run_command() {
  return {"run",
          "SCENARIO",
          "Simulate a scenario (a JSON file, or - for standard input) under each policy",
          with_study_options(
              {{"details", nullptr,
                "also print each group's figures, the capacity, other changes and the full table"},
               kRequireOption,
               kVerdictOption,
               {"events", "FILE", "write what happened to each key, as CSV"},
               {"cycles", "FILE", "write what each batch of background work examined and removed, as CSV"}}),
          "  ttlsim run scenarios/tokens.json --policy redis,valkey,ideal\n"
          "  ttlsim run scenarios/tokens.json --set settings.hz=100 --replicates 5\n"
          "  ttlsim run scenarios/one-key.json --events events.csv --cycles cycles.csv --details\n"
          "  ttlsim run scenarios/quick-measure.json --require 'stale_bytes_share<=50%' --verdict markdown\n",
          [](const Arguments& arguments) { return run_or_sweep(arguments, false); }};
}

Command sweep_command() {
  return {
      "sweep",
      "SCENARIO",
      "Run a scenario with several values of its fields, and print or store the results",
      with_study_options({kVaryOption,
                          {"shard", "K/N",
                           "do only every Nth run, starting with the Kth, to share a sweep among machines"}}),
      "  ttlsim sweep scenarios/tokens.json --vary settings.hz=10..160:x2\n"
      "  ttlsim sweep scenarios/tokens.json --vary workload.tokens.ttl=10s,20s --replicates 3 --out "
      "results/ttl\n",
      [](const Arguments& arguments) { return run_or_sweep(arguments, true); }};
}

}  // namespace ttlsim
