#include <fnmatch.h>

#include "engine/commands/effects.hpp"

namespace ttlsim::effect {
namespace {

/// The same name in another database, if the server has that one.
std::optional<KeyName> in_database(const Call& call, KeyName name, std::int64_t db) {
  if (db < 0 || std::cmp_greater_equal(db, call.store.databases())) return std::nullopt;
  name.db = static_cast<std::uint16_t>(db);
  return name;
}

/// A key that is served late has its stale time recorded where it was, and must not have it recorded again.
Millis carried_deadline(const Call& call, const Found& source) {
  return std::max(source.deadline, call.command.now_ms());
}

void move_key(Call& call, const KeyName& target, bool replaces) {
  const Found source = call.store.find(call.key());
  if (!source || target.place() == call.key().place() || (call.store.find(target) && !replaces)) return;
  call.store.remove(target);
  call.store.put(target, call.store.take(call.key()), carried_deadline(call, source));
}

}  // namespace

bool allows_deadline(const RedisCommand& command, Millis current) {
  return !command.has(current == kNoDeadline ? Keyword::Xx : Keyword::Nx) &&
         (!command.has(Keyword::Gt) || *command.deadline > current) &&
         (!command.has(Keyword::Lt) || *command.deadline < current);
}

void expire(Call& call) {
  const Found found = call.store.find(call.key());
  if (found && allows_deadline(call.command, found.deadline))
    call.store.set_deadline(call.key(), *call.command.deadline);
}

void persist(Call& call) {
  if (call.store.find(call.key()).deadline != kNoDeadline) call.store.set_deadline(call.key(), kNoDeadline);
}

void rename(Call& call) { move_key(call, call.key(1), !call.command.has(Keyword::Nx)); }

void move(Call& call) {
  if (const auto target = in_database(call, call.key(), call.command.integers.front()))
    move_key(call, *target, false);
}

void copy(Call& call) {
  const std::vector<std::int64_t>& db = call.command.integers;
  const auto target = in_database(call, call.key(), db.empty() ? call.key().db : db.back());
  if (!target || target->place() == call.key(1).place()) return;
  const Found source = call.store.find(call.key(1));
  if (!source || (call.store.find(*target) && !call.command.has(Keyword::Replace))) return;
  call.store.remove(*target);
  call.store.put(*target, source.value->copy(), carried_deadline(call, source));
}

void restore(Call& call) {
  const RedisCommand& command = call.command;
  const Millis ttl = std::min(command.integers.front(), Millis{1} << 50);
  if (ttl < 0 || (call.store.find(call.key()) && !command.has(Keyword::Replace))) return;
  const Millis from = command.has(Keyword::AbsTtl) ? -command.context.epoch : command.now_ms();
  const Millis deadline = ttl == 0 ? kNoDeadline : std::min(from + ttl, kLastDeadline);
  call.store.remove(call.key());
  if (deadline > command.now_ms())
    call.store.put(call.key(), restored_value(command.texts.front(), call.store.sizes()), deadline);
}

void scan(Call& call) {
  constexpr std::int64_t kUsualCount = 10;
  const RedisCommand& command = call.command;
  const std::int64_t count = std::min(command.count.value_or(kUsualCount), std::int64_t{1} << 40);
  if (count == 0) return;
  call.store.scan(command.context.db, command.texts.front() == "0", count, [&](const std::string& name) {
    return !command.has(Keyword::Match) || fnmatch(command.texts.back().c_str(), name.c_str(), 0) == 0;
  });
}

void flush_database(Call& call) { call.store.flush(call.command.context.db); }

void flush_all(Call& call) {
  for (std::size_t db = 0; db < call.store.databases(); ++db)
    call.store.flush(static_cast<std::uint16_t>(db));
}

}  // namespace ttlsim::effect
