#include <vector>

#include "core/text.hpp"
#include "scenario/json.hpp"

namespace ttlsim {
namespace {

constexpr std::size_t kPageWidth = 110;
/// Down to this depth each member has a line of its own: the scenario's fields, its groups and its policies.
constexpr std::size_t kDeepestListing = 1;

std::string scalar_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string member_name(const Json& parent, const std::string& name) {
  return parent.is_object() ? scalar_text(name) + ": " : "";
}

std::string bracketed(const Json& json, const std::string& members) {
  return json.is_object() ? "{" + members + "}" : "[" + members + "]";
}

std::string on_one_line(const Json& json) {
  if (json.is_primitive()) return scalar_text(json);
  std::vector<std::string> members;
  for (const auto& [name, member] : json.items())
    members.push_back(member_name(json, name) + on_one_line(member));
  return bracketed(json, join(members));
}

/// `taken` is what the line holds before it.
std::string lay_out(const Json& json, std::size_t depth, std::size_t taken) {
  std::string line = on_one_line(json);
  const bool holds_objects = json.is_object() && !json.empty() && json.front().is_object();
  const bool listed = depth == 0 || (depth <= kDeepestListing && holds_objects);
  if (json.is_primitive() || (!listed && taken + line.size() < kPageWidth)) return line;

  const std::string indent(2 * depth + 2, ' ');
  std::string text;
  std::size_t column = kPageWidth;
  for (const auto& [key, member] : json.items()) {
    const std::string name = member_name(json, key);
    const std::string piece = name + lay_out(member, depth + 1, indent.size() + name.size());
    const bool joins = depth > kDeepestListing && column + piece.size() + 2 < kPageWidth;
    if (!text.empty()) text += ',';
    text += joins ? " " : "\n" + indent;
    text += piece;
    column = (joins ? column + 2 : indent.size()) + piece.size();
  }
  return bracketed(json, text + "\n" + indent.substr(2));
}

}  // namespace

std::string laid_out(const Json& json) { return lay_out(json, 0, 0) + "\n"; }

}  // namespace ttlsim
