#include "core/machine.hpp"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

namespace ttlsim {
namespace {

constexpr std::size_t kUnlimited = std::numeric_limits<std::size_t>::max();

std::size_t free_memory() {
  std::ifstream file{"/proc/meminfo"};
  std::size_t kilobytes = 0;
  for (std::string word; file >> word;) {
    if (word == "MemAvailable:" && file >> kilobytes) return kilobytes * 1024;
  }
  return kUnlimited;
}

/// Containers and batch schedulers set this, on our group or on one above it.
std::size_t control_group_limit() {
  std::ifstream groups{"/proc/self/cgroup"};
  std::size_t least = kUnlimited;
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::")) continue;
    std::filesystem::path folder = "/sys/fs";
    for (const auto& part : std::filesystem::path{"cgroup" + line.substr(3)}) {
      folder /= part;
      std::size_t limit = 0;
      if (std::ifstream{folder / "memory.max"} >> limit) least = std::min(least, limit);
    }
  }
  return least;
}

std::size_t address_space_limit() {
  rlimit limit{};
  return getrlimit(RLIMIT_AS, &limit) == 0 ? limit.rlim_cur : kUnlimited;
}

}  // namespace

std::size_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<std::size_t>(CPU_COUNT(&cores)) : 1;
}

std::size_t available_memory() {
  static const std::size_t bytes = std::min({free_memory(), control_group_limit(), address_space_limit()});
  return bytes;
}

}  // namespace ttlsim
