#include "real/live/shadow.hpp"

namespace ttlsim {

Shadow::Shadow(const PolicyConfig& policy, const RunOptions& options, bool follows_keys)
    : follows_keys_{follows_keys},
      ledger_{events_, options.refill_delays.size(), options.warmup, options.sample_every},
      keys_{keyspace_options(*policy.type, policy.settings), events_, ledger_, meter_} {}

void Shadow::apply(const Request& request, bool found) {
  if (!request.has(Request::kUncounted)) ledger_.count(request.group, Count::Requests);
  KeyRef key = keys_.find(request.db, request.key);
  if (request.op == Op::Get) {
    apply_read(request, key, found);
    return;
  }
  if (request.op == Op::Set && !found) {
    ledger_.count(request.group, Count::WritesRefused);
    return;
  }
  const bool past = request.deadline < events_.now_ms();
  if (key && (keys_.is_stale(key) || request.op == Op::Delete || past)) {
    keys_.remove(key, keys_.is_stale(key) ? Cause::Lazy : Cause::Command);
    key = {};
  }
  if (request.op == Op::Delete || past || !follows_keys_) return;
  const StoredKey slot{request.key, request.deadline, keys_.footprints().of(request)};
  if (key) {
    keys_.update(key, slot, true);
  } else {
    keys_.insert(request.db, slot);
  }
}

void Shadow::apply_read(const Request& request, KeyRef key, bool hit) {
  ledger_.count(request.group, Count::Reads);
  if (hit) ledger_.count(request.group, Count::Hits);
  if (!key) return;
  if (hit && request.has(Request::kRefreshOnHit)) {
    keys_.update(key, {request.key, std::max(request.deadline, events_.now_ms()), key->footprint}, false);
  } else if (!hit && keys_.is_stale(key)) {
    ledger_.count(request.group, Count::StaleReads);
    keys_.remove(key, Cause::Lazy);
  }
}

void Shadow::waited(Time arrival, Time wait) {
  Waits& waits = ledger_.waits();
  if (wait > 0) waits.add(arrival, wait);
}

void Shadow::announced(std::uint16_t db, Key key, Cause cause) {
  constexpr Millis kClockSlack = 50;
  const KeyRef found = keys_.find(db, key);
  // An expiry that one of our own commands caused has been recorded, and the key may have been written again.
  if (found && (cause == Cause::Evicted || found->deadline <= events_.now_ms() + kClockSlack))
    keys_.remove(found, cause);
}

Results Shadow::finish(Time end) {
  events_.advance_to(end, Phase::Sample);
  keys_.record_keys_at_end();
  Results results = ledger_.finish();
  if (results.total.counts[Count::Requests] == 0) results.waits.reset();
  return results;
}

}  // namespace ttlsim
