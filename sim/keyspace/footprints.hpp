#pragma once

#include <array>
#include <compare>
#include <map>
#include <vector>

#include "core/request.hpp"
#include "memory/layout.hpp"

namespace ttlsim {

/// A key's group and the memory that it takes.
struct Footprint {
  std::array<std::int64_t, 2> bytes;  ///< Without a TTL and with one, in the layout that is counted.
  std::int64_t own_bytes;             ///< In the policy's own layout, which decides where it is stored.
  std::uint16_t group;

  auto operator<=>(const Footprint&) const = default;
};

/// Numbers the distinct footprints of a run. Allocators round sizes, so there are few, and a slot needs
/// only an index.
class Footprints {
 public:
  /// `index_bytes` is what the policy's own structures add to each key that has a TTL.
  Footprints(Layout counted, Layout own, std::int64_t index_bytes);

  const Footprint& operator[](std::uint32_t index) const { return footprints_[index]; }

  /// The footprint of the key and value that a request writes.
  std::uint32_t of(const Request& request) {
    const Written written{request.key_size, request.value_size, request.group,
                          request.has(Request::kIntegerValue)};
    Recent& recent =
        recent_[(written.key_size * 61 + written.value_size + written.group * 509U) % recent_.size()];
    if (recent.written != written) recent = {written, look_up(written)};
    return recent.index;
  }

 private:
  struct Written {
    std::uint32_t key_size = ~0U;
    std::uint32_t value_size = 0;
    std::uint16_t group = 0;
    bool integer = false;

    bool operator==(const Written&) const = default;
  };
  struct Recent {
    Written written;
    std::uint32_t index = 0;
  };

  std::uint32_t look_up(const Written& written);

  Layout counted_;
  Layout own_;
  std::int64_t index_bytes_;
  std::vector<Footprint> footprints_;
  std::map<Footprint, std::uint32_t> indices_;
  std::array<Recent, 1024> recent_{};
};

}  // namespace ttlsim
