#pragma once

#include <string>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/infer/detail/rules/elementwise.hpp"

namespace tfgraph_lite::detail::inference {

inline void reshape(Context& c) {
  c.reject_if(rank_of(c.in(1)) > 1, "the shape is not a vector");
  const Shape& input = c.in(0);
  Shape shape = rank_of(c.in(1)) == 0 ? dims({c.value(1)}) : c.checked_shape_in(1);
  MaybeInt known = 1;
  Index open_axes = 0;
  Index open_axis = 0;
  for (Index axis = 0; axis < rank_of(shape); ++axis) {
    known = known * at(shape, axis).otherwise(1);
    if (!at(shape, axis).known()) ++open_axes, open_axis = axis;
  }
  const MaybeInt total = element_count(input);
  const bool is_wrong = open_axes == 0 ? total != known : open_axes == 1 && total % known != 0;
  if (is_wrong && shape.has_rank() && is_complete(input)) {
    c.mismatch("cannot reshape " + total.text() + " elements to " + to_string(shape));
  }
  if (open_axes == 1) shape = with_size(shape, open_axis, total / known);
  c.out(0, shape, c.fact(0).values);
}

inline void expand_dims(Context& c) {
  const MaybeInt axis = c.axis(c.value(1), c.in(0) + of_rank(1));
  c.out(0, with_new_axis(c.in(0), axis, 1), c.fact(0).values);
}

inline void squeeze(Context& c) {
  const Shape& input = c.in(0);
  const Values axes = c.numbers("squeeze_dims");
  if (!input.has_rank() || (axes.empty() && !is_complete(input))) return;
  std::string is_listed(to_size(rank_of(input)), 0);
  for (Index i = 0; i < count(axes); ++i) {
    const MaybeInt axis = c.axis(integer_at(axes, i), input);
    if (at(input, axis) != 1) c.mismatch("cannot squeeze axis " + axis.text() + ", whose size is not 1");
    if (axis.known()) is_listed[to_size(*axis)] = 1;
  }
  ShapeBuilder shape;
  for (Index axis = 0; axis < rank_of(input); ++axis) {
    if (axes.empty() ? at(input, axis) != 1 : is_listed[to_size(axis)] == 0) shape.add(at(input, axis));
  }
  c.out(0, shape.take(), c.fact(0).values);
}

inline void transpose(Context& c) {
  const Shape& input = c.in(0);
  const MaybeInt length = at(c.ranked(1, 1), 0);
  if (rank_of(input) == 0 && !(length > 1)) return c.out(0, c.fact(0));
  const Shape ranked = of_rank(c.same(maybe_rank(input), length));
  if (!ranked.has_rank()) return;
  ShapeBuilder sizes;
  Array<MaybeInt> steps;
  for (Index i = 0; i < rank_of(ranked); ++i) {
    const MaybeInt axis = c.axis(c.value(1, i), ranked);
    sizes.add(at(input, axis));
    if (!c.fact(0).values.empty()) steps.push_back(axis.known() ? stride_of(input, *axis) : kUnknown);
  }
  const Shape shape = sizes.take();
  c.out(0, shape, strided(c.fact(0).values, shape, 0, steps));
}

inline void invert_permutation(Context& c) {
  Values inverse(c.fact(0).values.size());
  for (Index i = 0; i < count(inverse); ++i) {
    if (c.value(0, i) >= 0 && c.value(0, i) < count(inverse)) inverse[to_size(*c.value(0, i))] = to_value(i);
  }
  c.out(0, c.ranked(0, 1), inverse);
}

/// The elements of the inputs from `first` up to `last`, joined along `axis` into `shape`.
inline Values interleave(Context& c, Index first, Index last, const Shape& shape, MaybeInt axis) {
  Values values;
  if (!is_small(shape) || element_count(shape) == 0 || !c.has_values(first, last)) return values;
  const MaybeInt rows = element_count(before(shape, axis));
  for (Index row = 0; row < rows; ++row) {
    for (Index input = first; input < last; ++input) {
      const Values& part = c.fact(input).values;
      const MaybeInt width = element_count(c.in(input)) / rows;
      if (!(width <= kMaxValues)) return {};
      for (Index i = 0; i < width; ++i) values.push_back(part.empty() ? Value() : part[to_size(row * *width + i)]);
    }
  }
  return values;
}

inline void pack(Context& c) {
  Shape part;
  for (Index i = 0; i < c.inputs(); ++i) part = c.same(part, c.in(i));
  const MaybeInt axis = c.axis(c.integer("axis"), part + of_rank(1));
  const Shape shape = with_new_axis(part, axis, c.inputs());
  Values values = interleave(c, 0, c.inputs(), shape, axis);
  // A scalar of unknown rank is still one element.
  for (Index i = 0; rank_of(part) == 0 && count(values) == i && c.inputs() <= kMaxValues && i < c.inputs(); ++i) {
    values.push_back(c.fact(i).values.empty() ? Value() : c.fact(i).values[0]);
  }
  c.out(0, shape, values);
}

inline void unpack(Context& c) {
  const MaybeInt axis = c.axis(c.integer("axis"), c.in(0));
  c.same(at(c.in(0), axis), c.outputs());
  if (c.has_given_up()) return;
  const Shape slice = with_size(c.in(0), axis, 1);
  const Shape shape = without_axis(c.in(0), axis);
  for (Index port = 0; port < c.outputs(); ++port) c.out(port, shape, section(c.fact(0), slice, axis, port));
}

/// Joins the inputs from `first` up to `last` along the axis that input `axis_input` gives.
inline void concatenate(Context& c, Index first, Index last, Index axis_input) {
  c.ranked(axis_input, 0);
  Shape shape;
  for (Index i = first; i < last && !shape.has_rank(); ++i) shape = of_rank(maybe_rank(c.in(i)));
  const MaybeInt axis = rank_of(shape) == 1 ? 0 : c.axis(c.value(axis_input), shape);
  if (!axis.known() || rank_of(shape) <= 0) return c.out(0, rank_of(shape) > 0 ? shape : Shape());
  MaybeInt total = 0;
  for (Index i = first; i < last; ++i) {
    const Shape part = c.ranked(i, rank_of(shape));
    shape = c.same(shape, with_size(part, axis, kUnknown));
    total = total + at(part, axis);
  }
  shape = with_size(shape, axis, total);
  c.out(0, shape, interleave(c, first, last, shape, axis));
}

inline void concat(Context& c) { concatenate(c, 1, c.inputs(), 0); }
inline void concat_v2(Context& c) { concatenate(c, 0, c.inputs() - 1, c.inputs() - 1); }

inline void concat_offset(Context& c) {
  MaybeInt offset = 0;
  for (Index port = 0; port < c.outputs(); ++port) {
    const MaybeInt rank = at(c.in(port + 1), 0);
    const MaybeInt axis = c.value(0) < 0 ? c.value(0) + rank : c.value(0);
    Values values;
    for (Index i = 0; axis.known() && rank <= kMaxRank && i < rank; ++i)
      values.push_back(to_value(i == axis ? offset : 0));
    c.out(port, c.in(port + 1), values);
    offset = offset + c.value(port + 1, axis);
  }
}

inline void split(Context& c) {
  const MaybeInt axis = c.axis(c.value(0), c.in(1));
  const MaybeInt size = at(c.in(1), axis);
  if (size % c.outputs() != 0)
    return c.mismatch("cannot split " + size.text() + " into " + std::to_string(c.outputs()));
  const MaybeInt each = size / c.outputs();
  const Shape shape = with_size(c.in(1), axis, each);
  for (Index port = 0; port < c.outputs(); ++port) c.out(port, shape, section(c.fact(1), shape, axis, each * port));
}

inline void split_by_sizes(Context& c) {
  const MaybeInt axis = c.axis(c.value(2), c.in(0));
  MaybeInt rest = at(c.in(0), axis);
  for (Index port = 0; port < c.outputs(); ++port) rest = rest - (c.value(1, port) == -1 ? 0 : c.value(1, port));
  c.reject_if(rest < 0, "the sizes add up to more than the input");
  bool takes_rest = false;
  for (Index port = 0; port < c.outputs(); ++port) takes_rest = takes_rest || c.value(1, port) == -1;
  c.reject_if(rest > 0 && !takes_rest, "the sizes add up to less than the input");
  if (c.is_constant(2)) c.checked_shape_in(1);
  MaybeInt start = 0;
  for (Index port = 0; port < c.outputs(); ++port) {
    const MaybeInt size = c.value(1, port) == -1 ? rest : c.value(1, port);
    const Shape shape = with_size(c.in(0), axis, size);
    c.out(port, shape, section(c.fact(0), shape, axis, start));
    start = start + size;
  }
}

inline void tile(Context& c) {
  const Shape multiples = c.checked_shape_in(1);
  const Shape input = c.same(c.in(0), of_rank(maybe_rank(multiples)));
  if (!input.has_rank()) return;
  ShapeBuilder shape;
  for (Index axis = 0; axis < rank_of(input); ++axis) shape.add(at(input, axis) * at(multiples, axis));
  const Shape repeats = dims({at(multiples, 0), at(input, 0)});
  c.out(0, shape.take(), rank_of(input) == 1 ? broadcast_values(c.fact(0), repeats) : Values());
}

inline void pad(Context& c) {
  c.same(at(c.ranked(1, 2), 1), 2);
  const Shape input = c.same(c.in(0), of_rank(at(c.ranked(1, 2), 0)));
  if (!input.has_rank()) return;
  const Index sign = c.op() == "MirrorPadGrad" ? -1 : 1;
  ShapeBuilder sizes;
  for (Index axis = 0; axis < rank_of(input); ++axis) {
    const MaybeInt ahead = c.value(1, 2 * axis), behind = c.value(1, 2 * axis + 1);
    c.reject_if(ahead < 0 || behind < 0, "a padding is negative");
    sizes.add(at(input, axis) + (ahead + behind) * sign);
  }
  const Shape shape = sizes.take();
  Values values;
  if (c.op() == "Pad" && rank_of(shape) == 1 && is_small(shape) && !c.fact(0).values.empty()) {
    for (Index i = 0; i < at(shape, 0); ++i) {
      const MaybeInt source = i - c.value(1, 0);
      values.push_back(source >= 0 && source < at(input, 0) ? c.fact(0).values[to_size(*source)] : 0);
    }
  }
  c.out(0, shape, values);
}

inline void broadcast_to(Context& c) {
  const Shape target = c.checked_shape_in(1);
  c.reject_if(maybe_rank(c.in(0)) > maybe_rank(target), "the shape has fewer axes than the input");
  const Shape shape = refined(target, broadcast(c, c.in(0), target));
  c.out(0, shape, c.fact(0).values.empty() ? Values() : broadcast_values(c.fact(0), shape));
}

inline void reverse(Context& c) {
  c.ranked(1, 1);
  for (Index i = 0; i < count(c.fact(1).values); ++i) c.axis(c.value(1, i), c.in(0));
  const Values& values = c.fact(0).values;
  const bool reverses_vector = rank_of(c.in(0)) == 1 && element_count(c.in(1)) == 1;
  c.out(0, c.in(0), reverses_vector ? Values(values.rbegin(), values.rend()) : Values());
}

inline void reverse_by_mask(Context& c) { c.out(0, c.same(c.in(0), of_rank(at(c.ranked(1, 1), 0)))); }

inline void reverse_sequence(Context& c) {
  c.axis(c.integer("seq_dim"), c.in(0));
  const MaybeInt batch = c.axis(c.integer("batch_dim"), c.in(0));
  c.out(0, with_size(c.in(0), batch, c.same(at(c.in(0), batch), at(c.ranked(1, 1), 0))));
}

inline void one_hot(Context& c) {
  const MaybeInt axis = c.integer("axis");
  c.out(0, with_new_axis(c.in(0), axis == -1 ? rank_of(c.in(0)) : axis, c.size_in(1)));
}

inline void bitcast(Context& c) {
  const auto source = static_cast<Index>(dtype_size(c.dtype("T")));
  const auto target = static_cast<Index>(dtype_size(c.dtype("type")));
  if (source == 0 || target == 0) return;
  if (source < target) c.same(at(c.at_least(0, 1), -1), target / source);
  c.out(0, source == target ? c.in(0) : source > target ? c.in(0) + dims({source / target}) : before(c.in(0), -1));
}

inline void permute_format(Context& c) {
  const std::string_view source = c.text("src_format");
  const std::string_view target = c.text("dst_format");
  Values values;
  for (std::size_t i = 0; i < target.size() && target.size() == c.fact(0).values.size(); ++i) {
    values.push_back(to_value(c.value(0, count(head(source, source.find(target[i]))))));
  }
  c.out(0, c.in(0), rank_of(c.in(0)) == 1 ? values : Values());
}

inline void unravel_index(Context& c) {
  if (c.in(0).has_rank())
    c.out(0, dims({at(c.in(1), 0)}) + of_rank(c.in(0).is_scalar() ? 0 : 1, element_count(c.in(0))));
}

inline constexpr Rule kArrayRules[] = {
    {"Reshape", reshape},
    {"ExpandDims", expand_dims},
    {"Squeeze", squeeze},
    {"ConjugateTranspose Transpose", transpose},
    {"InvertPermutation", invert_permutation},
    {"Pack", pack},
    {"Unpack", unpack},
    {"Concat", concat},
    {"ConcatV2", concat_v2},
    {"ConcatOffset", concat_offset},
    {"Split", split},
    {"SplitV", split_by_sizes},
    {"Tile", tile},
    {"MirrorPad MirrorPadGrad Pad PadV2", pad},
    {"BroadcastTo", broadcast_to},
    {"Roll", "[A,n] -> [A,n]"},
    {"Reverse", reverse_by_mask},
    {"ReverseV2", reverse},
    {"ReverseSequence", reverse_sequence},
    {"OneHot", one_hot},
    {"Bitcast", bitcast},
    {"UnravelIndex", unravel_index},
    {"DataFormatVecPermute", permute_format},
    {"Fingerprint", "[n,*] -> [n,8]"},
};

}  // namespace tfgraph_lite::detail::inference
