#include "real/import/family_groups.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>
#include <set>

#include "core/units.hpp"
#include "real/import/flow_sizes.hpp"
#include "real/import/model_run.hpp"
#include "real/import/rounding.hpp"
#include "real/import/value_fit.hpp"

namespace ttlsim {
namespace {

using Shares = std::vector<std::pair<double, Distribution>>;

Distribution rounded_ttl(Distribution ttl) {
  for (double* seconds : {&ttl.a, &ttl.b}) *seconds = *seconds > 0 ? round_seconds(*seconds) : 0;
  return ttl;
}

/// A time from now. A backup does not keep deadlines that are centuries away apart.
std::string show_ahead(double seconds) {
  return seconds < to_seconds(kLongestRun) ? show_seconds(seconds) : "more than 10 years";
}

class GroupMaker {
 public:
  GroupMaker(const FamilyFit& family, const std::string& name, const GroupSetting& setting)
      : family_{family}, profile_{family.profile}, name_{name}, setting_{setting} {}

  FamilyGroups make() && {
    for (const SizedFlows& sized : flows_by_size(profile_, family_.lifetimes.flows)) add_flows(sized);
    std::vector<Stretch> batches = family_.lifetimes.batches;
    if (!batches.empty() && ends_this_minute(batches.back())) {
      add_aligned(batches.back());
      batches.pop_back();
    } else if (!batches.empty() && is_being_written(batches.back())) {
      add_renewed(batches.back());
      batches.pop_back();
    }
    if (!batches.empty()) add_batches(batches);
    if (profile_.lasting.keys > 0) add_lasting();
    if (family_.curve.smoothed) warn("its keys fall due at an uneven rate, which the scenario averages out");
    if (family_.backlog && !made_.cyclic) {
      warn(fmt::format(
          "its {} stale keys are more than its present writes explain, so the scenario lacks them",
          show_count(profile_.deadlines.stale().keys)));
    }
    return std::move(made_);
  }

 private:
  void warn(const std::string& text) { made_.warnings.push_back(profile_.name + ": " + text + "."); }

  /// The first group takes the family's name, and any other adds what sets it apart.
  void add(Group group, const std::string& kind, const std::vector<KeyFacts>& examples, double bytes_each) {
    group.name = made_.groups.empty() ? name_ : name_ + "-" + kind;
    if (profile_.name != name_ && !profile_.is_remainder) group.family = profile_.name;
    group.db = profile_.db;
    group.hash_tags = profile_.hash_tags;
    fit_values(group, examples, bytes_each, setting_.layout);
    made_.groups.push_back(std::move(group));
  }

  void add_flows(const SizedFlows& sized) {
    Shares ttls;
    double rate = 0;
    double live = 0;
    for (const Flow& flow : sized.flows) {
      ttls.emplace_back(flow.rate, rounded_ttl(flow.ttl));
      rate += profile_.weight * flow.rate;
      live += profile_.weight * flow.live();
    }
    Group group = steady_group(rate, mix_of(ttls));
    const bool renews = family_.revisits && family_.revisits->renews;
    if (renews) group.ttl.base = {Distribution::Form::Fixed, round_seconds(sized.flows.back().horizon)};
    if (family_.revisits) {
      const Population population{*family_.revisits, rate, live,
                                  renews ? sized.flows.back().horizon : live / rate};
      read_on_misses(group, population.keys(), population.reads());
      group.zipf = family_.revisits->zipf;
      group.refresh_on_hit = renews;
    }
    // Only as many keys as fit are worth loading.
    if (setting_.turnover && live > 3 * rate * *setting_.turnover) {
      group.preload_steady = false;
      group.preload = preloaded_group(rate * *setting_.turnover, {}).preload;
    }
    add(std::move(group), "ttl-" + std::to_string(made_.groups.size() + 1),
        profile_.examples_due(sized.from, sized.flows.back().horizon), sized.bytes_each);
    if (!renews && std::ranges::any_of(sized.flows, &Flow::prolonged)) {
      made_.assumptions.push_back(fmt::format(
          "More keys of {} fall due later than now, so their TTLs are renewed or the traffic varies. "
          "The group has today's rate of expiry, and its `ttl` is their mean lifetime.",
          profile_.name));
    }
  }

  static void read_on_misses(Group& group, double keys, double reads) {
    group.keys = static_cast<std::uint64_t>(std::ceil(to_figures(keys, 4)));
    group.writes.clear();
    group.reads = steady_rate(reads);
    group.set_on_miss = true;
  }

  /// Chance seldom puts a batch on the very next whole minute, and rate limiters always do.
  bool ends_this_minute(const Stretch& batch) const {
    const auto [from, to] = span_of(batch);
    if (!setting_.unix_seconds || to - from > 1 || to > kLimiterWindow - 2) return false;
    return std::abs(std::remainder(*setting_.unix_seconds + to, kLimiterWindow)) < 1;
  }

  void add_aligned(const Stretch& batch) {
    const double rate = profile_.weight * batch.keys / (kLimiterWindow - span_of(batch).second);
    Group group = steady_group(rate, {Distribution::Form::Align, kLimiterWindow});
    group.preload_steady = false;
    add(std::move(group), "minute", profile_.examples_due(batch.from, batch.to),
        profile_.deadlines.between(batch.from, batch.to).bytes_each());
    made_.cyclic = true;
    warn(
        "its keys fall due at the end of this minute, and are taken to do so every minute. The backup shows "
        "one moment of that cycle, and the model its mean");
  }

