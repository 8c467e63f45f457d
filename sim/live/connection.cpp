#include "live/connection.hpp"

#include <hiredis/hiredis.h>
#include <poll.h>

#include <span>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/time.hpp"

namespace ttlsim {
namespace {

constexpr timeval kPatience{10, 0};

std::string text_of(const redisReply& reply) {
  return reply.str != nullptr ? std::string{reply.str, reply.len} : "";
}

Reply take_reply(void* raw) {
  const std::unique_ptr<redisReply, void (*)(void*)> owned{static_cast<redisReply*>(raw), freeReplyObject};
  Reply reply{owned->type == REDIS_REPLY_NIL, owned->type == REDIS_REPLY_ERROR, text_of(*owned), {}};
  for (const redisReply* element : std::span{owned->element, owned->elements})
    reply.elements.push_back(text_of(*element));
  return reply;
}

}  // namespace

Connection::Connection(redisContext* context) : context_{context, redisFree} {
  if (context == nullptr) throw std::bad_alloc{};
}

std::optional<Connection> Connection::open(const std::string& socket) {
  Connection connection{redisConnectUnixWithTimeout(socket.c_str(), kPatience)};
  if (connection.context_->err != 0 || redisSetTimeout(connection.context_.get(), kPatience) != REDIS_OK)
    return std::nullopt;
  return connection;
}

void Connection::lost() const { throw ConnectionLost{context_->errstr}; }

void Connection::send(const Words& command) {
  std::vector<const char*> starts;
  std::vector<std::size_t> sizes;
  for (const std::string_view word : command) {
    starts.push_back(word.data());
    sizes.push_back(word.size());
  }
  if (redisAppendCommandArgv(context_.get(), static_cast<int>(command.size()), starts.data(), sizes.data()) !=
      REDIS_OK)
    lost();
}

Reply Connection::receive() {
  void* raw = nullptr;
  if (redisGetReply(context_.get(), &raw) != REDIS_OK) lost();
  return take_reply(raw);
}

Reply Connection::call(const Words& command) {
  send(command);
  Reply reply = receive();
  if (reply.error) fail("the server refused {}: {}", command.front(), printable(reply.text));
  return reply;
}

std::optional<Reply> Connection::poll(std::int64_t timeout) {
  while (true) {
    void* raw = nullptr;
    if (redisGetReplyFromReader(context_.get(), &raw) != REDIS_OK) lost();
    if (raw != nullptr) return take_reply(raw);
    pollfd readable{context_->fd, POLLIN, 0};
    const timespec wait{timeout / kSecond, timeout % kSecond};
    if (ppoll(&readable, 1, &wait, nullptr) <= 0) return std::nullopt;
    if (redisBufferRead(context_.get()) != REDIS_OK) lost();
  }
}

}  // namespace ttlsim
