#include "advice/import_report.hpp"

#include <fmt/core.h>

#include "core/units.hpp"
#include "report/terminal.hpp"

namespace ttlsim {
namespace {

double modelled_rate(const Results& results) {
  const Counts& counts = results.total.counts;
  return static_cast<double>(counts[Count::ReclaimedLazy] + counts[Count::ReclaimedActive]) /
         results.window_seconds();
}

std::string comparison(const Observation& seen, const Solution& solution) {
  const KeyFigures& model = solution.results.total;
  const auto percent = [](std::optional<double> value) { return value ? show_share(*value / 100) : "-"; };
  return fmt::format("{}, modelled by {}, over {}:\n\n", seen.release, seen.model->name, seen.period) +
         aligned({{"", "INFO", "model"},
                  {"  keys", show_count(seen.total(&Info::Database::keys)),
                   show_count(solution.shrink * model.keys_mean)},
                  {"  keys with a TTL", show_count(seen.total(&Info::Database::expires)),
                   show_count(solution.shrink * model.ttl_keys_mean)},
                  {"  expired a second", show_count(seen.expiry_rate),
                   show_count(modelled_rate(solution.results))},
                  {"  memory of keys and tables", show_bytes(seen.used_bytes),
                   show_bytes(solution.shrink * model.used_bytes_mean)},
                  {"  expired_stale_perc", percent(seen.stale_percent),
                   percent(solution.results.expired_stale_perc)},
                  {"  stale keys", "not shown", show_count(solution.shrink * model.stale_keys_mean)},
                  {"  stale memory", "not shown", show_bytes(solution.shrink * model.stale_bytes_mean)}},
                 1);
}

/// A verdict is given only where the model passes its own checks.
std::string verdict(const Observation& seen, const Solution& solution) {
  const KeyFigures& model = solution.results.total;
  const auto off = [](double got, double wanted, double noise) {
    return std::abs(got - wanted) > (0.1 + noise) * wanted;
  };
  const double rate_noise = 3 / std::sqrt(seen.expiry_rate * solution.results.window_seconds());
  if (off(solution.shrink * model.keys_mean, seen.total(&Info::Database::keys), 0) ||
      off(modelled_rate(solution.results), seen.expiry_rate, rate_noise) ||
      off(solution.shrink * model.used_bytes_mean, seen.used_bytes, 0)) {
    return wrapped(
        "Warning: no steady workload that was tried brings the model within 10% of INFO, so expiry alone "
        "cannot explain these dumps.");
  }
  const double predicted = solution.results.expired_stale_perc.value_or(0);
  if (seen.stale_percent && std::abs(*seen.stale_percent - predicted) > std::max(2.0, 0.25 * predicted)) {
    return wrapped(fmt::format(
        "Warning: expired_stale_perc was not fitted, and it disagrees, so the true stale share is probably "
        "{}.",
        *seen.stale_percent < predicted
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

std::string assumptions(const Observation& seen, const Solution& solution) {
  std::vector<std::string> lines{
      fmt::format("All keys have one size: {} bytes of key and about {} of value. If the short-lived ones "
                  "are larger, more memory is stale. Edit workload.*.key_size and value_size.",
                  kAssumedKeySize, show_count(solution.fit.smaller_value)),
      fmt::format("Reads remove {} of the expired keys{}. Edit workload.*.read_after.share.",
                  show_share(seen.lazy_share.value_or(0)),
                  seen.lazy_share ? ", as expired_keys_active says, and do so at once" : ""),
      "Keys are written once, at a steady rate, so a ttl here is a mean lifetime. No client runs SCAN; "
      "edit settings.scan_rate."};
  if (!seen.effort_known)
    lines.emplace_back("active-expire-effort is 1. Pass --conf, or edit settings.active_expire_effort.");
  if (std::ranges::any_of(solution.group_names,
                          [](const std::string& name) { return name.ends_with("short_lived"); })) {
    lines.emplace_back(
        "avg_ttl is too long for this expiry rate, so long-lived keys hide short-lived ones. These are "
        "taken to be 3% of the live keys. Edit workload.*_short_lived.ttl.");
  }
  if (solution.fit.databases.size() > 1)
    lines.emplace_back("Databases share the expiry rate by their keys and avg_ttl. Edit workload.*.writes.");
  std::string text = "Assumptions that INFO cannot settle:\n";
  for (const std::string& line : lines) text += wrapped("- " + line);
  if (solution.shrink > 1) {
    text +=
        "\n" +
        wrapped(fmt::format(
                    "The model's column comes from a run at the true rate with 1/{} of the keys and of the "
                    "time, which keeps the stale share. The scenario has the true size.",
                    solution.shrink),
                0);
  }
  return text;
}

}  // namespace

std::string import_report(const Observation& seen, const Solution& solution) {
  return comparison(seen, solution) + "\n" + verdict(seen, solution) + "\n" + assumptions(seen, solution);
}

}  // namespace ttlsim
