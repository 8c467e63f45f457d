#include "server/server.hpp"

namespace ttlsim {
namespace {

Slot slot_for(Key key, Millis deadline, std::uint32_t footprint) { return {key, deadline, footprint}; }

/// EXPIRE's NX, XX, GT and LT. No deadline counts as the latest of all.
bool allows_deadline(const Request& request, Millis current) {
  const bool has_ttl = current != kNoDeadline;
  return !request.has(has_ttl ? Request::kIfAbsent : Request::kIfPresent) &&
         (!request.has(Request::kIfLater) || request.deadline > current) &&
         (!request.has(Request::kIfEarlier) || request.deadline < current);
}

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
      if (!request.has(Request::kUncounted)) ledger_.count(request.group, Count::Requests);
      execute(request);
    }
  }
}

Results Server::finish(Time end) {
  events_.advance_to(end, Phase::Sample);
  keys_.close_books();
  return ledger_.finish();
}

inline void Server::execute(const Request& request) {
  const bool has_room = make_room();  // Redis evicts before every command, reads included.
  if (request.op == Op::Get) {
    get(request);
  } else if (request.op == Op::Set || request.op == Op::Modify) {
    write(request, has_room);
  } else {
    execute_other(request);
  }
  policy_->after_command(events_.now());
}

void Server::execute_other(const Request& request) {
  switch (request.op) {
    case Op::Delete:
      if (const KeyRef key = find_live(request.db, request.key)) keys_.remove(key, Cause::Command);
      remove_leftover(request.db, request.key);
      break;
    case Op::Expire:
      expire(request);
      break;
    case Op::Rename:
      rename(request);
      break;
    case Op::FlushDb:
      keys_.flush(request.db);
      break;
    default:
      for (const std::uint16_t db : keys_.used_databases()) keys_.flush(db);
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

[[gnu::always_inline]] inline KeyRef Server::read(const Request& request) {
  Counts& counts = ledger_.counts(request.group);
  ++counts[Count::Reads];
  const KeyRef key = keys_.find(request.db, request.key);
  if (key && !keys_.is_expired(key)) {
    ++counts[Count::Hits];
    keys_.hit(key);
    return key;
  }
  keys_.miss(request, static_cast<bool>(key));
  if (key && keys_.is_stale(key)) ++counts[Count::StaleReads];
  if (key && lazy_) keys_.remove(key, Cause::Lazy);
  return {};
}

inline void Server::get(const Request& request) {
  const KeyRef key = read(request);
  if (!key) {
    if (request.has(Request::kSetOnMiss)) refill(request);
  } else if (request.has(Request::kRefreshOnHit)) {
    set_deadline(key, request.deadline);
  } else if (request.has(Request::kDeleteOnHit)) {
    keys_.remove(key, Cause::Command);
  }
}

void Server::refill(const Request& read) {
  Refills& refills = refills_[read.group];
  if (refills.delay == 0) {
    write(read, make_room(), /*just_missed=*/true);
    return;
  }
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
  KeyRef key;
  if (!just_missed)
    key = request.has(Request::kAlsoReads) ? read(request) : find_live(request.db, request.key);
  if (request.has(key ? Request::kIfAbsent : Request::kIfPresent)) return;

  Millis deadline = request.deadline;
  if (key && (request.op == Op::Modify || request.has(Request::kKeepTtl))) {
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

void Server::expire(const Request& request) {
  const KeyRef key = find_live(request.db, request.key);
  if (key && allows_deadline(request, key->deadline)) set_deadline(key, request.deadline);
}

void Server::rename(const Request& request) {
  if (!find_live(request.db, request.key) || request.key == request.new_key) return;
  if (const KeyRef target = find_live(request.db, request.new_key)) {
    if (request.has(Request::kIfAbsent)) return;
    keys_.remove(target, Cause::Command);
  }
  remove_leftover(request.db, request.new_key);
  const KeyRef source = keys_.find(request.db, request.key);
  // A key that is served late has its stale time booked now, and must not have it booked again.
  const Slot moved =
      slot_for(request.new_key, std::max<Millis>(source->deadline, events_.now_ms()), source->footprint);
  keys_.remove(source, Cause::Command);
  keys_.insert(request.db, moved);
}

}  // namespace ttlsim
