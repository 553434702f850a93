#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/rewrite/detail/names.hpp"
#include "tfgraph_lite/rewrite/extract.hpp"

namespace tfgraph_lite {

TFGRAPH_LITE_DEFINE Result<Draft> graph_only(const Draft& draft) {
  if (draft.skeleton().format() == Format::graph_def) return draft;
  const Model& model = draft.skeleton();
  LoadOptions options = model.options();  // The ops that only the meta graph defines stay known.
  for (const detail::Cursor& op : detail::op_list_of(model)) {
    const std::string_view name = op.text(detail::pb::OpDef::name);
    if (model.ops().origin(name) != OpOrigin::op_list || detail::is_too_elaborate(*model.ops().find(name))) continue;
    options.custom_ops.push_back(*model.ops().find(name));
  }
  return detail::DraftData::of(draft).successor(
      detail::copy_fields(&draft, detail::message_of(model.meta_graph().graph())), Format::graph_def,
      std::move(options));
}

TFGRAPH_LITE_DEFINE Result<Draft> keep_collections(const Draft& draft, const std::vector<std::string>& keys) {
  const auto change_field = [&](detail::Splicer& meta) {
    if (!meta.is(detail::pb::MetaGraphDef::collection_def)) return;
    if (std::find(keys.begin(), keys.end(), detail::key_of(meta.element())) == keys.end()) meta.drop();
  };
  return detail::splice_model(
      draft, [](detail::Splicer& /*graph*/) {}, change_field);
}

}  // namespace tfgraph_lite
