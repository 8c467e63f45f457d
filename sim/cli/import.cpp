#include "advice/import.hpp"

#include "cli/command.hpp"
#include "core/error.hpp"
#include "core/file.hpp"

namespace ttlsim {
namespace {

constexpr std::size_t kLargestDump = std::size_t{4} << 20;

int import_dumps(const Arguments& arguments) {
  arguments.required("info");
  if (arguments.all("info").size() > 2)
    refuse("--info is given {} times; give one dump or two", arguments.all("info").size());
  std::vector<Info> dumps;
  for (const std::string& path : arguments.all("info"))
    dumps.emplace_back(read_text(path, kLargestDump), input_name(path));
  std::optional<ServerConfig> config;
  if (const auto path = arguments.value("conf"))
    config = ServerConfig::parse(read_text(*path, kLargestDump), input_name(*path));

  const Observation seen = observe(std::move(dumps), config);
  print_notes(seen.notes);
  const Imported imported = import_scenario(seen);
  std::fputs(imported.report.c_str(), stderr);
  print_out(imported.scenario);
  return 0;
}

}  // namespace

Command import_command() {
  return {"import",
          "",
          "Turn a server's INFO dumps into a scenario, and say how much of it is stale",
          {{"info", "FILE", "the output of `redis-cli INFO`; give two, a minute or more apart", true},
           {"conf", "FILE", "redis.conf, or the output of `redis-cli CONFIG GET '*'`; - for standard input"}},
          "  ttlsim import --info before.txt --info after.txt > server.json\n",
          import_dumps};
}

}  // namespace ttlsim
