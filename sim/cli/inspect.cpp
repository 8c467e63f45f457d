#include <cmath>

#include "cli/command.hpp"
#include "cli/snapshot_input.hpp"
#include "core/error.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "inspection/census_folder.hpp"
#include "inspection/census_report.hpp"
#include "inspection/census_sheets.hpp"

namespace ttlsim {
namespace {

Millis parse_instant(const std::string& text) {
  constexpr double kYear2000 = 946'684'800;
  constexpr double kYear2200 = 7'258'118'400;
  const double seconds = parse<double>(trim(text)).value_or(0);
  if (seconds >= kYear2000 && seconds <= kYear2200) return std::llround(seconds * 1000);
  refuse("--at {}: write Unix seconds from the years 2000 to 2200, like 1798266188.673", quote(text));
}

Bytes parse_quantum(const std::string& text) {
  std::vector<std::string> known;
  for (const Bytes quantum : kQuanta) {
    if (lower(text) == known.emplace_back(allocator_name(quantum))) return quantum;
  }
  refuse("--allocator {}: {}", quote(text), suggest(text, known));
}

int inspect_snapshot(const Arguments& arguments) {
  CensusOptions options = census_options(arguments);
  if (const auto at = arguments.value("at")) options.at = parse_instant(*at);
  if (const auto allocator = arguments.value("allocator")) options.quantum = parse_quantum(*allocator);
  std::optional<CensusFolder> folder;
  if (const auto out = arguments.value("out")) folder.emplace(*out, arguments.has("overwrite"));

  const Census census = read_snapshot(arguments.operands.front(), options);
  print_notes(census.notes());
  if (folder) folder->write(census, arguments.has("names"), {});
  print_out(arguments.has("csv") ? families_csv(census) : census_report(census, arguments.has("names")));
  return 0;
}

}  // namespace

Command inspect_command() {
  return {
      "inspect",
      "SNAPSHOT",
      "Count the stale keys and memory in an RDB file, family by family",
      {kFamilyOption,
       {"at", "UNIX_SECONDS", "the instant to count at, in place of the file's own; it takes a fraction"},
       {"allocator", "NAME", "jemalloc, or jemalloc-16 as in Debian's build (default: what used-mem tells)"},
       {"names", nullptr, "list each family's largest keys, by their whole names"},
       kOutOption,
       {"overwrite", nullptr, "replace earlier results in that folder"},
       {"csv", nullptr, "print families.csv"}},
      "  ttlsim inspect scenarios/shop.rdb.zst\n"
      "  ttlsim inspect scenarios/shop.rdb.zst --family 'pages=page:*' --csv\n",
      inspect_snapshot};
}

}  // namespace ttlsim
