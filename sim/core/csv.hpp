#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ttlsim {

/// Text as a CSV cell. A leading apostrophe keeps a spreadsheet from running it as a formula.
std::string csv_text(std::string_view text);
/// A figure as a CSV cell: whole numbers exactly, others to 7 figures or more, and empty if unknown.
std::string csv_number(std::optional<double> value);
/// A cell in quotes if it needs them, and otherwise as it is.
std::string csv_quoted(std::string_view cell);

/// Splits rows into cells, without their quotes or the blanks around them.
class CsvSplitter {
 public:
  /// False if a quote is left open. The cells last until the next call, and no longer than `row`.
  bool split(std::string_view row, char separator);
  const std::vector<std::string_view>& cells() const { return cells_; }

 private:
  bool split_quoted(std::string_view row, char separator);

  std::vector<std::string_view> cells_;
  std::string unquoted_;
};

/// The rows of a CSV text, each with its line end. A line end within quotes does not end a row.
std::vector<std::string> csv_rows(std::string_view text);

}  // namespace ttlsim
