#pragma once

#include <chrono>
#include <mutex>
#include <string>

namespace ttlsim {

/// A line on standard error that shows how far a long job is. A terminal has it kept up to date, and a log
/// gets a new one now and then.
class Progress {
 public:
  Progress(std::string title, double total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Any thread may call this.
  void add(double work);
  /// For work that was not foreseen.
  void extend(double work);

 private:
  using Clock = std::chrono::steady_clock;

  std::string title_;
  double total_;
  bool terminal_;
  std::mutex mutex_;
  double done_ = 0;
  bool shown_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_update_ = start_ + std::chrono::milliseconds{terminal_ ? 500 : 5000};
};

}  // namespace ttlsim
