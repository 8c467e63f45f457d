#pragma once

#include <vector>

#include "engine/metrics/waits.hpp"

namespace ttlsim {

/// The requests that the event loop has yet to answer. It records each one's wait when its reply goes out.
class WaitingRoom {
 public:
  /// Without `waits`, it keeps nothing.
  explicit WaitingRoom(Waits* waits) : waits_{waits} {}

  /// Work is about to start.
  void open() {
    if (waits_ != nullptr) waits_->watch();
  }
  /// A request has come. One that the present pass has `read` is answered at its end; any other a pass later.
  void hold(Time arrival, bool read);
  /// A pass ends, and another follows at once.
  void end_pass(Time start, Time end);
  /// A pass ends, and the next has no work to hold its replies.
  void empty(Time start, Time end);
  /// A request that had come in this idle time would have waited for the `work` that it started.
  void idle(Time from, Time to, Time work) {
    if (from < to && waits_ != nullptr) waits_->add_probes_waiting(from, to, work);
  }

 private:
  struct Arrival {
    Time time;
    std::int64_t count;
  };
  /// Those who came during one pass, or at its start.
  struct Crowd {
    std::vector<Arrival> arrivals;
    Time probes_from = 0;
    Time probes_to = 0;
  };

  void reply_to(Crowd& crowd, Time reply);

  Waits* waits_;
  Crowd read_;
  Crowd unread_;
};

}  // namespace ttlsim
