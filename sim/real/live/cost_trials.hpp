#pragma once

#include <optional>

#include "engine/release/release.hpp"
#include "real/live/server_binary.hpp"
#include "real/live/server_process.hpp"

namespace ttlsim {

/// Experiments that each time one piece of a server's work. Results are in nanoseconds, less what the model
/// charges to its other costs, and are absent where the server gave too little to time.
class CostTrials {
 public:
  /// Starts a server of its own. The largest trial has this many keys, and none goes on past `give_up`.
  CostTrials(const ServerBinary& binary, std::int64_t keys, Time give_up);

  struct Scan {
    double call;
    double key;
  };

  /// The server must report its cycles' CPU time.
  std::optional<double> deletion();
  std::optional<double> tick_delay();
  std::optional<double> rehash();
  Scan scan();
  double free_element();

  /// Whether the cycles of `deletion` spent much of their time waiting for a processor.
  bool was_crowded() const { return crowded_; }
  ServerProcess& process() { return process_; }

 private:
  double info(const std::string& field);
  double cpu_time();
  void reset(const std::string& hz);
  void fill(std::int64_t keys, const Connection::Words& expiry);
  double time_scans(int calls, int count);

  const Release& release_;
  std::int64_t keys_;
  Time give_up_;
  ServerProcess process_;
  Connection server_;
  bool crowded_ = false;
};

/// A server with nothing to expire. A cycle then costs so little that its counter, which is in milliseconds,
/// needs hundreds of ticks, so this runs beside the other trials.
class IdleServer {
 public:
  explicit IdleServer(const ServerBinary& binary);

  struct Bounds {
    double low;
    double high;
  };
  /// So far.
  std::optional<Bounds> cycle_cost();

 private:
  ServerProcess process_;
  Connection server_;
  Time start_ = wall_time();
};

}  // namespace ttlsim
