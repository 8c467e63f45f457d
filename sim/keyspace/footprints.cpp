#include "keyspace/footprints.hpp"

#include "core/error.hpp"

namespace ttlsim {

Footprints::Footprints(Layout counted, Layout own, std::int64_t index_bytes)
    : counted_{std::move(counted)}, own_{std::move(own)}, index_bytes_{index_bytes} {}

std::uint32_t Footprints::look_up(const Written& written) {
  constexpr std::size_t kMostFootprints = std::size_t{1} << 22;
  const Item plain{written.key_size, written.value_size, false, written.integer};
  const Item expiring{written.key_size, written.value_size, true, written.integer};
  const Footprint footprint{{counted_.item_bytes(plain), counted_.item_bytes(expiring) + index_bytes_},
                            own_.item_bytes(plain),
                            written.group};
  const auto [entry, added] = indices_.try_emplace(footprint, footprints_.size());
  if (added) footprints_.push_back(footprint);
  if (footprints_.size() > kMostFootprints) {
    refuse("the keys have more than the limit of {} pairs of group and allocated size; use fewer groups",
           kMostFootprints);
  }
  return entry->second;
}

}  // namespace ttlsim
