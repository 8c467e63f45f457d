#pragma once

#include <optional>
#include <string>

#include "core/time.hpp"

namespace ttlsim {

/// What the rest of a scenario says about its script or trace.
struct Replay {
  std::optional<Time> duration = {};
  std::optional<Millis> epoch = {};
  std::size_t databases = 1;          ///< The fewest that any server to be fed has.
  std::string database_advice = {};   ///< Which server that is, and what to do if more are needed.
  bool for_cluster = false;           ///< Some server to be fed is a cluster node.
  std::string field_ttl_advice = {};  ///< Which servers have no field TTLs. Empty if all have them.
};

}  // namespace ttlsim
