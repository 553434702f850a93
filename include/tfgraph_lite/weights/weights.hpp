#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tfgraph_lite/ops/tensor_type.hpp"
#include "tfgraph_lite/view/hosted/tensor_content.hpp"
#include "tfgraph_lite/weights/checkpoint.hpp"

namespace tfgraph_lite {

/// A constant of a graph, or a variable of a checkpoint. It keeps its model or checkpoint alive.
class Weight {
 public:
  /// Internal: without `model`, the caller keeps the tensor's bytes alive.
  Weight(std::string weight_name, const TensorView& constant, std::optional<Model> model = {});
  /// Internal: `variable` is one of the checkpoint's own.
  Weight(const Checkpoint& checkpoint, const Variable& variable);

  /// A node's name, `FUNCTION:NODE` inside a function, or a variable's key.
  const std::string& name() const { return name_; }
  const TensorType& type() const { return type_; }
  bool is_variable() const { return variable_ != nullptr; }

  /// How many bytes `write_content` gives. It fails where `write_content` would, but for checksums.
  Result<std::uint64_t> content_size(const Limits& limits = {}) const;

  /// Streams the values, row-major and little-endian.
  Status write_content(Sink& sink, const Limits& limits = {}) const;

 private:
  std::string name_;
  TensorType type_;
  std::optional<Model> model_;
  TensorView constant_;
  std::optional<Checkpoint> checkpoint_;
  const Variable* variable_ = nullptr;
};

/// A checkpoint's variables, sorted by key. No values are read.
std::vector<Weight> list_weights(const Checkpoint& checkpoint);

/// The constants of a model's graph and then of its functions, in stored order, and then the variables of `checkpoint`,
/// which is usually `open_checkpoint(model)`. No values are read.
Result<std::vector<Weight>> list_weights(const Model& model, const Checkpoint& checkpoint = {});

namespace detail {

/// The most that safetensors' readers take as a header, and so the most that names may come to.
inline constexpr std::size_t kMaxWeightNameBytes = 100'000'000;

}  // namespace detail

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/weights/weights.ipp"
#endif
