#include "study/merge.hpp"

#include <fmt/core.h>

#include "cli/command.hpp"
#include "core/text.hpp"

namespace ttlsim {

Command merge_command() {
  return {"merge",
          "DIR...",
          "Join the shards of a sweep into one result folder",
          {kOutOption, kOverwriteOption},
          "  ttlsim merge shards/* --out results/all\n",
          [](const Arguments& arguments) {
            const std::string out = arguments.required("out");
            const std::size_t runs = merge_shards(arguments.operands, out, arguments.has("overwrite"));
            print_notes({fmt::format("{} runs are merged in {}", runs, printable(out))});
            return 0;
          }};
}

}  // namespace ttlsim
