#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/detail/passes/constants.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// Removes a TensorList that is read and written at constant indices, as one is once its loop is unrolled.
///
///     TensorListFromTensor(x) -> TensorListGetItem(i)                =>   Split(x):i -> Squeeze
///     TensorListReserve -> TensorListSetItem(i, x) -> ...GetItem(i)  =>   x
///     TensorListReserve -> TensorListSetItem... -> TensorListStack   =>   Pack
///     Pack(a, b)[1]                                                  =>   b
class DissolveLists final : public Pass {
 public:
  std::string_view name() const override { return "dissolve_lists"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (node.computes({"TensorListFromTensor"})) return split_rows(graph, node);
    if (node.computes({"TensorListGetItem"})) return read_item(graph, node);
    if (node.computes({"TensorListStack", "TensorListLength"})) return read_all(graph, node);
    return node.computes({"StridedSlice"}) && read_packed(graph, node);
  }

  /// Has each reader take the row that its input 1 gives, of `count`, if all are constants. It uses Split and Squeeze,
  /// since more runtimes have those than have Unpack. A few rows of many, or of an unknown number, are gathered.
  static bool read_rows(const MutableGraph& graph, const NodeRef& list, const TensorRef& rows, std::int64_t count,
                        const std::vector<NodeRef>& readers) {
    if (readers.empty() || rows.dtype() == DType::variant) return false;
    for (const NodeRef& reader : readers) {
      const std::optional<std::size_t> index = index_of(graph, reader.input(1));
      if (!index || (count >= 0 && static_cast<std::int64_t>(*index) >= count)) return false;
    }
    const TensorRef axis = graph.constant_for(list, "axis", Tensor::of<std::int32_t>(Shape::scalar(), {0}), {rows});
    const bool is_split = count > 0 && static_cast<std::size_t>(count) <= 2 * readers.size();
    NodeRef split;
    if (is_split && count > 1)
      split = graph.add(concat(list.name(), "/rows"), "Split", {axis, rows}).set_attr("num_split", count);
    for (const NodeRef& reader : readers) {
      const TensorRef index = reader.input(1);
      if (is_split) {
        const TensorRef row = split ? split.output(static_cast<std::int32_t>(*index_of(graph, index))) : rows;
        reader.replace_with("Squeeze", {row}).set_attr("squeeze_dims", AttrValue::list({0}));
      } else {
        reader.replace_with("GatherV2", {rows, index, axis});
      }
    }
    return true;
  }

 private:
  static constexpr std::int64_t kMostItems = std::int64_t{1} << 16;

  static std::optional<std::size_t> index_of(const MutableGraph& graph, const TensorRef& tensor) {
    const std::optional<std::vector<std::int64_t>> values = small_integers(graph, tensor);
    if (!values || values->size() != 1 || values->front() < 0 || values->front() >= kMostItems) return std::nullopt;
    return static_cast<std::size_t>(values->front());
  }

  static bool split_rows(const MutableGraph& graph, const NodeRef& list) {
    std::vector<NodeRef> readers;
    for (const Use& use : list.output().uses()) {
      if (!use.node.computes({"TensorListGetItem"})) return false;
      readers.push_back(use.node);
    }
    const Shape shape = graph.type_of(list.input(0)).shape;
    return read_rows(graph, list, list.input(0), shape.rank() > 0 ? shape[0] : -1, readers);
  }

  static bool read_item(const MutableGraph& graph, const NodeRef& node) {
    const std::optional<std::size_t> index = index_of(graph, node.input(1));
    if (!index) return false;
    const std::optional<std::vector<TensorRef>> items = items_of(graph, node.input(0));
    if (!items || *index >= items->size() || !(*items)[*index]) return false;
    node.replace_with((*items)[*index]);
    return true;
  }

  // An item that was never written is zeros.
  static bool read_all(const MutableGraph& graph, const NodeRef& node) {
    const NodeRef list = node.input(0).node();
    if (list.computes({"TensorListFromTensor"}) && node.op() == "TensorListStack") {
      node.replace_with(list.input(0));
      return true;
    }
    std::optional<std::vector<TensorRef>> items = items_of(graph, node.input(0));
    if (!items) return false;
    if (node.op() == "TensorListLength") {
      node.replace_with(Tensor::of<std::int32_t>(Shape::scalar(), {static_cast<std::int32_t>(items->size())}));
      return true;
    }
    const auto written = std::find_if(items->begin(), items->end(), [](const TensorRef& item) { return bool{item}; });
    if (written == items->end() || written->dtype() == DType::variant) return false;
    if (std::find(items->begin(), items->end(), TensorRef()) != items->end()) {
      if (!graph.has_one_use(node.input(0))) return false;
      const TensorRef zeros = graph.add(concat(node.name(), "/zeros"), "ZerosLike", {*written}).output();
      std::replace(items->begin(), items->end(), TensorRef(), zeros);
    }
    node.replace_with("Pack", *items).set_attr("axis", 0);
    return true;
  }

  // What a list holds, with a false tensor for an item that was never written.
  static std::optional<std::vector<TensorRef>> items_of(const MutableGraph& graph, const TensorRef& list) {
    std::vector<NodeRef> writes;
    NodeRef node = list.node();
    for (; node.computes({"TensorListSetItem", "TensorListPushBack", "Identity"}); node = node.input(0).node()) {
      if (node.op() != "Identity") writes.push_back(node);
    }
    std::optional<std::size_t> size;
    if (node.computes({"EmptyTensorList"})) size = 0;
    if (node.computes({"TensorListReserve"})) size = index_of(graph, node.input(1));
    if (!size) return std::nullopt;
    std::vector<TensorRef> items(*size);
    for (auto write = writes.rbegin(); write != writes.rend(); ++write) {
      const bool is_push = write->op() == "TensorListPushBack";
      const std::optional<std::size_t> index = is_push ? items.size() : index_of(graph, write->input(1));
      if (!index) return std::nullopt;
      items.resize(std::max(items.size(), *index + 1));
      items[*index] = write->input(is_push ? 1 : 2);
    }
    return items;
  }

  static bool read_packed(const MutableGraph& graph, const NodeRef& slice) {
    const NodeRef pack = slice.input(0).node();
    if (!pack.computes({"Pack"}) || pack.attr("axis").as_int().value_or(-1) != 0) return false;
    for (const char* mask : {"begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask"}) {
      if (slice.attr(mask).as_int().value_or(-1) != 0) return false;
    }
    const std::optional<std::vector<std::int64_t>> begin = small_integers(graph, slice.input(1));
    if (slice.attr("shrink_axis_mask").as_int().value_or(0) != 1 || !begin || begin->size() != 1) return false;
    const std::int64_t index =
        begin->front() + (begin->front() < 0 ? static_cast<std::int64_t>(pack.input_count()) : 0);
    if (index < 0 || index >= static_cast<std::int64_t>(pack.input_count())) return false;
    slice.replace_with(pack.input(static_cast<std::size_t>(index)));
    return true;
  }
};

}  // namespace tfgraph_lite::detail
