#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/infer/pass.hpp"

namespace tfgraph_lite {

/// The dtype and shape of every tensor in a graph or a function's body. It keeps its model alive.
class Inference {
 public:
  Inference() = default;
  /// Internal.
  Inference(const Model& model, detail::inference::Plan plan, std::vector<detail::inference::Fact> facts,
            std::vector<ShapeMismatch> found)
      : model_(model), plan_(std::move(plan)), mismatches_(std::move(found)) {
    types_.reserve(facts.size());
    first_held_.reserve(facts.size() + 1);
    for (detail::inference::Fact& fact : facts) {
      types_.push_back(std::move(fact.type));
      first_held_.push_back(held_.size());
      for (TensorType& type : fact.contents.types) held_.push_back(std::move(type));
    }
    first_held_.push_back(held_.size());
  }

  /// The graph or body to which node ids refer.
  const Graph& graph() const { return plan_.graph; }

  /// A type for each of a node's outputs. Empty if there is no such node.
  Span<const TensorType> outputs(NodeId node) const {
    if (node >= plan_.steps.size()) return {};
    return {types_.data() + plan_.first_tensor[node], detail::inference::to_size(plan_.outputs_of(node))};
  }

  /// The type of the tensor that an input edge carries. Unknown for a control edge or one that names no tensor.
  const TensorType& type_of(const Edge& input) const {
    const auto tensor = plan_.tensor_on(input);
    return tensor < 0 ? detail::inference::Context::nothing().type : types_[detail::inference::to_size(tensor)];
  }

  /// What an output that is a handle or a list is declared to hold: a variable's value, a list's element, a queue's
  /// components, or a table's key and value. Empty where that is unknown.
  Span<const TensorType> held_types(NodeId node, std::size_t port = 0) const {
    if (port >= outputs(node).size()) return {};
    const std::size_t tensor = plan_.first_tensor[node] + port;
    return {held_.data() + first_held_[tensor], first_held_[tensor + 1] - first_held_[tensor]};
  }

  /// In dependency order, those for which TensorFlow would refuse to import the graph. A function's body has none.
  Span<const ShapeMismatch> mismatches() const { return mismatches_; }

 private:
  std::optional<Model> model_;
  detail::inference::Plan plan_;
  std::vector<TensorType> types_;  // By tensor, as is the next.
  std::vector<std::size_t> first_held_;
  std::vector<TensorType> held_;
  std::vector<ShapeMismatch> mismatches_;
};

}  // namespace tfgraph_lite
