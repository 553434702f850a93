#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/hosted/definition.hpp"
#include "tfgraph_lite/weights/weights.hpp"

namespace tfgraph_lite {

namespace detail {

inline void add_variables(const Checkpoint& checkpoint, std::vector<Weight>& weights) {
  for (const Variable& variable : checkpoint.variables()) weights.emplace_back(checkpoint, variable);
}

}  // namespace detail

TFGRAPH_LITE_DEFINE Weight::Weight(std::string weight_name, const TensorView& constant, std::optional<Model> model)
    : name_(std::move(weight_name)), model_(std::move(model)), constant_(constant) {
  const auto sizes = detail::tensor_sizes(constant);
  type_ = {constant.dtype(), Shape(std::vector<std::int64_t>(sizes.begin(), sizes.end()))};
}

TFGRAPH_LITE_DEFINE Weight::Weight(const Checkpoint& checkpoint, const Variable& variable)
    : name_(variable.key), type_(variable.type), checkpoint_(checkpoint), variable_(&variable) {}

TFGRAPH_LITE_DEFINE Result<std::uint64_t> Weight::content_size(const Limits& limits) const {
  if (checkpoint_) return checkpoint_->content_size(*variable_);
  Result<std::uint64_t> size = tfgraph_lite::content_size(constant_, limits);
  return size ? size : detail::with_node(size.error(), name_);
}

TFGRAPH_LITE_DEFINE Status Weight::write_content(Sink& sink, const Limits& limits) const {
  if (checkpoint_) return checkpoint_->write_content(*variable_, sink);
  const Result<std::uint64_t> size = content_size(limits);
  return size ? tfgraph_lite::write_content(constant_, sink, limits) : size.error();
}

TFGRAPH_LITE_DEFINE std::vector<Weight> list_weights(const Checkpoint& checkpoint) {
  std::vector<Weight> weights;
  detail::add_variables(checkpoint, weights);
  return weights;
}

TFGRAPH_LITE_DEFINE Result<std::vector<Weight>> list_weights(const Model& model, const Checkpoint& checkpoint) {
  std::vector<Weight> weights;
  std::uint64_t name_bytes = 0;
  const auto add = [&](const NodeView& node, std::string_view function) {
    if (node.op() != "Const" || name_bytes > detail::kMaxWeightNameBytes) return;
    const Result<TensorView> value = node.attr("value").as_tensor();
    weights.emplace_back(detail::concat(function, function.empty() ? "" : ":", node.name()), value.value_or({}), model);
    name_bytes += weights.back().name().size();
  };
  for (const NodeView& node : model.meta_graph().graph().nodes()) add(node, {});
  for (const FunctionView& function : model.functions()) {
    const std::string_view name = function.name();
    for (const NodeView& node : function.nodes()) add(node, name);
  }
  if (name_bytes > detail::kMaxWeightNameBytes) {
    return with_path(detail::make_error(Errc::too_large, "its constants' names take over 100 MB"), model.path());
  }
  detail::add_variables(checkpoint, weights);
  return weights;
}

}  // namespace tfgraph_lite
