#include "engine/metrics/stay_statistics.hpp"

#include <gtest/gtest.h>

#include "core/random.hpp"

namespace ttlsim {
namespace {

constexpr std::uint32_t kGroups = 2;
constexpr int kStays = 150'000;

void fill(StayStatistics& statistics) {
  Random random{Seed{1, 1}};
  for (Time until = kMillisecond; until <= kStays * kMillisecond; until += kMillisecond) {
    const auto group = static_cast<std::uint32_t>(random() % kGroups);
    const auto length = static_cast<Time>(random.unit() * static_cast<double>(group == 0 ? until : kSecond));
    statistics.add({until - length, until, 1 + static_cast<std::int64_t>(random() % 500), group,
                    /*of_whole_key=*/random() % 4 > 0, /*counts_to_peak=*/true, Stay::End::Removed});
  }
}

TEST(StayStatistics, GiveTheSameFiguresOnASpareCore) {
  StayStatistics alone{kGroups, false};
  StayStatistics helped{kGroups, true};
  fill(alone);
  fill(helped);
  StayStatistics::Figures& expected = alone.close();
  StayStatistics::Figures& got = helped.close();
  ASSERT_GT(expected.peak.peak().keys, 10'000);
  EXPECT_EQ(got.peak.peak().keys, expected.peak.peak().keys);
  EXPECT_EQ(got.peak.peak().bytes, expected.peak.peak().bytes);
  for (std::uint32_t group = 0; group < kGroups; ++group) {
    EXPECT_EQ(got.groups[group].residency.survival().mean(),
              expected.groups[group].residency.survival().mean());
    for (const Time end : {20 * kSecond, 100 * kSecond}) {
      EXPECT_EQ(got.groups[group].trend.still_climbing(0, end),
                expected.groups[group].trend.still_climbing(0, end));
    }
  }
}

}  // namespace
}  // namespace ttlsim
