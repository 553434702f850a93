#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/summary.hpp"
#include "tfgraph_lite/rewrite/freeze/options.hpp"
#include "tfgraph_lite/rewrite/inline/work_graph.hpp"
#include "tfgraph_lite/rewrite/prune/plan.hpp"
#include "tfgraph_lite/rewrite/scope.hpp"
#include "tfgraph_lite/view/hosted/assets.hpp"

namespace tfgraph_lite::detail::rewiring {

inline Result<SignatureView> pick_signature(const Model& model, std::string_view key) {
  if (!key.empty()) return model.signature_named(key);
  std::vector<std::string> keys;
  SignatureView last;
  for (const SignatureView& signature : model.signatures()) {
    if (signature.key() == "serving_default") return signature;
    if (signature.is_internal()) continue;
    keys.push_back(in_quotes(signature.key()));
    last = signature;
  }
  if (keys.size() == 1) return last;
  if (keys.empty()) return make_error(Errc::not_found, "the model has no signature; name the outputs to freeze");
  return make_error(Errc::not_found, "there is no signature 'serving_default'; pick one of ", join(keys, ", "));
}

/// The tensors by which a frozen graph is fed and read.
class Boundary {
 public:
  Boundary(const Model& model, WorkGraph& graph) : model_(model), graph_(graph) {}

  /// Cuts the graph at the inputs, and names them and the outputs.
  Status draw(const FreezeOptions& options) {
    has_signature_ = options.outputs.empty();
    if (!has_signature_ && !options.signature.empty()) {
      return make_error(Errc::bad_argument, "name a signature or outputs to freeze, but not both");
    }
    for (const std::string& name : options.outputs) {
      const Result<Edge> output = find_tensor_or_node(model_, name, false);
      if (!output) return output.error();
      const bool is_tensor = !output->is_control() && has_port(model_, *output);
      outputs_[name] = {output->node.id(), is_tensor ? output->port : kControlPort};
    }
    if (!has_signature_) return {};
    const Result<SignatureView> signature = pick_signature(model_, options.signature);
    return signature ? draw(*signature) : signature.error();
  }

  /// The inputs' nodes, then the outputs'.
  std::vector<NodeId> nodes() const {
    std::vector<NodeId> ids;
    for (const std::map<std::string, Wire>* tensors : {&inputs_, &outputs_}) {
      for (const auto& [key, wire] : *tensors) ids.push_back(wire.node);
    }
    return ids;
  }

  /// Fills in the inputs, outputs and assets of a graph of these nodes.
  Status report(const std::vector<NodeId>& kept, Frozen& frozen) const {
    for (const auto& [key, wire] : inputs_) frozen.inputs[key] = name_of(wire);
    for (const auto& [key, wire] : outputs_) frozen.outputs[key] = name_of(wire);
    std::vector<bool> is_kept(graph_.size()), is_fed(graph_.size());
    for (const NodeId id : kept) {
      is_kept[id] = true;
      const std::string& name = graph_[id].name;
      if (!name.empty() && parse_input(name).node == name) continue;
      return make_error(Errc::bad_graph, "a node is called ", in_quotes(name),
                        ", by which its tensors cannot be named");
    }
    for (const auto& [key, wire] : inputs_) is_fed[wire.node] = true;
    for (const AssetView& asset : assets_of(model_.meta_graph())) {
      const Edge tensor = model_.graph().find_tensor(asset.tensor());
      if (!tensor.node || !is_kept[tensor.node.id()] || is_fed[tensor.node.id()]) continue;
      const Result<std::string> path = path_of(asset);
      if (!path) return with_node(path.error(), tensor.node.name());
      frozen.assets[name_of({tensor.node.id(), tensor.port})] = *path;
      is_fed[tensor.node.id()] = true;
    }
    for (const NodeId id : kept) {
      const WorkNode& node = graph_[id];
      if (is_fed[id] || !starts_with(node.op, "Placeholder")) continue;
      if (!has_signature_) frozen.inputs[node.name] = name_of({id, 0});
      if (!has_signature_ || node.op == "PlaceholderWithDefault") continue;
      frozen.warnings.push_back(concat(in_quotes(node.name), " must be fed too, though the signature leaves it out"));
    }
    return {};
  }

 private:
  struct Keyed {
    std::string key;
    Wire wire;
    TensorType type;
  };

