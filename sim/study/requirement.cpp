#include "study/requirement.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "study/doubts.hpp"
#include "study/later_mass_expiry.hpp"
#include "study/scale_limit.hpp"
#include "study/settling.hpp"

namespace ttlsim {
namespace {

constexpr std::string_view kRemovedWithin = "removed_within_";
/// A scaled figure may be off by about this share.
constexpr double kScaledError = 0.03;
/// These are the worst of their kind, and a scaled run has fewer cases to find it among.
constexpr auto kExtremes = std::to_array<ColumnId>({"residency_max_s", "pause_max_ms", "wait_max_ms"});
constexpr double kExtremesMargin = 4;
/// A scaled run gives only a lower bound on this, which `needs_full_size` sees to.
constexpr ColumnId kWorstTenSeconds{"wait_p99_worst_10s_ms"};

/// Whether the requirement is breached whatever the truth behind the doubt.
bool breach_stands(const Doubt& doubt, const Bound& bound) {
  return doubt.cause == Doubt::Cause::Unsettled ? bound.at_most : doubt.cause != Doubt::Cause::Model;
}

KeyFigures sum_of(const std::vector<std::size_t>& groups, const Results& results) {
  KeyFigures sum;
  for (const std::size_t index : groups) {
    const KeyFigures& group = results.groups[index];
    sum.counts += group.counts;
    for (const auto mean : {&KeyFigures::keys_mean, &KeyFigures::ttl_keys_mean, &KeyFigures::used_bytes_mean,
                            &KeyFigures::stale_keys_mean, &KeyFigures::stale_bytes_mean,
                            &KeyFigures::fields_mean, &KeyFigures::stale_fields_mean})
      sum.*mean += group.*mean;
    sum.survival += group.survival;
    sum.climbing = sum.climbing || group.climbing;
  }
  return sum;
}

}  // namespace

Requirement Requirement::parse(const std::string& text) {
  Requirement requirement;
  Bound& bound = requirement.bound_ = Bound::parse(text);
  if (bound.name.starts_with(kRemovedWithin)) {
    requirement.within_seconds_ = parse_seconds(bound.name.substr(kRemovedWithin.size())).value_or(-1);
    if (requirement.within_seconds_ < 0)
      refuse("--require {}: a time must follow {}, like 'removed_within_30s>=99%'", quote(text),
             kRemovedWithin);
    bound.read_limit(Column::Unit::Share);
    return requirement;
  }
  const std::optional<ColumnId> column = requirement.column_ = ColumnId::named(bound.name);
  if (!column) {
    std::vector<std::string> known = names_of(column_table::kAll);
    known.emplace_back("removed_within_30s");
    refuse("--require: {} is not a column of summary.csv; {}", quote(bound.name), suggest(bound.name, known));
  }
  if (!bound.group.empty() && (*column)->of_keys == nullptr)
    refuse("--require {}: only the whole run has {}; leave the group out", quote(text), bound.name);
  bound.read_limit((*column)->unit);
  return requirement;
}

std::vector<std::size_t> Requirement::groups_in(const Scenario& scenario) const {
  if (bound_.group.empty()) return {};
  for (const std::vector<std::string>* names : {&scenario.group_names, &scenario.group_titles}) {
    if (const auto found = std::ranges::find(*names, bound_.group); found != names->end())
      return {static_cast<std::size_t>(found - names->begin())};
  }
  std::vector<std::size_t> groups;
  for (std::size_t i = 0; i < scenario.groups.size(); ++i) {
    if (scenario.groups[i].family == bound_.group) groups.push_back(i);
  }
  if (groups.empty()) {
    refuse("--require {}: the scenario has no group {}; {}", quote(bound_.text), quote(bound_.group),
           suggest(bound_.group, scenario.group_titles));
  }
  return groups;
}

Requirement::Reading Requirement::read(const Scenario& scenario, const Results& results) const {
  const bool group = !bound_.group.empty();
  const KeyFigures keys = sum_of(groups_in(scenario), results);
  if (column_) {
    const Figures figures = group ? Figures{keys} : Figures{results};
    const Figure least = figures.lower_bound(*column_);
    return {least ? least : figures[*column_], least.has_value()};
  }
  const Survival& curve = (group ? keys : results.total).survival;
  if (curve.steps.empty()) return {};
  const auto later = std::ranges::upper_bound(curve.steps, within_seconds_, {}, &SurvivalStep::seconds);
  return {later == curve.steps.begin() ? 0 : 1 - std::prev(later)->survival,
          curve.longest_is_censored && curve.longest < within_seconds_};
}

Finding Requirement::compare(const Scenario& scenario, const Results& results) const {
  const auto [value, at_least] = read(scenario, results);
  if (!value)
    return {
        "",
        bound_,
        Outcome::CannotTell,
        {},
        "-",
        fmt::format("nothing happened after the warm-up from which to compute {}", printable(bound_.name))};
  const bool holds = bound_.holds_for(*value);
  Finding finding{"", bound_, holds ? Outcome::Met : Outcome::Breached, value,
                  (at_least ? "> " : "") + show_figure(bound_.unit, *value)};
  if (at_least && holds == bound_.at_most && column_ != kWorstTenSeconds) {
    finding.outcome = Outcome::CannotTell;
    finding.reason =
        "some stale keys were still in memory at the end, so the true figure is higher than this; lengthen "
        "the duration";
  }
  return finding;
}

std::optional<std::string> Requirement::blur(const Scenario& scenario, const PolicyConfig& policy,
                                             const Results& results, double value) const {
  if (results.scale == 1) return std::nullopt;
  ScaleLimit limit;
  for (const std::size_t group : groups_in(scenario))
    limit.lower_to(observed_limit(scenario, policy, results, group));
  if (limit.scale() < results.scale)
    return fmt::format("at scale {}, {}; use --scale {}", results.scale, limit.reason, limit.scale());
  const double size = bound_.unit == Column::Unit::Share ? std::min(value, 1 - value) : value;
  if (std::abs(value - bound_.limit) >= kScaledError * size) return std::nullopt;
  return fmt::format("the figure is too close to the limit for a run at scale {} to decide; use --scale 1",
                     results.scale);
}

bool Requirement::needs_full_size(const Scenario& scenario, const PolicyConfig& policy,
                                  const Results& results) const {
  const Finding finding = compare(scenario, results);
  if (results.scale == 1 || finding.outcome != Outcome::Met) return false;
  if (std::ranges::count(kExtremes, column_) == 0) return column_ == kWorstTenSeconds;
  // The worst may come from any group, however small.
  for (std::size_t group = 0; group < results.groups.size(); ++group) {
    const bool expires = !results.groups[group].survival.steps.empty();
    if (expires && observed_limit(scenario, policy, results, group).scale() < results.scale) return true;
  }
  return !bound_.holds_for(kExtremesMargin * finding.value.value());
}

Finding Requirement::judge(const Scenario& scenario, const PolicyConfig& policy,
                           const Results& results) const {
  Finding finding = compare(scenario, results);
  finding.subject = policy.label;
  std::optional<std::string> doubt;
  const Topic topic = column_ ? topic_of(*column_) : Topic::Staleness;
  const std::vector<std::size_t> groups = groups_in(scenario);
  for (const Doubt& candidate : doubts_of(scenario, results)) {
    const auto affected = [&](std::size_t group) {
      return affects(candidate, topic, scenario.group_names[group]);
    };
    if (doubt || (!affects(candidate, topic) && std::ranges::none_of(groups, affected))) continue;
    // A limit on the refusals themselves has counted them.
    if (candidate.cause == Doubt::Cause::Overflow && column_ == ColumnId{"writes_refused"} &&
        finding.value > 0)
      continue;
    if (finding.outcome != Outcome::Breached || !breach_stands(candidate, bound_)) doubt = candidate.reason;
  }
  if (!doubt && finding.outcome != Outcome::CannotTell)
    doubt = blur(scenario, policy, results, finding.value.value());
  if (!doubt && finding.outcome == Outcome::Met && bound_.at_most && column_ &&
      (*column_)->of_keys != nullptr && !bound_.holds_for(finding.value.value() * dilution(results))) {
    doubt =
        "stale keys were still building up after the warm-up, which lowers the figure; lengthen the warm-up";
  }
  const bool is_stale_peak =
      topic == Topic::Staleness && column_ && (*column_)->name.find("peak") != std::string_view::npos;
  if (!doubt && finding.outcome == Outcome::Met && bound_.at_most && (topic == Topic::Waits || is_stale_peak))
    doubt = later_mass_expiry(scenario, results);
  if (!doubt) return finding;
  finding.outcome = Outcome::CannotTell;
  finding.reason = *doubt;
  return finding;
}

}  // namespace ttlsim
