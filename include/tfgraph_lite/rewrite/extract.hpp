#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/names.hpp"

namespace tfgraph_lite {
namespace detail {

/// Fails, naming the real ones, unless the model has this collection.
inline Status require_collection(const Model& model, std::string_view key) {
  std::vector<std::string> keys;
  for (const CollectionView& collection : unique_entries(model.meta_graph().collections())) {
    if (collection.key() == key) return {};
    keys.push_back(in_quotes(collection.key()));
  }
  return with_path(make_error(Errc::not_found, "there is no collection ", in_quotes(key), "; the model has ",
                              keys.empty() ? "none" : join(keys, ", ")),
                   model.path());
}

}  // namespace detail

/// The picked meta graph's GraphDef alone, without signatures, collections or saver.
inline Result<Draft> graph_only(const Draft& draft) {
  if (draft.outline().format() == Format::graph_def) return draft;
  return draft.successor(detail::copy_fields(&draft, draft.outline().meta_graph().graph().message()),
                         Format::graph_def);
}

/// Drops every collection but these. A key that names none is passed over.
inline Result<Draft> keep_collections(const Draft& draft, const std::vector<std::string>& keys) {
  const auto change_field = [&](detail::Editor& meta) {
    if (!meta.is(detail::pb::MetaGraphDef::collection_def)) return;
    if (std::find(keys.begin(), keys.end(), detail::key_of(meta.element())) == keys.end()) meta.drop();
  };
  return detail::edit_model(
      draft, [](detail::Editor& /*graph*/) {}, change_field);
}

}  // namespace tfgraph_lite
