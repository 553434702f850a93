#include "tfgraph_lite/rewrite/prune.hpp"

#include <string>
#include <vector>

#include "output.hpp"
#include "save_result.hpp"

namespace tfgraph {
namespace {

void describe_prune(const tfg::Model& before, const tfg::Model& after) {
  std::string line =
      "kept " + with_commas(after.graph().node_count()) + " of " + counted(before.graph().node_count(), "node");
  if (!before.functions().empty()) {
    line += " and " + with_commas(after.functions().size()) + " of " + counted(before.functions().size(), "function");
  }
  note(line);
  for (const tfg::Node& input : after.graph().nodes_with_op("Placeholder")) {
    if (before.graph().find(input.name()).op() == input.op()) continue;
    note(concat("new input: ", input.name(), ":0", input.consumers().empty() ? ", which no node reads" : ""));
  }
}

tfg::Result<int> run_prune(const Arguments& arguments) {
  if (!arguments.has("output") && !arguments.has("signature") && !arguments.has("collection")) {
    return usage_error("say what to keep, with --output, --signature or --collection");
  }
  for (const std::string& input : arguments.values("input")) {
    if (!contains(input, "=")) continue;
    return usage_error("prune's --input takes a name without a shape, not ", in_quotes(input));
  }
  if (const tfg::Status status = require_output(arguments); !status) return status.error();
  const tfg::Result<tfg::Model> model = load_model(arguments, Weights::needed);
  if (!model) return model.error();
  const tfg::Draft draft(*model);

  tfg::PruneOptions options;
  options.outputs = arguments.values("output");
  options.signatures = arguments.values("signature");
  options.collections = arguments.values("collection");
  options.inputs = arguments.values("input");
  options.keep_variable_handles = !arguments.has("drop-unused-variables");
  options.keep_saver = arguments.has("keep-saver") || writes_saved_model(draft, arguments);
  options.keep_object_graph = !arguments.has("drop-object-graph");
  options.allow_outputs_in_loops = arguments.has("allow-in-loops");
  const tfg::Result<tfg::Draft> pruned = tfg::prune(draft, options);
  tfg::Result<int> saved = save_result(pruned, arguments);
  if (saved) describe_prune(*model, pruned->skeleton());
  return saved;
}

const Registration kPrune({
    "prune",
    "Keep only what some outputs, a signature or a collection need",
    "MODEL (--output NAME | --signature KEY | --collection NAME)... [--input NAME]... -o OUT",
    "tfgraph prune model.pb --output logits -o pruned.pb",
    {
        {"output", "NAME", "Keep this node or tensor; may be repeated, like the next three"},
        {"signature", "KEY", "Keep this signature"},
        {"collection", "NAME", "Keep the members of this collection, such as train_op"},
        {"input", "NAME", "Cut the graph at this tensor, which becomes a Placeholder"},
        {"keep-saver", nullptr, "Keep what restores the variables, as a folder always does"},
        {"drop-unused-variables", nullptr, "With --signature, do not keep every VarHandleOp"},
        {"drop-object-graph", nullptr, "Drop TensorFlow 2's objects, and the functions that only they use"},
        {"allow-in-loops", nullptr, "Take an output inside a TensorFlow 1 loop, though TensorFlow cannot fetch it"},
        kOutputFlag,
    },
    run_prune,
});

}  // namespace
}  // namespace tfgraph
