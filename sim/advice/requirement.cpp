#include "advice/requirement.hpp"

#include "core/csv.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace ttlsim {
namespace {

bool is_lower_bound(const std::string& column, const Figures& figures) {
  return (column == "residency_mean_s" || column == "residency_max_s") &&
         figures.value("residency_max_censored") > 0;
}

bool is_share(const std::string& column) { return column.ends_with("_share") || column.ends_with("_ratio"); }

std::optional<double> read_limit(const std::string& column, std::string_view text) {
  if (is_share(column)) return parse_share(text);
  if (column.ends_with("_s")) return parse_seconds(text);
  if (column.find("bytes") != std::string::npos) return parse_bytes(text);
  const auto quantity = parse_quantity(text);
  const bool plain =
      quantity && (quantity->unit.empty() || (quantity->unit == "ms" && column.ends_with("_ms")));
  return plain ? std::optional{quantity->number} : std::nullopt;
}

}  // namespace

Requirement Requirement::parse(const std::string& text) {
  const std::size_t sign = text.find_first_of("<>");
  if (sign == std::string::npos)
    refuse("--require {}: write a column, <= or >=, and a value, in quotes: 'stale_bytes_share<=0.05'",
           quote(text));
  Requirement requirement{lower(trim(std::string_view{text}.substr(0, sign))), text[sign] == '<',
                          text[sign + 1] != '='};
  if (find_named(summary_columns(), requirement.column) == nullptr) {
    refuse("--require: {} is not a column of summary.csv; {}", quote(requirement.column),
           suggest(requirement.column, names_of(summary_columns())));
  }
  const auto limit = read_limit(requirement.column, text.substr(sign + (requirement.strict ? 1 : 2)));
  if (!limit || *limit < 0 || (is_share(requirement.column) && *limit > 1)) {
    refuse("--require {}: the value must be {}", quote(text),
           is_share(requirement.column) ? "a share from 0 to 1, like 0.05 or 5%"
                                        : "a number from 0, in the column's unit");
  }
  requirement.limit = *limit;
  return requirement;
}

std::string Requirement::text() const {
  return column + (at_most ? "<" : ">") + (strict ? "" : "=") + csv_number(limit);
}

bool Requirement::met_by(const Figures& figures) const {
  const Figure value = figures[column];
  if (!value || is_lower_bound(column, figures)) return false;
  return *value == limit ? !strict : (*value < limit) == at_most;
}

double Requirement::shortfall(const Figures& figures) const {
  if (met_by(figures)) return 0;
  const Figure value = figures[column];
  // With no figure to compare, the fewer keys that were left the nearer.
  if (!value || is_lower_bound(column, figures)) return 1e12 * (1 + figures.value("stale_keys_share"));
  return std::abs(*value - limit) / (limit > 0 ? limit : 1);
}

std::string Requirement::show(const Figures& figures) const {
  const Figure value = figures[column];
  const Figure longest = figures["residency_max_s"];
  if (!value) return column.starts_with("residency") && longest ? "> " + show_seconds(*longest) : "-";
  if (is_share(column)) return show_share(*value);
  if (column.ends_with("_s")) return (is_lower_bound(column, figures) ? "> " : "") + show_seconds(*value);
  return column.find("bytes") != std::string::npos ? show_bytes(*value) : show_count(*value);
}

}  // namespace ttlsim
