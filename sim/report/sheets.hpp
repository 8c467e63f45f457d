#pragma once

#include <array>
#include <string>

#include "report/columns.hpp"

namespace ttlsim {

/// The CSV files that have rows for each run.
enum Sheet : std::uint8_t { kSummary, kGroups, kTimeseries, kResidency, kSheets };
inline constexpr std::array<std::string_view, kSheets> kSheetFiles{"summary.csv", "groups.csv",
                                                                   "timeseries.csv", "residency.csv"};

/// One run's rows in each of them.
using RunRows = std::array<std::string, kSheets>;

struct RunLabel {
  std::string policy;
  std::size_t replicate = 1;
  std::vector<std::string> point;  ///< A ready CSV cell per varied path.
  std::string model;
  std::uint64_t seed = 1;
  std::vector<std::string> unknown = {};  ///< Columns to leave empty.
};

/// Formats the result files of a study that varies these paths.
class Sheets {
 public:
  explicit Sheets(std::vector<std::string> varied) : varied_{std::move(varied)} {}

  std::string header(Sheet sheet) const;
  std::string summary_row(const RunLabel& label, const Results& results) const;
  RunRows rows(const RunLabel& label, const Results& results,
               const std::vector<std::string>& group_names) const;

  std::string aggregate_header() const;
  /// From the summary rows of one policy's replicates at one point.
  std::string aggregate_row(std::span<const std::string> summary_rows) const;

 private:
  bool has_seed_column() const;

  std::vector<std::string> varied_;
};

}  // namespace ttlsim
