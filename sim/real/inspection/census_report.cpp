#include "real/inspection/census_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "core/text.hpp"
#include "core/units.hpp"
#include "real/census/names/name_parts.hpp"
#include "real/inspection/census_answer.hpp"
#include "real/inspection/census_sheets.hpp"
#include "real/inspection/census_wording.hpp"
#include "study/report/terminal.hpp"

namespace ttlsim {
namespace {

using namespace census_wording;
using TextRows = std::vector<std::vector<std::string>>;

constexpr std::size_t kMostLines = 25;
constexpr std::size_t kMostDatabasesListed = 3;

std::vector<std::string> family_line(std::string title, const Family& family, const Census& census) {
  const auto residency = [&](double share) {
    const std::optional<double> seconds = family.seconds_late(share);
    return seconds ? show_seconds(*seconds) : "-";
  };
  const std::string estimated = family.unsized_keys > 0 ? "~ " : "";
  std::vector<std::string> line{std::move(title), type_name(family.main_type()), count_of(family.all.keys),
                                estimated + bytes_of(family.all.bytes)};
  if (census.tells_staleness()) {
    line.insert(line.end(), {count_of(family.stale().keys), bytes_of(family.stale_bytes()), residency(0.5),
                             residency(1)});
  }
  line.insert(line.end(),
              {count_of(family.without_ttl().keys), bytes_of(family.largest.front().facts.bytes)});
  return line;
}

std::string families_table(const Census& census, std::span<const Listed> families) {
  TextRows table{{"", "", "", ""}, {"Family", "type", "keys", "memory"}};
  if (census.tells_staleness()) {
    table[0].insert(table[0].end(), {"stale", "stale", "median", "most"});
    table[1].insert(table[1].end(), {"keys", "memory", "overdue", "overdue"});
  }
  table[0].insert(table[0].end(), {"keys with", "largest"});
  table[1].insert(table[1].end(), {"no TTL", "key"});
  const std::size_t shown = families.size() > kMostLines + 1 ? kMostLines : families.size();
  Family others;
  for (const Listed& family : families.subspan(shown)) others.absorb(family.keys);
  for (const auto& [title, keys] : families.first(shown)) table.push_back(family_line(title, keys, census));
  const auto add_sum = [&](std::string title, const Family& sum) {
    table.push_back(family_line(std::move(title), sum, census));
    table.back()[1].clear();
  };
  if (shown < families.size()) add_sum(fmt::format("{} more (--csv)", families.size() - shown), others);
  if (families.size() > 1) add_sum("All", census.total());
  return aligned(table, 2);
}

std::string nodes_table(const ClusterCensus& cluster) {
  std::vector<const NodeSummary*> nodes;
  nodes.reserve(cluster.nodes.size());
  for (const NodeSummary& node : cluster.nodes) nodes.push_back(&node);
  std::ranges::stable_sort(nodes, std::greater{},
                           [](const NodeSummary* node) { return node->stale.value_or(Amount{}).bytes; });
  TextRows table{{"Node", "backup taken", "keys", "memory", "stale memory", "share"}};
  for (const NodeSummary* node : std::span{nodes}.first(std::min(nodes.size(), kMostLines))) {
    const std::optional<Amount>& stale = node->stale;
    table.push_back({node->file, node->taken_at ? date_of(*node->taken_at) : "-", count_of(node->all.keys),
                     bytes_of(node->all.bytes), stale ? bytes_of(stale->bytes) : "-",
                     stale ? share_of(stale->bytes, node->all.bytes) : "-"});
  }
  return "\n" + aligned(table, 2) +
         (nodes.size() > kMostLines ? fmt::format("and {} more (--out)\n", nodes.size() - kMostLines) : "");
}

std::string suggested_import(const NodeSummary& node, const std::vector<NamedGlob>& given) {
  std::string command = "ttlsim import --rdb " + shell_word(node.path);
  for (const auto& [name, glob] : given)
    command += " --family " + shell_word(name == glob ? glob : fmt::format("{}={}", name, glob));
  return fmt::format(
      "\nTo find a change that reduces stale memory, make a scenario from the worst node:\n  {} > "
      "node.json\n",
      printable(command));
}

std::string fields_table(const Census& census, std::span<const Listed> families) {
  TextRows table{{"Hash fields with a TTL", "hashes", "fields", "stale fields", "stale memory"}};
  for (const auto& [title, keys] : families) {
    const FieldCounts& fields = keys.fields;
    if (fields.hashes == 0 || table.size() > kMostLines || !census.tells_staleness()) continue;
    table.push_back({title, count_of(fields.hashes), count_of(fields.fields), count_of(fields.stale),
                     bytes_of(fields.stale_bytes)});
  }
  return table.size() > 1 ? "\n" + aligned(table, 1) : "";
}

std::string mass_expiries_table(const Census& census, std::span<const Listed> families) {
  if (!census.instant) return "";
  std::vector<std::pair<const MassExpiry*, const Listed*>> all;
  for (const Listed& family : families) {
    for (const MassExpiry& mass : family.keys.mass_expiries) all.emplace_back(&mass, &family);
  }
  if (all.empty()) return "\nNo mass expiry is ahead.\n";
  std::ranges::stable_sort(all, {}, [](const auto& entry) { return entry.first->from; });
  TextRows table{{"Mass expiries ahead", "at", "in", "keys", "memory", "within"}};
  for (const auto& [mass, family] : std::span{all}.first(std::min(all.size(), kMostLines))) {
    table.push_back({family->title, date_of(census.instant->unix_ms + mass->from),
                     census_wording::seconds_of(mass->from), count_of(mass->amount.keys),
                     bytes_of(mass->amount.bytes), census_wording::seconds_of(mass->to - mass->from)});
  }
  return "\n" + aligned(table, 2) +
         (all.size() > kMostLines ? fmt::format("and {} more (--out)\n", all.size() - kMostLines) : "") +
         "These keys expire together unless their TTLs are renewed first.\n";
}

std::string largest_keys_table(const Census& census, std::span<const Listed> families) {
  TextRows table{{"Largest keys", "type", "memory", "TTL left"}};
  for (const auto& [title, keys] : families.first(std::min(families.size(), kMostLines))) {
    table.push_back({title});
    for (const auto& [name, facts] : keys.largest) {
      std::string left = facts.deadline ? "unknown" : "no TTL";
      if (facts.deadline && census.instant)
        left = *facts.deadline < 0 ? "stale" : census_wording::seconds_of(*facts.deadline);
      table.push_back({"  " + visible(name), type_name(facts.type), bytes_of(facts.bytes), left});
    }
  }
  return "\n" + aligned(table, 2);
}

}  // namespace

std::string census_report(const ClusterCensus& cluster, const std::vector<NamedGlob>& given,
                          bool with_names) {
  const Census& census = cluster.all;
  std::string text = wrapped(census_answer(cluster), 0);
  if (cluster.has_several() && !census.families.empty())
    text += suggested_import(cluster.worst(), given) + nodes_table(cluster);
  if (!census.families.empty()) {
    const std::vector<Listed> families = listed_families(census, kMostDatabasesListed);
    text += "\n" + families_table(census, families) + fields_table(census, families) +
            mass_expiries_table(census, families);
    if (with_names) text += largest_keys_table(census, families);
  }
  return text + "\n" + wrapped(join(census_background(cluster), " "), 0);
}

}  // namespace ttlsim
