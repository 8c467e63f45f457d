#include "advice/harm.hpp"

#include "harness.hpp"

namespace ttlsim {
namespace {

RunFigures run_that_loses(double refused, double evicted, double evicted_stale = 0) {
  RunFigures run;
  run.total["scale"] = 1;
  run.total["writes_refused"] = refused;
  run.total["evicted"] = evicted;
  run.total["evicted_stale"] = evicted_stale;
  return run;
}

TEST(AddedLosses, AreExcusedOnlyByALimitOnTheirOwnKind) {
  const RunFigures today = run_that_loses(0, 0);
  const std::vector<ColumnId> evictions{"evicted"};
  const std::vector<ColumnId> refusals{"writes_refused"};
  EXPECT_EQ(added_losses(today, run_that_loses(0, 500), evictions), std::nullopt);
  EXPECT_EQ(added_losses(today, run_that_loses(0, 500), refusals), "raises evictions from 0 to 500");
  EXPECT_EQ(added_losses(today, run_that_loses(500, 0), refusals), std::nullopt);
  EXPECT_EQ(added_losses(today, run_that_loses(500, 0), evictions), "raises refused writes from 0 to 500");
}

TEST(AddedLosses, IncludeLiveKeysThatAreEvictedInPlaceOfStaleOnes) {
  EXPECT_EQ(added_losses(run_that_loses(0, 900, 800), run_that_loses(0, 900, 100), {}),
            "raises evictions of live keys from 100 to 800");
}

}  // namespace
}  // namespace ttlsim
