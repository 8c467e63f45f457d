#include "study/report/sheets.hpp"

#include <fmt/format.h>

#include "core/csv.hpp"
#include "core/text.hpp"

namespace ttlsim {
namespace {

struct Gauge {
  std::string_view name;
  std::int64_t Sample::* quantity;
};
constexpr auto kGauges = std::to_array<Gauge>({{"keys", &Sample::keys},
                                               {"stale_keys", &Sample::stale_keys},
                                               {"used_bytes", &Sample::used_bytes},
                                               {"stale_bytes", &Sample::stale_bytes}});

struct Counter {
  std::string_view name;
  std::int64_t (*since_start)(const Sample&);
};
constexpr auto kCounters = std::to_array<Counter>({
    {"requests", [](const Sample& at) { return at.counts[Count::Requests]; }},
    {"misses", [](const Sample& at) { return at.counts[Count::Reads] - at.counts[Count::Hits]; }},
    {"reclaimed_lazy", [](const Sample& at) { return at.counts[Count::ReclaimedLazy]; }},
    {"reclaimed_active", [](const Sample& at) { return at.counts[Count::ReclaimedActive]; }},
    {"evicted", [](const Sample& at) { return at.counts[Count::Evicted]; }},
    {"expiry_cpu_us", [](const Sample& at) { return at.expiry_cpu / kMicrosecond; }},
    {"scan_cpu_us", [](const Sample& at) { return at.scan_cpu / kMicrosecond; }},
});

// NOLINTBEGIN(bugprone-suspicious-missing-comma)
constexpr std::array<std::string_view, kDoubts> kColumnsOfFirstRelease{
    "requests,reads,hits,hit_ratio,stale_reads,keys_mean,ttl_keys_mean,used_bytes_mean,used_bytes_peak,"
    "stale_keys_mean,stale_keys_peak,stale_bytes_mean,stale_bytes_peak,stale_keys_share,stale_bytes_share,"
    "stale_keys_climbing,residency_mean_s,residency_p50_s,residency_p90_s,residency_p99_s,residency_max_s,"
    "residency_censored_share,residency_max_censored,stale_at_start,became_stale,reclaimed_lazy,"
    "reclaimed_active,reclaimed_other,evicted_stale,stale_at_end,expired_early,evicted,writes_refused,"
    "keys_examined,expiry_cpu_ms,expiry_cpu_share,pause_max_ms,time_cap_count,scan_cpu_share,"
    "expired_stale_perc,cycles,batches,batches_repeated,batches_time_capped,window_s",
    "requests,reads,hits,hit_ratio,stale_reads,keys_mean,ttl_keys_mean,used_bytes_mean,stale_keys_mean,"
    "stale_bytes_mean,stale_keys_share,stale_bytes_share,residency_mean_s,residency_p50_s,residency_p90_s,"
    "residency_p99_s,residency_max_s,residency_censored_share,residency_max_censored,stale_at_start,"
    "became_stale,reclaimed_lazy,reclaimed_active,reclaimed_other,evicted_stale,stale_at_end,expired_early,"
    "evicted,writes_refused",
    "time_s,keys,stale_keys,used_bytes,stale_bytes,requests,misses,reclaimed_lazy,reclaimed_active,"
    "evicted,expiry_cpu_us",
    "residency_s,at_risk,removed,censored,survival"};
// NOLINTEND(bugprone-suspicious-missing-comma)

std::string lead_cells(const RunLabel& label) {
  std::string cells = fmt::format("{},{},", csv_text(label.policy), label.replicate);
  for (const std::string& cell : label.point) cells += cell + ",";
  return cells;
}

/// Exact seconds. The time series is most of a study's output, so it avoids floating-point formatting.
void append_seconds(std::string& text, Time time) {
  text += fmt::format_int{time / kSecond}.c_str();
  if (time % kSecond == 0) return;
  const fmt::format_int padded{kSecond + time % kSecond};
  const std::string_view digits = std::string_view{padded.data(), padded.size()}.substr(1);
  text += '.';
  text += digits.substr(0, digits.find_last_not_of('0') + 1);
}

std::string timeseries_rows(const std::string& lead, const Results& results,
                            const std::vector<std::string_view>& unknown) {
  std::string rows;
  const Sample start;
  const Sample* previous = &start;
  std::array<char, 21 * (kGauges.size() + kCounters.size() + 3) + 1> cells{};
  for (const Sample& sample : results.samples) {
    char* end = cells.data();
    const auto append = [&](std::string_view column, std::int64_t number) {
      *end++ = ',';
      if (std::ranges::count(unknown, column) == 0) end = std::to_chars(end, end + 20, number).ptr;
    };
    for (const Gauge& gauge : kGauges) append(gauge.name, sample.*gauge.quantity);
    for (const Counter& counter : kCounters)
      append(counter.name, counter.since_start(sample) - counter.since_start(*previous));
    append("table_bytes", sample.table_bytes);
    append("index_bytes", sample.index_bytes);
    append("dead_bytes", sample.dead_bytes);
    *end++ = ',';
    append_seconds(rows += lead, sample.time);
    rows.append(cells.data(), end);
    // As if the milliseconds were seconds, to the microsecond.
    const Time wait = sample.longest_wait / kMicrosecond * kMillisecond;
    if (results.waits) append_seconds(rows, wait);
    rows += '\n';
    previous = &sample;
  }
  return rows;
}

std::string doubt_cells(const Doubt& doubt) {
  std::vector<std::string_view> topics;
  std::vector<std::string_view> columns;
  topics.reserve(doubt.topics.size());
  for (const Topic topic : doubt.topics) topics.push_back(kTopicNames[static_cast<std::size_t>(topic)]);
  for (const ColumnId column : ColumnId::all()) {
    if (std::ranges::count(doubt.topics, topic_of(column)) > 0) columns.push_back(column->name);
  }
  return fmt::format("{},{},{},{},{}\n", csv_text(doubt.group),
                     kCauseNames[static_cast<std::size_t>(doubt.cause)], fmt::join(topics, " "),
                     csv_text(doubt.reason), fmt::join(columns, " "));
}

}  // namespace

Figures RunLabel::known(Figures figures) const {
  for (const ColumnId column : unknown) figures[column].reset();
  return figures;
}

/// A study that varies the seed has that column already.
bool Sheets::has_seed_column() const { return std::ranges::count(varied_, "seed") == 0; }

std::string Sheets::lead_header(Sheet sheet) const {
  std::string text = "policy,replicate";
  for (const std::string& path : varied_) text += "," + csv_text(path);
  if (sheet == kSummary) return text + (has_seed_column() ? ",model,seed" : ",model");
  return sheet == kGroups || sheet == kDoubts ? text + ",group" : text;
}

std::string Sheets::header(Sheet sheet) const {
  std::string text = lead_header(sheet);
  if (sheet == kResidency) return text + ",residency_s,at_risk,removed,censored,survival\n";
  if (sheet == kDoubts) return text + ",cause,affects,reason,columns\n";
  if (sheet == kTimeseries)
    return fmt::format("{},time_s,{},{},table_bytes,index_bytes,dead_bytes,wait_max_ms\n", text,
                       join(names_of(kGauges), ","), join(names_of(kCounters), ","));
  for (const ColumnId column : ColumnId::all()) {
    if (sheet == kSummary || column->of_keys != nullptr) (text += ",") += column->name;
  }
  return text + "\n";
}

RunRows Sheets::headers() const {
  return {header(kSummary), header(kGroups), header(kTimeseries), header(kResidency), header(kDoubts)};
}

RunRows Sheets::headers_of_1_0_0() const {
  RunRows headers;
  for (const Sheet sheet : {kSummary, kGroups, kTimeseries, kResidency})
    headers[sheet] = fmt::format("{},{}\n", lead_header(sheet), kColumnsOfFirstRelease[sheet]);
  return headers;
}

std::string Sheets::summary_row(const RunLabel& label, const Results& results) const {
  std::string row = lead_cells(label) + csv_text(label.model);
  if (has_seed_column()) row += fmt::format(",{}", label.seed);
  const Figures figures = label.known(Figures{results});
  for (const ColumnId column : ColumnId::all()) (row += ",") += csv_number(figures[column]);
  return row + "\n";
}

RunRows Sheets::rows(const RunLabel& label, const Results& results,
                     const std::vector<std::string>& group_names) const {
  const std::string lead = lead_cells(label);
  RunRows rows{summary_row(label, results), "", timeseries_rows(lead, results, label.unknown_in_series)};
  for (const Doubt& doubt : label.doubts) rows[kDoubts] += lead + doubt_cells(doubt);
  for (std::size_t group = 0; group < group_names.size(); ++group) {
    rows[kGroups] += lead + csv_text(group_names[group]);
    const Figures figures = label.known(Figures{results.groups[group]});
    for (const ColumnId column : ColumnId::all()) {
      if (column->of_keys != nullptr) (rows[kGroups] += ",") += csv_number(figures[column]);
    }
    rows[kGroups] += "\n";
  }
  for (const SurvivalStep& step : results.total.survival.steps) {
    rows[kResidency] += fmt::format("{}{:.7g},{},{},{},{:.7g}\n", lead, step.seconds, step.at_risk,
                                    step.removed, step.censored, step.survival);
  }
  return rows;
}

}  // namespace ttlsim
