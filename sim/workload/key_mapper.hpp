#pragma once

#include <string>
#include <vector>

#include "core/cluster_slot.hpp"
#include "core/random.hpp"
#include "workload/source.hpp"

namespace ttlsim {

struct KeyPrefix {
  std::string prefix;
  std::uint16_t group;
};

/// Turns the keys of a script or a trace into positions and groups.
class KeyMapper {
 public:
  /// `names` may be null. Working out real slots takes time, so it is done only `for_cluster`.
  KeyMapper(std::vector<KeyPrefix> prefixes, std::uint16_t other_group, Seed seed, KeyNames* names,
            bool for_cluster = false)
      : prefixes_{std::move(prefixes)},
        other_group_{other_group},
        salt_{(seed / "positions").value()},
        names_{names},
        for_cluster_{for_cluster} {
    std::ranges::sort(prefixes_, std::greater{}, [](const KeyPrefix& entry) { return entry.prefix.size(); });
  }

  Key key(std::string_view name) const {
    Key position = std::min(hash_text(name, salt_), kNoKey - 1);
    if (for_cluster_) position = in_slot(position, slot_of_name(name));
    if (names_ != nullptr) names_->try_emplace(position, name);
    return position;
  }
  Key key(std::uint64_t id) const {
    const Key position = key_of(id + salt_);
    if (names_ != nullptr) record_name(position, id);
    return position;
  }
  /// The group of the longest prefix that matches.
  std::uint16_t group(std::string_view name) const {
    for (std::size_t i = 0; i < prefixes_.size(); ++i) {
      if (!name.starts_with(prefixes_[i].prefix)) continue;
      used_[i] = true;
      return prefixes_[i].group;
    }
    return other_group_;
  }
  std::uint16_t other_group() const { return other_group_; }
  /// Those that have not decided any key's group so far.
  std::vector<std::string> unused_prefixes() const {
    std::vector<std::string> unused;
    for (std::size_t i = 0; i < prefixes_.size(); ++i) {
      if (!used_[i]) unused.push_back(prefixes_[i].prefix);
    }
    return unused;
  }

 private:
  [[gnu::cold]] void record_name(Key position, std::uint64_t id) const {
    names_->try_emplace(position, std::to_string(id));
  }
  std::vector<KeyPrefix> prefixes_;
  mutable std::vector<bool> used_ = std::vector<bool>(prefixes_.size());
  std::uint16_t other_group_;
  std::uint64_t salt_;
  KeyNames* names_;
  bool for_cluster_;
};

}  // namespace ttlsim
