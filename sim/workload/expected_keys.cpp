#include "workload/past_requests.hpp"
#include "workload/popularity.hpp"
#include "workload/spells.hpp"
#include "workload/steady_state.hpp"

namespace ttlsim {
namespace {

double fresh_keys_at_start(const Group& group, const std::vector<Ttl::Atom>& atoms) {
  double keys = 0;
  for (const RateTerm& term : group.writes) {
    if (term.settled_rate() == 0) continue;
    const PastRequests past{term};
    for (const auto& [share, seconds] : atoms) keys += share * past.count_within(seconds) / (1 + term.swing);
  }
  return keys;
}

}  // namespace

double requests_due_at_start(const Group& group) {
  if (!group.preload_steady) return 0;
  double due = settled_rate(group.reads) * to_seconds(group.refill_delay);
  for (const LaterRead& read : group.later_reads)
    due += read.share * fresh_keys_at_start(group, Ttl{read.delay}.atoms());
  return due;
}

double expected_keys(const Group& group, Time duration, bool expiring) {
  const Time stop = std::min(group.stop, duration);
  const double seconds = to_seconds(std::max<Time>(stop - group.start, 1));
  const auto mean_rate = [&](const Rate& rate) {
    return expected_requests(rate, group.start, stop) / seconds;
  };
  const double writes = mean_rate(group.writes);
  const double reads = mean_rate(group.reads);
  std::vector<Ttl::Atom> atoms = group.ttl.atoms();

  auto keys = static_cast<double>(group.preload);
  if (group.keys == 0) {
    if (group.preload_steady) keys = fresh_keys_at_start(group, atoms);
    for (Ttl::Atom& atom : atoms) atom.seconds = std::min(atom.seconds, seconds);
    if (!expiring) return keys + writes * seconds;
    return group.preload_steady ? std::max(keys, writes * mean_spell(atoms, 0))
                                : keys + writes * mean_spell(atoms, 0);
  }
  // A small population is not worth the sums.
  if (group.keys < 1'000'000) return static_cast<double>(group.keys);
  for (const RankBlock& block : rank_blocks(group.keys, group.zipf, group.ranks_per_key)) {
    const KeyRates rates{group, block.share_each, writes, reads, mean_rate(group.deletes)};
    const double live = live_chance(group, rates, mean_spell(atoms, rates.cutting()));
    double written = -std::expm1(-rates.creating * seconds);
    if (group.preload_steady) written = std::max(written, live);
    keys += static_cast<double>(block.count) * (expiring ? std::min(written, live) : written);
  }
  return std::min(keys, static_cast<double>(group.keys));
}

}  // namespace ttlsim
