#pragma once

#include <span>

#include "live/server_process.hpp"
#include "live/shadow.hpp"

namespace ttlsim {

/// Sends requests to a real server, listens for its removals, and tells the shadow of both.
class LiveClient {
 public:
  LiveClient(ServerProcess& server, Shadow& shadow);

  /// Time 0 comes after this long, which leaves room for a preload. The run ends at `end`.
  void start_clock(Time lead, Time end);
  /// Negative before time 0.
  Time now() const;

  /// Sends the requests as one pipeline, and returns the reads that missed and are to be written.
  std::vector<Request> play(std::span<const Request> batch);
  /// One SCAN call on database 0. Returns the cursor for the next.
  std::string scan(const std::string& cursor, std::int64_t count);
  void listen_until(Time time);
  Connection& commands() { return commands_; }

 private:
  int send(Request& request, Time sent);
  void select(std::uint16_t db);
  void hear(const Reply& message, Cause expiry);
  void catch_up(Cause expiry);
  void update_shadow_clock() { shadow_.advance_to(std::min(now(), end_)); }

  Shadow& shadow_;
  Connection commands_;
  Connection notices_;
  Time origin_ = 0;  ///< On the monotonic clock.
  Millis unix_origin_ = 0;
  Time end_ = 0;
  std::uint16_t db_ = 0;
  std::string filler_;
};

/// Keys shorter than this cannot carry their 64-bit position in their name.
inline constexpr std::uint32_t kShortestLiveKey = 8;

}  // namespace ttlsim
