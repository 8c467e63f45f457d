#include "real/census/sorter.hpp"

#include "core/cluster_slot.hpp"
#include "core/error.hpp"

namespace ttlsim {
namespace {

constexpr std::size_t kMostDatabasesInBackup = 4096;
/// Learning is slow, so it pauses when a database's names turn out to have no shape.
constexpr std::size_t kKeysBeforeLearningAgain = 60 * kMostWaiting;

const KeyRecord& read_in_full(RdbReader& reader) {
  KeyRecord& key = reader.read_value(Detail::Elements);
  if (hash_tag(reader.name())) key.facts.tag_slot = static_cast<std::uint16_t>(slot_of_name(reader.name()));
  return key;
}

}  // namespace

const KeyRecord& Sorter::take_key(RdbReader& reader) {
  const std::string& name = reader.name();
  std::optional<Families::Id> id = families_.find(name);
  if (!id && unlearnt_ > 0 && reader.db() == shapeless_db_) {
    --unlearnt_;
    id = Families::kRest;
  }
  if (id) {
    FamilyTally& tally = tally_of(reader.db(), *id);
    const KeyRecord& key = tally.samples_next() ? read_in_full(reader) : reader.read_value(Detail::Memory);
    tally.add(key, name);
    return key;
  }
  const KeyRecord& key = read_in_full(reader);
  waiting_.push_back({key, abridged(name)});
  if (waiting_.size() < kMostWaiting) return key;
  learn(kLeastKeysWhileWaiting);
  if (waiting_.size() <= kMostWaiting / 2) return key;
  place_waiting();
  shapeless_db_ = reader.db();
  unlearnt_ = kKeysBeforeLearningAgain;
  return key;
}

void Sorter::place(const Waiting& waiting) {
  const Families::Id id = families_.find(waiting.name).value_or(Families::kRest);
  tally_of(waiting.key.db, id).add(waiting.key, waiting.name);
}

void Sorter::place_waiting() {
  learn(1);
  for (const auto& [key, name] : waiting_) tally_of(key.db, Families::kRest).add(key, name);
  waiting_.clear();
}

void Sorter::close_tallies() {
  rows_.clear();
  row_ = rows_.end();
}

void Sorter::learn(std::size_t least_keys) {
  std::vector<std::string_view> names;
  names.reserve(waiting_.size());
  for (const Waiting& waiting : waiting_) names.emplace_back(waiting.name);
  families_.learn(names, least_keys);
  std::erase_if(waiting_, [&](const Waiting& waiting) {
    const std::optional<Families::Id> id = families_.find(waiting.name);
    if (id) tally_of(waiting.key.db, *id).add(waiting.key, waiting.name);
    return id.has_value();
  });
}

FamilyTally& Sorter::tally_of(std::int64_t db, Families::Id id) {
  if (row_ == rows_.end() || row_->first != db) {
    row_ = rows_.try_emplace(db).first;
    if (rows_.size() > kMostDatabasesInBackup)
      refuse("{}: it has keys in more than the limit of {} databases", file_, kMostDatabasesInBackup);
  }
  Row& row = row_->second;
  if (id >= row.size()) row.resize(id + 1);
  if (row[id] == nullptr) {
    const bool crowded_out = tallies_.size() >= kMostRows && id != Families::kRest && !families_.is_given(id);
    row[id] = crowded_out ? &tally_of(db, Families::kRest)
                          : &tallies_.emplace_back(db, families_.name(id), origin_);
  }
  return *row[id];
}

}  // namespace ttlsim
