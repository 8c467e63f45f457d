#include "report/columns.hpp"

#include <array>
#include <functional>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ttlsim {
namespace {

Figure ratio(double part, double whole) { return whole > 0 ? Figure{part / whole} : std::nullopt; }

template <Count count>
Figure tally(const KeyFigures& keys) {
  return static_cast<double>(keys.counts[count]);
}
template <double KeyFigures::* mean>
Figure level(const KeyFigures& keys) {
  return keys.*mean;
}
template <int percent>
Figure percentile(const KeyFigures& keys) {
  return keys.survival.percentile(percent / 100.0);
}
/// A figure of the survival curve, if any key's deadline fell in the window.
template <auto get>
Figure stay(const KeyFigures& keys) {
  return keys.survival.steps.empty() ? std::nullopt : Figure{std::invoke(get, keys.survival)};
}
template <std::int64_t Effort::* count>
Figure effort(const Results& run) {
  return static_cast<double>(run.effort.*count);
}
template <Time Effort::* time>
Figure milliseconds(const Results& run) {
  return 1000 * to_seconds(run.effort.*time);
}
template <Time Effort::* time>
Figure core_share(const Results& run) {
  return to_seconds(run.effort.*time) / run.window_seconds();
}
template <std::int64_t Sample::* quantity>
Figure peak(const Results& run) {
  std::int64_t most = 0;
  for (const Sample& sample : run.samples)
    most = std::max(most, sample.time >= run.window_start ? sample.*quantity : 0);
  return static_cast<double>(most);
}

Figure hit_ratio(const KeyFigures& keys) {
  return ratio(static_cast<double>(keys.counts[Count::Hits]), static_cast<double>(keys.counts[Count::Reads]));
}

constexpr auto kColumns = std::to_array<Column>({
    {"requests", tally<Count::Requests>},
    {"reads", tally<Count::Reads>},
    {"hits", tally<Count::Hits>},
    {"hit_ratio", hit_ratio},
    {"stale_reads", tally<Count::StaleReads>},
    {"keys_mean", level<&KeyFigures::keys_mean>},
    {"ttl_keys_mean", level<&KeyFigures::ttl_keys_mean>},
    {"used_bytes_mean", level<&KeyFigures::used_bytes_mean>},
    {"used_bytes_peak", nullptr, [](const Results& run) { return Figure{run.used_bytes_peak}; }},
    {"stale_keys_mean", level<&KeyFigures::stale_keys_mean>},
    {"stale_keys_peak", nullptr, peak<&Sample::stale_keys>},
    {"stale_bytes_mean", level<&KeyFigures::stale_bytes_mean>},
    {"stale_bytes_peak", nullptr, peak<&Sample::stale_bytes>},
    {"stale_keys_share", [](const KeyFigures& keys) { return ratio(keys.stale_keys_mean, keys.keys_mean); }},
    {"stale_bytes_share",
     [](const KeyFigures& keys) { return ratio(keys.stale_bytes_mean, keys.used_bytes_mean); }},
    {"stale_keys_climbing", nullptr,
     [](const Results& run) { return Figure{still_climbing(run.samples, run.window_start)}; }},
    {"residency_mean_s", stay<&Survival::mean>},
    {"residency_p50_s", percentile<50>},
    {"residency_p90_s", percentile<90>},
    {"residency_p99_s", percentile<99>},
    {"residency_max_s", stay<&Survival::longest>},
    {"residency_censored_share", stay<&Survival::censored_share>},
    {"residency_max_censored", stay<&Survival::longest_is_censored>},
    {"stale_at_start", tally<Count::StaleAtStart>},
    {"became_stale", tally<Count::BecameStale>},
    {"reclaimed_lazy", tally<Count::ReclaimedLazy>},
    {"reclaimed_active", tally<Count::ReclaimedActive>},
    {"reclaimed_other", tally<Count::ReclaimedOther>},
    {"evicted_stale", tally<Count::EvictedStale>},
    {"stale_at_end", tally<Count::StaleAtEnd>},
    {"expired_early", tally<Count::ExpiredEarly>},
    {"evicted", tally<Count::Evicted>},
    {"writes_refused", tally<Count::WritesRefused>},
    {"keys_examined", nullptr, effort<&Effort::keys_examined>},
    {"expiry_cpu_ms", nullptr, milliseconds<&Effort::cpu>},
    {"expiry_cpu_share", nullptr, core_share<&Effort::cpu>},
    {"pause_max_ms", nullptr, milliseconds<&Effort::longest_pause>},
    {"time_cap_count", nullptr, effort<&Effort::time_cap_count>},
    {"scan_cpu_share", nullptr, core_share<&Effort::scan_cpu>},
    {"expired_stale_perc", nullptr, [](const Results& run) { return run.expired_stale_perc; }},
    {"cycles", nullptr, effort<&Effort::cycles>},
    {"batches", nullptr, effort<&Effort::batches>},
    {"batches_repeated", nullptr, effort<&Effort::batches_repeated>},
    {"batches_time_capped", nullptr, effort<&Effort::batches_time_capped>},
    {"window_s", nullptr, [](const Results& run) { return Figure{run.window_seconds()}; }},
});

std::size_t index_of(std::string_view column) {
  const Column* found = find_named(kColumns, column);
  if (found == nullptr) fail("there is no column {}", column);
  return static_cast<std::size_t>(found - kColumns.data());
}

}  // namespace

std::span<const Column> summary_columns() { return kColumns; }

Figures::Figures(const Results& results) {
  values_.reserve(kColumns.size());
  for (const Column& column : kColumns) {
    values_.push_back(column.of_keys != nullptr ? column.of_keys(results.total) : column.of_run(results));
  }
}

Figures Figures::from_row(std::string_view row) {
  Figures figures;
  row = trim(row);
  for (std::size_t i = kColumns.size(); i-- > 0;) {
    const std::size_t comma = row.rfind(',');
    figures.values_[i] = parse<double>(row.substr(comma + 1));
    row = row.substr(0, comma);
  }
  return figures;
}

const Figure& Figures::operator[](std::string_view column) const { return values_[index_of(column)]; }
Figure& Figures::operator[](std::string_view column) { return values_[index_of(column)]; }

}  // namespace ttlsim
