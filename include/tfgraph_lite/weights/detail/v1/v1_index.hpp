#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/weights/detail/bundle/bundle_index.hpp"
#include "tfgraph_lite/weights/detail/bundle/slices.hpp"
#include "tfgraph_lite/weights/detail/v1/v1_file.hpp"

// A V1 checkpoint is one or more tables. The first row of each lists its slices, and every other row holds one.
namespace tfgraph_lite::detail {

/// Whether a table's first row lists tensors, where a bundle's counts its shards.
inline bool is_v1_table(const InputFile& file, const Limits& limits) {
  const Result<Array<BlockPlace>> blocks = TableReader(file, limits).blocks();
  if (!blocks || blocks->empty()) return false;
  TableReader first(file, blocks->front());
  return find_header(first) && Cursor(first.value()).last(sized_tag(pb::SavedTensorSlices::meta)).tag != 0;
}

/// Gathers the variables that the files of one V1 checkpoint list. The slices of one may lie in several files.
class V1IndexBuilder {
 public:
  explicit V1IndexBuilder(const Limits& limits) : limits_(limits) {}

  Status add_file(const FileHandle& file) {
    const Status status = read_file(file);
    return status ? status : with_path(status.error(), file->path());
  }

  /// Sorted by key.
  std::vector<Variable> take_variables() {
    std::vector<Variable> sorted;
    sorted.reserve(variables_.size());
    for (const std::size_t i : variables_.keys().sorted()) sorted.push_back(std::move(variables_.value(i)));
    return sorted;
  }
  Array<std::unique_ptr<const V1File>> take_files() { return std::move(files_); }

 private:
  Status read_file(const FileHandle& file) {
    Result<Array<BlockPlace>> blocks = TableReader(*file, limits_).blocks();
    if (!blocks) return blocks.error();
    if (blocks->empty()) return make_error(Errc::bad_checkpoint, "the checkpoint has no header");
    TableReader first(*file, blocks->front());
    if (Status status = find_header(first); !status) return status;
    files_.push_back(std::make_unique<const V1File>(file, *std::move(blocks)));
    room_ = file->size() * kMostSnappyGrowth;
    return read_header(Cursor(first.value()).message(pb::SavedTensorSlices::meta));
  }

  Status read_header(Cursor header) {
    using H = pb::SavedTensorSliceMeta;
    if (Status status = check_checkpoint_version(header.message(H::versions)); !status) return status;
    for (Field field; header.next(field);) {
      if (field.tag != sized_tag(H::tensor)) continue;
      if (Status status = read_variable(header.element(field)); !status) return status;
    }
    return header.failed() ? make_error(Errc::bad_checkpoint, "the checkpoint's list of variables is damaged")
                           : Status();
  }

  Status read_variable(Cursor entry) {
    using E = pb::SavedSliceMeta;
    const std::string key(entry.text(E::name));
    const auto damaged = [&](std::string_view how) { return variable_error(Errc::bad_checkpoint, key, how); };
    TensorType type{static_cast<DType>(entry.varint(E::type)), {}};
    if (!read_variable_shape(entry.message(E::shape), type.shape)) return damaged("its shape is damaged");
    const bool is_new = !variables_.contains(key);
    Variable& variable = variables_[std::string(key)];
    if (!is_new && variable.type != type) return damaged("it is listed twice, with different dtypes or shapes");
    variable.key = key;
    variable.type = type;
    VariableStorage& storage = Access::storage(variable);
    for (Field field; entry.next(field);) {
      if (field.tag != sized_tag(E::slice)) continue;
      if (++slice_count_ > limits_.max_nodes) return too_many_rows(limits_);
      if (!read_slice(entry.element(field), storage.slices.emplace_back())) return damaged("a slice is damaged");
      storage.slice_files.push_back(files_.size() - 1);
      Slice resolved = storage.slices.back();
      const bool has_rank = resolved.size() == type.shape.sizes().size();
      if (!has_rank || !resolve_slice(resolved, type.shape.sizes())) return damaged("a slice lies outside it");
      const auto count = static_cast<std::uint64_t>(product_of_sizes(shape_of_slice(resolved)));
      if (count > room_) return damaged("the file is too small to hold it");
      room_ -= count;
    }
    return entry.failed() || storage.slices.empty() ? damaged("its entry is damaged") : Status();
  }

  Limits limits_;
  Table<Variable> variables_;
  Array<std::unique_ptr<const V1File>> files_;
  std::uint64_t slice_count_ = 0;
  std::uint64_t room_ = 0;  // Elements that the current file may still hold, since each takes a byte or more.
};

}  // namespace tfgraph_lite::detail
