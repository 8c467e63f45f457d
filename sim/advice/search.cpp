#include "advice/search.hpp"

#include <bit>

namespace ttlsim {
namespace {

/// Whether a rung has put right all that is wrong at the foot of its ladder. What is right at the foot, such
/// as a bound on CPU, can only be lost by climbing, and so is no reason to climb.
bool is_high_enough(const Trial& rung, const Trial& foot) {
  for (std::size_t i = 0; i < foot.findings.size(); ++i) {
    if (foot.findings[i].outcome != Outcome::Met && rung.findings[i].outcome != Outcome::Met) return false;
  }
  return !rung.lucky && !(foot.harm && rung.harm);
}

}  // namespace

Trial* Search::find(const Point& point, const Change& change) {
  const auto found = std::ranges::find_if(
      trials_, [&](const Trial& trial) { return trial.point == point && trial.change == change; });
  return found == trials_.end() ? nullptr : &*found;
}

const Trial& Search::screened(const Point& point, const Change& change) {
  if (const Trial* known = find(point, change)) return *known;
  examiner_.expect(1);
  Trial& trial = trials_.emplace_back(Trial{point, change});
  examiner_.screen({&trial, 1});
  return trial;
}

Trial* Search::cheapest_passing(const Point& point, const std::vector<Cure>& ladders) {
  Trial* best = nullptr;
  for (const Cure& ladder : ladders) {
    for (const Change& rung : ladder.rungs) {
      Trial* trial = find(point, rung);
      if (trial != nullptr && trial->passes() && (best == nullptr || trial->cpu() < best->cpu()))
        best = trial;
    }
  }
  return best;
}

std::optional<std::size_t> Search::next_rung(const Point& point, const Cure& ladder, const Trial* best) {
  const Trial* foot = find(point, ladder.rungs.front());
  if (foot == nullptr) return 0;
  // The rung that is sought, if there is one, is from `low` on and below `high`.
  std::size_t low = 0;
  std::size_t high = 0;
  for (; high < ladder.rungs.size(); ++high) {
    const Trial* trial = find(point, ladder.rungs[high]);
    if (trial == nullptr) continue;
    if (is_high_enough(*trial, *foot) || (best != nullptr && trial->cpu() >= best->cpu())) break;
    low = high + 1;
  }
  if (low == high) return std::nullopt;
  // The highest hz shows at once if the ladder is too short. The fastest sweeper takes too long to simulate
  // for that.
  return high == ladder.rungs.size() && ladder.kind == Cure::Kind::Settings ? high - 1 : (low + high - 1) / 2;
}

std::optional<Trial> Search::cheapest(const Point& point, const std::vector<Cure>& ladders) {
  for (const Cure& ladder : ladders)
    examiner_.expect(static_cast<std::size_t>(std::bit_width(ladder.rungs.size())));
  while (true) {
    Trial* best = cheapest_passing(point, ladders);
    std::vector<Trial> round;
    for (const Cure& ladder : ladders) {
      const std::optional<std::size_t> rung = next_rung(point, ladder, best);
      if (rung && std::ranges::count(round, ladder.rungs[*rung], &Trial::change) == 0)
        round.push_back({point, ladder.rungs[*rung]});
    }
    examiner_.screen(round);
    trials_.insert(trials_.end(), round.begin(), round.end());
    if (!round.empty()) continue;
    if (best == nullptr) return std::nullopt;
    if (std::optional<Trial> confirmed = examiner_.confirm(*best)) return confirmed;
    best->lucky = true;
  }
}

}  // namespace ttlsim
