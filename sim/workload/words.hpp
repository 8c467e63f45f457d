#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ttlsim {

/// Splits a line as redis-cli, MONITOR and redis.conf do: at blanks, with "double quotes" that take
/// backslash escapes and 'single quotes' that do not. False if a quote is left open or runs into a word.
bool split_words(std::string_view line, std::vector<std::string>& words);

}  // namespace ttlsim
