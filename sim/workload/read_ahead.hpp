#pragma once

#include <memory>

#include "workload/source.hpp"

namespace ttlsim {

/// The same requests, made ahead on a thread of their own. A failure comes out where it would have without.
///
/// The source's requests must not point into it, and it must not wait on a pipe, as the thread is joined at
/// the end.
std::unique_ptr<Source> read_ahead(std::unique_ptr<Source> source);

}  // namespace ttlsim
