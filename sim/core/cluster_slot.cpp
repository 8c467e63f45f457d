#include "core/cluster_slot.hpp"

#include <boost/crc.hpp>

namespace ttlsim {

std::size_t slot_of_name(std::string_view name) {
  const std::size_t open = name.find('{');
  const std::size_t close = name.find('}', open);
  if (close != std::string_view::npos && close > open + 1) name = name.substr(open + 1, close - open - 1);
  boost::crc_optimal<16, 0x1021> xmodem;
  xmodem.process_block(std::to_address(name.begin()), std::to_address(name.end()));
  return xmodem.checksum() % kClusterSlots;
}

}  // namespace ttlsim
