#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/random.hpp"

namespace ttlsim {

/// Consecutive ranks, counted from 0, that are within 1.6% of each other.
struct RankBlock {
  std::uint64_t first;
  std::uint64_t count;
  double share_each;  ///< Of all requests, for one key in the middle of the block.
};

/// A population as under 2,000 blocks, whatever its size. Each key may stand for several ranks.
std::vector<RankBlock> rank_blocks(std::uint64_t keys, double exponent, std::uint64_t ranks_per_key = 1);

/// Draws rank r, counted from 0, with weight (r + 1)^-exponent.
///
/// An alias table picks a block as if all its ranks were as popular as its first, a uniform draw picks
/// the rank, and rejection makes that exact. At usual exponents, 99% of draws are accepted without computing
/// a power.
class Popularity {
 public:
  /// `ranks_per_key` is a power of two. Ranks are drawn from that many times the keys, and then merged.
  Popularity(std::uint64_t keys, double exponent, std::uint64_t ranks_per_key = 1);

  void draw(Random& random, std::span<std::uint64_t> ranks) const;

 private:
  struct Block {
    std::uint64_t first;
    std::uint64_t count;
    std::uint64_t accept_up_to;
  };
  struct Column {
    std::uint64_t keep_below;
    std::array<std::uint32_t, 2> blocks;  ///< Its own, and its alias.
  };

  [[gnu::cold, gnu::noinline]] bool accepts(const Block& block, std::uint64_t rank,
                                            std::uint64_t chance) const;
  void build_aliases(std::vector<double> weights);

  std::uint64_t keys_;
  double exponent_;
  int merged_bits_;
  std::vector<Block> blocks_;
  std::vector<Column> columns_;
};

}  // namespace ttlsim
