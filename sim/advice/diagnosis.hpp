#pragma once

#include "report/table.hpp"
#include "scenario/scenario.hpp"

namespace ttlsim {

/// Sentences to print under the table, from the runs' own counters: which limit keeps each policy's stale
/// keys in memory and which setting lifts it, what harm they do, and what would mislead. `columns` has one
/// entry per policy.
std::vector<std::string> diagnose(std::span<const PolicyChoice> policies,
                                  std::span<const TableColumn> columns);

}  // namespace ttlsim
