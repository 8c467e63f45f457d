#include "real/import/lateness.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

namespace ttlsim {
namespace {

constexpr double kLeastStaleKeys = 30;
constexpr int kLatenessBins = 24;
// In units of misfit: what an explanation must gain over "nothing reads them".
constexpr double kPriceOfReads = 2.5;
constexpr double kPriceOfSkew = 1.5;
constexpr double kPriceOfShortLap = 6;
/// A family that fits no explanation must not decide the lap.
constexpr double kPriceOfBacklog = 4.0 * kLatenessBins;

using ByLateness = std::vector<double>;

/// One way in which requests might come back to a family.
struct Explanation {
  std::optional<Revisits> revisits;
  ByLateness unread;  ///< The share of the family's rate that no request has reached by then.
  double price = 0;
};

struct LatenessVerdict {
  const Explanation* explanation = nullptr;
  double rate = 0;
  double price = kPriceOfBacklog;
};

/// The edges of bins that widen, as reads do most of their work early.
ByLateness lateness_edges(double longest) {
  ByLateness edges;
  for (int bin = 0; bin <= kLatenessBins; ++bin)
    edges.push_back(longest * std::pow(1.0 * bin / kLatenessBins, 2));
  return edges;
}

/// How many seconds' worth of the keys that fell due in each bin the cycle has left.
ByLateness left_by_cycle(const ByLateness& edges, double stay, bool random) {
  const auto left_until = [&](double late) {
    const double drawn = -stay * std::expm1(-late / stay);
    const double within_lap = std::min(late, 2 * stay);
    // Laps differ a little, and a resize makes a cursor pass some keys by.
    constexpr double kStragglers = 0.03;
    return random ? drawn : std::lerp(within_lap * (1 - within_lap / (4 * stay)), drawn, kStragglers);
  };
  ByLateness left;
  for (int bin = 0; bin < kLatenessBins; ++bin)
    left.push_back(left_until(edges[bin + 1]) - left_until(edges[bin]));
  return left;
}

class StaleKeys {
 public:
  StaleKeys(FamilyFit& family, const ByLateness& edges, double uncertainty)
      : family_{&family}, uncertainty_{uncertainty} {
    for (int bin = 0; bin < kLatenessBins; ++bin) {
      seen_.push_back(family.profile.deadlines.between(-edges[bin + 1], -edges[bin]).keys);
      count_ += seen_.back();
    }
    explanations_.push_back({std::nullopt, ByLateness(kLatenessBins, 1)});
    const std::vector<Flow>& flows = family.lifetimes.flows;
    if (family.lifetimes.evidence < kLeastStaleKeys || flows.empty()) return;
    add_populations(false, edges);
    if (flows.size() == 1 && flows.front().prolonged()) add_populations(true, edges);
  }

  LatenessVerdict judge(const ByLateness& left, double stay) const {
    const double due_rate = family_->lifetimes.rate();
    // A few percent of the stale keys may be missing by chance, or because the instant is off.
    const bool too_few = count_ + due_rate * uncertainty_ < 0.95 * due_rate * stay;
    LatenessVerdict best;
    for (const Explanation& explanation : explanations_) {
      if (explanation.revisits && !explanation.revisits->renews && !too_few) continue;
      const LatenessVerdict verdict = judge(explanation, left);
      if (verdict.price < best.price) best = verdict;
    }
    return best;
  }

  void conclude(const LatenessVerdict& verdict, double stay) const {
    Lifetimes& lifetimes = family_->lifetimes;
    // Over so short a stay, the instant and the ticks weigh too much.
    const bool telling = stay > std::max(10 * uncertainty_, 0.5);
    if (verdict.explanation == nullptr) {
      family_->backlog = telling && count_ > 1.5 * lifetimes.rate() * stay;
      return;
    }
    family_->revisits = verdict.explanation->revisits;
    if (!telling || count_ < kLeastStaleKeys || (family_->revisits && family_->revisits->renews)) return;
    if (!lifetimes.flows.empty()) {
      lifetimes.scale_rate(verdict.rate / lifetimes.rate());
    } else {
      constexpr double kMoment = 0.001;
      lifetimes.flows.push_back({verdict.rate, {Distribution::Form::Fixed, kMoment}, kMoment, kMoment});
    }
  }

