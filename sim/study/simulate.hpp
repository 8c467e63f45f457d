#pragma once

#include <functional>

#include "core/file.hpp"
#include "scenario/scenario.hpp"
#include "server/server.hpp"

namespace ttlsim {

struct PassOptions {
  std::size_t replicate = 1;
  File* events = nullptr;
  /// Is told the share of the pass that is done, and returns whether to go on.
  std::function<bool(double)> on_progress = {};
};

struct Pass {
  std::vector<Results> results;  ///< One per policy; none if the pass was stopped.
  std::vector<std::string> notes;
};

/// Plays a scenario's requests once, to all of these policies.
Pass simulate(const Scenario& scenario, std::span<const PolicyChoice> policies, const PassOptions& options);
Results simulate(const Scenario& scenario, const PolicyChoice& policy, std::size_t replicate = 1);

RunOptions run_options(const Scenario& scenario, std::size_t replicate);

/// About how much memory a run will take. It refuses a run that is past a limit, or that would not fit.
double check_size(const Scenario& scenario, const PolicyChoice& policy);
/// How many runs of this size may go at once.
std::size_t jobs_that_fit(std::size_t wanted, double bytes_per_run);

}  // namespace ttlsim
