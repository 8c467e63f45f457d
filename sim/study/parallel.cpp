#include "study/parallel.hpp"

#include <algorithm>
#include <thread>
#include <vector>

namespace ttlsim {

void in_parallel(std::size_t count, std::size_t jobs,
                 const std::function<void(std::size_t, const std::atomic<bool>& stop)>& work) {
  std::atomic<std::size_t> next{0};
  std::atomic<bool> stop{false};
  std::exception_ptr failure;
  const auto worker = [&] {
    try {
      for (std::size_t index = next++; index < count && !stop; index = next++) work(index, stop);
    } catch (...) {
      if (!stop.exchange(true)) failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> threads;
    for (std::size_t i = 1; i < std::min(jobs, count); ++i) threads.emplace_back(worker);
    worker();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace ttlsim
