#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/hosted/definition.hpp"
#include "tfgraph_lite/base/hosted/suggest.hpp"
#include "tfgraph_lite/weights/bundle/variable_reader.hpp"
#include "tfgraph_lite/weights/checkpoint.hpp"
#include "tfgraph_lite/weights/v1/v1_index.hpp"

namespace tfgraph_lite {

namespace detail {

inline Result<Checkpoint> make_checkpoint(Bundle bundle, Bytes index_file, const Limits& limits) {
  Result<BundleIndex> index = read_bundle_index(index_file, limits);
  if (!index) return with_path(index.error(), bundle.files.index);
  bundle.index = std::move(*index);
  return Access::make<Checkpoint>(std::move(bundle));
}

inline Checkpoint make_v1_checkpoint(const std::string& path, V1IndexBuilder& builder) {
  Bundle bundle;
  bundle.files.index = path;
  bundle.index.variables = builder.take_variables();
  bundle.v1_files = builder.take_files();
  return Access::make<Checkpoint>(std::move(bundle));
}

/// `path` is the only file, or any one of the shards.
inline Result<Checkpoint> open_v1_checkpoint(const std::string& path, const Limits& limits) {
  const ShardSuffix shards(path);
  V1IndexBuilder builder(limits);
  for (std::size_t number = 0; number == 0 || number < shards.count; ++number) {
    const std::string file = shards.count == 0 ? path : shards.shard(number);
    if (!is_plain_file(file))
      return with_path(make_error(Errc::bad_checkpoint, "this shard of the checkpoint is missing"), file);
    const Result<SharedBytes> bytes = map_file(file);
    if (Status status = bytes ? builder.add_file(file, *bytes) : bytes.error(); !status) return status.error();
  }
  return make_v1_checkpoint(shards.count == 0 ? path : shards.shard(0), builder);
}

class VariableContent final : public Source {
 public:
  VariableContent(Checkpoint checkpoint, Variable variable, Slice slice, std::uint64_t size)
      : checkpoint_(std::move(checkpoint)), variable_(std::move(variable)), slice_(std::move(slice)), size_(size) {}

  std::uint64_t size() const override { return size_; }
  Status write(Sink& sink) const override { return checkpoint_.write_content(variable_, sink, slice_); }

 private:
  Checkpoint checkpoint_;
  Variable variable_;
  Slice slice_;
  std::uint64_t size_;
};

}  // namespace detail

TFGRAPH_LITE_DEFINE Checkpoint::Checkpoint() : Checkpoint(detail::Bundle()) {}
TFGRAPH_LITE_DEFINE Checkpoint::Checkpoint(detail::Bundle bundle)
    : bundle_(std::make_shared<const detail::Bundle>(std::move(bundle))) {}

TFGRAPH_LITE_DEFINE const std::string& Checkpoint::path() const& { return bundle_->files.index; }

TFGRAPH_LITE_DEFINE Span<const Variable> Checkpoint::variables() const& { return bundle_->index.variables; }
TFGRAPH_LITE_DEFINE const Variable* Checkpoint::find(std::string_view key) const {
  return detail::find_by_key(variables(), key);
}
TFGRAPH_LITE_DEFINE Result<const Variable*> Checkpoint::variable_named(std::string_view key) const {
  if (const Variable* variable = find(key)) return variable;
  detail::Suggestions nearest(key);
  for (const Variable& variable : variables()) nearest.offer(variable.key);
  return with_path(detail::make_error(Errc::not_found, "there is no variable ", detail::in_quotes(key), nearest.hint()),
                   path());
}

TFGRAPH_LITE_DEFINE Result<std::uint64_t> Checkpoint::content_size(const Variable& variable, const Slice& slice) const {
  detail::VariableReader reader(*bundle_, variable, false);
  if (Status status = reader.open(slice); !status) return status.error();
  return reader.size();
}

TFGRAPH_LITE_DEFINE Status Checkpoint::write_content(const Variable& variable, Sink& sink, const Slice& slice) const {
  detail::VariableReader reader(*bundle_, variable, true);
  if (Status status = reader.open(slice); !status) return status;
  return reader.write(sink);
}

TFGRAPH_LITE_DEFINE Result<Tensor> Checkpoint::tensor(const Variable& variable, const Slice& slice) const {
  const Result<std::uint64_t> size = content_size(variable, slice);
  if (!size) return size.error();
  Slice resolved = slice;
  detail::resolve_slice(resolved, variable.type.shape.sizes());
  return Tensor::from_source({variable.type.dtype, Shape(detail::shape_of_slice(resolved))},
                             std::make_shared<const detail::VariableContent>(*this, variable, slice, *size));
}

TFGRAPH_LITE_DEFINE Result<Checkpoint> open_checkpoint(const std::string& path, const Limits& limits) {
  const Result<std::string> index_path = detail::find_checkpoint_index(path);
  if (!index_path) return with_path(index_path.error(), path);
  const Result<SharedBytes> index = map_file(*index_path);
  if (!index) return index.error();
  const bool may_be_v1 = !detail::ends_with(*index_path, detail::kIndexSuffix);
  if (may_be_v1 && detail::is_v1_table(*index, limits)) return detail::open_v1_checkpoint(*index_path, limits);
  return detail::make_checkpoint({{*index_path}, {}, {}, {}}, *index, limits);
}

TFGRAPH_LITE_DEFINE Result<Checkpoint> checkpoint_from_bytes(Bytes index, std::vector<SharedBytes> shards,
                                                             const Limits& limits) {
  if (!detail::is_v1_table(index, limits))
    return detail::make_checkpoint({{}, std::move(shards), {}, {}}, index, limits);
  shards.insert(shards.begin(), SharedBytes(std::string(index.text())));
  detail::V1IndexBuilder builder(limits);
  for (const SharedBytes& file : shards) {
    if (Status status = builder.add_file({}, file); !status) return status.error();
  }
  return detail::make_v1_checkpoint({}, builder);
}

TFGRAPH_LITE_DEFINE Result<Checkpoint> open_checkpoint(const Model& model) {
  const std::string prefix = detail::checkpoint_prefix(model);
  return prefix.empty() ? Checkpoint() : open_checkpoint(prefix, model.limits());
}

TFGRAPH_LITE_DEFINE bool looks_like_checkpoint(const std::string& path) {
  return detail::is_named_like_checkpoint(path) || detail::is_table_file(path);
}

}  // namespace tfgraph_lite
