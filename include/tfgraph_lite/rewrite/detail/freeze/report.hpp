#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/detail/new_shapes.hpp"
#include "tfgraph_lite/io/assets.hpp"
#include "tfgraph_lite/ops/detail/effects.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/boundary.hpp"
#include "tfgraph_lite/rewrite/freeze_options.hpp"

// Tells the user how to run a frozen graph, once that holds only what it needs.
namespace tfgraph_lite::detail {

inline std::string tensor_name_of(const TensorRef& tensor) {
  return tensor.port() == kControlPort ? std::string(tensor.node().name())
                                       : concat(tensor.node().name(), ':', tensor.port());
}

inline bool is_unread(const Boundary::End& input, const Boundary& boundary) {
  const std::vector<Use> uses = input.tensor.uses();
  const auto is_it = [&](const Boundary::End& output) { return output.tensor == input.tensor; };
  return input.tensor.node().waiters().empty() &&
         std::none_of(boundary.outputs.begin(), boundary.outputs.end(), is_it) &&
         std::none_of(uses.begin(), uses.end(), [](const Use& use) { return bool{use.node}; });
}

/// A model that was not read from its folder leaves it to the caller to find the file.
inline Result<std::string> asset_path(const Model& model, const AssetView& asset, const NodeRef& node) {
  if (asset.filename().empty() || leaves_folder(asset.filename())) {
    return node_error(Errc::bad_graph, node, "its asset ", in_quotes(asset.filename()),
                      " is outside the model's assets folder");
  }
  if (!model.directory().empty()) {
    if (const Result<std::vector<AssetFile>> files = open_asset(model, asset.filename()); !files) return files.error();
  }
  return concat(head(model.path(), model.path().find_last_of("/\\") + 1), "assets/", asset.filename());
}

/// Fills in the inputs, outputs and assets.
inline Status report_ends(const Model& model, const MutableGraph& graph, const Boundary& boundary, Frozen& frozen) {
  std::vector<bool> is_fed(graph.id_count());
  for (const Boundary::End& output : boundary.outputs) frozen.outputs[output.key] = tensor_name_of(output.tensor);
  for (const Boundary::End& input : boundary.inputs) {
    const NodeRef node = input.tensor.node();
    frozen.inputs[input.key.empty() ? std::string(node.name()) : input.key] = tensor_name_of(input.tensor);
    is_fed[node.id()] = true;
  }
  for (const CarriedState& state : frozen.state) is_fed[graph.find_tensor(state.input).node().id()] = true;
  for (const AssetView& asset : assets_of(model.meta_graph())) {
    const TensorRef tensor = stored_tensor(graph, model.graph().find_tensor(asset.tensor()));
    if (!tensor || is_fed[tensor.node().id()]) continue;
    const Result<std::string> path = asset_path(model, asset, tensor.node());
    if (!path) return path.error();
    frozen.assets[tensor_name_of(tensor)] = *path;
    is_fed[tensor.node().id()] = true;
  }
  for (const NodeRef& node : graph.nodes()) {
    if (node.name().empty() || parse_input(node.name()).node != node.name()) {
      return make_error(Errc::bad_graph, "a node is called ", in_quotes(node.name()),
                        ", by which its tensors cannot be named");
    }
    if (is_fed[node.id()] || !node.traits().is_placeholder) continue;
    if (boundary.has_keys && node.op() == "PlaceholderWithDefault") continue;
    frozen.inputs.emplace(node.name(), tensor_name_of(node.output()));
    if (boundary.has_keys)
      frozen.warnings.push_back(concat(in_quotes(node.name()), " is an input too, though the signature leaves it out"));
  }
  return {};
}

/// A value that was needed and did not stay may have picked a branch.
inline void warn_of_idle_words(const Model& model, const Boundary& boundary, Warnings& warnings) {
  const auto warn = [&](std::string_view option, const std::string& name) {
    warnings.push_back(concat(option, ' ', in_quotes(name), " changes nothing: no output depends on it"));
  };
  const auto branches = [](std::string_view op) {
    return op_traits(op).flow == FlowRole::branch ||
           is_among(op, "If StatelessIf Case StatelessCase While StatelessWhile For");
  };
  for (const Boundary::Fixed& fixed : boundary.fixed) {
    if (!fixed.node && !(fixed.is_needed && has_stored_op(model, branches))) warn(option_names().values, fixed.name);
  }
  for (const Boundary::End& input : boundary.inputs) {
    if (!input.named.empty() && is_unread(input, boundary)) warn(option_names().inputs, input.named);
  }
  for (const std::string& name : boundary.left_behind) warn(option_names().inputs, name);
}

/// Refuses an input size that the model ruled out, if the graph may have been built for the old one.
inline Status check_wider_shapes(const Model& frozen, const Boundary& boundary) {
  std::vector<NewShape> shapes;
  for (const Boundary::End& input : boundary.inputs) {
    if (!input.ruled_out) continue;
    if (is_unread(input, boundary)) {
      return make_error(Errc::bad_argument, in_quotes(input.named), " has the shape ", to_string(*input.ruled_out),
                        " and nothing reads it, so the outputs may have been built for that; export the model with ",
                        "the size left open, or take the risk with ", option_names().forces_shapes);
    }
    shapes.push_back({input.named, tensor_name_of(input.tensor), *input.ruled_out, input.type.shape});
  }
  return shapes.empty() ? Status() : check_new_shapes(frozen, topological_order(frozen.graph()), shapes);
}

}  // namespace tfgraph_lite::detail
