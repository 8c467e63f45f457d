#include "study/gate.hpp"

#include <fmt/core.h>

namespace ttlsim {
namespace {

bool is_reference(const PolicyConfig& policy) { return policy.type->origin == Origin::Reference; }

/// The worst replicate speaks for them all. If only chance put it past the limit, nothing can be said.
Finding over_replicates(const std::vector<Finding>& replicates) {
  const auto badness = [](const Finding& finding) {
    return std::pair{finding.outcome, (finding.bound.at_most ? 1 : -1) * finding.value.value_or(0)};
  };
  Finding worst = std::ranges::max(replicates, {}, badness);
  double mean = 0;
  for (const Finding& finding : replicates)
    mean += finding.value.value_or(0) / static_cast<double>(replicates.size());
  const auto met = std::ranges::count(replicates, Outcome::Met, &Finding::outcome);
  if (worst.outcome == Outcome::Breached && met > 0 && worst.bound.holds_for(mean)) {
    worst.outcome = Outcome::CannotTell;
    worst.reason =
        fmt::format("the mean meets the limit, but only {} of {} replicates do", met, replicates.size());
  }
  return worst;
}

}  // namespace

Gate::Gate(const Study& study, std::vector<Requirement> requirements)
    : study_{study}, requirements_{std::move(requirements)} {
  for (const Requirement& requirement : requirements_) requirement.groups_in(study.first_point());
}

void Gate::judge(std::size_t run, const Study::Point& point, const PolicyConfig& policy,
                 const Results& results) {
  const Scenario& scenario = point.scenario;
  // A reference policy, such as "ideal", is judged only if nothing else is there.
  if (is_reference(policy) && !std::ranges::all_of(scenario.policies, is_reference)) return;
  for (std::size_t i = 0; i < requirements_.size(); ++i) {
    Finding finding = requirements_[i].judge(scenario, policy, results);
    if (finding.outcome == Outcome::Met && requirements_[i].needs_full_size(scenario, policy, results)) {
      finding.outcome = Outcome::CannotTell;
      finding.reason = fmt::format("a run at scale {} may miss the worst case; use --scale 1", results.scale);
    }
    for (std::size_t axis = 0; axis < point.cells.size(); ++axis)
      finding.subject += fmt::format(", {}={}", study_.axes()[axis].name, point.cells[axis]);
    std::vector<Finding>& replicates = findings_[{run / scenario.replicates, i}];
    replicates.resize(scenario.replicates);
    replicates[run % scenario.replicates] = std::move(finding);
  }
}

Verdict Gate::verdict() const {
  Verdict verdict;
  for (const auto& [place, replicates] : findings_) verdict.findings.push_back(over_replicates(replicates));
  return verdict;
}

}  // namespace ttlsim
