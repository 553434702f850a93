#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tfgraph_lite/graph/node.hpp"
#include "tfgraph_lite/ops/tensor_type.hpp"
#include "tfgraph_lite/view/attr.hpp"

namespace tfgraph_lite {
namespace detail::inference {
class Context;
class Pass;
}  // namespace detail::inference

/// A node whose inputs have shapes that its op cannot take.
struct ShapeMismatch {
  NodeId node = kNoNode;
  std::string message;  ///< One line, which gives the inputs' shapes. It holds no text from the model.
};

/// What a `ShapeRule` can read and say about one node. An input or output that does not exist is harmless to name.
class RuleContext {
 public:
  /// A node's attr, or else its op's default.
  AttrView attr(std::string_view key) const;

  /// Control inputs do not count.
  std::size_t input_count() const;
  const TensorType& input(std::size_t index) const;
  /// One element of a small integer input, in row-major order, if it is known.
  std::optional<std::int64_t> input_value(std::size_t index, std::size_t element = 0) const;

  /// For an op with no definition, the ports up to the highest in use, and at least one.
  std::size_t output_count() const;
  /// `DType::invalid` keeps the dtype that the op's definition gives.
  void set_output(std::size_t port, const TensorType& type);

  /// Checks the inputs' shapes and gives the outputs', by a signature such as `[B,m,k] [k,n] -> [B,m,n]`.
  void match(std::string_view signature);
  /// Reports that the inputs do not fit. The outputs' shapes stay unknown.
  void mismatch(std::string message);

 private:
  friend class detail::inference::Pass;

  explicit RuleContext(detail::inference::Context& context) : context_(context) {}

  detail::inference::Context& context_;
};

/// Gives the outputs of one op. It may run several times for one node.
using ShapeRule = void (*)(RuleContext&);

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/infer/detail/rule.ipp"
#endif
