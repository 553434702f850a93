#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/detail/passes/constants.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// Gives the ops of a TensorList the full shape of its elements, where that is known. TFLite needs it.
///
///     TensorListReserve([-1, 8]) -> While { TensorListSetItem(x[1, 8]) }    =>    TensorListReserve([1, 8]) -> ...
class FixListShapes final : public Pass {
 public:
  std::string_view name() const override { return "fix_list_shapes"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    const std::optional<std::size_t> slot = shape_slot(node);
    if (!slot || !node.input(*slot)) return false;
    const std::optional<Shape> stated = stated_shape(graph, node.input(*slot));
    if (stated && stated->element_count() >= 0) return false;
    if (!stated && !reads_list(node)) return false;  // It may decide the shape of an element that is never written.
    const Shape shape = element_shape(graph, node);
    if (shape.element_count() < 0 || (stated && !allows(*stated, shape))) return false;
    const Tensor sizes = index_vector(shape.sizes(), node.input(*slot).dtype());
    if (!sizes.status()) return false;
    node.replace_input(*slot, sizes, "element_shape");
    return true;
  }

 private:
  static constexpr std::size_t kSearchSteps = 256;

  static bool makes_list(const NodeRef& node) { return node.computes({"TensorListReserve", "EmptyTensorList"}); }

  static bool reads_list(const NodeRef& node) {
    return node.computes({"TensorListStack", "TensorListGetItem", "TensorListGather"});
  }

  static std::optional<std::size_t> shape_slot(const NodeRef& node) {
    if (makes_list(node)) return 0;
    if (node.computes({"TensorListFromTensor", "TensorListStack"})) return 1;
    if (node.computes({"TensorListGetItem", "TensorListGather"})) return 2;
    return std::nullopt;
  }

  static std::optional<Shape> stated_shape(const MutableGraph& graph, const TensorRef& tensor) {
    const std::optional<std::vector<std::int64_t>> sizes = small_integers(graph, tensor);
    if (!sizes) return std::nullopt;
    return graph.type_of(tensor).shape.is_scalar() ? Shape() : Shape(*sizes);
  }

  static bool allows(const Shape& partial, const Shape& full) {
    if (partial.has_rank() && partial.rank() != full.rank()) return false;
    for (std::size_t axis = 0; axis < partial.sizes().size(); ++axis) {
      if (partial[axis] >= 0 && partial[axis] != full[axis]) return false;
    }
    return true;
  }

  static Shape row_shape(const MutableGraph& graph, const TensorRef& tensor) {
    const Shape shape = graph.type_of(tensor).shape;
    return shape.rank() < 1 ? Shape() : Shape(std::vector<std::int64_t>(shape.begin() + 1, shape.end()));
  }

  static Shape element_shape(const MutableGraph& graph, const NodeRef& node) {
    if (node.op() == "TensorListGetItem") return graph.type_of(node.output()).shape;
    if (node.computes({"TensorListStack", "TensorListGather"})) return row_shape(graph, node.output());
    Trace trace;
    if (!makes_list(node)) trace.written.push_back(row_shape(graph, node.input(0)));
    if (!follow(graph, node.output(), std::nullopt, trace) || trace.written.empty()) return {};
    for (const Shape& shape : trace.written) {
      if (shape != trace.written[0]) return {};
    }
    for (const Shape& shape : trace.read) {
      if (!allows(shape, trace.written[0])) return {};
    }
    return trace.written[0];
  }

  /// The shapes that are written to a list, and those that its readers ask for.
  struct Trace {
    std::vector<Shape> written, read;
    std::size_t steps = 0;
  };

  // False if the list goes where it cannot be followed. In a loop's body, it may be the result at `own_slot`.
  static bool follow(const MutableGraph& graph, const TensorRef& list, std::optional<std::size_t> own_slot,
                     Trace& trace) {
    for (const Use& use : list.uses()) {
      const NodeRef& reader = use.node;
      bool is_followed = ++trace.steps <= kSearchSteps;
      if (!is_followed) return false;
      if (!reader) {
        is_followed = use.slot == own_slot;
      } else if (reader.computes({"While", "StatelessWhile"})) {
        is_followed = follow_loop(graph, use, trace) &&
                      follow(graph, reader.output(static_cast<std::int32_t>(use.slot)), own_slot, trace);
      } else if (reader.computes({"Identity", "TensorListSetItem", "TensorListPushBack"}) && use.slot == 0) {
        if (reader.input_count() > 1)
          trace.written.push_back(graph.type_of(reader.input(reader.input_count() - 1)).shape);
        is_followed = follow(graph, reader.output(), own_slot, trace);
      } else if (reads_list(reader)) {
        const std::optional<Shape> asked = stated_shape(graph, reader.input(reader.input_count() - 1));
        is_followed = asked.has_value();
        if (asked) trace.read.push_back(*asked);
      } else {
        is_followed = reader.computes({"TensorListLength"});
      }
      if (!is_followed) return false;
    }
    return true;
  }

  static bool follow_loop(const MutableGraph& graph, const Use& use, Trace& trace) {
    for (const Call& call : use.node.calls()) {
      const Result<MutableGraph> body = graph.function(call.function);
      const std::vector<NodeRef> arguments = body ? body->arguments() : std::vector<NodeRef>();
      if (use.slot >= arguments.size() || !follow(*body, arguments[use.slot].output(), use.slot, trace)) return false;
    }
    return true;
  }
};

}  // namespace tfgraph_lite::detail
