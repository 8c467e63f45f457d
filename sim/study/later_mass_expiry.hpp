#pragma once

#include <optional>
#include <string>

#include "engine/metrics/results.hpp"
#include "scenario/scenario.hpp"

namespace ttlsim {

/// Why the run's waits and peaks of stale memory are not the worst, if long-lived keys expire together after
/// it. This is no doubt of the run, since such keys are a sound background for all other figures.
std::optional<std::string> later_mass_expiry(const Scenario& scenario, const Results& results);

}  // namespace ttlsim
