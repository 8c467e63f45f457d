#pragma once

#include <string>

#include "report/columns.hpp"

namespace ttlsim {

/// A bound on a summary column, such as stale_bytes_share<=0.05.
struct Requirement {
  ColumnId column;
  bool at_most = true;
  bool strict = false;
  double limit = 0;

  static Requirement parse(const std::string& text);
  std::string text() const;

  /// An empty cell meets nothing, and a figure that is only a lower bound meets no upper limit.
  bool met_by(const Figures& figures) const;
  /// How far off the figures are, relative to the limit; 0 if they meet it.
  double shortfall(const Figures& figures) const;
  /// The column's figure, for people.
  std::string show(const Figures& figures) const;
};

}  // namespace ttlsim
