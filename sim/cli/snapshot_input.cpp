#include "cli/snapshot_input.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "study/progress.hpp"

namespace ttlsim {

CensusOptions census_options(const Arguments& arguments) {
  CensusOptions options;
  for (const std::string& text : arguments.all("family")) options.families.push_back(NamedGlob::parse(text));
  return options;
}

Census read_snapshot(const std::string& path, CensusOptions options) {
  if (path == "-" && isatty(STDIN_FILENO) != 0)
    refuse("standard input is a terminal; pipe a snapshot to it, or name a file");
  Progress progress{"Reading the snapshot", 1};
  double shown = 0;
  options.progress = [&](double share) {
    const double done = std::max(share, 0.0);
    progress.add(done - std::exchange(shown, done));
  };
  return take_census(path, options);
}

}  // namespace ttlsim
