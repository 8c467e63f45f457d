#pragma once

#include <algorithm>
#include <array>
#include <functional>

#include "core/event_queue.hpp"
#include "engine/metrics/results.hpp"
#include "engine/metrics/wait_histogram.hpp"

namespace ttlsim {

/// How long requests waited for the main thread.
///
/// Only waits above 0 are reported here; the count of all requests gives the rest. Beside the real requests
/// it keeps *probes*, imagined at an even pace, which stand in wherever there are too few real ones to tell.
class Waits {
 public:
  /// `requests` tells how many there have been since time 0.
  Waits(EventQueue& events, Time warmup, Series& series, std::function<std::int64_t()> requests);

  /// Call this when the thread starts any work. Until then the worst ten seconds are not looked for.
  void watch() {
    if (!watching_ && events_.now() >= warmup_) start_watching();
  }

  void add(Time arrival, Time wait, std::int64_t count = 1) {
    series_.note_wait(arrival, wait);
    watch();
    if (arrival >= warmup_) span_at(arrival).real.add(wait, count);
  }
  /// Probes that arrive from `from` to `to` are all answered at `reply`.
  void add_probes_answered_at(Time from, Time to, Time reply) {
    note_worst_moment(from, reply - from);
    if (to > next_probe_) add_probes(from, to, reply - from, 1);
  }
  /// Probes that arrive from `from` to `to` each wait this long.
  void add_probes_waiting(Time from, Time to, Time wait) {
    note_worst_moment(from, wait);
    if (to > next_probe_) add_probes(from, to, wait, 0);
  }

  /// `requests` are those of the window, which ends now.
  WaitFigures finish(std::int64_t requests);

 private:
  /// Five seconds. Each two in a row are a candidate for the worst ten.
  struct Span {
    Time start = 0;
    std::int64_t requests_before = 0;
    WaitHistogram real;
    WaitHistogram probes;
  };

  Span& span_at(Time time) { return spans_[time >= spans_[2].start ? 2 : time >= spans_[1].start ? 1 : 0]; }
  void note_worst_moment(Time arrival, Time wait) {
    series_.note_wait(arrival, wait);
    if (arrival >= warmup_) longest_possible_ = std::max(longest_possible_, wait);
  }
  void add_probes(Time from, Time to, Time first_wait, int slope);
  void start_watching();
  void start_span();
  void judge(const Span& first, const Span& second, Time end, std::int64_t requests_by_end);
  void retire(Span& span);

  EventQueue& events_;
  Time warmup_;
  Series& series_;
  std::function<std::int64_t()> requests_;
  EventQueue::TimerId timer_;
  bool watching_ = false;
  Time next_probe_;
  /// A wait is known only once it is over, so two past spans stay open beside the present one.
  std::array<Span, 3> spans_;
  WaitHistogram real_;
  WaitHistogram probes_;
  WaitHistogram scratch_;
  Time worst_p99_ = 0;
  Time longest_possible_ = 0;
};

}  // namespace ttlsim
