#pragma once

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/base/hosted/suggest.hpp"
#include "tfgraph_lite/model/detail/library.hpp"
#include "tfgraph_lite/model/model.hpp"

namespace tfgraph_lite {

TFGRAPH_LITE_DEFINE const detail::ModelData& detail::ModelData::of(const Model& model) { return *model.data_; }

TFGRAPH_LITE_DEFINE std::vector<SignatureView> Model::signatures() const& {
  return unique_entries(meta_graph().signatures());
}

TFGRAPH_LITE_DEFINE const FunctionView* Model::find_function(std::string_view name) const& {
  const std::size_t place = data_->library ? data_->library->place_of(name) : detail::Library::kNone;
  return place == detail::Library::kNone ? nullptr : &data_->functions[place];
}

TFGRAPH_LITE_DEFINE Result<OwnedGraph> Model::body(const FunctionView& function) const {
  const std::size_t place = data_->library ? data_->library->place_of(function) : detail::Library::kNone;
  const bool is_own = place != detail::Library::kNone;
  if (const OwnedGraph* kept = is_own ? data_->library->body(place) : nullptr) return *kept;
  const detail::PortCache ports(ops());
  Result<OwnedGraph> built = index(function, &ports, limits());
  if (!built) return detail::index_error(built.error(), limits());
  if (!is_own) return built;
  // The index points into the bytes, and may outlive the model.
  const auto both = detail::share_new<const std::pair<OwnedGraph, SharedBytes>>(*built, data_->bytes);
  return data_->library->keep(place, OwnedGraph(*built, both));
}

TFGRAPH_LITE_DEFINE Result<Node> Model::node_named(std::string_view name) const& {
  if (const Node node = graph().find(name)) return node;
  Suggestions nearest(name);
  for (const Node& node : graph().nodes()) nearest.offer(node.name());
  return not_found("node", name, nearest.hint());
}

TFGRAPH_LITE_DEFINE Result<Edge> Model::tensor_named(std::string_view name) const& {
  Edge found = graph().find_tensor(name);
  if (found.node && !found.is_control()) return found;
  found = {};
  Suggestions nearest(parse_input(name).node);
  for (const SignatureView& signature : signatures()) {
    const bool is_preferred = !found.node || signature.key() == "serving_default";
    for (const Repeated<SignatureTensorView>& tensors : {signature.outputs(), signature.inputs()}) {
      for (const SignatureTensorView& tensor : tensors) {
        if (is_preferred && tensor.key() == name) found = graph().find_tensor(tensor.name());
        if (tensor.key() != name) nearest.offer(tensor.key());
      }
    }
  }
  if (found.node) return found;
  for (const Node& node : graph().nodes()) nearest.offer(node.name());
  return not_found("node", name, nearest.hint());
}

TFGRAPH_LITE_DEFINE Result<FunctionView> Model::function_named(std::string_view name) const& {
  if (const FunctionView* function = find_function(name)) return *function;
  Suggestions nearest(name);
  for (const FunctionView& function : functions()) nearest.offer(function.name());
  return not_found("function", name, functions().empty() ? "; the model has none" : nearest.hint());
}

TFGRAPH_LITE_DEFINE Result<SignatureView> Model::signature_named(std::string_view key) const& {
  std::vector<std::string> keys;
  for (const SignatureView& signature : signatures()) {
    if (signature.key() == key) return signature;
    if (!signature.is_internal()) keys.push_back(detail::in_quotes(signature.key()));
  }
  return not_among("signature", key, keys);
}

TFGRAPH_LITE_DEFINE Result<CollectionView> Model::collection_named(std::string_view key) const& {
  std::vector<std::string> keys;
  for (const CollectionView& collection : unique_entries(meta_graph().collections())) {
    if (collection.key() == key) return collection;
    keys.push_back(detail::in_quotes(collection.key()));
  }
  return not_among("collection", key, keys);
}

TFGRAPH_LITE_DEFINE Error Model::not_found(std::string_view kind, std::string_view name,
                                           const std::string& hint) const {
  return detail::file_error(path(), Errc::not_found, "there is no ", kind, ' ', detail::in_quotes(name), hint);
}

TFGRAPH_LITE_DEFINE Error Model::not_among(std::string_view kind, std::string_view key,
                                           const std::vector<std::string>& keys) const {
  return not_found(kind, key, "; the model has " + (keys.empty() ? "none" : detail::join(keys, ", ")));
}

}  // namespace tfgraph_lite
