#include "live/measure.hpp"

#include "core/csv.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "info/config.hpp"
#include "info/info.hpp"
#include "live/client.hpp"
#include "live/playback.hpp"
#include "policy/common_settings.hpp"
#include "study/simulate.hpp"
#include "study/size.hpp"

namespace ttlsim {
namespace {

void refuse_unplayable(const Scenario& scenario, const std::string& file) {
  if (scenario.groups.empty()) {
    refuse("{}: {}: measure cannot play this; it plays only a workload of groups", file,
           scenario.trace ? "trace" : "script");
  }
  if (scenario.replicates > 1)
    refuse("{}: replicates: measure plays a scenario once; add --set replicates=1", file);
  for (const Group& group : scenario.groups) {
    if (group.field_ttl)
      refuse("{}: workload.{}.field_ttl: measure cannot play field TTLs; leave that group out", file,
             printable(group.name));
    if (group.replica_share > 0)
      refuse("{}: workload.{}.replica_reads: measure starts no replica; set it to 0", file,
             printable(group.name));
    if (group.key_size >= kShortestLiveKey) continue;
    refuse("{}: workload.{}.key_size: {} is too short for measure to name its keys; use {} or more", file,
           printable(group.name), group.key_size, kShortestLiveKey);
  }
}

/// The scenario's own entry for this model if it has one, as that may carry settings.
std::string label_for(const Scenario& scenario, const Model& model) {
  const auto listed = std::ranges::find(scenario.policies, &model, &PolicyChoice::model);
  return listed == scenario.policies.end() ? model.name : listed->label;
}

bool has_coarse_allocator(Connection& server) {
  const std::string statistics = server.call({"MEMORY", "MALLOC-STATS"}).text;
  return statistics.find("Quantum size: 16") != std::string::npos;
}

}  // namespace

Measurement::Measurement(const ScenarioFile& file, Overrides overrides, std::string binary)
    : binary_{std::move(binary)} {
  const Interruptions interruptions;
  ServerProcess process{binary_, {}};
  Connection server = process.connect();
  const Info info{server.call({"INFO"}).text, "--server " + printable(binary_)};
  release_ = info.release();
  reports_cpu_ = info.has("expire_cycle_cpu_milliseconds");
  guards_debug_ = !server.call({"CONFIG", "GET", "enable-debug-command"}).elements.empty();

  const Model& model = info.model();
  if (overrides.policies.empty()) {
    Overrides unset = overrides;
    std::erase_if(unset.assignments,
                  [](const Assignment& change) { return change.path.starts_with("settings"); });
    overrides.policies = {label_for(file.resolve(unset).scenario, model)};
  }
  overrides.assignments.push_back(
      {"settings.allocator", has_coarse_allocator(server) ? "jemalloc-16" : "jemalloc"});
  overrides.assignments.push_back({"settings.layout", model.name});
  scenario_ = file.resolve(overrides).scenario;
  scenario_text_ = file.spell_out(overrides, {}, true);

  const PolicyChoice& policy = scenario_.policies.front();
  if (scenario_.policies.size() > 1 || policy.model != &model) {
    refuse("--policy: the server is {}, so name one policy whose model is {}, or leave the option out",
           release_, model.name);
  }
  refuse_unplayable(scenario_, file.name());
  if (!file.vary().empty())
    refuse("{}: vary: measure plays one point; take the list out, and use --set", file.name());
  if (!policy.settings[setting::kLazy])
    refuse("{}: settings.lazy: a real server cannot turn lazy expiry off; leave it true", file.name());
  check_size(scenario_, policy);
  if (!info.text("mem_allocator").starts_with("jemalloc")) {
    scenario_.notes.emplace_back(
        "this server does not use jemalloc, so its memory will differ from the model's");
  }
}

std::vector<std::string> Measurement::server_options() const {
  const Settings& settings = scenario_.policies.front().settings;
  std::vector<std::string> options;
  for (const Field& field : server_directives()) {
    const Value* value = settings.find(field);
    if (value == nullptr || field.name == setting::kMaxmemory.name) continue;
    options.push_back("--" + with_dashes(field.name));
    options.push_back(field.kind == Kind::Choice ? std::get<std::string>(*value)
                                                 : csv_number(std::get<double>(*value)));
  }
  if (guards_debug_ && !settings[setting::kActive])
    options.insert(options.end(), {"--enable-debug-command", "local"});
  return options;
}

std::array<Measurement::Run, 2> Measurement::run() const {
  const PolicyChoice& policy = scenario_.policies.front();
  Results measured;
  {
    const Interruptions interruptions;
    ServerProcess process{binary_, server_options()};
    try {
      measured = play_live(scenario_, policy, process);
    } catch (const ConnectionLost& error) {
      fail("lost the server during the measurement ({}): {}", error.what(), process.fate());
    }
  }
  RunLabel real{"measured",
                1,
                {},
                release_,
                scenario_.seed,
                {"keys_examined", "pause_max_ms", "scan_cpu_share", "cycles", "batches", "batches_repeated",
                 "batches_time_capped"}};
  if (!reports_cpu_) real.unknown.insert(real.unknown.end(), {"expiry_cpu_ms", "expiry_cpu_share"});
  return {Run{real, measured},
          Run{{policy.label, 1, {}, policy.model->name, scenario_.seed}, simulate(scenario_, policy)}};
}

}  // namespace ttlsim
