#include "report/table.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "report/terminal.hpp"

namespace ttlsim {
namespace {

struct Line {
  std::string_view title;
  std::optional<ColumnId> column = {};  ///< None for a heading.
  bool always = false;
};

constexpr auto kLines = std::to_array<Line>({
    {"Memory, mean"},
    {"keys", ColumnId{"keys_mean"}, true},
    {"stale keys", ColumnId{"stale_keys_mean"}, true},
    {"stale share of keys", ColumnId{"stale_keys_share"}},
    {"INFO's estimate of it", ColumnId{"expired_stale_perc"}},
    {"used memory", ColumnId{"used_bytes_mean"}, true},
    {"stale memory", ColumnId{"stale_bytes_mean"}, true},
    {"stale share of memory", ColumnId{"stale_bytes_share"}},
    {"stale memory at peak", ColumnId{"stale_bytes_peak"}},
    {"Stay past the deadline"},
    {"median", ColumnId{"residency_p50_s"}, true},
    {"90th percentile", ColumnId{"residency_p90_s"}, true},
    {"99th percentile", ColumnId{"residency_p99_s"}, true},
    {"longest", ColumnId{"residency_max_s"}, true},
    {"Stale keys' fate"},
    {"removed on access", ColumnId{"reclaimed_lazy"}, true},
    {"removed in the background", ColumnId{"reclaimed_active"}, true},
    {"overwritten or deleted", ColumnId{"reclaimed_other"}},
    {"evicted", ColumnId{"evicted_stale"}},
    {"still there at the end", ColumnId{"stale_at_end"}, true},
    {"Clients"},
    {"requests", ColumnId{"requests"}, true},
    {"hit ratio", ColumnId{"hit_ratio"}},
    {"reads that met a stale key", ColumnId{"stale_reads"}},
    {"keys dropped early", ColumnId{"expired_early"}},
    {"keys evicted, live or stale", ColumnId{"evicted"}},
    {"writes refused", ColumnId{"writes_refused"}},
    {"Cost"},
    {"expiry CPU, of one core", ColumnId{"expiry_cpu_share"}, true},
    {"SCAN CPU, of one core", ColumnId{"scan_cpu_share"}},
    {"longest pause", ColumnId{"pause_max_ms"}},
    {"cycles that hit the time cap", ColumnId{"time_cap_count"}},
});

std::string cell_for(ColumnId column, const Aggregate& figures) {
  const auto show = [&](double value) { return show_figure(column->unit, value); };
  const Figure mean = figures.mean[column];
  if (const Figure bound = mean ? figures.mean.lower_bound(column) : figures.lower_bound[column])
    return "> " + show(*bound);
  if (!mean) return "-";
  const double margin = figures.margin.value(column);
  return margin > 0 ? fmt::format("{} ± {}", show(*mean), show(margin)) : show(*mean);
}

std::string table_of(std::span<const TableColumn> columns, std::span<const TableColumn> all) {
  std::vector<std::vector<std::string>> rows{{""}};
  for (const TableColumn& column : columns) rows.front().push_back(printable(column.name));
  for (const Line& line : kLines) {
    if (!line.column) {
      rows.push_back({std::string{line.title}});
      continue;
    }
    const auto matters = [&](const TableColumn& column) {
      return column.figures.mean.value(*line.column) > 0;
    };
    if (!line.always && std::ranges::none_of(all, matters)) continue;
    rows.push_back({"  " + std::string{line.title}});
    for (const TableColumn& column : columns) rows.back().push_back(cell_for(*line.column, column.figures));
  }
  return aligned(rows, 1);
}

}  // namespace

std::string summary_table(std::span<const TableColumn> columns) {
  const auto fits = [&](std::span<const TableColumn> part) {
    const std::string table = table_of(part, columns);
    return display_width(table.substr(0, table.find('\n'))) <= kTerminalWidth;
  };
  std::vector<std::string> tables;
  for (std::span<const TableColumn> rest = columns; !rest.empty();) {
    std::size_t count = 1;
    while (count < rest.size() && fits(rest.first(count + 1))) ++count;
    tables.push_back(table_of(rest.first(count), columns));
    rest = rest.subspan(count);
  }
  return join(tables, "\n");
}

}  // namespace ttlsim
