#include "workload/popularity.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace ttlsim {
namespace {

std::uint64_t to_threshold(double share) {
  return share >= 1 ? ~std::uint64_t{0} : static_cast<std::uint64_t>(std::max(share, 0.0) * 0x1p64);
}

/// The weight of `rank` relative to that of `first`.
double relative_weight(std::uint64_t first, std::uint64_t rank, double exponent) {
  return std::pow(static_cast<double>(first + 1) / static_cast<double>(rank + 1), exponent);
}

/// The blocks of `keys`, each with the requests of the ranks of `whole` that it stands for.
std::vector<RankBlock> merged_blocks(std::uint64_t keys, const std::vector<RankBlock>& whole,
                                     std::uint64_t ranks_per_key) {
  std::vector<RankBlock> blocks = rank_blocks(keys, 0);
  auto source = whole.begin();
  std::uint64_t rank = 0;
  for (RankBlock& block : blocks) {
    double share = 0;
    for (const std::uint64_t end = (block.first + block.count) * ranks_per_key; rank < end;) {
      const std::uint64_t until = std::min(end, source->first + source->count);
      share += source->share_each * static_cast<double>(until - rank);
      rank = until;
      if (rank == source->first + source->count) ++source;
    }
    block.share_each = share / static_cast<double>(block.count);
  }
  return blocks;
}

}  // namespace

std::vector<RankBlock> rank_blocks(std::uint64_t keys, double exponent, std::uint64_t ranks_per_key) {
  if (ranks_per_key > 1)
    return merged_blocks(keys, rank_blocks(keys * ranks_per_key, exponent), ranks_per_key);
  std::vector<RankBlock> blocks;
  double total = 0;
  for (std::uint64_t first = 0; first < keys; first += blocks.back().count) {
    const std::uint64_t count = std::clamp<std::uint64_t>(first / 64, 1, keys - first);
    const double middle = static_cast<double>(first) + static_cast<double>(count + 1) / 2;
    blocks.push_back({first, count, std::pow(middle, -exponent)});
    total += blocks.back().share_each * static_cast<double>(count);
  }
  for (RankBlock& block : blocks) block.share_each /= total;
  return blocks;
}

Popularity::Popularity(std::uint64_t keys, double exponent, std::uint64_t ranks_per_key)
    : keys_{keys}, exponent_{exponent}, merged_bits_{std::countr_zero(ranks_per_key)} {
  if (exponent == 0) return;
  std::vector<double> weights;
  for (const RankBlock& block : rank_blocks(keys * ranks_per_key, 0)) {
    const double least = relative_weight(block.first, block.first + block.count - 1, exponent);
    const auto index = static_cast<std::uint32_t>(blocks_.size());
    blocks_.push_back({block.first, block.count, to_threshold(least)});
    columns_.push_back({to_threshold(1), {index, index}});
    weights.push_back(static_cast<double>(block.count) * relative_weight(0, block.first, exponent));
  }
  build_aliases(std::move(weights));
}

/// Vose's method: each column that is short of the mean is topped up from one that has too much.
void Popularity::build_aliases(std::vector<double> weights) {
  const double mean = std::reduce(weights.begin(), weights.end()) / static_cast<double>(weights.size());
  std::vector<std::size_t> light;
  std::vector<std::size_t> heavy;
  for (std::size_t i = 0; i < weights.size(); ++i) ((weights[i] /= mean) < 1 ? light : heavy).push_back(i);
  while (!light.empty() && !heavy.empty()) {
    const std::size_t column = light.back();
    const std::size_t donor = heavy.back();
    light.pop_back();
    columns_[column].keep_below = to_threshold(weights[column]);
    columns_[column].blocks[1] = static_cast<std::uint32_t>(donor);
    weights[donor] -= 1 - weights[column];
    if (weights[donor] < 1) {
      heavy.pop_back();
      light.push_back(donor);
    }
  }
}

void Popularity::draw(Random& random, std::span<std::uint64_t> ranks) const {
  if (blocks_.empty()) {
    for (std::uint64_t& rank : ranks) rank = random.below(keys_);
    return;
  }
  Random in_registers = random;
  const std::span columns{columns_};
  const Block* blocks = blocks_.data();
  for (auto rank = ranks.begin(); rank != ranks.end();) {
    // Scaling a draw leaves the low half of the product as a second uniform number.
    const UInt128 across = UInt128{in_registers()} * columns.size();
    const Column& column = columns[static_cast<std::size_t>(across >> 64)];
    const Block& block =
        blocks[column.blocks[static_cast<std::uint64_t>(across) < column.keep_below ? 0 : 1]];
    const UInt128 within = UInt128{in_registers()} * block.count;
    const auto chance = static_cast<std::uint64_t>(within);
    *rank = block.first + static_cast<std::uint64_t>(within >> 64);
    if (chance <= block.accept_up_to || accepts(block, *rank, chance)) ++rank;
  }
  random = in_registers;
  if (merged_bits_ == 0) return;
  for (std::uint64_t& rank : ranks) rank >>= merged_bits_;
}

bool Popularity::accepts(const Block& block, std::uint64_t rank, std::uint64_t chance) const {
  return chance <= to_threshold(relative_weight(block.first, rank, exponent_));
}

}  // namespace ttlsim
