#pragma once

#include <optional>

#include "keyspace/key_store.hpp"
#include "memory/table_shape.hpp"

namespace ttlsim {

/// The main table and the TTL table of one database.
class Tables {
 public:
  explicit Tables(const TableRules& rules)
      : main_{rules}, ttl_{rules}, counts_ttl_table_{rules.has_ttl_table} {}

  const TableShape& main() const { return main_; }
  const TableShape& ttl() const { return ttl_; }

  // These return the change in bytes. `keys` and `ttl_keys` are -1, 0 or 1.
  std::int64_t change(int keys, int ttl_keys, std::int64_t headroom) {
    const std::int64_t in_main = change(main_, keys, headroom);
    return sum(in_main, change(ttl_, ttl_keys, headroom - in_main));
  }
  std::int64_t tick(std::int64_t headroom) { return sum(main_.tick(headroom), ttl_.tick(headroom)); }
  std::int64_t clear() { return sum(main_.clear(), ttl_.clear()); }

 private:
  static std::int64_t change(TableShape& table, int keys, std::int64_t headroom) {
    if (keys == 0) return 0;
    return keys > 0 ? table.add_key(headroom) : table.remove_key(headroom);
  }
  std::int64_t sum(std::int64_t main, std::int64_t ttl) const { return main + (counts_ttl_table_ ? ttl : 0); }

  TableShape main_;
  TableShape ttl_;
  bool counts_ttl_table_;
};

/// One numbered database. Keys with a TTL are stored apart, so that a few among many are quick to draw.
struct Database {
  KeyStore expiring;
  KeyStore lasting;
  Tables tables;                  ///< What the policy walks.
  std::optional<Tables> counted;  ///< What memory is counted in, if that is another release's layout.

  KeyStore& store_for(Millis deadline) { return deadline == kNoDeadline ? lasting : expiring; }

  /// Applies `step` to the tables, and returns the change in counted bytes.
  template <typename Step>
  std::int64_t update_tables(Step step) {
    const std::int64_t own = step(tables);
    return counted ? step(*counted) : own;
  }
};

}  // namespace ttlsim
