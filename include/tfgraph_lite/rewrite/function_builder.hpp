#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "tfgraph_lite/rewrite/node_builder.hpp"

namespace tfgraph_lite {

/// A function for a `GraphBuilder`. Its nodes write their inputs as `argument` or `node:output:0`.
class FunctionBuilder {
 public:
  explicit FunctionBuilder(std::string_view name) { signature_.sized(detail::pb::OpDef::name, name); }
  /// A copy of a function to add to, with the same choice as for a node.
  explicit FunctionBuilder(const FunctionView& function) : rest_(detail::copy_fields(nullptr, function.message())) {}
  FunctionBuilder(const Draft& draft, const FunctionView& function)
      : rest_(detail::copy_fields(&draft, function.message())) {}
  /// Internal: a `FunctionDef`.
  explicit FunctionBuilder(detail::Patchwork function) : rest_(std::move(function)) {}

  FunctionBuilder& input(std::string_view name, DType dtype) {
    return argument(detail::pb::OpDef::input_arg, name, dtype);
  }
  /// An output, and the tensor that it returns.
  FunctionBuilder& output(std::string_view name, DType dtype, std::string_view tensor) {
    rest_.entry(Fields::ret, name, tensor);
    return argument(detail::pb::OpDef::output_arg, name, dtype);
  }
  /// Has a node run even though no output needs it.
  FunctionBuilder& control_output(std::string_view node) {
    signature_.sized(detail::pb::OpDef::control_output, node);
    rest_.entry(Fields::control_ret, node, node);
    return *this;
  }
  FunctionBuilder& add(const NodeBuilder& node) {
    rest_.sized(Fields::node_def, node.encode());
    return *this;
  }
  FunctionBuilder& attr(std::string_view key, const AttrValue& value) {
    rest_.entry(Fields::attr, key, value.encode());
    return *this;
  }

  /// Internal: the `FunctionDef`. A copy's new arguments are a second piece of its signature, which follows the first.
  detail::Patchwork encode() const {
    detail::Patchwork out = rest_;
    return signature_.bytes().empty() ? out : out.sized(Fields::signature, signature_.bytes());
  }

 private:
  using Fields = detail::pb::FunctionDef;

  FunctionBuilder& argument(std::uint32_t number, std::string_view name, DType dtype) {
    using Argument = detail::pb::OpDefArgDef;
    signature_.message(
        number,
        detail::Encoder().sized(Argument::name, name).integer(Argument::type, static_cast<std::int64_t>(dtype)));
    return *this;
  }

  detail::Encoder signature_;
  detail::Patchwork rest_;
};

}  // namespace tfgraph_lite
