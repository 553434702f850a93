#pragma once

#include <string>
#include <utility>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/eval/detail/state.hpp"
#include "tfgraph_lite/infer/detail/findings.hpp"
#include "tfgraph_lite/infer/detail/values.hpp"
#include "tfgraph_lite/infer/inference.hpp"

namespace tfgraph_lite {

TFGRAPH_LITE_DEFINE Inference detail::inference::Findings::publish(std::shared_ptr<const Findings> findings) {
  Inference inference;
  inference.findings_ = std::move(findings);
  return inference;
}

TFGRAPH_LITE_DEFINE const detail::inference::Findings& detail::inference::Findings::of(const Inference& inference) {
  return inference.findings();
}

TFGRAPH_LITE_DEFINE const detail::inference::Findings& Inference::findings() const {
  static const detail::inference::Findings none;
  return findings_ ? *findings_ : none;
}

TFGRAPH_LITE_DEFINE const detail::NodeKinds& detail::kinds_of(const Inference& inferred) {
  return *inference::Findings::of(inferred).kinds;
}

TFGRAPH_LITE_DEFINE Span<const ShapeMismatch> detail::misfits_of(const Inference& inferred) {
  return inference::Findings::of(inferred).misfits;
}

TFGRAPH_LITE_DEFINE Span<const NodeId> detail::contested_nodes(const Inference& inferred) {
  return inference::Findings::of(inferred).contested;
}

TFGRAPH_LITE_DEFINE const OwnedGraph& Inference::graph() const& { return findings().graph; }

TFGRAPH_LITE_DEFINE SharedSpan<TensorType> Inference::outputs(NodeId node) const {
  return {findings().outputs(node), findings_};
}

TFGRAPH_LITE_DEFINE const TensorType& Inference::type_of(const Edge& input) const& {
  return findings().type_of(input.node.id(), static_cast<std::size_t>(input.port));
}

TFGRAPH_LITE_DEFINE std::optional<Tensor> Inference::value_of(const Edge& input) const {
  return value_of(input.node ? input.node.id() : kNoNode, static_cast<std::size_t>(input.port));
}

TFGRAPH_LITE_DEFINE std::optional<Tensor> Inference::value_of(NodeId node, std::size_t port) const {
  if (port >= findings().output_count(node)) return std::nullopt;
  const TensorType& type = findings().type_of(node, port);
  const detail::inference::Values& values = findings().rest_of(node, port).values;
  if (!detail::inference::is_followed(type.dtype) || type.shape.element_count() != detail::inference::count(values)) {
    return std::nullopt;
  }
  const detail::NumberFormat format = detail::number_format(type.dtype);
  std::string content;
  for (const detail::inference::Value& value : values) {
    if (!value) return std::nullopt;
    const std::uint64_t bits = detail::eval::bits_of(*value, format);
    for (unsigned i = 0; i < format.size(); ++i) content += static_cast<char>(bits >> 8 * i);
  }
  return detail::TensorState::in_memory(type, SharedBytes(std::move(content)));
}

TFGRAPH_LITE_DEFINE std::vector<std::optional<std::int64_t>> Inference::elements_of(const Edge& input) const {
  return elements_of(input.node ? input.node.id() : kNoNode, static_cast<std::size_t>(input.port));
}

TFGRAPH_LITE_DEFINE std::vector<std::optional<std::int64_t>> Inference::elements_of(NodeId node,
                                                                                    std::size_t port) const {
  const detail::inference::Values& values = findings().rest_of(node, port).values;
  if (values.empty() || detail::inference::is_float(findings().type_of(node, port).dtype)) return {};
  return values;
}

TFGRAPH_LITE_DEFINE SharedSpan<TensorType> Inference::held_types(NodeId node, std::size_t port) const {
  return {findings().rest_of(node, port).contents.types, findings_};
}

TFGRAPH_LITE_DEFINE Shape Inference::stored_shape(NodeId node, std::size_t port) const {
  return findings().rest_of(node, port).contents.stored.value_or(Shape());
}

TFGRAPH_LITE_DEFINE SharedSpan<ShapeMismatch> Inference::mismatches() const {
  return {findings().mismatches, findings_};
}

}  // namespace tfgraph_lite
