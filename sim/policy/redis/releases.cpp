// The Redis and Valkey releases, each a row of data. A release's table rules and memory formula are in
// the layout of the same name.

#include <array>

#include "policy/redis/expire_cycle.hpp"
#include "policy/scan_sweeper.hpp"

namespace ttlsim {
namespace {

using Walk = CycleRules::Walk;

constexpr CycleRules kRandomDraws{.walk = Walk::RandomDraws};
constexpr CycleRules kIndexCursor{.walk = Walk::IndexOrder};
constexpr CycleRules kScanCursor{.walk = Walk::PositionOrder};
constexpr CycleRules kOneLap{
    .walk = Walk::PositionOrder, .stops_at_wrap = true, .empty_databases_take_turns = false};
constexpr CycleRules kOneLapInclusive{.walk = Walk::PositionOrder,
                                      .stops_at_wrap = true,
                                      .empty_databases_take_turns = false,
                                      .removes_at_deadline = true};
constexpr CycleRules kWideLap{.walk = Walk::PositionOrder,
                              .steps_per_key = 10,
                              .stops_at_wrap = true,
                              .empty_databases_take_turns = false};

struct Release {
  const char* name;
  const char* summary;
  CycleRules cycle;
  Costs costs;  ///< docs/accuracy.md says how they were measured.
  bool has_effort;
  bool stores_past_deadlines;
};

constexpr auto kReleases = std::to_array<Release>({
    {"redis-5.0",
     "Redis 2.8 to 5.0: random buckets, 20 keys a batch",
     kRandomDraws,
     {10'000, 20, 100, 2050},
     false,
     false},
    {"redis-6.2",
     "Redis 6: a cursor over buckets in index order",
     kIndexCursor,
     {10'000, 20, 100, 1750},
     true,
     true},
    {"redis-7.0",
     "Redis 7.0: as 6.2, with fairer eviction samples",
     kIndexCursor,
     {14'000, 20, 100, 970},
     true,
     true},
    {"redis-7.2",
     "Redis and Valkey 7.2: the cursor follows SCAN's order",
     kScanCursor,
     {26'000, 20, 100, 1420},
     true,
     true},
    {"redis-7.4",
     "Redis 7.4, 8.0 and Valkey 8.0: at most one lap a cycle",
     kOneLap,
     {35'000, 20, 100, 1780},
     true,
     true},
    {"redis-8.8",
     "Redis 8.2 to 8.8: as 7.4, in less memory",
     kOneLapInclusive,
     {35'000, 20, 100, 1240},
     true,
     false},
    {"valkey-9.1",
     "Valkey 8.1 to 9.1: a cursor over buckets of 7 keys",
     kWideLap,
     {18'000, 20, 100, 900},
     true,
     false},
});

Fields release_settings(const Release& release) {
  Fields own{{"hz", Kind::Integer, "10", "Active cycles a second", 1, 500}};
  if (release.has_effort) {
    own.push_back({"active_expire_effort", Kind::Integer, "1",
                   "Larger batches, fewer stale keys tolerated, more time a cycle", 1, 10});
  }
  const Fields timer{
      {"tick_delay", Kind::Duration, "600us", "How late the machine wakes the server for a tick", 0, 1}};
  return own + switch_settings() + server_settings(release.name) + scan_settings() +
         cost_settings(release.costs) + timer;
}

}  // namespace

void add_redis_models(std::vector<Model>& models) {
  for (const Release& release : kReleases) {
    models.push_back({.name = release.name,
                      .summary = release.summary,
                      .settings = release_settings(release),
                      .make =
                          [&release](const Context& context) {
                            return std::make_unique<ExpireCycle>(context, release.cycle);
                          },
                      .own_layout = release.name,
                      .precision = {.early = release.cycle.removes_at_deadline ? 1 : 0},
                      .ticks_tables = true,
                      .stores_past_deadlines = release.stores_past_deadlines});
  }
}

}  // namespace ttlsim
