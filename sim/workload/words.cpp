#include "workload/words.hpp"

#include <algorithm>
#include <charconv>

#include "core/text.hpp"

namespace ttlsim {
namespace {

/// Takes what follows a backslash off the front of `rest`, and returns the byte that it stands for.
char take_escape(std::string_view& rest) {
  unsigned char byte = 0;
  if (rest.size() >= 3 && rest[0] == 'x' &&
      std::from_chars(&rest[1], &rest[2] + 1, byte, 16).ptr == &rest[2] + 1) {
    rest.remove_prefix(3);
    return static_cast<char>(byte);
  }
  const char letter = rest.front();
  rest.remove_prefix(1);
  const std::size_t control = std::string_view{"nrtab"}.find(letter);
  return control == std::string_view::npos ? letter : "\n\r\t\a\b"[control];
}

bool take_quoted(std::string_view& rest, std::string& word) {
  const char mark = rest.front();
  rest.remove_prefix(1);
  while (true) {
    const auto special =
        std::ranges::find_if(rest, [&](char letter) { return letter == mark || letter == '\\'; });
    if (special == rest.end()) return false;
    word.append(rest.begin(), special);
    rest = {special, rest.end()};
    const char letter = rest.front();
    rest.remove_prefix(1);
    if (letter == mark) return rest.empty() || rest.front() == ' ' || rest.front() == '\t';
    const bool escape = letter == '\\' && !rest.empty() && (mark == '"' || rest.front() == mark);
    word += escape ? take_escape(rest) : letter;
  }
}

}  // namespace

bool split_words(std::string_view line, std::vector<std::string>& words) {
  words.clear();
  for (line = trim(line); !line.empty(); line = trim(line)) {
    std::string& word = words.emplace_back();
    if (line.front() == '"' || line.front() == '\'') {
      if (!take_quoted(line, word)) return false;
    } else {
      word = line.substr(0, line.find_first_of(" \t"));
      line.remove_prefix(word.size());
    }
  }
  return true;
}

}  // namespace ttlsim
