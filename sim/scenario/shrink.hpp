#pragma once

#include "scenario/scenario.hpp"

namespace ttlsim {

/// The same server with 1/`scale` of the keys, whose workload goes by `scale` times as fast.
///
/// Request rates, the cycle and the machine are left alone. So each cycle meets the same share of stale keys
/// as at full size, and does the same work, and there are 1/`scale` as many of them. docs/scaling.md has the
/// law and its limits. The scenario must have groups, and `scale` must be a power of two.
Scenario shrunk(Scenario scenario, std::int64_t scale);
PolicyConfig shrunk(PolicyConfig policy, std::int64_t scale);

}  // namespace ttlsim
