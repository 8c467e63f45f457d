#include "real/info/info.hpp"

#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "policies/common_settings.hpp"
#include "policies/registry.hpp"
#include "real/info/pasted_text.hpp"

namespace ttlsim {
namespace {

std::optional<double> parse_info_figure(std::string_view text) {
  const auto value = parse<double>(text);
  return value && *value >= 0 && *value < 1e19 ? value : std::nullopt;
}

using Parts = std::map<std::string, double>;

/// The figures in a value like `keys=20,expires=10`. A part that is not a name and a figure is left out.
Parts parts_of(std::string_view value) {
  Parts parts;
  for (const std::string& part : split(lower(value), ',')) {
    const std::vector<std::string> sides = split(part, '=');
    if (const auto figure = sides.size() == 2 ? parse_info_figure(trim(sides.back())) : std::nullopt)
      parts[std::string{trim(sides.front())}] = *figure;
  }
  return parts;
}

/// Libraries give a database's or a command's line as an object, and some group the fields by section.
void add_info_lines(const nlohmann::json& json, std::vector<std::string>& lines) {
  if (json.is_string()) {
    for (std::string& line : lines_of(plain_text(json))) lines.push_back(std::move(line));
    return;
  }
  if (!json.is_structured()) return;
  for (const auto& [field, value] : json.items()) {
    if (value.is_object() && (value.contains("keys") || value.contains("calls"))) {
      std::vector<std::string> parts;
      for (const auto& [part, figure] : value.items()) parts.push_back(part + "=" + plain_text(figure));
      lines.push_back(field + ":" + join(parts, ","));
    } else if (value.is_structured() || json.is_array()) {
      add_info_lines(value, lines);
    } else {
      lines.push_back(field + ":" + plain_text(value));
    }
  }
}

}  // namespace

Info::Info(std::string_view text, std::string name) : name_{std::move(name)} {
  if (const auto json = as_json(text, name_)) {
    std::vector<std::string> lines;
    add_info_lines(*json, lines);
    for (const std::string& line : lines) add(line, name_);
    return;
  }
  std::size_t number = 0;
  for (const std::string& line : lines_of(text)) add(line, fmt::format("{}: line {}", name_, ++number));
  if (!has("redis_version") && databases_.empty()) refuse_if_error_reply(text, name_, "the output of INFO");
}

void Info::add(const std::string& line, const std::string& place) {
  const std::size_t colon = line.find(':');
  if (colon == std::string::npos || line.starts_with('#')) return;
  const std::string field = lower(trim(std::string_view{line}.substr(0, colon)));
  const Entry entry{std::string{trim(std::string_view{line}.substr(colon + 1))}, place};
  const auto db = field.starts_with("db") ? parse<int>(field.substr(2)) : std::nullopt;
  const auto [known, added] = fields_.try_emplace(field, entry);
  const bool identifies_dump =
      db || field == "expired_keys" || field == "used_memory" || field == "uptime_in_seconds";
  if (!added && identifies_dump && known->second.value != entry.value) {
    refuse("{}: {} appears a second time; put each dump in a file of its own", place, field);
  }
  if (db) add_database(*db, entry);
}

void Info::add_database(int number, const Entry& entry) {
  Parts parts = parts_of(entry.value);
  const bool complete = parts.contains("keys") && parts.contains("expires") && parts.contains("avg_ttl");
  if (!complete || number < 0 || std::cmp_greater_equal(number, kMostDatabases) ||
      parts["expires"] > parts["keys"] || parts["keys"] > 1e12) {
    refuse(
        "{}: db{} is {}; it should read like db0:keys=20,expires=10,avg_ttl=5000, for a database "
        "below {}",
        entry.place, number, quote(entry.value), kMostDatabases);
  }
  databases_[number] = {parts["keys"], parts["expires"], parts["avg_ttl"] / 1000,
                        parts["subexpiry"] + parts["keys_with_volatile_items"]};
}

std::string Info::text(const std::string& field) const { return has(field) ? fields_.at(field).value : ""; }

std::optional<double> Info::find(const std::string& field) const {
  if (!has(field)) return std::nullopt;
  const auto value = parse_info_figure(text(field));
  if (!value) {
    refuse("{}: {} is {}; it must be a plain number", fields_.at(field).place, field, quote(text(field)));
  }
  return value;
}

double Info::number(const std::string& field) const {
  if (const auto value = find(field)) return *value;
  refuse("{}: there is no {} line; give the whole output of `redis-cli INFO`", name_, field);
}

std::optional<Info::CommandUse> Info::use_of(const std::string& command) const {
  const std::string field = "cmdstat_" + command;
  if (!has(field)) return std::nullopt;
  const Parts parts = parts_of(text(field));
  if (!parts.contains("calls") || !parts.contains("usec")) {
    refuse("{}: {} is {}; it should read like calls=20,usec=900", fields_.at(field).place, field,
           quote(text(field)));
  }
  return CommandUse{parts.at("calls"), parts.at("usec") / 1e6};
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

std::optional<std::string> Info::look_alike() const {
  // Each has a field that Redis and Valkey lack.
  static const std::map<std::string, std::string> products{
      {"dragonfly_version", "Dragonfly"}, {"garnet_version", "Garnet"},
      {"kvrocks_version", "Kvrocks"},     {"mvcc_depth", "KeyDB"},
      {"pika_version", "Pika"},           {"rlec_version", "Redis Enterprise"},
      {"server_threads", "KeyDB"},        {"upstash_version", "Upstash"}};
  for (const auto& [field, product] : products) {
    if (has(field)) return product;
  }
  return std::nullopt;
}

const PolicyType& Info::model() const {
  const PolicyType* model = find_policy_type(release());
  if (model == nullptr || release().ends_with(' ')) {
    refuse("{}: no model covers the version {}; the models start at Redis 2.8 and Valkey 7.2", name_,
           quote(release()));
  }
  return *model;
}

}  // namespace ttlsim
