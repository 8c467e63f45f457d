// The C library's regular expressions, since those of C++ take several seconds to compile.
#include <regex.h>

#include <array>
#include <string>
#include <utility>

#include "core/text.hpp"
#include "engine/release/release.hpp"

namespace ttlsim {

const Release* release_for(std::string_view version) {
  static const regex_t form = [] {
    regex_t compiled;
    regcomp(&compiled, R"(^(redis|valkey)([-_ ]?([0-9]{1,2})(\.([0-9]{1,2})(\.[0-9]{1,4})?)?)?)",
            REG_EXTENDED);
    return compiled;
  }();
  std::array<regmatch_t, 6> parts{};
  if (regexec(&form, std::string{version}.c_str(), parts.size(), parts.data(), 0) != 0 ||
      std::cmp_not_equal(parts[0].rm_eo, version.size()))
    return nullptr;
  const auto number = [&](const regmatch_t& part) {
    return part.rm_so < 0 ? std::nullopt : parse<int>(version.substr(part.rm_so, part.rm_eo - part.rm_so));
  };
  const std::optional<int> major = number(parts[3]);
  const std::optional<int> minor = number(parts[5]);
  const Version wanted{major.value_or(99), minor.value_or(99)};
  const Release* newest = nullptr;
  for (const Release& release : all_releases()) {
    const std::optional<Version> first =
        version.starts_with("redis") ? release.first_redis : release.first_valkey;
    if (!first || wanted < *first) continue;
    // An unmeasured model is given only to a version that cannot be an earlier one.
    const Version earliest{major.value_or(0), minor.value_or(0)};
    if (release.measured || *first <= earliest) newest = &release;
  }
  return newest;
}

}  // namespace ttlsim
