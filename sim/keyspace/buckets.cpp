#include "keyspace/buckets.hpp"

namespace ttlsim {
namespace {

std::uint64_t reverse_bits(std::uint64_t bits) {
  bits = ((bits >> 1) & 0x5555555555555555) | ((bits & 0x5555555555555555) << 1);
  bits = ((bits >> 2) & 0x3333333333333333) | ((bits & 0x3333333333333333) << 2);
  bits = ((bits >> 4) & 0x0f0f0f0f0f0f0f0f) | ((bits & 0x0f0f0f0f0f0f0f0f) << 4);
  return __builtin_bswap64(bits);
}

}  // namespace

Buckets::Buckets(const Keyspace& keys, std::uint16_t db, Table table)
    : database_{*keys.database(db)},
      shape_{table == Table::Main ? database_.tables.main() : database_.tables.ttl()},
      with_lasting_{table == Table::Main && database_.lasting.size() > 0},
      bits_{shape_.bits()},
      within_{kNoKey >> bits_} {}

Key Buckets::start_of_index(std::uint64_t index) const { return reverse_bits(index) & ~within_; }

void Buckets::prefetch(Key position) const {
  database_.expiring.prefetch(position & ~within_);
  if (with_lasting_) database_.lasting.prefetch(position & ~within_);
}

void Buckets::gather(Key position, std::vector<KeyRef>& into) const {
  const auto before = std::ssize(into);
  const auto append = [&](KeyRef key) {
    into.push_back(key);
    return true;
  };
  database_.expiring.for_each<KeyStore::kShortStride>(position & ~within_, position | within_, append);
  if (!with_lasting_) return;
  database_.lasting.for_each<KeyStore::kShortStride>(position & ~within_, position | within_, append);
  // The order within a bucket must not favour either store.
  std::sort(into.begin() + before, into.end(), [](KeyRef a, KeyRef b) { return a->key < b->key; });
}

std::int64_t Buckets::sweep(Key& cursor, std::int64_t want, std::int64_t most_steps,
                            std::vector<KeyRef>& into) const {
  const auto bucket_of = [&](Key position) {
    return static_cast<std::int64_t>((position >> 1) >> (63 - bits_));
  };
  const Key first = cursor & ~within_;
  const auto steps = static_cast<Key>(std::min(most_steps, count() - bucket_of(first)));
  Key last = first + steps * (within_ + 1) - 1;
  if (with_lasting_) {
    const auto enough = std::ssize(into) + want;
    for (cursor = first; std::ssize(into) < enough && (cursor | within_) < last; cursor = after(cursor)) {
      gather(cursor, into);
    }
    if (std::ssize(into) < enough)
      gather(last, into);
    else
      last = cursor - 1;
  } else {
    // One store can be read straight through, with no work for its empty buckets.
    database_.expiring.for_each(first, last, [&](KeyRef key) {
      if (key->key > last) return false;
      into.push_back(key);
      if (--want == 0) last = key->key | within_;
      return true;
    });
  }
  cursor = last + 1;
  return bucket_of(last) - bucket_of(first) + 1;
}

KeyRef Buckets::draw(Random& random, std::vector<KeyRef>& scratch, std::int64_t& probes) const {
  for (scratch.clear(); scratch.empty(); ++probes) gather(random(), scratch);
  return scratch[random.below(scratch.size())];
}

}  // namespace ttlsim
