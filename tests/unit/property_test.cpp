// What must hold for every policy, checked against a plain map that sees the same commands.

#include <map>

#include "harness.hpp"

namespace ttlsim {
namespace {

constexpr Time kWarmup = 20 * kSecond;
constexpr Time kEnd = 90 * kSecond;

/// Applies commands to a std::map by Redis's rules. It learns from the server only when a key is removed
/// and whether a read hit, and holds both to the model's declared precision.
class NaiveServer final : public KeyObserver {
 public:
  NaiveServer(const Model& model, Server& server) : precision_{model.precision}, server_{server} {
    server.keys().observe(*this);
  }

  void play(const Request& request) {
    server_.idle_until(request.time);
    command_ = &request;
    hit_ = false;
    server_.play({&request, 1});
    command_ = nullptr;
    apply(request);
    const KeyRef actual = server_.keys().find(request.db, request.key);
    const auto expected = keys_.find({request.db, request.key});
    ASSERT_EQ(static_cast<bool>(actual), expected != keys_.end());
    if (actual) {
      ASSERT_EQ(actual->deadline, expected->second);
    }
  }

  void on_hit(KeyRef key) override {
    hit_ = true;
    EXPECT_LE(now() - deadline_of(key), precision_.late) << "a stale key was served";
  }
  void on_miss(const Request& read, bool /*met_expired_key*/) override {
    const auto entry = keys_.find({read.db, read.key});
    if (entry != keys_.end()) {
      EXPECT_LT(entry->second - now(), precision_.early) << "a live key was hidden";
    }
  }
  void on_remove(KeyRef key, Cause cause) override {
    const Millis deadline = deadline_of(key);
    if (cause == Cause::Command) {
      EXPECT_TRUE(command_ != nullptr && command_->key == key->key);
    } else if (cause != Cause::Evicted) {
      EXPECT_LT(deadline - now(), precision_.early) << "a live key was expired";
    }
    if (cause != Cause::AtDeadline) close(deadline);
    keys_.erase({key.db(), key->key});
  }

  void check_end(const Figures& figures) {
    const auto stale = std::ranges::count_if(keys_, [&](const auto& entry) { return entry.second < now(); });
    for (const auto& [key, deadline] : keys_) close(deadline);
    std::size_t resident = 0;
    server_.keys().for_each([&](KeyRef /*key*/) { ++resident; });
    EXPECT_EQ(resident, keys_.size());
    EXPECT_EQ(figures["stale_at_end"], stale);
    EXPECT_NEAR(figures.value("stale_keys_mean"), stale_seconds_ / to_seconds(kEnd - kWarmup), 1e-3);
  }

 private:
  Millis now() const { return server_.clock().now_ms(); }
  Millis deadline_of(KeyRef key) const { return keys_.at({key.db(), key->key}); }
  void close(Millis deadline) {
    if (deadline < now())
      stale_seconds_ +=
          std::max(to_seconds(server_.clock().now() - std::max(from_millis(deadline), kWarmup)), 0.0);
  }

  void apply(const Request& request) {
    const auto entry = keys_.find({request.db, request.key});
    const bool writes = request.op == Op::Set || (request.has(Request::kSetOnMiss) && !hit_);
    if (request.op == Op::Delete) {
      EXPECT_EQ(entry, keys_.end());
    }
    if (!writes && !(hit_ && request.has(Request::kRefreshOnHit))) return;
    if (entry != keys_.end()) close(entry->second);
    keys_[{request.db, request.key}] = request.deadline;
  }

  Precision precision_;
  Server& server_;
  std::map<std::pair<std::uint16_t, Key>, Millis> keys_;
  const Request* command_ = nullptr;
  bool hit_ = false;
  double stale_seconds_ = 0;
};

std::vector<Request> random_requests(Random& random, std::uint64_t databases) {
  std::vector<Request> requests;
  for (Time time = 0; time < kEnd - 10 * kSecond; time += static_cast<Time>(random.below(8 * kMillisecond))) {
    const std::uint64_t kind = random.below(10);
    const auto ttl = static_cast<Millis>(1 + random.below(random.below(3) == 0 ? 100'000 : 4000));
    requests.push_back(
        {.time = time,
         .key = key_of(random.below(1 + random.below(3000))),
         .deadline = random.below(10) == 0 ? kNoDeadline : deadline_after(time, ttl),
         .key_size = 20,
         .value_size = static_cast<std::uint32_t>(random.below(3000)),
         .db = static_cast<std::uint16_t>(random.below(databases)),
         .flags = std::array<std::uint16_t, 10>{Request::kSetOnMiss, Request::kRefreshOnHit}[kind],
         .op = kind < 5   ? Op::Get
               : kind < 9 ? Op::Set
                          : Op::Delete});
  }
  return requests;
}

const std::vector<Model>& models_under_test() {
  static const std::vector<Model> models = [] {
    std::vector<Model> all = all_models();
    add_full_sweep_model(all);
    return all;
  }();
  return models;
}

class EveryPolicy : public testing::TestWithParam<std::size_t> {
 protected:
  static const Model& model() { return models_under_test()[GetParam()]; }

  static Figures check(const Settings& settings, std::uint64_t seed) {
    Random random{Seed{seed, 1}};
    Server server{model(), settings, {{0}, kWarmup, kSecond, Seed{seed, 1}}};
    NaiveServer naive{model(), server};
    for (const Request& request : random_requests(random, settings.has("databases") ? 3 : 1)) {
      naive.play(request);
      if (HasFailure()) return {};
    }
    const Figures run{server.finish(kEnd)};
    naive.check_end(run);
    EXPECT_EQ(run.value("stale_at_start") + run.value("became_stale"),
              run.value("reclaimed_lazy") + run.value("reclaimed_active") + run.value("reclaimed_other") +
                  run.value("evicted_stale") + run.value("stale_at_end"));
    return run;
  }
};

TEST_P(EveryPolicy, AgreesWithANaiveMapAndBalancesItsBooks) {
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
    if (settings.has(name)) settings.set(name, value);
  }
  const Figures run = check(settings, 3);
  EXPECT_GT(run.value(settings.has("maxmemory_policy") ? "evicted" : "became_stale"), 100);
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
  const Model& model = models_under_test().back();
  EXPECT_TRUE(within(
      0.02, Figures{simulate(scenario, {"", &model, defaults_of(model)})}.value("residency_mean_s"), 2.5));
}

}  // namespace
}  // namespace ttlsim
