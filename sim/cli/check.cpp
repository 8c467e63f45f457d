#include <fmt/core.h>

#include "cli/command.hpp"
#include "core/error.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "study/study.hpp"

namespace ttlsim {
namespace {

std::string read_through(const Scenario& scenario) {
  const std::unique_ptr<Source> source = scenario.open(1, scenario.policies);
  std::vector<Request> batch(Source::kBatch);
  double requests = 0;
  while (const std::size_t count = source->next(batch)) requests += static_cast<double>(count);
  if (source->end() <= scenario.warmup) {
    refuse("warmup: it must be shorter than the trace, which lasts {}",
           show_seconds(to_seconds(source->end())));
  }
  print_notes(source->notes());
  return fmt::format("{} requests over {}", show_count(requests), show_seconds(to_seconds(source->end())));
}

int check(const Arguments& arguments) {
  const ScenarioFile file = ScenarioFile::load(arguments.operands.front());
  const Study study{file, arguments.overrides(), arguments.all("vary")};
  print_notes(study.notes());
  const Scenario& scenario = study.first_point();
  std::vector<std::string> labels;
  labels.reserve(scenario.policies.size());
  for (const PolicyChoice& policy : scenario.policies) labels.push_back(printable(policy.label));
  const std::string size = !scenario.groups.empty()
                               ? fmt::format("about {} for keys in each", show_bytes(study.bytes_per_run()))
                           : study.reads_pipe() ? "the trace is a pipe and was not read"
                                                : read_through(scenario);
  print_out(fmt::format("{} is valid: {} run{} of {}; {}\n", file.name(), study.runs(),
                        study.runs() == 1 ? "" : "s", join(labels), size));
  return 0;
}

}  // namespace

Command check_command() {
  return {"check",
          "SCENARIO",
          "Check a scenario, and its trace file, without running it",
          {kPolicyOption, kSetOption, kVaryOption, kSeedOption, kReplicatesOption, kScaleOption},
          "  ttlsim check scenarios/midnight.json\n",
          check};
}

}  // namespace ttlsim
