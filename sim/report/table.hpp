#pragma once

#include <string>

#include "report/columns.hpp"

namespace ttlsim {

/// One column of the table: a policy, over its replicates.
struct TableColumn {
  std::string name;
  Aggregate figures;
};

/// Policies side by side, for people. Rows that say nothing about this run are left out.
std::string summary_table(std::span<const TableColumn> columns);

/// Rows of cells as aligned text; the first `left_aligned` columns are text and the rest figures.
std::string aligned(const std::vector<std::vector<std::string>>& rows, std::size_t left_aligned);

/// Text broken at spaces to fit a terminal, with later lines indented.
std::string wrapped(std::string_view text, std::size_t indent = 2);

}  // namespace ttlsim
