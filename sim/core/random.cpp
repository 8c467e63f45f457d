#include "core/random.hpp"

#include <xxhash.h>

#include <string>

namespace ttlsim {

std::uint64_t hash_text(std::string_view text, std::uint64_t salt) {
  return XXH3_64bits_withSeed(text.data(), text.size(), salt);
}

Seed::Seed(std::uint64_t seed, std::uint64_t replicate)
    : value_{hash_text(std::to_string(seed) + "/" + std::to_string(replicate))} {}

}  // namespace ttlsim
