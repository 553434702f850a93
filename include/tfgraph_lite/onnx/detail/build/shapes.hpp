#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/sort.hpp"
#include "tfgraph_lite/base/hosted/option_names.hpp"
#include "tfgraph_lite/onnx/detail/build/arithmetic.hpp"

// Reads and changes shapes. Sizes are int64 vectors, and constants where they are known, so a converter that is written
// for open sizes leaves no shape arithmetic behind for fixed ones.
namespace tfgraph_lite::detail::lowering {

/// Refuses if the rank is unknown, or below `least`.
inline bool has_rank(Value x, Index least = 0) {
  if (rank_of(x) < 0) refuse(x, concat("the rank of its input is unknown; give shapes with ", option_names().inputs));
  if (rank_of(x) < least) refuse(x, "its input has the wrong rank");
  return rank_of(x) >= least;
}

/// An axis, counted from the start if the rank is known. `more` is for axes that are yet to be added.
inline Index axis_of(Value x, Index axis, Index more = 0) {
  const Index rank = rank_of(x) < 0 ? Index{kMaxTensorRank} : rank_of(x) + more;
  if (axis >= -rank && axis < rank) return axis < 0 && rank_of(x) >= 0 ? axis + rank : axis;
  refuse(x, concat("it has no axis ", axis));
  return 0;
}

/// Sorted, and each once.
inline Ints axes_of(Value x, Ints axes, Index more = 0) {
  for (Index& axis : axes) axis = axis_of(x, axis, more);
  return as_set(std::move(axes));
}

/// A constant with other sizes, or else a false value.
inline Value refolded(Value x, const Ints& sizes) {
  if (!is_constant(x)) return {};
  const Tensor result = reshape(x->constant, Shape(sizes));
  if (!result.status()) return {};
  return x->builder->constant(result, x->name, result.element_count() > kMostShared ? x->body : nullptr);
}

inline Value unsqueeze(Value x, const Ints& given) {
  if (given.empty()) return x;
  const Ints axes = axes_of(x, given, length(given));
  if (rank_of(x) < 0) return make("Unsqueeze", {x, ints(x, axes)});
  Ints sizes = x.shape().sizes();
  for (const Index axis : axes) sizes = part(sizes, 0, axis) + Ints{1} + part(sizes, axis);
  if (const Value constant = refolded(x, sizes)) return constant;
  if (const OnnxNode* node = made_by(x, "Squeeze"); node != nullptr && node->inputs.size() == 2) {
    if (numbers_of(node->inputs[1]) == axes) return node->inputs[0];
  }
  if (const Held held = Held::of(x); held.is_moved() && axes[0] > 0 && axes.back() < length(sizes) - 1)
    return channels_last(unsqueeze(held.value, permuted(channels_to_last(length(sizes)), axes)));
  return shaped(make("Unsqueeze", {x, ints(x, axes)}), sizes);
}

inline Ints without(const Ints& list, const Ints& places) {
  Ints left;
  for (Index place = 0; place < length(list); ++place) {
    if (!is_in(place, places)) left.push_back(at(list, place));
  }
  return left;
}

inline Value squeeze(Value x, const Ints& given) {
  if (given.empty()) return x;
  const Ints axes = axes_of(x, given);
  if (rank_of(x) < 0) return make("Squeeze", {x, ints(x, axes)});
  const Ints sizes = without(x.shape().sizes(), axes);
  if (const Value constant = refolded(x, sizes)) return constant;
  if (const OnnxNode* node = made_by(x, "Unsqueeze"); node != nullptr && numbers_of(node->inputs[1]) == axes)
    return shaped(node->inputs[0], sizes);
  if (const Held held = Held::of(x); held.is_moved())
    return held.restore_without(squeeze(held.value, held.axes(axes)), held.axes(axes));
  return shaped(make("Squeeze", {x, ints(x, axes)}), sizes);
}

/// The same elements in the same order, before any Reshape or needless Transpose.
inline Value before_reshaping(Value x) {
  if (const OnnxNode* node = made_by(x, "Transpose"); node != nullptr && keeps_order(*node)) x = node->inputs[0];
  const bool is_reshaped = made_by(x, "Reshape") != nullptr || made_by(x, "Unsqueeze") != nullptr;
  return is_reshaped || made_by(x, "Squeeze") != nullptr ? x->producer->inputs[0] : x;
}

/// One size may be -1.
inline Value reshape(Value x, Value shape) {
  if (!x || !shape) return {};
  const std::optional<Ints> sizes = numbers_of(shape);
  if (const Value constant = sizes ? refolded(x, *sizes) : Value()) return constant;
  const Value source = before_reshaping(x);
  for (const Value same : {x, source}) {
    if (sizes && rank_of(same) >= 0 && same.shape().sizes() == *sizes &&
        std::count(sizes->begin(), sizes->end(), -1) < 2)
      return same;
  }
  // A size of 0 copies the input's, unless `allowzero` is set. Opset 13 lacks that.
  const bool has_zero = sizes && is_in(0, *sizes), allows_zero = (!sizes || has_zero) && x->builder->opset >= 14;
  if (has_zero && !allows_zero) return refuse(x, "it needs opset 14", 14);
  const Value result =
      make("Reshape", {source, int64(shape)}, allows_zero ? Attributes{{"allowzero", 1}} : Attributes{});
  const Index rank = known_size(shape, 0);
  return rank < 0 || rank > Index{kMaxTensorRank} ? result : shaped(result, sizes.value_or(repeated(rank, -1)));
}

inline Value reshape(Value x, const Ints& sizes) { return reshape(x, ints(x, sizes)); }
inline Value flat(Value x) { return rank_of(x) == 1 ? x : reshape(x, Ints{-1}); }
/// Of a tensor with one element, as a scalar and as an int64 vector.
inline Value as_scalar(Value x) { return rank_of(x) == 0 ? x : rank_of(x) == 1 ? squeeze(x, {0}) : reshape(x, Ints{}); }
inline Value as_size(Value x) { return rank_of(x) == 0 ? unsqueeze(int64(x), {0}) : shaped(flat(int64(x)), Ints{1}); }

inline Value join(Values parts, Index axis) {
  if (parts.empty() || is_in(Value(), parts)) return {};
  const Value lead =
      *std::max_element(parts.begin(), parts.end(), [](Value a, Value b) { return rank_of(a) < rank_of(b); });
  axis = axis_of(lead, axis);
  const auto adds_nothing = [&](Value x) { return known_size(x, axis) == 0; };
  parts.erase(std::remove_if(parts.begin(), parts.end(), adds_nothing), parts.end());
  if (parts.size() < 2) return parts.empty() ? lead : parts[0];
  const auto is_alike = [&](Value x) {
    return is_constant(x) && x.dtype() == lead.dtype() && rank_of(x) == rank_of(lead);
  };
  if (all_of(parts, is_alike) && rank_of(lead) > 0) {
    std::vector<Tensor> tensors;
    for (const Value x : parts) tensors.push_back(x->constant);
    if (const Value constant = folded(lead, [&](auto& e) { return eval::joined(e, tensors, to_size(axis)); }))
      return constant;
  }
  Ints sizes = lead.shape().sizes();
  Index total = 0;
  for (const Value x : parts) {
    const Index size = known_size(x, axis);
    total = total < 0 || size < 0 || size > kMaxTensorElements ? -1 : total + size;
  }
  put(sizes, axis, total);
  const bool is_any = all_of(parts, [&](Value x) { return Held::of(x, true).order == Held::of(parts[0], true).order; });
  const auto moved = std::find_if(parts.begin(), parts.end(), [&](Value x) { return Held::of(x, is_any).is_moved(); });
  const Held held = moved != parts.end() ? Held::of(*moved, is_any) : Held();
  for (Value& x : parts) x = held.is_moved() ? transpose(x, inverse(held.order)) : x;
  const Value result = held.restore(make("Concat", parts, {{"axis", held.axis(axis)}}));
  return rank_of(lead) < 0 ? result : shaped(result, sizes);
}

inline Value places_in(Value x);

inline Value gather(Value x, Value indices, Index axis = 0) {
  if (!x || !indices) return {};
  axis = axis_of(x, axis);
  if (!is_one_of(indices.dtype(), kIndices) || indices->is_size) indices = int64(indices);
  const Index size = known_size(x, axis);
  if (std::optional<Ints> picks = numbers_of(indices); picks && rank_of(x) > 0) {
    if (rank_of(indices) == 1 && length(*picks) == size && *picks == counting(size)) return x;
    for (Index& pick : *picks) pick += pick < 0 && size > 0 ? size : 0;
    if (rank_of(indices) == 0 && size == 1 && *picks == Ints{0} && made_by(x, "Unsqueeze") != nullptr)
      return squeeze(x, {axis});
    const auto pick = [&](auto& e) {
      return eval::picked(e, x->constant, to_size(axis), to_size(axis) + 1, *picks, indices.shape().sizes());
    };
    if (const Value constant = length(*picks) <= size || rank_of(x) == 1 ? folded(x, pick) : Value()) return constant;
    const OnnxNode* earlier = made_by(x->is_size ? int64(x) : x, "Gather");
    if (earlier != nullptr && rank_of(x) == 1 && rank_of(earlier->inputs[0]) == 1 && is_constant(earlier->inputs[1])) {
      const Value result = gather(earlier->inputs[0], gather(earlier->inputs[1], indices));
      return x->is_size ? as_sizes(result, x.dtype()) : result;
    }
  }
  if (x.dtype() == DType::string && axis != -1 && axis != rank_of(x) - 1)  // ONNX Runtime copies one string of a row.
    return gather(flat(x), gather(places_in(x), indices, axis));
  const Held held = rank_of(indices) == 0 || rank_of(indices) == 1 ? Held::of(x) : Held{x};
  Value result = make("Gather", {held.value, indices}, {{"axis", held.axis(axis)}});
  result = rank_of(indices) == 0 ? held.restore_without(result, {held.axis(axis)}) : held.restore(result);
  if (rank_of(x) < 0 || rank_of(indices) < 0) return result;
  return shaped(result, part(x.shape().sizes(), 0, axis) + indices.shape().sizes() + part(x.shape().sizes(), axis + 1));
}

/// The slice at one place of an axis, without that axis.
inline Value item(Value x, Index place, Index axis = 0) { return gather(x, scalar(x, DType::int64, place), axis); }

/// The sizes of some axes.
inline Value sizes_of(Value x, const Ints& axes) {
  if (!x) return {};
  Ints known;
  for (const Index axis : axes) known.push_back(known_size(x, axis));
  if (!is_in(kUnknownSize, known)) return ints(x, known);
  const Held held = Held::of(x, true);
  const Value source = made_by(held.value, "Cast") != nullptr ? held.value->producer->inputs[0] : held.value;
  return gather(conversion("Shape", source, {}, {DType::int64, {rank_of(x)}}), ints(x, held.axes(axes)));
}

inline Value size_of(Value x, Index axis) { return sizes_of(x, {axis}); }

inline Value shape_of(Value x) {
  if (!x) return {};
  return rank_of(x) >= 0 ? sizes_of(x, counting(rank_of(x))) : conversion("Shape", x, {}, {DType::int64, {-1}});
}

/// Those from `first` up to `last`, of a tensor of known rank.
inline Value sizes_of(Value x, Index first, Index last) {
  return has_rank(x) ? sizes_of(x, part(counting(rank_of(x)), first, last)) : Value();
}

/// The product of the same sizes.
inline Value count_of(Value x, Index first, Index last) {
  if (!has_rank(x)) return {};
  Value known = ints(x, {1}), open = known;
  for (const Index axis : part(counting(rank_of(x)), first, last)) {
    Value& product = known_size(x, axis) < 0 ? open : known;
    product = product * size_of(x, axis);
  }
  return open * known;
}

/// One int64 vector of vectors and numbers. At least one must be a value.
inline Value sizes(std::initializer_list<Operand> items) {
  const auto lead = std::find_if(items.begin(), items.end(), [](const Operand& each) { return !each.is_number(); });
  Values parts;
  for (const Operand& each : items) {
    const Value next = each.is_number() ? as_size(scalar(lead->value(), DType::int64, each)) : int64(each.value());
    if (!parts.empty() && is_constant(parts.back()) && is_constant(next)) {
      parts.back() = join({parts.back(), next}, 0);
    } else {
      parts.push_back(next);
    }
  }
  return join(parts, 0);
}

/// Broadcasts `x` against a shape.
inline Value expand(Value x, Value shape) {
  if (!x || !shape) return {};
  const Index rank = known_size(shape, 0);
  const std::optional<Ints> target = numbers_of(shape);
  const Value result = make("Expand", {x, int64(shape)});
  if (rank < 0 || rank > Index{kMaxTensorRank}) return result;
  const std::optional<Shape> known =
      broadcast_shape({x, x->builder->new_value({x.dtype(), Shape(target.value_or(repeated(rank, -1)))})});
  if (!known) return refuse(x, "the shapes of its inputs do not broadcast");
  if (target && known->has_rank() && *known == x.shape()) return x;
  const auto spread = [&](auto& e) { return eval::broadcast_to(e, x->constant, known->sizes()); };
  const bool is_small = known->element_count() >= 0 && known->element_count() <= kMostFolded;
  const Value constant = target && is_small ? folded(x, spread) : Value();
  return constant ? constant : shaped(result, *known);
}

/// 0, 1, ... up to a size.
inline Value positions(Value count) {
  const std::optional<Index> known = number_of(count);
  if (known && *known >= 0 && *known <= kMostFolded) return ints(count, counting(*known));
  const Value end = as_scalar(int64(count));
  return shaped(make("Range", {Operand(0).like(end), end, Operand(1).like(end)}),
                Ints{known && *known >= 0 ? *known : -1});
}

inline Value element_count(Value x) { return shaped(make("Size", {Held::of(x, true).value}), Shape::scalar()); }

/// The place of each element in the flattened tensor.
inline Value places_in(Value x) { return reshape(positions(element_count(x)), shape_of(x)); }

/// A vector as axis `axis` of a tensor of this rank, to broadcast against one.
inline Value along(Value vector, Index axis, Index rank) {
  if (axis < 0) return refuse(vector, "its axis is out of range");
  return unsqueeze(vector, part(counting(std::max<Index>(rank - axis, 0)), 1));
}

}  // namespace tfgraph_lite::detail::lowering
