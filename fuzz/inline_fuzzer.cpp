// Inlines and freezes any model, with any inputs and values fixed. A result must verify, and have no call, no variable
// and no edge left dangling; inlining must keep every name, and change nothing the second time.
// seeds: tests/data/odd/graphdef/op_is_a_function.pb tests/data/odd/saved_model/*/saved_model.pb
// seeds: tests/data/freeze/*/saved_model.pb tests/data/freeze/*.meta
#include "tfgraph_lite/rewrite/inline.hpp"

#include <iterator>
#include <string>

#include "support/bundle.hpp"
#include "support/fuzz.hpp"
#include "tfgraph_lite/io/load.hpp"
#include "tfgraph_lite/model/objects.hpp"
#include "tfgraph_lite/rewrite/freeze.hpp"

namespace inline_fuzzer {

using fuzz::require;

tfg::Result<std::string> checked_bytes(const tfg::Draft& draft) {
  tfg::Result<std::string> bytes = draft.to_bytes();
  if (!bytes) return bytes;
  require(static_cast<bool>(tfg::verify(*bytes, draft.skeleton().format())), "a result verifies");
  for (const tfg::Node& node : draft.skeleton().graph().nodes()) {
    if (node.view().attr("_XlaMustCompile").exists()) continue;
    require(node.op() != "PartitionedCall" && node.op() != "StatefulPartitionedCall", "no call is left");
    require(draft.skeleton().ops().origin(node.op()) != tfg::OpOrigin::function, "no op is a function");
  }
  return bytes;
}

void check_inlining(const tfg::Model& model) {
  const tfg::Result<tfg::Draft> once = tfg::inline_calls(model);
  const tfg::Result<std::string> bytes = once ? checked_bytes(*once) : once.error();
  if (!bytes) return;
  const tfg::Graph& graph = once->skeleton().graph();
  for (const tfg::Node& node : model.graph().nodes()) require(static_cast<bool>(graph.find(node.name())), "names stay");
  require(graph.duplicate_nodes().count() == model.graph().duplicate_nodes().count(), "new names are unique");
  const tfg::Result<tfg::Draft> twice = tfg::inline_calls(*once);
  if (twice) fuzz::require_same(*bytes, twice->to_bytes().value_or({}), "inlining twice equals once");
}

/// A checkpoint in which whatever the model may ask for is there, and suits one of its variables.
tfg::Result<tfg::Checkpoint> checkpoint_for(const tfg::Model& model, fuzz::Input& input) {
  constexpr std::size_t kMostKeys = 32;
  constexpr std::int64_t kMostElements = 2048;
  std::vector<std::string> keys;
  std::vector<tfg::NodeView> variables;
  const auto search = [&](const tfg::Repeated<tfg::NodeView>& nodes) {
    for (const tfg::NodeView& node : nodes) {
      if (node.op() == "VarHandleOp" || node.op() == "VariableV2")
        keys.emplace_back(variables.emplace_back(node).name());
      if (!tfg::detail::ends_with(node.name(), "RestoreV2/tensor_names")) continue;
      for (const tfg::Payload& key : node.attr("value").as_tensor().value_or({}).payloads()) {
        if (keys.size() < kMostKeys) keys.emplace_back(key.bytes.text());
      }
    }
  };
  search(model.meta_graph().graph().nodes());
  for (const tfg::FunctionView& function : model.functions()) search(function.nodes());
  bundle::Writer writer;
  for (std::size_t row = 0; row < keys.size() && row < kMostKeys && !variables.empty(); ++row) {
    const tfg::NodeView& like = variables[input.below(variables.size())];
    const tfg::DType dtype = like.attr("dtype").as_dtype().value_or({});
    const tfg::Shape shape(like.attr("shape").as_shape().value_or({}));
    if (keys[row].empty() || shape.element_count() < 0 || shape.element_count() > kMostElements) continue;
    const auto count = static_cast<std::size_t>(shape.element_count());
    const std::string stored = dtype == tfg::DType::string ? writer.store_strings(std::vector<std::string>(count, "s"))
                                                           : writer.store(std::string(count * dtype_size(dtype), '\1'));
    writer.rows[keys[row]] = proto::tensor(static_cast<int>(dtype), shape.sizes(), stored);
  }
  return tfg::checkpoint_from_bytes(bundle::index(writer.rows), {tfg::SharedBytes(std::move(writer.shard))});
}

// Placeholders are picked more often than other nodes, since they are what a predicate is made of.
void specialise(const tfg::Model& model, fuzz::Input& input, tfg::FreezeOptions& options) {
  const auto any_name = [&] {
    const tfg::Graph& graph = model.graph();
    for (const tfg::Node& node : graph.nodes_with_op("Placeholder")) {
      if (input.below(3) == 0) return std::string(node.name());
    }
    const tfg::Node node = graph.node(static_cast<tfg::NodeId>(input.below(graph.node_count() + 1)));
    return std::string(node.name()) + (input.below(8) == 0 ? ":1" : "");
  };
  static const char* const kValues[] = {"false", "true", "0", "1", "-1", "2.5", "[1, 2]", "[[]]", "\"text\""};
  for (std::size_t count = input.below(5); count > 2; --count) {
    const std::string name = any_name();
    options.values[name] = kValues[input.below(std::size(kValues))];
  }
  for (std::size_t count = input.below(6); count > 3; --count) {
    std::vector<std::int64_t> sizes(input.below(5));
    for (std::int64_t& size : sizes) size = static_cast<std::int64_t>(input.below(5)) - 1;
    options.inputs.push_back({any_name()});
    if (input.flip()) options.inputs.back().shape = tfg::Shape(sizes);
  }
  options.uses_moving_averages = input.below(8) == 7;
}

void check_freezing(const tfg::Model& model, fuzz::Input& input) {
  tfg::FreezeOptions options;
  const std::vector<tfg::SignatureView> signatures = model.signatures();
  const std::vector<tfg::SavedFunction> functions = tfg::saved_functions(model);
  if (!functions.empty() && input.below(4) == 3) {
    const tfg::SavedFunction& function = functions[input.below(functions.size())];
    options.function = function.name;
    options.trace = input.below(function.traces.size());
  } else if (!signatures.empty() && input.below(4) != 0) {
    options.signature = signatures[signatures.size() - 1 - input.below(signatures.size())].key();
  } else {
    options.outputs.emplace_back(
        model.graph().node(static_cast<tfg::NodeId>(input.below(model.graph().node_count() + 1))).name());
  }
  options.checkpoint = checkpoint_for(model, input).value_or({});
  specialise(model, input, options);
  const tfg::Result<tfg::Frozen> frozen = tfg::freeze(model, options);
  if (!frozen || !checked_bytes(frozen->draft)) return;
  const tfg::Graph& graph = frozen->draft.skeleton().graph();
  require(graph.nodes_with_op("VarHandleOp").empty() && graph.nodes_with_op("VariableV2").empty(),
          "no variable is left");
  require(graph.duplicate_nodes().empty(), "names are unique");
  require(graph.nodes_with_unresolved_inputs().empty(), "every input names a node");
  for (const std::string& name : frozen->initializers)
    require(static_cast<bool>(graph.find(name)), "an initializer exists");
  for (const auto& [key, tensor] : frozen->inputs) {
    require(tfg::detail::starts_with(graph.find_tensor(tensor).node.op(), "Placeholder"), "an input is a placeholder");
  }
}

}  // namespace inline_fuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::Input input(data, size);
  tfg::LoadOptions options;
  options.limits = fuzz::small_limits();
  const tfg::Result<tfg::Model> model = tfg::load(tfg::SharedBytes(input.bytes()), options);
  if (!model) return 0;
  input.below(3) == 0 ? inline_fuzzer::check_inlining(*model) : inline_fuzzer::check_freezing(*model, input);
  return 0;
}
