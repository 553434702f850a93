#pragma once

#include <string_view>
#include <utility>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/weights/weights.hpp"

namespace tfgraph_lite {

TFGRAPH_LITE_DEFINE Weight::Weight(std::string weight_name, const TensorView& constant, const Model& model)
    : name_(std::move(weight_name)), model_(model), constant_(constant) {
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
  for (const Variable& variable : checkpoint.variables()) weights.push_back(Weight(checkpoint, variable));
  return weights;
}

TFGRAPH_LITE_DEFINE Result<std::vector<Weight>> list_weights(const Model& model, const Checkpoint& checkpoint) {
  std::vector<Weight> weights;
  std::uint64_t name_bytes = 0;
  const auto add = [&](const NodeView& node, std::string_view function) {
    if (node.op() != "Const" || name_bytes > detail::kMaxWeightNameBytes) return;
    const Result<TensorView> value = node.attr("value").as_tensor();
    const TensorView constant = value ? *value : TensorView();  // One with no value is listed, with no valid dtype.
    weights.push_back(Weight(detail::concat(function, function.empty() ? "" : ":", node.name()), constant, model));
    name_bytes += weights.back().name().size();
  };
  for (const NodeView& node : model.meta_graph().graph().nodes()) add(node, {});
  for (const FunctionView& function : model.functions()) {
    const std::string_view name = function.name();
    for (const NodeView& node : function.nodes()) add(node, name);
  }
  if (name_bytes > detail::kMaxWeightNameBytes) {
    return detail::file_error(model.path(), Errc::too_large,
                              "its constants' names take over 100 MB, the limit of safetensors; prune it first");
  }
  for (const Variable& variable : checkpoint.variables()) weights.push_back(Weight(checkpoint, variable));
  return weights;
}

TFGRAPH_LITE_DEFINE Result<Tensor> Weight::tensor(const Limits& limits) const {
  if (checkpoint_) return checkpoint_->tensor(*variable_);
  Result<Tensor> values = Tensor::from_view(constant_, detail::share_new<const std::optional<Model>>(model_), limits);
  return values ? values : detail::with_node(values.error(), name_);
}

TFGRAPH_LITE_DEFINE Result<std::vector<Weight>> identify_weights(Span<const Weight> weights,
                                                                 const WeightOptions& options) {
  std::vector<Weight> kept;
  detail::Table<std::size_t> uses;
  Result<std::vector<VariableInfo>> infos = std::vector<VariableInfo>();
  const Variable* first = nullptr;  // Of the checkpoint that `infos` describes.
  for (Weight weight : weights) {
    if (weight.checkpoint_) {
      if (first != weight.checkpoint_->variables().data()) infos = describe_variables(*weight.checkpoint_);
      if (!infos) return infos.error();
      first = weight.checkpoint_->variables().data();
      weight.info_ = (*infos)[detail::distance(first, weight.variable_)];
      ++uses[weight.info_->name];
    }
    const bool is_parameter = weight.info_ && weight.info_->role == VariableRole::parameter;
    if (is_parameter || !options.only_parameters) kept.push_back(std::move(weight));
  }
  for (Weight& weight : kept) {
    if (!options.by_variable_name || !weight.info_) continue;
    if (weight.info_->role == VariableRole::parameter || uses[weight.info_->name] == 1)
      weight.name_ = weight.info_->name;
  }
  return kept;
}

}  // namespace tfgraph_lite
