#pragma once

#include <optional>
#include <vector>

#include "engine/metrics/counts.hpp"
#include "engine/metrics/residency.hpp"
#include "engine/metrics/series.hpp"
#include "engine/metrics/stale_peak.hpp"

namespace ttlsim {

/// What happened in the window to one group of keys, or to all of them.
struct KeyFigures {
  Counts counts;
  double keys_mean = 0;
  double ttl_keys_mean = 0;
  double used_bytes_mean = 0;  ///< Hash tables, indexes and dead copies count in the total only.
  double stale_keys_mean = 0;
  double stale_bytes_mean = 0;
  double fields_mean = 0;  ///< Of hashes, with a TTL of their own.
  double stale_fields_mean = 0;
  Survival survival;
  bool climbing = false;  ///< Stale keys or stale bytes have not settled.
};

/// The work of the window, on all threads.
struct Effort {
  std::int64_t cycles = 0;
  std::int64_t batches = 0;
  std::int64_t batches_repeated = 0;     ///< Those that followed another in the same database.
  std::int64_t batches_time_capped = 0;  ///< Those in cycles that ran out of time.
  std::int64_t keys_examined = 0;
  std::int64_t time_cap_count = 0;
  Time longest_pause = 0;
  // CPU time, by purpose.
  Time cpu = 0;  ///< Of active expiry.
  Time scan_cpu = 0;
  Time write_cpu = 0;
  Time lazy_cpu = 0;
  Time eviction_cpu = 0;
  Time rehash_cpu = 0;

  Time total_cpu() const { return cpu + scan_cpu + write_cpu + lazy_cpu + eviction_cpu + rehash_cpu; }
};

/// How long requests waited for background work in the window.
struct WaitFigures {
  Time mean = 0;
  Time p50 = 0;
  Time p90 = 0;
  Time p99 = 0;
  Time p999 = 0;
  Time longest = 0;
  Time p99_of_worst_10s = 0;
};

struct Results {
  Time window_start = 0;
  Time end = 0;
  std::int64_t scale = 1;      ///< The run had this many times fewer keys. The figures are of the full size.
  bool trace_goes_on = false;  ///< The trace has requests after `end`.
  KeyFigures total;
  std::vector<KeyFigures> groups;
  Effort effort;
  std::optional<WaitFigures> waits;
  std::int64_t used_bytes_peak = 0;
  double index_bytes_mean = 0;
  double dead_bytes_mean = 0;
  StaleAmount stale_peak;
  std::optional<double> expired_stale_perc;
  std::vector<Sample> samples;

  double window_seconds() const { return to_seconds(end - window_start); }
};

}  // namespace ttlsim
