#pragma once

#include "scenario/scenario.hpp"
#include "study/report/columns.hpp"

namespace ttlsim {

/// About how many units of work the simulator does in a second. One unit is one generated request.
inline constexpr double kWorkPerSecond = 15e6;

/// What it takes to simulate a scenario under a policy at full size, warm-up included. The figures of a run
/// of it, if there is one, add what the scenario cannot tell: a trace's requests, and the keys examined.
double work_of(const Scenario& scenario, const PolicyConfig& policy, const Figures& run = {});

}  // namespace ttlsim
