#pragma once

#include <string_view>
#include <vector>

#include "tfgraph_lite/view/meta_graph.hpp"

namespace tfgraph_lite::detail {

/// Those in `asset_file_def`, and then those in the collection that TensorFlow 1 uses.
std::vector<AssetView> assets_of(const MetaGraphView& meta_graph);

/// Whether a file name, joined to a folder, could lead out of it on any system. A model is then judged alike on all.
bool leaves_folder(std::string_view name);

}  // namespace tfgraph_lite::detail

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/view/detail/hosted/assets.ipp"
#endif
