#include "core/csv.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/text.hpp"

namespace ttlsim {

std::string csv_quoted(std::string_view cell) {
  if (cell.find_first_of(",\"\r\n") == std::string_view::npos && trim(cell) == cell) return std::string{cell};
  return '"' + join(split(cell, '"'), "\"\"") + '"';
}

std::string csv_text(std::string_view text) {
  const bool risky = text.find_first_of("=+-@\t\r") == 0;
  return csv_quoted(fmt::format("{}{}", risky ? "'" : "", text));
}

std::string csv_number(std::optional<double> value) {
  if (!value) return "";
  if (std::abs(*value) < 1e18 && (std::abs(*value) >= 1e7 || *value == std::floor(*value))) {
    return std::to_string(std::llround(*value));
  }
  return fmt::format("{:.7g}", *value);
}

bool CsvSplitter::split(std::string_view row, char separator) {
  cells_.clear();
  if (row.find('"') != std::string_view::npos) return split_quoted(row, separator);
  for (std::size_t start = 0, end = 0; start <= row.size(); start = ++end) {
    while (end < row.size() && row[end] != separator) ++end;
    cells_.push_back(trim(row.substr(start, end - start)));
  }
  return true;
}

bool CsvSplitter::split_quoted(std::string_view row, char separator) {
  unquoted_.clear();
  unquoted_.reserve(row.size());  // So that cells already cut from it stay valid.
  for (std::size_t start = 0, end = 0; start <= row.size(); start = end + 1) {
    end = std::min(row.find(separator, start), row.size());
    const std::string_view bare = trim(row.substr(start, end - start));
    if (!bare.starts_with('"')) {
      cells_.push_back(bare);
      continue;
    }
    const std::size_t first = unquoted_.size();
    std::size_t at = row.find('"', start) + 1;
    for (; at < row.size() && (row[at] != '"' || row.substr(at, 2) == "\"\""); at += row[at] == '"' ? 2 : 1) {
      unquoted_ += row[at];
    }
    end = std::min(row.find(separator, at), row.size());
    if (at == row.size() || trim(row.substr(at, end - at)) != "\"") return false;
    cells_.push_back(std::string_view{unquoted_}.substr(first));
  }
  return true;
}

std::vector<std::string> csv_rows(std::string_view text) {
  std::vector<std::string> rows;
  bool quoted = false;
  for (std::size_t start = 0, at = 0; at < text.size(); ++at) {
    if (text[at] == '"') quoted = !quoted;
    if (text[at] != '\n' || quoted) continue;
    rows.emplace_back(text.substr(start, at + 1 - start));
    start = at + 1;
  }
  return rows;
}

}  // namespace ttlsim
