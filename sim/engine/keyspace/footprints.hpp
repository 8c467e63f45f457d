#pragma once

#include <array>
#include <compare>
#include <map>
#include <vector>

#include "core/request.hpp"
#include "engine/memory/layout.hpp"

namespace ttlsim {

/// A key's group and the memory that it takes.
struct Footprint {
  std::array<std::int64_t, 2> bytes;  ///< Without a TTL and with one, in the layout that is counted.
  std::int64_t own_bytes;             ///< In the policy's own layout, which decides where it is stored.
  std::uint16_t group;
  ValueType type = ValueType::String;
  std::int64_t parts = 1;  ///< The effort of freeing the value; see StoredValue.

  auto operator<=>(const Footprint&) const = default;
};

/// Numbers the distinct footprints of a run. Allocators round sizes, so there are few, and a slot needs
/// only an index.
class Footprints {
 public:
  Footprints(Layout counted, Layout own);

  const Footprint& operator[](std::uint32_t index) const { return footprints_[index]; }

  /// The footprint of the key and value that a request writes whole.
  std::uint32_t of(const Request& request) {
    const Written written{
        std::uint64_t{request.value_size} << 32 | request.key_size,
        std::uint64_t{request.group} << 48 | std::uint64_t{request.field_size} << 32 | request.elements,
        2U * static_cast<std::uint32_t>(request.type) + (request.has(Request::kIntegerValue) ? 1 : 0)};
    const std::uint64_t hash = (written.sizes + 127 * written.shape) * 0x9e3779b97f4a7c15;
    Recent& recent = recent_[hash >> (64 - kRecentBits)];
    if (recent.written != written) recent = {written, look_up(request)};
    return recent.index;
  }
  /// Of a value that was sized by `values()`.
  std::uint32_t of(std::uint16_t group, std::int64_t key_size, StoredValue value);
  const ValueSizes& values() const { return counted_.values; }

 private:
  static constexpr int kRecentBits = 10;
  /// All of a request that decides its footprint, packed so that it is quick to compare.
  struct Written {
    std::uint64_t sizes = 0;
    std::uint64_t shape = 0;
    std::uint32_t type = ~0U;

    bool operator==(const Written&) const = default;
  };
  struct Recent {
    Written written;
    std::uint32_t index = 0;
  };

  [[gnu::noinline]] std::uint32_t look_up(const Request& request);

  Layout counted_;
  Layout own_;

  std::vector<Footprint> footprints_;
  std::map<Footprint, std::uint32_t> indices_;
  std::array<Recent, 1 << kRecentBits> recent_{};
};

}  // namespace ttlsim