  Status draw(const SignatureView& signature) {
    std::vector<Keyed> inputs, outputs;
    for (const NamedTensor& input : describe_tensors(signature.inputs())) {
      if (Status status = flatten(input, input.key, inputs); !status) return status;
    }
    for (const NamedTensor& output : describe_tensors(signature.outputs())) {
      if (Status status = flatten(output, output.key, outputs); !status) return status;
    }
    if (outputs.empty())
      return make_error(Errc::not_found, "the signature ", in_quotes(signature.key()), " has no outputs");
    for (const Keyed& input : inputs) add_input(input);
    for (NodeId id = 0; id < graph_.size(); ++id) {
      for (Wire& input : graph_[id].inputs) input = after_cuts(input);
    }
    for (const Keyed& output : outputs) add_output(output);
    return {};
  }

  // `verify` has bounded this nesting.
  Status flatten(const NamedTensor& tensor, const std::string& key, std::vector<Keyed>& found) const {
    for (std::size_t place = 0; place < tensor.components.size(); ++place) {
      const NamedTensor& part = tensor.components[place];
      Status status = flatten(part, part.key.empty() ? concat(key, '/', place) : concat(key, '/', part.key), found);
      if (!status) return status;
    }
    if (!tensor.components.empty()) return {};
    const Edge edge = model_.graph().find_tensor(tensor.name);
    if (!edge.node || edge.is_control() || !has_port(model_, edge)) {
      return make_error(Errc::bad_graph, "the signature's ", in_quotes(key), " is ", in_quotes(tensor.name),
                        ", which is no tensor of the graph");
    }
    const std::vector<DType> dtypes = model_.ops().output_dtypes(edge.node);
    const auto port = static_cast<std::size_t>(edge.port);
    const DType dtype = port < dtypes.size() && dtypes[port] != DType::invalid ? dtypes[port] : tensor.type.dtype;
    found.push_back({key, {edge.node.id(), edge.port}, {base_dtype(dtype), tensor.type.shape}});
    return {};
  }

  // Whether a node may be called after a key. It may once.
  bool claim(const std::string& key) { return !key.empty() && check_scope(key) && claimed_.insert(key).second; }

  Wire after_cuts(const Wire& wire) const {
    const auto cut = placeholders_.find(wire.key());
    return cut == placeholders_.end() ? wire : Wire{cut->second, 0};
  }

  void add_input(const Keyed& input) {
    const auto [place, is_new] = placeholders_.try_emplace(input.wire.key(), input.wire.node);
    if (is_new && graph_[input.wire.node].op != "Placeholder") {
      place->second = graph_.add(concat(graph_[input.wire.node].name, "/input_", input.wire.port), "Placeholder");
      graph_[place->second].set("dtype", input.type.dtype).set("shape", input.type.shape);
    }
    if (is_new && claim(input.key)) graph_.rename(place->second, input.key);
    inputs_[input.key] = {place->second, 0};
  }

  void add_output(const Keyed& output) {
    Wire& wire = outputs_[output.key] = after_cuts(output.wire);
    if (!claim(output.key) || (wire.port == 0 && graph_[wire.node].name == output.key)) return;
    wire = {graph_.add(output.key, "Identity", {wire}), 0};
    graph_[wire.node].set("T", output.type.dtype);
    graph_.rename(wire.node, output.key);
  }

  std::string name_of(const Wire& wire) const {
    return wire.port == kControlPort ? graph_[wire.node].name : concat(graph_[wire.node].name, ':', wire.port);
  }

  Result<std::string> path_of(const AssetView& asset) const {
    if (asset.filename().empty() || leaves_folder(asset.filename())) {
      return make_error(Errc::bad_graph, "its asset ", in_quotes(asset.filename()),
                        " is outside the model's assets folder");
    }
    const std::string_view folder = head(model_.path(), model_.path().find_last_of("/\\") + 1);
    return concat(folder, "assets/", asset.filename());
  }

  const Model& model_;
  WorkGraph& graph_;
  bool has_signature_ = false;
  std::map<std::string, Wire> inputs_, outputs_;
  std::map<std::pair<NodeId, std::int32_t>, NodeId> placeholders_;  // For each tensor that is an input.
  std::set<std::string> claimed_;
};

}  // namespace tfgraph_lite::detail::rewiring
