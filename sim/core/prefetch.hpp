#pragma once

namespace ttlsim {

/// Starts to bring memory into the cache.
inline void prefetch_line(const void* address) {
  __builtin_prefetch(address);
  // Without a side effect, GCC takes a function that only prefetches for a no-op and deletes its calls.
  asm volatile("");
}

}  // namespace ttlsim
