#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/hosted/sink.hpp"
#include "tfgraph_lite/eval/tensor.hpp"
#include "tfgraph_lite/io/file.hpp"
#include "tfgraph_lite/model/model.hpp"
#include "tfgraph_lite/view/detail/tensor_decoder.hpp"
#include "tfgraph_lite/weights/variable.hpp"

namespace tfgraph_lite {

class Checkpoint;

namespace detail {
struct Bundle;
/// Null for a checkpoint in memory.
const ModelFiles* files_of(const Checkpoint& checkpoint);
}  // namespace detail

/// The variables of a checkpoint of either version. `open_checkpoint` makes one. Copies are cheap and share everything,
/// it never changes, and its variables are valid while a copy lives.
class Checkpoint {
 public:
  /// A checkpoint with no variables.
  Checkpoint();

  /// The `.index` file, or the first file of a V1 checkpoint. Empty for a checkpoint in memory.
  const std::string& path() const&;

  /// Sorted by key. One that is stored in slices appears once, whole.
  Span<const Variable> variables() const&;
  /// The variable with this key, or null.
  const Variable* find(std::string_view key) const&;
  /// The same, never null: the error for an unknown key offers the nearest real ones.
  Result<const Variable*> variable_named(std::string_view key) const&;

  /// How many bytes `write_content` gives. It fails where `write_content` would, but for damaged values: it reads no
  /// numbers.
  Result<std::uint64_t> content_size(const Variable& variable, const Slice& slice = {}) const;

  /// Checks a variable's checksums, then streams it without holding it, in the form of `TensorView::content`: row-major
  /// and little-endian; for strings, each length as a varint and then all the text. A variant is `unsupported`.
  /// `slice` may be any part of the variable, however that is stored.
  Status write_content(const Variable& variable, Sink& sink, const Slice& slice = {}) const;

  /// The same values as a handle, which keeps the checkpoint alive. They are read, and checked, each time they are
  /// used.
  Result<Tensor> tensor(const Variable& variable, const Slice& slice = {}) const;

  // These would point into a temporary.
  detail::NameTheTemporaryFirst path() const&& = delete;
  detail::NameTheTemporaryFirst variables() const&& = delete;
  detail::NameTheTemporaryFirst find(std::string_view) const&& = delete;
  detail::NameTheTemporaryFirst variable_named(std::string_view) const&& = delete;

 private:
  friend struct detail::Access;
  friend const detail::ModelFiles* detail::files_of(const Checkpoint& checkpoint);

  explicit Checkpoint(detail::Bundle bundle);

  std::shared_ptr<const detail::Bundle> bundle_;
};

/// Reads a checkpoint's index, given its prefix, any one of its files, or a folder: a SavedModel, one whose
/// `checkpoint` file names the latest, or one with a single `.index`. Its shards are opened too, and one that is
/// missing is an error only for the variables in it.
Result<Checkpoint> open_checkpoint(const std::string& path, const Limits& limits = {});

/// A checkpoint in memory: the contents of an `.index` file and of its `.data` files, in order. `index` is not kept.
/// For a V1 checkpoint, `index` is its first file, which is copied, and `shards` are any others.
Result<Checkpoint> checkpoint_from_bytes(Bytes index, std::vector<SharedBytes> shards, const Limits& limits = {});

/// The checkpoint that was saved with a model: a SavedModel's variables, or `X.index` beside `X.meta`. It is read from
/// the files that `load` opened, and is empty if there were none.
Result<Checkpoint> open_checkpoint(const Model& model);

/// Whether a path that `load` refused is worth giving to `open_checkpoint`, whose errors then say more.
bool looks_like_checkpoint(const std::string& path);

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/weights/detail/checkpoint.ipp"
#endif
