#pragma once

#include <cstddef>

#include "tfgraph_lite/onnx/detail/build/slices.hpp"
#include "tfgraph_lite/onnx/detail/build/subgraphs.hpp"

// A list is an ONNX sequence, in which an item that was never set is a scalar zero. Where its items are known to be the
// rows of a tensor it is read from that, so that the usual loop over time has no sequence at all.
namespace tfgraph_lite::detail::lowering {

/// What stays true of a list once its items change.
inline Contents lasting_contents(Value list) {
  return {{}, {}, contents_of(list).element_shape, contents_of(list).grows};
}

inline Value as_list(Value sequence, const Contents& contents) {
  if (!sequence) return {};
  sequence->is_sequence = true;
  sequence->type.shape = {};
  if (OnnxNode* node = sequence->producer; node != nullptr && sequence.dtype() == DType::bfloat16)
    node->obstacle = "ONNX has no lists of bfloat16";
  sequence->contents = &sequence->builder->new_contents(contents);
  return sequence;
}

inline bool is_list(Value x) {
  if (x && !x->is_sequence) refuse(x, "its list does not come from an op that makes one");
  return x && x->is_sequence;
}

inline Value empty_list(Builder& builder, DType dtype, const Contents& contents = {}) {
  return as_list(builder.emit("SequenceEmpty", {}, {{"dtype", onnx_number(dtype)}}, {{dtype, {}}}).outputs[0],
                 contents);
}

/// As a size.
inline Value length_of(Value list) {
  const Contents contents = contents_of(list);
  if (contents.rows || contents.reserved) return contents.rows ? size_of(contents.rows, 0) : contents.reserved;
  return is_list(list) ? as_size(typed(make("SequenceLength", {list}), DType::int64, Shape::scalar())) : Value();
}

/// As it is stored.
inline Value stored_item(Value list, Value place) { return make("SequenceAt", {list, as_scalar(place)}); }

inline Value appended(Value list, Value x) {
  return as_list(make("SequenceInsert", {list, x}), lasting_contents(list));
}

/// The rows of `x`, or with `lengths` its parts. ONNX Runtime splits few dtypes, so the others go as int64.
inline Value split_to_list(Value x, Value lengths, const Contents& contents) {
  if (!x) return {};
  if (is_float(x) || is_one_of(x.dtype(), kIndices | eval::kStrings))
    return as_list(lengths ? make("SplitToSequence", {x, lengths}) : make("SplitToSequence", {x}, {{"keepdims", 0}}),
                   contents);
  const Value wide = split_to_list(int64(x), lengths, {});
  const auto narrow = [&](Value round, const Values& list) {
    return Round{{appended(list[0], cast(stored_item(wide, round), x.dtype()))}};
  };
  return as_list(Loop{as_scalar(length_of(wide)), {}, {empty_list(*x->builder, x.dtype())}}.build(narrow)[0], contents);
}

inline Value list_of_rows(Value rows, Contents contents) {
  contents.rows = rows;
  contents.reserved = {};
  return split_to_list(rows, {}, contents);
}

/// Of `count` items, none of them set.
inline Value reserved_list(Value count, DType dtype, Contents contents) {
  if (!count) return {};
  if (onnx_number(dtype) == 0) return refuse(count, concat("ONNX has no lists of ", to_string(dtype)));
  contents.reserved = as_size(count);
  if (number_of(count) == 0) return empty_list(*count->builder, dtype, contents);
  return split_to_list(expand(scalar(count, dtype, 0), contents.reserved), {}, contents);
}

/// With unset items added, until it has `count`.
inline Value lengthened(Value list, Value count) {
  const auto add = [](Value, const Values& x) { return Round{{appended(x[0], Operand(0).like(x[0]))}}; };
  return as_list(Loop{as_scalar(maximum(as_size(count) - length_of(list), 0)), {}, {list}}.build(add)[0],
                 lasting_contents(list));
}

inline Value with_item(Value list, Value place, Value x, bool grows) {
  if (!is_list(list) || !x) return {};
  if (x.dtype() != list.dtype() || x->is_sequence) return refuse(list, "its item is of another dtype than the list's");
  const Contents contents = lasting_contents(list);
  if (number_of(place) == 0 && number_of(length_of(list)) == 1) return list_of_rows(unsqueeze(x, {0}), contents);
  if (number_of(place) && number_of(length_of(list)) > number_of(place)) grows = false;
  const Value rest =
      as_list(make("SequenceErase", {grows ? lengthened(list, int64(place) + 1) : list, as_scalar(place)}), {});
  return as_list(make("SequenceInsert", {rest, x, as_scalar(place)}), contents);
}

/// A loop of no rounds gives rows whose open sizes are 0. This widens them to `shape`, where that is not -1.
inline Value widened_rows(Value rows, Value shape) {
  const Index rank = rank_of(rows) - 1;
  if (rank < -1 && is_constant(shape) && !is_in(kUnknownSize, numbers_of(shape).value_or(Ints())))
    return reshape(rows, sizes({size_of(rows, 0), shape}));
  if (rank < 1 || known_size(shape, 0) != rank || rows.dtype() == DType::string) return rows;
  const std::optional<Ints> known = numbers_of(shape);
  if (known && (is_in(kUnknownSize, *known) || *known == part(rows.shape().sizes(), 1))) return rows;
  return pad_from(rows, 1, ints(rows, repeated(rank, 0)), maximum(shape - sizes_of(rows, 1, rank + 1), 0));
}

/// Whether `count` items are known to leave none of a reserved list unset.
inline bool fills(Value count, Value blank) {
  const Value reserved = contents_of(blank).reserved;
  if (number_of(reserved)) return number_of(count).value_or(0) >= *number_of(reserved);
  return before_reshaping(count) == before_reshaping(reserved);
}

/// The reserved list `blank`, with its first items set to the rows. `count` is their number, if that is at hand.
inline Value filled_up(Value blank, Value rows, Value count) {
  const Contents contents = contents_of(blank);
  if (!fills(count, blank)) rows = pad_from(rows, 0, ints(rows, {0}), maximum(contents.reserved - size_of(rows, 0), 0));
  return list_of_rows(rows, contents);
}

/// The shape that an unset item has: what is `known`, or else what is `declared` and the set items at `places` have.
inline Value item_shape(Value list, const Shape& known, Value declared, Value places = {}) {
  if (known.element_count() >= 0) return ints(list, known.sizes());
  Value zeros = scalar(list, DType::boolean, 0);
  for (const Value shape : {declared, contents_of(list).element_shape}) {
    if (shape) zeros = expand(zeros, where(less(shape, 0), 1, shape));
  }
  if (contents_of(list).reserved) return shape_of(zeros);
  const auto widen = [&](Value round, const Values& x) {
    return Round{{expand(x[0], shape_of(stored_item(list, places ? gather(places, round) : round)))}};
  };
  return shape_of(Loop{as_scalar(places ? size_of(places, 0) : length_of(list)), {}, {zeros}}.build(widen)[0]);
}

inline Value read_item(Value list, Value place, const Shape& known, Value declared) {
  if (!is_list(list)) return {};
  if (const Value rows = contents_of(list).rows) return gather(rows, as_scalar(place));
  const Value x = stored_item(list, place);
  if (known.element_count() >= 0) return expand(x, ints(list, known.sizes()));
  const Values read = branch(
      as_scalar(equal(size_of(shape_of(x), 0), 0)),
      [&] { return Values{expand(x, item_shape(list, known, declared))}; }, [&] { return Values{x}; });
  return read.empty() ? Value() : read[0];
}

/// What `build` gives for `count` items. ONNX has no way to join none, so then it is an empty tensor of rows of
/// `shape`.
inline Value unless_empty(Value list, Value count, Value shape, FunctionRef<Value()> build) {
  const auto nothing = [&] { return Values{expand(Operand(0).like(list), sizes({0, shape}))}; };
  if (number_of(count)) return number_of(count) == 0 ? nothing()[0] : build();
  const Values results = branch(as_scalar(equal(count, 0)), nothing, [&] { return Values{build()}; });
  return results.empty() ? Value() : results[0];
}

/// The items at `places`, or all if that is false, as one tensor.
inline Value stacked(Value list, Value places, const Shape& known, Value declared) {
  if (!is_list(list)) return {};
  if (Value rows = contents_of(list).rows) {
    if (known.element_count() >= 0) rows = widened_rows(rows, ints(rows, known.sizes()));
    return places ? gather(rows, places) : rows;
  }
  const Value count = places ? size_of(places, 0) : length_of(list), shape = item_shape(list, known, declared, places);
  if (contents_of(list).reserved) return expand(Operand(0).like(list), sizes({count, shape}));
  const auto item_at = [&](Value round) {
    return expand(stored_item(list, places ? gather(places, round) : round), shape);
  };
  const auto take = [&](Value round, const Values&) { return Round{{}, {item_at(round)}}; };
  const auto add = [&](Value round, const Values& x) { return Round{{appended(x[0], item_at(round))}}; };
  return unless_empty(list, count, shape, [&] {
    if (list.dtype() != DType::string) return Loop{as_scalar(count), {}, {}, {}, 1}.build(take)[0];
    // ONNX Runtime's Loop cannot stack strings.
    const Value items = Loop{as_scalar(count), {}, {empty_list(*list->builder, DType::string)}}.build(add)[0];
    return make("ConcatFromSequence", {items}, {{"axis", 0}, {"new_axis", 1}});
  });
}

}  // namespace tfgraph_lite::detail::lowering
