#include "engine/server/eviction_pool.hpp"

#include <map>

#include "harness.hpp"

namespace ttlsim {
namespace {

TEST(EvictionPool, AgreesWithASortedMapOfTheSixteenBest) {
  Random random{Seed{1, 1}};
  KeyStore store{0, {}};
  EvictionPool pool;
  std::map<std::pair<std::int64_t, int>, Key> naive;  // By score, and then latest first.
  for (int turn = 0; turn < 5000; ++turn) {
    const auto score = static_cast<std::int64_t>(random.below(8)) + turn / 50;
    const Key key = key_of(turn);
    pool.offer(score, store.insert({key}));
    naive.emplace(std::pair{score, -turn}, key);
    if (naive.size() > 16) naive.erase(naive.begin());
    for (; !naive.empty() && random.below(3) == 0; naive.erase(std::prev(naive.end())))
      ASSERT_EQ(pool.take_best().key, naive.rbegin()->second) << turn;
    ASSERT_EQ(pool.empty(), naive.empty());
  }
}

}  // namespace
}  // namespace ttlsim
