#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tfgraph_lite/ops/tensor_type.hpp"
#include "tfgraph_lite/view/hosted/tensor_content.hpp"
#include "tfgraph_lite/weights/checkpoint.hpp"
#include "tfgraph_lite/weights/roles.hpp"

namespace tfgraph_lite {

struct WeightOptions {
  /// Names each variable as the program did, and not by its key. One that is no parameter keeps its key if its name is
  /// taken.
  bool by_variable_name = false;
  /// Leaves out every constant, and each variable that is not one of the model's own parameters.
  bool only_parameters = false;
};

/// A constant of a graph, or a variable of a checkpoint. It keeps its model or checkpoint alive.
class Weight {
 public:
  /// A node's name, `FUNCTION:NODE` inside a function, or a variable's key.
  const std::string& name() const& { return name_; }
  detail::NameTheTemporaryFirst name() const&& = delete;
  const TensorType& type() const& { return type_; }
  detail::NameTheTemporaryFirst type() const&& = delete;
  bool is_variable() const { return variable_ != nullptr; }
  /// A variable's own name and role, once `identify_weights` has found them.
  const std::optional<VariableInfo>& info() const& { return info_; }
  detail::NameTheTemporaryFirst info() const&& = delete;

  /// The values as a handle. None are read.
  Result<Tensor> tensor(const Limits& limits = {}) const;

  /// How many bytes `write_content` gives. It fails where `write_content` would, but for checksums.
  Result<std::uint64_t> content_size(const Limits& limits = {}) const;

  /// Streams the values, row-major and little-endian.
  Status write_content(Sink& sink, const Limits& limits = {}) const;

 private:
  friend std::vector<Weight> list_weights(const Checkpoint& checkpoint);
  friend Result<std::vector<Weight>> list_weights(const Model& model, const Checkpoint& checkpoint);
  friend Result<std::vector<Weight>> identify_weights(Span<const Weight> weights, const WeightOptions& options);

  Weight(std::string weight_name, const TensorView& constant, const Model& model);
  Weight(const Checkpoint& checkpoint, const Variable& variable);

  std::string name_;
  TensorType type_;
  std::optional<Model> model_;
  TensorView constant_;
  std::optional<Checkpoint> checkpoint_;
  const Variable* variable_ = nullptr;
  std::optional<VariableInfo> info_;
};

/// A checkpoint's variables, sorted by key. No values are read.
std::vector<Weight> list_weights(const Checkpoint& checkpoint);

/// The constants of a model's graph and then of its functions, in stored order, and then the variables of `checkpoint`,
/// which is usually `open_checkpoint(model)`. No values are read.
Result<std::vector<Weight>> list_weights(const Model& model, const Checkpoint& checkpoint = {});

/// The same weights, with the `info` of each variable. It reads their checkpoint's object graph.
Result<std::vector<Weight>> identify_weights(Span<const Weight> weights, const WeightOptions& options = {});

namespace detail {

/// The most that safetensors' readers take as a header, and so the most that names may come to.
inline constexpr std::size_t kMaxWeightNameBytes = 100'000'000;

}  // namespace detail

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/weights/detail/weights.ipp"
#endif
