#include "workload/steady_state.hpp"

namespace ttlsim {
namespace {

constexpr double kForEver = 1e15;

/// Requests a second for one key, by what they do to it.
struct KeyRates {
  double creating = 0;
  double renewing = 0;
  double deleting = 0;

  double cutting() const { return renewing + deleting; }
};

KeyRates rates_of(const Group& group, double share, double writes, double reads, double deletes) {
  return {share * (writes + (group.set_on_miss ? reads : 0)),
          share * (writes + (group.refresh_on_hit ? reads : 0)), share * deletes};
}

KeyRates settled_rates(const Group& group, double share) {
  return rates_of(group, share, settled_rate(group.writes), settled_rate(group.reads),
                  settled_rate(group.deletes));
}

/// The mean length of a spell with this TTL.
double spell_length(double ttl, double cut_rate) {
  return cut_rate > 0 ? -std::expm1(-cut_rate * ttl) / cut_rate : std::min(ttl, kForEver);
}

double mean_spell(const std::vector<Ttl::Atom>& atoms, double cut_rate) {
  double mean = 0;
  for (const auto& [share, seconds] : atoms) mean += share * spell_length(seconds, cut_rate);
  return mean;
}

double live_chance(const Group& group, const KeyRates& rates, double spell) {
  if (rates.creating <= 0) return 0;
  const double absence = 1 / rates.creating + to_seconds(group.refill_delay);
  const double ends_in_absence = std::max(1 - spell * rates.renewing, 0.0);
  return spell / (spell + ends_in_absence * absence);
}

}  // namespace

SteadyState::SteadyState(const Group& group, Seed seed)
    : group_{group}, random_{seed}, atoms_{group.ttl.atoms()} {
  const double fresh_keys = settled_rate(group.writes) * mean_spell(atoms_, 0);
  blocks_ = group.keys > 0
                ? rank_blocks(group.keys, group.zipf, group.ranks_per_key)
                : std::vector<RankBlock>{{0, static_cast<std::uint64_t>(std::llround(fresh_keys)), 0}};
}

bool SteadyState::enter_next_block() {
  if (next_block_ == blocks_.size()) return false;
  const RankBlock& block = blocks_[next_block_++];
  const KeyRates rates = settled_rates(group_, block.share_each);
  cut_rate_ = rates.cutting();
  cumulative_time_.clear();
  double spell = 0;
  for (const auto& [share, seconds] : atoms_)
    cumulative_time_.push_back(spell += share * spell_length(seconds, cut_rate_));
  live_chance_ = group_.keys > 0 ? live_chance(group_, rates, spell) : 1;
  number_ = static_cast<double>(block.first) - 1;
  block_end_ = static_cast<double>(block.first + block.count);
  return true;
}

std::optional<SteadyState::LiveKey> SteadyState::next() {
  do {
    if (live_chance_ <= 0) continue;
    // The absent keys before the next live one are a geometric number, so none needs a draw of its own.
    number_ +=
        1 + (live_chance_ < 1 ? std::floor(std::log1p(-random_.unit()) / std::log1p(-live_chance_)) : 0);
    if (number_ < block_end_) return draw_spell(static_cast<std::uint64_t>(number_));
  } while (enter_next_block());
  return std::nullopt;
}

SteadyState::LiveKey SteadyState::draw_spell(std::uint64_t number) {
  const auto atom = std::ranges::lower_bound(cumulative_time_, random_.unit() * cumulative_time_.back());
  const double ttl = atoms_[static_cast<std::size_t>(atom - cumulative_time_.begin())].seconds;
  // The age is exponential at the rate of cuts, truncated at the TTL.
  const double part = random_.unit() * spell_length(ttl, cut_rate_);
  const double age = cut_rate_ > 0 ? -std::log1p(-part * cut_rate_) / cut_rate_ : part;
  return {number, age, ttl - age};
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
    if (group.preload_steady) keys = settled_rate(group.writes) * mean_spell(atoms, 0);
    for (Ttl::Atom& atom : atoms) atom.seconds = std::min(atom.seconds, seconds);
    if (!expiring) return keys + writes * seconds;
    return group.preload_steady ? std::max(keys, writes * mean_spell(atoms, 0))
                                : keys + writes * mean_spell(atoms, 0);
  }
  // A small population is not worth the sums.
  if (group.keys < 1'000'000) return static_cast<double>(group.keys);
  for (const RankBlock& block : rank_blocks(group.keys, group.zipf, group.ranks_per_key)) {
    const KeyRates rates = rates_of(group, block.share_each, writes, reads, mean_rate(group.deletes));
    const double live = live_chance(group, rates, mean_spell(atoms, rates.cutting()));
    double written = -std::expm1(-rates.creating * seconds);
    if (group.preload_steady) written = std::max(written, live);
    keys += static_cast<double>(block.count) * (expiring ? std::min(written, live) : written);
  }
  return std::min(keys, static_cast<double>(group.keys));
}

}  // namespace ttlsim
