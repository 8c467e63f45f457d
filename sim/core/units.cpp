#include "core/units.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <span>

#include "core/text.hpp"

namespace ttlsim {
namespace {

struct Unit {
  std::string_view name;
  double size;
};

std::optional<double> parse_in(std::string_view text, std::span<const Unit> units) {
  const auto quantity = parse_quantity(text);
  if (!quantity) return std::nullopt;
  if (quantity->unit.empty()) return quantity->number;
  const Unit* unit = find_named(units, quantity->unit);
  if (unit == nullptr) return std::nullopt;
  return quantity->number * unit->size;
}

std::string three_figures(double value) {
  return std::abs(value) >= 99.95 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

}  // namespace

std::optional<Quantity> parse_quantity(std::string_view text) {
  text = trim(text);
  const std::size_t digits = text.find_last_of("0123456789.") + 1;
  const auto number = parse<double>(text.substr(0, digits));
  if (!number || !std::isfinite(*number)) return std::nullopt;
  return Quantity{*number, lower(trim(text.substr(digits)))};
}

std::optional<double> parse_seconds(std::string_view text) {
  static constexpr auto kUnits = std::to_array<Unit>({{"ns", 1e-9},
                                                      {"us", 1e-6},
                                                      {"ms", 1e-3},
                                                      {"s", 1},
                                                      {"m", 60},
                                                      {"min", 60},
                                                      {"h", 3600},
                                                      {"d", 86'400}});
  return parse_in(text, kUnits);
}

std::optional<double> parse_bytes(std::string_view text) {
  static constexpr auto kUnits = std::to_array<Unit>(
      {{"b", 1}, {"k", 1e3}, {"kb", 0x1p10}, {"m", 1e6}, {"mb", 0x1p20}, {"g", 1e9}, {"gb", 0x1p30}});
  return parse_in(text, kUnits);
}

std::optional<double> parse_share(std::string_view text) {
  static constexpr auto kUnits = std::to_array<Unit>({{"%", 0.01}});
  return parse_in(text, kUnits);
}

std::string show_seconds(double seconds) {
  if (seconds == 0) return "0 s";
  if (seconds < 1e-3) return three_figures(seconds * 1e6) + " us";
  if (seconds < 1) return three_figures(seconds * 1e3) + " ms";
  if (seconds < 300) return three_figures(seconds) + " s";
  if (seconds < 7200) return three_figures(seconds / 60) + " min";
  if (seconds < 172'800) return three_figures(seconds / 3600) + " h";
  return three_figures(seconds / 86'400) + " d";
}

std::string show_bytes(double bytes) {
  for (const char* unit : {"B", "KiB", "MiB", "GiB"}) {
    if (std::abs(bytes) < 1024) return three_figures(bytes) + " " + unit;
    bytes /= 1024;
  }
  return three_figures(bytes) + " TiB";
}

std::string show_count(double count) {
  if (count < 100 || count > 1e18) return three_figures(count);
  std::string digits = fmt::format("{:.0f}", count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string show_share(double share) {
  if (share > 0 && share < 1e-5) return "< 0.001%";
  return three_figures(100 * share) + "%";
}

}  // namespace ttlsim
