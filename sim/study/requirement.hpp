#pragma once

#include <string>
#include <vector>

#include "scenario/scenario.hpp"
#include "study/report/verdict.hpp"

namespace ttlsim {

/// A limit on a figure of a run or of one of its groups or families, such as orders.residency_p99_s<=30s.
class Requirement {
 public:
  static Requirement parse(const std::string& text);

  const Bound& bound() const { return bound_; }
  /// None for removed_within_TIME, which is read from the survival curve.
  std::optional<ColumnId> column() const { return column_; }
  /// The group that it names, or all the groups of the family that it names; none if it is on the whole run.
  /// It refuses a name that the scenario lacks.
  std::vector<std::size_t> groups_in(const Scenario& scenario) const;

  /// Compares the figure with the limit, and asks no more.
  Finding compare(const Scenario& scenario, const Results& results) const;
  /// The same, but the outcome is "cannot tell" where a doubt or the scale could change it.
  Finding judge(const Scenario& scenario, const PolicyConfig& policy, const Results& results) const;
  /// Whether it is on a longest pause, wait or residency that is not far enough below the limit for a scaled
  /// run to tell.
  bool needs_full_size(const Scenario& scenario, const PolicyConfig& policy, const Results& results) const;

 private:
  /// Keys that are still resident at the end can leave only the least that a figure may be.
  struct Reading {
    Figure value;
    bool at_least = false;
  };

  Reading read(const Scenario& scenario, const Results& results) const;
  std::optional<std::string> blur(const Scenario& scenario, const PolicyConfig& policy,
                                  const Results& results, double value) const;

  Bound bound_;
  std::optional<ColumnId> column_;
  double within_seconds_ = 0;
};

}  // namespace ttlsim
