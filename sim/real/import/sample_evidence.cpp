#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "core/cluster_slot.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "engine/release/release.hpp"
#include "real/import/evidence.hpp"
#include "real/import/known_server.hpp"
#include "real/info/pasted_text.hpp"
#include "workload/words.hpp"

namespace ttlsim {
namespace {

struct Draw {
  int db;
  std::string name;
  KeyFacts facts;
};

/// Nothing for a key that was gone by the time of its lookup.
std::optional<Draw> read_draw(const std::string& line, const std::string& place) {
  constexpr Bytes kLargestKey = Bytes{1} << 40;
  std::vector<std::string> words;
  const bool complete = split_words(line, words) && words.size() == 5;
  words.resize(5);
  const auto db = parse<int>(words[0]);
  const auto pttl = parse<Millis>(words[2]);
  const auto bytes = parse<Bytes>(words[3]);
  // The line is not quoted, since a key's name may be private.
  if (!complete || !db || !pttl || !bytes || *pttl < -2 || *bytes < 0 || *bytes > kLargestKey) {
    refuse(R"({}: this is not a line of ttlsim-sample, which reads like 0 hash 59000 184 "user:17")", place);
  }
  if (*pttl == -2 || *bytes == 0 || lower(words[1]) == "none") return std::nullopt;
  Draw draw{*db, std::move(words[4]), {}};
  draw.facts.type = value_type_named(lower(words[1]));
  draw.facts.name_size = std::ssize(draw.name);
  draw.facts.bytes = *bytes;
  if (hash_tag(draw.name)) draw.facts.tag_slot = static_cast<std::uint16_t>(slot_of_name(draw.name));
  if (*pttl >= 0) draw.facts.deadline = std::min(*pttl, kLastDeadline);
  return draw;
}

struct KeySample {
  std::vector<Draw> draws;
  /// Format 1 drew keys with replacement. Format 2 lists a key once, so a repeat is no new evidence.
  bool with_replacement = true;
};

KeySample read_sample(std::string_view text, const std::string& name, const Observation& info) {
  KeySample sample;
  std::set<std::pair<int, std::string>> listed;
  bool awaits_end = false;
  std::size_t number = 0;
  for (const std::string& line : lines_of(text)) {
    ++number;
    if (lower(line).starts_with("# ttlsim-sample 2")) {
      sample.with_replacement = false;
      awaits_end = true;
    }
    if (lower(line) == "# end") awaits_end = false;
    if (line.empty() || line.starts_with('#')) continue;
    std::optional<Draw> draw = read_draw(line, fmt::format("{}: line {}", name, number));
    if (!draw) continue;
    if (!info.databases.contains(draw->db)) {
      refuse("{}: line {}: {} shows no keys in database {}; take both from one server", name, number,
             info.file, draw->db);
    }
    if (sample.with_replacement || listed.emplace(draw->db, draw->name).second)
      sample.draws.push_back(std::move(*draw));
  }
  if (awaits_end) refuse(R"({} is cut short: its last line should be "# end". Copy the whole file)", name);
  if (sample.draws.empty()) refuse("{} lists no keys; make it with ttlsim-sample", name);
  return sample;
}

/// Draws of one database, without a TTL and with one.
using DrawCounts = std::array<double, 2>;

Profile sample_profile(std::vector<KeyFacts> keys, const Info::Database& database, const DrawCounts& drawn,
                       bool with_replacement) {
  Profile profile;
  // Draws that may repeat are worth fewer observations in a small database.
  const double worth = with_replacement ? 1 / (1 + drawn[1] / std::max(database.expires, 1.0)) : 1;
  profile.weight = std::max(database.expires, 1.0) / std::max(drawn[1], 1.0) / worth;
  const double lasting_worth = (database.keys - database.expires) / std::max(drawn[0], 1.0) / profile.weight;
  std::map<Millis, Tally> due;
  for (const KeyFacts& key : keys) {
    const Tally one{1, static_cast<double>(key.bytes)};
    if (key.deadline) {
      due[*key.deadline] += one * worth;
    } else {
      profile.lasting += one * lasting_worth;
    }
  }
  for (const auto& [millis, tally] : due) {
    const auto from = static_cast<double>(millis);
    profile.deadlines.add(from / 1000, (from + 1) / 1000, tally);
  }
  profile.examples = std::move(keys);
  return profile;
}

}  // namespace

Evidence evidence_of_sample(std::string_view text, const std::string& name, const Observation& info,
                            const std::vector<NamedGlob>& families) {
  KeySample sample = read_sample(text, name, info);
  std::vector<Draw>& draws = sample.draws;
  std::vector<std::string_view> names;
  names.reserve(draws.size());
  for (const Draw& draw : draws) names.emplace_back(draw.name);
  const std::vector<std::string> family_names = families_of(names, families);

  // MEMORY USAGE leaves out the entry that a TTL has, where it has one.
  const Bytes ttl_entry = has_entry_for_ttl(release_for(info.release)->key_storage) ? 24 : 0;
  std::map<std::pair<int, std::string>, std::vector<KeyFacts>> by_family;
  std::map<int, DrawCounts> drawn;
  for (std::size_t i = 0; i < draws.size(); ++i) {
    KeyFacts& facts = draws[i].facts;
    facts.bytes += facts.deadline ? ttl_entry : 0;
    ++drawn[draws[i].db][facts.deadline ? 1 : 0];
    by_family[{draws[i].db, family_names[i]}].push_back(facts);
  }

  Evidence evidence;
  evidence.source = "sample";
  evidence.server = info.release;
  evidence.model = info.model;
  if (info.cluster_node) evidence.slots = kSlotsOfOneInThree;
  for (auto& [family, keys] : by_family) {
    const auto& [db, family_name] = family;
    Profile& profile = evidence.profiles.emplace_back(
        sample_profile(std::move(keys), info.databases.at(db), drawn[db], sample.with_replacement));
    profile.db = static_cast<std::uint16_t>(db);
    profile.name = family_name;
  }
  for (const auto& [db, database] : info.databases) {
    if (drawn[db][1] > 0 || database.expires < 0.01 * info.total(&Info::Database::expires) ||
        database.expires == 0)
      continue;
    evidence.doubts.push_back({fmt::format(
        "the sample has none of the {} keys with a TTL in database {}, so the scenario leaves them out; "
        "take a larger sample with ttlsim-sample --keys",
        show_count(database.expires), db)});
  }
  const double hashes = info.total(&Info::Database::hashes_with_field_ttls);
  if (hashes > 0) evidence.doubts.push_back(field_ttl_doubt(hashes));
  return evidence;
}

}  // namespace ttlsim
