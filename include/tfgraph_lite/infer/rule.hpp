#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "tfgraph_lite/infer/signature.hpp"

namespace tfgraph_lite {

/// A node whose inputs have shapes that its op cannot take.
struct ShapeMismatch {
  NodeId node = kNoNode;
  std::string message;  ///< One line, which gives the inputs' shapes. It holds no text from the model.
};

/// What a `ShapeRule` can read and say about one node. An input or output that does not exist is harmless to name.
class RuleContext {
 public:
  /// Internal.
  explicit RuleContext(detail::inference::Context& context) : context_(context) {}

  /// A node's attr, or else its op's default.
  AttrView attr(std::string_view key) const { return context_.attr(key); }

  /// Control inputs do not count.
  std::size_t input_count() const { return detail::inference::to_size(context_.inputs()); }
  const TensorType& input(std::size_t index) const { return context_.fact(position(index)).type; }
  /// One element of a small integer input, in row-major order, if it is known.
  std::optional<std::int64_t> input_value(std::size_t index, std::size_t element = 0) const {
    const detail::inference::MaybeInt value = context_.value(position(index), position(element));
    return value.exact() ? std::optional<std::int64_t>(*value) : std::nullopt;
  }

  /// For an op with no definition, the ports up to the highest in use, and at least one.
  std::size_t output_count() const { return detail::inference::to_size(context_.outputs()); }
  /// `DType::invalid` keeps the dtype that the op's definition gives.
  void set_output(std::size_t port, const TensorType& type) {
    if (type.dtype != DType::invalid) context_.set_dtype(position(port), type.dtype);
    context_.out(position(port), detail::inference::ShapeBuilder().add(type.shape).take());
  }

  /// Checks the inputs' shapes and gives the outputs', by a signature such as `[B,m,k] [k,n] -> [B,m,n]`.
  void match(std::string_view signature) { detail::inference::match(context_, signature); }
  /// Reports that the inputs do not fit. The outputs' shapes stay unknown.
  void mismatch(std::string message) { context_.mismatch(std::move(message)); }

 private:
  static detail::inference::Index position(std::size_t index) { return static_cast<detail::inference::Index>(index); }

  detail::inference::Context& context_;
};

/// Gives the outputs of one op. It may run several times for one node.
using ShapeRule = void (*)(RuleContext&);

}  // namespace tfgraph_lite
