#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "tfgraph_lite/base/hosted/definition.hpp"
#include "tfgraph_lite/rewrite/extract.hpp"
#include "tfgraph_lite/rewrite/names.hpp"

namespace tfgraph_lite {

TFGRAPH_LITE_DEFINE Result<Draft> graph_only(const Draft& draft) {
  if (draft.outline().format() == Format::graph_def) return draft;
  return draft.successor(detail::copy_fields(&draft, draft.outline().meta_graph().graph().message()),
                         Format::graph_def);
}

TFGRAPH_LITE_DEFINE Result<Draft> keep_collections(const Draft& draft, const std::vector<std::string>& keys) {
  const auto change_field = [&](detail::Editor& meta) {
    if (!meta.is(detail::pb::MetaGraphDef::collection_def)) return;
    if (std::find(keys.begin(), keys.end(), detail::key_of(meta.element())) == keys.end()) meta.drop();
  };
  return detail::edit_model(
      draft, [](detail::Editor& /*graph*/) {}, change_field);
}

}  // namespace tfgraph_lite
