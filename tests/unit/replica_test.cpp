#include "harness.hpp"

namespace ttlsim {
namespace {

TEST(ReplicaReads, LeaveStaleKeysToThePrimarysShareOfReads) {
  const Figures run = figures_of(R"({"duration": 21, "workload": {"a": {"keys": 20000, "preload": 20000,
      "reads": 20000, "replica_reads": "60%", "ttl": 1}}})",
                                 "lazy-only");
  EXPECT_TRUE(within(0.03, run.value("residency_mean_s"), 1 / 0.4));
  EXPECT_TRUE(within(0.03, run.value("stale_reads"), 20'000 / 0.4));
}

TEST(ReplicaReads, StillRefillAndRefreshOnThePrimary) {
  for (const char* delay : {"0", "200ms"}) {
    const auto with_share = [&](const char* share) {
      return figures_of(R"({"duration": 20, "workload": {"a": {"keys": 2000, "reads": 1000, "ttl": 2,
                            "on_miss": "set", "on_hit": "refresh"}}})",
                        "lazy-only",
                        {fmt::format("workload.a.refill_delay={}", delay),
                         fmt::format("workload.a.replica_reads={}", share)});
    };
    const Figures primary = with_share("0");
    const Figures replica = with_share("100%");
    EXPECT_EQ(replica["hits"], primary["hits"]);
    EXPECT_EQ(replica["requests"], primary["requests"]);
    EXPECT_EQ(replica["became_stale"], primary["became_stale"]);
    EXPECT_TRUE(within(0.03, replica.value("reclaimed_lazy"), primary.value("reclaimed_lazy")));
  }
}

TEST(ReplicaReads, ChangeNothingThatThePrimaryDoes) {
  constexpr auto kTight = R"({"duration": 30, "workload": {"a": {"keys": 20000, "zipf": 0.7, "writes": 2000,
      "ttl": {"uniform": [1, 20]}, "replica_reads": 1}}})";
  const std::vector<std::pair<std::string, std::vector<std::string>>> servers{
      {"redis-7.4", {"settings.maxmemory=1mb", "settings.maxmemory_policy=allkeys-lru"}},
      {"memcached", {"settings.maxmemory=1mb"}},
      {"timer-wheel", {}}};
  for (auto [policy, sets] : servers) {
    const Figures unread = figures_of(kTight, policy, sets);
    sets.emplace_back("workload.a.reads=3000");
    const Figures read = figures_of(kTight, policy, sets);
    EXPECT_GT(read.value("hits"), 10'000);
    for (const ColumnId column :
         {ColumnId{"stale_keys_mean"}, ColumnId{"evicted"}, ColumnId{"expiry_cpu_ms"}})
      EXPECT_EQ(read[column], unread[column]) << policy << " " << column->name;
  }
}

}  // namespace
}  // namespace ttlsim
