#include "real/live/measure.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "real/live/playable.hpp"
#include "real/live/playback.hpp"
#include "study/simulate.hpp"
#include "study/size.hpp"

namespace ttlsim {
namespace {

/// The scenario's own entry for this model if it has one, as that may carry settings.
std::string label_for(const Scenario& scenario, const PolicyType& model) {
  const auto listed = std::ranges::find(scenario.policies, &model, &PolicyConfig::type);
  return listed == scenario.policies.end() ? model.name : listed->label;
}

/// Whether INFO and the replies give a column, with no word of when each key left.
bool is_known_without_notifications(ColumnId column) {
  constexpr auto kKnown = std::to_array<ColumnId>(
      {"requests", "reads", "hits", "hit_ratio", "keys_mean", "ttl_keys_mean", "used_bytes_mean",
       "used_bytes_peak", "evicted", "writes_refused", "expiry_cpu_ms", "expiry_cpu_share", "time_cap_count",
       "expired_stale_perc", "window_s", "scale"});
  return column->name.starts_with("wait_") || std::ranges::count(kKnown, column) > 0;
}

Notes doubts_about_measurement(const Played& played, bool notifications) {
  constexpr double kTolerableLateShare = 0.05;
  Notes notes;
  if (notifications && played.results.effort.time_cap_count > 0) {
    notes.push_back(
        Note::warning("the server's expiry cycles reached their time limit. Keyspace notifications make each "
                      "deletion several times slower, so they increased residency and client waits in this "
                      "run. Add --no-notifications to measure without them"));
  }
  if (played.late_share > kTolerableLateShare) {
    notes.push_back(Note::warning(
        fmt::format("{} of the requests were sent more than {} late, so the client waits include this "
                    "machine's own delays. Measure on a quieter machine, or lower the rates",
                    show_share(played.late_share), show_seconds(to_seconds(kLateRequest)))));
  }
  return notes;
}

}  // namespace

Measurement::Measurement(const ScenarioFile& file, Overrides overrides, ServerBinary server)
    : server_{std::move(server)} {
  const PolicyType& model = server_.model();
  if (overrides.policies.empty()) {
    Overrides unset = overrides;
    std::erase_if(unset.assignments,
                  [](const Assignment& change) { return change.path.starts_with("settings"); });
    overrides.policies = {label_for(file.resolve(unset).scenario, model)};
  }
  overrides.assignments.push_back({"settings.allocator", server_.allocator()});
  overrides.assignments.push_back({"settings.layout", model.name});
  scenario_ = file.resolve(overrides).scenario;
  scenario_text_ = file.spell_out(overrides, {}, true);

  const PolicyConfig& policy = scenario_.policies.front();
  if (scenario_.policies.size() > 1 || policy.type != &model) {
    refuse("--policy: the server is {}, so name one policy whose model is {}, or leave the option out",
           release(), model.name);
  }
  require_playable(scenario_, server_, file.name());
  if (!file.vary().empty())
    refuse("{}: vary: measure cannot run a sweep; remove this list, and choose one value with --set",
           file.name());
  check_size(scenario_, policy);
  if (!server_.uses_jemalloc()) {
    scenario_.notes.emplace_back(
        "this server does not use jemalloc, so its memory will differ from the model's");
  }
}

RunLabel Measurement::real_label(bool notifications) const {
  RunLabel label{"measured",
                 1,
                 {},
                 release(),
                 scenario_.seed,
                 {"keys_examined", "pause_max_ms", "scan_cpu_share", "cycles", "batches", "batches_repeated",
                  "batches_time_capped", "write_cpu_ms", "lazy_cpu_ms", "eviction_cpu_ms", "rehash_cpu_ms",
                  "total_cpu_share"},
                 {"scan_cpu_us", "table_bytes"}};
  if (!server_.reports_cycle_cpu()) {
    label.unknown.insert(label.unknown.end(), {"expiry_cpu_ms", "expiry_cpu_share"});
  }
  if (notifications) return label;
  std::ranges::remove_copy_if(ColumnId::all(), std::back_inserter(label.unknown),
                              is_known_without_notifications);
  label.unknown_in_series.insert(label.unknown_in_series.end(),
                                 {"stale_keys", "stale_bytes", "reclaimed_lazy", "reclaimed_active"});
  return label;
}

Measurement::Outcome Measurement::run(bool notifications) const {
  const PolicyConfig& policy = scenario_.policies.front();
  Played played;
  {
    const Interruptions interruptions;
    ServerProcess process{server_.path(), server_.options(policy.settings)};
    try {
      played = play_live(scenario_, policy, process, notifications);
    } catch (const ConnectionLost& error) {
      fail("lost the server during the measurement ({}): {}", error.what(), process.fate());
    }
  }
  const std::vector<std::string>& groups = scenario_.group_names;
  return {{real_label(notifications), played.results, notifications ? groups : std::vector<std::string>{}},
          {{policy.label, 1, {}, policy.type->name, scenario_.seed}, simulate(scenario_, policy), groups},
          doubts_about_measurement(played, notifications)};
}

}  // namespace ttlsim
