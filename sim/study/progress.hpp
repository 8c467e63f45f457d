#pragma once

#include <chrono>
#include <mutex>
#include <string>

namespace ttlsim {

/// A line on standard error that shows how far a long job is, if that is a terminal.
class Progress {
 public:
  Progress(std::string title, double total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Any thread may call this.
  void add(double work);

 private:
  using Clock = std::chrono::steady_clock;

  std::string title_;
  double total_;
  bool terminal_;
  std::mutex mutex_;
  double done_ = 0;
  bool shown_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_update_ = start_ + std::chrono::milliseconds{500};
};

}  // namespace ttlsim
