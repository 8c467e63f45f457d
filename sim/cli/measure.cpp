#include "live/measure.hpp"

#include <fmt/core.h>

#include "cli/command.hpp"
#include "core/file.hpp"
#include "core/units.hpp"
#include "report/table.hpp"
#include "study/result_folder.hpp"

namespace ttlsim {
namespace {

void print_comparison(const Measurement& measurement, const std::array<Measurement::Run, 2>& runs) {
  const Figures real = runs[0].label.known(Figures{runs[0].results});
  const Figures model{runs[1].results};
  const std::array columns{
      TableColumn{"measured " + measurement.release(), Aggregate{{&real, 1}}},
      TableColumn{"model " + measurement.scenario().policies.front().model->name, Aggregate{{&model, 1}}}};
  const auto gap = [&](ColumnId column) {
    return real.value(column) > 0
               ? fmt::format("{:+.1f}%", 100 * (model.value(column) / real.value(column) - 1))
               : "-";
  };
  print_out(summary_table(columns) +
            fmt::format("\nThe model against the server: stale keys {}, keys {}, memory {}.\n",
                        gap("stale_keys_mean"), gap("keys_mean"), gap("used_bytes_mean")));
}

int measure(const Arguments& arguments) {
  const Measurement measurement{ScenarioFile::load(arguments.operands.front()), arguments.overrides(),
                                arguments.required("server")};
  std::optional<ResultFolder> folder;
  if (const auto out = arguments.value("out")) {
    folder.emplace(*out, Manifest{.kind = "measure", .runs = 2}, measurement.scenario_text(),
                   arguments.has("overwrite"));
  }
  print_notes(measurement.scenario().notes);
  print_notes({fmt::format("playing {} in real time on {}",
                           show_seconds(to_seconds(measurement.scenario().duration.value_or(0))),
                           measurement.release())});
  const std::array<Measurement::Run, 2> runs = measurement.run();
  const Sheets sheets{{}};
  std::vector<RunRows> rows;
  rows.reserve(runs.size());
  for (const auto& [label, results] : runs)
    rows.push_back(sheets.rows(label, results, measurement.scenario().group_names));
  if (folder) folder->store(rows);
  if (arguments.has("csv")) {
    print_out(sheets.header(kSummary) + rows[0][kSummary] + rows[1][kSummary]);
  } else {
    print_comparison(measurement, runs);
  }
  return 0;
}

}  // namespace

Command measure_command() {
  return {"measure",
          "SCENARIO",
          "Play a scenario on a real server that it starts itself, beside the model",
          {{"server", "BINARY", "redis-server or valkey-server, as a path or a name on PATH"},
           {"policy", "LABEL",
            "the scenario's entry whose settings to use (default: its first for that release)"},
           kSetOption,
           kSeedOption,
           kOutOption,
           kOverwriteOption,
           kCsvOption},
          "  ttlsim measure scenarios/quick-measure.json --server redis-server\n",
          measure};
}

}  // namespace ttlsim
