#include "engine/keyspace/buckets.hpp"

#include <span>
#include <utility>

namespace ttlsim {

Buckets::Buckets(const Stores& stores, const TableShape& shape, Table table)
    : stores_{stores},
      shape_{shape},
      with_lasting_{table == Table::Main && stores_.lasting.size() > 0},
      bits_{shape_.bits()},
      within_{kNoKey >> bits_} {}

Key Buckets::start_of_index(std::uint64_t index) const { return reverse_bits(index) & ~within_; }

[[gnu::always_inline]] inline void Buckets::prefetch(Key position) const {
  stores_.expiring.prefetch(position & ~within_);
  if (with_lasting_) stores_.lasting.prefetch(position & ~within_);
}

[[gnu::always_inline]] inline std::size_t Buckets::collect(Key position, std::vector<KeyRef>& into,
                                                           std::size_t count) const {
  const std::size_t before = count;
  count = stores_.expiring.collect(position & ~within_, position | within_, into, count);
  if (!with_lasting_) return count;
  count = stores_.lasting.collect(position & ~within_, position | within_, into, count);
  // The order within a bucket must not favour either store.
  std::ranges::sort(std::span{into}.subspan(before, count - before), {}, [](KeyRef key) { return key->key; });
  return count;
}

void Buckets::gather(Key position, std::vector<KeyRef>& into) const {
  into.resize(collect(position, into, into.size()));
}

std::int64_t Buckets::sweep(Key& position, std::int64_t want, std::int64_t most_steps,
                            std::vector<KeyRef>& into) const {
  const auto bucket_of = [&](Key key) { return static_cast<std::int64_t>((key >> 1) >> (63 - bits_)); };
  const Key first = position & ~within_;
  const auto steps = static_cast<Key>(std::min(most_steps, count() - bucket_of(first)));
  Key last = first + steps * (within_ + 1) - 1;
  if (with_lasting_) {
    const auto enough = std::ssize(into) + want;
    for (position = first; std::ssize(into) < enough && (position | within_) < last;
         position = after(position)) {
      gather(position, into);
    }
    if (std::ssize(into) < enough)
      gather(last, into);
    else
      last = position - 1;
  } else {
    // One store can be read straight through, with no work for its empty buckets.
    constexpr std::size_t kWindow = 8;
    const std::size_t enough = into.size() + static_cast<std::size_t>(want);
    std::size_t found = stores_.expiring.collect<kWindow>(first, last, into, into.size(), enough);
    if (found >= enough) {
      // The bucket of the last key that was wanted is taken whole.
      const Key reached = into[enough - 1]->key;
      last = reached | within_;
      found = stores_.expiring.collect(reached, last, into, enough - 1);
    }
    into.resize(found);
  }
  position = last + 1;
  return bucket_of(last) - bucket_of(first) + 1;
}

KeyRef Buckets::draw(Random& random, std::vector<KeyRef>& scratch, std::int64_t& probes) const {
  std::size_t found = 0;
  for (; found == 0; ++probes) found = collect(random(), scratch, 0);
  return scratch[random.below(found)];
}

std::int64_t Buckets::walk_by_index(std::uint64_t& index, std::int64_t want, std::int64_t most_steps,
                                    std::vector<KeyRef>& into) const {
  constexpr std::uint64_t kAhead = 12;
  std::size_t found = into.size();
  const std::size_t enough = found + static_cast<std::size_t>(want);
  std::int64_t steps = 0;
  for (; found < enough && steps < std::min(most_steps, count()); ++steps) {
    prefetch(start_of_index(index + kAhead));
    found = collect(start_of_index(index++), into, found);
  }
  into.resize(found);
  return steps;
}

void Buckets::sample(Random& random, std::int64_t want, std::vector<KeyRef>& into) const {
  want = std::min(want, shape_.keys());
  const std::size_t first = into.size();
  const auto kept = static_cast<std::size_t>(want);
  gather_neighbours(random, want, into);
  if (shape_.rules().samples_whole_buckets) {
    for (std::size_t i = kept; first + i < into.size(); ++i) {
      if (const std::size_t place = random.below(i + 1); place < kept) into[first + place] = into[first + i];
    }
  }
  into.resize(std::min(into.size(), first + kept));
}

/// A sample is a run of neighbouring buckets, so keys in crowded stretches are seldom offered.
void Buckets::gather_neighbours(Random& random, std::int64_t want, std::vector<KeyRef>& into) const {
  constexpr std::int64_t kStepsPerKey = 10;
  constexpr std::int64_t kShortestEmptyRun = 5;
  const auto enough = std::ssize(into) + want;
  std::uint64_t start = random();
  if (shape_.rules().storage == TableRules::Storage::Wide) {
    while (std::ssize(into) < enough) sweep(start, enough - std::ssize(into), count(), into);
    return;
  }
  std::size_t found = into.size();
  std::int64_t empty_run = 0;
  for (std::int64_t step = 0; step < kStepsPerKey * want && std::cmp_less(found, enough); ++step) {
    const std::size_t before = std::exchange(found, collect(start_of_index(start++), into, found));
    empty_run = (empty_run + 1) * static_cast<std::int64_t>(found == before);
    if (empty_run > std::max(kShortestEmptyRun - 1, want)) {
      start = random();
      empty_run = 0;
    }
  }
  into.resize(found);
}

void Buckets::prefetch_sample(Random random, std::int64_t want) const {
  constexpr std::int64_t kMostAtOnce = 16;
  constexpr std::int64_t kSpare = 5;
  const std::uint64_t start = random();
  if (shape_.rules().storage == TableRules::Storage::Wide) return prefetch(start);
  // As many buckets as most samples take at this load.
  const std::int64_t buckets =
      std::min(kMostAtOnce, kSpare + want * count() / std::max<std::int64_t>(shape_.keys(), 1));
  for (std::int64_t i = 0; i < buckets; ++i) prefetch(start_of_index(start + static_cast<std::uint64_t>(i)));
}

}  // namespace ttlsim
