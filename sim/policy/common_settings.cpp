#include "policy/common_settings.hpp"

namespace ttlsim {

Fields layout_settings(std::string_view default_layout) {
  return {setting::kLayout.with_default(default_layout), setting::kAllocator};
}

Fields switch_settings() { return {setting::kLazy, setting::kActive}; }

Fields scan_settings() {
  return {setting::kScanRate, setting::kScanCount, setting::kScanCallCost, setting::kScanKeyCost};
}

Fields server_settings(std::string_view default_layout) {
  return layout_settings(default_layout) +
         Fields{setting::kDatabases,        setting::kMaxmemory,  setting::kMaxmemoryPolicy,
                setting::kMaxmemorySamples, setting::kBaseMemory, setting::kLfuLogFactor,
                setting::kLfuDecayTime} +
         encoding_settings();
}

std::size_t databases_of(const Settings& settings) {
  return static_cast<std::size_t>(settings.value_or(setting::kDatabases, 1));
}

}  // namespace ttlsim
