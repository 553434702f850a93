#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "tfgraph_lite/base/hosted/sink.hpp"
#include "tfgraph_lite/base/hosted/source.hpp"
#include "tfgraph_lite/eval/tensor.hpp"
#include "tfgraph_lite/model/model.hpp"

namespace tfgraph_lite {
namespace detail {
struct DraftData;
}  // namespace detail

/// A model on its way to being written: its structure, and references to its weights wherever they are. Every rewrite
/// takes one and gives another. It never changes, copies are cheap, and it keeps alive all that it refers to.
class Draft {
 public:
  /// A model as it is, which is written byte for byte. This takes one pass over its nodes.
  Draft(const Model& model);

  /// The model to read and analyse. After a rewrite, tensors of over 4 KiB are left out of it; `tensor` gives those.
  const Model& skeleton() const&;
  Model skeleton() const&&;
  /// Whether the skeleton leaves nothing out.
  bool is_whole() const;
  /// The values of one of the skeleton's tensors, of any size. Nothing is read until they are asked for.
  Result<Tensor> tensor(const TensorView& tensor) const;

  /// The number of bytes that `write` gives.
  std::uint64_t size() const;
  /// Fails if the draft is past `Limits::max_model_bytes`, or its model was read without its weights.
  Status check_writable() const;
  /// Streams the binary model, after `check_writable`.
  Status write(Sink& sink) const;
  /// The same, into memory.
  Result<std::string> to_bytes() const;

 private:
  friend struct detail::DraftData;

  explicit Draft(std::shared_ptr<const detail::DraftData> data) : data_(std::move(data)) {}

  std::shared_ptr<const detail::DraftData> data_;
};

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/rewrite/detail/draft.ipp"
#endif
