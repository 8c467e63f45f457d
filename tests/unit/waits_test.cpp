// Waits against queueing arithmetic.

#include "harness.hpp"

namespace ttlsim {
namespace {

// Each tick takes 20 ms and does nothing else, so the thread is busy for a sixth of the time.
constexpr const char* kSlowTicks = R"({"duration": 120, "settings": {"cycle_cost": "20ms", "tick_delay": 0},
                                       "workload": {"a": {"keys": 1, "reads": 2000, "ttl": null}}})";

TEST(Waits, AreTheRestOfATickForThoseWhoMeetOne) {
  // Without requests, it tells what one would have waited.
  for (const char* reads : {"workload.a.reads=2000", "workload.a.reads=0", "workload.a.replica_reads=50%"}) {
    const Figures run = figures_of(kSlowTicks, "redis-7.4", {reads});
    EXPECT_TRUE(within(0.02, run.value("wait_mean_ms"), 10.0 / 6)) << reads;
    EXPECT_EQ(run["wait_p50_ms"], 0) << reads;
    EXPECT_TRUE(within(0.03, run.value("wait_p90_ms"), 20 * (1 - 0.1 * 6))) << reads;
    EXPECT_TRUE(within(0.02, run.value("wait_p99_ms"), 20 * (1 - 0.01 * 6))) << reads;
    EXPECT_TRUE(within(0.01, run.value("wait_max_ms"), 20)) << reads;
    EXPECT_TRUE(within(0.02, run.value("wait_p99_worst_10s_ms"), run.value("wait_p99_ms"))) << reads;
  }
}

TEST(Waits, ChangeNothingElseByBeingRecorded) {
  const char* json =
      R"({"duration": 20, "settings": {"maxmemory": "1mb", "maxmemory_policy": "allkeys-lru", "scan_rate": 9},
                         "workload": {"a": {"writes": 2000, "ttl": 2}}})";
  const Figures with = figures_of(json, "redis-7.4");
  const Figures without = figures_of(json, "redis-7.4", {"settings.record_waits=false"});
  EXPECT_EQ(with["stale_bytes_mean"], without["stale_bytes_mean"]);
  EXPECT_GT(with.value("wait_max_ms"), 0);
  EXPECT_EQ(without["wait_max_ms"], std::nullopt);
}

// Real servers with a backlog and a request every 5 ms: the least wait was 1.05 ms, and the median 1.2
// to 1.3.
TEST(Waits, OnAQuietServerIncludeTheFastCycleThatTheRequestStarts) {
  const char* json = R"({"duration": 2.5, "warmup": 1.5, "settings": {"delete_cost": "3us"}, "workload": {
      "dead": {"preload": 300000, "ttl": {"at": 1}},
      "probe": {"keys": 1, "reads": {"batches": {"count": 1, "every": "5ms"}}, "ttl": null}}})";
  for (const char* reads : {"seed=1", "workload.probe.reads=0"}) {
    const double median = figures_of(json, "redis-7.4", {reads}).value("wait_p50_ms");
    EXPECT_TRUE(median >= 1 && median < 2.1) << reads << ": " << median;
  }
}

TEST(Waits, OfTheWorstTenSecondsShowWhatADaysPercentileHides) {
  const char* json = R"({"duration": "1h", "sample_every": "10m", "workload": {
      "dead": {"preload": 300000, "ttl": {"at": "25m"}}, "probe": {"keys": 1, "reads": 100, "ttl": null}}})";
  const Results results = results_of(json, "redis-7.4");
  const Figures run{results};
  EXPECT_LT(run.value("wait_p99_ms"), 0.1);
  EXPECT_GT(run.value("wait_p99_worst_10s_ms"), 10);
  for (const Sample& sample : results.samples)
    EXPECT_EQ(sample.longest_wait > 20 * kMillisecond, sample.time == 1800 * kSecond) << sample.time;
}

TEST(Waits, CountALargeFreeThatAReadSetsOff) {
  const char* json = R"({"duration": 3, "settings": {"active": false, "free_cost": "1us"}, "workload": {
      "a": {"preload": 1, "ttl": 1, "type": "zset", "elements": 65536, "value_size": 8, "read_after": {"delay": 2}}}})";
  EXPECT_TRUE(within(0.001, figures_of(json, "redis-7.4").value("wait_max_ms"), 65.536));
  EXPECT_EQ(figures_of(json, "redis-7.4", {"settings.lazyfree_lazy_expire=true"})["wait_max_ms"], 0);
}

// A lone client of a real server waited two rounds of 0.5 ms a command, while a large excess was evicted.
TEST(Waits, ForEvictionAreARoundOrTwoHoweverMuchMustGo) {
  const char* json =
      R"({"duration": 2, "warmup": 0.9, "settings": {"maxmemory": "12mb", "maxmemory_policy": "allkeys-lru"},
      "workload": {"small": {"preload": 60000, "ttl": null}, "probe": {"keys": 1, "reads": 5000, "ttl": null},
                   "huge": {"writes": {"batches": {"count": 1, "every": 9, "first": 1}}, "ttl": null, "value_size": "10mb"}}})";
  const Figures run = figures_of(json, "redis-7.4");
  EXPECT_GT(run.value("evicted"), 40'000);
  EXPECT_GT(run.value("wait_p99_ms"), 0.5);
  EXPECT_LT(run.value("wait_max_ms"), 2.2);
}

}  // namespace
}  // namespace ttlsim
