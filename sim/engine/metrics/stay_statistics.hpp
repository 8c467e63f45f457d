#pragma once

#include <future>
#include <span>
#include <vector>

#include "engine/metrics/residency.hpp"
#include "engine/metrics/stale_peak.hpp"
#include "engine/metrics/trend.hpp"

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

/// The figures that are made from stays alone. Nothing in a run reads them, so they are entered in batches,
/// whose cache misses overlap, and by another thread where a core is spare. Their order is kept, and with it
/// every digit.
class StayStatistics {
 public:
  struct OfGroup {
    Residency residency;
    Trend trend;
  };
  struct Figures {
    std::vector<OfGroup> groups;
    StalePeak peak;
  };

  StayStatistics(std::size_t groups, bool has_spare_core);

  [[gnu::always_inline]] void add(const Stay& stay) {
    waiting_[waiting_count_] = stay;
    if (++waiting_count_ == waiting_.size()) hand_over();
  }
  /// Enters what is left.
  Figures& close();

 private:
  void enter(std::span<const Stay> stays);
  [[gnu::noinline]] void hand_over();

  bool has_spare_core_;
  std::vector<Stay> waiting_;
  std::size_t waiting_count_ = 0;
  // The other thread owns these while it works.
  alignas(64) std::vector<Stay> handed_over_;
  Figures figures_;
  std::future<void> entering_;  ///< Last, so that it is waited for first.
};

}  // namespace ttlsim
