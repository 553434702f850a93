#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"
#include "tfgraph_lite/view/detail/tensor_decoder.hpp"
#include "tfgraph_lite/weights/detail/bundle/table.hpp"
#include "tfgraph_lite/weights/variable.hpp"

// What the rows of a TensorBundle's index mean.
namespace tfgraph_lite::detail {

struct BundleIndex {
  std::uint64_t shard_count = 0;
  bool is_big_endian = false;
  std::vector<Variable> variables, slices;  // Each sorted by key.
};

template <class... Parts>
Error variable_error(Errc code, std::string_view key, const Parts&... parts) {
  return make_error(code, "variable ", in_quotes(key), ": ", parts...);
}

inline const Variable* find_by_key(Span<const Variable> sorted, std::string_view key) {
  const Variable* found = std::lower_bound(sorted.begin(), sorted.end(), key,
                                           [](const Variable& row, std::string_view name) { return row.key < name; });
  return found != sorted.end() && found->key == key ? found : nullptr;
}

inline Status check_checkpoint_version(const Cursor& version) {
  if (static_cast<std::int32_t>(version.varint(pb::VersionDef::min_consumer)) <= 1) return {};
  return make_error(Errc::unsupported, "the checkpoint's format is newer than version 1, which this library reads");
}

/// Moves to a table's first row, which is the header in a checkpoint of either version.
inline Status find_header(TableReader& table) {
  if (table.next() && table.key().empty()) return {};
  return table.status() ? make_error(Errc::bad_checkpoint, "the checkpoint has no header") : table.status();
}

inline Status read_bundle_header(std::string_view value, BundleIndex& index) {
  using H = pb::BundleHeaderProto;
  const Cursor header{Bytes(value)};
  index.shard_count = header.varint(H::num_shards);
  index.is_big_endian = header.varint(H::endianness) != 0;
  if (index.shard_count == 0) return make_error(Errc::bad_checkpoint, "the checkpoint's header names no shards");
  return check_checkpoint_version(header.message(H::version));
}

inline bool read_slice(Cursor slice, Slice& extents) {
  using E = pb::TensorSliceProtoExtent;
  for (Field field; slice.next(field);) {
    if (field.tag != sized_tag(pb::TensorSliceProto::extent)) continue;
    SliceExtent& extent = extents.emplace_back();
    Cursor fields = slice.element(field);
    while (fields.next(field)) {
      if (field.tag == varint_tag(E::start)) extent.start = static_cast<std::int64_t>(field.value);
      if (field.tag == varint_tag(E::length)) extent.length = static_cast<std::int64_t>(field.value);
    }
    if (fields.failed()) return false;
  }
  return !slice.failed();
}

/// Reads the shape of a variable. False if it is none that a variable can have.
inline bool read_variable_shape(const Cursor& message, Shape& shape) {
  Sizes sizes(message);
  std::vector<std::int64_t> stored;
  for (std::int64_t size = 0; sizes.next(size);) stored.push_back(size);
  shape = Shape(stored);
  const std::int64_t count = shape.element_count();
  return sizes.status() && stored.size() <= kMaxTensorRank && count >= 0 && count <= kMaxTensorElements;
}

inline Error too_many_rows(const Limits& limits) {
  return make_error(Errc::too_large,
                    past_limit("the checkpoint has too many variables and slices", "max_nodes", limits.max_nodes));
}

inline bool read_bundle_entry(std::string_view value, Variable& variable) {
  using E = pb::BundleEntryProto;
  VariableStorage& storage = Access::storage(variable);
  Cursor entry{Bytes(value)};
  if (!read_variable_shape(entry.message(E::shape), variable.type.shape)) return false;
  for (Field field; entry.next(field);) {
    if (field.tag == varint_tag(E::dtype)) variable.type.dtype = static_cast<DType>(field.value);
    if (field.tag == varint_tag(E::shard_id)) storage.shard = field.value;
    if (field.tag == varint_tag(E::offset)) storage.offset = field.value;
    if (field.tag == varint_tag(E::size)) storage.size = field.value;
    if (field.tag == make_tag(E::crc32c, WireType::fixed32)) {
      storage.masked_crc = load_little_endian<std::uint32_t>(field.body.data());
    }
    if (field.tag == sized_tag(E::slices) && !read_slice(entry.element(field), storage.slices.emplace_back())) {
      return false;
    }
  }
  return !entry.failed() && (storage.offset | storage.size) >> 63 == 0;
}

/// TensorFlow stores no byte twice. Holding an index to that bounds what it can expand to by the size of its shards.
inline Status check_disjoint(const BundleIndex& index) {
  Array<const Variable*> stored;
  for (const std::vector<Variable>* rows : {&index.variables, &index.slices}) {
    for (const Variable& row : *rows) {
      if (Access::storage(row).size != 0 && Access::storage(row).slices.empty()) stored.push_back(&row);
    }
  }
  sort_by(stored, [](const Variable* a, const Variable* b) {
    return std::pair(Access::storage(*a).shard, Access::storage(*a).offset) <
           std::pair(Access::storage(*b).shard, Access::storage(*b).offset);
  });
  for (std::size_t i = 1; i < stored.size(); ++i) {
    const VariableStorage &before = Access::storage(*stored[i - 1]), &after = Access::storage(*stored[i]);
    if (before.shard != after.shard || before.offset + before.size <= after.offset) continue;
    return variable_error(Errc::bad_checkpoint, stored[i]->key, "it overlaps ", in_quotes(stored[i - 1]->key));
  }
  return {};
}

inline Result<BundleIndex> read_bundle_index(const InputFile& file, const Limits& limits) {
  BundleIndex index;
  TableReader table(file, limits);
  if (Status status = find_header(table); !status) return status.error();
  if (Status status = read_bundle_header(table.value(), index); !status) return status.error();
  while (table.next()) {
    if (index.variables.size() + index.slices.size() >= limits.max_nodes) return too_many_rows(limits);
    Variable& row = (table.key().front() == '\0' ? index.slices : index.variables).emplace_back();
    row.key = table.key();
    if (!read_bundle_entry(table.value(), row) || Access::storage(row).shard >= index.shard_count) {
      return variable_error(Errc::bad_checkpoint, row.key, "its entry in the index is damaged");
    }
  }
  if (!table.status()) return table.status().error();
  if (Status status = check_disjoint(index); !status) return status.error();
  return index;
}

}  // namespace tfgraph_lite::detail
