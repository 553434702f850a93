#pragma once

#include <utility>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/infer/detail/signature.hpp"
#include "tfgraph_lite/infer/rule.hpp"

namespace tfgraph_lite {

TFGRAPH_LITE_DEFINE AttrView RuleContext::attr(std::string_view key) const { return context_.attr(key); }

TFGRAPH_LITE_DEFINE std::size_t RuleContext::input_count() const {
  return detail::inference::to_size(context_.inputs());
}

TFGRAPH_LITE_DEFINE const TensorType& RuleContext::input(std::size_t index) const {
  return context_.fact(detail::inference::to_index(index)).type;
}

TFGRAPH_LITE_DEFINE std::optional<std::int64_t> RuleContext::input_value(std::size_t index, std::size_t element) const {
  const auto value = context_.value(detail::inference::to_index(index), detail::inference::to_index(element));
  return value.exact() ? std::optional<std::int64_t>(*value) : std::nullopt;
}

TFGRAPH_LITE_DEFINE std::size_t RuleContext::output_count() const {
  return detail::inference::to_size(context_.outputs());
}

TFGRAPH_LITE_DEFINE void RuleContext::set_output(std::size_t port, const TensorType& type) {
  if (type.dtype != DType::invalid) context_.set_dtype(detail::inference::to_index(port), type.dtype);
  context_.out(detail::inference::to_index(port), detail::inference::ShapeBuilder().add(type.shape).take());
}

TFGRAPH_LITE_DEFINE void RuleContext::match(std::string_view signature) {
  detail::inference::match(context_, signature);
}

TFGRAPH_LITE_DEFINE void RuleContext::mismatch(std::string message) { context_.mismatch(std::move(message)); }

}  // namespace tfgraph_lite
