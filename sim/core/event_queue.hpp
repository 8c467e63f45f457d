#pragma once

#include <cstddef>
#include <deque>
#include <functional>

#include "core/time.hpp"

namespace ttlsim {

/// What comes first within one instant.
enum class Phase : std::uint8_t { Window, Background, Request, Sample };

/// The virtual clock and the timers of one run.
///
/// Events fire by time, then by phase, then in the order in which their timers were added. A run has
/// a handful of timers and none per key, so the queue is a short list. Requests are not queued: they
/// arrive in order, and each one first calls `advance_to`.
class EventQueue {
 public:
  using TimerId = std::size_t;

  TimerId add_timer(Phase phase, std::function<void()> action);
  /// Schedules the timer's next firing in place of any earlier one; kNever cancels it.
  void schedule(TimerId timer, Time when);
  Time due(TimerId timer) const { return timers_[timer].due; }

  Time now() const { return now_; }
  Millis now_ms() const { return clock_millis(now_); }

  /// Fires everything up to and including `phase` of the instant `time`.
  void advance_to(Time time, Phase phase) {
    if (next_due_ <= time) fire_until(time, phase);
    now_ = time;
  }

 private:
  struct Timer {
    Time due;
    Phase phase;
    std::function<void()> action;
  };

  void fire_until(Time time, Phase phase);

  std::deque<Timer> timers_;
  Time next_due_ = kNever;  ///< No timer is due before this.
  Time now_ = 0;
};

}  // namespace ttlsim
