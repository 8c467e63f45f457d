#pragma once

#include "advice/fitted_workload.hpp"
#include "metrics/results.hpp"

namespace ttlsim {

/// A fitted workload and the model's run of it.
struct Solution {
  FittedWorkload fit;
  double shrink;  ///< What keys and times were divided by for that run.
  std::vector<std::string> group_names;
  Results results;
};

/// INFO's figures beside the model's, a verdict, and the assumptions.
std::string import_report(const Observation& seen, const Solution& solution);

}  // namespace ttlsim
