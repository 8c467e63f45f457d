#pragma once

#include <algorithm>

#include "core/event_queue.hpp"
#include "engine/meter/waiting_room.hpp"

namespace ttlsim {

/// The one thread that runs a server's commands and its background work.
///
/// Work acts on the keys at the instant it starts, and then keeps the thread busy for as long as it cost.
/// Other background work waits for that, so all of it together never takes more than one core. A request also
/// acts at its instant, and takes no time of its own; only its reply is held back.
///
/// The thread is an event loop. Each pass reads the requests that have come, runs the stages below in order,
/// and only then sends its replies. So a request waits for the rest of the pass in which it arrives, and for
/// all of the next.
class MainThread {
 public:
  enum class Stage : std::uint8_t {
    Commands,
    Timers,
    BeforeSleep,
  };

  /// Without `waits`, none are recorded.
  MainThread(EventQueue& events, Waits* waits);
  bool busy() const { return events_.now() < busy_until_; }
  Time free_at() const { return std::max(events_.now(), busy_until_); }

  /// If the thread is busy, schedules the timer for when it is free, and returns true.
  bool postpones(EventQueue::TimerId timer) {
    if (busy()) events_.schedule(timer, busy_until_);
    return busy();
  }

  /// Takes this much of the thread's time in one piece, as soon as it is free.
  [[gnu::noinline]] void work(Time cpu, Stage stage = Stage::Timers);
  /// Work inside a command. A few microseconds of it are part of the command's own time, which no wait
  /// includes. It holds replies back once more than that has piled up, or if the thread is busy already.
  void serve(Time cpu) {
    constexpr Time kOwnTime = 10 * kMicrosecond;
    const Time now = events_.now();
    const Time owed = std::max<Time>(served_until_ - now, 0) + cpu;
    const bool delays = owed > kOwnTime || busy();
    served_until_ = delays ? now : now + owed;
    if (delays) [[unlikely]]
      work(owed, Stage::Commands);
  }
  /// Work for a command that gives way to the loop every half millisecond, as eviction does.
  void work_in_rounds(Time cpu);
  /// Tells what a request would start, and so wait for, if it found the thread idle from this time on.
  void expect_on_traffic(Time from, Time cpu) { ambush_ = {from, cpu}; }

  /// Holds back the reply to a client's request that has left the thread `busy`.
  void answer() { room_.hold(events_.now(), /*read=*/events_.now() <= pass_start_); }
  /// Sends the last replies, as the run ends.
  void finish() { go_idle(); }

 private:
  struct Ambush {
    Time from = kNever;
    Time cpu = 0;
  };

  void run_round(Stage stage);
  void go_idle();

  EventQueue& events_;
  Time busy_until_ = 0;
  Time pass_start_ = 0;
  Time served_until_ = 0;
  Stage stage_ = Stage::Commands;
  WaitingRoom room_;
  Ambush ambush_;
  Time owed_in_rounds_ = 0;
  EventQueue::TimerId round_timer_;
};

}  // namespace ttlsim
