#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/detail/serving/mode_inputs.hpp"
#include "tfgraph_lite/model/detail/frames.hpp"
#include "tfgraph_lite/model/walk.hpp"

// A layer is a node that joins weights with data. The network is the layers and all that they read. Labels are the
// inputs that the network does not read, and the outputs are where its results first meet them.
namespace tfgraph_lite::detail::serving {

/// Whether a name has one of the scopes in which TensorFlow puts the nodes that it derives for a gradient.
inline bool is_in_gradient_scope(std::string_view name) {
  if (!contains(name, "gradient")) return false;
  for (std::size_t end = 0; (end = name.find('/')) != std::string_view::npos; name = tail(name, end + 1)) {
    const std::string_view scope = head(name, end);
    const bool is_numbered = starts_with(scope, "gradients_") && is_digit(scope.back());
    if (scope == "gradients" || scope == "gradient_tape" || is_numbered) return true;
  }
  return false;
}

inline Follow along_data(bool backwards) {
  Follow follow = within_body(backwards);
  follow.control = false;
  return follow;
}

/// By port, whether any node reads it; or with `readers`, any of those.
inline std::vector<bool> read_ports(const Inference& inference, const Node& node, const Walk* readers = nullptr) {
  std::vector<bool> is_read(inference.outputs(node.id()).size());
  for (const Edge& use : node.consumers()) {
    const auto port = static_cast<std::size_t>(use.port);
    if (port < is_read.size() && (readers == nullptr || readers->has(use.node.id()))) is_read[port] = true;
  }
  return is_read;
}

/// What all the searches of one graph share.
struct Subject {
  Subject(const Model& model, const Inference& inferred, const Roles& op_roles)
      : program(model),
        inference(inferred),
        roles(op_roles),
        order(topological_order(inferred.graph())),
        frames(inferred.graph()),
        modes(inferred, op_roles, order) {}

  Program program;
  const Inference& inference;
  const Roles& roles;
  std::vector<NodeId> order;
  Frames frames;
  ModeInputs modes;
};

class OutputFinder {
 public:
  explicit OutputFinder(const Subject& subject)
      : subject_(subject),
        inference_(subject.inference),
        graph_(inference_.graph()),
        roles_(subject.roles),
        backward_(dependents(true)),
        weighted_(dependents()),
        fed_(dependents()),
        network_(subject.program, along_data(false)),
        labelled_(dependents()) {}

  std::vector<Edge> find() {
    bool is_for_training = false;
    for (const Node& node : graph_.nodes()) {
      const bool is_derived = is_in_gradient_scope(node.name()) || is_gradient_seed(node);
      if (is_derived) backward_.add(node.id());
      is_for_training = is_for_training || is_derived || roles_[node].is_cross_entropy;
    }
    if (!is_for_training) return {};
    find_network();
    find_labels();
    std::vector<Edge> outputs = find_outputs();
    if (!outputs.empty()) return outputs;
    find_targets();
    return find_outputs();
  }

 private:
  // A walk to what depends on its roots' values.
  Walk dependents(bool counts_shapes = false) const {
    Walk walk(subject_.program, along_data(true));
    for (const Node& node : graph_.nodes()) {
      if (counts_shapes || !roles_[node].reads_only_shape) continue;
      for (std::size_t port = 0; port < inference_.outputs(node.id()).size(); ++port) {
        walk.cut(node.id(), static_cast<std::int32_t>(port));
      }
    }
    return walk;
  }

  // A gradient starts from a one in the shape of the loss, whatever its scope is called.
  bool is_gradient_seed(const Node& node) const {
    return roles_[node].fills && inference_.type_of({node, 0, 0, {}}).shape.is_scalar() &&
           is_float_one(inference_, node.input(1));
  }

  bool has(const Walk& walk, const Edge& edge) const {
    return edge.node && !edge.is_control() && walk.has(edge.node.id()) && !roles_[edge.node].reads_only_shape;
  }

  bool is_learned(const Edge& edge) const { return has(weighted_, edge) && has(fed_, edge); }
  bool is_raw(const Edge& edge) const { return !has(weighted_, edge) && has(fed_, edge); }

  bool is_feed(const Node& node) const {
    if (!roles_[node].traits.is_placeholder) return roles_[node].takes_batch;
    const Shape& shape = inference_.type_of({node, 0, 0, {}}).shape;
    return !shape.is_scalar() && !subject_.modes.kind_of(node.id());
  }

  // A penalty on the weights is a scalar, so adding it to the loss makes no layer, unless the model has no other.
  bool is_layer(const Node& node, bool takes_scalars) const {
    if (backward_.has(node.id()) || roles_[node].traits.changes_resource()) return false;
    bool has_weight = false, has_data = false;
    for (const Edge& input : node.inputs()) {
      const TensorType& type = inference_.type_of(input);
      const bool is_array = takes_scalars || !type.shape.is_scalar() || type.dtype == DType::resource;
      has_weight = has_weight || (has(weighted_, input) && !has(fed_, input) && is_array);
      has_data = has_data || has(fed_, input);
    }
    return has_weight && has_data;
  }

