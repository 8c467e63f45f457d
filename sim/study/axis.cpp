#include "study/axis.hpp"

#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "scenario/grammar.hpp"
#include "scenario/scenario_file.hpp"

namespace ttlsim {
namespace {

/// Splits at commas, except those within a JSON value.
std::vector<std::string> list_items(std::string_view list) {
  std::vector<std::string> items(1);
  int depth = 0;
  bool in_string = false;
  char previous = 0;
  for (const char letter : list) {
    if (letter == '"' && previous != '\\') in_string = !in_string;
    if (!in_string && (letter == '[' || letter == '{')) ++depth;
    if (!in_string && (letter == ']' || letter == '}')) --depth;
    if (letter == ',' && depth == 0 && !in_string) {
      items.emplace_back();
    } else {
      items.back() += letter;
    }
    previous = letter;
  }
  return items;
}

/// A range's ends and step in one unit.
struct Terms {
  std::vector<double> numbers;
  std::string unit;
};

std::optional<Terms> in_one_unit(const std::vector<std::string>& texts, bool are_sizes) {
  const auto read_all = [&](auto read, std::string unit) -> std::optional<Terms> {
    Terms terms{{}, std::move(unit)};
    for (const std::string& text : texts) {
      const std::optional<double> number = read(text);
      if (!number) return std::nullopt;
      terms.numbers.push_back(*number);
    }
    return terms;
  };
  const std::string unit = parse_quantity(texts.front()).value_or(Quantity{}).unit;
  const auto in_first_unit = [&](std::string_view text) {
    const auto quantity = parse_quantity(text);
    return quantity && quantity->unit == unit ? std::optional{quantity->number} : std::nullopt;
  };
  if (auto same = read_all(in_first_unit, unit)) return same;
  if (are_sizes) return read_all(parse_bytes, "b");
  if (auto times = read_all(parse_seconds, "s")) return times;
  // As percentages, since a field that takes both reads a bare number as a time.
  const auto percent = [](std::string_view text) {
    const std::optional<double> share = parse_share(text);
    return share ? std::optional{100 * *share} : std::nullopt;
  };
  return read_all(percent, "%");
}

/// Takes a leading + off the text, and returns whether there was one.
bool take_plus(std::string& text) {
  const bool added = trim(text).starts_with('+');
  if (added) text.erase(0, text.find('+') + 1);
  return added;
}

void expand_range(const std::string& range, bool of_sizes, std::vector<std::string>& values) {
  const std::size_t dots = range.find("..");
  const std::size_t colon = std::min(range.find(':', dots), range.size());
  const std::string step = colon < range.size() ? lower(range.substr(colon + 1)) : "";
  const bool geometric = step.starts_with('x') || step.starts_with('*');
  std::vector<std::string> texts{range.substr(0, dots), range.substr(dots + 2, colon - dots - 2)};
  if (!geometric && !step.empty()) texts.push_back(step);
  // A + on either end makes every value an addition, as for ttl_jitter.
  const bool from_added = take_plus(texts[0]);
  const bool added = take_plus(texts[1]) || from_added;
  if (added) take_plus(texts.back());
  const std::optional<Terms> terms = in_one_unit(texts, of_sizes);
  if (!terms) refuse("--vary: {} is not a range like 10..100:10, 1s..1m:x2 or 64mb..1gb:64mb", quote(range));

  const double first = terms->numbers[0];
  const double last = terms->numbers[1];
  const bool counts_up = first == std::floor(first) && last == std::floor(last) &&
                         parse_quantity(texts[0]).value_or(Quantity{}).unit ==
                             parse_quantity(texts[1]).value_or(Quantity{}).unit;
  if (step.empty() && !counts_up)
    refuse("--vary: {} needs a step or a factor after it, like :0.1, :10s or :x2", quote(range));
  const double by = geometric      ? parse<double>(step.substr(1)).value_or(0)
                    : step.empty() ? 1
                                   : terms->numbers[2];
  if (last < first || !std::isfinite(by) || (geometric ? by <= 1 || first <= 0 : by <= 0)) {
    refuse(
        "--vary: {} must rise: from the least to the most, by a step above 0, or from above 0 by a factor "
        "above 1",
        quote(range));
  }
  const double steps =
      std::floor((geometric ? std::log(last / first) / std::log(by) : (last - first) / by) + 1e-9);
  if (steps + static_cast<double>(values.size()) >= kMostRuns) {
    refuse("--vary: {} has more than the limit of {} values; use a larger step", quote(range),
           show_count(kMostRuns));
  }
  for (int i = 0; i <= static_cast<int>(steps); ++i) {
    values.push_back(fmt::format("{}{:.13g}{}", added ? "+" : "",
                                 geometric ? first * std::pow(by, i) : first + i * by, terms->unit));
  }
}

}  // namespace

Axis Axis::parse(const std::string& text) {
  const auto [path, list] = Assignment::parse(text, "--vary");
  const std::string root = split(path, '.').front();
  if (root == "replicates" || root == "vary" || root == "scale" || path == "policies" ||
      path.ends_with(".label")) {
    refuse("--vary {}: this cannot be varied; use --replicates, --scale or --policy", printable(path));
  }
  Axis axis{path, {}};
  for (const std::string& padded : list_items(list)) {
    const std::string item{trim(padded)};
    if (item.empty())
      refuse("--vary {}: a value is missing; write a list like {}=10,50,100", quote(text), printable(path));
    const std::size_t dots = item.find("..");
    std::string least = item.substr(0, dots);
    take_plus(least);
    if (dots != std::string::npos && parse_quantity(least)) {
      // "2m" is two minutes or two million bytes.
      expand_range(item, takes_bytes(path), axis.values);
    } else {
      axis.values.push_back(item);
    }
  }
  return axis;
}

}  // namespace ttlsim
