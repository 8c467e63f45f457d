#include "real/import/due_curve.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

#include "real/import/rounding.hpp"

namespace ttlsim {
namespace {

constexpr std::size_t kMostCells = 64;
constexpr std::size_t kMostStretches = 10;
// In units of misfit. Chance alone seldom pays for a break at the best of many places, or for a slope.
constexpr double kPriceOfStretch = 8;
constexpr double kPriceOfSlope = 2.5;

struct DueCell {
  double from;
  double to;
  double keys;
  double moment;  ///< The sum of their deadlines.
};

/// Cells of whole steps, which widen with their distance.
std::vector<DueCell> curve_cells(const Deadlines& deadlines, double origin, double step) {
  std::vector<DueCell> cells;
  for (double from = origin; from < deadlines.last();) {
    const double width = step * std::max(std::floor(from / 64 / step), 1.0);
    const double to = from + 1.5 * width > deadlines.last() ? deadlines.last() : from + width;
    const double keys = std::max(deadlines.between(from, to).keys, 0.0);
    cells.push_back({from, to, keys, keys * (from + to) / 2});
    from = to;
  }
  return cells;
}

/// Joins neighbours of a like rate, and so keeps the edges.
void merge_cells(std::vector<DueCell>& cells) {
  for (double tolerated = 0.1; cells.size() > kMostCells; tolerated *= 1.2) {
    std::vector<DueCell> merged{cells.front()};
    for (const DueCell& next : std::span{cells}.subspan(1)) {
      DueCell& last = merged.back();
      const double rate = (last.keys + next.keys) / (next.to - last.from);
      if (misfit(last.keys, rate * (last.to - last.from)) + misfit(next.keys, rate * (next.to - next.from)) <
          tolerated) {
        last = {last.from, next.to, last.keys + next.keys, last.moment + next.moment};
      } else {
        merged.push_back(next);
      }
    }
    cells = std::move(merged);
  }
}

/// One stretch, or the two of a jittered TTL.
struct PricedShape {
  std::vector<Stretch> stretches;
  double price = std::numeric_limits<double>::infinity();
};

/// The best of a few shapes, each of which has the cells' count and mean deadline.
class ShapeFit {
 public:
  /// The counts may be off by `stall` seconds of the rate.
  ShapeFit(std::span<const DueCell> cells, bool last, double stall)
      : cells_{cells}, stall_{stall}, from_{cells.front().from}, to_{cells.back().to} {
    double moment = 0;
    for (const DueCell& cell : cells) {
      keys_ += cell.keys;
      moment += cell.moment;
    }
    if (is_better(0, [](double part) { return part; })) best_.stretches = {stretch(0, 1, 1, 1, 1)};
    if (best_.price <= kPriceOfSlope - 1) return;
    const double centre = (moment / keys_ - from_) / (to_ - from_);
    try_line(centre);
    try_exponential(centre);
    if (last && centre > 1.0 / 3 && centre < 0.5) try_shoulder(centre);
  }

  PricedShape best() && { return std::move(best_); }

 private:
  /// `share_by` gives the share of the keys that are due within a share of the width.
  template <typename ShareBy>
  bool is_better(double price, ShareBy share_by) {
    double share = 0;
    for (const DueCell& cell : cells_) {
      const double before = std::exchange(share, share_by((cell.to - from_) / (to_ - from_)));
      const double expected = keys_ * (share - before);
      price += misfit(cell.keys, expected, stall_ * expected / (cell.to - cell.from));
    }
    if (!(price < best_.price)) return false;
    best_.price = price;
    return true;
  }

  /// From shares of the width, of the keys and of the mean rate.
  Stretch stretch(double start, double end, double share, double first, double last,
                  bool exponential = false) const {
    const double rate = keys_ / (to_ - from_);
    return {std::lerp(from_, to_, start),
            std::lerp(from_, to_, end),
            share * keys_,
            first * rate,
            last * rate,
            exponential};
  }

  void try_line(double centre) {
    const double lean = std::clamp(6 * (centre - 0.5), -1.0, 1.0);
    if (is_better(kPriceOfSlope, [&](double part) { return part * (1 - lean + lean * part); }))
      best_.stretches = {stretch(0, 1, 1, 1 - lean, 1 + lean)};
  }

