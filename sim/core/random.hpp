#pragma once

#include <cstdint>
#include <pcg_random.hpp>
#include <string_view>

namespace ttlsim {

__extension__ using Int128 = __int128;
__extension__ using UInt128 = unsigned __int128;

std::uint64_t hash_text(std::string_view text, std::uint64_t salt = 0);

/// Scales 64 random bits to [0, bound).
constexpr std::uint64_t scale_to(std::uint64_t bits, std::uint64_t bound) {
  return static_cast<std::uint64_t>((UInt128{bits} * bound) >> 64);
}

/// A node in the tree of seeds: (seed, replicate), then a name per level. Streams with different
/// names are independent, so adding a group or a policy leaves every other stream as it was.
class Seed {
 public:
  Seed(std::uint64_t seed, std::uint64_t replicate);
  Seed operator/(std::string_view name) const { return Seed{hash_text(name, value_)}; }
  std::uint64_t value() const { return value_; }

 private:
  explicit Seed(std::uint64_t value) : value_{value} {}
  std::uint64_t value_;
};

/// One stream of random numbers.
class Random : public pcg64_fast {
 public:
  explicit Random(Seed seed) : pcg64_fast{(UInt128{seed.value()} << 64) | (seed / "low").value()} {}

  std::uint64_t below(std::uint64_t bound) { return scale_to((*this)(), bound); }
  /// Uniform on [0, 1).
  double unit() { return static_cast<double>(static_cast<std::int64_t>((*this)() >> 11)) * 0x1p-53; }
};

}  // namespace ttlsim
