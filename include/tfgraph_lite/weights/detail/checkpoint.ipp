#pragma once

#include <utility>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/base/hosted/suggest.hpp"
#include "tfgraph_lite/weights/checkpoint.hpp"
#include "tfgraph_lite/weights/detail/bundle/variable_reader.hpp"
#include "tfgraph_lite/weights/detail/checkpoint_files.hpp"
#include "tfgraph_lite/weights/detail/v1/v1_index.hpp"

namespace tfgraph_lite {

namespace detail {

inline Result<Checkpoint> make_checkpoint(Bundle bundle, const InputFile& index_file, const Limits& limits) {
  Result<BundleIndex> index = read_bundle_index(index_file, limits);
  if (!index) return with_path(index.error(), index_file.path());
  bundle.path = index_file.path();
  bundle.index = std::move(*index);
  return Access::make<Checkpoint>(std::move(bundle));
}

inline Result<Checkpoint> make_v1_checkpoint(Bundle bundle, const std::vector<FileHandle>& files,
                                             const Limits& limits) {
  V1IndexBuilder builder(limits);
  for (const FileHandle& file : files) {
    if (Status status = builder.add_file(file); !status) return status.error();
  }
  bundle.path = files.front()->path();
  bundle.index.variables = builder.take_variables();
  bundle.v1_files = builder.take_files();
  return Access::make<Checkpoint>(std::move(bundle));
}

/// `name` is that of the index, or of any one file of a V1 checkpoint.
inline Result<Checkpoint> read_checkpoint(const std::shared_ptr<const ModelFiles>& files, const std::string& name,
                                          const Limits& limits) {
  const Result<FileHandle> index = files->open(name, "the checkpoint's index is missing");
  if (!index) return index.error();
  Bundle bundle;
  bundle.files = files;
  if (ends_with(name, kIndexSuffix) || !is_v1_table(**index, limits)) {
    return make_checkpoint(std::move(bundle), **index, limits);
  }
  const ShardSuffix suffix(name);
  std::vector<FileHandle> shards;
  if (suffix.count == 0) shards.push_back(*index);
  for (std::size_t number = 0; number < suffix.count; ++number) {
    const Result<FileHandle> shard =
        open_shard(*files, suffix.shard(number), "this shard of the checkpoint is missing");
    if (!shard) return shard.error();
    shards.push_back(*shard);
  }
  return make_v1_checkpoint(std::move(bundle), shards, limits);
}

TFGRAPH_LITE_DEFINE const ModelFiles* files_of(const Checkpoint& checkpoint) { return checkpoint.bundle_->files.get(); }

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
    : bundle_(detail::share_new<const detail::Bundle>(std::move(bundle))) {}

TFGRAPH_LITE_DEFINE const std::string& Checkpoint::path() const& { return bundle_->path; }

TFGRAPH_LITE_DEFINE Span<const Variable> Checkpoint::variables() const& { return bundle_->index.variables; }
TFGRAPH_LITE_DEFINE const Variable* Checkpoint::find(std::string_view key) const& {
  return detail::find_by_key(variables(), key);
}
TFGRAPH_LITE_DEFINE Result<const Variable*> Checkpoint::variable_named(std::string_view key) const& {
  if (const Variable* variable = find(key)) return variable;
  Suggestions nearest(key);
  for (const Variable& variable : variables()) nearest.offer(variable.key);
  return detail::file_error(path(), Errc::not_found, "there is no variable ", detail::in_quotes(key), nearest.hint());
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
                             detail::share_new<const detail::VariableContent>(*this, variable, slice, *size));
}

TFGRAPH_LITE_DEFINE Result<Checkpoint> open_checkpoint(const std::string& path, const Limits& limits) {
  const auto files = detail::open_checkpoint_files(path);
  return files ? detail::read_checkpoint(*files, (*files)->own_name, limits) : files.error();
}

TFGRAPH_LITE_DEFINE Result<Checkpoint> checkpoint_from_bytes(Bytes index, std::vector<SharedBytes> shards,
                                                             const Limits& limits) {
  const detail::InputFile lent{SharedBytes(index)};
  const bool is_v1 = detail::is_v1_table(lent, limits);
  if (is_v1) shards.insert(shards.begin(), SharedBytes(std::string(index.text())));
  detail::Bundle bundle;
  for (SharedBytes& shard : shards) bundle.shards.push_back(detail::share_new<detail::InputFile>(std::move(shard)));
  return is_v1 ? detail::make_v1_checkpoint({}, bundle.shards, limits)
               : detail::make_checkpoint(std::move(bundle), lent, limits);
}

TFGRAPH_LITE_DEFINE Result<Checkpoint> open_checkpoint(const Model& model) {
  const std::shared_ptr<const detail::ModelFiles>& files = detail::ModelData::of(model).files;
  const std::string name = files == nullptr || model.format() == Format::graph_def ? "" : detail::index_among(*files);
  return name.empty() ? Checkpoint() : detail::read_checkpoint(files, name, model.limits());
}

TFGRAPH_LITE_DEFINE bool looks_like_checkpoint(const std::string& path) {
  return detail::is_named_like_checkpoint(path) || detail::is_table_file(path);
}

}  // namespace tfgraph_lite
