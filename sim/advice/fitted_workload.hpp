#pragma once

#include "advice/observation.hpp"

namespace ttlsim {

/// A steady workload that could lie behind an observation.
struct FittedWorkload {
  /// Fresh keys with one TTL.
  struct KeyClass {
    double rate = 0;
    double ttl = 0;
  };
  struct Database {
    int number = 0;
    double rate = 0;  ///< Its share of the expiries.
    double live = 0;  ///< Keys within their TTL.
    double avg_ttl = 0;
    double permanent = 0;  ///< Keys without one.

    /// One class if a single TTL explains avg_ttl. Otherwise long-lived keys hide short-lived ones, and
    /// the short-lived class comes first.
    std::vector<KeyClass> classes() const;
  };

  std::vector<Database> databases;
  double value_size = 100;  ///< The mean; a mix of two allocator classes gives it.
  double smaller_value = 100;
  double larger_value = 100;
  double warmup = 0;
  double duration = 0;

  /// The scenario, with its counts and times divided by `shrink`.
  std::string scenario_text(const Observation& seen, double shrink, bool with_limit) const;
};

inline constexpr double kAssumedKeySize = 24;

}  // namespace ttlsim
