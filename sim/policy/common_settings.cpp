#include "policy/common_settings.hpp"

#include <fmt/core.h>

#include "memory/layout.hpp"
#include "policy/eviction.hpp"

namespace ttlsim {

Costs Costs::from(const Settings& settings) {
  const auto cost = [&](const char* name) { return from_seconds(settings.number_or(name, 0)); };
  return {cost("cycle_cost"), cost("bucket_cost"), cost("examine_cost"), cost("delete_cost")};
}

Fields cost_settings(const Costs& defaults) {
  Fields fields;
  const auto add = [&](const char* name, Time cost, const char* help) {
    if (cost > 0) fields.push_back({name, Kind::Duration, fmt::format("{}ns", cost), help, 0, 1});
  };
  add("cycle_cost", defaults.cycle, "CPU time to start one round of background work");
  add("bucket_cost", defaults.bucket, "CPU time to visit one bucket");
  add("examine_cost", defaults.examine, "CPU time to check one key's deadline");
  add("delete_cost", defaults.remove, "CPU time to delete one key");
  return fields;
}

Fields layout_settings(const std::string& default_layout) {
  return {
      {"layout", Kind::Choice, default_layout, "Whose memory layout to count bytes in", 0, 0, layout_names()},
      {"allocator",
       Kind::Choice,
       "jemalloc",
       "Size classes of the Redis and Valkey layouts; jemalloc-16 is Debian's build",
       0,
       0,
       {"jemalloc", "jemalloc-16"}},
  };
}

Fields switch_settings() {
  return {
      {"lazy", Kind::Flag, "true", "A command that meets an expired key removes it"},
      {"active", Kind::Flag, "true", "Background work looks for expired keys"},
  };
}

Field maxmemory_setting() {
  return {"maxmemory", Kind::Size, "0", "The memory limit; 0 for none", 0, 0x1p50};
}

Fields server_settings(const std::string& default_layout) {
  const Fields databases{{"databases", Kind::Integer, "16",
                          "How many databases the server is configured with", 1, kMostDatabases}};
  return layout_settings(default_layout) + databases + Fields{maxmemory_setting()} + eviction_settings();
}

std::size_t databases_of(const Settings& settings) {
  return static_cast<std::size_t>(settings.number_or("databases", 1));
}

}  // namespace ttlsim