  void try_exponential(double centre) {
    const auto centre_at = [](double growth) { return -1 / std::expm1(-growth) - 1 / growth; };
    const double growth = centre < 0.5 ? solve_rising(centre_at, centre, -30, -0.01)
                                       : solve_rising(centre_at, centre, 0.01, 30);
    const double first = growth / std::expm1(growth);
    if (is_better(kPriceOfSlope, [&](double part) { return std::expm1(growth * part) / std::expm1(growth); }))
      best_.stretches = {stretch(0, 1, 1, first, first * std::exp(growth), true)};
  }

  /// Flat up to a knee, and then straight down to nothing: a TTL that is drawn from a range.
  void try_shoulder(double centre) {
    const double knee =
        solve_rising([](double at) { return (1 + at + at * at) / (3 + 3 * at); }, centre, 0, 1);
    const double level = 2 / (1 + knee);
    const auto share_by = [&](double part) {
      return level * (part - std::pow(std::max(part - knee, 0.0), 2) / (2 - 2 * knee));
    };
    // It is the likeliest slope, so it costs less.
    if (is_better(kPriceOfSlope - 1, share_by))
      best_.stretches = {stretch(0, knee, level * knee, level, level),
                         stretch(knee, 1, 1 - level * knee, level, 0)};
  }

  std::span<const DueCell> cells_;
  double stall_;
  double from_;
  double to_;
  double keys_ = 0;
  PricedShape best_;
};

/// The cheapest way to cut the cells into stretches, by dynamic programming.
std::vector<Stretch> cut_into_stretches(std::span<const DueCell> cells, double price_each, double stall) {
  struct Cut {
    double price = 0;
    std::size_t previous = 0;
    std::vector<Stretch> last = {};
  };
  std::vector<Cut> best(cells.size() + 1);
  for (std::size_t end = 1; end <= cells.size(); ++end) {
    for (std::size_t start = 0; start < end; ++start) {
      auto [shape, own_price] =
          ShapeFit{cells.subspan(start, end - start), end == cells.size(), stall}.best();
      const double price = best[start].price + own_price + price_each;
      if (start == 0 || price < best[end].price) best[end] = {price, start, std::move(shape)};
    }
  }
  std::vector<Stretch> stretches;
  for (std::size_t end = cells.size(); end > 0; end = best[end].previous)
    stretches.insert(stretches.begin(), best[end].last.begin(), best[end].last.end());
  return stretches;
}

/// A client that stalls leaves a brief gap and then a spike. Brief stretches stand only if more keys than
/// that are in them.
std::vector<Stretch> cut_past_stalls(std::span<const DueCell> cells, double price_each) {
  std::vector<Stretch> fewest = cut_into_stretches(cells, price_each, 0);
  for (const double stall : {0.1, 0.3}) {
    if (std::ranges::none_of(fewest, [](const Stretch& stretch) { return stretch.width() < 1.5; })) break;
    std::vector<Stretch> other = cut_into_stretches(cells, price_each, stall);
    if (other.size() < fewest.size()) fewest = std::move(other);
  }
  return fewest;
}

}  // namespace

double misfit(double seen, double expected, double slack) {
  constexpr double kUnsteadiness = 0.02;
  expected = std::max(expected, 1e-9);
  const double deviance = (seen > 0 ? seen * std::log(seen / expected) : 0) - seen + expected;
  return deviance / (1 + kUnsteadiness * kUnsteadiness * std::max(seen, expected) + slack * slack / expected);
}

DueCurve fit_due_curve(const Deadlines& deadlines, double uncertainty) {
  DueCurve curve;
  if (deadlines.last() <= 0) return curve;
  const double origin = std::min(uncertainty, deadlines.last() / 3);
  // Applications often set deadlines to whole seconds or minutes. Wider steps, then dearer stretches, smooth
  // that.
  for (int round = 0; round == 0 || curve.stretches.size() > kMostStretches; ++round) {
    const double step = round == 0 ? 0.02 : (round == 1 ? 1 : 60);
    std::vector<DueCell> cells = curve_cells(deadlines, origin, step);
    merge_cells(cells);
    curve.stretches = cut_past_stalls(cells, kPriceOfStretch * std::pow(4, std::max(round - 2, 0)));
    curve.smoothed = round > 0;
  }
  Stretch& first = curve.stretches.front();
  first.keys += first.first_rate * origin;
  first.from = 0;
  return curve;
}

}  // namespace ttlsim
