#pragma once

#include <memory>

#include "workload/key_mapper.hpp"
#include "workload/replay.hpp"

namespace ttlsim {

/// Plays timed Redis commands, such as "0s SET k v EX 120". It refuses a bad line as it is made.
std::unique_ptr<Source> script_source(const std::vector<std::string>& lines, const Replay& replay,
                                      const KeyMapper& keys);

}  // namespace ttlsim
