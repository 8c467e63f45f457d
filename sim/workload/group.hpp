#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "workload/arrivals.hpp"
#include "workload/distribution.hpp"

namespace ttlsim {

/// A share of a group's fresh keys is read once, this long after being written.
struct LaterRead {
  double share = 1;
  Distribution delay;
};

inline constexpr std::uint16_t kUsualFieldSize = 8;

/// Keys that are used alike. docs/scenarios.md describes the fields.
struct Group {
  std::string name;
  std::string family;  ///< The pattern of the real keys' names, such as order:*; empty if it is not known.
  std::string title;  ///< What answers call it: its family if it has one, with its name if others share that.
  std::uint64_t keys = 0;  ///< 0 if each write makes a new key.
  double zipf = 0;
  /// In a scaled run, each key has the popularity of this many neighbouring ranks of the true population.
  std::uint64_t ranks_per_key = 1;
  Rate writes;
  Rate reads;
  Rate deletes;
  std::vector<LaterRead> later_reads;
  double replica_share = 0;  ///< Of its reads.
  bool set_on_miss = false;
  bool refresh_on_hit = false;
  Time refill_delay = 0;
  Ttl ttl;
  std::uint32_t key_size = 0;
  ValueType type = ValueType::String;
  Distribution elements{Distribution::Form::Fixed, 1};
  std::uint16_t field_size = kUsualFieldSize;
  std::optional<Distribution> field_ttl;  ///< With one, a write adds a field rather than store a whole hash.
  Distribution value_size;                ///< Of a string, or of each element.
  std::uint64_t preload = 0;
  bool preload_steady = false;
  Time start = 0;
  Time stop = kNever;
  std::uint16_t db = 0;
  std::uint32_t hash_tags = 0;  ///< 0 if its keys have none, and fall into any slot.

  /// Whether its requests store keys, as opposed to its preload.
  bool stores_keys() const { return !writes.empty() || set_on_miss; }
};

inline constexpr double kLargestValue = 0x1p29;
inline constexpr double kLargestCollection = 0x1p34;

/// How many elements of this size, with their field names, a collection may have.
inline double most_elements(double size) {
  constexpr double kOverheadEach = 64;
  return std::floor(kLargestCollection / (size + kOverheadEach));
}

}  // namespace ttlsim
