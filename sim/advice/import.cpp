#include "advice/import.hpp"

#include <bit>

#include "advice/fitted_workload.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "report/table.hpp"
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
    return {fit_.scenario_text(seen_, 1, true), comparison() + "\n" + verdict() + "\n" + assumptions()};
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
          layout_.item_bytes({std::llround(kAssumedKeySize), std::llround(value_size), has_ttl}));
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

  double modelled_rate() const {
    const Counts& counts = results_.total.counts;
    return static_cast<double>(counts[Count::ReclaimedLazy] + counts[Count::ReclaimedActive]) /
           results_.window_seconds();
  }

  std::string comparison() const {
    const KeyFigures& model = results_.total;
    const auto percent = [](std::optional<double> value) { return value ? show_share(*value / 100) : "-"; };
    return fmt::format("{}, modelled by {}, over {}:\n\n", seen_.release, seen_.model->name, seen_.period) +
           aligned(
               {{"", "INFO", "model"},
                {"  keys", show_count(seen_.total(&Info::Database::keys)),
                 show_count(shrink_ * model.keys_mean)},
                {"  keys with a TTL", show_count(seen_.total(&Info::Database::expires)),
                 show_count(shrink_ * model.ttl_keys_mean)},
                {"  expired a second", show_count(seen_.expiry_rate), show_count(modelled_rate())},
                {"  memory of keys and tables", show_bytes(seen_.used_bytes),
                 show_bytes(shrink_ * model.used_bytes_mean)},
                {"  expired_stale_perc", percent(seen_.stale_percent), percent(results_.expired_stale_perc)},
                {"  stale keys", "not shown", show_count(shrink_ * model.stale_keys_mean)},
                {"  stale memory", "not shown", show_bytes(shrink_ * model.stale_bytes_mean)}},
               1);
  }

  /// A verdict is given only where the model passes its own checks.
  std::string verdict() const {
    const KeyFigures& model = results_.total;
    const auto off = [](double got, double wanted, double noise) {
      return std::abs(got - wanted) > (0.1 + noise) * wanted;
    };
    const double rate_noise = 3 / std::sqrt(seen_.expiry_rate * results_.window_seconds());
    if (off(shrink_ * model.keys_mean, seen_.total(&Info::Database::keys), 0) ||
        off(modelled_rate(), seen_.expiry_rate, rate_noise) ||
        off(shrink_ * model.used_bytes_mean, seen_.used_bytes, 0)) {
      return wrapped(
          "Warning: no steady workload that was tried brings the model within 10% of INFO, so expiry alone "
          "cannot explain these dumps.");
    }
    const double predicted = results_.expired_stale_perc.value_or(0);
    if (seen_.stale_percent && std::abs(*seen_.stale_percent - predicted) > std::max(2.0, 0.25 * predicted)) {
      return wrapped(fmt::format(
          "Warning: expired_stale_perc was not fitted, and it disagrees, so the true stale share is probably "
          "{}.",
          *seen_.stale_percent < predicted
              ? "lower: reads, a SCAN client or a higher effort remove keys that the model leaves"
              : "higher: keys expire in bursts, or faster now than on average. Take two fresh dumps"));
    }
    const double share = model.stale_bytes_mean / std::max(model.used_bytes_mean, 1.0);
    return wrapped(fmt::format("In the model {} of the memory is stale, so {}", show_share(share),
                               share < 0.05
                                   ? "expiry is not this server's memory problem, unless its short-lived "
                                     "keys are much larger than the rest."
                                   : "faster expiry would help; `ttlsim tune` finds the cheapest setting."));
  }

  std::string assumptions() const {
    std::vector<std::string> lines{
        fmt::format("All keys have one size: {} bytes of key and about {} of value. If the short-lived ones "
                    "are larger, "
                    "more memory is stale. Edit workload.*.key_size and value_size.",
                    kAssumedKeySize, show_count(fit_.smaller_value)),
        fmt::format("Reads remove {} of the expired keys{}. Edit workload.*.read_after.share.",
                    show_share(seen_.lazy_share.value_or(0)),
                    seen_.lazy_share ? ", as expired_keys_active says, and do so at once" : ""),
        "Keys are written once, at a steady rate, so a ttl here is a mean lifetime. No client runs SCAN; "
        "edit settings.scan_rate."};
    if (!seen_.effort_known)
      lines.emplace_back("active-expire-effort is 1. Pass --conf, or edit settings.active_expire_effort.");
    if (std::ranges::any_of(scenario_.group_names,
                            [](const std::string& name) { return name.ends_with("short_lived"); })) {
      lines.emplace_back(
          "avg_ttl is too long for this expiry rate, so long-lived keys hide short-lived ones. These are "
          "taken to be 3% of the live keys. Edit workload.*_short_lived.ttl.");
    }
    if (fit_.databases.size() > 1)
      lines.emplace_back(
          "Databases share the expiry rate by their keys and avg_ttl. Edit workload.*.writes.");
    std::string text = "Assumptions that INFO cannot settle:\n";
    for (const std::string& line : lines) text += wrapped("- " + line);
    if (shrink_ > 1) {
      text +=
          "\n" +
          wrapped(fmt::format(
                      "The model's column comes from a run at the true rate with 1/{} of the keys and of the "
                      "time, which keeps the stale share. The scenario has the true size.",
                      shrink_),
                  0);
    }
    return text;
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
