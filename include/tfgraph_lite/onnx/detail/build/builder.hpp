#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/pool.hpp"
#include "tfgraph_lite/base/hosted/warnings.hpp"
#include "tfgraph_lite/onnx/detail/build/graph.hpp"
#include "tfgraph_lite/onnx/detail/write/proto.hpp"

namespace tfgraph_lite::detail::lowering {

/// Equal constants of up to this many elements are one. A larger one is a weight, which keeps its name and its body.
inline constexpr Index kMostShared = 16;

/// Owns the nodes and values of an ONNX model, and knows which body and which TensorFlow node is being lowered.
class Builder {
 public:
  explicit Builder(int version) : opset(version) {}
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  const int opset;
  Body top;
  Body* body = &top;
  const Origin* origin = nullptr;
  /// Why the origin is refused, and the opset in which it would not be.
  std::string obstacle;
  int obstacle_opset = 0;
  Warnings warnings;

  /// Keeps the first reason. What is computed from the false value that it gives is false too.
  Value refuse(std::string_view reason, int needed = 0) {
    if (!obstacle.empty()) return {};
    obstacle = reason;
    obstacle_opset = needed;
    return {};
  }

  void warn(const std::string& warning) {
    if (warned_.insert(warning)) warnings.push_back(warning);
  }

  /// One that no node makes, such as an input.
  Value new_value(const TensorType& type, Body* owner = nullptr) {
    return Value(&values_.emplace_back(ValueData{this, owner != nullptr ? owner : body, type}));
  }

  /// Stands for a table or an asset. It is refused if an ONNX node would read it.
  Value new_handle(DType dtype, const Contents& contents) {
    OnnxNode& marker = emit({}, {}, {}, {{dtype, {}}}, &top);
    marker.obstacle = "ONNX has no handles and no files";
    marker.outputs[0]->contents = &new_contents(contents);
    return marker.outputs[0];
  }

  Contents& new_contents(const Contents& contents) { return contents_.emplace_back(contents); }
  const Origin& new_origin(const NodeRef& node, const Origin* caller) {
    return origins_.emplace_back(Origin{node, caller});
  }
  Body& new_body() { return bodies_.emplace_back(Body{body, body->depth + 1}); }
  std::size_t node_count() const { return nodes_.size(); }

  Value constant(const Tensor& tensor, std::string_view name = {}, Body* owner = nullptr) {
    if (const Status status = tensor.status(); !status) return refuse(status.error().cause());
    const DType dtype = plain_dtype(tensor.dtype());
    if (onnx_number(dtype) == 0) return refuse(concat("ONNX has no ops for ", to_string(dtype)));
    if (owner == nullptr) owner = body;
    Value own, *known = &own;
    if (const Result<SharedBytes> bytes =
            tensor.element_count() <= kMostShared ? tensor.content() : Error(Errc::too_large))
      known = &owner->small_constants[concat(to_string(tensor.type()), bytes->text())];
    if (*known) return *known;
    *known = new_value({dtype, tensor.shape()}, owner);
    (*known)->constant = dtype == tensor.dtype() ? tensor : TensorState::retyped(tensor, dtype, tensor.shape());
    (*known)->name = name.empty() && origin != nullptr ? concat(origin->node.name(), "/constant") : std::string(name);
    return *known;
  }

  /// Adds a node just as it is given, with an output of each type.
  OnnxNode& emit(std::string_view op, Values inputs, Attributes attributes, const std::vector<TensorType>& types,
                 Body* owner = nullptr) {
    OnnxNode& node = nodes_.emplace_back(OnnxNode{std::string(op), std::move(inputs), {}, std::move(attributes)});
    node.body = owner != nullptr ? owner : body;
    node.origin = origin;
    for (const TensorType& type : types) node.outputs.emplace_back(new_value(type, node.body))->producer = &node;
    return node;
  }

  /// Has a node refused, if an output needs it and the opset is below `needed`.
  void require_opset(OnnxNode& node, int needed) const {
    if (opset >= needed || !node.obstacle.empty()) return;
    node.obstacle = concat("it needs opset ", needed);
    node.opset = needed;
  }

 private:
  Pool<ValueData> values_;
  Pool<OnnxNode> nodes_;
  Pool<Body> bodies_;
  Pool<Contents> contents_;
  Pool<Origin> origins_;
  KeyTable warned_;
};

/// Refuses the node that is being lowered, of which `x` is any value.
inline Value refuse(Value x, std::string_view reason, int opset = 0) {
  return x ? x->builder->refuse(reason, opset) : Value();
}

/// Both together, if they can be the same shape.
inline std::optional<Shape> merged(const Shape& a, const Shape& b) {
  if (!a.has_rank() || !b.has_rank()) return a.has_rank() ? a : b;
  if (a.rank() != b.rank()) return std::nullopt;
  Shape both = a;
  for (std::size_t axis = 0; axis < a.sizes().size(); ++axis) {
    if (a[axis] >= 0 && b[axis] >= 0 && a[axis] != b[axis]) return std::nullopt;
    both[axis] = std::max(a[axis], b[axis]);
  }
  return both;
}

/// Says that a value has this shape, as then does what it is a Cast or a Transpose of. What is learnt in a branch does
/// not hold outside it, so a value from there gets an Identity.
inline Value shaped(Value x, const Shape& shape) {
  if (!x || x->is_sequence) return x;
  std::optional<Shape> known = merged(x.shape(), shape);
  if (!known) return refuse(x, concat("the shapes ", to_string(x.shape()), " and ", to_string(shape), " do not fit"));
  Builder& builder = *x->builder;
  if (*known == x.shape()) return x;
  if (x->body != builder.body) return builder.emit("Identity", {x}, {}, {{x.dtype(), *known}}).outputs[0];
  for (Value same = x; known && *known != same.shape() && same->body == builder.body;) {
    same->type.shape = *known;
    const OnnxNode* transpose = made_by(same, "Transpose");
    if (transpose == nullptr && made_by(same, "Cast") == nullptr) break;
    if (transpose != nullptr) known = Shape(permuted(known->sizes(), inverse(transpose->integers("perm"))));
    same = same->producer->inputs[0];
    known = merged(same.shape(), *known);
  }
  return x;
}

inline Value shaped(Value x, const Ints& sizes) { return shaped(x, Shape(sizes)); }

}  // namespace tfgraph_lite::detail::lowering