 private:
  void add_populations(bool renews, const ByLateness& edges) {
    constexpr int kAbsences = 120;
    constexpr double kMostReadsPerExpiry = 50;
    const Lifetimes& lifetimes = family_->lifetimes;
    const double rate = lifetimes.rate();
    const double ttl = renews ? lifetimes.flows.front().horizon : lifetimes.live() / rate;
    const double shortest = (renews ? ttl : std::min(ttl, edges.back())) / 30;
    const double longest = 30 * (renews ? ttl : std::max(ttl, edges.back()));
    for (const double zipf : {0.0, 0.4, 0.7, 0.9, 1.0}) {
      for (int step = 0; step <= kAbsences; ++step) {
        const Revisits revisits{renews, zipf,
                                shortest * std::pow(longest / shortest, 1.0 * step / kAbsences)};
        const Population population{revisits, rate, lifetimes.live(), ttl};
        if (population.reads() > kMostReadsPerExpiry * rate) continue;
        // Renewals explain the live keys as well, so they need to gain nothing.
        Explanation explanation{
            revisits, {}, (renews ? -kPriceOfSkew : kPriceOfReads) + (zipf > 0 ? kPriceOfSkew : 0)};
        for (int bin = 0; bin < kLatenessBins; ++bin)
          explanation.unread.push_back(population.rate((edges[bin] + edges[bin + 1]) / 2) / rate);
        if (renews)
          explanation.price += misfit(lifetimes.evidence, lifetimes.evidence * population.rate() / rate);
        explanations_.push_back(std::move(explanation));
      }
    }
  }

  /// The rate is the likeliest for the live keys and the stale ones together.
  LatenessVerdict judge(const Explanation& explanation, const ByLateness& left) const {
    const Lifetimes& lifetimes = family_->lifetimes;
    const double live_seconds = lifetimes.flows.empty() ? 0 : lifetimes.evidence / lifetimes.rate();
    double stale_seconds = 0;
    for (int bin = 0; bin < kLatenessBins; ++bin) stale_seconds += left[bin] * explanation.unread[bin];
    const bool has_own_rate = explanation.revisits && explanation.revisits->renews;
    const double evidence = live_seconds * lifetimes.rate();
    const double rate =
        has_own_rate ? lifetimes.rate() : (evidence + count_) / (live_seconds + stale_seconds);
    double price = explanation.price + misfit(evidence, rate * live_seconds);
    // Keys within the uncertainty of the instant may not be stale at all, so they count as one bin with the
    // next.
    double seen = 0;
    double expected = 0;
    double covered = 0;
    for (int bin = 0; bin < kLatenessBins; ++bin) {
      seen += seen_[bin];
      expected += rate * left[bin] * explanation.unread[bin];
      covered += left[bin];
      if (covered < 4 * uncertainty_) continue;
      price += misfit(std::exchange(seen, 0), std::exchange(expected, 0));
    }
    return {&explanation, rate, price};
  }

  FamilyFit* family_;
  double uncertainty_;
  ByLateness seen_;
  double count_ = 0;
  std::vector<Explanation> explanations_;
};

/// How late all but a few stragglers are, among the families that have a flow.
double usual_lateness(std::span<FamilyFit*> families) {
  const auto later_than = [&](double late) {
    double keys = 0;
    for (const FamilyFit* family : families) {
      const Deadlines& deadlines = family->profile.deadlines;
      if (!family->lifetimes.flows.empty()) keys += deadlines.between(deadlines.first(), -late).keys;
    }
    return keys;
  };
  double late = 0.01;
  while (later_than(late) > 0.002 * later_than(0)) late *= 1.1;
  return late;
}

}  // namespace

void read_lateness(std::span<FamilyFit*> families, const Sweep& sweep) {
  const double late = usual_lateness(families);
  const ByLateness edges = lateness_edges(1.2 * late);
  std::vector<StaleKeys> stale;
  for (FamilyFit* family : families) stale.emplace_back(*family, edges, sweep.uncertainty);

  double best_stay = sweep.model_stay;
  double best_price = std::numeric_limits<double>::infinity();
  for (double stay = late / 10; stay < 2 * std::max(late, sweep.model_stay);
       stay *= stay < late ? 1.015 : 1.3) {
    // Reads only lengthen a lap, as fewer batches repeat. A shorter one needs settings that we were not
    // shown.
    double price = stay < 0.7 * sweep.model_stay ? kPriceOfShortLap : 0;
    const ByLateness left = left_by_cycle(edges, stay, sweep.random);
    for (const StaleKeys& keys : stale) price += keys.judge(left, stay).price;
    if (price >= best_price) continue;
    best_price = price;
    best_stay = stay;
  }
  const ByLateness left = left_by_cycle(edges, best_stay, sweep.random);
  for (const StaleKeys& keys : stale) keys.conclude(keys.judge(left, best_stay), best_stay);
}

}  // namespace ttlsim
