#pragma once

#include "scenario/scenario.hpp"

namespace ttlsim {

/// About how much memory a run will take. It refuses a run that is past a limit, or that would not fit.
double check_size(const Scenario& scenario, const PolicyChoice& policy);
/// How many runs of this size may go at once.
std::size_t jobs_that_fit(std::size_t wanted, double bytes_per_run);

}  // namespace ttlsim
