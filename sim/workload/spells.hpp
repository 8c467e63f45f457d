#pragma once

#include <vector>

#include "workload/group.hpp"

// A key's life is a chain of spells. A spell starts when the key gets a TTL, and ends with that TTL, or
// sooner with a write, a refresh or a delete. At constant rates, renewal theory then gives the chance that
// the key is live, and the age and the TTL of the spell that it is in.

namespace ttlsim {

/// Requests a second for one key, by what they do to it.
struct KeyRates {
  /// For a key that gets this share of these requests.
  KeyRates(const Group& group, double share, double writes, double reads, double deletes)
      : creating{share * (writes + (group.set_on_miss ? reads : 0))},
        renewing{share * (writes + (group.refresh_on_hit ? reads : 0))},
        deleting{share * deletes} {}

  double cutting() const { return renewing + deleting; }

  double creating;
  double renewing;
  double deleting;
};

/// The mean length of a spell with this TTL.
inline double spell_length(double ttl, double cut_rate) {
  constexpr double kForEver = 1e15;
  return cut_rate > 0 ? -std::expm1(-cut_rate * ttl) / cut_rate : std::min(ttl, kForEver);
}

inline double mean_spell(const std::vector<Ttl::Atom>& atoms, double cut_rate) {
  double mean = 0;
  for (const auto& [share, seconds] : atoms) mean += share * spell_length(seconds, cut_rate);
  return mean;
}

inline double live_chance(const Group& group, const KeyRates& rates, double spell) {
  if (rates.creating <= 0) return 0;
  const double absence = 1 / rates.creating + to_seconds(group.refill_delay);
  const double ends_in_absence = std::max(1 - spell * rates.renewing, 0.0);
  return spell / (spell + ends_in_absence * absence);
}

/// The TTL of a spell that began before time 0, in seconds; infinite for none.
inline double draw_past_ttl(const Ttl& ttl, Random& random) {
  Request write;
  ttl.apply(write, random);
  return write.deadline == kNoDeadline ? std::numeric_limits<double>::infinity()
                                       : static_cast<double>(write.deadline) / 1000;
}

}  // namespace ttlsim
