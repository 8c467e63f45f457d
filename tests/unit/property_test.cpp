// What must hold for every policy, checked against a plain map that sees the same commands.

#include <map>

#include "core/text.hpp"
#include "naive_server.hpp"
#include "policies/common_settings.hpp"

namespace ttlsim {
namespace {

constexpr Time kWarmup = 20 * kSecond;
constexpr Time kEnd = 90 * kSecond;

struct WorkloadShape {
  Op op;
  std::uint16_t flags = 0;
  int weight = 1;
  Step::Verb verb = Step::Verb::Plain;
  std::string_view options = {};
};

constexpr WorkloadShape typed(Step::Verb verb, std::string_view options = {}) {
  return {Op::Set, 0, 1, verb, options};
}

/// Every operation but the flushes, with every flag that it takes.
constexpr auto kShapes = std::to_array<WorkloadShape>({
    {Op::Get, 0, 8},
    {Op::Get, Request::kSetOnMiss, 3},
    {Op::Get, Request::kSetOnMiss | Request::kFixedDeadline},
    {Op::Get, Request::kSetOnMiss | Request::kRefreshOnHit},
    {Op::Get, Request::kRefreshOnHit, 2},
    {Op::Peek},
    {Op::Set, 0, 12},
    {Op::Set, Request::kIfAbsent},
    {Op::Set, Request::kIfPresent},
    {Op::Set, Request::kIntegerValue},
    {Op::Set, Request::kUncounted},
    {Op::Modify},
    {Op::Modify, Request::kIfPresent},
    {Op::Modify, Request::kIntegerValue},
    {Op::Delete, 0, 2},
    typed(Step::Verb::Set),
    typed(Step::Verb::Set, "NX"),
    typed(Step::Verb::Set, "XX"),
    typed(Step::Verb::Set, "KEEPTTL"),
    typed(Step::Verb::GetDel),
    typed(Step::Verb::Expire),
    typed(Step::Verb::Expire, "NX"),
    typed(Step::Verb::Expire, "XX"),
    typed(Step::Verb::Expire, "GT"),
    typed(Step::Verb::Expire, "LT"),
    typed(Step::Verb::Rename),
    typed(Step::Verb::Rename, "NX"),
});

Millis random_deadline(Random& random, Time now) {
  const std::uint64_t kind = random.below(30);
  if (kind < 3) return kNoDeadline;
  if (kind == 3) return to_millis(now) - static_cast<Millis>(random.below(3));
  return deadline_after(now, static_cast<Millis>(1 + random.below(kind < 13 ? 100'000 : 4000)));
}

std::vector<Step> random_requests(Random& random, std::uint64_t databases) {
  std::vector<WorkloadShape> shapes;
  for (const WorkloadShape& shape : kShapes) shapes.insert(shapes.end(), shape.weight, shape);
  const auto random_key = [&] { return key_of(random.below(1 + random.below(3000))); };
  std::vector<Step> requests;
  for (Time time = 0; time < kEnd - 10 * kSecond; time += static_cast<Time>(random.below(8 * kMillisecond))) {
    const WorkloadShape& shape = shapes[random.below(shapes.size())];
    requests.push_back({{.time = time,
                         .key = random_key(),
                         .deadline = random_deadline(random, time),
                         .key_size = static_cast<std::uint32_t>(5 + random.below(40)),
                         .value_size = static_cast<std::uint32_t>(random.below(3000)),
                         .group = static_cast<std::uint16_t>(random.below(2)),
                         .db = static_cast<std::uint16_t>(random.below(databases)),
                         .flags = shape.flags,
                         .op = shape.op},
                        shape.verb,
                        shape.options,
                        random_key()});
  }
  requests[requests.size() / 3].verb = Step::Verb::FlushAll;
  requests[requests.size() / 2].verb = Step::Verb::FlushDb;
  return requests;
}

const std::vector<PolicyType>& models_under_test() {
  static const std::vector<PolicyType> models = [] {
    std::vector<PolicyType> all = policy_types();
    add_full_scan_policy(all);
    return all;
  }();
  return models;
}

class EveryPolicy : public testing::TestWithParam<std::size_t> {
 protected:
  static const PolicyType& model() { return models_under_test()[GetParam()]; }

  static Figures check(const Settings& settings, std::uint64_t seed) {
    Random random{Seed{seed, 1}};
    NaiveServer naive{model(), settings, {{0, 30 * kMillisecond}, kWarmup, kSecond, Seed{seed, 1}}};
    for (Step request : random_requests(random, std::min<std::size_t>(databases_of(settings), 3))) {
      if (model().needs_one_ttl) {
        // These would carry a deadline to another time, and so make a second TTL.
        if (request.verb == Step::Verb::Rename || request.says("KEEPTTL") ||
            request.has(Request::kFixedDeadline))
          continue;
        request.deadline = deadline_after(request.time, 3000);
      }
      naive.play(request);
      if (HasFailure()) return {};
    }
    const Figures run{naive.finish(kEnd)};
    EXPECT_EQ(run.value("stale_at_start") + run.value("became_stale"),
              run.value("reclaimed_lazy") + run.value("reclaimed_active") + run.value("reclaimed_other") +
                  run.value("evicted_stale") + run.value("stale_at_end"));
    return run;
  }
};

TEST_P(EveryPolicy, AgreesWithANaiveMapAndItsTotalsAddUp) {
  for (const std::uint64_t seed : {1, 2})
    EXPECT_GT(check(defaults_of(model()), seed).value("became_stale"), 100);
}

TEST_P(EveryPolicy, DoesSoUnderItsOtherSettingsToo) {
  Settings settings = defaults_of(model());
  const std::map<std::string, Value> changes{{"maxmemory", 600'000.0}, {"maxmemory_policy", "allkeys-lfu"},
                                             {"scan_rate", 5.0},       {"lazy", false},
                                             {"scheduler", true},      {"segment_size", 8192.0},
                                             {"layout", "valkey-9.1"}};
  for (const auto& [name, value] : changes) {
    if (const Parameter* field = find_named(model().settings, name)) settings.set(*field, value);
  }
  const Figures run = check(settings, 3);
  EXPECT_GT(settings.has(setting::kMaxmemoryPolicy) ? run.value("evicted") : run.value("became_stale"), 100);
}

TEST_P(EveryPolicy, DoesSoOnAClusterNode) {
  Settings settings = defaults_of(model());
  if (!settings.has(setting::kClusterSlots)) GTEST_SKIP() << "it has no cluster mode";
  settings.set(setting::kClusterSlots, 300);
  settings.set(setting::kLayout, "redis-8.8");
  settings.set(setting::kMaxmemory, 600'000);
  settings.set(setting::kMaxmemoryPolicy, "volatile-lru");
  EXPECT_GT(check(settings, 4).value("evicted"), 100);
}

INSTANTIATE_TEST_SUITE_P(Properties, EveryPolicy, testing::Range<std::size_t>(0, models_under_test().size()),
                         [](const auto& test) {
                           std::string name = models_under_test()[test.param].name;
                           std::erase_if(name, [](char letter) { return letter == '-' || letter == '.'; });
                           return name;
                         });

TEST(ExamplePolicy, KeepsAKeyForHalfItsPeriod) {
  const Scenario scenario =
      scenario_of(R"({"duration": 100, "workload": {"a": {"writes": 500, "ttl": 5}}})", "ideal");
  const PolicyType& model = models_under_test().back();
  EXPECT_TRUE(within(
      0.02, Figures{simulate(scenario, {"", &model, defaults_of(model)})}.value("residency_mean_s"), 2.5));
}

}  // namespace
}  // namespace ttlsim
