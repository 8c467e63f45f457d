#pragma once

#include <algorithm>

#include "core/costs.hpp"
#include "core/event_queue.hpp"

namespace ttlsim {

/// The one thread that runs a server's commands and its background work.
///
/// Work acts on the keys at the instant it starts, and then keeps the thread busy for as long as it cost.
/// Other background work waits for that, so all of it together never takes more than one core.
class MainThread {
 public:
  MainThread(const Costs& costs, EventQueue& events) : costs_{costs}, events_{events} {}

  const Costs& costs() const { return costs_; }
  bool busy() const { return events_.now() < busy_until_; }
  Time free_at() const { return std::max(events_.now(), busy_until_); }

  /// If the thread is busy, books the timer for when it is free, and returns true.
  bool postpones(EventQueue::TimerId timer) {
    if (busy()) events_.schedule(timer, busy_until_);
    return busy();
  }

  /// Takes this much of the thread's time, as soon as it is free.
  void work(Time cpu);

 private:
  Costs costs_;
  EventQueue& events_;
  Time busy_until_ = 0;
};

}  // namespace ttlsim
