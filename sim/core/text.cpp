#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

namespace ttlsim {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replace = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replace, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

/// How many of the words in `typed` are part of `name`, as "threshold" is of "repeat_threshold".
std::ptrdiff_t shared_words(const std::string& typed, const std::string& name) {
  constexpr std::size_t kShortestWord = 3;
  return std::ranges::count_if(split(with_underscores(typed), '_'), [&](const std::string& word) {
    return word.size() >= kShortestWord && name.find(word) != std::string::npos;
  });
}

}  // namespace

std::string lower(std::string_view text) {
  std::string result{text};
  for (char& letter : result) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return result;
}

std::string_view without_bom(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char letter : text) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string with_dashes(std::string name) {
  std::ranges::replace(name, '_', '-');
  return name;
}

std::string with_underscores(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name;
}

std::string printable(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    result += byte < 0x20 || byte == 0x7f ? fmt::format("\\x{:02x}", byte) : std::string(1, letter);
  }
  return result;
}

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  return fmt::format("\"{:.{}}{}\"", printable(text.substr(0, 4 * kLongest)), kLongest,
                     text.size() > kLongest ? "..." : "");
}

std::string shell_word(std::string_view text) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view{"_-./=:,"}.find(static_cast<char>(letter)) != std::string::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) return std::string{text};
  return "'" + join(split(text, '\''), "'\\''") + "'";
}

std::string suggest(std::string_view word, const std::vector<std::string>& known) {
  const std::string typed = lower(word.substr(0, 100));
  const auto distance = [&](const std::string& name) { return edit_distance(typed, lower(name)); };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (nearest != known.end() && distance(*nearest) <= std::max<std::size_t>(2, typed.size() / 3)) {
    return fmt::format("did you mean {}?", quote(*nearest));
  }
  constexpr std::size_t kMostSuggested = 4;
  const auto shared = [&](const std::string& name) { return shared_words(typed, lower(name)); };
  const std::ptrdiff_t most = known.empty() ? 0 : shared(std::ranges::max(known, {}, shared));
  if (most == 0) return "choose from " + printable(join(known));
  std::vector<std::string> similar = known;
  std::erase_if(similar, [&](const std::string& name) { return shared(name) < most; });
  std::ranges::stable_sort(similar, {}, distance);
  similar.resize(std::min(similar.size(), kMostSuggested));
  std::ranges::transform(similar, similar.begin(), quote);
  return fmt::format("did you mean {}?", join(similar, " or "));
}

}  // namespace ttlsim
