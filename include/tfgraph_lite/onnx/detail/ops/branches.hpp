#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/onnx/detail/build/lists.hpp"
#include "tfgraph_lite/onnx/detail/step.hpp"
#include "tfgraph_lite/rewrite/detail/inline/compiled.hpp"

// Calls, If and Case.
namespace tfgraph_lite::detail::lowering {

inline std::optional<MutableGraph> function_called(Lowering& to, std::string_view name) {
  const Result<MutableGraph> function = to->scope.graph.function(name);
  if (!function) to.refuse(function.error().cause());
  return function ? std::optional(*function) : std::nullopt;
}

inline std::optional<MutableGraph> function_attr(Lowering& to, std::string_view key) {
  return function_called(to, to.node().attr(key).as_func().value_or({}).name());
}

/// A result for each of the node's outputs, all false if the function could not be lowered.
inline Values call_for_outputs(Lowering& to, const std::optional<MutableGraph>& function, const Values& arguments) {
  const Values results = function ? to->call(*function, arguments) : Values();
  if (results.size() != to->outputs.size()) to.refuse("its function gives another number of results");
  return results.size() == to->outputs.size() ? results : Values(to->outputs.size());
}

inline Values call_in_place(Lowering& to) {
  if (must_compile(to.node()))
    return refuse_all(to, "the model has XLA compile it, and its results may differ without");
  const bool names_it = is(to, "PartitionedCall StatefulPartitionedCall");
  return call_for_outputs(to, names_it ? function_attr(to, "f") : function_called(to, to.node().op()), to.inputs());
}

/// TensorFlow takes a scalar as true unless it is zero, and any other tensor unless it is empty.
inline Value truth_of(Value x) {
  if (x.dtype() == DType::string) return refuse(x, "its condition is a string");
  if (rank_of(x) == 0) return cast(x, DType::boolean);
  const Value elements = flat(cast(x, DType::boolean)), is_filled = as_scalar(greater(size_of(elements, 0), 0));
  if (rank_of(x) > 0) return is_filled;
  const Value first = item(pad(elements, ints(x, {0}), ints(x, {1})), 0);
  return either(first, both(is_filled, as_scalar(greater(size_of(shape_of(x), 0), 0))));
}

inline Values choose(Lowering& to) {
  const Values arguments = inputs_of(to, 1, to.inputs().size());
  return branch(
      truth_of(to.input(0)), [&] { return call_for_outputs(to, function_attr(to, "then_branch"), arguments); },
      [&] { return call_for_outputs(to, function_attr(to, "else_branch"), arguments); });
}

/// Halves the branches from `first` up to `last`, so that many are not nested deeply.
inline Values choose_among(Lowering& to, Value index, const std::vector<std::string_view>& names, std::size_t first,
                           std::size_t last) {
  if (last - first == 1)
    return call_for_outputs(to, function_called(to, names[first]), inputs_of(to, 1, to.inputs().size()));
  const std::size_t middle = (first + last) / 2;
  return branch(
      less(index, middle), [&] { return choose_among(to, index, names, first, middle); },
      [&] { return choose_among(to, index, names, middle, last); });
}

/// An index that is out of range takes the last branch.
inline Values choose_by_index(Lowering& to) {
  std::vector<std::string_view> names;
  for (const FuncRefView& function : to.node().attr("branches").as_funcs().value_or({}))
    names.push_back(function.name());
  if (names.empty()) return refuse_all(to, "it has no branches");
  const Value index = as_scalar(to.input(0));
  return choose_among(to, where(less(index, 0), names.size(), index), names, 0, names.size());
}

inline constexpr Row kCallRow = {"PartitionedCall StatefulPartitionedCall", call_in_place, "not one that needs XLA"};

}  // namespace tfgraph_lite::detail::lowering
