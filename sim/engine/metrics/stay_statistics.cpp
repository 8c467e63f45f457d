#include "engine/metrics/stay_statistics.hpp"

#include <utility>

namespace ttlsim {
namespace {

constexpr std::size_t kStaysThatFitTheCache = 256;
constexpr std::size_t kStaysThatRepayAThread = 32'768;

}  // namespace

StayStatistics::StayStatistics(std::size_t groups, bool has_spare_core)
    : has_spare_core_{has_spare_core},
      waiting_(has_spare_core ? kStaysThatRepayAThread : kStaysThatFitTheCache),
      handed_over_(has_spare_core ? kStaysThatRepayAThread : 0),
      figures_{std::vector<OfGroup>(groups), {}} {}

/// A loop for each statistic, as the shorter it is, the more stays the processor has under way at once.
[[gnu::flatten]] void StayStatistics::enter(std::span<const Stay> stays) {
  for (const Stay& stay : stays) {
    if (stay.end != Stay::End::Unmeasured)
      figures_.groups[stay.group].residency.add(stay.until - stay.since, stay.end == Stay::End::Censored);
  }
  for (const auto& [since, until, bytes, group, of_whole_key, counts_to_peak, end] : stays) {
    if (until <= since && of_whole_key) continue;
    figures_.groups[group].trend.add(std::max<Time>(since, 0), until, bytes, of_whole_key ? 1 : 0);
    if (counts_to_peak) figures_.peak.add(since, until, bytes, of_whole_key ? 1 : 0);
  }
}

void StayStatistics::hand_over() {
  waiting_count_ = 0;
  if (!has_spare_core_) return enter(waiting_);
  if (entering_.valid()) entering_.get();
  std::swap(waiting_, handed_over_);
  entering_ = std::async(std::launch::async, [this] { enter(handed_over_); });
}

StayStatistics::Figures& StayStatistics::close() {
  if (entering_.valid()) entering_.get();
  enter(std::span{waiting_}.first(std::exchange(waiting_count_, 0)));
  return figures_;
}

}  // namespace ttlsim
