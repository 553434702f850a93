#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/rewrite/attr_value.hpp"

// The builders of release 0.1, which write nodes just as they are told. `MutableGraph` is the way to edit a graph.
namespace tfgraph_lite {

/// A node for a `GraphBuilder` or a `FunctionBuilder`: a new one, or a copy to change. A copy keeps its unknown fields.
class NodeBuilder {
 public:
  std::string name, op;
  std::vector<std::string> inputs;
  std::string device;

  NodeBuilder(std::string_view node_name, std::string_view node_op, std::vector<std::string> node_inputs = {})
      : name(node_name), op(node_op), inputs(std::move(node_inputs)) {}
  /// A copy of a node, weights included.
  explicit NodeBuilder(const NodeView& node) : NodeBuilder(nullptr, node) {}
  /// A copy of a node of `draft.skeleton()` or of its functions, which refers to large tensors and does not copy them.
  NodeBuilder(const Draft& draft, const NodeView& node) : NodeBuilder(&draft, node) {}
  NodeBuilder(const Model& model, const NodeView& node) = delete;  // Make the draft once.

  /// Sets an attr, in place of any with this key.
  NodeBuilder& attr(std::string_view key, const AttrValue& value);
  NodeBuilder& remove_attr(std::string_view key);

 private:
  friend class FunctionBuilder;
  friend class GraphBuilder;

  NodeBuilder(const Draft* draft, const NodeView& node);
  detail::Patchwork encode() const;

  std::map<std::string, detail::Patchwork> attrs_;  // Each a whole field.
  detail::Patchwork others_;
};

/// A Placeholder node.
NodeBuilder placeholder(std::string_view name, const TensorType& type);

/// A Const node. `values` is anything that `AttrValue::tensor` takes.
template <class Values>
NodeBuilder constant(std::string_view name, const TensorType& type, const Values& values) {
  return NodeBuilder(name, "Const").attr("dtype", type.dtype).attr("value", AttrValue::tensor(type, values));
}

/// A function for a `GraphBuilder`. Its nodes write their inputs as `argument` or `node:output:0`.
class FunctionBuilder {
 public:
  explicit FunctionBuilder(std::string_view name);
  /// A copy of a function to add to, with the same choice as for a node.
  explicit FunctionBuilder(const FunctionView& function);
  FunctionBuilder(const Draft& draft, const FunctionView& function);

  FunctionBuilder& input(std::string_view name, DType dtype);
  /// An output, and the tensor that it returns.
  FunctionBuilder& output(std::string_view name, DType dtype, std::string_view tensor);
  /// Has a node run even though no output needs it.
  FunctionBuilder& control_output(std::string_view node);
  FunctionBuilder& add(const NodeBuilder& node);
  FunctionBuilder& attr(std::string_view key, const AttrValue& value);

 private:
  friend class GraphBuilder;

  detail::Patchwork signature_, rest_;
};

/// Makes a graph, or changes one. It neither checks names and edges nor follows a change into other nodes or
/// signatures.
class GraphBuilder {
 public:
  /// Starts an empty GraphDef. The default version is the first in which every attr means what it does today.
  explicit GraphBuilder(const Versions& versions = {27, 0}, const Limits& limits = {});
  /// Starts from a model in any container. All that is not changed is kept byte for byte.
  explicit GraphBuilder(Draft base) : base_(std::move(base)) {}

  /// Adds a node to the end of the graph, or a function to the end of its library.
  GraphBuilder& add(const NodeBuilder& node);
  GraphBuilder& add(const FunctionBuilder& function);
  /// These take a view from the base's skeleton, of a node in the graph or in a function. Replacing a node several
  /// times puts several in its place.
  GraphBuilder& replace(const NodeView& old, const NodeBuilder& node);
  GraphBuilder& remove(const NodeView& old);
  GraphBuilder& remove(const FunctionView& old);

  /// The result so far, or the first fault in what was given.
  Result<Draft> finish() const;

 private:
  Draft base_;
  detail::Patchwork nodes_, functions_, versions_;
  std::map<const std::byte*, std::vector<detail::Patchwork>> changes_;  // What takes the place of what is stored there.
};

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/rewrite/detail/released.ipp"
#endif
