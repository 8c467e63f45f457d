#include "study/report/terminal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace ttlsim {
namespace {

/// A figure and its unit count as one.
std::vector<std::string> words_of(std::string_view text) {
  constexpr auto kUnits =
      std::to_array<std::string_view>({"B", "KiB", "MiB", "GiB", "TiB", "us", "ms", "s", "min", "h", "d"});
  std::vector<std::string> words;
  for (const std::string& word : split(text, ' ')) {
    if (!words.empty() && std::ranges::count(kUnits, word.substr(0, word.find_first_of(".,;:)"))) > 0) {
      words.back() += " " + word;
    } else {
      words.push_back(word);
    }
  }
  return words;
}

}  // namespace

std::size_t display_width(const std::string& text) {
  const std::size_t room = 2 * text.size();
  return room - (fmt::format("{:{}}", text, room).size() - text.size());
}

std::string aligned(const std::vector<std::vector<std::string>>& rows, std::size_t left_aligned) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], display_width(row[i]));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += i < left_aligned ? fmt::format("{:<{}}  ", row[i], widths[i])
                               : fmt::format(" {:>{}}  ", row[i], widths[i]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string wrapped(std::string_view text, std::size_t indent) {
  std::string result;
  std::size_t column = 0;
  for (const std::string& word : words_of(text)) {
    const bool fits = column + 1 + word.size() <= kTerminalWidth;
    if (column > 0) result += fits ? " " : "\n" + std::string(indent, ' ');
    column = (fits ? column + 1 : indent) + word.size();
    result += word;
  }
  return result + "\n";
}

}  // namespace ttlsim
