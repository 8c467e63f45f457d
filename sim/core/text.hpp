#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ttlsim {

std::string lower(std::string_view text);
inline std::string_view trim(std::string_view text) {
  const auto blank = [](char letter) {
    return letter <= ' ' && (letter == ' ' || (letter >= '\t' && letter <= '\r'));
  };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}
std::string_view without_bom(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");

/// redis.conf writes a setting's name with dashes, and we write it with underscores.
std::string with_dashes(std::string name);
std::string with_underscores(std::string name);

/// Text with control characters made visible, so that it cannot drive a terminal.
std::string printable(std::string_view text);
/// A user's text for a message: in quotes, printable, and cut if long.
std::string quote(std::string_view text);
/// One word of a shell command.
std::string shell_word(std::string_view text);

/// "did you mean ...?" if one of `known` is close to `word`, otherwise the list to choose from.
std::string suggest(std::string_view word, const std::vector<std::string>& known);

/// The whole text as a number, or nothing.
template <typename Number>
std::optional<Number> parse(std::string_view text) {
  Number value{};
  const char* end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return value;
}

/// The `name` of each element.
template <typename Range>
std::vector<std::string> names_of(const Range& items) {
  std::vector<std::string> names;
  names.reserve(std::size(items));
  for (const auto& item : items) names.emplace_back(item.name);
  return names;
}

/// The element with this `name`, or null.
template <typename Range>
const typename Range::value_type* find_named(const Range& items, std::string_view name) {
  for (const auto& item : items) {
    if (item.name == name) return &item;
  }
  return nullptr;
}

}  // namespace ttlsim
