#include "advice/changes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "policies/common_settings.hpp"
#include "scenario/json.hpp"

namespace ttlsim {
namespace {

// Each has a period of its own in whole milliseconds. Below 10 a server's other upkeep suffers.
constexpr auto kHzSteps =
    std::to_array<double>({10, 12, 15, 20, 25, 30, 40, 50, 62, 76, 100, 125, 166, 200, 250, 333, 500});
// A call takes a millisecond or two, so one connection cannot be relied on to go faster.
constexpr auto kScanRates =
    std::to_array<double>({1, 1.5, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300});
constexpr auto kJitterSeconds = std::to_array<double>({10, 60, 300, 900, 3600, 14'400});
// A call of this size blocks other clients for about a millisecond.
constexpr std::int64_t kCountPerCall = 1000;
/// A group matters if it has this share of the stale keys or of their bytes.
constexpr double kShareThatMatters = 0.2;
/// Lifetimes within this factor of each other are similar.
constexpr double kSimilarLifetimes = 4;

/// A group's part of the stale keys, or of their bytes if that is more.
double stale_share(const RunFigures& run, std::size_t group) {
  const auto share = [&](ColumnId column) {
    return run.groups[group].value(column) / std::max(run.total.value(column), 1.0);
  };
  return std::max(share("stale_keys_mean"), share("stale_bytes_mean"));
}

/// How long a group's keys live before they expire, renewals included, as a share of the measured time.
double mean_lifetime(const Figures& group) {
  return (group.value("ttl_keys_mean") - group.value("stale_keys_mean")) /
         std::max(group.value("became_stale"), 1e-9);
}

bool has_deadlines(const Group& group) { return group.ttl.base.form != Distribution::Form::Never; }

bool frees_collections(const Scenario& scenario) {
  return std::ranges::any_of(scenario.groups, [](const Group& group) {
    constexpr double kMostPartsFreedAtOnce = 64;
    const Distribution& elements = group.elements;
    return has_deadlines(group) &&
           (elements.form != Distribution::Form::Fixed || elements.a > kMostPartsFreedAtOnce);
  });
}

bool comes_due_together(const Group& group) {
  const auto surges = [](const RateTerm& term) {
    return term.form != RateTerm::Form::Cycle && term.steps.size() != 1;
  };
  return group.ttl.base.shares_deadlines() || (group.preload > 0 && !group.preload_steady) ||
         std::ranges::any_of(group.writes, surges) || group.stop != kNever;
}

template <Kind kKind>
std::vector<Change> step_to(Settings settings, const Setting<kKind>& setting,
                            typename Setting<kKind>::Type value) {
  if (settings[setting] == value) return {};
  settings.set(setting, value);
  return {{settings}};
}

/// The lowest rung that reaches `wanted`, or else the highest, if that is above `today`.
template <typename Height>
std::vector<Change> rung_for(const Ladder& ladder, Height height, double wanted, double today) {
  if (ladder.rungs.empty()) return {};
  const auto rung =
      std::min(std::ranges::lower_bound(ladder.rungs, wanted, {}, height), ladder.rungs.end() - 1);
  return height(*rung) > today ? std::vector{*rung} : std::vector<Change>{};
}

Parameters changed_settings(const PolicyConfig& today, const Settings& then) {
  Parameters changed = today.type->settings;
  std::erase_if(changed, [&](const Parameter& parameter) {
    const Value* value = then.find(parameter);
    return value == nullptr || *value == *today.settings.find(parameter);
  });
  return changed;
}

std::string typed_seconds(double seconds) {
  if (seconds >= 3600) return fmt::format("{}h", seconds / 3600);
  return seconds >= 60 ? fmt::format("{}m", seconds / 60) : fmt::format("{}s", seconds);
}

}  // namespace

std::string typed_value(const Value& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

std::string group_title(const Scenario& scenario, std::size_t group) {
  return quote(scenario.group_titles[group]);
}

Parameters knobs_of(const PolicyConfig& policy) {
  const PolicyType& type = *policy.type;
  if (type.origin == Origin::Reference) return {};
  Parameters knobs{setting::kScanRate, setting::kScanCount, setting::kScanDb};
  if (type.origin == Origin::Server) {
    knobs = Parameters{setting::kHz, setting::kEffort} + knobs + Parameters{setting::kLazyfreeLazyExpire};
  } else if (const Parameter* main = find_named(type.settings, type.main_setting.name)) {
    knobs.insert(knobs.begin(), *main);
  }
  std::erase_if(knobs, [&](const Parameter& knob) { return policy.settings.find(knob) == nullptr; });
  return knobs;
}

Scenario Change::applied_to(Scenario scenario) const {
  for (const std::size_t group : moved_groups()) scenario.groups[group].db = move.value().db;
  if (jitter) {
    Ttl& ttl = scenario.groups[jitter->group].ttl;
    ttl = {.base = ttl.base, .jitter_seconds = jitter->seconds, .jitter_lengthens = true};
  }
  scenario.policies.front().settings = settings;
  return scenario;
}

std::vector<std::string> Change::assignments(const Scenario& today) const {
  std::vector<std::string> all;
  for (const std::size_t group : moved_groups())
    all.push_back(fmt::format("workload.{}.db={}", today.group_names[group], move.value().db));
  if (jitter)
    all.push_back(fmt::format("workload.{}.ttl_jitter=+{}", today.group_names[jitter->group],
                              typed_seconds(jitter->seconds)));
  for (const Parameter& parameter : changed_settings(today.policies.front(), settings))
    all.push_back(fmt::format("settings.{}={}", parameter.name, typed_value(*settings.find(parameter))));
  return all;
}

std::vector<std::string> Change::in_words(const Scenario& today) const {
  std::vector<std::string> all;
  if (move) {
    std::string names;
    for (const std::size_t group : move->groups)
      names += (names.empty()                  ? ""
                : group == move->groups.back() ? " and "
                                               : ", ") +
               group_title(today, group);
    all.push_back(fmt::format("move {} to a separate database (number {})", names, move->db));
  }
  if (jitter)
    all.push_back(fmt::format("add a random 0 to {} to each TTL of {}", typed_seconds(jitter->seconds),
                              group_title(today, jitter->group)));
  bool changes_scan = false;
  for (const Parameter& parameter : changed_settings(today.policies.front(), settings)) {
    const Value& value = *settings.find(parameter);
    const std::string name = parameter.role == Role::Directive ? with_dashes(parameter.name) : parameter.name;
    if (find_named(scan_settings(), parameter.name) != nullptr) {
      changes_scan = true;
    } else if (parameter.kind == Kind::Flag) {
      all.push_back(fmt::format("turn {} {}", name, std::get<bool>(value) ? "on" : "off"));
    } else {
      const bool rises = value > *today.policies.front().settings.find(parameter);
      all.push_back(fmt::format("{} {} to {}{}",
                                parameter.kind == Kind::Choice ? "set"
                                : rises                        ? "raise"
                                                               : "lower",
                                name, typed_value(value), parameter.kind == Kind::Duration ? " s" : ""));
    }
  }
  if (!changes_scan) return all;
  const double rate = settings[setting::kScanRate];
  all.push_back(rate == 0 ? "stop the background SCAN"
                          : fmt::format("run a background SCAN of database {} (COUNT {}, {} a second)",
                                        settings[setting::kScanDb], settings[setting::kScanCount],
                                        rate == 1 ? "once" : fmt::format("{} times", rate)));
  return all;
}

Candidates::Candidates(const Scenario& scenario, const Leeway& leeway, const RunFigures& today,
                       std::span<const std::size_t> watched)
    : scenario_{scenario}, policy_{scenario.policies.front()}, leeway_{leeway}, today_{today} {
  std::vector<double> shares;
  shares.reserve(scenario.groups.size());
  for (std::size_t group = 0; group < scenario.groups.size(); ++group)
    shares.push_back(stale_share(today, group));
  for (std::size_t group = 0; group < shares.size(); ++group) {
    if (shares[group] >= std::min(kShareThatMatters, std::ranges::max(shares)) && shares[group] > 0) {
      groups_.push_back(group);
    } else if (std::ranges::count(watched, group) > 0) {
      groups_.insert(groups_.begin(), group);
    }
  }
}

/// No background SCAN, the least background work, and large values freed off the main thread, as far as these
/// can be set.
Change Candidates::gentlest(Change base) const {
  if (can_set(setting::kScanRate)) base.settings.set(setting::kScanRate, 0);
  if (can_set(setting::kLazyfreeLazyExpire) && frees_collections(scenario_))
    base.settings.set(setting::kLazyfreeLazyExpire, true);
  return rising_work(base).rungs.front();
}

Ladder Candidates::rising_work(const Change& base) const {
  Ladder ladder{Ladder::Kind::Settings, {}};
  if (!can_set(setting::kHz)) {
    const MainSetting& main = policy_.type->main_setting;
    const Parameter* knob = find_named(knobs_, main.name);
    if (knob == nullptr || !leeway_.allows(main.name) || main.name == setting::kEffort.name)
      return {Ladder::Kind::Settings, {base}};
    for (const std::string& value : main.values)
      ladder.rungs.emplace_back(base).settings.set(
          *knob, checked_value(parse_json_or_text(value), *knob, main.name));
    return ladder;
  }
  for (const double hz : kHzSteps) {
    Change rung = base;
    rung.settings.set(setting::kHz, hz);
    // With many clients dynamic_hz doubles a low hz, so that 15 can run faster than 20.
    if (hz_in_force(rung.settings) != hz) continue;
    if (hz == hz_in_force(policy_.settings)) rung.settings.set(setting::kHz, policy_.settings[setting::kHz]);
    ladder.rungs.push_back(std::move(rung));
  }
  return ladder;
}

Ladder Candidates::rising_scan(Change base, std::int64_t db) const {
  base.settings.set(setting::kScanDb, db);
  if (can_set(setting::kScanCount)) base.settings.set(setting::kScanCount, kCountPerCall);
  Ladder ladder{Ladder::Kind::Scan, {}};
  for (const double rate : kScanRates) ladder.rungs.emplace_back(base).settings.set(setting::kScanRate, rate);
  return ladder;
}

std::vector<std::int64_t> Candidates::databases_to_scan(const Change& base) const {
  if (!can_set(setting::kScanRate)) return {};
  if (!can_set(setting::kScanDb) || groups_.empty()) return {base.settings[setting::kScanDb]};
  if (base.move) return {base.move->db};
  std::vector<std::int64_t> databases;
  for (const std::size_t group : groups_) {
    const std::int64_t db = scenario_.groups[group].db;
    if (std::ranges::count(databases, db) == 0) databases.push_back(db);
  }
  return databases;
}

std::vector<Ladder> Candidates::ladders(const Change& base) const {
  const auto efforts = can_set(setting::kEffort) ? static_cast<std::int64_t>(setting::kEffort.max) : 1;
  Change plain = gentlest(base);
  std::vector<Ladder> ladders;
  for (std::int64_t effort = 1; effort <= efforts; ++effort) {
    if (efforts > 1) plain.settings.set(setting::kEffort, effort);
    ladders.push_back(rising_work(plain));
    if (effort != 1 && effort != efforts) continue;
    for (const std::int64_t db : databases_to_scan(base)) ladders.push_back(rising_scan(plain, db));
  }
  return ladders;
}

std::vector<Change> Candidates::moves() const {
  const std::vector<Group>& groups = scenario_.groups;
  std::uint16_t empty = 1;
  while (std::ranges::count(groups, empty, &Group::db) > 0) ++empty;
  if (!leeway_.allows_moves() || empty >= databases_of(policy_.settings)) return {};
  std::vector<Change> moves;
  for (const std::size_t group : groups_) {
    Change move{policy_.settings, Change::Move{{}, empty}};
    bool leaves_some = false;
    for (std::size_t other = 0; other < groups.size(); ++other) {
      if (groups[other].db != groups[group].db) continue;
      // Each group that moves is work for the application, so one with hardly any stale keys stays.
      if (other == group ||
          (stale_share(today_, other) >= stale_share(today_, group) / 20 &&
           today_.groups[other].value("became_stale") > 0 &&
           mean_lifetime(today_.groups[other]) <= kSimilarLifetimes * mean_lifetime(today_.groups[group]))) {
        move.move->groups.push_back(other);
      } else {
        leaves_some = true;
      }
    }
    if (!leaves_some) move.move->groups = {group};
    const bool has_neighbours = std::ranges::count(groups, groups[group].db, &Group::db) > 1;
    if (has_neighbours && std::ranges::count(moves, move) == 0) moves.push_back(std::move(move));
  }
  return moves;
}

std::vector<Change> Candidates::more_work() const {
  const Ladder ladder = rising_work({policy_.settings});
  if (!can_set(setting::kHz))
    return ladder.rungs.back().settings == policy_.settings ? std::vector<Change>{}
                                                            : std::vector{ladder.rungs.back()};
  const auto pace = [](const Change& change) { return hz_in_force(change.settings); };
  return rung_for(ladder, pace, 10 * hz_in_force(policy_.settings), hz_in_force(policy_.settings));
}

std::vector<Change> Candidates::effort_of(std::int64_t effort) const {
  if (!can_set(setting::kEffort)) return {};
  return step_to(policy_.settings, setting::kEffort, effort);
}

std::vector<Change> Candidates::scan_of_at_least(double keys_a_second) const {
  const Change today{policy_.settings};
  const std::vector<std::int64_t> databases = databases_to_scan(today);
  if (databases.empty()) return {};
  const auto pace = [](const Change& change) {
    return change.settings[setting::kScanRate] * static_cast<double>(change.settings[setting::kScanCount]);
  };
  return rung_for(rising_scan(today, databases.front()), pace, keys_a_second, pace(today));
}

std::vector<Change> Candidates::no_scan() const {
  if (!can_set(setting::kScanRate)) return {};
  return step_to(policy_.settings, setting::kScanRate, 0);
}

std::vector<Change> Candidates::lazy_freeing() const {
  if (!can_set(setting::kLazyfreeLazyExpire) || !frees_collections(scenario_)) return {};
  return step_to(policy_.settings, setting::kLazyfreeLazyExpire, true);
}

std::vector<Change> Candidates::jitters() const {
  constexpr double kTimesTheBacklog = 10;
  constexpr double kFewestKeys = 10;
  std::vector<double> expiries;
  expiries.reserve(scenario_.groups.size());
  for (std::size_t group = 0; group < scenario_.groups.size(); ++group)
    expiries.push_back(
        comes_due_together(scenario_.groups[group]) ? today_.groups[group].value("became_stale") : 0);
  const auto most = std::ranges::max_element(expiries);
  if (most == expiries.end() || *most < kFewestKeys) return {};
  const auto group = static_cast<std::size_t>(most - expiries.begin());
  const double own = scenario_.groups[group].ttl.jitter_seconds;
  // Jitter itself lengthens residency, which then says nothing of a backlog.
  const double least = own > 0 ? 3 * own : kTimesTheBacklog * today_.groups[group].value("residency_p90_s");
  std::vector<Change> changes;
  for (const double seconds : kJitterSeconds) {
    if (seconds >= std::min(least, kJitterSeconds.back()) && seconds > own)
      changes.push_back({.settings = policy_.settings, .jitter = Change::Jitter{group, seconds}});
  }
  return changes;
}

}  // namespace ttlsim
