#pragma once

#include <vector>

#include "workload/arrivals.hpp"

namespace ttlsim {

/// One term of a rate as it would have run for ever before time 0. An age is seconds before then.
///
/// A cycle is counted at its peak rate, and `survives` then thins its requests to the rate of their time.
class PastRequests {
 public:
  explicit PastRequests(const RateTerm& term);

  /// The requests that are younger than this.
  double count_within(double age) const;
  /// The inverse: the age of the request that has this many after it.
  double age_at(double count) const;
  bool survives(double age, Random& random) const;
  bool varies() const { return form_ != RateTerm::Form::Steps; }

 private:
  RateTerm::Form form_;
  double amount_;  ///< A second, or in a batch.
  double swing_;
  double period_;
  double length_;
  double latest_ = 0;  ///< The age of the latest peak, or start of a burst or a batch.
};

/// Leaves out the terms that had no requests.
std::vector<PastRequests> past_of(const Rate& rate);

}  // namespace ttlsim
