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

namespace tfgraph_lite {

namespace detail {

inline Result<Checkpoint> make_checkpoint(Bundle bundle, Bytes index_file, const Limits& limits) {
  Result<BundleIndex> index = read_bundle_index(index_file, limits);
  if (!index) return with_path(index.error(), bundle.files.index);
  bundle.index = std::move(*index);
  return Checkpoint(std::move(bundle));
}

}  // namespace detail

TFGRAPH_LITE_DEFINE Checkpoint::Checkpoint() : Checkpoint(detail::Bundle()) {}
TFGRAPH_LITE_DEFINE Checkpoint::Checkpoint(detail::Bundle bundle)
    : bundle_(std::make_shared<const detail::Bundle>(std::move(bundle))) {}

TFGRAPH_LITE_DEFINE const std::string& Checkpoint::path() const { return bundle_->files.index; }

TFGRAPH_LITE_DEFINE Span<const Variable> Checkpoint::variables() const { return bundle_->index.variables; }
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
  detail::VariableReader reader(*bundle_, variable);
  if (Status status = reader.open(slice); !status) return status.error();
  return reader.size();
}

TFGRAPH_LITE_DEFINE Status Checkpoint::write_content(const Variable& variable, Sink& sink, const Slice& slice) const {
  detail::VariableReader reader(*bundle_, variable);
  if (Status status = reader.open(slice); !status) return status;
  return reader.write(sink);
}

TFGRAPH_LITE_DEFINE Result<Checkpoint> open_checkpoint(const std::string& path, const Limits& limits) {
  const Result<std::string> index_path = detail::find_checkpoint_index(path);
  if (!index_path) return with_path(index_path.error(), path);
  const Result<SharedBytes> index = map_file(*index_path);
  if (!index) return index.error();
  return detail::make_checkpoint({{*index_path}, {}, {}}, *index, limits);
}

TFGRAPH_LITE_DEFINE Result<Checkpoint> checkpoint_from_bytes(Bytes index, std::vector<SharedBytes> shards,
                                                             const Limits& limits) {
  return detail::make_checkpoint({{}, std::move(shards), {}}, index, limits);
}

TFGRAPH_LITE_DEFINE Result<Checkpoint> open_checkpoint(const Model& model) {
  const std::string prefix = detail::checkpoint_prefix(model);
  return prefix.empty() ? Checkpoint() : open_checkpoint(prefix, model.limits());
}

TFGRAPH_LITE_DEFINE bool looks_like_checkpoint(const std::string& path) {
  return detail::is_named_like_checkpoint(path) || detail::is_table_file(path);
}

}  // namespace tfgraph_lite
