#pragma once

#include "core/doubt.hpp"
#include "engine/metrics/results.hpp"
#include "scenario/scenario.hpp"

namespace ttlsim {

/// A doubt for each group whose own peak, step, batch, growth or mass expiry is outside the measured window.
Doubts missed_load(const Scenario& scenario, const Results& results);

}  // namespace ttlsim
