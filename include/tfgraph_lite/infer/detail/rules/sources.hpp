#pragma once

#include "tfgraph_lite/infer/detail/rules/elementwise.hpp"
#include "tfgraph_lite/model/detail/kind_key.hpp"

namespace tfgraph_lite::detail::inference {

/// Passes each input on, with its elements and contents.
inline void identity(Context& c) {
  for (Index port = 0; port < c.outputs(); ++port) c.out(port, c.fact(port));
}

inline void constant(Context& c) {
  const TensorView tensor = c.tensor("value");
  Shape shape = to_shape(tensor.shape());
  Values values = tensor.dtype() == c.result(0).type.dtype ? small_values(tensor, shape) : Values();
  if (!values.empty() && tensor.content().size() > kLongestComparedContent) c.mark_unique();
  c.out(0, std::move(shape), std::move(values));
}

inline void placeholder(Context& c) {
  c.mark_fed();
  const Shape shape = c.shape_attr("shape");
  if (rank_of(shape) != 0 || c.environment().versions.empty_shape_is_scalar()) c.out(0, shape);
}

/// The default can be fed over, so only the declared shape holds. The kernel does not hold the default to it.
inline void placeholder_with_default(Context& c) {
  c.mark_fed();
  c.same(c.in(0), c.shape_attr("shape"));
  c.out(0, c.is_sound() ? either(c.shape_attr("shape"), c.in(0)) : c.shape_attr("shape"));
}

inline void ensure_shape(Context& c) { c.out(0, c.same(c.in(0), c.shape_attr("shape")), c.fact(0).values); }

inline void output_shape_of(Context& c, Index port, const Shape& shape) {
  c.out(port, dims({maybe_rank(shape)}), sizes_as_values(shape));
}

inline void shape_of_inputs(Context& c) {
  for (Index port = 0; port < c.outputs(); ++port) output_shape_of(c, port, c.in(port));
}

inline void size_of_input(Context& c) { c.out(0, Shape::scalar(), {to_value(element_count(c.in(0)))}); }
inline void rank_of_input(Context& c) { c.out(0, Shape::scalar(), {to_value(maybe_rank(c.in(0)))}); }

inline void fill(Context& c) {
  for (Index i = 0; i < count(c.fact(0).values); ++i) c.reject_if(c.value(0, i) < 0, "a size is negative");
  const Shape shape = c.checked_shape_in(0);
  const bool is_wanted = rank_of(shape) <= 2 && !is_float(c.fact(1).type.dtype);
  c.out(0, shape, is_wanted ? broadcast_values(c.fact(1), shape) : Values());
}

inline void range(Context& c) {
  match(c, "[] [] [] -> [?]");
  const DType dtype = c.result(0).type.dtype;
  eval::Lane arguments[3] = {};
  for (Index i = 0; i < 3; ++i) {
    if (c.fact(i).values.empty() || !c.is_constant(i) || c.fact(i).type.dtype != dtype) return;
    arguments[i] = c.fact(i).values[0].value_or(0);
  }
  const auto [start, limit, delta] = arguments;
  const Index length = eval::range_length(start, limit, delta, number_format(dtype));
  if (c.reject_if(length < 0, "the steps never reach the limit")) return;
  Values values(length <= kMaxValues && !is_float(dtype) ? to_size(length) : 0);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = i == 0 ? start : calculate(eval::Scalar::add, values[i - 1], delta, dtype);
  }
  c.out(0, dims({length}), std::move(values));
}

inline void broadcast_arguments(Context& c) {
  match(c, "[?] [?] -> [?]");
  const Shape shape = broadcast(c, c.shape_in(0), c.shape_in(1));
  output_shape_of(c, 0, shape);
}

/// The axes along which each input's gradient is summed.
inline void broadcast_gradient_arguments(Context& c) {
  match(c, "[?] [?] -> [?]");
  const Shape shapes[] = {c.shape_in(0), c.shape_in(1)};
  if (!is_complete(shapes[0]) || !is_complete(shapes[1])) return;
  const Index rank = *greater(rank_of(shapes[0]), rank_of(shapes[1]));
  for (Index port = 0; port < 2; ++port) {
    Values axes;
    for (Index axis = 0; axis < rank && c.fact(0).values != c.fact(1).values; ++axis) {
      if (at(shapes[port], axis - rank).otherwise(1) == 1) axes.push_back(to_value(axis));
    }
    c.out(port, dims({count(axes)}), axes);
  }
}

inline constexpr Rule kSourceRules[] = {
    {"Const", constant},
    {"Placeholder", placeholder},
    {"PlaceholderWithDefault", placeholder_with_default},
    {"FakeParam ImmutableConst ParallelConcat PlaceholderV2 _ParallelConcatStart", "-> @shape"},
    {"Copy CopyHost DebugGradientIdentity DebugIdentity DebugIdentityV2 DebugIdentityV3 DeepCopy GuaranteeConst "
     "Identity IdentityN PreventGradient Print Snapshot StopGradient",
     identity},
    {"DebugGradientRefIdentity RefIdentity", unchanged},
    {"EnsureShape", ensure_shape},
    {"Shape ShapeN", shape_of_inputs},
    {"Size", size_of_input},
    {"Rank", rank_of_input},
    {"Fill", fill},
    {"Empty", "-> $0"},
    {"Range", range},
    {"LinSpace", "[] [] [] -> [#2]"},
    {"BroadcastArgs", broadcast_arguments},
    {"BroadcastGradientArgs", broadcast_gradient_arguments},
};

}  // namespace tfgraph_lite::detail::inference
