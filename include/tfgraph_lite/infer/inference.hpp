#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "tfgraph_lite/base/hosted/shared_span.hpp"
#include "tfgraph_lite/eval/tensor.hpp"
#include "tfgraph_lite/infer/options.hpp"
#include "tfgraph_lite/model/model.hpp"

namespace tfgraph_lite {
namespace detail {
class NodeKinds;
namespace inference {
struct Findings;
}  // namespace inference
}  // namespace detail

/// The dtype and shape of every tensor in a graph or a function's body. It keeps its model alive, and is cheap to copy.
class Inference {
 public:
  Inference() = default;

  /// The graph or body to which node ids refer.
  const OwnedGraph& graph() const&;
  OwnedGraph graph() const&& { return graph(); }

  /// A type for each of a node's outputs. Empty if there is no such node.
  SharedSpan<TensorType> outputs(NodeId node) const;

  /// The type of the tensor that an input edge carries. Unknown for a control edge or one that names no tensor.
  const TensorType& type_of(const Edge& input) const&;
  TensorType type_of(const Edge& input) const&& { return type_of(input); }

  /// The value of a small tensor, if every element of it is known, be that from constants or from shapes.
  std::optional<Tensor> value_of(const Edge& input) const;
  std::optional<Tensor> value_of(NodeId node, std::size_t port = 0) const;

  /// Each element of a small int32, int64 or bool tensor, in row-major order, if it is known. Empty where the tensor's
  /// elements were not followed.
  std::vector<std::optional<std::int64_t>> elements_of(const Edge& input) const;
  std::vector<std::optional<std::int64_t>> elements_of(NodeId node, std::size_t port = 0) const;

  /// What an output that is a handle or a list is declared to hold: a variable's value, a list's element, a queue's
  /// components, or a table's key and value. Empty where that is unknown.
  SharedSpan<TensorType> held_types(NodeId node, std::size_t port = 0) const;
  /// What the shapes of all the elements that were stored in a list or a TensorArray's flow have in common.
  Shape stored_shape(NodeId node, std::size_t port = 0) const;

  /// In dependency order, those for which TensorFlow would refuse to import the graph. A function's body has none.
  SharedSpan<ShapeMismatch> mismatches() const;

 private:
  friend struct detail::inference::Findings;

  const detail::inference::Findings& findings() const;

  std::shared_ptr<const detail::inference::Findings> findings_;
};

namespace detail {

/// Those of the nodes of an inference's graph. They last as long as it does.
const NodeKinds& kinds_of(const Inference& inferred);

/// The nodes that cannot take their inputs, whether or not TensorFlow's import can tell. They may never run.
Span<const ShapeMismatch> misfits_of(const Inference& inferred);

/// The nodes at or after which the import may fail once it is told what was inferred: the misfits, and those whose
/// shape function is at odds with their kernel.
Span<const NodeId> contested_nodes(const Inference& inferred);

}  // namespace detail

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/infer/detail/inference.ipp"
#endif
