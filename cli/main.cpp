#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <string_view>
#include <system_error>

#include "command.hpp"
#include "limits.hpp"
#include "output.hpp"
#include "save_result.hpp"
#include "signals.hpp"
#include "tfgraph_lite/base/hosted/option_names.hpp"
#include "tfgraph_lite/base/version.hpp"
#include "windows.hpp"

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

tfg::Result<int> run(const Command& command, const Arguments& arguments) {
  if (const tfg::Status status = set_limits(arguments); !status) return status.error();
  if (const tfg::Status status = declare_ops(arguments); !status) return status.error();
  if (const tfg::Status status = reserve_standard_output(arguments); !status) return status.error();
  return command.run(arguments);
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
  if (!wants_help && !arguments->has("help")) return run(**command, *arguments);
  print_help(**command);
  return kDone;
}

/// Has the library's messages advise flags.
void name_options_as_flags() {
  tfg::OptionNames& names = tfg::option_names();
  names.signature = "--signature";
  names.function = "--function";
  names.trace = "--trace";
  names.inputs = "--input";
  names.outputs = "--output";
  names.values = "--set";
  names.custom_ops = "--declare";
  names.forces_shapes = "--force-shapes";
  names.carries_state = "--state";
  names.uses_moving_averages = "--moving-averages";
  names.allow_outputs_in_loops = "--allow-in-loops";
  names.opset = "--opset";
  names.converters = "--pass-through";
  names.channels_first = "--channels-first";
  names.export_onnx = "tfgraph export";
  names.summarize = "tfgraph inspect";
  names.annotate = "convert --add-shapes";
  names.load_without_weights = "tfgraph inspect - < MODEL";
}

int run_and_report(int argc, char** argv) {
  name_options_as_flags();
  tfg::Result<int> exit_code = dispatch(argc, argv);
  if (exit_code && (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)) {
    exit_code = tfg::with_path(
        tfg::with_cause(tfg::Error(tfg::Errc::io), "cannot write to it: " + std::generic_category().message(errno)),
        "standard output");
  }
  if (!exit_code) report(exit_code.error());
  return exit_code.value_or(kFailed);
}

/// Reports the exception that is being handled, without allocating.
void report_exception() {
  const auto say = [](const char* cause) { static_cast<void>(std::fprintf(stderr, "tfgraph: error: %s\n", cause)); };
  try {
    throw;
  } catch (const std::bad_alloc&) {
    say("out of memory; allow the process more, or give it a smaller model");
  } catch (const std::exception& exception) {
    say(exception.what());
  }
}

/// An exception that leaves a destructor or another thread cannot be caught by `main`.
[[noreturn]] void exit_for_exception() {
  if (std::current_exception() == nullptr) std::abort();
  report_exception();
  std::_Exit(kFailed);
}

}  // namespace
}  // namespace tfgraph

int main(int argc, char** argv) {
  tfgraph::handle_signals();
  std::set_terminate(tfgraph::exit_for_exception);
  try {
    tfgraph::prepare_for_windows(argc, argv);
    return tfgraph::run_and_report(argc, argv);
  } catch (const std::exception&) {  // Caught, so that unfinished files are removed on the way here.
    tfgraph::report_exception();
    return tfgraph::kFailed;
  }
}
