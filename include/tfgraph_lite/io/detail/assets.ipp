#pragma once

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/limit_text.hpp"
#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/io/assets.hpp"
#include "tfgraph_lite/io/detail/model_files.hpp"
#include "tfgraph_lite/view/detail/hosted/assets.hpp"

namespace tfgraph_lite {

namespace detail {

inline constexpr std::string_view kAssetsFolder = "assets";
inline constexpr std::string_view kMissingAsset = "this asset of the model is missing; copy the model's whole folder";

/// The name of an asset's entry among the model's files.
inline Result<std::string> asset_entry_name(const Model& model, std::string_view filename) {
  const ModelFiles* const files = ModelData::of(model).files.get();
  if (leaves_folder(filename)) {
    return file_error(model.path(), Errc::unsupported, "the asset ", in_quotes(filename),
                      " is outside the model's folder");
  }
  if (files == nullptr || files->real_folder.empty() || files->format != Format::saved_model) {
    return file_error(model.path(), Errc::not_found, "the asset ", in_quotes(filename),
                      " is missing, as the model was ", "not read from a SavedModel's folder");
  }
  std::string name(kAssetsFolder);
  for (std::string_view rest = filename; !rest.empty();) {
    const std::string_view step = next_part(rest, '/');
    if (!step.empty() && step != ".") name.append("/").append(step);
  }
  return name;
}

class FileSource final : public Source {
 public:
  explicit FileSource(FileHandle file) : file_(std::move(file)) {}

  std::uint64_t size() const override { return file_->size(); }
  Status write(Sink& sink) const override { return file_->write(sink); }

 private:
  FileHandle file_;
};

inline Result<SharedBytes> read_whole(const Result<FileHandle>& file, const Limits& limits) {
  if (!file) return file.error();
  const std::uint64_t size = (*file)->size();
  if (size <= limits.max_model_bytes) return (*file)->read(0, size);
  return file_error((*file)->path(), Errc::too_large,
                    past_size_limit(concat("the file takes ", size, " bytes"), limits));
}

TFGRAPH_LITE_DEFINE Result<SharedBytes> read_side_file(const Model& model, std::string_view name) {
  if (model.directory().empty()) return SharedBytes();
  const Result<FileHandle> file = ModelData::of(model).files->open(name);
  return file.error().code() == Errc::not_found ? SharedBytes() : read_whole(file, model.limits());
}

}  // namespace detail

TFGRAPH_LITE_DEFINE Result<std::vector<AssetFile>> open_asset(const Model& model, std::string_view filename) {
  const Result<std::string> name = detail::asset_entry_name(model, filename);
  if (!name) return name.error();
  const detail::ModelFiles& files = *detail::ModelData::of(model).files;
  std::vector<std::string> names;
  if (const detail::FolderEntry* entry = files.entry(*name); entry == nullptr || !entry->is_subfolder()) {
    names.push_back(*name);
  }
  for (const detail::FolderEntry& entry : files.starting_with(*name + '/')) {
    if (!entry.is_subfolder()) names.push_back(entry.name);
  }
  std::vector<AssetFile> assets;
  for (const std::string& each : names) {
    const Result<detail::FileHandle> file = files.open(each, detail::kMissingAsset);
    if (!file) return file.error();
    assets.push_back({std::string(detail::tail(each, detail::kAssetsFolder.size() + 1)),
                      detail::share_new<detail::FileSource>(*file)});
  }
  return assets;
}

TFGRAPH_LITE_DEFINE Result<SharedBytes> read_asset(const Model& model, std::string_view filename) {
  const Result<std::string> name = detail::asset_entry_name(model, filename);
  if (!name) return name.error();
  return detail::read_whole(detail::ModelData::of(model).files->open(*name, detail::kMissingAsset), model.limits());
}

}  // namespace tfgraph_lite
