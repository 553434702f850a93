#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/function_ref.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/rewrite/detail/effect_finder.hpp"
#include "tfgraph_lite/rewrite/detail/inline/nodes.hpp"
#include "tfgraph_lite/rewrite/mutable_graph.hpp"

namespace tfgraph_lite::detail::lowering {

inline std::uint64_t key_of(const TensorRef& tensor) {
  return pair_key(tensor.node().id(), static_cast<std::uint32_t>(tensor.port()));
}

/// The part of a body that some tensors are computed by, to be copied into a function.
class Outline {
 public:
  /// `is_inside` says which nodes belong to it.
  Outline(std::vector<TensorRef> results, FunctionRef<bool(const NodeRef&)> is_inside) : results_(std::move(results)) {
    KeyTable seen;
    const auto reach = [&](const TensorRef& tensor) {
      if (is_inside(tensor.node())) {
        if (places_.insert(tensor.node().id())) nodes.push_back(tensor.node());
      } else if (seen.insert(key_of(tensor))) {
        if (tensor.port() == kControlPort) {
          awaited.push_back(tensor.node());
        } else {
          read.push_back(tensor);
        }
      }
    };
    for (const TensorRef& result : results_) reach(result);
    for (std::size_t next = 0; next < nodes.size();) {
      const NodeRef node = nodes[next++];
      for (const TensorRef& input : node.inputs()) reach(input);
      for (const NodeRef& control : node.controls()) reach(control.output(kControlPort));
    }
  }

  std::vector<NodeRef> nodes;
  /// The tensors and the control dependencies that it takes from outside.
  std::vector<TensorRef> read;
  std::vector<NodeRef> awaited;

  /// Adds a function with an argument like each of `arguments`. `place_of` says which stands for a tensor of `read`.
  MutableGraph copy(const MutableGraph& graph, std::string_view name, const std::vector<TensorRef>& arguments,
                    FunctionRef<std::size_t(const TensorRef&)> place_of) const {
    MutableGraph function = *graph.add_function(name);
    std::vector<NodeRef> copies;
    for (const NodeRef& node : nodes) copies.push_back(function.add_copy(node.name(), node));
    std::vector<TensorRef> given;
    given.reserve(arguments.size());
    for (const TensorRef& argument : arguments) given.push_back(function.add_argument("argument", dtype_of(argument)));
    const auto copy_of = [&](const TensorRef& tensor) {
      const std::size_t place = places_.find(tensor.node().id());
      return place == KeyTable::kAbsent ? given[place_of(tensor)] : copies[place].output(tensor.port());
    };
    for (std::size_t place = 0; place < nodes.size(); ++place) {
      std::vector<TensorRef> inputs = nodes[place].inputs();
      for (TensorRef& input : inputs) input = copy_of(input);
      copies[place].set_inputs(inputs);
      for (const NodeRef& control : nodes[place].controls()) {
        if (places_.contains(control.id())) copies[place].add_control(copies[places_.find(control.id())]);
      }
    }
    for (const TensorRef& result : results_) function.add_result("result", copy_of(result));
    return function;
  }

  /// That of an unknown op's output is not known, and does not matter, since the op is refused.
  static DType dtype_of(const TensorRef& tensor) {
    return tensor.dtype() == DType::invalid ? DType::variant : base_dtype(tensor.dtype());
  }

  static AttrValue dtypes_of(const std::vector<TensorRef>& tensors) {
    std::vector<DType> dtypes;
    dtypes.reserve(tensors.size());
    for (const TensorRef& tensor : tensors) dtypes.push_back(dtype_of(tensor));
    return AttrValue::list(dtypes);
  }

 private:
  std::vector<TensorRef> results_;
  KeyTable places_;
};

/// Says that a predicate is a scalar. A Switch takes nothing else, where an If or a While takes any tensor.
inline NodeRef become_scalar(const NodeRef& node, const TensorRef& predicate) {
  return node.become("EnsureShape", {predicate}).set_attr("T", DType::boolean).set_attr("shape", Shape::scalar());
}

/// Whether two copies of a node could give different results.
inline bool must_run_once(const NodeRef& node) {
  if (node.calls().empty())
    return node.traits().effect == OpEffect::random || node.traits().effect == OpEffect::unknown;
  return shared_effects(graph_of(node)).in_functions(node).has(Effects::kVaries);
}

}  // namespace tfgraph_lite::detail::lowering
