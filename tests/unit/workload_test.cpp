#include <numbers>
#include <set>

#include "harness.hpp"
#include "workload/popularity.hpp"

namespace ttlsim {
namespace {

std::vector<Request> group_requests(std::string_view fields, int seconds = 100) {
  return requests_of(scenario_of(
      fmt::format(R"({{"duration": {}, "epoch": 20, "workload": {{"a": {{{}}}}}}})", seconds, fields),
      "ideal"));
}

double between(const std::vector<Request>& requests, double from, double to) {
  return static_cast<double>(std::ranges::count_if(requests, [&](const Request& request) {
    return to_seconds(request.time) >= from && to_seconds(request.time) < to;
  }));
}

TEST(Popularity, FollowsZipfsLawAtAnyExponent) {
  constexpr std::size_t kKeys = 3000;
  constexpr int kDraws = 600'000;
  for (const double exponent : {0.0, 0.3, 1.0, 1.2}) {
    Random random{Seed{1, 1}};
    const Popularity popularity{kKeys, exponent};
    std::vector<double> counts(kKeys);
    std::vector<std::uint64_t> ranks(kDraws);
    popularity.draw(random, ranks);
    for (const std::uint64_t rank : ranks) ++counts.at(rank);
    double total = 0;
    for (std::size_t rank = 1; rank <= kKeys; ++rank) total += std::pow(rank, -exponent);
    double chi_squared = 0;
    for (std::size_t rank = 1; rank <= kKeys; ++rank) {
      const double expected = kDraws * std::pow(rank, -exponent) / total;
      chi_squared += std::pow(counts[rank - 1] - expected, 2) / expected;
    }
    EXPECT_NEAR(chi_squared, kKeys, 4 * std::sqrt(2 * kKeys)) << exponent;
  }
}

TEST(Streams, OfOneKindDoNotChangeWithAnotherKindOrGroup) {
  const char* json =
      R"({"duration": 9, "workload": {"a": {"keys": 99, "writes": 50, "reads": 10, "on_miss": "set", "ttl": {"exponential": 3}}}})";
  const auto writes = [&](const std::vector<std::string>& sets) {
    std::vector<std::tuple<Time, Key, Millis>> found;
    for (const Request& request : requests_of(scenario_of(json, "ideal", sets))) {
      if (request.op == Op::Set && request.group == 0)
        found.emplace_back(request.time, request.key, request.deadline);
    }
    return found;
  };
  EXPECT_EQ(writes({}), writes({"workload.a.reads=500", R"(workload.b={"writes": 70, "ttl": 1})"}));
  EXPECT_NE(writes({}), writes({"seed=2"}));
}

TEST(Rates, TakeEachShape) {
  const auto steps = group_requests(
      R"("ttl": 1, "start": 5, "writes": {"steps": [{"at": 0, "rate": 900}, {"at": 20, "rate": 0}, {"at": 90, "rate": 3000}]})");
  EXPECT_EQ(between(steps, 0, 5) + between(steps, 20, 90), 0);
  EXPECT_TRUE(within(0.03, between(steps, 5, 20), 13'500));
  EXPECT_TRUE(within(0.03, between(steps, 90, 100), 30'000));

  const auto cycle = group_requests(
      R"("ttl": 1, "writes": {"cycle": {"mean": 1000, "swing": "50%", "period": 100, "peak_at": 25}})");
  EXPECT_TRUE(within(0.02, between(cycle, 0, 50), 50'000 * (1 + 1 / std::numbers::pi)));
  EXPECT_TRUE(within(0.02, between(cycle, 50, 100), 50'000 * (1 - 1 / std::numbers::pi)));

  const auto pulses = group_requests(
      R"("ttl": 1, "writes": [{"bursts": {"rate": 5000, "length": 2, "every": 40, "first": 10}},
                                                             {"batches": {"count": 77, "every": 45}}])");
  EXPECT_TRUE(within(0.03, between(pulses, 50, 52), 10'000));
  EXPECT_EQ(between(pulses, 0, 10), 77);
  EXPECT_EQ(between(pulses, 12, 50), 77);
  EXPECT_TRUE(std::ranges::is_sorted(pulses, {}, &Request::time));
}

TEST(Ttls, ChangeInMidRunAndAlignToTheClock) {
  for (const Request& write : group_requests(
           R"("writes": 20, "ttl": {"steps": [{"at": 0, "ttl": 7}, {"at": 50, "ttl": {"align": "1m"}}]})",
           130)) {
    const Millis now = to_millis(write.time);
    // The epoch is 20 s past a minute.
    EXPECT_EQ(write.deadline, now < 50'000 ? now + 7000 : now < 100'000 ? 100'000 : 160'000);
  }
}

TEST(Ttls, JitterEvenlyEitherWay) {
  for (const char* jitter : {R"("10%")", R"("3s")"}) {
    const auto writes =
        group_requests(fmt::format(R"("preload": 20000, "ttl": 30, "ttl_jitter": {})", jitter));
    const auto [least, most] = std::ranges::minmax(writes, {}, &Request::deadline);
    EXPECT_NEAR(static_cast<double>(least.deadline), 27'000, 5);
    EXPECT_NEAR(static_cast<double>(most.deadline), 33'000, 5);
  }
}

TEST(Ttls, JitterWithAPlusOnlyLengthens) {
  for (const auto& [jitter, most] : {std::pair{"+10%", 33'000}, {"+5m", 330'000}, {"+ 200%", 90'000}}) {
    const std::string group = fmt::format(R"("ttl": 30, "ttl_jitter": "{}")", jitter);
    const auto writes = group_requests(group + R"(, "preload": 20000)");
    const auto ends = std::ranges::minmax(writes, {}, &Request::deadline);
    EXPECT_TRUE(ends.min.deadline >= 30'000 && ends.min.deadline < 30'200) << ends.min.deadline;
    EXPECT_TRUE(ends.max.deadline <= most && ends.max.deadline > most - 200) << ends.max.deadline;
    const auto steady = group_requests(group + R"(, "preload": "steady", "writes": 100)", 1);
    EXPECT_TRUE(within(0.01, between(steady, 0, 1e-9), 100 * (30'000 + most) / 2000.0)) << jitter;
  }
}

TEST(Ttls, JitterThatReachesPastZeroGetsAWarning) {
  const auto warnings = [](const std::string& ttl, const std::string& jitter) {
    return std::ranges::count(scenario_of(R"({"duration": 1, "workload": {"a": {"writes": 1}}})", "ideal",
                                          {"workload.a.ttl=" + ttl, "workload.a.ttl_jitter=" + jitter})
                                  .notes,
                              true, &Note::warns);
  };
  EXPECT_EQ(warnings("5s", "30s"), 1);
  EXPECT_EQ(warnings(R"({"mix": [{"weight": 1, "ttl": "1h"}, {"weight": 1, "ttl": 5}]})", "30s"), 1);
  for (const char* harmless : {"5s", "100%", "+30s"}) EXPECT_EQ(warnings("5s", harmless), 0) << harmless;
  EXPECT_EQ(warnings("null", "30s"), 0);
}

TEST(Sizes, HaveTheMeansOfTheirDistributions) {
  const std::map<std::string, double> means{
      {R"({"uniform": [100, "1kb"]})", 562},
      {R"({"exponential": 300})", 300},
      {R"({"lognormal": {"median": 200, "sigma": 1}})", 200 * std::exp(0.5)},
      {R"({"mix": [{"weight": 3, "size": 100}, {"weight": 1, "size": 900}]})", 300}};
  for (const auto& [size, mean] : means) {
    double total = 0;
    for (const Request& write :
         group_requests(fmt::format(R"("preload": 50000, "ttl": 1, "value_size": {})", size)))
      total += write.value_size;
    EXPECT_TRUE(within(0.02, total / 50'000, mean)) << size;
  }
}

TEST(FreshKeys, AreReadSomeTimeAfterTheyAreWritten) {
  const Figures run =
      figures_of(R"({"duration": 200, "warmup": 100, "workload": {"a": {"writes": 500, "ttl": 10,
                                     "read_after": {"share": "80%", "delay": {"exponential": 10}}}}})",
                 "lazy-only");
  EXPECT_TRUE(within(0.02, run.value("reads"), 0.8 * 500 * 100));
  EXPECT_NEAR(run.value("hit_ratio"), 1 - std::exp(-1), 0.01);
}

TEST(RefillDelay, MakesReadsMissUntilTheWrite) {
  const Figures run =
      figures_of(R"({"duration": 2, "workload": {"a": {"keys": 1, "reads": 10000, "on_miss": "set",
                                     "refill_delay": "500ms", "ttl": 60}}})",
                 "ideal");
  EXPECT_NEAR(run.value("hit_ratio"), 0.75, 0.01);
  EXPECT_EQ(run["requests"], run["reads"]);
}

TEST(SteadyPreload, StartsWhereALongPlainRunEnds) {
  for (const char* group :
       {R"("writes": 1000, "ttl": {"exponential": 10})",
        R"("keys": 50000, "zipf": 0.8, "reads": 2000, "on_miss": "set", "ttl": {"uniform": [5, 25]})",
        R"("keys": 40000, "zipf": 0.5, "writes": 600, "reads": 1500, "deletes": 300, "on_hit": "refresh",
                               "ttl": {"mix": [{"weight": 4, "ttl": 4}, {"weight": 1, "ttl": 30}]}, "ttl_jitter": "20%")"}) {
    const std::string json =
        fmt::format(R"({{"duration": 240, "warmup": 160, "workload": {{"a": {{{}}}}}}})", group);
    const Figures plain = figures_of(json, "ideal");
    const Figures steady = figures_of(json, "ideal", {"workload.a.preload=steady", "warmup=0", "duration=8"});
    EXPECT_TRUE(within(0.03, steady.value("keys_mean"), plain.value("keys_mean"))) << group;
    EXPECT_TRUE(within(0.05, steady.value("became_stale") / 8, plain.value("became_stale") / 80)) << group;
    EXPECT_NEAR(steady.value("hit_ratio"), plain.value("hit_ratio"), 0.015) << group;
  }
}

// Upstash's knowledge base reports peaks of 1,683 misses in a second, and of 779 with 10% jitter.
TEST(MissStorm, MatchesThePublishedExperiment) {
  for (const auto& [jitter, published] : {std::pair{"0", 1683}, {"10%", 779}}) {
    const Scenario scenario = ScenarioFile::load(SOURCE_DIR "/scenarios/miss-storm.json")
                                  .resolve({{{"workload.pages.ttl_jitter", jitter}}, {}})
                                  .scenario;
    double peaks = 0;
    for (std::size_t replicate = 1; replicate <= 5; ++replicate) {
      std::int64_t peak = 0;
      std::int64_t before = 0;
      for (const Sample& sample : simulate(scenario, scenario.policies[0], replicate).samples) {
        const std::int64_t misses = sample.counts[Count::Reads] - sample.counts[Count::Hits];
        peak = std::max(peak, misses - std::exchange(before, misses));
      }
      peaks += static_cast<double>(peak);
    }
    EXPECT_TRUE(within(0.10, peaks / 5, published)) << jitter;
  }
}

}  // namespace
}  // namespace ttlsim
