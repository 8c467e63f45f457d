#pragma once

#include <string>
#include <vector>

namespace ttlsim {

/// One varied path and its values, each as text that --set would take.
struct Axis {
  std::string name;
  std::vector<std::string> values;

  /// PATH=LIST. A list holds values and ranges: 10,50,100 or 10..100:30 or 1s..1m:x2.
  static Axis parse(const std::string& text);
};

inline constexpr std::size_t kMostRuns = 1'000'000;

}  // namespace ttlsim
