#pragma once

#include <string_view>

namespace ttlsim {

/// Feeds the text to the parser that its first byte chooses, and returns whether that accepted it. Any
/// exception but InputError is a fault.
bool parse_anything(std::string_view input);

}  // namespace ttlsim
