#include <fmt/core.h>

#include "advice/tune.hpp"
#include "core/csv.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "policy/common_settings.hpp"
#include "report/terminal.hpp"

namespace ttlsim {
namespace {

std::string front_table(const Tuning& tuning, const std::vector<Requirement>& requirements) {
  constexpr std::size_t kMostRows = 12;
  std::vector<std::vector<std::string>> rows{{""}};
  for (const std::string& knob : tuning.knob_names)
    rows[0].push_back(knob == "active_expire_effort" ? "effort" : knob);
  rows[0].insert(rows[0].end(), {"CPU", "stale memory"});
  for (const Requirement& requirement : requirements) rows[0].emplace_back(requirement.column->name);
  const auto add = [&](const char* title, const Trial& trial) {
    std::vector<std::string>& row = rows.emplace_back(std::vector<std::string>{title});
    for (const double knob : trial.knobs) row.push_back(csv_number(knob));
    row.insert(row.end(), {show_share(trial.cpu()), show_bytes(trial.figures.value("stale_bytes_mean"))});
    for (const Requirement& requirement : requirements) row.push_back(requirement.show(trial.figures));
  };
  add("today", tuning.today);
  add(tuning.best().confirmed ? "recommended" : "nearest", tuning.best());
  const std::size_t stride = tuning.front.size() / kMostRows + 1;
  for (std::size_t i = 1; i < tuning.front.size(); i += stride)
    add(i == 1 ? "trade-off front" : "", tuning.front[i]);
  return aligned(rows, 1);
}

std::string instructions(const Tuning& tuning, const PolicyChoice& policy) {
  const Settings settings = tuning.policy_for(tuning.best(), policy).settings;
  std::string conf;
  std::string commands;
  for (const Field& knob : Fields{setting::kHz, setting::kEffort}) {
    if (settings.find(knob) == nullptr) continue;
    const std::string line =
        fmt::format("{} {:.0f}\n", with_dashes(knob.name), std::get<double>(*settings.find(knob)));
    conf += "  " + line;
    commands += "  CONFIG SET " + line;
  }
  std::string text = conf.empty() ? "" : "In redis.conf:\n" + conf + "On a running server:\n" + commands;
  if (settings.value_or(setting::kScanRate, 0) > 0) {
    text += fmt::format(
        "Keep a client running that follows the cursor of database 0, at {} calls a second:\n  SCAN <cursor> "
        "COUNT {}\n",
        csv_number(settings[setting::kScanRate]), settings[setting::kScanCount]);
    if (!conf.empty())
      text += "Hold that pace: from Redis 7.2, a slower sweeper can leave more stale keys than none.\n";
  } else if (policy.settings.value_or(setting::kScanRate, 0) > 0) {
    text += "The SCAN sweeper can stop.\n";
  }
  return text;
}

std::string canary(const Tuning& tuning) {
  const Figures& now = tuning.today.figures;
  const Figures& then = tuning.best().figures;
  std::string text = "On a canary, watch INFO: ";
  if (now["expired_stale_perc"]) {
    text += fmt::format("expired_stale_perc should go from about {:.1f} to {:.1f}, and ",
                        now.value("expired_stale_perc"), then.value("expired_stale_perc"));
  }
  return wrapped(
      text + fmt::format(
                 "the keyspace's expires from about {} to {}. The CPU shown is that of expiry and SCAN; a "
                 "higher hz also runs the server's other upkeep more often.",
                 show_count(now.value("ttl_keys_mean")), show_count(then.value("ttl_keys_mean"))),
      0);
}

std::string ideal_verdict(const Figures& ideal, const std::vector<Requirement>& requirements) {
  std::vector<std::string> failed;
  for (const Requirement& requirement : requirements) {
    // ideal has no estimate of stale keys because it has no stale keys.
    if (requirement.met_by(ideal) || requirement.column == "expired_stale_perc") continue;
    failed.push_back(fmt::format("{} (it gives {})", requirement.text(), requirement.show(ideal)));
  }
  if (ideal.value("reads") == 0 &&
      std::ranges::count(requirements, ColumnId{"hit_ratio"}, &Requirement::column) > 0) {
    return "The scenario has no reads, so it has no hit_ratio, even under ideal; add reads, or drop that "
           "requirement.";
  }
  if (!failed.empty())
    return "Even ideal, which removes each key at its deadline, would fail " + join(failed, " and ") +
           ", so expiry is not the problem.";
  return "ideal, which removes each key at its deadline, would meet the requirements, so expiry is the "
         "problem, but these knobs do not reach that far. Relax a requirement, spread the deadlines, or give "
         "short-lived keys a database of their own.";
}

}  // namespace

std::string tuning_report(const Tuning& tuning, const PolicyChoice& policy,
                          const std::vector<Requirement>& requirements) {
  std::vector<std::string> goals;
  goals.reserve(requirements.size());
  for (const Requirement& requirement : requirements) goals.push_back(requirement.text());
  std::string text = wrapped(fmt::format("{} settings of {} were tried against {}.", tuning.trials,
                                         printable(policy.label), join(goals, " and ")),
                             0);
  text += "\n" + front_table(tuning, requirements) + "\n";
  if (tuning.best().figures.value("stale_keys_climbing") > 0) {
    text += wrapped(
        "Warning: stale keys are still climbing at the end of that run; tune again with a longer duration.",
        0);
  }
  if (tuning.ideal)
    return text + wrapped("Nothing meets the requirements on every seed. " +
                              ideal_verdict(*tuning.ideal, requirements),
                          0);
  const bool unchanged = tuning.best().knobs == tuning.today.knobs;
  text += fmt::format("{}, and held on {} fresh seeds.\n\n",
                      unchanged ? "Today's settings are already the cheapest that meet the requirements"
                                : "The recommendation is the cheapest that meets the requirements",
                      kFreshSeeds);
  return text + instructions(tuning, policy) + "\n" + canary(tuning);
}

}  // namespace ttlsim
