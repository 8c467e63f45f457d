#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/units.hpp"
#include "policies/common_settings.hpp"
#include "real/import/keys_fit.hpp"
#include "real/import/report_parts.hpp"
#include "study/report/terminal.hpp"

namespace ttlsim {
namespace {

std::string imported_families_table(const KeysFit& fit, const Evidence& evidence) {
  const std::string& source = evidence.source;
  ReportRows rows{
      {"", "", evidence.sees_stale ? "keys" : "live keys", "", "stale keys", "", "stale memory", ""},
      {"  family", "group", source, "model", source, "model", source, "model"}};
  const auto add_row = [&](const std::string& family, const std::string& group, const SeenKeys& seen,
                           auto modelled) {
    const double stale = modelled(&KeyFigures::stale_keys_mean);
    rows.push_back({"  " + family, group, show_count(seen.all.keys),
                    show_count(modelled(&KeyFigures::keys_mean) - (evidence.sees_stale ? 0 : stale)),
                    evidence.sees_stale ? show_count(seen.stale.keys) : "-", show_count(stale),
                    evidence.sees_stale ? show_bytes(seen.stale.bytes) : "-",
                    show_bytes(modelled(&KeyFigures::stale_bytes_mean))});
  };
  for (std::size_t i = 0; i < fit.families.size(); ++i)
    add_row(fit.pattern(i), fit.names[i], SeenKeys{} += fit.families[i].profile,
            [&](auto figure) { return fit.modelled(i, figure); });
  add_row("(all)", "", fit.seen(), [&](auto figure) { return fit.run->results.total.*figure; });
  return aligned(rows, 2);
}

std::string keys_verdict(const KeysFit& fit, const Evidence& evidence, const Doubts& doubts) {
  const ModelRun& run = *fit.run;
  const std::string bytes = show_bytes(run.results.total.stale_bytes_mean);
  const std::string share = show_share(run.stale_share());
  std::string text = fmt::format("{}, modelled by {}. ", evidence.server, evidence.model->name);
  if (evidence.sees_stale) {
    text += fmt::format("The backup holds {} of stale keys, and the model {} ({} of its memory).",
                        show_bytes(fit.seen().stale.bytes), bytes, share);
  } else {
    text += fmt::format(
        "The model holds {} of stale keys ({} of its memory). The size of the {} leaves an "
        "error of about {} in that figure.",
        bytes, share, evidence.source, show_share(fit.sampling_error()));
  }
  const std::string warning = doubts_warning(doubts);
  if (warning.empty() && run.stale_share() >= 0.02)
    text += " `ttlsim tune` finds the cheapest way to free it.";
  return wrapped(text, 0) + warning;
}

KeyMemory key_memory(const KeysFit& fit, const Evidence& evidence) {
  const SeenKeys seen = fit.seen();
  return {.live = seen.all.bytes - seen.stale.bytes - seen.lasting.bytes,
          .stale = evidence.sees_stale ? seen.stale.bytes : fit.run->results.total.stale_bytes_mean,
          .lasting = seen.lasting.bytes,
          .tables = fit.run->table_bytes(),
          .stale_was_counted = evidence.sees_stale};
}

std::vector<std::string> keys_assumptions(const KeysFit& fit, const Evidence& evidence,
                                          const KnownServer& server, const std::optional<Observation>& info) {
  std::vector<std::string> points{server.assumed_settings()};
  if (const Settings& settings = server.policy.settings; settings[setting::kScanRate] > 0) {
    points.push_back(fmt::format(
        "A background SCAN makes {} calls a second, as cmdstat_scan in INFO shows. It is taken to scan "
        "database {} with COUNT {}, because that explains the backup. Edit settings.scan_db and "
        "settings.scan_count if it differs.",
        settings[setting::kScanRate], settings[setting::kScanDb], settings[setting::kScanCount]));
  }
  if (fit.evicting) {
    points.emplace_back(
        "The server is full, and evicts. Each family is written at the rate of its newest keys, and is not "
        "read.");
  } else if (info && info->eviction_rate > 0 && server.evicts_at(info->used_bytes)) {
    points.emplace_back(
        "The server is full, but the scenario writes only the keys that live to expire. On the server, "
        "memory "
        "that a change frees will fill with keys that are now evicted.");
  } else if (!evidence.sees_stale) {
    points.emplace_back(
        "No request reads a stale key. If reads do, as in a busy cache, less memory is stale.");
  }
  if (!evidence.counts_keys && evidence.slots) {
    points.push_back(
        fmt::format("The node owns {} slots. Edit settings.cluster_slots if it differs.", *evidence.slots));
  }
  for (std::size_t i = 0; i < fit.families.size(); ++i) {
    points.insert(points.end(), fit.groups[i].assumptions.begin(), fit.groups[i].assumptions.end());
    if (!fit.families[i].revisits) continue;
    points.push_back(fmt::format(
        "Requests {} of {}. The group's `keys` and `reads` were chosen to have that effect, and are not "
        "measurements.",
        fit.families[i].revisits->renews ? "renew the TTLs" : "remove some of the stale keys",
        fit.pattern(i)));
  }
  return points;
}

/// What the scenario does with a family's heavy batches; empty if it has none.
std::string batches_remark(const KeysFit& fit, std::size_t family, const std::vector<HeavyBatch>& scheduled) {
  const std::vector<HeavyBatch>& own = fit.groups[family].heavy_batches;
  if (own.empty()) return "";
  const HeavyBatch* largest = nullptr;
  for (const HeavyBatch& batch : scheduled) {
    if (batch.group == own.front().group && (largest == nullptr || batch.size.bytes > largest->size.bytes))
      largest = &batch;
  }
  if (largest == nullptr) return "";
  const bool together = largest->to - largest->from < 0.1 * largest->from;
  const bool moved = std::abs(largest->simulated_from - largest->from) >= 1;
  return fmt::format("{}: {} keys fall due {}{}. The run includes that{}.", fit.pattern(family),
                     show_count(largest->size.keys),
                     together ? "together, in " + show_seconds(largest->from)
                              : fmt::format("between {} and {} from now", show_seconds(largest->from),
                                            show_seconds(largest->to)),
                     own.size() > 1 ? fmt::format(", in the largest of {} batches", own.size()) : "",
                     moved ? fmt::format(", at {}, after it has measured the steady state",
                                         show_seconds(largest->simulated_from))
                           : "");
}

}  // namespace

std::string keys_report(const KeysFit& fit, const Evidence& evidence, const KnownServer& server,
                        const std::optional<Observation>& info, const std::vector<HeavyBatch>& batches,
                        const Doubts& doubts) {
  std::string text = keys_verdict(fit, evidence, doubts) + "\n" + imported_families_table(fit, evidence);
  if (info) {
    text += "\n" + aligned(info_beside_model(*info, *fit.run), 1) + "\n" +
            memory_split(*info, key_memory(fit, evidence));
  }
  std::vector<std::string> unsteady;
  for (std::size_t i = 0; i < fit.groups.size(); ++i) {
    unsteady.push_back(batches_remark(fit, i, batches));
    unsteady.insert(unsteady.end(), fit.groups[i].warnings.begin(), fit.groups[i].warnings.end());
  }
  return text + listed("Families that are not in a steady state:", unsteady) + group_doubts(doubts) +
         listed("Assumptions:", keys_assumptions(fit, evidence, server, info)) + scale_remark(*fit.run);
}

}  // namespace ttlsim
