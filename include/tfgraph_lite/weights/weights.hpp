#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/ops/tensor_type.hpp"
#include "tfgraph_lite/view/hosted/tensor_content.hpp"
#include "tfgraph_lite/weights/checkpoint.hpp"

namespace tfgraph_lite {

/// A constant of a graph, or a variable of a checkpoint. It keeps its model or checkpoint alive.
class Weight {
 public:
  /// Internal: without `model`, the caller keeps the tensor's bytes alive.
  Weight(std::string weight_name, const TensorView& constant, std::optional<Model> model = {})
      : name_(std::move(weight_name)), model_(std::move(model)), constant_(constant) {
    const auto sizes = detail::tensor_sizes(constant);
    type_ = {constant.dtype(), Shape(std::vector<std::int64_t>(sizes.begin(), sizes.end()))};
  }
  /// Internal: `variable` is one of the checkpoint's own.
  Weight(const Checkpoint& checkpoint, const Variable& variable)
      : name_(variable.key), type_(variable.type), checkpoint_(checkpoint), variable_(&variable) {}

  /// A node's name, `FUNCTION:NODE` inside a function, or a variable's key.
  const std::string& name() const { return name_; }
  const TensorType& type() const { return type_; }
  bool is_variable() const { return variable_ != nullptr; }

  /// How many bytes `write_content` gives. It fails where `write_content` would, but for checksums.
  Result<std::uint64_t> content_size(const Limits& limits = {}) const {
    if (checkpoint_) return checkpoint_->content_size(*variable_);
    Result<std::uint64_t> size = tfgraph_lite::content_size(constant_, limits);
    return size ? size : detail::with_node(size.error(), name_);
  }

  /// Streams the values, row-major and little-endian.
  Status write_content(Sink& sink, const Limits& limits = {}) const {
    if (checkpoint_) return checkpoint_->write_content(*variable_, sink);
    const Result<std::uint64_t> size = content_size(limits);
    return size ? tfgraph_lite::write_content(constant_, sink, limits) : size.error();
  }

 private:
  std::string name_;
  TensorType type_;
  std::optional<Model> model_;
  TensorView constant_;
  std::optional<Checkpoint> checkpoint_;
  const Variable* variable_ = nullptr;
};

namespace detail {

/// The most that safetensors' readers take as a header, and so the most that names may come to.
inline constexpr std::size_t kMaxWeightNameBytes = 100'000'000;

inline void add_variables(const Checkpoint& checkpoint, std::vector<Weight>& weights) {
  for (const Variable& variable : checkpoint.variables()) weights.emplace_back(checkpoint, variable);
}

}  // namespace detail

/// A checkpoint's variables, sorted by key. No values are read.
inline std::vector<Weight> list_weights(const Checkpoint& checkpoint) {
  std::vector<Weight> weights;
  detail::add_variables(checkpoint, weights);
  return weights;
}

/// The constants of a model's graph and then of its functions, in stored order, and then the variables of `checkpoint`,
/// which is usually `open_checkpoint(model)`. No values are read.
inline Result<std::vector<Weight>> list_weights(const Model& model, const Checkpoint& checkpoint = {}) {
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
