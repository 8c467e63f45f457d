#include "advice/requirement.hpp"

#include "core/csv.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace ttlsim {

Requirement Requirement::parse(const std::string& text) {
  const std::size_t sign = text.find_first_of("<>");
  if (sign == std::string::npos)
    refuse("--require {}: write a column, <= or >=, and a value, in quotes: 'stale_bytes_share<=0.05'",
           quote(text));
  const std::string name = lower(trim(std::string_view{text}.substr(0, sign)));
  const std::optional<ColumnId> column = ColumnId::named(name);
  if (!column) {
    refuse("--require: {} is not a column of summary.csv; {}", quote(name),
           suggest(name, names_of(column_table::kAll)));
  }
  Requirement requirement{*column, text[sign] == '<', text[sign + 1] != '='};
  const Figure limit = parse_figure((*column)->unit, text.substr(sign + (requirement.strict ? 1 : 2)));
  const bool is_share = (*column)->unit == Column::Unit::Share;
  if (!limit || *limit < 0 || (is_share && *limit > 1)) {
    refuse("--require {}: the value must be {}", quote(text),
           is_share ? "a share from 0 to 1, like 0.05 or 5%" : "a number from 0, in the column's unit");
  }
  requirement.limit = *limit;
  return requirement;
}

std::string Requirement::text() const {
  return fmt::format("{}{}{}{}", column->name, at_most ? "<" : ">", strict ? "" : "=", csv_number(limit));
}

bool Requirement::met_by(const Figures& figures) const {
  const Figure value = figures[column];
  if (!value || figures.lower_bound(column)) return false;
  return *value == limit ? !strict : (*value < limit) == at_most;
}

double Requirement::shortfall(const Figures& figures) const {
  if (met_by(figures)) return 0;
  const Figure value = figures[column];
  // With no figure to compare, the fewer keys that were left the nearer.
  if (!value || figures.lower_bound(column)) return 1e12 * (1 + figures.value("stale_keys_share"));
  return std::abs(*value - limit) / (limit > 0 ? limit : 1);
}

std::string Requirement::show(const Figures& figures) const {
  if (const Figure bound = figures.lower_bound(column)) return "> " + show_figure(column->unit, *bound);
  const Figure value = figures[column];
  return value ? show_figure(column->unit, *value) : "-";
}

}  // namespace ttlsim
