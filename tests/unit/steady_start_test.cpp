#include "core/error.hpp"
#include "harness.hpp"
#include "study/size.hpp"

namespace ttlsim {
namespace {

/// Holds the first seconds after a steady start against the same seconds after a plain run of whole periods.
void expect_as_after_a_long_run(std::string_view group, double tolerance) {
  SCOPED_TRACE(group);
  const std::string json =
      fmt::format(R"({{"duration": 123, "warmup": 120, "workload": {{"a": {{{}}}}}}})", group);
  const Figures plain = figures_of(json, "ideal");
  const Figures steady = figures_of(json, "ideal", {"workload.a.preload=steady", "warmup=0", "duration=3"});
  for (const ColumnId column :
       {ColumnId{"keys_mean"}, ColumnId{"became_stale"}, ColumnId{"requests"}, ColumnId{"hits"}}) {
    const double wanted = plain.value(column);
    EXPECT_NEAR(steady.value(column), wanted, tolerance * wanted + 4 * std::sqrt(2 * wanted)) << column->name;
  }
}

constexpr std::array kRhythms{R"({"cycle": {"mean": 1500, "swing": "90%", "period": 30, "peak_at": 8}})",
                              R"({"bursts": {"rate": 5000, "length": 4, "every": 20, "first": 7}})",
                              R"([300, {"batches": {"count": 9000, "every": 15, "first": 4}}])"};

TEST(SteadyStart, KnowsWhereInItsPeriodEachRateIs) {
  for (const char* rate : kRhythms) {
    expect_as_after_a_long_run(fmt::format(R"("writes": {}, "ttl": {{"uniform": [5, 13]}})", rate), 0.01);
    expect_as_after_a_long_run(fmt::format(R"("keys": 1e7, "writes": {}, "ttl": 12)", rate), 0.01);
    expect_as_after_a_long_run(
        fmt::format(R"("keys": 40000, "zipf": 0.6, "reads": {}, "on_miss": "set", "ttl": 12)", rate), 0.02);
    expect_as_after_a_long_run(
        fmt::format(
            R"("keys": 20000, "writes": 500, "deletes": 200, "reads": {}, "on_hit": "refresh", "ttl": 12)",
            rate),
        0.02);
  }
}

TEST(SteadyStart, HoldsWhatLaterReadsHaveDoneAndWillDo) {
  for (const char* effect :
       {R"("on_hit": "none")", R"("on_hit": "refresh")", R"("on_miss": "set", "refill_delay": 3)"}) {
    expect_as_after_a_long_run(fmt::format(R"("writes": 1000, "ttl": {{"exponential": 6}}, {},
        "read_after": [{{"delay": 10}}, {{"delay": {{"exponential": 4}}, "share": "50%"}}])",
                                           effect),
                               0.02);
  }
}

TEST(SteadyStart, HasRefillsUnderWay) {
  expect_as_after_a_long_run(R"("keys": 10000, "reads": 2000, "on_miss": "set", "refill_delay": 5, "ttl": 2)",
                             0.03);
  expect_as_after_a_long_run(R"("keys": 10000, "reads": 3000, "on_miss": "set", "refill_delay": 2, "ttl": 5)",
                             0.03);
}

TEST(SteadyStart, KeepsADaysKeysThroughADailyCycle) {
  const Results run = results_of(R"({"duration": "1d", "sample_every": "3h", "workload": {"a": {"ttl": "1d",
      "preload": "steady", "writes": {"cycle": {"mean": 1, "swing": "60%", "peak_at": "6h"}}}}})",
                                 "ideal");
  for (const Sample& sample : run.samples)
    EXPECT_TRUE(within(0.015, static_cast<double>(sample.keys), 86'400));
}

TEST(SteadyStart, DoesNotPlayEveryRequestOfABusyKeysPast) {
  const Figures run =
      figures_of(R"({"duration": "10ms", "workload": {"a": {"keys": 100, "ttl": "300d", "on_miss": "set",
      "preload": "steady", "reads": {"cycle": {"mean": 1e6}}, "deletes": 1000}}})",
                 "ideal");
  EXPECT_GT(run.value("keys_mean"), 99);
}

TEST(SteadyStart, IsRefusedIfItsLaterReadsCannotFitInMemory) {
  const Scenario scenario = scenario_of(R"({"duration": 1, "workload": {"a": {"writes": 1e6, "ttl": "1ms",
      "preload": "steady", "read_after": {"delay": "300d"}}}})",
                                        "ideal");
  EXPECT_THROW(check_size(scenario, scenario.policies.front()), InputError);
}

}  // namespace
}  // namespace ttlsim
