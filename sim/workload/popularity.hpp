#pragma once

#include <cstdint>
#include <vector>

#include "core/random.hpp"

namespace ttlsim {

/// Consecutive ranks, counted from 0, that are within 1.6% of each other.
struct RankBlock {
  std::uint64_t first;
  std::uint64_t count;
  double share_each;  ///< Of all requests, for one key in the middle of the block.
};

/// A population as under 2,000 blocks, whatever its size.
std::vector<RankBlock> rank_blocks(std::uint64_t keys, double exponent);

/// Draws rank r, counted from 0, with weight (r + 1)^-exponent.
///
/// An alias table picks a block as if all its ranks were as popular as its first, a uniform draw picks
/// the rank, and rejection makes that exact. At usual exponents, 99% of draws are accepted without computing
/// a power.
class Popularity {
 public:
  Popularity(std::uint64_t keys, double exponent);

  std::uint64_t draw(Random& random) const {
    if (blocks_.empty()) return random.below(keys_);
    while (true) {
      // Scaling a draw leaves its low bits as a second uniform number.
      const UInt128 column = UInt128{random()} * blocks_.size();
      const auto index = static_cast<std::size_t>(column >> 64);
      const std::size_t aliased = static_cast<std::uint64_t>(column) >= blocks_[index].keep_below ? 1 : 0;
      const Block& block = blocks_[index + aliased * (blocks_[index].alias - index)];
      const UInt128 offset = UInt128{random()} * block.count;
      const std::uint64_t rank = block.first + static_cast<std::uint64_t>(offset >> 64);
      const auto chance = static_cast<std::uint64_t>(offset);
      if (chance <= block.accept_up_to || accepts(block, rank, chance)) return rank;
    }
  }

 private:
  struct Block {
    std::uint64_t first;
    std::uint64_t count;
    std::uint64_t accept_up_to;
    std::uint64_t keep_below;
    std::size_t alias;
  };

  bool accepts(const Block& block, std::uint64_t rank, std::uint64_t chance) const;
  void build_aliases(std::vector<double> weights);

  std::uint64_t keys_;
  double exponent_;
  std::vector<Block> blocks_;
};

}  // namespace ttlsim
