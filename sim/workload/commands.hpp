#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "workload/key_mapper.hpp"

namespace ttlsim {

/// A command that we do not know, or that a server would reject.
class BadCommand : public InputError {
 public:
  using InputError::InputError;
};

/// Where and when a command runs.
struct CommandContext {
  Time time = 0;
  std::uint16_t db = 0;
  Millis epoch = 0;  ///< The Unix time of time 0.
};

/// Appends the requests that a Redis command stands for, one per key. Scripts and MONITOR captures share
/// it. On a BadCommand it appends nothing.
void translate_command(std::span<const std::string> words, const CommandContext& context,
                       const KeyMapper& keys, std::vector<Request>& into);

}  // namespace ttlsim
