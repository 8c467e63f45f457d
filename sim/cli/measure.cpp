#include "real/live/measure.hpp"

#include <fmt/core.h>

#include "cli/command.hpp"
#include "core/file.hpp"
#include "core/units.hpp"
#include "study/report/table.hpp"
#include "study/result_folder.hpp"

namespace ttlsim {
namespace {

void print_comparison(const Measurement& measurement, const Measurement::Outcome& outcome) {
  const Figures real = outcome.real.label.known(Figures{outcome.real.results});
  const Figures model{outcome.model.results};
  const std::array columns{
      TableColumn{"measured " + measurement.release(), Aggregate{{&real, 1}}},
      TableColumn{"model " + measurement.scenario().policies.front().type->name, Aggregate{{&model, 1}}}};
  const auto gap = [&](ColumnId column) {
    return real.value(column) > 0 && model[column]
               ? fmt::format("{:+.1f}%", 100 * (model.value(column) / real.value(column) - 1))
               : "-";
  };
  const std::string first =
      real["stale_keys_mean"] ? "stale keys " + gap("stale_keys_mean") : "p99 wait " + gap("wait_p99_ms");
  print_out(summary_table(columns) +
            fmt::format("\nThe model differs from the server by: {}, keys {}, memory {}.\n", first,
                        gap("keys_mean"), gap("used_bytes_mean")));
}

int measure(const Arguments& arguments) {
  const Measurement measurement{ScenarioFile::load(arguments.operands.front()), arguments.overrides(),
                                ServerBinary{arguments.required("server")}};
  std::optional<ResultFolder> folder;
  if (const auto out = arguments.value("out")) {
    folder.emplace(*out, Manifest{.kind = "measure", .runs = 2}, measurement.scenario_text(),
                   arguments.has("overwrite"));
  }
  print_notes(measurement.scenario().notes);
  print_notes({fmt::format("playing {} in real time on {}",
                           show_seconds(to_seconds(measurement.scenario().duration.value_or(0))),
                           measurement.release())});
  const Measurement::Outcome outcome = measurement.run(!arguments.has("no-notifications"));
  print_notes(outcome.notes);
  const Sheets sheets{{}};
  const auto rows_of = [&](const Measurement::Run& run) {
    return sheets.rows(run.label, run.results, run.groups);
  };
  const std::vector rows{rows_of(outcome.real), rows_of(outcome.model)};
  if (folder) folder->store(rows);
  if (arguments.has("csv")) {
    print_out(sheets.header(kSummary) + rows[0][kSummary] + rows[1][kSummary]);
  } else {
    print_comparison(measurement, outcome);
  }
  return 0;
}

}  // namespace

Command measure_command() {
  return {"measure",
          "SCENARIO",
          "Run a scenario against a real server that ttlsim starts, and compare it with the model",
          {{"server", "BINARY", "redis-server or valkey-server, as a path or a name on PATH"},
           {"policy", "LABEL",
            "the scenario's policy whose settings to use (default: the first for the server's release)"},
           {"no-notifications", nullptr,
            "turn off keyspace notifications, for exact client waits and CPU but no count of stale keys"},
           kSetOption,
           kSeedOption,
           kOutOption,
           kOverwriteOption,
           kCsvOption},
          "  ttlsim measure scenarios/quick-measure.json --server redis-server --set duration=6s\n",
          measure};
}

}  // namespace ttlsim
