#pragma once

#include <functional>
#include <memory>
#include <typeinfo>
#include <unordered_map>
#include <vector>

#include "engine/keyspace/keyspace.hpp"
#include "engine/release/cycle_rules.hpp"
#include "engine/values/hash_value.hpp"
#include "engine/values/key_name.hpp"

namespace ttlsim {

/// A live key, or none.
struct Found {
  HeldValue* value = nullptr;
  Millis deadline = kNoDeadline;

  explicit operator bool() const { return value != nullptr; }
  /// Null if there is no key, or its value is of another kind.
  template <typename Held>
  Held* as() const {
    return value != nullptr && typeid(*value) == typeid(Held) ? static_cast<Held*>(value) : nullptr;
  }
  template <typename Held>
  bool holds_other_than() const {
    return value != nullptr && as<Held>() == nullptr;
  }
};

/// Is told a hash's earliest field deadline whenever it may have moved: kNoDeadline once there is none.
using FieldWatcher = std::function<void(std::uint16_t db, Key key, Millis earliest)>;

/// The values of those keys that change piece by piece, kept in step with the keyspace. A run whose writes
/// all store whole values has none, and pays nothing for it.
class ValueStore final : public KeyObserver {
 public:
  /// What the policy decides.
  struct Rules {
    bool lazy;
    bool stores_past_deadlines;
    FieldExpiry fields;
    std::function<bool(const Footprint&)> admit;
  };

  ValueStore(Keyspace& keys, Ledger& ledger, const EventQueue& clock, Rules rules);

  const ValueSizes& sizes() const { return keys_.footprints().values(); }
  FieldExpiry field_expiry() const { return rules_.fields; }
  std::size_t databases() const { return keys_.databases(); }

  /// As a command looks a key up: an expired one goes, and a live one is due a new LRU stamp.
  Found find(const KeyName& name);
  /// Replaces what the key held. Values found earlier may be gone after this, or after `changed`.
  void put(const KeyName& name, std::unique_ptr<HeldValue> value, Millis deadline = kNoDeadline);
  /// A write has changed the key's value in place.
  void changed(const KeyName& name);
  /// The key must be live. A deadline that is not in the future removes it.
  void set_deadline(const KeyName& name, Millis deadline);
  void remove(const KeyName& name);
  /// Removes a live key, and hands over its value.
  std::unique_ptr<HeldValue> take(const KeyName& name);
  void flush(std::uint16_t db) { keys_.flush(db); }
  /// One call of SCAN. It removes the expired keys that it meets, if `matches` their names.
  void scan(std::uint16_t db, bool restarts, std::int64_t count,
            const std::function<bool(const std::string&)>& matches);
  /// Stamps the keys that the command found but did not write, and returns where it made new ones.
  std::vector<KeyPlace> end_command();

  void watch_fields(FieldWatcher watcher) { watcher_ = std::move(watcher); }
  /// The key's hash, if it has fields with TTLs. This is no look-up: it neither expires nor stamps the key.
  HashValue* timed_hash(KeyPlace place);
  /// Expiry has taken fields from that hash, which is no write.
  void lost_fields(KeyPlace place);
  /// Records the fields that are still stale as the run ends.
  void record_fields_at_end();

  void on_update(KeyRef key, const StoredKey& before, bool new_value) override;
  void on_remove(KeyRef key, Cause /*cause*/) override { forget(key.db(), *key.slot); }

 private:
  struct Record {
    std::unique_ptr<HeldValue> value;
    std::string name;
    std::int64_t counted_fields = 0;
    std::uint32_t key_size = 0;
    std::uint16_t group = 0;
  };
  struct Database {
    std::unordered_map<Key, Record> records;
    std::optional<Cursor> scan = Cursor{};  ///< Nothing once a lap is over.
  };

  Record* record_at(KeyPlace place);
  std::uint32_t footprint_of(const Record& record) const;
  bool admits(std::uint32_t footprint);
  void write(KeyRef key, StoredKey slot);
  void forget(std::uint16_t db, const StoredKey& slot);
  void count_fields(KeyPlace place, Record& record, Millis key_deadline);
  void record_stale_fields(const Record& record, Millis key_deadline, bool run_ends);

  Keyspace& keys_;
  Ledger& ledger_;
  const EventQueue& clock_;
  Rules rules_;
  FieldWatcher watcher_;
  std::vector<Database> databases_;
  std::vector<KeyPlace> to_stamp_;
  std::vector<KeyPlace> created_;
  bool writing_ = false;
};

}  // namespace ttlsim
