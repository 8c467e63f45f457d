#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/field.hpp"

namespace ttlsim {

/// The directives that bear on expiry, from a redis.conf or the output of CONFIG GET. Nothing else is
/// kept, so no password, path or address can reach our output.
struct ServerConfig {
  std::map<std::string, Value> settings;  ///< Under our names, checked.
  std::vector<std::string> notes;

  /// `name` is for messages.
  static ServerConfig parse(std::string_view text, const std::string& name);
};

/// Our settings that are a real server's too.
const Fields& server_directives();

}  // namespace ttlsim
