#include "core/cluster_slot.hpp"

#include <boost/crc.hpp>

namespace ttlsim {

std::optional<std::string_view> hash_tag(std::string_view name) {
  const std::size_t open = name.find('{');
  const std::size_t close = name.find('}', open);
  if (close == std::string_view::npos || close == open + 1) return std::nullopt;
  return name.substr(open + 1, close - open - 1);
}

std::size_t slot_of_name(std::string_view name) {
  name = hash_tag(name).value_or(name);
  boost::crc_optimal<16, 0x1021> xmodem;
  xmodem.process_block(std::to_address(name.begin()), std::to_address(name.end()));
  return xmodem.checksum() % kClusterSlots;
}

}  // namespace ttlsim
