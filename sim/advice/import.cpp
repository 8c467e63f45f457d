#include "advice/import.hpp"

#include <bit>

#include "advice/import_report.hpp"
#include "core/error.hpp"
#include "core/units.hpp"
#include "scenario/scenario_file.hpp"
#include "study/simulate.hpp"

namespace ttlsim {
namespace {

constexpr double kMostKeysToSolve = 400'000;
constexpr int kMostRounds = 8;

/// The stale share depends on the expiry rate and the tables' load, and not on their size. So a large server
/// is solved at its true rate, with keys and times divided by a power of two.
class Solver {
 public:
  explicit Solver(const Observation& seen)
      : seen_{seen},
        shrink_{static_cast<double>(std::bit_ceil(
            static_cast<std::uint64_t>(seen.total(&Info::Database::keys) / kMostKeysToSolve) + 1))},
        layout_{make_layout(seen.model->name, {})} {
    for (const auto& [number, database] : seen.databases) {
      fit_.databases.push_back(
          {number, 0, 0.8 * database.expires, database.avg_ttl, database.keys - database.expires});
    }
    share_expiry_rate();
    set_times(0.2 * seen.total(&Info::Database::expires));
  }

  Imported solve() {
    for (int round = 0; round < kMostRounds; ++round) {
      run_model();
      if (correct_live_keys() < 0.01 && round > 0) break;
      share_expiry_rate();
      set_times(shrink_ * results_.total.stale_keys_mean);
    }
    run_model();
    fit_value_size();
    run_model();
    return {fit_.scenario_text(seen_, 1, true),
            import_report(seen_, {fit_, shrink_, scenario_.group_names, results_})};
  }

 private:
  /// A database whose keys all had one TTL would expire live / (2 x avg_ttl) a second. What that leaves of
  /// the server's rate comes from short-lived keys that avg_ttl hides, and goes by size.
  void share_expiry_rate() {
    double explained = 0;
    double live = 0;
    for (FittedWorkload::Database& database : fit_.databases) {
      explained += database.rate = database.avg_ttl > 0 ? database.live / (2 * database.avg_ttl) : 0;
      live += database.live;
    }
    const double hidden = seen_.expiry_rate > 1.5 * explained ? seen_.expiry_rate - explained : 0;
    double total = 0;
    for (FittedWorkload::Database& database : fit_.databases) {
      total += database.rate += (database.avg_ttl > 0 ? hidden : seen_.expiry_rate) * database.live / live;
    }
    for (FittedWorkload::Database& database : fit_.databases) database.rate *= seen_.expiry_rate / total;
  }

  /// The run starts with no stale keys, and they settle within a few of their mean stays.
  void set_times(double stale_keys) {
    const double stay = stale_keys / seen_.expiry_rate;
    const double shortest = std::clamp(2000 / seen_.expiry_rate, 20.0, 3600.0) * shrink_;
    fit_.warmup = std::ceil(std::min(std::max(8 * stay, shortest), to_seconds(kLongestRun) / 100));
    fit_.duration = 2 * fit_.warmup;
  }

  void run_model() {
    scenario_ =
        ScenarioFile{fit_.scenario_text(seen_, shrink_, false), "the imported scenario"}.resolve({}).scenario;
    results_ = simulate(scenario_, scenario_.policies.front());
  }

  /// Returns the share of the keys by which the model was off.
  double correct_live_keys() {
    double error = 0;
    for (FittedWorkload::Database& database : fit_.databases) {
      double resident = 0;
      for (std::size_t i = 0; i < scenario_.groups.size(); ++i) {
        if (scenario_.groups[i].db == database.number) resident += shrink_ * results_.groups[i].ttl_keys_mean;
      }
      const double wanted = seen_.databases.at(database.number).expires;
      if (resident > 0) database.live *= std::clamp(wanted / resident, 0.25, 4.0);
      database.live = std::min(database.live, wanted);
      error += std::abs(resident - wanted);
    }
    return error / seen_.total(&Info::Database::expires);
  }

  double mean_item_bytes(double value_size) const {
    const double ttl_share = seen_.total(&Info::Database::expires) / seen_.total(&Info::Database::keys);
    const auto bytes = [&](bool has_ttl) {
      return static_cast<double>(
          layout_.item_bytes({std::llround(kAssumedKeySize), {.length = std::llround(value_size)}, has_ttl}));
    };
    return ttl_share * bytes(true) + (1 - ttl_share) * bytes(false);
  }

  void fit_value_size() {
    double table_bytes = results_.total.used_bytes_mean;
    for (const KeyFigures& group : results_.groups) table_bytes -= group.used_bytes_mean;
    const double wanted = (seen_.used_bytes - shrink_ * table_bytes) / seen_.total(&Info::Database::keys);
    double smaller = 1;
    double larger = kLargestValue;
    while (larger - smaller > 1) {
      const double middle = std::floor((smaller + larger) / 2);
      (mean_item_bytes(middle) <= wanted ? smaller : larger) = middle;
    }
    const double step = std::max(mean_item_bytes(larger) - mean_item_bytes(smaller), 1.0);
    fit_.smaller_value = smaller;
    fit_.larger_value = larger;
    fit_.value_size = smaller + std::clamp((wanted - mean_item_bytes(smaller)) / step, 0.0, 1.0);
  }

  const Observation& seen_;
  double shrink_;
  Layout layout_;
  FittedWorkload fit_;
  Scenario scenario_;
  Results results_;
};

}  // namespace

Imported import_scenario(const Observation& seen) {
  constexpr double kFastestExpiry = 2e6;
  if (seen.expiry_rate > kFastestExpiry) {
    refuse(
        "expired_keys rose by {} a second, more than a server can delete (the limit is {}); check the dumps",
        show_count(seen.expiry_rate), show_count(kFastestExpiry));
  }
  return Solver{seen}.solve();
}

}  // namespace ttlsim
