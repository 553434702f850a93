#include "freezing.hpp"

#include <map>
#include <string>

#include "input_shapes.hpp"
#include "limits.hpp"
#include "output.hpp"
#include "tfgraph_lite/rewrite/save.hpp"
#include "tfgraph_lite/rewrite/saved_model.hpp"

namespace tfgraph {
namespace {

using NamesByKey = std::map<std::string, std::string>;

void print_frozen_tensors(const char* heading, const tfg::Inference& types, const NamesByKey& tensors) {
  print(concat('\n', heading, '\n', tensors.empty() ? "  none\n" : ""));
  Table table("  ");
  for (const auto& [key, name] : tensors) {
    const tfg::Edge tensor = types.graph().find_tensor(name);
    table.add({key, name, types.outputs(tensor.node.id()).empty() ? "" : to_string(types.type_of(tensor))});
  }
  table.print();
}

tfg::Status read_inputs_and_values(const Arguments& arguments, tfg::FreezeOptions& options) {
  Arguments shaped;
  for (const std::string& given : arguments.values("input")) {
    if (contains(given, "=")) {
      shaped.flags.emplace_back("input", given);
    } else {
      options.inputs.push_back({given});
    }
  }
  const tfg::Result<tfg::InferOptions> shapes = parse_input_shapes(shaped);
  if (!shapes) return shapes.error();
  for (const auto& [name, shape] : shapes->input_shapes) options.inputs.push_back({name, shape});
  for (const std::string& given : arguments.values("set")) {
    const std::size_t equals = given.find('=');
    if (equals == std::string::npos || equals == 0) {
      return usage_error("--set takes a name and a value, as in is_training=false, not ", in_quotes(given));
    }
    if (!options.values.emplace(given.substr(0, equals), given.substr(equals + 1)).second) {
      return usage_error("--set gives ", in_quotes(given.substr(0, equals)), " twice");
    }
  }
  return {};
}

}  // namespace

std::vector<Flag> freezing_flags(const std::vector<Flag>& more, const Flag& out) {
  std::vector<Flag> flags = {
      {"signature", "KEY", "The signature to freeze (default: serving_default, or the only one)"},
      {"output", "NAME", "A node or tensor to freeze, alone or besides --signature; may be repeated"},
      {"function", "NAME", "A saved function, such as __call__, to freeze instead of a signature"},
      kTraceFlag,
      {"checkpoint", "PREFIX", "The variables' values, if not those saved with the model"},
      {"moving-averages", nullptr, "Take each variable's ExponentialMovingAverage shadow, where it has one"},
      {"input", "NAME[=SHAPE]", "Fix an input's shape, as in x=1x224x224x3, or cut the graph there; may be repeated"},
      {"set", "NAME=VALUE", "Fix a value, as in is_training=false, and drop the dead branches; may be repeated"},
      kForceShapesFlag,
      {"state", nullptr, "Make an input and an output of each variable that the outputs read and write"},
  };
  flags.insert(flags.end(), more.begin(), more.end());
  flags.push_back(out);
  flags.push_back(kJsonFlag);
  return flags;
}

std::vector<Flag> optimizing_flags(std::vector<Flag> more, const Flag& out) {
  more.insert(more.begin(),
              {{"strip-checks", nullptr, "Remove Assert, CheckNumerics and printing, with what only they need"},
               {"unroll", "N", "Unroll loops that are known to run at most N rounds (default: 1)"},
               {"skip", "PASS", "A pass to leave out, by its name in optimize's report; may be repeated"}});
  return freezing_flags(more, out);
}

tfg::Status read_optimize_flags(const Arguments& arguments, tfg::OptimizeOptions& options) {
  const tfg::Result<std::int64_t> rounds = arguments.number("unroll", 1, 1, INT32_MAX);
  if (!rounds) return rounds.error();
  options.unroll = static_cast<std::size_t>(*rounds);
  options.skip = arguments.values("skip");
  options.strips_checks = arguments.has("strip-checks");
  return {};
}

tfg::Result<FreezeRequest> read_freeze_request(const Arguments& arguments, NameCheck check_name) {
  if (const tfg::Status status = require_output(arguments, check_name); !status) return status.error();
  if (arguments.value("o") == "-" && arguments.has("json"))
    return usage_error("--json and -o - would both write to standard output");
  tfg::FreezeOptions options{arguments.value("signature"), arguments.values("output"), {}};
  options.function = arguments.value("function");
  options.uses_moving_averages = arguments.has("moving-averages");
  options.carries_state = arguments.has("state");
  options.forces_shapes = arguments.has("force-shapes");
  const tfg::Result<std::optional<std::size_t>> trace = parse_trace(arguments);
  if (!trace) return trace.error();
  options.trace = *trace;
  if (const tfg::Status status = read_inputs_and_values(arguments, options); !status) return status.error();

  const tfg::Result<tfg::Model> model = load_model(arguments, Weights::needed);
  if (!model) return model.error();
  if (const tfg::Status status = protect_container(*model, arguments); !status) return status.error();
  if (arguments.has("checkpoint")) {
    const tfg::Result<tfg::Checkpoint> checkpoint = tfg::open_checkpoint(arguments.value("checkpoint"), limits());
    if (!checkpoint) return checkpoint.error();
    options.checkpoint = *checkpoint;
  }
  return FreezeRequest{*model, options};
}

tfg::Result<int> save_frozen(const tfg::Frozen& frozen, const Arguments& arguments) {
  const bool is_folder = tfg::saves_as_folder(frozen.draft, output_path(arguments));
  return save_result(is_folder ? tfg::to_saved_model(frozen) : frozen.draft, arguments);
}

void add_names(Json& json, std::string_view key, const NamesByKey& names) {
  json.key(key).begin_object();
  for (const auto& [name, value] : names) json.member(name, value);
  json.end_object();
}

void add_state(Json& json, const std::vector<tfg::CarriedState>& carried) {
  json.key("state").begin_array();
  for (const tfg::CarriedState& state : carried) {
    json.begin_object().member("name", state.name).member("input", state.input);
    json.member("output", state.output).end_object();
  }
  json.end_array();
}

void add_how_to_run(Json& json, const tfg::Frozen& frozen) {
  add_names(json, "inputs", frozen.inputs);
  add_names(json, "outputs", frozen.outputs);
  json.key("initializers").array(frozen.initializers);
  add_names(json, "assets", frozen.assets);
  add_state(json, frozen.state);
}

void print_state(const std::vector<tfg::CarriedState>& carried) {
  Table table("  ");
  for (const tfg::CarriedState& each : carried) table.add({each.name, each.input, each.output});
  if (!carried.empty()) print("\nState: feed each input what its output was in the last run\n");
  table.print();
}

void print_how_to_run(const tfg::Frozen& frozen) {
  const tfg::Model& graph = frozen.draft.skeleton();
  if (const tfg::Result<tfg::Inference> types = tfg::infer(graph)) {
    print_frozen_tensors("Inputs", *types, frozen.inputs);
    print_frozen_tensors("Outputs", *types, frozen.outputs);
  }
  print_state(frozen.state);
  Table initializers("  "), assets("  ");
  for (const std::string& name : frozen.initializers) initializers.add({name});
  for (const auto& [tensor, path] : frozen.assets) assets.add({tensor, path});
  if (!frozen.initializers.empty()) print("\nInitializers, to run once\n");
  initializers.print();
  if (!frozen.assets.empty()) print("\nAssets, to feed in every run\n");
  assets.print();
}

}  // namespace tfgraph
