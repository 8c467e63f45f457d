#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

struct redisContext;

namespace ttlsim {

class ConnectionLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Reply {
  bool nil = false;
  bool error = false;
  std::string text;
  std::vector<std::string> elements;
};

/// A pipelined connection to a server on a unix socket.
class Connection {
 public:
  /// Nothing if nobody listens there yet.
  static std::optional<Connection> open(const std::string& socket);

  using Words = std::vector<std::string_view>;
  void send(const Words& command);
  /// Waits for the next reply.
  Reply receive();
  /// Sends one command and throws if its reply is an error.
  Reply call(const Words& command);
  /// The next reply, if it comes within this many nanoseconds.
  std::optional<Reply> poll(std::int64_t timeout);

 private:
  explicit Connection(redisContext* context);
  [[noreturn]] void lost() const;

  std::unique_ptr<redisContext, void (*)(redisContext*)> context_;
};

}  // namespace ttlsim
