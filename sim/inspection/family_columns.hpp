#pragma once

#include <span>
#include <string_view>

#include "report/column_table.hpp"
#include "snapshot/census.hpp"

namespace ttlsim {

/// A figure at the best estimate of the snapshot's instant, and the least and most that it may be.
struct Bounded {
  double best = 0;
  double low = 0;
  double high = 0;
};

/// The one declaration of a figure in families.csv.
struct FamilyColumn {
  enum class Needs : std::uint8_t { Nothing, Time, StaleKeys };

  std::string_view name;
  Column::Unit unit;
  Needs needs;
  /// If the snapshot was taken at that time.
  Figure (*at)(const Family&, Millis);
  bool lists_bounds = false;  ///< The file has NAME_low and NAME_high too.

  /// Whether the snapshot holds what it needs.
  bool is_told_by(const Census& census) const;
  /// Nothing if the snapshot cannot tell, or the family has no such figure.
  std::optional<Bounded> of(const Family& family, const Census& census) const;
};

std::span<const FamilyColumn> family_columns();

namespace family_column {

extern const FamilyColumn kStaleKeys;
extern const FamilyColumn kStaleBytes;
extern const FamilyColumn kStaleFields;

}  // namespace family_column
}  // namespace ttlsim
