#include "study/size.hpp"

#include <atomic>
#include <filesystem>

#include "core/error.hpp"
#include "core/machine.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "policies/common_settings.hpp"
#include "scenario/shrink.hpp"
#include "study/peak_keys.hpp"
#include "study/scale_limit.hpp"
#include "study/work.hpp"
#include "workload/steady_state.hpp"

namespace ttlsim {
namespace {

constexpr double kMostWorkOfARun = 1e12;
constexpr double kStoreBytesPerKey = 36;  // 16-byte slots, in pages that are 38% to 75% full.

/// Returns the memory for the reads and refills that steady starts have under way.
double check_backlog(const Scenario& scenario) {
  constexpr double kBytesEach = 48;  // In a heap that grows by doubling.
  double bytes = 0;
  for (const Group& group : scenario.groups) {
    const double due = requests_due_at_start(group);
    bytes += due * kBytesEach;
    if (bytes <= static_cast<double>(available_memory())) continue;
    refuse(
        "workload.{}.preload: a steady start would have up to {} reads or refills under way, which do not "
        "fit in memory; use --scale auto, or shorten read_after or refill_delay",
        printable(group.name), show_count(due));
  }
  return bytes;
}

void check_work(const Scenario& scenario, const PolicyConfig& policy) {
  if (const double work = work_of(scenario, policy); work > kMostWorkOfARun) {
    refuse(
        "duration: under {}, the requests, cycles and SCAN calls of {} would take about {} to simulate, more "
        "than the limit of {}; shorten the duration, lower the rates, or use --scale auto",
        quote(policy.label), show_seconds(to_seconds(scenario.duration.value_or(0))),
        show_seconds(work / kWorkPerSecond), show_seconds(kMostWorkOfARun / kWorkPerSecond));
  }
}

/// The least that a key of this size can be charged, in any layout.
double smallest_value(const Distribution& size) {
  if (size.parts.empty()) return size.form == Distribution::Form::Uniform ? (size.a + size.b) / 2 : size.a;
  double least = kLargestValue;
  for (const Distribution& part : size.parts) least = std::min(least, smallest_value(part));
  return least;
}

double resident_keys(const Scenario& scenario, const PolicyConfig& policy) {
  const Settings& settings = policy.settings;
  const bool expiring =
      policy.type->expires_unread_keys && (!settings.has(setting::kActive) || settings[setting::kActive]);
  double keys = 0;
  double smallest_key = kLargestValue;
  for (const Group& group : scenario.groups) {
    keys += peak_keys(group, scenario.duration.value_or(0), expiring);
    smallest_key =
        std::min(smallest_key, 24 + group.key_size +
                                   (group.type == ValueType::Counter ? 0 : smallest_value(group.value_size)));
  }
  const auto limit = static_cast<double>(settings.value_or(setting::kMaxmemory, 0));
  return limit > 0 ? std::min(keys, limit / smallest_key) : keys;
}

/// What hashes with field TTLs take of our memory besides their keys, if the server keeps up with them.
double field_bytes(const Scenario& scenario) {
  constexpr double kBytesPerHash = 600;
  constexpr double kBytesPerField = 40;
  const Time duration = scenario.duration.value_or(0);
  double bytes = 0;
  for (Group group : scenario.groups) {
    if (!group.field_ttl) continue;
    const auto population = static_cast<double>(std::exchange(group.keys, 0));
    group.ttl.base = *group.field_ttl;
    const double fields = expected_keys(group, duration, true);
    bytes +=
        kBytesPerField * fields + kBytesPerHash * (population > 0 ? std::min(population, fields) : fields);
  }
  return bytes;
}

std::atomic<std::int64_t> claimed_bytes{0};

}  // namespace

double check_size(const Scenario& scenario, const PolicyConfig& policy) {
  if (scenario.scale == 1) return check_size_at(1, scenario, policy);
  const ScaleLimit limit = foreseen_limit(scenario, policy);
  try {
    return check_size_at(scale_within(limit, scenario), scenario, policy);
  } catch (const InputError& error) {
    refuse("{}. Scale {} does not hold: {}", error.what(), 2 * limit.scale(), limit.reason);
  }
}

double check_size_at(std::int64_t scale, const Scenario& scenario, const PolicyConfig& policy) {
  if (scale > 1) return check_size_at(1, shrunk(scenario, scale), shrunk(policy, scale));
  const double bytes_per_key = kStoreBytesPerKey + static_cast<double>(policy.type->simulator_bytes_per_key);
  if (scenario.trace) {
    check_work(scenario, policy);
    // Nothing tells how many keys a trace holds. No format spends fewer bytes than this on a new key.
    constexpr double kFileBytesPerKey = 20;
    const bool sized = !scenario.trace->is_pipe();
    return sized ? static_cast<double>(std::filesystem::file_size(scenario.trace->path)) / kFileBytesPerKey *
                       bytes_per_key
                 : 0;
  }
  const double keys = resident_keys(scenario, policy);
  const double samples = scenario.sample_every
                             ? to_seconds(scenario.duration.value_or(0)) / to_seconds(*scenario.sample_every)
                             : 0;
  const double bytes =
      keys * bytes_per_key + field_bytes(scenario) + samples * 2 * sizeof(Sample) + check_backlog(scenario);
  if (bytes > static_cast<double>(available_memory())) {
    refuse(
        "workload: {} would hold about {} keys, which needs {} of memory, and {} is available; use --scale "
        "auto, shorten the duration, or lower the keys, the preload or the write rate",
        quote(policy.label), show_count(keys), show_bytes(bytes),
        show_bytes(static_cast<double>(available_memory())));
  }
  check_work(scenario, policy);
  return bytes;
}

MemoryClaim::MemoryClaim(double bytes) : bytes_{std::llround(bytes)} {
  static const double room = static_cast<double>(available_memory()) / 2;
  for (std::int64_t others = claimed_bytes;; others = claimed_bytes) {
    if (others > 0 && static_cast<double>(others + bytes_) > room) {
      claimed_bytes.wait(others);
    } else if (claimed_bytes.compare_exchange_weak(others, others + bytes_)) {
      return;
    }
  }
}

MemoryClaim::~MemoryClaim() {
  claimed_bytes -= bytes_;
  claimed_bytes.notify_all();
}

std::size_t jobs_that_fit(std::size_t wanted, double bytes_per_run) {
  // The estimate leaves out stale keys, which may be as many again.
  const double fitting = static_cast<double>(available_memory()) / std::max(2 * bytes_per_run, 1.0);
  return static_cast<std::size_t>(std::clamp(fitting, 1.0, static_cast<double>(wanted)));
}

}  // namespace ttlsim
