#include "naive_server.hpp"

#include "core/text.hpp"
#include "engine/commands/table.hpp"
#include "workload/words.hpp"

namespace ttlsim {
namespace {

using Verb = Step::Verb;

constexpr Millis kEpoch = 1000;

std::string command_text(const Step& step) {
  const std::string key(step.key_size, 'k');
  const bool lasts = step.deadline == kNoDeadline;
  switch (step.verb) {
    case Verb::Set:
      return fmt::format("SET {} '{}' {} {}", key, std::string(step.value_size, 'v'), step.options,
                         lasts || step.says("KEEPTTL") ? "" : fmt::format("PXAT {}", kEpoch + step.deadline));
    case Verb::GetDel:
      return "GETDEL " + key;
    case Verb::Expire:
      return lasts ? "PERSIST " + key
                   : fmt::format("PEXPIREAT {} {} {}", key, kEpoch + step.deadline, step.options);
    case Verb::Rename:
      return fmt::format("RENAME{} {} {}", step.options, key, key);
    default:
      return step.verb == Verb::FlushDb ? "FLUSHDB" : "FLUSHALL";
  }
}

}  // namespace

NaiveServer::NaiveServer(const PolicyType& model, const Settings& settings, const RunOptions& options)
    : model_{model},
      options_{options},
      layout_{keyspace_options(model, settings).counted_layout},
      server_{model, settings, options},
      totals_(options.refill_delays.size()) {
  if (const Parameter* size = find_named(model.settings, "segment_size"))
    segments_.emplace(std::llround(std::get<double>(*settings.find(*size))));
  server_.keys().observe(*this);
}

void NaiveServer::play(const Step& request) {
  write_refills_due_by(request.time);
  if (request.time >= options_.warmup && !request.has(Request::kUncounted)) ++totals_[request.group].requests;
  server_.idle_until(request.time);
  run(request, [&] { send(request); });
}

void NaiveServer::send(const Step& request) {
  std::vector<Request> requests{request};
  RedisCommand command;
  if (request.verb != Verb::Plain) {
    std::vector<std::string> words;
    split_words(command_text(request), words);
    command = read_command(words, {request.time, request.db, kEpoch});
    for (Key key = request.key; KeyName & name : command.keys)
      name = {std::exchange(key, request.new_key), request.key_size, request.db, request.group};
    requests.front().op = Op::Command;
    requests.front().detail.command = &command;
    if (command.has(Keyword::Get)) {
      requests.insert(requests.begin(), request)->op = Op::Get;
      requests.back().flags = Request::kUncounted;
    }
  }
  server_.play(requests);
}

void NaiveServer::write_refills_due_by(Time time) {
  for (; !refills_.empty() && refills_.front().time < time; refills_.pop_front()) {
    server_.idle_until(refills_.front().time - 1);
    run(refills_.front(), [&] { server_.idle_until(refills_.front().time + 1); });
  }
}

void NaiveServer::run(const Step& request, const std::function<void()>& run_on_server) {
  found_ = is_readable({request.db, request.key});
  found_target_ = request.verb == Verb::Rename && is_readable({request.db, request.new_key});
  request_ = &request;
  has_written_ = false;
  run_on_server();
  request_ = nullptr;
  apply(request);
  for (const auto& [name, cause] : std::exchange(removed_after_writing_, {})) remove_unasked(name, cause);
  compare({request.db, request.key});
  compare({request.db, request.new_key});
}

bool NaiveServer::is_readable(const Name& name) {
  const auto entry = keys_.find(name);
  if (entry == keys_.end()) return false;
  const KeyRef key = server_.keys().find(name.first, name.second);
  const bool readable = key && !server_.keys().is_expired(key);
  if (readable) {
    EXPECT_LT(now(), entry->second.gone_from) << "a stale key is served";
  } else {
    EXPECT_GE(now(), entry->second.readable_until) << "a live key is hidden";
  }
  return readable;
}

void NaiveServer::on_remove(KeyRef key, Cause cause) {
  const Name name{key.db(), key->key};
  if (cause == Cause::Command) {
    EXPECT_NE(request_, nullptr);
  } else if (request_ != nullptr && has_written_) {
    removed_after_writing_.emplace_back(name, cause);
  } else {
    remove_unasked(name, cause);
    if (request_ == nullptr || cause != Cause::Evicted) return;
    if (name == Name{request_->db, request_->key}) found_ = false;
    if (name == Name{request_->db, request_->new_key}) found_target_ = false;
  }
}

void NaiveServer::remove_unasked(const Name& name, Cause cause) {
  ASSERT_TRUE(keys_.contains(name));
  if (cause != Cause::Evicted) {
    EXPECT_GE(now(), keys_.at(name).readable_until) << "a live key was expired";
  }
  // Some designs remove a key within the millisecond of its deadline, and that fraction counts as stale time.
  const Entry& entry = keys_.at(name);
  if (cause == Cause::Active && entry.deadline == now_ms() && model_.precision.late == 0 &&
      now() >= options_.warmup) {
    const double seconds = to_seconds(now() - from_millis(entry.deadline));
    totals_[entry.value.group].stale_seconds += seconds;
    totals_[entry.value.group].stale_byte_seconds +=
        seconds * static_cast<double>(bytes_of(entry.value, true));
  }
  erase(name, cause != Cause::AtDeadline);
}

void NaiveServer::apply(const Step& request) {
  switch (request.verb) {
    case Verb::Plain:
      apply_plain(request);
      break;
    case Verb::Set:
      if (request.says("GET")) read(request);
      if (!request.says(found_ ? "NX" : "XX")) write(request);
      break;
    case Verb::GetDel:
      read(request);
      if (found_) erase({request.db, request.key});
      break;
    case Verb::Expire:
      expire(request);
      break;
    case Verb::Rename:
      rename(request);
      break;
    default:
      for (const auto& [other, entry] : std::map{keys_}) {
        if (request.verb == Verb::FlushAll || other.first == request.db) erase(other);
      }
  }
}

void NaiveServer::apply_plain(const Request& request) {
  const Name name{request.db, request.key};
  if (request.op == Op::Set || request.op == Op::Modify) {
    write({request});
  } else if (request.op == Op::Delete) {
    erase(name);
  } else if (read(request)) {
    if (request.has(Request::kRefreshOnHit)) set_deadline(name, request.deadline);
  } else if (request.has(Request::kSetOnMiss)) {
    Step refill{request};
    const Time delay = options_.refill_delays[request.group];
    refill.time += delay;
    refill.op = Op::Set;
    if (request.deadline != kNoDeadline && !request.has(Request::kFixedDeadline))
      refill.deadline += to_millis(refill.time) - to_millis(request.time);
    if (delay == 0) write(refill);
    if (delay > 0) refills_.push_back(refill);
  }
}

bool NaiveServer::read(const Request& request) {
  if (now() >= options_.warmup) {
    ++totals_[request.group].reads;
    totals_[request.group].hits += found_ ? 1 : 0;
  }
  return found_;
}

void NaiveServer::write(const Step& request) {
  const Name name{request.db, request.key};
  if (request.has(found_ ? Request::kIfAbsent : Request::kIfPresent)) return;
  if (found_ && (request.op == Op::Modify || request.says("KEEPTTL"))) {
    const Entry& old = keys_.at(name);
    const auto sizes = [&](const Request& value) {
      return std::pair{bytes_of(value, false), bytes_of(value, true)};
    };
    const bool keeps_size = request.op == Op::Modify && sizes(request) < sizes(old.value);
    Step value = keeps_size ? old.value : request;
    value.verb = request.verb;
    store(name, value, old.deadline);
  } else if (request.says("KEEPTTL")) {
    erase(name);
    store(name, request, kNoDeadline);
  } else if (request.deadline >= now_ms() || model_.stores_past_deadlines) {
    if (!found_) erase(name);
    store(name, request, std::max(request.deadline, now_ms() - 1));
  } else {
    erase(name);
  }
}

void NaiveServer::expire(const Step& request) {
  const Name name{request.db, request.key};
  if (!found_ || !keys_.contains(name)) return;
  const Millis current = keys_.at(name).deadline;
  if (request.deadline == kNoDeadline) {
    if (current != kNoDeadline) set_deadline(name, kNoDeadline);
    return;
  }
  if (request.says("NX") && current != kNoDeadline) return;
  if (request.says("XX") && current == kNoDeadline) return;
  if (request.says("GT") && request.deadline <= current) return;
  if (request.says("LT") && request.deadline >= current) return;
  set_deadline(name, request.deadline);
}

void NaiveServer::rename(const Step& request) {
  const Name from{request.db, request.key};
  const Name to{request.db, request.new_key};
  if (!found_ || from == to || (found_target_ && request.says("NX"))) return;
  Entry moved = keys_.at(from);
  // Among commands, only a miss brings a plain write, and its value is empty.
  if (moved.value.verb == Verb::Plain) moved.value = {};
  moved.value.key_size = request.key_size;
  moved.value.group = request.group;
  erase(from);
  erase(to);
  store(to, moved.value, std::max(moved.deadline, now_ms()));
}

void NaiveServer::set_deadline(const Name& name, Millis deadline) {
  if (deadline <= now_ms()) {
    erase(name);
  } else {
    store(name, keys_.at(name).value, deadline);
  }
}

void NaiveServer::store(const Name& name, Step value, Millis deadline) {
  // A key that is served late stays stale for as long as it keeps its deadline.
  const bool keeps_deadline = keys_.contains(name) && keys_.at(name).deadline == deadline;
  erase(name, !keeps_deadline);
  Entry entry{value, deadline, now(), stale_from(deadline - model_.precision.early),
              stale_from(deadline + model_.precision.late)};
  if (segments_) {
    entry.readable_until = entry.gone_from =
        segments_->append(now(), deadline, value.key_size + value.value_size);
  }
  keys_[name] = entry;
}

void NaiveServer::erase(const Name& name, bool counts_stale_time) {
  const auto node = keys_.extract(name);
  if (!node) return;
  const Entry& entry = node.mapped();
  const auto seconds_since = [&](Time start) {
    return std::max(to_seconds(now() - std::max(start, options_.warmup)), 0.0);
  };
  const bool has_ttl = entry.deadline != kNoDeadline;
  const auto bytes = static_cast<double>(bytes_of(entry.value, has_ttl));
  Totals& totals = totals_[entry.value.group];
  totals.key_seconds += seconds_since(entry.since);
  totals.ttl_key_seconds += has_ttl ? seconds_since(entry.since) : 0;
  totals.byte_seconds += bytes * seconds_since(entry.since);
  if (!counts_stale_time || entry.deadline >= now_ms()) return;
  totals.stale_seconds += seconds_since(from_millis(entry.deadline));
  totals.stale_byte_seconds += bytes * seconds_since(from_millis(entry.deadline));
}

std::int64_t NaiveServer::bytes_of(const Request& value, bool has_ttl) const {
  return layout_.item_bytes({value.key_size, layout_.values.of(value.value()), has_ttl});
}

void NaiveServer::compare(const Name& name) {
  const KeyRef actual = server_.keys().find(name.first, name.second);
  ASSERT_EQ(static_cast<bool>(actual), keys_.contains(name));
  if (!actual) return;
  const Entry& expected = keys_.at(name);
  EXPECT_EQ(actual->deadline, expected.deadline);
  EXPECT_EQ(server_.keys().bytes_of(*actual.slot), bytes_of(expected.value, actual->has_ttl()));
}

Results NaiveServer::finish(Time end) {
  write_refills_due_by(end);
  Results results = server_.finish(end);
  std::size_t resident = 0;
  server_.keys().for_each([&](KeyRef /*key*/) { ++resident; });
  EXPECT_EQ(resident, keys_.size());
  EXPECT_EQ(results.total.counts[Count::StaleAtEnd],
            std::ranges::count_if(keys_, [&](const auto& key) { return key.second.deadline < now_ms(); }));
  while (!keys_.empty()) erase(Name{keys_.begin()->first});

  for (std::size_t group = 0; group < totals_.size(); ++group) {
    const KeyFigures& got = results.groups[group];
    const Totals& totals = totals_[group];
    const double window = results.window_seconds();
    EXPECT_EQ(got.counts[Count::Requests], totals.requests);
    EXPECT_EQ(got.counts[Count::Reads], totals.reads);
    EXPECT_EQ(got.counts[Count::Hits], totals.hits);
    EXPECT_TRUE(within(1e-6, got.keys_mean, totals.key_seconds / window));
    EXPECT_TRUE(within(1e-6, got.ttl_keys_mean, totals.ttl_key_seconds / window));
    EXPECT_TRUE(within(1e-6, got.used_bytes_mean, totals.byte_seconds / window));

    EXPECT_NEAR(got.stale_keys_mean, totals.stale_seconds / window, 1e-3);
    EXPECT_NEAR(got.stale_bytes_mean, totals.stale_byte_seconds / window, 3);
  }
  return results;
}

}  // namespace ttlsim
