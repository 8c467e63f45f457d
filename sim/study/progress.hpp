#pragma once

#include <atomic>
#include <chrono>
#include <functional>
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

/// Calls `work` for each index on up to `jobs` threads. The first exception sets `stop`, which long work
/// should poll, and is thrown again once all threads have ended.
void in_parallel(std::size_t count, std::size_t jobs,
                 const std::function<void(std::size_t, const std::atomic<bool>& stop)>& work);

}  // namespace ttlsim
