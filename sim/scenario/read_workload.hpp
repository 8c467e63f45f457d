#pragma once

#include "scenario/json.hpp"
#include "scenario/scenario.hpp"

namespace ttlsim {

/// Reads the workload, script or trace of a validated document into a scenario that has its times and
/// policies already, and checks the fields against each other.
void read_workload(const Node& document, Scenario& scenario);

}  // namespace ttlsim
