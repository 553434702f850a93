#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/hosted/source.hpp"
#include "tfgraph_lite/model/model.hpp"

namespace tfgraph_lite {

/// A file in a SavedModel's `assets` folder, as `load` found it.
struct AssetFile {
  std::string name;  ///< Below that folder, with `/` between its steps.
  std::shared_ptr<const Source> content;
};

/// The file that an `AssetView::filename` names; or if that is a folder, each file in it, sorted by name. The error
/// names a file that is missing (`not_found`), a Git LFS pointer, a pipe or a refused link. A model that was not read
/// from a folder has no assets. Rewrites keep them.
Result<std::vector<AssetFile>> open_asset(const Model& model, std::string_view filename);

/// The bytes of an asset that is one file, with the same errors.
Result<SharedBytes> read_asset(const Model& model, std::string_view filename);

namespace detail {

/// The same for any file of a SavedModel's folder, such as `keras_metadata.pb`. Empty if there is none.
Result<SharedBytes> read_side_file(const Model& model, std::string_view name);

}  // namespace detail

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/io/detail/assets.ipp"
#endif
