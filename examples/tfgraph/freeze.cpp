#include "tfgraph_lite/rewrite/freeze.hpp"

#include <map>
#include <string>

#include "json.hpp"
#include "output.hpp"
#include "progress.hpp"
#include "save_result.hpp"

namespace tfgraph {
namespace {

using NamesByKey = std::map<std::string, std::string>;

void print_frozen_as_json(const tfg::Frozen& frozen) {
  Json json;
  const auto add_object = [&](std::string_view key, const NamesByKey& members) {
    json.key(key).begin_object();
    for (const auto& [name, value] : members) json.member(name, value);
    json.end_object();
  };
  json.begin_object();
  add_object("inputs", frozen.inputs);
  add_object("outputs", frozen.outputs);
  json.key("initializers").array(frozen.initializers);
  add_object("assets", frozen.assets);
  json.end_object().print_line();
}

void print_frozen_tensors(const char* heading, const tfg::Inference& types, const NamesByKey& tensors) {
  print(concat('\n', heading, '\n', tensors.empty() ? "  none\n" : ""));
  Table table("  ");
  for (const auto& [key, name] : tensors) {
    const tfg::Edge tensor = types.graph().find_tensor(name);
    table.add({key, name, types.outputs(tensor.node.id()).empty() ? "" : to_string(types.type_of(tensor))});
  }
  table.print();
}

void print_frozen(const tfg::Frozen& frozen) {
  const tfg::Model& graph = frozen.draft.outline();
  print(concat("Froze ", counted(frozen.variable_count, "variable"), " into a graph of ",
               counted(graph.graph().node_count(), "node"), ", ", readable_size(frozen.draft.size()), '\n'));
  if (const tfg::Result<tfg::Inference> types = tfg::infer(graph)) {
    print_frozen_tensors("Inputs", *types, frozen.inputs);
    print_frozen_tensors("Outputs", *types, frozen.outputs);
  }
  Table initializers("  "), assets("  ");
  for (const std::string& name : frozen.initializers) initializers.add({name});
  for (const auto& [tensor, path] : frozen.assets) assets.add({tensor, path});
  if (!frozen.initializers.empty()) print("\nInitializers, to run once\n");
  initializers.print();
  if (!frozen.assets.empty()) print("\nAssets, to feed in every run\n");
  assets.print();
}

tfg::Result<tfg::Frozen> freeze_as_asked(const Arguments& arguments) {
  const tfg::Result<tfg::Model> model = load_model(arguments, Weights::needed);
  if (!model) return model.error();
  if (const tfg::Status status = protect_container(*model, arguments); !status) return status.error();
  tfg::FreezeOptions options{arguments.value("signature"), arguments.values("output"), {}};
  if (options.outputs.empty() && model->signatures().empty()) {
    return tfg::with_path(usage_error("the model has no signature; name what to freeze with --output NAME, ",
                                      "for which tfgraph inspect lists candidates"),
                          model->path());
  }
  if (arguments.has("checkpoint")) {
    const tfg::Result<tfg::Checkpoint> checkpoint = tfg::open_checkpoint(arguments.value("checkpoint"));
    if (!checkpoint) return checkpoint.error();
    options.checkpoint = *checkpoint;
  }
  return with_progress("freezing", [&] { return tfg::freeze(*model, options); });
}

tfg::Result<int> run_freeze(const Arguments& arguments) {
  if (const tfg::Status status = require_output(arguments); !status) return status.error();
  const bool is_piped = arguments.value("o") == "-";
  if (is_piped && arguments.has("json")) return usage_error("--json and -o - would both write to standard output");
  const tfg::Result<tfg::Frozen> frozen = freeze_as_asked(arguments);
  if (!frozen) return frozen.error();
  if (tfg::Result<int> saved = save_result(frozen->draft, arguments); !saved) return saved;
  for (const std::string& warning : frozen->warnings) warn(warning);
  if (!is_piped) (arguments.has("json") ? print_frozen_as_json : print_frozen)(*frozen);
  return kDone;
}

const Registration kFreeze({
    "freeze",
    "Make one self-contained GraphDef, with variables as constants",
    "MODEL [--signature KEY | (--output NAME)...] [--checkpoint PREFIX] -o OUT [--json]",
    "tfgraph freeze my_model/ -o frozen.pb",
    {
        {"signature", "KEY", "The signature to freeze; by default serving_default, or the only one"},
        {"output", "NAME", "A node or tensor to freeze instead of a signature; may be repeated"},
        {"checkpoint", "PREFIX", "The variables' values, if not those saved with the model"},
        {"o", "OUT", "The file to write, as text if it ends in .pbtxt or .txt"},
        kJsonFlag,
    },
    run_freeze,
});

}  // namespace
}  // namespace tfgraph
