#include "engine/server/eviction.hpp"

#include <array>

#include "core/text.hpp"
#include "engine/server/server_settings.hpp"

namespace ttlsim {
namespace {

using Score = Evictor::Score;

struct EvictionRule {
  std::string_view name;
  Score score;
  Table table;
};

constexpr auto kEvictionRules = std::to_array<EvictionRule>({
    {"noeviction", Score::None, Table::Main},
    {"allkeys-lru", Score::Idle, Table::Main},
    {"volatile-lru", Score::Idle, Table::Ttl},
    {"allkeys-lfu", Score::Rarity, Table::Main},
    {"volatile-lfu", Score::Rarity, Table::Ttl},
    {"allkeys-random", Score::Random, Table::Main},
    {"volatile-random", Score::Random, Table::Ttl},
    {"volatile-ttl", Score::Deadline, Table::Ttl},
});

constexpr Time kMinute = 60 * kSecond;
// An LFU stamp is a minute above an 8-bit counter.
constexpr std::uint32_t kFirstCount = 5;
constexpr std::uint32_t kTopCount = 255;

const EvictionRule& rule_of(const Settings& settings) {
  return *find_named(kEvictionRules, settings[setting::kMaxmemoryPolicy]);
}

}  // namespace

std::vector<std::string> eviction_rule_names() { return names_of(kEvictionRules); }

bool Evictor::wanted(const Settings& settings) {
  return settings.has(setting::kMaxmemoryPolicy) && settings[setting::kMaxmemory] > 0;
}

bool Evictor::uses_tags(const Settings& settings) {
  return wanted(settings) &&
         (rule_of(settings).score == Score::Idle || rule_of(settings).score == Score::Rarity);
}

bool Evictor::counts_uses(const Settings& settings) {
  return wanted(settings) && rule_of(settings).score == Score::Rarity;
}

Evictor::Evictor(Host& host)
    : keys_{host.keys()},
      meter_{host.meter()},
      events_{host.events()},
      score_{rule_of(host.settings()).score},
      table_{rule_of(host.settings()).table},
      samples_{host.settings()[setting::kMaxmemorySamples]},
      lfu_log_factor_{static_cast<double>(host.settings()[setting::kLfuLogFactor])},
      lfu_decay_minutes_{static_cast<std::uint32_t>(host.settings()[setting::kLfuDecayTime])},
      random_{host.seed() / "eviction"},
      counter_draws_{host.seed() / "lfu"} {
  if (uses_tags(host.settings())) keys_.observe(*this);
}

void Evictor::on_insert(KeyRef key) {
  key.stamp() = score_ == Score::Idle ? now_in(kSecond) : now_in(kMinute) << 8 | kFirstCount;
}

void Evictor::on_hit(KeyRef key) {
  if (score_ == Score::Idle) {
    key.stamp() = now_in(kSecond);
    return;
  }
  std::uint32_t counter = decayed_counter(key.stamp());
  const double odds = (std::max(counter, kFirstCount) - kFirstCount) * lfu_log_factor_ + 1;
  if (counter < kTopCount && counter_draws_.unit() * odds < 1) ++counter;
  key.stamp() = now_in(kMinute) << 8 | counter;
}

void Evictor::on_update(KeyRef key, const StoredKey& /*before*/, bool new_value) {
  // A read that refreshes its key has been counted once already.
  if (new_value || score_ == Score::Idle) on_hit(key);
}

std::uint32_t Evictor::decayed_counter(std::uint32_t tag) const {
  const std::uint32_t counter = tag & kTopCount;
  if (lfu_decay_minutes_ == 0) return counter;
  return counter - std::min(counter, (now_in(kMinute) - (tag >> 8)) / lfu_decay_minutes_);
}

inline std::int64_t Evictor::score_of(KeyRef key) const {
  if (score_ == Score::Deadline) return -key->deadline;
  return score_ == Score::Idle ? now_in(kSecond) - key.stamp() : kTopCount - decayed_counter(key.stamp());
}

bool Evictor::has_candidates(std::uint16_t db) const { return keys_.tables(db, table_).keys() > 0; }

bool Evictor::evict() {
  const auto usable = [this](std::uint16_t db) { return has_candidates(db); };
  meter_.job(purpose::kEviction, Lane::Rounds, [&] {
    while (score_ != Score::None && keys_.headroom() < 0 &&
           std::ranges::any_of(keys_.used_databases(), usable))
      keys_.remove(score_ == Score::Random ? draw_victim() : best_of_pool(), Cause::Evicted);
  });
  // Neighbouring buckets lie far apart in the store, so the next sample is fetched while other requests run.
  if (!found_.empty() && score_ != Score::Random)
    keys_.tables(keys_.used_databases().front(), table_).prefetch_sample(random_, samples_);

  return keys_.headroom() >= 0;
}

KeyRef Evictor::draw_victim() {
  const std::vector<std::uint16_t>& databases = keys_.used_databases();
  while (true) {
    const std::uint16_t db = databases[++next_database_ % databases.size()];
    std::int64_t probes = 0;
    if (!has_candidates(db)) continue;
    const KeyRef victim = keys_.tables(db, table_).draw(random_, found_, probes);
    meter_.charge(&Costs::bucket, probes);
    meter_.charge(&Costs::examine);
    return victim;
  }
}

KeyRef Evictor::best_of_pool() {
  while (true) {
    for (const std::uint16_t db : keys_.used_databases()) {
      if (!has_candidates(db)) continue;
      keys_.tables(db, table_).sample(random_, samples_, found_);
      for (const KeyRef key : found_) pool_.offer(score_of(key), key);
      meter_.charge(&Costs::examine, std::ssize(found_));
    }
    // Scores date from sampling, and a candidate may have gone since.
    while (!pool_.empty()) {
      const KeyId best = pool_.take_best();
      const KeyRef key = keys_.find(best.db, best.key);
      if (key && (table_ == Table::Main || key->has_ttl())) return key;
    }
  }
}

}  // namespace ttlsim
