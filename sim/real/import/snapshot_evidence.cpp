#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/units.hpp"
#include "policies/common_settings.hpp"
#include "policies/registry.hpp"
#include "real/import/evidence.hpp"
#include "real/import/known_server.hpp"

namespace ttlsim {
namespace {

double in_seconds(Millis millis) { return static_cast<double>(millis) / 1000; }
Tally tally_of(const Amount& amount) {
  return {static_cast<double>(amount.keys), static_cast<double>(amount.bytes)};
}

Profile profile_of(const Family& family) {
  Profile profile;
  profile.db = static_cast<std::uint16_t>(family.db);
  profile.name = family.name;
  profile.lasting = tally_of(family.all) - tally_of(family.with_ttl);
  profile.examples = family.sample;
  for (const DeadlineBin& bin : family.deadlines) {
    const Millis to = std::clamp(family.latest_deadline.value_or(bin.to) + 1, bin.from + 1, bin.to);
    profile.deadlines.add(in_seconds(bin.from), in_seconds(to), tally_of(bin.amount));
  }
  for (const MassExpiry& mass : family.mass_expiries)
    profile.bursts.push_back({in_seconds(mass.from), in_seconds(mass.to), tally_of(mass.amount).keys});
  return profile;
}

void compare_with_info(const Census& census, const Observation& info, Evidence& evidence) {
  if (info.model != evidence.model) {
    refuse("{} was written by {}, and {} is the INFO of {}; take both from one server", census.file,
           evidence.server, info.file, info.release);
  }
  double keys = 0;
  for (const Profile& profile : evidence.profiles) keys += profile.all().keys;
  const double shown = info.total(&Info::Database::keys);
  if (std::abs(shown - keys) > 0.2 * keys) {
    evidence.notes.push_back(Note::warning(
        fmt::format("the backup has {} keys and INFO {}, so they are from different times or servers; the "
                    "scenario has the backup's keys and INFO's settings",
                    show_count(keys), show_count(shown))));
  }
}

/// Finds what the backup holds, and a scenario cannot describe.
Doubts doubts_about(const Census& census) {
  double unsized = 0;
  double unsized_bytes = 0;
  bool unsized_expire = false;
  double hashes = 0;
  double hash_bytes = 0;
  double bytes = 0;
  for (const Family& family : census.families) {
    const Tally all = tally_of(family.all);
    bytes += all.bytes;
    unsized += static_cast<double>(family.unsized_keys);
    unsized_bytes += static_cast<double>(family.unsized_bytes);
    unsized_expire = unsized_expire || (family.unsized_keys > 0 && family.with_ttl.keys > 0);
    hashes += static_cast<double>(family.fields.hashes);
    hash_bytes += std::max(static_cast<double>(family.fields.hashes) * all.bytes_each(),
                           static_cast<double>(family.fields.stale_bytes));
  }
  Doubts doubts;
  if (const std::optional<std::string> reason = census.doubt()) {
    doubts.push_back({*reason});
    // A backup that only leaves out its expired keys still shows the expiries to come.
    if (!census.why_unrepresentative())
      doubts.back().topics = {Topic::Memory, Topic::Staleness, Topic::Losses};
  }
  constexpr double kNegligibleShare = 0.005;
  if (unsized > 0 && unsized_bytes >= kNegligibleShare * bytes) {
    Doubt& doubt = doubts.emplace_back(
        Doubt{fmt::format(
                  "the backup does not show how much memory the values of {} keys take, as they belong to a "
                  "module or have a type that is not modelled; import a sample, which asks the server",
                  show_count(unsized)),
              {Topic::Memory, Topic::Losses}});
    if (unsized_expire) doubt.topics.insert(doubt.topics.end(), {Topic::Staleness, Topic::Waits, Topic::Cpu});
  }
  if (hashes > 0 && hash_bytes >= kNegligibleShare * bytes) doubts.push_back(field_ttl_doubt(hashes));
  return doubts;
}

}  // namespace

Evidence evidence_of(const Census& census, const std::optional<Observation>& info) {
  if (!census.instant) {
    refuse(
        "{} does not say when it was written, so the time left to each key is unknown; backups have that "
        "date from Redis 3.2 on",
        census.file);
  }
  if (census.families.empty()) refuse("{} holds no keys, so there is no workload to find", census.file);
  Evidence evidence;
  evidence.source = "backup";
  evidence.server = census.header.server();
  evidence.model = find_policy_type(census.release);
  evidence.counts_keys = true;
  evidence.sees_stale = census.tells_staleness();
  constexpr Millis kErrorOfDating = 100;
  const Millis bound = std::max(census.instant->latest, -census.instant->earliest);
  evidence.uncertainty =
      in_seconds(census.instant->dated_by.empty() ? bound : std::min(bound, kErrorOfDating));
  evidence.unix_seconds = in_seconds(census.instant->unix_ms);
  evidence.quantum = census.quantum;
  if (census.node) evidence.slots = census.node->owned;
  evidence.notes = census.notes();
  std::erase_if(evidence.notes, [&](const Note& note) { return note.text == census.doubt(); });
  evidence.doubts = doubts_about(census);

  for (const Family& family : census.families) {
    if (std::cmp_greater_equal(family.db, kMostDatabases))
      refuse("{} has keys in database {}; the models have at most {}", census.file, family.db,
             kMostDatabases);
    evidence.profiles.push_back(profile_of(family));
  }
  if (info) compare_with_info(census, *info, evidence);
  return evidence;
}

}  // namespace ttlsim
