#include "harness.hpp"

namespace ttlsim {
namespace {

TEST(MainThread, TheCycleAndScanShareOneCore) {
  const char* json =
      R"({"duration": 1.6, "warmup": 1, "workload": {"a": {"preload": 400000, "ttl": {"at": 1}}},
                         "settings": {"scan_rate": 1000, "scan_count": 1000, "delete_cost": "4us", "hz": 100}})";
  for (const char* policy : {"redis-7.4", "combined"}) {
    const Figures run = figures_of(json, policy);
    EXPECT_GT(run.value("expiry_cpu_share"), 0.1) << policy;
    EXPECT_TRUE(within(0.02, run.value("expiry_cpu_share") + run.value("scan_cpu_share"), 1)) << policy;
  }
}

TEST(MainThread, ScanPaysForWhatItDeletes) {
  const char* json = R"({"duration": 2, "workload": {"a": {"preload": 20000, "ttl": {"at": 1}}},
                         "settings": {"scan_rate": 100, "scan_count": 1000}})";
  for (const std::string policy : {"lazy-only", "redis-7.4"}) {
    std::vector<std::string> sets{"settings.scan_key_cost=0", "settings.scan_call_cost=0",
                                  "settings.delete_cost=5us"};
    if (policy != "lazy-only") sets.insert(sets.end(), {"settings.active=false", "settings.bucket_cost=0"});
    EXPECT_EQ(results_of(json, policy, sets).effort.scan_cpu, 20'000 * (5 * kMicrosecond)) << policy;
  }
}

}  // namespace
}  // namespace ttlsim
