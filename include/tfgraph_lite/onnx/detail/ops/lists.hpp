#pragma once

#include <cstddef>
#include <optional>

#include "tfgraph_lite/onnx/detail/build/lists.hpp"
#include "tfgraph_lite/onnx/detail/step.hpp"

// TensorLists and TensorArrays. An array's flow stands for its contents, and its handle for nothing.
namespace tfgraph_lite::detail::lowering {

/// An `element_shape` input, or a false value where it says nothing.
inline Value declared_shape(Value given) { return rank_of(given) == 1 ? int64(given) : Value(); }

inline Value declared_attr(Lowering& to) {
  const Shape shape(to.node().attr("element_shape").as_shape().value_or({}));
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
  const OnnxNode* range = made_by(int64(places), "Range");
  const std::optional<Ints> known = numbers_of(places);
  const bool is_in_order =
      known ? *known == counting(length(*known))
            : range != nullptr && number_of(range->inputs[0]) == 0 && number_of(range->inputs[2]) == 1;
  if (is_in_order && contents_of(list).reserved && rank_of(rows) > 0 && rows.dtype() != DType::string)
    return filled_up(rows, list);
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

inline Value split_to_list(Value x, Value lengths) {
  return as_list(make("SplitToSequence", {x, shaped(lengths, Ints{-1})}), {});
}

/// The items joined along their first axis, and the size of each.
inline Values concatenated(Value list) {
  if (!is_list(list)) return {};
  if (const Value rows = contents_of(list).rows; rank_of(rows) >= 2)
    return {reshape(rows, sizes({count_of(rows, 0, 2), sizes_of(rows, 2, rank_of(rows))})),
            expand(size_of(rows, 1), size_of(rows, 0))};
  const auto measure = [&](Value round, const Values&) {
    return Round{{}, {as_scalar(size_of(stored_item(list, round), 0))}};
  };
  return {make("ConcatFromSequence", {list}, {{"axis", 0}}),
          Loop{as_scalar(length_of(list)), {}, {}, {}, 1}.build(measure)[0]};
}

inline Values pop_back(Lowering& to) {
  const Value list = to.input(0),
              last = read_item(list, length_of(list) - 1, to.output_type(1).shape, declared_shape(to.input(1)));
  return {as_list(make("SequenceErase", {list}), lasting_contents(list)), last};
}

inline Value resize_list(Value list, Value count) {
  const auto drop = [](Value, const Values& x) { return Round{{as_list(make("SequenceErase", {x[0]}), {})}}; };
  const Value longer = lengthened(list, count);
  return as_list(Loop{as_scalar(length_of(longer) - int64(count)), {}, {longer}}.build(drop)[0],
                 lasting_contents(list));
}

inline Values new_array(Lowering& to) {
  const Contents contents = declaring(declared_attr(to), flag(to, "dynamic_size"));
  return {to->builder.new_handle(DType::resource, {}), reserved_list(to.input(0), dtype_attr(to, "dtype"), contents)};
}

inline bool writes_array(const NodeRef& node) {
  return is_among(node.op(), "TensorArrayScatterV3 TensorArraySplitV3 TensorArrayWriteV3");
}

/// An array is one object, so its flow tells its contents only if each write takes the flow of the one before.
inline Value write_array(Lowering& to) {
  const std::vector<Use> uses = to.node().input(3).uses();
  const auto is_rival = [&](const Use& use) { return use.node != to.node() && writes_array(use.node); };
  if (any_of(uses, is_rival) || (!to.node().waiters().empty() && (uses.size() > 1 || !is_used(to, 0))))
    return refuse(to, "its array is written through a flow that other ops on it do not follow");
  const Value list = to.input(3);
  if (is(to, "TensorArraySplitV3")) return split_to_list(to.input(1), to.input(2));
  if (is(to, "TensorArrayScatterV3")) return scattered(list, to.input(1), to.input(2), contents_of(list).grows);
  return with_item(list, to.input(1), to.input(2), contents_of(list).grows);
}

inline constexpr Row kListRows[] = {
    {"EmptyTensorList TensorListReserve", new_list},
    {"TensorListFromTensor",
     [](Value rows, Value shape) { return list_of_rows(rows, declaring(declared_shape(shape))); }},
    {"TensorListScatter TensorListScatterV2", scatter_to_new_list},
    {"TensorListScatterIntoExistingList",
     [](Lowering& to) { return scattered(to.input(0), to.input(2), to.input(1), true); }},
    {"TensorListSplit", [](Lowering& to) { return split_to_list(to.input(0), to.input(2)); }},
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
    {"TensorListConcat TensorListConcatV2", [](Lowering& to) { return concatenated(to.input(0)); }},
    {"TensorArrayV3", new_array},
    {"TensorArrayScatterV3 TensorArraySplitV3 TensorArrayWriteV3", write_array,
     "each write takes the flow of the one before"},
    {"TensorArrayReadV3", [](Lowering& to) { return read_item(to.input(2), to.input(1), to.output_type().shape, {}); }},
    {"TensorArrayGatherV3",
     [](Lowering& to) { return stacked(to.input(2), flat(to.input(1)), row_shape(to), declared_attr(to)); }},
    {"TensorArrayConcatV3", [](Lowering& to) { return concatenated(to.input(1)); }},
    {"TensorArraySizeV3", [](Value, Value list) { return as_sizes(as_scalar(length_of(list)), DType::int32); }},
    {"TensorArrayCloseV3", [](Lowering&) { return Values(); }},
};

}  // namespace tfgraph_lite::detail::lowering
