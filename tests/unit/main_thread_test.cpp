#include "harness.hpp"

namespace ttlsim {
namespace {

TEST(MainThread, TheCycleAndScanShareOneCore) {
  const char* json = R"({"duration": 1.6, "warmup": 1, "workload": {"a": {"preload": 400000, "ttl": {"at": 1}}},
                         "settings": {"scan_rate": 1000, "scan_count": 1000, "delete_cost": "4us", "hz": 100}})";
  for (const char* policy : {"redis-7.4", "combined"}) {
    const Figures run = figures_of(json, policy);
    EXPECT_GT(run.value("expiry_cpu_share"), 0.1) << policy;
    EXPECT_TRUE(within(0.02, run.value("expiry_cpu_share") + run.value("scan_cpu_share"), 1)) << policy;
  }
}

}  // namespace
}  // namespace ttlsim
