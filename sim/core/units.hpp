#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ttlsim {

/// A number and what follows it: "30s" is {30, "s"}.
struct Quantity {
  double number;
  std::string unit;
};

std::optional<Quantity> parse_quantity(std::string_view text);
/// "250ms", "30s", "5m", "2h", "1d" or a bare number of seconds.
std::optional<double> parse_seconds(std::string_view text);
/// Bytes, or a number with a redis.conf unit: "k" is 1,000 and "kb" is 1,024.
std::optional<double> parse_bytes(std::string_view text);
/// "25%" or "0.25".
std::optional<double> parse_share(std::string_view text);

// For people: about three figures, and a unit.
std::string show_seconds(double seconds);
std::string show_bytes(double bytes);
std::string show_count(double count);
std::string show_share(double share);

}  // namespace ttlsim
