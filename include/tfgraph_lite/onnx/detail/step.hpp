#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/onnx/detail/build/slices.hpp"
#include "tfgraph_lite/onnx/lowering.hpp"
#include "tfgraph_lite/rewrite/mutable_graph.hpp"

// What the library's converters work with.
namespace tfgraph_lite::detail::lowering {

using onnx::Lowering;

/// The values of one TensorFlow body's tensors, for one call of it.
struct Scope {
  MutableGraph graph;
  std::vector<Values> outputs;  ///< By node.

  Value operator[](const TensorRef& tensor) const {
    const auto port = static_cast<std::size_t>(tensor.port());
    const NodeId id = tensor.node().id();
    return id < outputs.size() && port < outputs[id].size() ? outputs[id][port] : Value();
  }
};

/// What the initializers set up.
struct Resources {
  Table<Value> tables;  ///< By their shared names.
  bool is_initializing = true;
};

/// The state behind a `Lowering`.
struct Step {
  Builder& builder;
  Resources& resources;
  const Scope& scope;
  const NodeRef& node;
  Values inputs, outputs;
  /// Lowers a function into the current body, and gives its results. None if it could not.
  FunctionRef<Values(const MutableGraph&, const Values&)> call;
};

/// A row of the tables in ops/: TensorFlow ops, and their way into ONNX.
struct Row {
  /// They are this elementwise ONNX op.
  constexpr Row(std::string_view names, std::string_view onnx_op, std::string_view note = {})
      : ops(names), limits(note), same(onnx_op) {}
  /// A function of their inputs, or of the node, gives their one output.
  constexpr Row(std::string_view names, Value (*function)(Value), std::string_view note = {})
      : ops(names), limits(note), of_one(function) {}
  constexpr Row(std::string_view names, Value (*function)(Value, Value), std::string_view note = {})
      : ops(names), limits(note), of_two(function) {}
  constexpr Row(std::string_view names, Value (*function)(Lowering&), std::string_view note = {})
      : ops(names), limits(note), of_node(function) {}
  /// Or it gives several.
  constexpr Row(std::string_view names, Values (*function)(Lowering&), std::string_view note = {})
      : ops(names), limits(note), of_outputs(function) {}

  Values convert(Lowering& to) const {
    if (of_one != nullptr) return {of_one(to.input(0))};
    if (of_two != nullptr) return {of_two(to.input(0), to.input(1))};
    if (of_node != nullptr) return {of_node(to)};
    return of_outputs != nullptr ? of_outputs(to) : Values{make(same, to.inputs())};
  }

  std::string_view ops, limits, same{};
  Value (*of_one)(Value) = nullptr;
  Value (*of_two)(Value, Value) = nullptr;
  Value (*of_node)(Lowering&) = nullptr;
  Values (*of_outputs)(Lowering&) = nullptr;
};

inline Value refuse(Lowering& to, std::string_view reason, int opset = 0) { return to->builder.refuse(reason, opset); }

inline Values refuse_all(Lowering& to, std::string_view reason) { return {refuse(to, reason)}; }

/// Whether the node has one of these ops, which are separated by spaces.
inline bool is(const Lowering& to, std::string_view ops) { return is_among(to.node().op(), ops); }

// Attrs, with their defaults. One that the op does not take reads as zero, so that related ops can share a converter.

inline Index int_attr(const Lowering& to, std::string_view key) { return to.node().attr(key).as_int().value_or(0); }
inline double float_attr(const Lowering& to, std::string_view key) {
  return to.node().attr(key).as_float().value_or(0);
}
inline bool flag(const Lowering& to, std::string_view key) { return to.node().attr(key).as_bool().value_or(false); }
inline std::string_view text_attr(const Lowering& to, std::string_view key) {
  return to.node().attr(key).as_string().value_or("");
}
inline DType dtype_attr(const Lowering& to, std::string_view key) {
  return plain_dtype(to.node().attr(key).as_dtype().value_or(DType::invalid));
}
inline Ints ints_attr(const Lowering& to, std::string_view key) {
  Ints numbers;
  for (const Index number : to.node().attr(key).as_ints().value_or({})) numbers.push_back(number);
  return numbers;
}

/// An input that must be a constant, which a refusal calls `role`.
inline Ints fixed_ints(Lowering& to, std::size_t slot, std::string_view role) {
  const std::optional<Ints> numbers = numbers_of(to.input(slot));
  if (!numbers) refuse(to, concat("its ", role, " must be constant"));
  return numbers.value_or(Ints());
}

inline Index fixed_int(Lowering& to, std::size_t slot, std::string_view role) {
  return at(fixed_ints(to, slot, role), 0, 0);
}

/// The inputs from `first` up to `last`.
inline Values inputs_of(const Lowering& to, std::size_t first, std::size_t last) {
  Values some;
  for (std::size_t slot = first; slot < last && slot < to.inputs().size(); ++slot) some.push_back(to.input(slot));
  return some;
}

inline bool is_used(const Lowering& to, std::int32_t port) { return !to.node().output(port).uses().empty(); }

/// The value behind any changes of layout and added axes.
inline Value core_of(Value x) {
  for (int depth = 0; depth < 4 && (made_by(x, "Transpose") != nullptr || made_by(x, "Unsqueeze") != nullptr); ++depth)
    x = x->producer->inputs[0];
  return x;
}

}  // namespace tfgraph_lite::detail::lowering
