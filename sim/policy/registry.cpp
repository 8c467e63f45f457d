#include "policy/registry.hpp"

#include <array>
#include <regex>

#include "core/text.hpp"

// One line per policy file: the function in it that adds its models.
#define TTLSIM_POLICY_FILES(FILE) \
  FILE(add_textbook_models)       \
  FILE(add_ideal_model)           \
  FILE(add_redis_models)          \
  FILE(add_memcached_model)       \
  FILE(add_timer_wheel_model)     \
  FILE(add_segcache_model)

namespace ttlsim {

#define TTLSIM_DECLARE(add) void add(std::vector<Model>& models);
TTLSIM_POLICY_FILES(TTLSIM_DECLARE)

namespace {

/// The first release that each model stands for.
struct FirstRelease {
  std::string_view product;
  std::pair<int, int> version;
  std::string_view model;
};

constexpr auto kFirstReleases = std::to_array<FirstRelease>({
    {"redis", {2, 8}, "redis-5.0"},
    {"redis", {6, 0}, "redis-6.2"},
    {"redis", {7, 0}, "redis-7.0"},
    {"redis", {7, 2}, "redis-7.2"},
    {"redis", {7, 4}, "redis-7.4"},
    {"redis", {8, 2}, "redis-8.8"},
    {"valkey", {7, 2}, "redis-7.2"},
    {"valkey", {8, 0}, "redis-7.4"},
    {"valkey", {8, 1}, "valkey-9.1"},
});

}  // namespace

const std::vector<Model>& all_models() {
  static const std::vector<Model> all = [] {
    std::vector<Model> models;
#define TTLSIM_CALL(add) add(models);
    TTLSIM_POLICY_FILES(TTLSIM_CALL)
    return models;
  }();
  return all;
}

const Model* find_model(std::string_view name) {
  const std::string typed = lower(trim(name));
  if (const Model* exact = find_named(all_models(), typed)) return exact;

  static const std::regex release{R"((redis|valkey)(?:[-_ ]?(\d\d?)(?:\.(\d\d?)(?:\.\d{1,4})?)?)?)"};
  std::smatch parts;
  if (!std::regex_match(typed, parts, release)) return nullptr;
  // A part that is left out means the newest.
  const std::pair version{parse<int>(parts.str(2)).value_or(99), parse<int>(parts.str(3)).value_or(99)};
  const Model* model = nullptr;
  for (const FirstRelease& first : kFirstReleases) {
    if (first.product == parts.str(1) && first.version <= version)
      model = find_named(all_models(), first.model);
  }
  return model;
}

}  // namespace ttlsim
