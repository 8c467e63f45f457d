#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "core/request.hpp"

namespace ttlsim {

inline constexpr std::size_t kClusterSlots = 16'384;

/// What the first braces in a name hold, if anything.
std::optional<std::string_view> hash_tag(std::string_view name);
/// The CRC16 of a key's name, or of its {hash tag}.
std::size_t slot_of_name(std::string_view name);

// A key's top bits choose its bucket, and its low bits its slot, as a fraction of all slots. So the same
// requests serve a lone server and a node of any size, and a random key is in a random slot.
inline constexpr int kSlotBits = 20;
inline constexpr Key kSlotMask = (Key{1} << kSlotBits) - 1;

/// Which of this many slots the key is in.
constexpr std::size_t slot_of(Key key, std::size_t slots) { return ((key & kSlotMask) * slots) >> kSlotBits; }

/// The key, moved this far through the slots, in units of 2^-kSlotBits.
constexpr Key at_slot_fraction(Key key, Key fraction) {
  return std::min((key & ~kSlotMask) | (fraction & kSlotMask), kNoKey - 1);
}

/// The key, moved to this one of all 16,384 slots.
constexpr Key in_slot(Key key, std::size_t slot) {
  return at_slot_fraction(key, slot * ((kSlotMask + 1) / kClusterSlots));
}

}  // namespace ttlsim
