#include "engine/values/value_store.hpp"

namespace ttlsim {

ValueStore::ValueStore(Keyspace& keys, Ledger& ledger, const EventQueue& clock, Rules rules)
    : keys_{keys}, ledger_{ledger}, clock_{clock}, rules_{std::move(rules)}, databases_(keys.databases()) {
  keys.observe(*this);
}

Found ValueStore::find(const KeyName& name) {
  const KeyRef key = keys_.find(name.db, name.key);
  if (!key) return {};
  if (keys_.is_expired(key)) {
    if (rules_.lazy) keys_.remove(key, Cause::Lazy);
    return {};
  }
  to_stamp_.push_back(name.place());
  Record& record = databases_[name.db].records[name.key];
  // The key was written after a miss, and no command has shown its value.
  if (!record.value)
    record = {std::make_unique<OpaqueValue>(StoredValue{}), name.text, 0, name.size, name.group};
  return {record.value.get(), key->deadline};
}

void ValueStore::put(const KeyName& name, std::unique_ptr<HeldValue> value, Millis deadline) {
  Record record{std::move(value), name.text, 0, name.size, name.group};
  const std::uint32_t footprint = footprint_of(record);
  if (!admits(footprint)) return;
  KeyRef key = keys_.find(name.db, name.key);
  const bool live = key && !keys_.is_expired(key);
  const bool past = deadline < clock_.now_ms() && (!live || key->deadline != deadline);
  const bool dropped = past && !rules_.stores_past_deadlines;
  if (key && (!live || dropped)) remove(name);
  if (dropped) return;
  const StoredKey slot{name.key, past ? clock_.now_ms() - 1 : deadline, footprint};
  if (live) {
    forget(name.db, *key.slot);
    write(key, slot);
  } else {
    keys_.insert(name.db, slot);
    created_.push_back(name.place());
  }
  count_fields(name.place(), databases_[name.db].records[name.key] = std::move(record), slot.deadline);
}

void ValueStore::changed(const KeyName& name) {
  if (record_at(name.place())->value->empty()) {
    remove(name);
    return;
  }
  const std::uint32_t footprint = footprint_of(*record_at(name.place()));
  const bool admitted = admits(footprint);
  // A design that makes its own room may have evicted this very key.
  const KeyRef key = keys_.find(name.db, name.key);
  if (!key) return;
  count_fields(name.place(), *record_at(name.place()), key->deadline);
  if (admitted) write(key, {name.key, key->deadline, footprint});
}

void ValueStore::set_deadline(const KeyName& name, Millis deadline) {
  const KeyRef key = keys_.find(name.db, name.key);
  if (!key) return;
  if (deadline <= clock_.now_ms()) {
    keys_.remove(key, Cause::Command);
  } else {
    keys_.update(key, {name.key, deadline, key->footprint}, false);
  }
}

void ValueStore::remove(const KeyName& name) {
  const KeyRef key = keys_.find(name.db, name.key);
  if (key) keys_.remove(key, rules_.lazy && keys_.is_expired(key) ? Cause::Lazy : Cause::Command);
}

std::unique_ptr<HeldValue> ValueStore::take(const KeyName& name) {
  std::unique_ptr<HeldValue> value = std::move(record_at(name.place())->value);
  remove(name);
  return value;
}

/// A real cursor is a place among other positions than ours, so a lap goes on from where we left it.
void ValueStore::scan(std::uint16_t db, bool restarts, std::int64_t count,
                      const std::function<bool(const std::string&)>& matches) {
  constexpr std::int64_t kStepsPerKey = 10;
  std::optional<Cursor>& cursor = databases_[db].scan;
  if (restarts) cursor.emplace();
  if (!cursor || !rules_.lazy || keys_.ttl_keys(db) == 0) return;
  std::vector<KeyRef> met;
  keys_.tables(db, Table::Main).scan(*cursor, count, kStepsPerKey * count, met);
  if (cursor->at_start()) cursor.reset();
  keys_.remove_where(met, Cause::Lazy, [&](KeyRef key) {
    if (!keys_.is_expired(key)) return false;
    const Record* record = record_at({db, key->key});
    return matches(record != nullptr ? record->name : "");
  });
}

std::vector<KeyPlace> ValueStore::end_command() {
  for (const auto& [db, position] : to_stamp_) {
    if (const KeyRef key = keys_.find(db, position)) keys_.touch(key);
  }
  to_stamp_.clear();
  return std::exchange(created_, {});
}

HashValue* ValueStore::timed_hash(KeyPlace place) {
  const Record* record = record_at(place);
  return record != nullptr && record->counted_fields > 0 ? static_cast<HashValue*>(record->value.get())
                                                         : nullptr;
}

void ValueStore::lost_fields(KeyPlace place) {
  const KeyRef key = keys_.find(place.first, place.second);
  Record& record = *record_at(place);
  if (record.value->empty()) {
    keys_.remove(key, Cause::Command);
    return;
  }
  count_fields(place, record, key->deadline);
  keys_.resize(key, footprint_of(record));
}

void ValueStore::record_fields_at_end() {
  for (const std::uint16_t db : keys_.used_databases()) {
    for (const auto& [key, record] : databases_[db].records) {
      if (record.counted_fields > 0) record_stale_fields(record, keys_.find(db, key)->deadline, true);
    }
  }
}

void ValueStore::on_update(KeyRef key, const StoredKey& before, bool new_value) {
  if (new_value && !writing_) forget(key.db(), before);
}

ValueStore::Record* ValueStore::record_at(KeyPlace place) {
  auto& records = databases_[place.first].records;
  const auto found = records.find(place.second);
  return found == records.end() ? nullptr : &found->second;
}

std::uint32_t ValueStore::footprint_of(const Record& record) const {
  return keys_.footprints().of(record.group, record.key_size, record.value->stored());
}

bool ValueStore::admits(std::uint32_t footprint) {
  const Footprint& item = keys_.footprints()[footprint];
  const bool admitted = rules_.admit(item);
  if (!admitted) ledger_.count(item.group, Count::WritesRefused);
  return admitted;
}

void ValueStore::write(KeyRef key, StoredKey slot) {
  std::erase(to_stamp_, KeyPlace{key.db(), slot.key});
  writing_ = true;
  keys_.update(key, slot, true);
  writing_ = false;
}

void ValueStore::forget(std::uint16_t db, const StoredKey& slot) {
  const auto node = databases_[db].records.extract(slot.key);
  if (!node || node.mapped().counted_fields == 0) return;
  Record& record = node.mapped();
  if (record.value) {
    count_fields({db, slot.key}, record, slot.deadline);
    record_stale_fields(record, slot.deadline, false);
  }
  ledger_.add_fields(record.group, -record.counted_fields);
  if (watcher_) watcher_(db, slot.key, kNoDeadline);
}

/// Brings the ledger and the watcher up to date with a hash's fields.
void ValueStore::count_fields(KeyPlace place, Record& record, Millis key_deadline) {
  auto* hash = Found{record.value.get()}.as<HashValue>();
  if (hash == nullptr) return;
  for (const TimedField& field : hash->take_ended()) {
    if (field.deadline < clock_.now_ms())
      ledger_.end_stale_field(record.group, field.deadline, key_deadline, hash->bytes_of(field), false);
  }
  const std::int64_t before = std::exchange(record.counted_fields, hash->deadlines().size());
  if (before == 0 && record.counted_fields == 0) return;
  ledger_.add_fields(record.group, record.counted_fields - before);
  if (watcher_) watcher_(place.first, place.second, hash->deadlines().earliest());
}

void ValueStore::record_stale_fields(const Record& record, Millis key_deadline, bool run_ends) {
  const auto& hash = static_cast<const HashValue&>(*record.value);
  hash.deadlines().for_each([&](const TimedField& field) {
    if (field.deadline < clock_.now_ms())
      ledger_.end_stale_field(record.group, field.deadline, key_deadline, hash.bytes_of(field), run_ends);
  });
}

}  // namespace ttlsim
