#include "cli/program.hpp"

#include <csignal>
#include <cstdio>

#include "cli/command.hpp"
#include "core/error.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "study/manifest.hpp"

namespace ttlsim {
namespace {

std::string overview(const std::vector<Command>& commands) {
  std::string text =
      "ttlsim simulates key expiration: how long keys stay in memory after their TTL ends, how much\n"
      "memory they use, and which setting fixes it.\n\nUsage: ttlsim COMMAND [options]\n\nCommands:\n";
  for (const Command& command : commands) text += fmt::format("  {:<11}{}\n", command.name, command.summary);
  return text + R"(
Examples:
  ttlsim run scenarios/tokens.json
  ttlsim sweep scenarios/tokens.json --vary settings.hz=10,50,100 --out results/hz
  ttlsim-plot results/hz

`ttlsim COMMAND --help` lists a command's options, and `ttlsim --version` prints the version.
Exit status: 0 success, 2 wrong input or options, 3 a requirement is breached, 4 ttlsim cannot
tell whether a requirement holds, 1 any other error.
)";
}

int dispatch(std::vector<std::string> words) {
  const std::vector commands{run_command(),      sweep_command(),  merge_command(),   check_command(),
                             policies_command(), schema_command(), measure_command(), calibrate_command(),
                             inspect_command(),  import_command(), tune_command(),    arena_command()};
  if (words.empty()) refuse("a command is missing.\n\n{}", overview(commands));
  if (words.front() == "help" && words.size() > 1) words = {words[1], "--help"};
  const std::string name = words.front();
  if (name == "--help" || name == "-h" || name == "help" || name == "--version") {
    print_out(name == "--version" ? fmt::format("ttlsim {}\n", program_version()) : overview(commands));
    return 0;
  }
  const Command* command = find_named(commands, name);
  if (command == nullptr) refuse("{} is not a command; {}", quote(name), suggest(name, names_of(commands)));
  const Arguments arguments = parse_arguments(*command, {words.begin() + 1, words.end()});
  if (!arguments.has("help")) return command->run(arguments);
  print_out(help_text(*command));
  return 0;
}

int report_failure(const char* message, int status) {
  std::fprintf(stderr, "ttlsim: %s\n", message);
  return status;
}

}  // namespace

int run_program(int argc, char** argv) {
  // A closed pipe or a file-size limit then fails the write, which is reported like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return dispatch({argv + 1, argv + argc});
  } catch (const InputError& error) {
    return report_failure(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return report_failure("out of memory; lower --jobs, shorten the run, or use a larger machine", 1);
  } catch (const std::exception& error) {
    return report_failure(error.what(), 1);
  }
}

}  // namespace ttlsim
