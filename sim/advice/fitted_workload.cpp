#include "advice/fitted_workload.hpp"

#include <fmt/core.h>

#include "core/csv.hpp"
#include "core/text.hpp"

namespace ttlsim {
namespace {

constexpr double kLongestTtl = 40 * 365 * 86'400.0;

/// To four figures, without an exponent.
std::string rounded(double value) { return csv_number(parse<double>(fmt::format("{:.4g}", value))); }
std::string seconds_text(double seconds) {
  return fmt::format("\"{}s\"", rounded(std::clamp(seconds, 0.001, kLongestTtl)));
}

std::string size_fields(const FittedWorkload& workload) {
  const double gap = workload.larger_value - workload.smaller_value;
  const long larger = gap > 0 ? std::lround(100 * (workload.value_size - workload.smaller_value) / gap) : 0;
  const std::string value =
      larger == 0 || larger == 100
          ? csv_number(larger == 0 ? workload.smaller_value : workload.larger_value)
          : fmt::format(R"({{"mix": [{{"weight": {}, "size": {}}}, {{"weight": {}, "size": {}}}]}})",
                        100 - larger, workload.smaller_value, larger, workload.larger_value);
  return fmt::format("\"key_size\": {},\n      \"value_size\": {}", kAssumedKeySize, value);
}

std::string settings_text(const Observation& seen, bool with_limit) {
  std::map<std::string, Value> settings = seen.settings;
  const bool limited = with_limit && settings.contains("maxmemory") &&
                       std::get<double>(settings["maxmemory"]) > seen.other_bytes;
  if (limited) {
    settings["base_memory"] = std::round(seen.other_bytes);
  } else {
    std::erase_if(settings, [](const auto& setting) {
      return setting.first.starts_with("maxmemory") || setting.first.starts_with("lfu");
    });
  }
  if (find_named(seen.model->settings, "active_expire_effort") != nullptr)
    settings.try_emplace("active_expire_effort", 1.0);
  settings["layout"] = seen.model->name;
  std::vector<std::string> entries;
  for (const auto& [name, value] : settings) {
    const auto* number = std::get_if<double>(&value);
    entries.push_back(
        fmt::format("\"{}\": {}", name,
                    number != nullptr ? csv_number(*number) : '"' + std::get<std::string>(value) + '"'));
  }
  return join(entries, ",\n    ");
}

}  // namespace

std::vector<FittedWorkload::KeyClass> FittedWorkload::Database::classes() const {
  // With one TTL, live = rate x TTL, and avg_ttl is half the TTL.
  constexpr double kTolerated = 1.5;
  constexpr double kShortLivedShare = 0.03;
  const double single_ttl = live / rate;
  if (2 * avg_ttl <= kTolerated * single_ttl) return {{rate, single_ttl}};
  const double long_ttl = std::min(2 * avg_ttl / (1 - kShortLivedShare), kLongestTtl);
  const double long_rate = (1 - kShortLivedShare) * live / long_ttl;
  if (long_rate >= rate) return {{rate, single_ttl}};
  return {{rate - long_rate, kShortLivedShare * live / (rate - long_rate)}, {long_rate, long_ttl}};
}

std::string FittedWorkload::scenario_text(const Observation& seen, double shrink, bool with_limit) const {
  std::vector<std::string> groups;
  const auto add_group = [&](const Database& database, std::string_view name, const std::string& fields) {
    groups.push_back(fmt::format("\"db{0}_{1}\": {{\n      \"db\": {0}, {2},\n      {3}\n    }}",
                                 database.number, name, fields, size_fields(*this)));
  };
  for (const Database& database : databases) {
    const std::vector<KeyClass> classes = database.rate > 0 ? database.classes() : std::vector<KeyClass>{};
    for (const KeyClass& keys : classes) {
      const double ttl = keys.ttl / shrink;
      std::string fields = fmt::format(R"("writes": {}, "ttl": {}, "preload": "steady")", rounded(keys.rate),
                                       seconds_text(ttl));
      if (&keys == classes.data()) {
        const double delay = std::min(1.002 * ttl + 0.002, to_seconds(kLongestRun) / 2);
        fields += fmt::format(",\n      \"read_after\": {{\"share\": {:.2f}, \"delay\": {}}}",
                              seen.lazy_share.value_or(0), seconds_text(delay));
      }
      add_group(database,
                classes.size() == 1       ? "expiring"
                : &keys == classes.data() ? "short_lived"
                                          : "long_lived",
                fields);
    }
    const double permanent = std::round(database.permanent / shrink);
    if (permanent > 0)
      add_group(database, "permanent", fmt::format(R"("preload": {}, "ttl": null)", csv_number(permanent)));
  }
  return fmt::format(R"({{
  "version": 1,
  "description": "A workload that explains the INFO of {}, over {}.",
  "duration": {},
  "warmup": {},
  "workload": {{
    {}
  }},
  "settings": {{
    {}
  }},
  "policies": ["{}", "ideal"]
}}
)",
                     seen.release, seen.period, seconds_text(duration / shrink),
                     seconds_text(warmup / shrink), join(groups, ",\n    "), settings_text(seen, with_limit),
                     seen.model->name);
}

}  // namespace ttlsim
