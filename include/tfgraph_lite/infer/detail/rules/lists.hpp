#pragma once

#include <optional>

#include "tfgraph_lite/infer/detail/rules/sources.hpp"

namespace tfgraph_lite::detail::inference {

inline Contents empty_list(DType dtype, const Shape& element, MaybeInt length) {
  return {{{dtype, element}}, length >= 0 ? length : kUnknown, std::nullopt};
}

/// `contents`, once an element of this shape has been stored in it.
inline Contents storing(Contents contents, const Shape& element) {
  contents.stored = contents.stored ? either(*contents.stored, element) : element;
  return contents;
}

inline Shape stored_shape(const Fact& fact) { return fact.contents.stored.value_or(Shape()); }

// A TensorArray's handle carries what was declared, and its flow carries what was stored.

inline void tensor_array(Context& c) {
  const Contents contents =
      empty_list(c.dtype("dtype"), c.shape_attr("element_shape"), c.flag("dynamic_size") ? kUnknown : c.value(0));
  match(c, c.is_sound() ? "[] -> * []" : "[] -> [2] []");  // A resource is really a scalar.
  c.hold(0, contents);
  c.hold(1, Contents{{}, kUnknown, std::nullopt});
}

inline void tensor_array_gradient(Context& c) {
  Contents contents = c.fact(0).contents;
  contents.stored = Shape();  // Its flow may be that of the source, which says nothing of this array.
  if (c.inputs() > 2 && !contents.types.empty()) contents.types[0].shape = c.shape_in(2) + contents.types[0].shape;
  if (!c.is_sound()) match(c, "-> [2] []");
  c.hold(0, contents);
}

/// The shape of an element of the array whose handle is the first input and whose flow is the last.
inline Shape array_element(Context& c) {
  const bool trusts_flow = !c.fact(0).contents.stored && !c.is_as_imported() && !c.is_sound();
  return refined(held_shape(c.fact(0)), trusts_flow ? stored_shape(c.fact(c.inputs() - 1)) : Shape());
}

inline void tensor_array_write(Context& c) {
  const Shape& value = c.in(c.takes("lengths") ? 1 : 2);
  const Shape element = c.takes("index") ? value : c.takes("indices") ? from(value, 1) : with_size(value, 0, kUnknown);
  c.out(0, c.is_sound() ? c.in(3) : Shape::scalar());
  c.hold(0, storing(c.fact(3).contents, element));
}

inline void tensor_array_read(Context& c) { c.out(0, array_element(c)); }

inline void tensor_array_gather(Context& c) {
  c.out(0, c.ranked(1, 1) + refined(array_element(c), c.shape_attr("element_shape")));
}

inline void tensor_array_concat(Context& c) {
  // An array of no elements goes by the attr alone.
  const bool may_be_empty = c.is_sound() && !(c.fact(0).contents.length > 0);
  c.out(0,
        may_be_empty ? of_rank(1) + c.shape_attr("element_shape_except0") : with_size(array_element(c), 0, kUnknown));
  c.out(1, of_rank(1));
}

inline void list_length(Context& c) {
  c.out(0, Shape::scalar(), {to_value(c.is_as_imported() ? kUnknown : c.fact(0).contents.length)});
}

inline void output_list(Context& c, Contents contents, MaybeInt length) {
  contents.length = length >= 0 ? length : kUnknown;
  c.out(0, Shape::scalar());
  c.hold(0, contents);
}

/// An element that was never written has the shape that the list or its reader asks for, if that is complete, and only
/// otherwise the shape of those that were.
inline bool may_differ_from_stored(Context& c, Index shape_input) {
  return c.is_sound() && !c.is_constant(shape_input);
}

inline Contents declared_list(Context& c, Index shape_input) {
  Contents contents = empty_list(c.dtype("element_dtype"), c.shape_in(shape_input), kUnknown);
  if (may_differ_from_stored(c, shape_input)) contents.stored = Shape();
  return contents;
}

inline void new_list(Context& c) { output_list(c, declared_list(c, 0), c.op() == "EmptyTensorList" ? 0 : c.value(1)); }

inline void list_from_tensor(Context& c) {
  output_list(c, storing(declared_list(c, 1), refined(from(c.in(0), 1), c.shape_in(1))), at(c.in(0), 0));
}

inline void list_scatter(Context& c) { output_list(c, storing(declared_list(c, 2), from(c.in(0), 1)), kUnknown); }

inline void list_split(Context& c) {
  output_list(c, storing(declared_list(c, 1), with_size(c.in(0), 0, kUnknown)), at(c.in(2), 0));
}

/// The list in input 0 with one more item, which the kernel holds to the list's element shape.
inline Contents with_item(Context& c, Index item) {
  return storing(c.fact(0).contents, refined(c.in(item), held_shape(c.fact(0))));
}

inline void list_set_item(Context& c) {
  c.same(c.in(2), held_shape(c.fact(0)));
  output_list(c, with_item(c, 2), c.flag("resize_if_index_out_of_bounds") ? kUnknown : c.fact(0).contents.length);
}

inline void list_scatter_into(Context& c) { output_list(c, storing(c.fact(0).contents, from(c.in(1), 1)), kUnknown); }
inline void list_push(Context& c) { output_list(c, with_item(c, 1), c.fact(0).contents.length + 1); }
inline void list_resize(Context& c) { output_list(c, c.fact(0).contents, c.value(1)); }

inline void list_concat_lists(Context& c) {
  const Contents& first = c.fact(0).contents;
  const Contents& second = c.fact(1).contents;
  output_list(c, alike(first, second), first.length + second.length);
  c.out(0, refined(c.in(0), c.in(1)));
}

/// The shape of an element of the list in input 0, of which another input, or else an attr, says more.
inline Shape list_element(Context& c, Index shape_input) {
  const Shape given = shape_input < c.inputs() ? c.shape_in(shape_input) : c.shape_attr("element_shape");
  if (c.is_one_of("TensorListGather TensorListGetItem TensorListStack")) c.same(held_shape(c.fact(0)), given);
  const bool trusts_stored = !c.is_as_imported() && !may_differ_from_stored(c, shape_input);
  return refined(refined(held_shape(c.fact(0)), given), trusts_stored ? stored_shape(c.fact(0)) : Shape());
}

/// The same for an op that hands on one element. If that was written, its shape is not checked.
inline Shape single_element(Context& c, Index shape_input) {
  const std::optional<Shape>& stored = c.fact(0).contents.stored;
  const Shape asked = list_element(c, shape_input);
  return c.is_sound() && stored ? either(asked, *stored) : asked;
}

inline void list_pop(Context& c) {
  output_list(c, c.fact(0).contents, c.fact(0).contents.length - 1);
  c.out(1, single_element(c, 1));
}

inline void list_get_item(Context& c) { c.out(0, single_element(c, 2)); }
inline void list_gather(Context& c) {
  if (maybe_rank(c.in(1)) != 1) c.dispute_import();  // The kernel flattens the indices.
  c.out(0, dims({element_count(c.in(1))}) + list_element(c, 2));
}
inline void list_element_shape(Context& c) {
  // A list of unknown rank gives a scalar, and gaps that were filled since are still -1 at run time.
  if (!c.is_sound()) output_shape_of(c, 0, held_shape(c.fact(0)));
}

inline void list_stack(Context& c) {
  const MaybeInt given = c.integer("num_elements");
  const MaybeInt length = given >= 0 || c.is_as_imported() ? given : c.fact(0).contents.length;
  c.out(0, dims({length}) + list_element(c, 1));
}

inline void list_concat(Context& c) {
  c.out(0, with_size(list_element(c, 1), 0, kUnknown));
  c.out(1, of_rank(1));
}

inline constexpr Rule kListRules[] = {
    {"TensorArrayV2 TensorArrayV3", tensor_array},
    {"TensorArrayGradV2 TensorArrayGradV3 TensorArrayGradWithShape", tensor_array_gradient},
    {"TensorArrayScatterV2 TensorArrayScatterV3 TensorArraySplitV2 TensorArraySplitV3 TensorArrayWriteV2 "
     "TensorArrayWriteV3",
     tensor_array_write},
    {"TensorArrayReadV2 TensorArrayReadV3", tensor_array_read},
    {"TensorArrayGatherV2 TensorArrayGatherV3", tensor_array_gather},
    {"TensorArrayConcatV2 TensorArrayConcatV3", tensor_array_concat},
    {"TensorArraySizeV2 TensorArraySizeV3 TensorListLength", list_length},
    {"Stack StackV2", "-> [2]"},
    {"StackPush StackPushV2", "* A -> A"},
    {"EmptyTensorList TensorListReserve", new_list},
    {"TensorListFromTensor", list_from_tensor},
    {"TensorListScatter TensorListScatterV2", list_scatter},
    {"TensorListSplit", list_split},
    {"TensorListSetItem", list_set_item},
    {"TensorListScatterIntoExistingList", list_scatter_into},
    {"TensorListPushBack", list_push},
    {"TensorListPushBackBatch", "[n] [n,*] -> [n]"},
    {"TensorListResize", list_resize},
    {"TensorListConcatLists", list_concat_lists},
    {"TensorListPopBack", list_pop},
    {"TensorListGetItem", list_get_item},
    {"TensorListGather", list_gather},
    {"TensorListElementShape", list_element_shape},
    {"TensorListStack", list_stack},
    {"TensorListConcat TensorListConcatV2", list_concat},
    {"EmptyTensorMap TensorMapErase TensorMapHasKey TensorMapInsert TensorMapSize", "-> []"},
};

}  // namespace tfgraph_lite::detail::inference
