#include "live/client.hpp"

#include <chrono>
#include <cstring>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ttlsim {
namespace {

template <typename Clock>
Time reading_of() {
  return std::chrono::nanoseconds{Clock::now().time_since_epoch()}.count();
}

std::string name_of(const Request& request) {
  std::string name(request.key_size, 'k');
  std::memcpy(name.data(), &request.key, sizeof request.key);
  return name;
}

}  // namespace

LiveClient::LiveClient(ServerProcess& server, Shadow& shadow)
    : shadow_{shadow}, commands_{server.connect()}, notices_{server.connect()} {
  commands_.call({"CONFIG", "SET", "notify-keyspace-events", "Exe"});
  commands_.call({"CONFIG", "SET", "client-output-buffer-limit", "pubsub 0 0 0"});
  notices_.call({"PSUBSCRIBE", "__keyevent@*"});
}

void LiveClient::start_clock(Time lead, Time end) {
  const Time unix_now = reading_of<std::chrono::system_clock>();
  unix_origin_ = to_millis(unix_now + lead) + 1;
  origin_ = reading_of<std::chrono::steady_clock>() + from_millis(unix_origin_) - unix_now;
  end_ = end;
}

Time LiveClient::now() const { return reading_of<std::chrono::steady_clock>() - origin_; }

void LiveClient::select(std::uint16_t db) {
  db_ = db;
  commands_.send({"SELECT", std::to_string(db)});
}

/// Moves the request to the time at which it is sent. Returns how many replies follow that of its main
/// command.
int LiveClient::send(Request& request, Time sent) {
  const std::string key = name_of(request);
  const Millis planned = to_millis(request.time);
  const bool expires = request.deadline != kNoDeadline;
  // A preloaded key counts as written at time 0, which is still to come.
  const bool dated = expires && (sent < 0 || request.has(Request::kFixedDeadline));
  const std::string ttl =
      std::to_string(dated ? unix_origin_ + request.deadline : request.deadline - planned);
  if (expires && !dated) request.deadline = deadline_after(sent, request.deadline - planned);
  request.time = std::max<Time>(sent, 0);

  if (request.op == Op::Set) {
    if (filler_.size() < request.value_size) filler_.resize(request.value_size, 'v');
    const std::string_view value = std::string_view{filler_}.substr(0, request.value_size);
    commands_.send(expires && !dated ? Connection::Words{"SET", key, value, "PX", ttl}
                                     : Connection::Words{"SET", key, value});
    if (!dated) return 0;
  } else {
    commands_.send({request.op == Op::Get ? "GET" : "DEL", key});
    if (!request.has(Request::kRefreshOnHit)) return 0;
  }
  commands_.send(expires ? Connection::Words{dated ? "PEXPIREAT" : "PEXPIRE", key, ttl}
                         : Connection::Words{"PERSIST", key});
  return 1;
}

std::vector<Request> LiveClient::play(std::span<const Request> batch) {
  struct Sent {
    Request request;
    bool selected;
    int more_replies;
  };
  if (batch.empty()) return {};
  const Time sent_at = now();
  std::vector<Sent> sent;
  for (Request request : batch) {
    const bool selects = request.db != db_;
    if (selects) select(request.db);
    const int more_replies = send(request, sent_at);
    sent.push_back({request, selects, more_replies});
  }

  std::vector<Request> missed;
  update_shadow_clock();
  for (const auto& [request, selected, more_replies] : sent) {
    if (selected) commands_.receive();
    const Reply reply = commands_.receive();
    if (reply.error && !reply.text.starts_with("OOM"))
      fail("the server refused a request: {}", printable(reply.text));
    if (more_replies > 0) commands_.receive();
    shadow_.apply(request, !reply.nil && !reply.error);
    if (reply.nil && request.has(Request::kSetOnMiss)) missed.push_back(request);
  }
  catch_up(Cause::Active);
  return missed;
}

std::string LiveClient::scan(const std::string& cursor, std::int64_t count) {
  if (db_ != 0) {
    select(0);
    commands_.receive();
  }
  catch_up(Cause::Active);
  const Reply reply = commands_.call({"SCAN", cursor, "COUNT", std::to_string(count)});
  catch_up(Cause::Lazy);
  return reply.elements.at(0);
}

void LiveClient::listen_until(Time time) {
  while (true) {
    Interruptions::check();
    if (const auto message = notices_.poll(std::clamp<Time>(time - now(), 0, 100 * kMillisecond))) {
      hear(*message, Cause::Active);
    } else if (now() >= time) {
      return;
    }
  }
}

/// Hears all that the server has announced so far: its answer to a PING comes after them.
void LiveClient::catch_up(Cause expiry) {
  Interruptions::check();
  notices_.send({"PING"});
  for (Reply message = notices_.receive(); message.elements.at(0) != "pong"; message = notices_.receive())
    hear(message, expiry);
}

void LiveClient::hear(const Reply& message, Cause expiry) {
  // pmessage, the pattern, __keyevent@DB__:EVENT, the key
  const std::string& channel = message.elements.at(2);
  const std::size_t at = channel.find('@') + 1;
  Key key = 0;
  std::memcpy(&key, message.elements.at(3).data(), sizeof key);
  update_shadow_clock();
  shadow_.announced(parse<std::uint16_t>(channel.substr(at, channel.find('_', at) - at)).value_or(0), key,
                    channel.ends_with("evicted") ? Cause::Evicted : expiry);
}

}  // namespace ttlsim
