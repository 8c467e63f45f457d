#include "study/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "core/units.hpp"

namespace ttlsim {

Progress::Progress(std::string title, double total)
    : title_{std::move(title)}, total_{total}, terminal_{isatty(STDERR_FILENO) != 0} {}

Progress::~Progress() {
  if (shown_) std::fputs("\r\033[K", stderr);
}

void Progress::extend(double work) {
  const std::scoped_lock lock{mutex_};
  total_ += work;
}

void Progress::add(double work) {
  const std::scoped_lock lock{mutex_};
  done_ += work;
  const Clock::time_point now = Clock::now();
  if (now < next_update_) return;
  const Clock::duration log_interval = std::min<Clock::duration>(now - start_, std::chrono::minutes{1});
  next_update_ = now + (terminal_ ? std::chrono::milliseconds{200} : log_interval);
  shown_ = terminal_;
  const double elapsed = std::chrono::duration<double>(now - start_).count();
  const double share = std::min(done_ / total_, 0.99);
  const std::string state = share > 0.001
                                ? fmt::format("{:.0f}%, about {} left", 100 * share,
                                              show_seconds(std::ceil(elapsed * (1 - share) / share)))
                                : show_seconds(std::ceil(elapsed)) + " so far";
  const std::string line = fmt::format("{}: {}", title_, state);
  std::fputs((terminal_ ? "\r\033[K" + line : line + "\n").c_str(), stderr);
}

}  // namespace ttlsim
