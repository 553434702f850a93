#include <cerrno>
#include <cstdio>
#include <string_view>
#include <system_error>

#include "command.hpp"
#include "output.hpp"
#include "tfgraph_lite/base/version.hpp"

namespace tfgraph {
namespace {

void print_overview() {
  print("Reads, analyses and rewrites TensorFlow models.\n\nUsage: tfgraph COMMAND MODEL [flags]\n\n");
  Table table("  ");
  for (const Command& command : commands()) table.add({command.name, command.summary});
  table.print();
  print(
      "\nMODEL is a GraphDef, MetaGraphDef or SavedModel (a file or a folder); - is standard input.\n"
      "tfgraph COMMAND --help gives a command's flags and an example.\n");
}

tfg::Result<const Command*> find_command(std::string_view name) {
  tfg::Suggestions nearest(name);
  for (const Command& command : commands()) {
    if (command.name == name) return &command;
    nearest.offer(command.name);
  }
  return usage_error("there is no command ", in_quotes(name),
                     nearest.hint().empty()
                         ? "; the command comes first, as in: tfgraph inspect model.pb; see tfgraph --help"
                         : nearest.hint());
}

tfg::Result<int> dispatch(int argc, char** argv) {
  const std::string_view first = argc > 1 ? argv[1] : "";
  if (first == "--version") {
    print(concat("tfgraph ", tfg::kVersion, '\n'));
    return kDone;
  }
  if (argc == 1) return usage_error("give a command and a model, as in: tfgraph inspect model.pb; see tfgraph --help");
  const bool wants_help = first == "--help" || first == "-h" || first == "help";
  if (wants_help && argc == 2) {
    print_overview();
    return kDone;
  }
  const tfg::Result<const Command*> command = find_command(wants_help ? argv[2] : first);
  if (!command) return command.error();
  const tfg::Result<Arguments> arguments = wants_help ? Arguments() : parse_arguments(**command, argc - 1, argv + 1);
  if (!arguments) return arguments.error();
  if (!wants_help && !arguments->has("help")) return (*command)->run(*arguments);
  print_help(**command);
  return kDone;
}

}  // namespace
}  // namespace tfgraph

int main(int argc, char** argv) {
  tfg::Result<int> exit_code = tfgraph::dispatch(argc, argv);
  if (exit_code && (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)) {
    exit_code = tfg::with_path(
        tfg::with_cause(tfg::Error(tfg::Errc::io), "cannot write to it: " + std::generic_category().message(errno)),
        "standard output");
  }
  if (!exit_code) tfgraph::report(exit_code.error());
  return exit_code.value_or(tfgraph::kFailed);
}
