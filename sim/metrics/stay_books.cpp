#include "metrics/stay_books.hpp"

#include <utility>

namespace ttlsim {

void StayBooks::hand_over() {
  if (entering_.valid()) entering_.get();
  std::swap(waiting_, handed_over_);
  waiting_.clear();
  entering_ = std::async(std::launch::async, [this] {
    for (const Stay& stay : handed_over_) enter(stay);
  });
}

StayBooks::Figures& StayBooks::close() {
  if (entering_.valid()) entering_.get();
  for (const Stay& stay : std::exchange(waiting_, {})) enter(stay);
  return figures_;
}

}  // namespace ttlsim
