#include "engine/values/zset_value.hpp"

#include <fmt/core.h>

#include <cmath>

namespace ttlsim {

std::optional<double> ZsetValue::score_of(const std::string& member) const {
  const auto found = scores_.find(member);
  return found == scores_.end() ? std::nullopt : std::optional{found->second};
}

ZsetValue::Place ZsetValue::at_rank(std::int64_t rank) const {
  return rank < size() / 2 ? std::next(order_.begin(), rank) : std::prev(order_.end(), size() - rank);
}

void ZsetValue::put(const std::string& member, double score) {
  remove(member);
  scores_.emplace(member, score);
  order_.emplace(score, member);
  count_in(scored_element(member, score));
}

void ZsetValue::remove(const std::string& member) {
  const auto node = scores_.extract(member);
  if (!node) return;
  count_out(scored_element(node.key(), node.mapped()));
  order_.erase({node.mapped(), node.key()});
}

/// A packed score is an integer if it can be, and otherwise its shortest text.
Elements ZsetValue::scored_element(const std::string& member, double score) const {
  const bool whole = std::abs(score) < 0x1p62 && score == std::floor(score);
  return element(Atom::of(member), whole ? Atom{0, std::llround(score)}
                                         : Atom{static_cast<Bytes>(fmt::format("{}", score).size())});
}

}  // namespace ttlsim
