#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/onnx/value.hpp"
#include "tfgraph_lite/rewrite/node_ref.hpp"

namespace tfgraph_lite {
namespace detail::lowering {
struct Step;
}  // namespace detail::lowering

namespace onnx {

/// What a converter is given: one TensorFlow node, the values of its inputs, and the ONNX graph to add to.
/// Nothing here returns an error. A mistake, or an output that is needed and was not set, refuses the export.
class Lowering {
 public:
  explicit Lowering(detail::lowering::Step& step) : step_(&step) {}

  /// For its name, op and attrs.
  const NodeRef& node() const;
  int opset() const;
  const std::vector<Value>& inputs() const;
  /// False past the last.
  Value input(std::size_t slot) const;
  /// What inference knows of one of the node's outputs.
  TensorType output_type(std::size_t port = 0) const;

  /// Adds an ONNX node, such as `Sigmoid` or `com.example::Warp`, and gives its output. Unless the library knows the
  /// op, that has the first input's dtype and no shape; `with_type` says otherwise. Nodes that no output needs go.
  Value add(std::string_view op, const std::vector<Value>& operands, const std::vector<Attribute>& attributes = {});
  /// The same for a node with `count` outputs.
  std::vector<Value> add_many(std::string_view op, std::size_t count, const std::vector<Value>& operands,
                              const std::vector<Attribute>& attributes = {});
  /// States the type of what `add` has just given, and returns that.
  Value with_type(Value value, const TensorType& type);
  Value constant(const Tensor& value);
  /// These two cost nothing where they undo an earlier one, or their input is a constant.
  Value cast(Value value, DType dtype);
  Value transpose(Value value, const std::vector<std::int64_t>& order);

  /// A value of another dtype than the output's is cast.
  void set_output(std::size_t port, Value value);
  /// Says why the node has no exact form, as in "its axis is not a constant".
  void refuse(std::string_view reason);

  /// For the library's own use.
  detail::lowering::Step* operator->() const { return step_; }

 private:
  detail::lowering::Step* step_;
};

/// Adds the ONNX nodes for one TensorFlow node.
using Converter = std::function<void(Lowering&)>;

/// A converter that writes a node as it is, with its attrs, under a custom domain such as `com.example`.
Converter pass_through(std::string domain);

}  // namespace onnx
}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/onnx/detail/lowering.ipp"
#endif
