#pragma once

#include <optional>

#include "workload/group.hpp"
#include "workload/popularity.hpp"

namespace ttlsim {

/// The live keys of a group whose traffic has gone on for ever, one at a time.
///
/// A key's life is a chain of spells. A spell starts when the key gets a TTL, and ends with that TTL, or
/// sooner with a write, a refresh or a delete. Renewal theory then gives the chance that the key is live,
/// and the age and the TTL of the spell that it is in.
class SteadyState {
 public:
  struct LiveKey {
    std::uint64_t number;
    double age;        ///< Seconds since its spell began.
    double remaining;  ///< Infinite if it has no TTL.
  };

  SteadyState(const Group& group, Seed seed);
  std::optional<LiveKey> next();

 private:
  bool enter_next_block();
  LiveKey draw_spell(std::uint64_t number);

  const Group& group_;
  Random random_;
  std::vector<Ttl::Atom> atoms_;
  std::vector<RankBlock> blocks_;
  std::size_t next_block_ = 0;
  double number_ = -1;
  double block_end_ = 0;
  double live_chance_ = 0;
  double cut_rate_ = 0;
  std::vector<double> cumulative_time_;  ///< By atom: how much of a key's live time is under that TTL.
};

/// About how many of a group's keys are resident at most during a run. With `expiring` false, only a
/// request removes a key.
double expected_keys(const Group& group, Time duration, bool expiring);

}  // namespace ttlsim
