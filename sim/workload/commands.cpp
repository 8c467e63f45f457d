#include "workload/commands.hpp"

namespace ttlsim {
namespace {

Request request_on(const KeyName& key, Op op, Time time) {
  return {.time = time, .key = key.key, .key_size = key.size, .group = key.group, .db = key.db, .op = op};
}

}  // namespace

bool CommandTranslator::translate(std::span<std::string> words, const CommandContext& context,
                                  const KeyMapper& keys, std::vector<Request>& into) {
  RedisCommand command = read_command(words, context);
  const Action& action = command.spec->action;
  for (KeyName& key : command.keys) {
    key = {keys.key(key.text), static_cast<std::uint32_t>(key.text.size()), context.db, keys.group(key.text),
           std::move(key.text)};
    if (action.on_each_key) into.push_back(request_on(key, *action.on_each_key, context.time));
  }
  if (action.run == nullptr) return false;

  const bool reads = command.spec->has(kAlsoReads) || command.has(Keyword::Get);
  if (reads) {
    into.push_back(request_on(command.keys.back(), Op::Get, context.time));
    into.back().flags = Request::kNeverRefilled;
  }
  const KeyName whole_database{.db = context.db, .group = keys.other_group()};
  Request& request = into.emplace_back(
      request_on(command.keys.empty() ? whole_database : command.keys.front(), Op::Command, context.time));
  request.deadline = command.deadline.value_or(kNoDeadline);
  if (reads || action.on_each_key) request.flags = Request::kUncounted;
  request.detail.command = &commands_.emplace_back(std::move(command));
  return request.detail.command->deadline && request.detail.command->spec->has(kSetsFieldTtl);
}

}  // namespace ttlsim
