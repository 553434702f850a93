#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/hosted/suggest.hpp"
#include "tfgraph_lite/weights/bundle/variable_reader.hpp"

namespace tfgraph_lite {

/// The variables of a checkpoint (a TensorBundle). `open_checkpoint` makes one. Copies are cheap and share everything,
/// it never changes, and its variables are valid while a copy lives.
class Checkpoint {
 public:
  /// A checkpoint with no variables.
  Checkpoint() : Checkpoint(detail::Bundle()) {}
  /// Internal.
  explicit Checkpoint(detail::Bundle bundle) : bundle_(std::make_shared<const detail::Bundle>(std::move(bundle))) {}

  /// The `.index` file. Empty for a checkpoint in memory.
  const std::string& path() const { return bundle_->files.index; }

  /// Sorted by key. One that is stored in slices appears once, whole.
  Span<const Variable> variables() const { return bundle_->index.variables; }
  /// The variable with this key, or null.
  const Variable* find(std::string_view key) const { return detail::find_by_key(variables(), key); }
  /// The same, never null: the error for an unknown key offers the nearest real ones.
  Result<const Variable*> variable_named(std::string_view key) const {
    if (const Variable* variable = find(key)) return variable;
    detail::Suggestions nearest(key);
    for (const Variable& variable : variables()) nearest.offer(variable.key);
    return with_path(
        detail::make_error(Errc::not_found, "there is no variable ", detail::in_quotes(key), nearest.hint()), path());
  }

  /// How many bytes `write_content` gives. It fails where `write_content` would, but for checksums: it reads no numbers
  /// and no text.
  Result<std::uint64_t> content_size(const Variable& variable, const Slice& slice = {}) const {
    detail::VariableReader reader(*bundle_, variable);
    if (Status status = reader.open(slice); !status) return status.error();
    return reader.size();
  }

  /// Checks a variable's checksums, then streams it without holding it, in the form of `TensorView::content`: row-major
  /// and little-endian; for strings, each length as a varint and then all the text. A variant is `unsupported`.
  /// `slice` may be any part of the variable, however that is stored.
  Status write_content(const Variable& variable, Sink& sink, const Slice& slice = {}) const {
    detail::VariableReader reader(*bundle_, variable);
    if (Status status = reader.open(slice); !status) return status;
    return reader.write(sink);
  }

 private:
  std::shared_ptr<const detail::Bundle> bundle_;
};

namespace detail {

inline Result<Checkpoint> make_checkpoint(Bundle bundle, Bytes index_file, const Limits& limits) {
  Result<BundleIndex> index = read_bundle_index(index_file, limits);
  if (!index) return with_path(index.error(), bundle.files.index);
  bundle.index = std::move(*index);
  return Checkpoint(std::move(bundle));
}

/// Whether a path that `load` refused is worth giving to `open_checkpoint`, whose errors then say more.
inline bool looks_like_checkpoint(const std::string& path) {
  if (is_named_like_checkpoint(path)) return true;
  return is_plain_file(path) && is_table(map_file(path).value_or({}));
}

}  // namespace detail

/// Reads a checkpoint's index, given its prefix, any one of its files, or a folder: a SavedModel, one whose
/// `checkpoint` file names the latest, or one with a single `.index`. Shards are opened only when a variable is asked
/// for.
inline Result<Checkpoint> open_checkpoint(const std::string& path, const Limits& limits = {}) {
  const Result<std::string> index_path = detail::find_checkpoint_index(path);
  if (!index_path) return with_path(index_path.error(), path);
  const Result<SharedBytes> index = map_file(*index_path);
  if (!index) return index.error();
  return detail::make_checkpoint({{*index_path}, {}, {}}, *index, limits);
}

/// A checkpoint in memory: the contents of an `.index` file and of its `.data` files, in order. `index` is not kept.
inline Result<Checkpoint> checkpoint_from_bytes(Bytes index, std::vector<SharedBytes> shards,
                                                const Limits& limits = {}) {
  return detail::make_checkpoint({{}, std::move(shards), {}}, index, limits);
}

/// The checkpoint that was saved with a model: a SavedModel's variables, or `X.index` beside `X.meta`. It is empty if
/// there is none.
inline Result<Checkpoint> open_checkpoint(const Model& model) {
  const std::string prefix = detail::checkpoint_prefix(model);
  return prefix.empty() ? Checkpoint() : open_checkpoint(prefix, model.limits());
}

}  // namespace tfgraph_lite
