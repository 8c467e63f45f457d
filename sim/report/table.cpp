#include "report/table.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "core/units.hpp"
#include "report/terminal.hpp"

namespace ttlsim {
namespace {

std::string show_milliseconds(double milliseconds) { return show_seconds(milliseconds / 1000); }
std::string show_percent(double percent) { return show_share(percent / 100); }

struct Line {
  std::string_view title;
  std::string_view column = {};  ///< Empty for a heading.
  std::string (*show)(double) = show_count;
  bool always = false;
};

constexpr auto kLines = std::to_array<Line>({
    {"Memory, mean"},
    {"keys", "keys_mean", show_count, true},
    {"stale keys", "stale_keys_mean", show_count, true},
    {"stale share of keys", "stale_keys_share", show_share},
    {"INFO's estimate of it", "expired_stale_perc", show_percent},
    {"used memory", "used_bytes_mean", show_bytes, true},
    {"stale memory", "stale_bytes_mean", show_bytes, true},
    {"stale share of memory", "stale_bytes_share", show_share},
    {"stale memory at peak", "stale_bytes_peak", show_bytes},
    {"Stay past the deadline"},
    {"median", "residency_p50_s", show_seconds, true},
    {"90th percentile", "residency_p90_s", show_seconds, true},
    {"99th percentile", "residency_p99_s", show_seconds, true},
    {"longest", "residency_max_s", show_seconds, true},
    {"Stale keys' fate"},
    {"removed on access", "reclaimed_lazy", show_count, true},
    {"removed in the background", "reclaimed_active", show_count, true},
    {"overwritten or deleted", "reclaimed_other"},
    {"evicted", "evicted_stale"},
    {"still there at the end", "stale_at_end", show_count, true},
    {"Clients"},
    {"requests", "requests", show_count, true},
    {"hit ratio", "hit_ratio", show_share},
    {"reads that met a stale key", "stale_reads"},
    {"keys dropped early", "expired_early"},
    {"keys evicted, live or stale", "evicted"},
    {"writes refused", "writes_refused"},
    {"Cost"},
    {"expiry CPU, of one core", "expiry_cpu_share", show_share, true},
    {"SCAN CPU, of one core", "scan_cpu_share", show_share},
    {"longest pause", "pause_max_ms", show_milliseconds},
    {"cycles that hit the time cap", "time_cap_count"},
});

std::string cell_for(const Line& line, const Aggregate& figures) {
  const Figure mean = figures.mean[line.column];
  const bool censored = line.column == "residency_max_s" && figures.mean.value("residency_max_censored") > 0;
  if (const Figure bound = censored ? mean : figures.lower_bound[line.column])
    return "> " + line.show(*bound);
  if (!mean) return "-";
  const double margin = figures.margin.value(line.column);
  return margin > 0 ? fmt::format("{} ± {}", line.show(*mean), line.show(margin)) : line.show(*mean);
}

std::string table_of(std::span<const TableColumn> columns, std::span<const TableColumn> all) {
  std::vector<std::vector<std::string>> rows{{""}};
  for (const TableColumn& column : columns) rows.front().push_back(printable(column.name));
  for (const Line& line : kLines) {
    if (line.column.empty()) {
      rows.push_back({std::string{line.title}});
      continue;
    }
    const auto matters = [&](const TableColumn& column) {
      return column.figures.mean.value(line.column) > 0;
    };
    if (!line.always && std::ranges::none_of(all, matters)) continue;
    rows.push_back({"  " + std::string{line.title}});
    for (const TableColumn& column : columns) rows.back().push_back(cell_for(line, column.figures));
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
