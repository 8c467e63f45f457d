#include <filesystem>

#include "../fuzz/parsers.hpp"
#include "core/csv.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "engine/release/release.hpp"
#include "harness.hpp"
#include "study/axis.hpp"

namespace ttlsim {
namespace {

TEST(EventQueue, BreaksTiesByPhaseAndThenByTheOrderOfAdding) {
  EventQueue events;
  std::string log;
  const auto add = [&](char name, Phase phase, Time when) {
    events.schedule(events.add_timer(phase, [&log, name] { log += name; }), when);
  };
  add('e', Phase::Window, 6);
  add('d', Phase::Sample, 5);
  add('b', Phase::Background, 5);
  add('c', Phase::Background, 5);
  add('a', Phase::Sample, 4);
  events.advance_to(5, Phase::Request);
  EXPECT_EQ(log, "abc");
  events.advance_to(9, Phase::Request);
  EXPECT_EQ(log, "abcde");
  EXPECT_EQ(events.now(), 9);
}

TEST(Seeds, DoNotAddTheReplicateToTheSeed) {
  EXPECT_NE(Seed(1, 2).value(), Seed(2, 1).value());
  EXPECT_NE((Seed(1, 1) / "a" / "bc").value(), (Seed(1, 1) / "ab" / "c").value());
}

TEST(Units, FollowRedisConf) {
  EXPECT_EQ(parse_bytes("24mb"), 24 << 20);
  EXPECT_EQ(parse_bytes("24M"), 24e6);
  EXPECT_EQ(parse_seconds("5m"), 300);
  EXPECT_EQ(parse_seconds(" 250 MS "), 0.25);
  for (const char* bad : {"", "s", "1,5s", "nan", "1e999", "5 parsecs", "1h30m"})
    EXPECT_FALSE(parse_seconds(bad)) << bad;
}

TEST(Units, AreShownToThreeFigures) {
  EXPECT_EQ(show_seconds(75), "75 s");
  EXPECT_EQ(show_seconds(0.01234), "12.3 ms");
  EXPECT_EQ(show_bytes(1.5 * (1 << 20)), "1.5 MiB");
  EXPECT_EQ(show_count(1'234'567), "1,234,567");
}

TEST(Csv, KeepsTextAsText) {
  EXPECT_EQ(csv_text("=1+1"), "'=1+1");
  EXPECT_EQ(csv_text(R"(a,"b")"), R"("a,""b""")");
  CsvSplitter splitter;
  ASSERT_TRUE(splitter.split(R"( 1 ;"a;""b""" ;;x)", ';'));
  EXPECT_EQ(splitter.cells(), (std::vector<std::string_view>{"1", R"(a;"b")", "", "x"}));
  EXPECT_FALSE(splitter.split(R"(1,"open)", ','));
}

TEST(Axis, ExpandsListsAndRanges) {
  const auto values = [](const char* list) {
    return join(Axis::parse(fmt::format("a={}", list)).values, " ");
  };
  EXPECT_EQ(values("10, 50,100"), "10 50 100");
  EXPECT_EQ(values("1..3,10..100:45"), "1 2 3 10 55 100");
  EXPECT_EQ(values("0.1..0.3:0.1"), "0.1 0.2 0.3");
  EXPECT_EQ(values("15s..1m:x2"), "15s 30s 60s");
  EXPECT_EQ(join(Axis::parse("settings.maxmemory=500000..2m:x2").values, " "), "500000b 1000000b 2000000b");
  EXPECT_THROW(values("1m..1h"), InputError);
  EXPECT_EQ(values(R"({"uniform":[1,2]},null)"), R"({"uniform":[1,2]} null)");
}

TEST(Registry, FindsTheModelOfARelease) {
  const std::map<std::string, std::string> expected{
      {"redis", "redis-8.8"},         {"Valkey", "valkey-9.1"},     {"redis-7", "redis-7.4"},
      {"redis-7.2.4", "redis-7.2"},   {"redis-6.0.9", "redis-6.2"}, {"redis-4", "redis-5.0"},
      {"valkey-8.0.1", "valkey-8.0"}, {"valkey-8", "valkey-9.0"},   {"valkey-9", "valkey-9.1"}};
  for (const auto& [typed, model] : expected) EXPECT_EQ(find_policy_type(typed)->name, model) << typed;
  EXPECT_EQ(find_policy_type("redis-2.4"), nullptr);
}

TEST(Parsers, AcceptTheFuzzSeedsAndSurviveTheirMutations) {
  Random random{Seed{1, 1}};
  int seeds = 0;
  for (const auto& entry : std::filesystem::directory_iterator{SOURCE_DIR "/tests/fuzz/seeds"}) {
    const std::string seed = File{entry.path(), "rb"}.read_at(0, entry.file_size());
    EXPECT_TRUE(parse_anything(seed)) << entry.path();
    for (int i = 0; i < 100; ++i) {
      std::string mutant = seed.substr(0, i % 4 == 0 ? 2 + random.below(seed.size()) : seed.size());
      mutant[1 + random.below(mutant.size() - 1)] = seed[random.below(seed.size())];
      EXPECT_NO_THROW(parse_anything(mutant)) << mutant;
    }
    ++seeds;
  }
  EXPECT_GE(seeds, 10);
}

TEST(Versions, GetTheModelOfTheirRelease) {
  for (const auto& [version, model] : {std::pair{"redis", "redis-8.8"},
                                       {"redis-7", "redis-7.4"},
                                       {"redis 6.2.14", "redis-6.2"},
                                       {"redis7.2", "redis-7.2"},
                                       {"valkey_9.0.3", "valkey-9.0"},
                                       {"redis-8.10", "redis-8.10"}}) {
    ASSERT_NE(release_for(version), nullptr) << version;
    EXPECT_EQ(release_for(version)->name, model);
  }
  for (const char* version : {"", "my-redis", "redis-7.", "redis-100", "redis-7.4.12345", "redis-7.4x"})
    EXPECT_EQ(release_for(version), nullptr) << version;
}

}  // namespace
}  // namespace ttlsim
