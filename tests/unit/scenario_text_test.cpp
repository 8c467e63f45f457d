#include <filesystem>

#include "core/text.hpp"
#include "harness.hpp"
#include "scenario/grammar.hpp"

namespace ttlsim {
namespace {

/// Random scenarios that use every form of the grammar, in awkward units.
class RandomDocuments {
 public:
  Json next() {
    Json document{{"duration", time(20, 40)}, {"warmup", time(0, 5)}, {"seed", below(1000)}};
    if (coin()) document["epoch"] = 1.7e9 + static_cast<double>(below(100'000)) / 8;
    if (coin()) document["description"] = "\"quoted\", \\ and \u00e9\n";
    for (std::uint64_t left = 1 + below(3); left > 0; --left)
      document["workload"][fmt::format("a.{}:*", left)] = group();
    document["settings"] = {{"hz", 1 + below(20)}, {"delete_cost", fmt::format("{}ns", below(3000))}};
    document["policies"] = {"redis-7.4",
                            "combined",
                            {{"policy", "valkey"}, {"label", "other"}, {"hz", 10}, {"maxmemory", "3mb"}}};
    return document;
  }

 private:
  std::uint64_t below(std::uint64_t end) { return random_.below(end); }
  bool coin() { return below(2) == 0; }
  Json one_of(const std::vector<Json>& choices) { return choices[below(choices.size())]; }
  static Json form(const char* name, const Json& value) { return Json::object({{name, value}}); }

  Json time(std::uint64_t least, std::uint64_t most) {
    const std::uint64_t millis = 1000 * least + 1 + below(1000 * (most - least));
    return one_of({fmt::format("{}ms", millis), static_cast<double>(millis) / 1000, millis / 1000 + 1});
  }
  Json size() {
    Json plain = one_of({below(500), "4kb", "1k", 100});
    return one_of({plain, form("uniform", {10, 10 + below(99)}), form("exponential", 77),
                   form("lognormal", {{"median", 300}, {"sigma", 0.6}}),
                   form("mix", {{{"weight", 1}, {"size", plain}}, {{"weight", 2}, {"size", 9}}})});
  }
  Json ttl(bool nests) {
    Json plain =
        one_of({nullptr, time(0, 9), "2h", form("uniform", Json::array({time(0, 2), time(3, 9)})),
                form("exponential", time(0, 5)), form("at", time(5, 30)), form("align", time(1, 9))});
    if (!nests) return plain;
    return one_of({plain,
                   form("mix", {{{"weight", 0.3}, {"ttl", plain}}, {{"weight", 7}, {"ttl", ttl(false)}}}),
                   form("steps", {{{"at", 0}, {"ttl", plain}}, {{"at", time(1, 9)}, {"ttl", ttl(false)}}})});
  }
  Json rate_term() {
    return one_of(
        {1.5 * static_cast<double>(below(9)), form("steps", Json::array({{{"at", time(0, 9)}, {"rate", 7}}})),
         form("cycle", {{"mean", 5},
                        {"swing", one_of({"50%", 0.07})},
                        {"period", time(5, 9)},
                        {"peak_at", time(0, 3)}}),
         form("bursts", {{"rate", 20}, {"length", time(0, 1)}, {"every", time(3, 9)}, {"first", time(0, 3)}}),
         form("batches", {{"count", 1 + below(30)}, {"every", time(3, 9)}})});
  }
  Json rate() { return coin() ? rate_term() : Json::array({rate_term(), rate_term()}); }
  Json group() {
    Json group{{"writes", rate()},
               {"ttl", ttl(true)},
               {"value_size", size()},
               {"key_size", 20 + below(8)},
               {"preload", below(3) * 10},
               {"db", below(2)},
               {"replica_reads", one_of({0, "40%"})},
               {"ttl_jitter", one_of({0, "7%", time(0, 1), "+150%", "+2s"})}};
    if (coin()) group.update({{"start", time(0, 3)}, {"stop", time(10, 20)}});
    if (coin()) group.update({{"on_miss", "set"}, {"refill_delay", time(0, 1)}, {"on_hit", "refresh"}});
    if (coin()) {
      group.update(
          {{"keys", 50 + below(50)}, {"zipf", one_of({0, 0.9})}, {"reads", rate()}, {"deletes", rate()}});
    } else {
      group["read_after"] = {{"delay", one_of({time(0, 5), form("exponential", 2)})},
                             {"share", one_of({1, "30%"})}};
    }
    return group;
  }

  Random random_{Seed{12, 7}};
};

Scenario read_back(const std::string& text) { return ScenarioFile{text, "test"}.resolve({}).scenario; }

TEST(ScenarioText, ReadsBackAsTheSameRuns) {
  RandomDocuments documents;
  for (int round = 0; round < 60; ++round) {
    const Scenario original = read_back(documents.next().dump());
    SCOPED_TRACE(original.text());
    const Scenario copy = read_back(original.text());
    EXPECT_EQ(copy.text(), original.text());
    EXPECT_EQ(copy.description, original.description);
    ASSERT_EQ(copy.policies.size(), original.policies.size());
    for (std::size_t i = 0; i < copy.policies.size(); ++i) {
      const Figures before{simulate(original, original.policies[i])};
      const Figures after{simulate(copy, copy.policies[i])};
      for (const ColumnId column : ColumnId::all()) ASSERT_EQ(after[column], before[column]) << column->name;
    }
  }
}

/// This fails when a field can be read but not written, once any scenario of the project uses it.
TEST(ScenarioText, KeepsEveryFieldOfTheProjectsScenarios) {
  const Overrides with_every_feature{{}, {"redis-7.4"}};
  const auto groups_of = [&](const ScenarioFile& file) {
    return parse_json(file.spell_out(with_every_feature, {}, true)).value("workload", Json::object());
  };
  int compared = 0;
  for (const char* folder : {SOURCE_DIR "/scenarios", SOURCE_DIR "/tests/data/recordings"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator{folder}) {
      if (entry.path().extension() != ".json") continue;
      const ScenarioFile file = ScenarioFile::load(entry.path().string());
      const Json original = groups_of(file);
      const Json copy = groups_of(ScenarioFile{file.resolve(with_every_feature).scenario.text(), "copy"});
      for (const auto& [name, group] : original.items()) {
        for (const auto& [key, value] : group.items()) {
          const Json fallback = parse_json_or_text(find_named(form_named("group").fields, key)->fallback);
          EXPECT_EQ(copy.at(name).value(key, fallback) == fallback, value == fallback) << entry << " " << key;
          ++compared;
        }
      }
    }
  }
  EXPECT_GT(compared, 100);
}

TEST(ScenarioText, IsShortAndHasUnits) {
  EXPECT_EQ(read_back(R"({"duration": 5400, "warmup": 0, "settings": {"hz": 10, "maxmemory": 1073741824},
      "policies": ["redis-7.4", "ideal"], "workload": {"a": {"writes": 20.0, "ttl": 0.25, "zipf": 0,
      "value_size": 4096, "key_size": 24, "ttl_jitter": "10%"}}})")
                .text(),
            R"({
  "version": 1,
  "duration": "90m",
  "workload": {
    "a": {"writes": 20, "ttl": "250ms", "ttl_jitter": "10%", "value_size": "4kb"}
  },
  "settings": {"maxmemory": "1gb"},
  "policies": ["redis-7.4", "ideal"]
}
)");
}

TEST(ScenarioText, KeepsScriptsAndTraces) {
  for (const char* text :
       {R"({"version": 1, "duration": "5s", "script": ["0s SET k v"]})",
        R"({"version": 1, "trace": {"path": "-", "format": "meta", "on_miss": "set", "refill_delay": "2ms",
                               "ttl": "1m", "rate": 50, "groups": {"a": "x:", "b": ["y:", "z:"]}}})"}) {
    EXPECT_EQ(parse_json(read_back(text).text()), parse_json(text));
  }
}

}  // namespace
}  // namespace ttlsim
