#include "engine/server/server.hpp"

namespace ttlsim {
namespace {

StoredKey slot_for(Key key, Millis deadline, std::uint32_t footprint) { return {key, deadline, footprint}; }

}  // namespace

void Server::play(std::span<const Request> batch) {
  const auto first_block = [](std::span<const Request> rest) {
    return rest.first(std::min(Keyspace::kPrefetchBlock, rest.size()));
  };
  // Each block's slots are fetched while the block before it runs.
  keys_.prefetch(first_block(batch), {});
  while (!batch.empty()) {
    const std::span<const Request> block = first_block(batch);
    batch = batch.subspan(block.size());
    keys_.prefetch(first_block(batch), block);
    for (const Request& request : block) {
      events_.advance_to(request.time, Phase::Request);
      execute(request);
      if (meter_.thread().busy() && !request.has(Request::kUncounted) && request.op != Op::ReplicaGet)
        meter_.thread().answer();
    }
  }
}

Results Server::finish(Time end) {
  events_.advance_to(end, Phase::Sample);
  meter_.thread().finish();
  keys_.record_keys_at_end();
  if (interpreter_) interpreter_->store().record_fields_at_end();
  return ledger_.finish();
}

[[gnu::always_inline]] inline void Server::execute(const Request& request) {
  Counts& counts = ledger_.counts(request.group);
  if (!request.has(Request::kUncounted)) ++counts[Count::Requests];
  // Redis evicts before every command, reads included.
  if (request.op == Op::Get) [[likely]] {
    make_room();
    get(request, counts);
  } else if (request.op == Op::Set || request.op == Op::Modify) {
    host_.backdate_writes(request.age());
    write(request, make_room());
    host_.backdate_writes(0);
  } else if (request.op == Op::ReplicaGet) {
    get_from_replica(request);
    return;
  } else {
    execute_other(request, make_room());
  }
  policy_->after_command(events_.now());
}

[[gnu::always_inline]] inline KeyRef Server::read(const Request& request, Counts& counts, bool stamps) {
  ++counts[Count::Reads];
  const KeyRef key = keys_.find(request.db, request.key);
  if (key && !keys_.is_expired(key)) {
    ++counts[Count::Hits];
    stamps ? keys_.hit(key) : keys_.peek(key);
    return key;
  }
  keys_.miss(request, static_cast<bool>(key));
  if (key && keys_.is_stale(key)) ++counts[Count::StaleReads];
  if (key && lazy_) keys_.remove(key, Cause::Lazy);
  return {};
}

void Server::execute_other(const Request& request, bool has_room) {
  switch (request.op) {
    case Op::Delete:
      if (const KeyRef key = find_live(request.db, request.key)) keys_.remove(key, Cause::Command);
      remove_leftover(request.db, request.key);
      break;
    case Op::Peek:
      if (!read(request, ledger_.counts(request.group), /*stamps=*/false) && request.has(Request::kSetOnMiss))
        refill(request);
      break;
    case Op::AddField:
      interpreter().add_field(request, has_room);
      break;
    default:
      interpreter().run(*request.detail.command, has_room);
  }
}

KeyRef Server::find_live(std::uint16_t db, Key key) {
  const KeyRef found = keys_.find(db, key);
  if (!found || !keys_.is_expired(found)) return found;
  if (lazy_) keys_.remove(found, Cause::Lazy);
  return {};
}

/// Without lazy expiry, `find_live` leaves an expired key in place. A write or a delete still displaces it.
void Server::remove_leftover(std::uint16_t db, Key key) {
  if (lazy_) return;
  if (const KeyRef leftover = keys_.find(db, key)) keys_.remove(leftover, Cause::Command);
}

[[gnu::always_inline]] inline void Server::get(const Request& request, Counts& counts) {
  const KeyRef key = read(request, counts);
  if (!key) {
    if (request.has(Request::kSetOnMiss)) refill(request);
  } else if (request.has(Request::kRefreshOnHit)) {
    set_deadline(key, request.deadline);
  }
}

/// A replica hides a dead key and waits for the primary to remove it. Only what the client then writes gets
/// to the primary.
void Server::get_from_replica(const Request& request) {
  ledger_.count(request.group, Count::ReplicaReads);
  ledger_.count(request.group, Count::Reads);
  const KeyRef key = keys_.find(request.db, request.key);
  if (key && !keys_.is_expired(key)) {
    ledger_.count(request.group, Count::Hits);
    keys_.peek(key);
    if (!request.has(Request::kRefreshOnHit)) return;
    make_room();
    if (const KeyRef kept = find_live(request.db, request.key)) set_deadline(kept, request.deadline);
  } else {
    keys_.miss(request, static_cast<bool>(key));
    if (key && keys_.is_stale(key)) ledger_.count(request.group, Count::StaleReads);
    if (!request.has(Request::kSetOnMiss)) return;
    refill(request);
    if (refills_[request.group].delay > 0) return;
  }
  policy_->after_command(events_.now());
}

[[gnu::always_inline]] inline void Server::refill(const Request& read) {
  Refills& refills = refills_[read.group];
  if (refills.delay == 0) {
    write(read, make_room(), /*just_missed=*/read.op != Op::ReplicaGet);
  } else {
    delay_refill(read, refills);
  }
}

void Server::delay_refill(const Request& read, Refills& refills) {
  refills.waiting.push_back(refill_for(read, read.time + refills.delay));
  if (refills.waiting.size() == 1) events_.schedule(refills.timer, refills.waiting.front().time);
}

void Server::write_due_refill(Refills& refills) {
  write(refills.waiting.front(), make_room());
  policy_->after_command(events_.now());
  refills.waiting.pop_front();
  if (!refills.waiting.empty()) events_.schedule(refills.timer, refills.waiting.front().time);
}

void Server::write(const Request& request, bool has_room, bool just_missed) {
  std::uint32_t footprint = keys_.footprints().of(request);
  if (!has_room || !policy_->admit(keys_.footprints()[footprint])) {
    ledger_.count(request.group, Count::WritesRefused);
    return;
  }
  const KeyRef key = just_missed ? KeyRef{} : find_live(request.db, request.key);
  if (request.has(key ? Request::kIfAbsent : Request::kIfPresent)) return;

  Millis deadline = request.deadline;
  if (key && request.op == Op::Modify) {
    deadline = key->deadline;
  } else if (deadline < events_.now_ms()) {
    deadline = events_.now_ms() - 1;
    if (!model_.stores_past_deadlines) {
      if (key) keys_.remove(key, Cause::Command);
      remove_leftover(request.db, request.key);
      return;
    }
  }
  if (!key) {
    remove_leftover(request.db, request.key);
    keys_.insert(request.db, slot_for(request.key, deadline, footprint));
    return;
  }
  // A change in place tells the size of the change, not of the value, so the larger of the two stands.
  const Footprints& footprints = keys_.footprints();
  if (request.op == Op::Modify && footprints[footprint].bytes < footprints[key->footprint].bytes)
    footprint = key->footprint;
  keys_.update(key, slot_for(request.key, deadline, footprint), true);
}

void Server::set_deadline(KeyRef key, Millis deadline) {
  if (deadline <= events_.now_ms()) {
    keys_.remove(key, Cause::Command);
  } else {
    keys_.update(key, slot_for(key->key, deadline, key->footprint), false);
  }
}

Interpreter& Server::interpreter() {
  if (!interpreter_) {
    const ValueStore::Rules rules{lazy_, model_.stores_past_deadlines, model_.field_expiry,
                                  [this](const Footprint& item) { return policy_->admit(item); }};
    interpreter_ = std::make_unique<Interpreter>(keys_, ledger_, events_, rules);
    policy_->expire_fields_of(interpreter_->store());
  }
  return *interpreter_;
}

}  // namespace ttlsim
