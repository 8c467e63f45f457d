#include "study/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>

#include "core/units.hpp"

namespace ttlsim {

Progress::Progress(std::string title, double total)
    : title_{std::move(title)}, total_{total}, terminal_{isatty(STDERR_FILENO) != 0} {}

Progress::~Progress() {
  if (shown_) std::fputs("\r\033[K", stderr);
}

void Progress::add(double work) {
  if (!terminal_) return;
  const std::scoped_lock lock{mutex_};
  done_ += work;
  const Clock::time_point now = Clock::now();
  if (now < next_update_) return;
  next_update_ = now + std::chrono::milliseconds{200};
  shown_ = true;
  const double elapsed = std::chrono::duration<double>(now - start_).count();
  const double share = std::min(done_ / total_, 1.0);
  const std::string state = share > 0.001
                                ? fmt::format("{:.0f}%, about {} left", 100 * share,
                                              show_seconds(std::ceil(elapsed * (1 - share) / share)))
                                : show_seconds(std::ceil(elapsed)) + " so far";
  std::fputs(fmt::format("\r\033[K{}: {}", title_, state).c_str(), stderr);
}

}  // namespace ttlsim
