#pragma once

#include <string>
#include <vector>

#include "workload/arrivals.hpp"
#include "workload/distribution.hpp"

namespace ttlsim {

/// A share of a group's fresh keys is read once, this long after being written.
struct LaterRead {
  double share = 1;
  Distribution delay;
};

/// Keys that are used alike. docs/scenarios.md describes the fields.
struct Group {
  std::string name;
  std::uint64_t keys = 0;  ///< 0 if each write makes a new key.
  double zipf = 0;
  Rate writes;
  Rate reads;
  Rate deletes;
  std::vector<LaterRead> later_reads;
  bool set_on_miss = false;
  bool refresh_on_hit = false;
  Time refill_delay = 0;
  Ttl ttl;
  std::uint32_t key_size = 0;
  Distribution value_size;
  std::uint64_t preload = 0;
  bool preload_steady = false;
  Time start = 0;
  Time stop = kNever;
  std::uint16_t db = 0;
};

inline constexpr double kLargestValue = 0x1p29;

}  // namespace ttlsim
