#include "advice/search.hpp"

#include <array>
#include <cmath>
#include <ranges>

#include "core/error.hpp"
#include "core/text.hpp"
#include "study/parallel.hpp"
#include "study/size.hpp"

namespace ttlsim {
namespace {

/// What the trials so far tell of one ladder.
///
/// The search assumes that more work helps a requirement that fails at the gentlest configuration, the
/// *foot*. One that holds there, such as a limit on CPU, can only be lost by climbing. Latency is the
/// exception: a higher effort lengthens pauses, a higher hz shortens them again, and a faster SCAN only adds
/// to them.
struct Bracket {
  /// The rung that is sought, if there is one, is from `low` on and below `high`.
  std::size_t low = 0;
  std::size_t high = 0;
  /// The rungs below this leave too many stale keys, and so would the same ones at a lower effort.
  std::size_t too_weak = 0;

  Bracket(std::span<const Trial* const> rungs, const Trial& foot, Ladder::Kind kind, std::size_t known_weak,
          double ceiling)
      : low{known_weak}, high{known_weak}, too_weak{known_weak} {
    for (; high < rungs.size(); ++high) {
      const Trial* trial = rungs[high];
      if (trial == nullptr) continue;
      bool weak = trial->capacity_harm.has_value();
      bool stalls = trial->latency_harm && kind == Ladder::Kind::Settings;
      for (std::size_t i = 0; i < foot.findings.size(); ++i) {
        if (trial->findings[i].outcome == Outcome::Met) continue;
        const bool fails_at_foot = foot.findings[i].outcome != Outcome::Met;
        if (is_on_latency(foot.findings[i].bound)) {
          stalls = stalls || kind == Ladder::Kind::Settings;
        } else {
          weak = weak || fails_at_foot;
        }
      }
      if (weak) too_weak = high + 1;
      if (!(weak || stalls || trial->unconfirmed) || trial->cpu() >= ceiling) break;
      low = high + 1;
    }
  }
};

/// Whether two ladders differ only in their effort.
bool are_kin(const Ladder& one, const Ladder& other) {
  return one.kind == Ladder::Kind::Settings && other.kind == Ladder::Kind::Settings &&
         one.rungs.size() == other.rungs.size() && one.rungs.front().move == other.rungs.front().move;
}

/// Whether the mean of these runs is at least three standard deviations inside a requirement's limit.
bool has_margin(std::span<const Trial> runs, std::size_t requirement) {
  constexpr double kDeviations = 3;
  const auto count = static_cast<double>(runs.size());
  const Bound& bound = runs.front().findings[requirement].bound;
  const auto room = [&](const Trial& run) {
    return std::abs(bound.limit - run.findings[requirement].value.value());
  };
  double mean = 0;
  for (const Trial& run : runs) mean += room(run) / count;
  double variance = 0;
  for (const Trial& run : runs) variance += std::pow(room(run) - mean, 2) / (count - 1);
  return mean >= kDeviations * std::sqrt(variance);
}

void check_full_size(const Requirement& requirement, const Scenario& scenario) {
  try {
    check_size_at(1, scenario, scenario.policies.front());
  } catch (const InputError&) {
    refuse(
        "--require {}: a scaled run understates a worst case, and the full size is too large to run here; "
        "limit a percentile of the whole run instead, like wait_p99_ms or residency_p99_s",
        quote(requirement.bound().text));
  }
}

}  // namespace

Search::Search(TrialRunner& runner, const Trial& today, std::int64_t scale, std::size_t jobs)
    : runner_{runner}, scale_{scale}, jobs_{jobs}, trials_{runner.run(today, scale)} {
  runner_.expect(2 + kFreshSeeds);
}

void Search::screen(std::vector<Trial> round) {
  const Trial& today = trials_.front();
  in_parallel(round.size(), jobs_, [&](std::size_t i, const std::atomic<bool>& /*stop*/) {
    // A change shortens residency, so a scale that is too large for today's is not worth trying.
    round[i] = runner_.run(round[i], round[i].point == today.point ? today.scale() : scale_);
  });
  trials_.insert(trials_.end(), round.begin(), round.end());
}

Trial Search::enlarged(const Trial& screened, std::size_t replicate) {
  if (screened.scale() == 1 && replicate == 1) return screened;
  const std::int64_t scale = replicate == 1 ? screened.scale() / 2 : screened.scale();
  Trial trial = runner_.run(screened, scale, TrialRunner::Stage::Confirmation, replicate);
  Scenario scenario = trial.change.applied_to(trial.point->scenario);
  scenario.scale = kAutoScale;
  for (const Requirement& requirement : runner_.requirements()) {
    if (!requirement.needs_full_size(scenario, scenario.policies.front(), *trial.results)) continue;
    check_full_size(requirement, scenario);
    return runner_.run(trial, 1, TrialRunner::Stage::Confirmation, replicate);
  }
  return trial;
}

Trial Search::checked_on_fresh_seeds(Trial trial) {
  if (!trial.passes()) return trial;
  std::array<Trial, kFreshSeeds> fresh;
  std::atomic<bool> failed = false;
  in_parallel(fresh.size(), jobs_, [&](std::size_t i, const std::atomic<bool>& /*stop*/) {
    if (failed) return;
    fresh[i] = enlarged(trial, i + 2);
    if (!fresh[i].passes()) failed = true;
  });
  if (failed) trial.unconfirmed = "it does not hold on every seed";
  for (std::size_t i = 0; i < trial.findings.size() && !trial.unconfirmed; ++i) {
    if (!has_margin(fresh, i))
      trial.unconfirmed = fmt::format("it meets {} too narrowly to be safe on other seeds",
                                      printable(trial.findings[i].bound.text));
  }
  return trial;
}

Trial* Search::find(const Point& point, const Change& change) {
  const auto found = std::ranges::find_if(
      trials_, [&](const Trial& trial) { return trial.point == point && trial.change == change; });
  return found == trials_.end() ? nullptr : &*found;
}

const Trial& Search::screened(const Point& point, const Change& change) {
  if (const Trial* known = find(point, change)) return *known;
  runner_.expect(1);
  screen({{point, change}});
  return trials_.back();
}

Trial* Search::cheapest_passing(const Point& point, const std::vector<Ladder>& ladders) {
  Trial* best = nullptr;
  for (const Ladder& ladder : ladders) {
    for (const Change& rung : ladder.rungs) {
      Trial* trial = find(point, rung);
      if (trial != nullptr && trial->passes() && (best == nullptr || trial->cpu() < best->cpu()))
        best = trial;
    }
  }
  return best;
}

/// The highest effort and the SCAN rates are bisected. Each lower effort waits for the one above it, and
/// climbs on from where that one stopped being too weak, so that the search walks along the edge of what
/// passes.
std::vector<Trial> Search::next_round(const Point& point, const std::vector<Ladder>& ladders,
                                      double ceiling) {
  std::vector<Trial> round;
  const auto propose = [&](const Change& change) {
    if (std::ranges::count(round, change, &Trial::change) == 0) round.push_back({point, change});
  };
  const Ladder* stronger = nullptr;
  std::optional<std::size_t> weak_above;  // None while the stronger is still being searched.
  for (const Ladder& ladder : std::views::reverse(ladders)) {
    const bool follows = stronger != nullptr && are_kin(ladder, *stronger);
    const std::optional<std::size_t> known_weak = follows ? weak_above : 0;
    const auto gentlest = std::ranges::find_if(
        ladders, [&](const Ladder& other) { return &other == &ladder || are_kin(other, ladder); });
    const Trial* foot = find(point, gentlest->rungs.front());
    const bool of_settings = ladder.kind == Ladder::Kind::Settings;
    if (of_settings) {
      stronger = &ladder;
      weak_above.reset();
    }
    if (foot == nullptr) propose(gentlest->rungs.front());
    if (foot == nullptr || !known_weak) continue;

    std::vector<const Trial*> tried;
    tried.reserve(ladder.rungs.size());
    for (const Change& rung : ladder.rungs) tried.push_back(find(point, rung));
    const auto [low, high, too_weak] = Bracket{tried, *foot, ladder.kind, *known_weak, ceiling};
    if (low == high) {
      if (of_settings) weak_above = too_weak;
    } else {
      propose(ladder.rungs[follows && low < *known_weak + 2 ? low : (low + high - 1) / 2]);
    }
  }
  return round;
}

std::optional<Trial> Search::cheapest(const Point& point, const std::vector<Ladder>& ladders,
                                      double ceiling) {
  for (const Ladder& ladder : ladders) runner_.expect(std::min<std::size_t>(ladder.rungs.size(), 3));
  while (true) {
    Trial* best = cheapest_passing(point, ladders);
    if (best != nullptr && best->cpu() >= ceiling) best = nullptr;
    std::vector<Trial> round = next_round(point, ladders, best != nullptr ? best->cpu() : ceiling);
    screen(round);
    if (!round.empty()) continue;
    if (best == nullptr) return std::nullopt;
    Trial checked = checked_on_fresh_seeds(enlarged(*best));
    if (checked.passes()) return checked;
    best->unconfirmed = checked.unconfirmed.value_or("it does not hold on a larger run");
  }
}

}  // namespace ttlsim
