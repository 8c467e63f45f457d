#pragma once

#include "workload/group.hpp"

namespace ttlsim {

/// About how many of a group's keys are resident at its fullest, which a burst, a batch or a step in its TTL
/// can put far above its mean. With `expiring` false, only a request removes a key.
double peak_keys(const Group& group, Time duration, bool expiring);

}  // namespace ttlsim
