#include "engine/keyspace/footprints.hpp"

#include <bit>

#include "core/error.hpp"

namespace ttlsim {
namespace {

/// To within 0.1%. A collection passes through a size for each element, and would use up the indices.
std::int64_t coarse(std::int64_t figure) {
  const auto step = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(figure)) >> 9);
  return step == 0 ? figure : (figure + step / 2) / step * step;
}

}  // namespace

Footprints::Footprints(Layout counted, Layout own) : counted_{std::move(counted)}, own_{std::move(own)} {}

std::uint32_t Footprints::look_up(const Request& request) {
  return of(request.group, request.key_size, values().of(request.value()));
}

std::uint32_t Footprints::of(std::uint16_t group, std::int64_t key_size, StoredValue value) {
  constexpr std::size_t kMostFootprints = std::size_t{1} << 22;
  if (is_collection(value.type)) {
    for (std::int64_t* figure : {&value.length, &value.allocated, &value.parts}) *figure = coarse(*figure);
  }
  const Item plain{key_size, value, false};
  const Item expiring{key_size, value, true};
  const Footprint footprint{{counted_.item_bytes(plain), counted_.item_bytes(expiring)},
                            own_.item_bytes(plain),
                            group,
                            value.type,
                            value.parts};
  const auto [entry, added] = indices_.try_emplace(footprint, footprints_.size());
  if (added) footprints_.push_back(footprint);
  if (footprints_.size() > kMostFootprints) {
    refuse("the keys have more than the limit of {} pairs of group and allocated size; use fewer groups",
           kMostFootprints);
  }
  return entry->second;
}

}  // namespace ttlsim
