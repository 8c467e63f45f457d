#include "real/inspection/census_sheets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "core/csv.hpp"
#include "real/census/names/name_parts.hpp"
#include "real/inspection/family_columns.hpp"

namespace ttlsim {
namespace {

std::string label_of(const Family& family) { return fmt::format("{},{}", family.db, csv_text(family.name)); }

std::string millis_as_seconds(Millis millis) {
  return fmt::format("{:.3f}", static_cast<double>(millis) / 1000);
}

std::string span_row(const Family& family, Millis from, Millis to, Amount amount) {
  return fmt::format("{},{},{},{},{}\n", label_of(family), millis_as_seconds(from), millis_as_seconds(to),
                     amount.keys, amount.bytes);
}

constexpr const char* kSpanHeader = "db,family,from_s,to_s,keys,bytes\n";

}  // namespace

std::string type_name(std::optional<ValueType> type) {
  return type ? std::string{name_of(*type)} : "unknown";
}

std::string families_csv(const Census& census) {
  std::string text = "db,family,type";
  for (const FamilyColumn& column : family_columns()) {
    text += column.lists_bounds ? fmt::format(",{0},{0}_low,{0}_high", column.name)
                                : fmt::format(",{}", column.name);
  }
  text += "\n";
  for (const Family& family : census.families) {
    text += label_of(family) + "," + type_name(family.main_type());
    for (const FamilyColumn& column : family_columns()) {
      const std::optional<Bounded> figure = column.of(family, census);
      const auto cell = [&](double Bounded::* part) {
        return "," + (figure ? csv_number(*figure.*part) : "");
      };
      text += cell(&Bounded::best) + (column.lists_bounds ? cell(&Bounded::low) + cell(&Bounded::high) : "");
    }
    text += "\n";
  }
  return text;
}

std::string deadlines_csv(const Census& census) {
  constexpr Millis kNarrowest = 100;
  std::string text = kSpanHeader;
  if (!census.instant) return text;
  for (const Family& family : census.families) {
    for (auto bin = family.deadlines.begin(); bin != family.deadlines.end();) {
      DeadlineBin merged = *bin;
      const Millis limit = merged.from + std::max(kNarrowest, std::abs(merged.from) / 16);
      for (++bin; bin != family.deadlines.end() && bin->to <= limit && (bin->from < 0) == (merged.from < 0);
           ++bin) {
        merged.to = bin->to;
        merged.amount += bin->amount;
      }
      // The last bin holds all that lies beyond it too.
      if (bin == family.deadlines.end()) merged.to = std::max(merged.to, family.latest_deadline.value_or(0));
      text += span_row(family, merged.from, merged.to, merged.amount);
    }
  }
  return text;
}

std::string mass_expiries_csv(const Census& census) {
  std::string text = kSpanHeader;
  for (const Family& family : census.families) {
    for (const auto& [from, to, amount] : family.mass_expiries) text += span_row(family, from, to, amount);
  }
  return text;
}

std::string nodes_csv(const ClusterCensus& cluster) {
  std::string text = "file,unix_s,keys,bytes,stale_keys,stale_bytes,no_ttl_keys,no_ttl_bytes\n";
  for (const NodeSummary& node : cluster.nodes) {
    text +=
        fmt::format("{},{},{},{},{},{},{}\n", csv_text(visible(node.path)),
                    node.taken_at ? std::to_string(*node.taken_at / 1000) : "", node.all.keys, node.all.bytes,
                    node.stale ? fmt::format("{},{}", node.stale->keys, node.stale->bytes) : ",",
                    node.without_ttl.keys, node.without_ttl.bytes);
  }
  return text;
}

std::string largest_keys_csv(const Census& census) {
  std::string text = "db,family,key,type,bytes,ttl_s\n";
  for (const Family& family : census.families) {
    for (const auto& [name, facts] : family.largest) {
      text += fmt::format("{},{},{},{},{}\n", label_of(family), csv_text(visible(name)),
                          type_name(facts.type), facts.bytes,
                          facts.deadline && census.instant ? millis_as_seconds(*facts.deadline) : "");
    }
  }
  return text;
}

}  // namespace ttlsim