  void find_network() {
    bool has_variable = false;
    for (const Node& node : graph_.nodes()) {
      if (is_feed(node)) fed_.add(node.id());
      if (roles_[node].traits.resource != ResourceKind::variable) continue;
      weighted_.add(node.id());
      has_variable = true;
    }
    for (const Node& node : graph_.nodes_with_op("Const")) {
      const TensorType& type = inference_.type_of({node, 0, 0, {}});
      if (!has_variable && number_format(type.dtype).is_float() && type.shape.rank() > 1) weighted_.add(node.id());
    }
    for (const bool takes_scalars : {false, true}) {
      if (!network_.nodes().empty()) break;
      for (const Node& node : graph_.nodes()) {
        if (is_layer(node, takes_scalars)) network_.add(node.id());
      }
    }
  }

  void find_labels() {
    for (const Node& node : graph_.nodes()) {
      if (roles_[node].is_cross_entropy) labelled_.add(node.id());
      if (!is_feed(node)) continue;
      std::vector<bool> is_input(inference_.outputs(node.id()).size() + 1);
      const auto port_of = [&](const Edge& use) {
        return std::min(static_cast<std::size_t>(use.port), is_input.size() - 1);
      };
      for (const Edge& use : node.consumers()) {
        if (network_.has(use.node.id())) is_input[port_of(use)] = true;
      }
      for (const Edge& use : node.consumers()) {
        if (!use.is_control() && !is_input[port_of(use)]) labelled_.add(use.node.id());
      }
    }
  }

  // An autoencoder or a language model takes its labels from its input.
  void find_targets() {
    for (const Node& node : graph_.nodes()) {
      const auto reads_raw = [&](const Edge& input) { return is_raw(input); };
      if (!network_.has(node.id()) && any_of(node.inputs(), reads_raw)) labelled_.add(node.id());
    }
  }

  // Whether a loss is made of such a node, so that the result is rather what it reads.
  bool is_part_of_loss(const Node& node) const {
    if (network_.has(node.id())) return false;
    if (node.op() == "Reshape") {  // A cross-entropy flattens its input, to a shape that it computes.
      const std::ptrdiff_t rank = inference_.type_of(node.input(0)).shape.rank();
      return node.input(1).node.op() != "Const" &&
             (rank < 0 || inference_.type_of({node, 0, 0, {}}).shape.rank() <= rank);
    }
    return roles_[node].is_loss_arithmetic;
  }

  // By node, the result that it is a part of a loss for; no node if it is none, or there are several.
  std::vector<Edge> find_sources() const {
    std::vector<Edge> sources(graph_.id_count());
    for (const NodeId id : subject_.order) {
      const Node node = graph_.node(id);
      if (!is_part_of_loss(node)) continue;
      for (const Edge& input : node.inputs()) {
        if (!is_learned(input)) continue;
        const Edge source = sources[input.node.id()].node ? sources[input.node.id()] : input;
        const bool is_another =
            sources[id].node && (sources[id].node != source.node || sources[id].port != source.port);
        sources[id] = is_another ? Edge() : source;
        if (is_another) break;
      }
    }
    return sources;
  }

  std::vector<Edge> find_outputs() const {
    const std::vector<Edge> sources = find_sources();
    std::vector<bool> is_listed(graph_.id_count());
    std::vector<Edge> scores, classes;
    const auto list = [&](Edge result) {
      if (sources[result.node.id()].node) result = sources[result.node.id()];
      const TensorType& type = inference_.type_of(result);
      if (is_listed[result.node.id()] || subject_.frames.is_in_loop(result.node.id()) || type.shape.is_scalar()) return;
      is_listed[result.node.id()] = true;
      (number_format(base_dtype(type.dtype)).is_float() ? scores : classes).push_back(result);
    };
    for (const Node& node : graph_.nodes()) {
      if (!labelled_.has(node.id()) || backward_.has(node.id()) || network_.has(node.id())) continue;
      if (roles_[node].traits.changes_resource() || roles_[node].reads_only_shape) continue;
      for (const Edge& input : node.inputs()) {
        if (is_learned(input) && !has(labelled_, input)) list(input);
      }
    }
    scores.insert(scores.end(), classes.begin(), classes.end());
    return scores;
  }

  const Subject& subject_;
  const Inference& inference_;
  const Graph& graph_;
  const Roles& roles_;
  Walk backward_, weighted_, fed_, network_, labelled_;
};

}  // namespace tfgraph_lite::detail::serving
