#include "info/info.hpp"

#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "policy/common_settings.hpp"
#include "policy/registry.hpp"

namespace ttlsim {
namespace {

std::optional<double> parse_figure(std::string_view text) {
  const auto value = parse<double>(text);
  return value && *value >= 0 && *value < 1e19 ? value : std::nullopt;
}

}  // namespace

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines = split(text, text.find('\n') == std::string_view::npos ? '\r' : '\n');
  for (std::string& line : lines) line = std::string{trim(line)};
  return lines;
}

Info::Info(std::string_view text, std::string name) : name_{std::move(name)} {
  std::size_t number = 0;
  for (const std::string& line : lines_of(text)) {
    ++number;
    const std::size_t colon = line.find(':');
    if (colon == std::string::npos || line.starts_with('#')) continue;
    const std::string field = lower(trim(std::string_view{line}.substr(0, colon)));
    const Entry entry{std::string{trim(std::string_view{line}.substr(colon + 1))}, number};
    const auto db = field.starts_with("db") ? parse<int>(field.substr(2)) : std::nullopt;
    const auto [known, added] = fields_.try_emplace(field, entry);
    const bool identifies_dump =
        db || field == "expired_keys" || field == "used_memory" || field == "uptime_in_seconds";
    if (!added && identifies_dump && known->second.value != entry.value) {
      refuse("{}: line {}: {} appears a second time; put each dump in a file of its own", name_, number,
             field);
    }
    if (db) add_database(*db, entry);
  }
}

void Info::add_database(int number, const Entry& entry) {
  std::map<std::string, std::optional<double>> parts;
  bool readable = number >= 0 && std::cmp_less(number, kMostDatabases);
  for (const std::string& part : split(lower(entry.value), ',')) {
    const std::vector<std::string> sides = split(part, '=');
    parts[std::string{trim(sides.front())}] = parse_figure(trim(sides.back()));
    readable = readable && sides.size() == 2;
  }
  const auto keys = parts["keys"];
  const auto expires = parts["expires"];
  const auto avg_ttl = parts["avg_ttl"];
  if (!readable || !keys || !expires || !avg_ttl || *expires > *keys || *keys > 1e12) {
    refuse(
        "{}: line {}: db{} is {}; it should read like db0:keys=20,expires=10,avg_ttl=5000, for a database "
        "below {}",
        name_, entry.line, number, quote(entry.value), kMostDatabases);
  }
  databases_[number] = {*keys, *expires, *avg_ttl / 1000};
}

std::string Info::text(const std::string& field) const { return has(field) ? fields_.at(field).value : ""; }

std::optional<double> Info::find(const std::string& field) const {
  if (!has(field)) return std::nullopt;
  const auto value = parse_figure(text(field));
  if (!value) {
    refuse("{}: line {}: {} is {}; it must be a plain number", name_, fields_.at(field).line, field,
           quote(text(field)));
  }
  return value;
}

double Info::number(const std::string& field) const {
  if (const auto value = find(field)) return *value;
  refuse("{}: there is no {} line; give the whole output of `redis-cli INFO`", name_, field);
}

std::string Info::release() const {
  const bool valkey = has("valkey_version");
  const std::string field = valkey ? "valkey_version" : "redis_version";
  if (!has(field))
    refuse("{}: there is no redis_version line; give the whole output of `redis-cli INFO`", name_);
  const std::string version = text(field);
  return (valkey ? "valkey " : "redis ") +
         version.substr(0, std::min<std::size_t>(version.find_first_not_of("0123456789."), 12));
}

const Model& Info::model() const {
  const Model* model = find_model(release());
  if (model == nullptr || release().ends_with(' ')) {
    refuse("{}: no model covers the version {}; the models start at Redis 2.8 and Valkey 7.2", name_,
           quote(release()));
  }
  return *model;
}

}  // namespace ttlsim
