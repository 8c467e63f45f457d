#include "info/config.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "info/info.hpp"
#include "policy/common_settings.hpp"
#include "policy/registry.hpp"
#include "workload/words.hpp"

namespace ttlsim {
namespace {

struct Directive {
  std::size_t line;
  std::vector<std::string> words;
};

/// Drops the `12)` or `12#` that redis-cli puts before an item on a terminal, and RESP3's arrow.
void drop_numbering(std::vector<std::string>& words) {
  const std::string first = words.empty() ? "" : words.front();
  if ((first.ends_with(')') || first.ends_with('#')) && parse<int>(first.substr(0, first.size() - 1)))
    words.erase(words.begin());
  std::erase(words, "=>");
}

const Field* setting_for(const std::string& directive) {
  for (const Field& setting : server_directives()) {
    if (with_dashes(setting.name) == directive)
      return find_named(find_model("redis")->settings, setting.name);
  }
  return nullptr;
}

Value read_setting(const Field& field, const Directive& directive, const std::string& file) {
  const std::string where = fmt::format("{}: line {}: {}", file, directive.line, with_dashes(field.name));
  if (directive.words.size() != 2) refuse("{} must have exactly one value, and no comment after it", where);
  std::string text = lower(directive.words[1]);
  if (field.kind == Kind::Choice && std::ranges::count(field.choices, text) > 0) return text;
  if (field.kind == Kind::Choice && text.ends_with("-lrm")) return text;
  std::optional<double> number = field.kind == Kind::Size ? parse_bytes(text) : parse<double>(text);
  if (number && field.name == setting::kHz.name)
    number = std::clamp(*number, field.min, field.max);  // As the server does.
  if (field.kind == Kind::Choice || !number || *number < field.min || *number > field.max ||
      *number != std::floor(*number)) {
    refuse("{} is {}; it must be {}", where, quote(text), accepted_values(field));
  }
  return *number;
}

}  // namespace

const Fields& server_directives() {
  static const Fields settings{setting::kHz,           setting::kEffort,          setting::kDatabases,
                               setting::kMaxmemory,    setting::kMaxmemoryPolicy, setting::kMaxmemorySamples,
                               setting::kLfuLogFactor, setting::kLfuDecayTime};
  return settings;
}

ServerConfig ServerConfig::parse(std::string_view text, const std::string& name) {
  std::vector<Directive> directives;
  std::size_t number = 0;
  for (const std::string& line : lines_of(text)) {
    Directive directive{++number, {}};
    if (line.starts_with('#')) continue;
    split_words(line, directive.words);  // A bad quote matters only in a value that we read, where it shows.
    drop_numbering(directive.words);
    if (!directive.words.empty()) directives.push_back(std::move(directive));
  }

  ServerConfig config;
  for (std::size_t i = 0; i < directives.size(); ++i) {
    Directive& directive = directives[i];
    const std::string word = lower(directive.words.front());
    if (word == "include" && directive.words.size() > 1 && !directive.words[1].empty()) {
      config.notes.push_back(
          fmt::format("line {} of the configuration is an include, which was not followed; "
                      "`redis-cli CONFIG GET '*'` shows all that is in force",
                      directive.line));
    }
    const Field* field = setting_for(word);
    const std::string stem = with_dashes(word.substr(0, word.find_first_of("=:,;")));
    if (field == nullptr && setting_for(stem) != nullptr) {
      refuse(
          "{}: line {}: this is not redis.conf or CONFIG GET output, where {} has dashes and a space before "
          "its value",
          name, directive.line, stem);
    }
    if (field == nullptr) continue;
    // CONFIG GET puts a value on the line after its name.
    if (directive.words.size() == 1 && i + 1 < directives.size() && directives[i + 1].words.size() == 1) {
      directive.words.push_back(directives[++i].words.front());
    }
    config.settings[field->name] = read_setting(*field, directive, name);
  }
  if (config.settings.empty())
    config.notes.emplace_back(
        "the configuration sets nothing that bears on expiry, so the defaults are assumed");
  return config;
}

}  // namespace ttlsim
