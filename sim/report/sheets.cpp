#include "report/sheets.hpp"

#include <fmt/format.h>

#include "core/csv.hpp"
#include "core/text.hpp"
#include "report/aggregate.hpp"

namespace ttlsim {
namespace {

struct Instant {
  std::string_view name;
  std::int64_t Sample::* quantity;
};
constexpr auto kInstants = std::to_array<Instant>({{"keys", &Sample::keys},
                                                   {"stale_keys", &Sample::stale_keys},
                                                   {"used_bytes", &Sample::used_bytes},
                                                   {"stale_bytes", &Sample::stale_bytes}});

struct Flow {
  std::string_view name;
  std::int64_t (*since_start)(const Sample&);
};
constexpr auto kFlows = std::to_array<Flow>({
    {"requests", [](const Sample& at) { return at.counts[Count::Requests]; }},
    {"misses", [](const Sample& at) { return at.counts[Count::Reads] - at.counts[Count::Hits]; }},
    {"reclaimed_lazy", [](const Sample& at) { return at.counts[Count::ReclaimedLazy]; }},
    {"reclaimed_active", [](const Sample& at) { return at.counts[Count::ReclaimedActive]; }},
    {"evicted", [](const Sample& at) { return at.counts[Count::Evicted]; }},
    {"expiry_cpu_us", [](const Sample& at) { return at.expiry_cpu / kMicrosecond; }},
});

std::string lead_cells(const RunLabel& label) {
  std::string cells = fmt::format("{},{},", csv_text(label.policy), label.replicate);
  for (const std::string& cell : label.point) cells += cell + ",";
  return cells;
}

std::string figure_cell(const RunLabel& label, const Column& column, Figure figure) {
  return "," + (std::ranges::count(label.unknown, column.name) > 0 ? "" : csv_number(figure));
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

std::string timeseries_rows(const std::string& lead, const std::vector<Sample>& samples) {
  std::string rows;
  const Sample start;
  const Sample* previous = &start;
  std::array<char, 21 * (kInstants.size() + kFlows.size()) + 1> cells{};
  for (const Sample& sample : samples) {
    char* end = cells.data();
    const auto append = [&](std::int64_t number) {
      *end++ = ',';
      end = std::to_chars(end, end + 20, number).ptr;
    };
    for (const Instant& instant : kInstants) append(sample.*instant.quantity);
    for (const Flow& flow : kFlows) append(flow.since_start(sample) - flow.since_start(*previous));
    *end++ = '\n';
    append_seconds(rows += lead, sample.time);
    rows.append(cells.data(), end);
    previous = &sample;
  }
  return rows;
}

}  // namespace

/// A study that varies the seed has that column already.
bool Sheets::has_seed_column() const { return std::ranges::count(varied_, "seed") == 0; }

std::string Sheets::header(Sheet sheet) const {
  std::string text = "policy,replicate,";
  for (const std::string& path : varied_) text += csv_text(path) + ",";
  if (sheet == kResidency) return text + "residency_s,at_risk,removed,censored,survival\n";
  if (sheet == kTimeseries)
    return fmt::format("{}time_s,{},{}\n", text, join(names_of(kInstants), ","), join(names_of(kFlows), ","));
  text += sheet == kGroups ? "group" : has_seed_column() ? "model,seed" : "model";
  for (const Column& column : summary_columns()) {
    if (sheet == kSummary || column.of_keys != nullptr) (text += ",") += column.name;
  }
  return text + "\n";
}

std::string Sheets::summary_row(const RunLabel& label, const Results& results) const {
  std::string row = lead_cells(label) + csv_text(label.model);
  if (has_seed_column()) row += fmt::format(",{}", label.seed);
  const Figures figures{results};
  for (std::size_t i = 0; i < summary_columns().size(); ++i)
    row += figure_cell(label, summary_columns()[i], figures.all()[i]);
  return row + "\n";
}

RunRows Sheets::rows(const RunLabel& label, const Results& results,
                     const std::vector<std::string>& group_names) const {
  const std::string lead = lead_cells(label);
  RunRows rows{summary_row(label, results), "", timeseries_rows(lead, results.samples), ""};
  for (std::size_t group = 0; group < group_names.size(); ++group) {
    rows[kGroups] += lead + csv_text(group_names[group]);
    for (const Column& column : summary_columns()) {
      if (column.of_keys != nullptr)
        rows[kGroups] += figure_cell(label, column, column.of_keys(results.groups[group]));
    }
    rows[kGroups] += "\n";
  }
  for (const SurvivalStep& step : results.total.survival.steps) {
    fmt::format_to(std::back_inserter(rows[kResidency]), "{}{:.7g},{},{},{},{:.7g}\n", lead, step.seconds,
                   step.at_risk, step.removed, step.censored, step.survival);
  }
  return rows;
}

std::string Sheets::aggregate_header() const {
  std::string text = "policy,";
  for (const std::string& path : varied_) text += csv_text(path) + ",";
  text += "model,replicates";
  for (const Column& column : summary_columns())
    text += fmt::format(",{0},{0}_ci_low,{0}_ci_high", column.name);
  return text + "\n";
}

std::string Sheets::aggregate_row(std::span<const std::string> summary_rows) const {
  CsvSplitter first;
  first.split(summary_rows.front(), ',');
  std::string row = csv_quoted(first.cells().front());
  for (const std::string_view cell : std::span{first.cells()}.subspan(2, varied_.size() + 1))
    row += "," + csv_quoted(cell);
  row += fmt::format(",{}", summary_rows.size());

  std::vector<Figures> replicates;
  for (const std::string& summary : summary_rows) replicates.push_back(Figures::from_row(summary));
  const Aggregate aggregate{replicates};
  for (std::size_t i = 0; i < summary_columns().size(); ++i) {
    const Figure mean = aggregate.mean.all()[i];
    const Figure margin = aggregate.margin.all()[i];
    row += mean && margin ? fmt::format(",{},{},{}", csv_number(mean), csv_number(*mean - *margin),
                                        csv_number(*mean + *margin))
                          : ",,,";
  }
  return row + "\n";
}

}  // namespace ttlsim
