#include "core/text.hpp"
#include "harness.hpp"

namespace ttlsim {
namespace {

Figures script(const std::vector<std::string>& lines, const std::string& policy = "lazy-only") {
  return figures_of(fmt::format(R"({{"duration": 100, "epoch": 1000, "script": {}}})", Json(lines).dump()),
                    policy);
}

/// Whether k can be read at this time, after these commands.
bool readable(const char* time, std::vector<std::string> lines) {
  const double before = script(lines).value("hits");
  lines.push_back(fmt::format("{} GET k", time));
  return script(lines).value("hits") > before;
}

/// k's deadline after these commands is exactly this second.
bool expires_at(int second, const std::vector<std::string>& lines) {
  return readable(fmt::format("{}.0009s", second).c_str(), lines) &&
         !readable(fmt::format("{}.001s", second).c_str(), lines);
}

TEST(Commands, SetStatesItsDeadlineInFourWays) {
  for (const char* option : {"EX 9", "px 9000", "EXAT 1010", "PXAT 1010000"}) {
    EXPECT_TRUE(expires_at(10, {fmt::format("1s SET k v {}", option)})) << option;
  }
  EXPECT_TRUE(expires_at(10, {"1s SETEX k 9 v"}));
  EXPECT_FALSE(readable("1s", {"0s SET k v", "1s SET k v EXAT 5"}));
}

TEST(Commands, OnlyAPlainWriteOrPersistClearsTheDeadline) {
  for (const char* clears : {"SET k w", "MSET j v k w", "GETSET k w", "PERSIST k", "GETEX k PERSIST"}) {
    EXPECT_TRUE(readable("99s", {"0s SET k v EX 10", fmt::format("1s {}", clears)})) << clears;
  }
  for (const char* keeps :
       {"SET k w KEEPTTL", "INCR k", "HSET k f v", "LPUSH k v", "SADD k v", "GETEX k", "SET k w NX"}) {
    EXPECT_TRUE(expires_at(10, {"0s SET k v EX 10", fmt::format("1s {}", keeps)})) << keeps;
  }
}

TEST(Commands, ExpireObeysItsConditions) {
  const std::map<std::string, int> deadlines{{"20 NX", 10}, {"20 XX", 20}, {"20 GT", 20},
                                             {"5 GT", 10},  {"5 LT", 5},   {"20 LT", 10}};
  for (const auto& [arguments, second] : deadlines) {
    EXPECT_TRUE(expires_at(second, {"0s SET k v EX 10", "0s EXPIRE k " + arguments})) << arguments;
  }
  EXPECT_TRUE(readable("99s", {"0s SET k v", "0s EXPIRE k 5 GT"}));
  EXPECT_TRUE(expires_at(5, {"0s SET k v", "0s EXPIRE k 5 LT"}));
  EXPECT_FALSE(readable("0s", {"0s SET k v", "0s EXPIRE k 0"}));
}

TEST(Commands, AStaleKeyCountsAsMissing) {
  EXPECT_TRUE(readable("99s", {"0s SET k v EX 1", "2s SET k w KEEPTTL"}));
  EXPECT_TRUE(readable("3s", {"0s SET k v EX 1", "2s SET k w NX"}));
  for (const char* command : {"SET k w XX", "EXPIRE k 50", "PERSIST k", "DEL k", "GET k"}) {
    const std::vector<std::string> lines{"0s SET k v EX 1", fmt::format("3s {}", command)};
    EXPECT_FALSE(readable("4s", lines)) << command;
    EXPECT_EQ(script(lines)["reclaimed_lazy"], 1) << command;
    EXPECT_EQ(script(lines)["residency_max_s"], 2) << command;
  }
}

TEST(Commands, MoveAndRemoveKeys) {
  EXPECT_TRUE(expires_at(10, {"0s SET j v EX 10", "0s SET k v", "1s RENAME j k"}));
  EXPECT_FALSE(readable("2s", {"0s SET k v", "1s GETDEL k"}));
  EXPECT_FALSE(readable("2s", {"0s SET k v", "1s UNLINK j k"}));
  EXPECT_FALSE(readable("2s", {"0s SET k v", "1s SELECT 1"}));
  EXPECT_TRUE(readable("2s", {"0s SET k v", "1s SELECT 1", "1s FLUSHDB", "1s SELECT 0"}));
  EXPECT_EQ(script({"0s SET k v EX 1", "5s FLUSHALL"})["reclaimed_other"], 1);
}

TEST(Commands, UnderActiveOnlyAReadLeavesAStaleKey) {
  const Figures run = script({"0s SET k v PX 10", "20ms GET k", "30ms GET k"}, "active-only");
  EXPECT_EQ(run["stale_reads"], 2);
  EXPECT_EQ(run["hits"], 0);
  EXPECT_EQ(run["reclaimed_active"], 1);
  EXPECT_EQ(run["residency_max_s"], 0.09);
}

TEST(Commands, AKeyThatIsNeverReclaimedStaysInTheFigures) {
  const Figures run = script({"0s SET k v EX 25"});
  EXPECT_EQ(run["residency_max_s"], 75);
  EXPECT_EQ(run["residency_censored_share"], 1);
  EXPECT_EQ(run["stale_keys_mean"], 0.75);
  EXPECT_FALSE(run["residency_p50_s"]);
}

}  // namespace
}  // namespace ttlsim
