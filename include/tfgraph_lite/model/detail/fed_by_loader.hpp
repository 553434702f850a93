#pragma once

#include <string_view>
#include <vector>

#include "tfgraph_lite/model/model.hpp"
#include "tfgraph_lite/view/detail/hosted/assets.hpp"

namespace tfgraph_lite::detail {

/// For each node, whether TensorFlow's loader feeds it: the saver's file name, and the assets' paths.
inline std::vector<bool> fed_by_loader(const Model& model) {
  std::vector<bool> is_fed(model.graph().node_count());
  const auto feed = [&](std::string_view tensor) {
    if (const Node node = model.graph().find_tensor(tensor).node) is_fed[node.id()] = true;
  };
  feed(model.meta_graph().saver().filename_tensor);
  for (const AssetView& asset : assets_of(model.meta_graph())) feed(asset.tensor());
  return is_fed;
}

}  // namespace tfgraph_lite::detail
