#pragma once

#include <memory>

#include "workload/group.hpp"
#include "workload/source.hpp"

namespace ttlsim {

/// The requests of a workload's groups, merged. `groups` must outlive the source; `names` may be null.
std::unique_ptr<Source> synthetic_source(const std::vector<Group>& groups, Time duration, Seed seed,
                                         KeyNames* names);

}  // namespace ttlsim
