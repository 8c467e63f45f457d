#pragma once

#include <limits>
#include <string>
#include <vector>

#include "engine/metrics/results.hpp"
#include "workload/group.hpp"

namespace ttlsim {

inline constexpr double kForever = std::numeric_limits<double>::infinity();
/// Fewer small keys than this cannot move the figures of the whole run.
inline constexpr double kFewRequests = 1000;

/// A stretch of time, in seconds, of which the window must contain some part.
struct Episode {
  std::string what;
  double from;
  double to;
  double period = 0;             ///< 0 if it comes only once.
  double requests = kForever;    ///< Or keys, in one occurrence.
  bool only_frees_keys = false;  ///< So if it is yet to come, the memory has been seen at its fullest.
};

/// Keys that a repeating batch or burst keeps in memory, at their most from `from` to `to` in its first
/// period.
struct Pulse {
  const Group* group;
  double from;
  double to;
  double period;
  double stop;
};

/// When the load of one group is at its highest, in each way that it can be.
struct Timetable {
  std::vector<Episode> episodes;
  std::vector<Pulse> pulses;
};

Timetable timetable_of(const Group& group, const Results& results);

/// The server needs a little time to react to what comes last.
double last_moment_seen(const Results& results);

/// The median of the TTLs that run out. Infinite if none does, and 0 for a date, which has an episode of its
/// own.
double typical_ttl(const Ttl& ttl);

/// The TTL of the group's keys or, if none of those run out, the TTL of its hash fields.
Ttl expiring_ttl(const Group& group);

/// A duration, for a message, that would let a run see this moment and what follows from it.
std::string duration_to_see(double moment);

}  // namespace ttlsim
