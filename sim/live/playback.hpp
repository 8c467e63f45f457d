#pragma once

#include "live/server_process.hpp"
#include "scenario/scenario.hpp"

namespace ttlsim {

/// Plays a workload in wall-clock time on a server that is set up as `policy` but for maxmemory, which
/// must allow for the empty server's own memory and is set here.
Results play_live(const Scenario& scenario, const PolicyChoice& policy, ServerProcess& server);

}  // namespace ttlsim
