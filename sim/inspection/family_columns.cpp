#include "inspection/family_columns.hpp"

#include <algorithm>
#include <array>

namespace ttlsim {
namespace family_column {
namespace {

using Unit = Column::Unit;
using enum FamilyColumn::Needs;

Figure whole(std::int64_t number) { return static_cast<double>(number); }

Figure share(std::int64_t part, std::int64_t all) {
  return column_table::ratio(static_cast<double>(part), static_cast<double>(all));
}

template <int percent>
Figure late(const Family& family, Millis time) {
  return family.seconds_late(percent / 100.0, time);
}

Figure stale_fields(const Family& family, Millis time) {
  if (time == 0) return whole(family.fields.stale);
  return whole(time < 0 ? family.fields.stale_low : family.fields.stale_high);
}

Figure largest_mass_expiry(const Family& family, Millis /*time*/) {
  std::int64_t keys = 0;
  for (const MassExpiry& mass : family.mass_expiries) keys = std::max(keys, mass.amount.keys);
  return whole(keys);
}

}  // namespace

constexpr FamilyColumn kStaleKeys{
    "stale_keys", Unit::Number, StaleKeys,
    [](const Family& it, Millis time) { return whole(it.due_before(time).keys); }, true};
constexpr FamilyColumn kStaleBytes{
    "stale_bytes", Unit::Bytes, StaleKeys,
    [](const Family& it, Millis time) { return whole(it.due_before(time).bytes); }, true};
constexpr FamilyColumn kStaleFields{"stale_fields", Unit::Number, StaleKeys, stale_fields, true};

constexpr auto kAll = std::to_array<FamilyColumn>({
    {"keys", Unit::Number, Nothing, [](const Family& it, Millis) { return whole(it.all.keys); }},
    {"ttl_keys", Unit::Number, Nothing, [](const Family& it, Millis) { return whole(it.with_ttl.keys); }},
    {"bytes", Unit::Bytes, Nothing, [](const Family& it, Millis) { return whole(it.all.bytes); }},
    kStaleKeys,
    kStaleBytes,
    {"stale_keys_share", Unit::Share, StaleKeys,
     [](const Family& it, Millis time) { return share(it.due_before(time).keys, it.all.keys); }},
    {"stale_bytes_share", Unit::Share, StaleKeys,
     [](const Family& it, Millis time) { return share(it.due_before(time).bytes, it.all.bytes); }},
    {"late_p50_s", Unit::Seconds, StaleKeys, late<50>},
    {"late_p99_s", Unit::Seconds, StaleKeys, late<99>},
    {"late_max_s", Unit::Seconds, StaleKeys, late<100>},
    {"no_ttl_keys", Unit::Number, Nothing,
     [](const Family& it, Millis) { return whole(it.all.keys - it.with_ttl.keys); }},
    {"no_ttl_bytes", Unit::Bytes, Nothing,
     [](const Family& it, Millis) { return whole(it.all.bytes - it.with_ttl.bytes); }},
    {"largest_bytes", Unit::Bytes, Nothing,
     [](const Family& it, Millis) {
       return it.largest.empty() ? Figure{} : whole(it.largest.front().facts.bytes);
     }},
    {"mass_expiry_keys", Unit::Number, Time, largest_mass_expiry},
    {"ttl_fields", Unit::Number, Nothing, [](const Family& it, Millis) { return whole(it.fields.fields); }},
    kStaleFields,
    {"stale_field_bytes", Unit::Bytes, StaleKeys,
     [](const Family& it, Millis) { return whole(it.fields.stale_bytes); }},
    {"unsized_keys", Unit::Number, Nothing, [](const Family& it, Millis) { return whole(it.unsized_keys); }},
});

}  // namespace family_column

std::span<const FamilyColumn> family_columns() { return family_column::kAll; }

bool FamilyColumn::is_told_by(const Census& census) const {
  return needs == Needs::StaleKeys ? census.tells_staleness() : needs == Needs::Nothing || census.instant;
}

std::optional<Bounded> FamilyColumn::of(const Family& family, const Census& census) const {
  const Figure best = is_told_by(census) ? at(family, 0) : std::nullopt;
  if (!best) return std::nullopt;
  const Instant instant = census.instant.value_or(Instant{});
  const auto [low, high] =
      std::minmax({*best, at(family, instant.earliest).value_or(0), at(family, instant.latest).value_or(0)});
  return Bounded{*best, low, high};
}

}  // namespace ttlsim
