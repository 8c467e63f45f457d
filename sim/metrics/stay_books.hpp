#pragma once

#include <future>
#include <vector>

#include "metrics/residency.hpp"
#include "metrics/stale_peak.hpp"
#include "metrics/trend.hpp"

namespace ttlsim {

/// A time for which a key, or a field of one, was stale.
struct Stay {
  enum class End : std::uint8_t { Unmeasured, Removed, Censored };

  Time since;
  Time until;
  std::int64_t bytes;
  std::uint32_t group;
  bool of_whole_key;
  bool counts_to_peak;
  End end;  ///< As residency takes it.
};

/// The figures that are made from stays alone. Nothing in a run reads them, so where a core is spare,
/// another thread enters them in batches. Their order is kept, and with it every digit.
class StayBooks {
 public:
  struct OfGroup {
    Residency residency;
    Trend trend;
  };
  struct Figures {
    std::vector<OfGroup> groups;
    StalePeak peak;
  };

  StayBooks(std::size_t groups, bool has_spare_core)
      : has_spare_core_{has_spare_core}, figures_{std::vector<OfGroup>(groups), {}} {}

  [[gnu::always_inline]] void add(const Stay& stay) {
    if (!has_spare_core_) return enter(stay);
    waiting_.push_back(stay);
    if (waiting_.size() == kStaysThatRepayAThread) hand_over();
  }
  /// Enters what is left.
  Figures& close();

 private:
  static constexpr std::size_t kStaysThatRepayAThread = 32'768;

  [[gnu::always_inline]] void enter(const Stay& stay) {
    const auto& [since, until, bytes, group, of_whole_key, counts_to_peak, end] = stay;
    OfGroup& books = figures_.groups[group];
    if (until > since || !of_whole_key) {
      books.trend.add(std::max<Time>(since, 0), until, bytes, of_whole_key ? 1 : 0);
      if (counts_to_peak) figures_.peak.add(since, until, bytes, of_whole_key ? 1 : 0);
    }
    if (end != Stay::End::Unmeasured) books.residency.add(until - since, end == Stay::End::Censored);
  }
  [[gnu::noinline]] void hand_over();

  bool has_spare_core_;
  std::vector<Stay> waiting_;
  // The other thread owns these while it works.
  alignas(64) std::vector<Stay> handed_over_;
  Figures figures_;
  std::future<void> entering_;  ///< Last, so that it is waited for first.
};

}  // namespace ttlsim
