#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "strings.hpp"
#include "tfgraph_lite/base/hosted/suggest.hpp"
#include "tfgraph_lite/model/model.hpp"

namespace tfg = tfgraph_lite;

namespace tfgraph {

/// Exit codes.
inline constexpr int kDone = 0, kFoundSomething = 1, kFailed = 2;

struct Flag {
  const char* name;   ///< Without dashes. A name of one letter is a short flag.
  const char* value;  ///< What to call its value in the help, or null for a switch.
  const char* help;
};

inline constexpr Flag kJsonFlag = {"json", nullptr, "Print JSON"};

/// A parsed command line.
struct Arguments {
  std::vector<std::string> models;
  std::vector<std::pair<std::string_view, std::string>> flags;

  bool has(std::string_view flag) const { return !values(flag).empty(); }
  /// Each value that a flag was given.
  std::vector<std::string> values(std::string_view flag) const;
  /// The last of those.
  std::string value(std::string_view flag, const std::string& fallback = {}) const;
  /// The last of those, which must be a whole number in this range.
  tfg::Result<std::int64_t> number(std::string_view flag, std::int64_t fallback, std::int64_t least,
                                   std::int64_t most) const;
};

/// A subcommand. Every one also takes `--tags`, `--declare`, `--limit` and `--help`.
struct Command {
  const char* name;
  const char* summary;
  const char* usage;    ///< What follows the name.
  const char* example;  ///< A whole command line.
  std::vector<Flag> flags;
  /// Gives the exit code; or an error, which is printed and exits with `kFailed`.
  tfg::Result<int> (*run)(const Arguments&);
  /// Whether it takes any number of models, and reads every meta graph of each.
  bool reads_whole_models = false;
  /// Whether it takes exactly two models.
  bool compares_models = false;
};

/// Each subcommand's file defines one of these at namespace scope.
struct Registration {
  explicit Registration(Command command);
};

/// Those that are registered, sorted by name.
const std::vector<Command>& commands();

/// Reads the flags that follow the subcommand's name, which is `argv[0]`.
tfg::Result<Arguments> parse_arguments(const Command& command, int argc, char** argv);
void print_help(const Command& command);

/// An error in how the command was called.
template <class... Parts>
tfg::Error usage_error(const Parts&... parts) {
  return tfg::with_cause(tfg::Error(tfg::Errc::bad_argument), concat(parts...));
}

/// Whether a command reads tensors' values. If not, they are dropped from a pipe.
enum class Weights : std::uint8_t { unused, needed };

/// Takes `--declare` from the command line, for every model that is loaded afterwards.
tfg::Status declare_ops(const Arguments& arguments);
/// Loads the command's model, which is standard input for `-`, and says which meta graph was picked if there was a
/// choice.
tfg::Result<tfg::Model> load_model(const Arguments& arguments, Weights weights);
/// Loads a model for a command that reads all of its meta graphs.
tfg::Result<tfg::Model> load_whole_model(const std::string& path);

/// A TensorFlow 2 graph is little but variables and a call. If the model has functions, this notes `fact` and how to
/// look inside them.
void point_to_functions(const tfg::Model& model, std::string_view fact);

}  // namespace tfgraph
