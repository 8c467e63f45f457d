#include "core/event_queue.hpp"

#include <utility>

namespace ttlsim {

EventQueue::TimerId EventQueue::add_timer(Phase phase, std::function<void()> action) {
  timers_.push_back({kNever, phase, std::move(action)});
  return timers_.size() - 1;
}

void EventQueue::schedule(TimerId timer, Time when) {
  timers_[timer].due = std::max(when, now_);
  next_due_ = std::min(next_due_, timers_[timer].due);
}

void EventQueue::fire_until(Time time, Phase phase) {
  while (true) {
    Timer& first = *std::ranges::min_element(
        timers_, {}, [](const Timer& timer) { return std::pair{timer.due, timer.phase}; });
    next_due_ = first.due;
    if (std::pair{first.due, first.phase} > std::pair{time, phase}) return;
    now_ = std::exchange(first.due, kNever);
    first.action();
  }
}

}  // namespace ttlsim
