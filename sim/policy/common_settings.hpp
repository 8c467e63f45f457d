#pragma once

#include <string>

#include "core/field.hpp"

namespace ttlsim {

/// Machine costs, in nanoseconds.
struct Costs {
  Time cycle = 0;
  Time bucket = 0;
  Time examine = 0;
  Time remove = 0;

  /// A cost that the model does not declare is 0.
  static Costs from(const Settings& settings);
  Time of(std::int64_t buckets, std::int64_t examined, std::int64_t removed) const {
    return buckets * bucket + examined * examine + removed * remove;
  }
};

/// A setting for each cost that is not 0.
Fields cost_settings(const Costs& defaults);
Fields layout_settings(const std::string& default_layout);
Fields switch_settings();
Field maxmemory_setting();
/// What every model of a Redis-like server has: layout, databases and maxmemory.
Fields server_settings(const std::string& default_layout);

/// A design without numbered databases has one.
std::size_t databases_of(const Settings& settings);
inline constexpr std::size_t kMostDatabases = 1024;

}  // namespace ttlsim
