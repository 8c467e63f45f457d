#include "scenario/json.hpp"

#include <set>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ttlsim {
namespace {

constexpr std::size_t kDeepestNesting = 32;
constexpr std::size_t kMostMembers = 2000;

class BrokenJson : public InputError {
 public:
  using InputError::InputError;
};

/// A first pass that finds what the library's own parser would let through or choke on.
class Inspector final : public nlohmann::json_sax<Json> {
 public:
  explicit Inspector(std::string_view text) : text_{text} {}

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return enter(); }
  bool start_array(std::size_t /*size*/) override { return enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  bool key(string_t& name) override {
    levels_.back().name = name;
    if (!levels_.back().seen.insert(name).second)
      refuse("{}: this field is given twice (a duplicate); keep one", path());
    if (levels_.back().seen.size() > kMostMembers)
      refuse("{}: more than the limit of {} fields in one object", path(), kMostMembers);
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view before = text_.substr(0, std::max<std::size_t>(position, 1) - 1);
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find("] ") + 2);
    if (cause.starts_with("parse error")) cause.remove_prefix(cause.find(": ") + 2);
    throw BrokenJson{fmt::format("line {}, column {}: this is not valid JSON: {}",
                                 std::ranges::count(before, '\n') + 1, before.size() - before.rfind('\n'),
                                 printable(cause.substr(0, 200)))};
  }

 private:
  struct Level {
    std::set<std::string> seen;
    std::string name;
  };

  bool enter() {
    levels_.emplace_back();
    if (levels_.size() > kDeepestNesting)
      refuse("the nesting is deeper than the limit of {} levels", kDeepestNesting);
    return true;
  }
  bool leave() {
    levels_.pop_back();
    return true;
  }
  std::string path() const {
    std::string dotted;
    for (const Level& level : levels_)
      dotted = level.name.empty() ? dotted : Node::child_path(dotted, level.name);
    return dotted;
  }

  std::string_view text_;
  std::vector<Level> levels_;
};

}  // namespace

Json parse_json(std::string_view text) {
  Inspector inspector{text};
  Json::sax_parse(text, &inspector, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
  return Json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
}

Json parse_json_or_text(std::string_view text) {
  if (text.find_first_of("{[") == 0) {
    try {
      return parse_json(text);
    } catch (const BrokenJson&) {
      return text;
    }
  }
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  if (start != std::string_view::npos && (text[start] == '{' || text[start] == '['))
    return parse_json_or_text(text.substr(start));
  Json scalar = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  return scalar.is_discarded() ? Json(text) : scalar;
}

bool is_addition(const Json& json) {
  return json.is_string() && trim(json.get_ref<const std::string&>()).starts_with('+');
}

std::string dump_json(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string show_json(const Json& json) {
  constexpr std::size_t kLongest = 70;
  const std::string text = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  return text.size() <= kLongest ? text : fmt::format("{:.{}}...", text.substr(0, 4 * kLongest), kLongest);
}

std::string Node::child_path(const std::string& path, const std::string& name) {
  return path.empty() ? printable(name) : path + "." + printable(name);
}

std::vector<Node> Node::entries() const {
  if (!json_->is_array()) return {*this};
  std::vector<Node> nodes;
  nodes.reserve(json_->size());
  for (const Json& entry : *json_)
    nodes.emplace_back(entry, child_path(path_, std::to_string(nodes.size())), *readings_);
  return nodes;
}

void Node::reject(const std::string& problem) const {
  refuse("{}: {}: {}", path_, show_json(*json_), problem);
}

}  // namespace ttlsim
