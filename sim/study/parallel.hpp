#pragma once

#include <atomic>
#include <cstddef>
#include <functional>

namespace ttlsim {

/// Calls `work` for each index on up to `jobs` threads. The first exception sets `stop`, which long work
/// should poll, and is thrown again once all threads have ended.
void in_parallel(std::size_t count, std::size_t jobs,
                 const std::function<void(std::size_t, const std::atomic<bool>& stop)>& work);

}  // namespace ttlsim
