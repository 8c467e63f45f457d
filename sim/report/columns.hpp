#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "metrics/results.hpp"

namespace ttlsim {

using Figure = std::optional<double>;

/// The one declaration of a figure in summary.csv. Exactly one of the functions is set.
struct Column {
  std::string_view name;
  Figure (*of_keys)(const KeyFigures&) = nullptr;  ///< Such a column is in groups.csv too.
  Figure (*of_run)(const Results&) = nullptr;
};

std::span<const Column> summary_columns();

/// A value for each summary column.
class Figures {
 public:
  Figures() : values_(summary_columns().size()) {}
  explicit Figures(const Results& results);
  /// Reads them back from the last cells of a row of summary.csv.
  static Figures from_row(std::string_view row);

  const Figure& operator[](std::string_view column) const;
  Figure& operator[](std::string_view column);
  /// An unknown figure counts as 0.
  double value(std::string_view column) const { return (*this)[column].value_or(0); }
  std::span<const Figure> all() const { return values_; }

 private:
  std::vector<Figure> values_;
};

}  // namespace ttlsim
