#pragma once

#include <cstddef>

namespace ttlsim {

/// Cores that this process may use.
std::size_t usable_cores();

/// Bytes that this process could take when it first asked: the least of the machine's free memory,
/// its control group's limit and its own address-space limit.
std::size_t available_memory();

}  // namespace ttlsim
