#include "cli/command.hpp"

#include <boost/program_options.hpp>
#include <sstream>

#include "core/error.hpp"
#include "core/machine.hpp"
#include "core/text.hpp"

namespace ttlsim {
namespace {

namespace po = boost::program_options;

po::options_description options_of(const Command& command) {
  po::options_description description{"Options", 100};
  for (const Option& option : command.options) {
    if (option.value == nullptr) {
      description.add_options()(option.name, option.help);
    } else {
      description.add_options()(option.name, po::value<std::string>()->value_name(option.value), option.help);
    }
  }
  description.add_options()("help,h", "show this help");
  return description;
}

void check_operands(const Command& command, const std::vector<std::string>& operands) {
  if (operands.empty() && !command.operands.empty() && !command.operands.starts_with('[')) {
    refuse("{} is missing; see `ttlsim {} --help`", command.operands, command.name);
  }
  const std::size_t most = command.operands.empty() ? 0 : 1;
  if (operands.size() > most && command.operands.find("...") == std::string::npos) {
    refuse("{} is one argument too many; see `ttlsim {} --help`", quote(operands[most]), command.name);
  }
}

}  // namespace

Arguments parse_arguments(const Command& command, const std::vector<std::string>& words) {
  const po::options_description description = options_of(command);
  std::vector<po::option> parsed;
  try {
    // An abbreviation that works today would break when a release adds an option.
    const int style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
    parsed = po::command_line_parser{words}.options(description).style(style).run().options;
  } catch (const po::unknown_option& error) {
    std::vector<std::string> known{"--help"};
    for (const Option& option : command.options) known.push_back(std::string{"--"} + option.name);
    const std::string typed = split(error.get_option_name(), '=').front();
    refuse("{} has no option {}; {}", command.name, quote(typed), suggest(typed, known));
  } catch (const po::error& error) {
    refuse("{}; see `ttlsim {} --help`", printable(error.what()), command.name);
  }

  Arguments arguments;
  for (const po::option& option : parsed) {
    auto& values = option.position_key >= 0 ? arguments.operands : arguments.options[option.string_key];
    values.push_back(option.value.empty() ? "" : option.value.front());
  }
  if (arguments.has("help")) return arguments;
  for (const Option& option : command.options) {
    const std::vector<std::string> values = arguments.all(option.name);
    if (!option.repeats && values.size() > 1) refuse("--{} is given twice; give it once", option.name);
    if (option.value != nullptr && std::ranges::count(values, "") > 0)
      refuse("--{} is empty; it takes {}", option.name, option.value);
  }
  check_operands(command, arguments.operands);
  return arguments;
}

std::string help_text(const Command& command) {
  std::ostringstream options;
  options << options_of(command);
  return fmt::format("Usage: ttlsim {} {}{}[options]\n\n{}.\n\n{}\nExamples:\n{}", command.name,
                     command.operands, command.operands.empty() ? "" : " ", command.summary, options.str(),
                     command.examples);
}

std::string Arguments::required(const std::string& name) const {
  if (!has(name)) refuse("--{} is missing; --help shows how to give it", name);
  return options.at(name).front();
}

Overrides Arguments::overrides() const {
  Overrides overrides{{}, all("policy")};
  for (const std::string& text : all("set"))
    overrides.assignments.push_back(Assignment::parse(text, "--set"));
  for (const char* name : {"seed", "replicates", "scale"}) {
    if (const auto given = value(name)) overrides.assignments.push_back({name, *given});
  }
  return overrides;
}

std::size_t Arguments::jobs() const {
  constexpr std::size_t kMostJobs = 4096;
  const auto text = value("jobs");
  if (!text) return usable_cores();
  const std::size_t jobs = parse<std::size_t>(*text).value_or(0);
  if (jobs == 0 || jobs > kMostJobs)
    refuse("--jobs {}: it must be a whole number from 1 to {}", quote(*text), kMostJobs);
  return jobs;
}

std::vector<Requirement> Arguments::requirements() const {
  std::vector<Requirement> requirements;
  for (const std::string& text : all("require")) requirements.push_back(Requirement::parse(text));
  return requirements;
}

std::optional<Verdict::Format> Arguments::verdict_format() const {
  const auto name = value("verdict");
  if (!name) return std::nullopt;
  if (!has("require")) refuse("--verdict: there is nothing to judge; add --require 'COLUMN<=VALUE'");
  if (has("csv")) refuse("--verdict and --csv both take standard output; use --out DIR to have both");
  return Verdict::parse_format(*name);
}

void print_notes(const Notes& notes) {
  for (const Note& note : notes)
    std::fputs(fmt::format("{}: {}\n", note.warns ? "warning" : "note", note.text).c_str(), stderr);
}

}  // namespace ttlsim
