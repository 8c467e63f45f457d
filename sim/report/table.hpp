#pragma once

#include <string>

#include "report/aggregate.hpp"

namespace ttlsim {

/// One column of the table: a policy, over its replicates.
struct TableColumn {
  std::string name;
  Aggregate figures;
};

/// Policies side by side, for people. Rows that say nothing about this run are left out.
std::string summary_table(std::span<const TableColumn> columns);

}  // namespace ttlsim
