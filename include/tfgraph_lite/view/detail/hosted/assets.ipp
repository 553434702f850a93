#pragma once

#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/strings.hpp"
#include "tfgraph_lite/schema/verify.hpp"
#include "tfgraph_lite/view/detail/hosted/assets.hpp"

namespace tfgraph_lite::detail {

TFGRAPH_LITE_DEFINE std::vector<AssetView> assets_of(const MetaGraphView& meta_graph) {
  const Repeated<AssetView> listed = meta_graph.assets();
  std::vector<AssetView> all(listed.begin(), listed.end());
  for (const AnyView& any : meta_graph.collection("saved_model_assets").anys()) {
    const Cursor asset(any.value());
    if (verify_message(asset, MessageId::asset_file_def)) all.push_back(make_view<AssetView>(asset));
  }
  return all;
}

TFGRAPH_LITE_DEFINE bool leaves_folder(std::string_view name) {
  const bool is_rooted = starts_with(name, "/") || starts_with(name, "\\") || name.find(':') == 1;
  if (is_rooted || contains(name, "://") || contains(name, {"\0", 1})) return true;
  for (std::string_view rest = name; !rest.empty();) {
    const std::string_view step = head(rest, rest.find_first_of("/\\"));
    if (step == "..") return true;
    rest = tail(rest, step.size() + 1);
  }
  return false;
}

}  // namespace tfgraph_lite::detail
