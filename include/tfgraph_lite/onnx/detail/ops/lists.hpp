#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/onnx/detail/build/lists.hpp"
#include "tfgraph_lite/onnx/detail/step.hpp"
#include "tfgraph_lite/rewrite/detail/inline/nodes.hpp"

// TensorLists and TensorArrays. An array's flow stands for its contents, and its handle for nothing.
namespace tfgraph_lite::detail::lowering {

/// An `element_shape` input, or a false value where it says nothing.
inline Value declared_shape(Value given) { return rank_of(given) == 1 ? int64(given) : Value(); }

inline Value declared_attr(Lowering& to, std::string_view key = "element_shape") {
  const Shape shape(to.node().attr(key).as_shape().value_or({}));
  return shape.has_rank() ? ints(to->builder, shape.sizes()) : Value();
}

inline Contents declaring(Value element_shape, bool grows = false) { return {{}, {}, element_shape, grows}; }

/// Of the rows of the node's output.
inline Shape row_shape(const Lowering& to) {
  const Shape shape = to.output_type().shape;
  return shape.rank() > 0 ? Shape(part(shape.sizes(), 1)) : Shape();
}

inline Value new_list(Lowering& to) {
  const Value count = is(to, "EmptyTensorList") ? ints(to->builder, {0}) : to.input(1);
  return reserved_list(count, dtype_attr(to, "element_dtype"), declaring(declared_shape(to.input(0))));
}

inline Value scattered(Value list, Value places, Value rows, bool grows) {
  const OnnxNode* range = made_by(made_by(places, "Range") != nullptr ? places : int64(places), "Range");
  const std::optional<Ints> known = numbers_of(places);
  const bool is_in_order =
      known ? *known == counting(length(*known))
            : range != nullptr && number_of(range->inputs[0]) == 0 && number_of(range->inputs[2]) == 1;
  if (is_in_order && contents_of(list).reserved && rank_of(rows) > 0 && rows.dtype() != DType::string)
    return filled_up(list, rows, range != nullptr ? int64(range->inputs[1]) : size_of(places, 0));
  const auto set = [&](Value round, const Values& x) {
    return Round{{with_item(x[0], gather(places, round), gather(rows, round), grows)}};
  };
  return is_list(list) ? as_list(Loop{as_scalar(size_of(places, 0)), {}, {list}}.build(set)[0], lasting_contents(list))
                       : Value();
}

inline Value scatter_to_new_list(Lowering& to) {
  const Value count = to.input(3) ? maximum(to.input(3), 0) : ints(to->builder, {0});
  return scattered(reserved_list(count, to.input(0).dtype(), declaring(declared_shape(to.input(2)))), to.input(1),
                   to.input(0), true);
}

/// The items joined along their first axis, and the size of each.
inline Values concatenated(Lowering& to, Value list, Value declared) {
  if (!is_list(list)) return {};
  if (const Value rows = contents_of(list).rows; rank_of(rows) >= 2 && known_size(rows, 0) > 0)
    return {reshape(rows, sizes({count_of(rows, 0, 2), sizes_of(rows, 2, rank_of(rows))})),
            expand(size_of(rows, 1), size_of(rows, 0))};
  const auto take = [&](Value round, const Values& x) {
    const Value next = read_item(list, round, {}, declared);
    return Round{{appended(x[0], next)}, {as_scalar(size_of(next, 0))}};
  };
  const Value count = as_scalar(length_of(list));
  const Values taken = Loop{count, {}, {empty_list(to->builder, list.dtype())}, {}, 1}.build(take);
  const auto all = [&] { return make("ConcatFromSequence", {taken[0]}, {{"axis", 0}}); };
  const Value blank = reserved_list(ints(list, {0}), list.dtype(), lasting_contents(list));
  return {unless_empty(list, count, slice(item_shape(blank, {}, declared), 0, 1, kEnd), all), taken[1]};
}

inline Values concatenate_list(Lowering& to) {
  if (is(to, "TensorListConcat")) return concatenated(to, to.input(0), declared_attr(to));
  if (known_size(to.input(2), 0) != 0) return refuse_all(to, "it has `leading_dims`");
  return concatenated(to, to.input(0), declared_shape(to.input(1)));
}

inline Values concatenate_array(Lowering& to) {
  const Value rest = declared_attr(to, "element_shape_except0");
  return concatenated(to, to.input(1), rest ? sizes({-1, rest}) : rest);
}

inline Values pop_back(Lowering& to) {
  const Value list = to.input(0);
  const Value last = read_item(list, length_of(list) - 1, to.output_type(1).shape, declared_shape(to.input(1)));
  return {as_list(make("SequenceErase", {list}), lasting_contents(list)), last};
}

inline Value resize_list(Value list, Value count) {
  const auto drop = [](Value, const Values& x) { return Round{{as_list(make("SequenceErase", {x[0]}), {})}}; };
  if (!is_list(list)) return {};
  const Value longer = lengthened(list, count);
  return as_list(Loop{as_scalar(length_of(longer) - int64(count)), {}, {longer}}.build(drop)[0],
                 lasting_contents(list));
}

inline Values new_array(Lowering& to) {
  const Contents contents = declaring(declared_attr(to), flag(to, "dynamic_size"));
  Contents handle;
  handle.table = to.node();
  return {to->builder.new_handle(DType::resource, handle),
          reserved_list(to.input(0), dtype_attr(to, "dtype"), contents)};
}

inline bool writes_array(const Use& use) {
  return is_among(use.node.op(), "TensorArrayScatterV3 TensorArraySplitV3 TensorArrayWriteV3");
}

/// An array is one object, so its flow tells its contents only if each write takes the flow of the one before.
inline bool is_out_of_flow(const NodeRef& write) {
  if (write.input(0).node().op() == "TensorArrayV3" && all_of(write.input(0).uses(), writes_array)) return false;
  const std::vector<Use> uses = write.input(3).uses();
  if (std::count_if(uses.begin(), uses.end(), writes_array) > 1) return true;
  return !write.waiters().empty() && (uses.size() > 1 || write.output().uses().empty());
}

inline Value write_array(Lowering& to) {
  if (is_out_of_flow(to.node()))
    return refuse(to, "its array is written through a flow that other ops on it do not follow");
  const Value list = to.input(3);
  if (is(to, "TensorArraySplitV3")) return split_to_list(to.input(1), flat(to.input(2)), lasting_contents(list));
  if (is(to, "TensorArrayScatterV3")) return scattered(list, to.input(1), to.input(2), contents_of(list).grows);
  return with_item(list, to.input(1), to.input(2), contents_of(list).grows);
}

/// Whether it is how TensorFlow 1 stacks an array: it gathers the range up to the array's size.
inline bool gathers_all(const NodeRef& node) {
  if (!node.computes({"TensorArrayGatherV3"}) || !node.input(1).node().computes({"Range"})) return false;
  const NodeRef range = node.input(1).node(), size = range.input(1).node();
  const auto is_number = [&](const TensorRef& tensor, Index wanted) {
    const std::optional<Tensor> constant = graph_of(node).constant(tensor);
    return constant && constant->element_count() == 1 && constant->values<Index>().value_or({}) == Ints{wanted};
  };
  return size.computes({"TensorArraySizeV3"}) && size.input(1) == node.input(2) && is_number(range.input(0), 0) &&
         is_number(range.input(2), 1);
}

inline Value gather_array(Lowering& to) {
  return stacked(to.input(2), gathers_all(to.node()) ? Value() : flat(to.input(1)), row_shape(to), declared_attr(to));
}

inline constexpr Row kListRows[] = {
    {"EmptyTensorList TensorListReserve", new_list},
    {"TensorListFromTensor",
     [](Value rows, Value shape) { return list_of_rows(rows, declaring(declared_shape(shape))); }},
    {"TensorListScatter TensorListScatterV2", scatter_to_new_list},
    {"TensorListScatterIntoExistingList",
     [](Lowering& to) { return scattered(to.input(0), to.input(2), to.input(1), true); }},
    {"TensorListSplit",
     [](Lowering& to) {
       return split_to_list(to.input(0), flat(to.input(2)), declaring(declared_shape(to.input(1))));
     }},
    {"TensorListSetItem",
     [](Lowering& to) {
       return with_item(to.input(0), to.input(1), to.input(2), flag(to, "resize_if_index_out_of_bounds"));
     }},
    {"TensorListPushBack", [](Value list, Value x) { return is_list(list) ? appended(list, x) : Value(); }},
    {"TensorListPopBack", pop_back},
    {"TensorListResize", resize_list},
    {"TensorListLength", [](Value list) { return as_sizes(as_scalar(length_of(list)), DType::int32); }},
    {"TensorListGetItem",
     [](Lowering& to) {
       return read_item(to.input(0), to.input(1), to.output_type().shape, declared_shape(to.input(2)));
     }},
    {"TensorListGather",
     [](Lowering& to) { return stacked(to.input(0), flat(to.input(1)), row_shape(to), declared_shape(to.input(2))); }},
    {"TensorListStack",
     [](Lowering& to) { return stacked(to.input(0), {}, row_shape(to), declared_shape(to.input(1))); }},
    {"TensorListConcat TensorListConcatV2", concatenate_list, "no `leading_dims`"},
    {"TensorArrayV3", new_array},
    {"TensorArrayScatterV3 TensorArraySplitV3 TensorArrayWriteV3", write_array,
     "each write takes the flow of the one before"},
    {"TensorArrayReadV3", [](Lowering& to) { return read_item(to.input(2), to.input(1), to.output_type().shape, {}); }},
    {"TensorArrayGatherV3", gather_array},
    {"TensorArrayConcatV3", concatenate_array},
    {"TensorArraySizeV3", [](Value, Value list) { return as_sizes(as_scalar(length_of(list)), DType::int32); }},
    {"TensorArrayCloseV3", [](Lowering&) { return Values(); }},
};

}  // namespace tfgraph_lite::detail::lowering