  /// Whether the newest keys have just got a round TTL.
  bool is_being_written(const Stretch& batch) const {
    const double unit = batch.to < 120 ? 5 : 60;
    const double early = std::round(batch.to / unit) * unit - batch.to;
    const double slack = setting_.uncertainty + 0.05;
    const auto [from, to] = span_of(batch);
    return batch.to == profile_.deadlines.last() && to - from > 1 && early > -slack &&
           early < slack + std::min(5 * (to - from) / batch.keys, unit / 10);
  }

  void add_renewed(const Stretch& batch) {
    constexpr double kRenewalsInTtl = 12;
    const double keys = profile_.weight * batch.keys;
    Group group =
        steady_group(kRenewalsInTtl * keys / batch.to, {Distribution::Form::Fixed, round_seconds(batch.to)});
    group.keys = preloaded_group(keys, {}).preload;
    add(std::move(group), "renewed", profile_.examples_due(batch.from, batch.to),
        profile_.deadlines.between(batch.from, batch.to).bytes_each());
    made_.renewed = {keys, keys * profile_.deadlines.between(batch.from, batch.to).bytes_each()};
    made_.assumptions.push_back(fmt::format(
        "{} keys of {} are being written, and none falls due for {}. They are taken to be renewed in time.",
        show_count(keys), profile_.name, show_ahead(batch.from)));
  }

  /// Far from now the counts are coarse, and the examples have exact deadlines.
  std::pair<double, double> span_of(const Stretch& batch) const {
    if (batch.width() > 0.1 * batch.from) return {batch.from, batch.to};
    std::vector<double> due;
    for (const KeyFacts& key : profile_.examples_due(batch.from, batch.to))
      due.push_back(std::clamp(static_cast<double>(key.deadline.value_or(0)) / 1000, batch.from, batch.to));
    std::ranges::sort(due);
    const std::size_t strays = due.size() / 50;
    return {due[strays], due[due.size() - 1 - strays]};
  }

  void add_batches(const std::vector<Stretch>& batches) {
    using enum Distribution::Form;
    const Distribution after_any_run{Fixed, round_seconds(std::numeric_limits<double>::max())};
    Shares ttls;
    Tally all;
    for (const Stretch& batch : batches) {
      const auto [from, to] = span_of(batch);
      const Tally size = Tally{1, profile_.deadlines.between(batch.from, batch.to).bytes_each()} *
                         (profile_.weight * batch.keys);
      all += size;
      const HeavyBatch heavy{"", ttls.size(), from, to, size};
      Distribution ttl = rounded_ttl({Uniform, from, to});
      if (heavy.is_heavy(setting_.server_bytes, setting_.expiry_rate)) {
        made_.heavy_batches.push_back(heavy);
        ttl = after_any_run;
      } else if (from >= to_seconds(kLongestRun)) {
        ttl = after_any_run;
      } else if (to - from < 0.1 * from) {
        ttl = {to - from < 1 ? At : Uniform, std::floor(from), std::ceil(to)};
      }
      ttls.emplace_back(batch.keys, ttl);
    }
    add(preloaded_group(all.keys, mix_of(ttls)), "batch",
        profile_.examples_due(batches.front().from, batches.back().to), all.bytes_each());
    for (HeavyBatch& heavy : made_.heavy_batches) heavy.group = made_.groups.back().name;

    const double first = batches.front().from;
    if (first >= to_seconds(kLongestRun)) {
      made_.assumptions.push_back(
          fmt::format("{} keys of {} fall due in more than 10 years, so they never expire in the scenario.",
                      show_count(all.keys), profile_.name));
    } else if (made_.heavy_batches.empty()) {
      made_.assumptions.push_back(fmt::format(
          "{} keys of {} start to fall due in {}. They are loaded at the start, and are not written again.",
          show_count(all.keys), profile_.name, show_seconds(first)));
    }
  }

  void add_lasting() {
    Group group = preloaded_group(profile_.weight * profile_.lasting.keys, {});
    if (setting_.turnover && setting_.evicts_lasting_keys) {
      // They would be gone if nothing used them.
      constexpr double kUsesInTurnover = 5;
      const auto keys = static_cast<double>(group.preload);
      read_on_misses(group, keys, kUsesInTurnover * keys / *setting_.turnover);
      group.keys = group.preload;
    }
    add(std::move(group), "no-ttl", profile_.lasting_examples(), profile_.lasting.bytes_each());
  }

  const FamilyFit& family_;
  const Profile& profile_;
  const std::string& name_;
  const GroupSetting& setting_;
  FamilyGroups made_;
};

std::string name_words(const std::string& family) {
  constexpr std::size_t kLongest = 24;
  std::string name;
  for (const char letter : family) {
    const auto byte = static_cast<unsigned char>(letter);
    // Letters outside ASCII are kept, and are not cut in the middle.
    if (name.size() >= kLongest && (byte & 0xC0U) != 0x80) break;
    if (std::isalnum(byte) != 0 || byte >= 0x80) {
      name += letter;
    } else if (!name.empty() && !name.ends_with('_')) {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name.empty() ? "other" : name;
}

}  // namespace

FamilyGroups groups_of(const FamilyFit& family, const std::string& name, const GroupSetting& setting) {
  return GroupMaker{family, name, setting}.make();
}

std::vector<std::string> group_names(const std::vector<FamilyFit>& families) {
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (const FamilyFit& family : families) {
    const std::string words = name_words(family.profile.name);
    std::string name = taken.contains(words) && family.profile.db > 0
                           ? fmt::format("{}_db{}", words, family.profile.db)
                           : words;
    for (int count = 2; !taken.insert(name).second; ++count) name = fmt::format("{}_{}", words, count);
    names.push_back(name);
  }
  return names;
}

}  // namespace ttlsim
