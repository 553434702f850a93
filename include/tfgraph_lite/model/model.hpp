#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/hosted/shared_bytes.hpp"
#include "tfgraph_lite/base/hosted/suggest.hpp"
#include "tfgraph_lite/base/hosted/warnings.hpp"
#include "tfgraph_lite/graph/hosted/owned.hpp"
#include "tfgraph_lite/ops/op_set.hpp"
#include "tfgraph_lite/view/hosted/unique.hpp"
#include "tfgraph_lite/view/model.hpp"

namespace tfgraph_lite {

struct LoadOptions {
  /// Picks the meta graph with exactly these tags, in any order. By default it is `serve`, else the first.
  std::vector<std::string> tags;
  /// The container, where it should not be told by content.
  std::optional<Format> format;
  /// Definitions of ops that TensorFlow itself lacks, as `parse_op` makes them.
  std::vector<OpDef> custom_ops;
  /// False lets a pipe drop the values of large tensors, so that memory follows the graph and not the weights.
  bool needs_weights = true;
  Limits limits;
};

namespace detail {

struct ModelData {
  SharedBytes bytes;
  std::string path, directory;
  LoadOptions options;
  bool is_text = false;
  Warnings warnings;
  ModelView view;
  MetaGraphView meta_graph;
  Versions versions;
  OwnedGraph graph;
  OpSet ops;
  std::vector<FunctionView> functions;
  std::map<std::string_view, std::size_t> function_by_name;
};

}  // namespace detail

/// A verified, indexed model with one meta graph picked. `load` makes one. Copies are cheap and share everything, it
/// never changes, and all views and nodes taken from it are valid while a copy lives.
class Model {
 public:
  /// Internal.
  explicit Model(std::shared_ptr<const detail::ModelData> data) : data_(std::move(data)) {}

  /// The file that was read, and the SavedModel folder that holds it. Each is empty where there is none.
  const std::string& path() const { return data_->path; }
  const std::string& directory() const { return data_->directory; }
  /// What it was loaded with, which later analyses and rewrites honour.
  const LoadOptions& options() const { return data_->options; }
  const Limits& limits() const { return data_->options.limits; }

  Format format() const { return data_->view.format(); }
  /// Whether it was read from text format.
  bool is_text() const { return data_->is_text; }
  /// What could not be read and was left out.
  const Warnings& warnings() const { return data_->warnings; }
  /// The whole file in binary form, with all of its meta graphs.
  const ModelView& view() const { return data_->view; }
  /// The meta graph that was picked. For a GraphDef, one that holds only the graph.
  const MetaGraphView& meta_graph() const { return data_->meta_graph; }
  const Versions& versions() const { return data_->versions; }
  const Graph& graph() const { return data_->graph; }
  const OpSet& ops() const { return data_->ops; }

  /// One for each key, sorted by key.
  std::vector<SignatureView> signatures() const { return unique_entries(meta_graph().signatures()); }

  /// The library, in stored order.
  Span<const FunctionView> functions() const { return data_->functions; }
  /// The first function with this name, which points into `functions()`; or null.
  const FunctionView* find_function(std::string_view name) const {
    const auto found = data_->function_by_name.find(name);
    return found == data_->function_by_name.end() ? nullptr : &data_->functions[found->second];
  }
  /// Indexes a function's body, with its ports resolved. Each call does so anew.
  Result<OwnedGraph> body(const FunctionView& function) const {
    const detail::PortCache ports(ops());
    return index(function, &ports, limits());
  }

  /// Look-ups for names that a person typed: the error for an unknown one offers the nearest real ones.
  Result<Node> node_named(std::string_view name) const {
    if (const Node node = graph().find(name)) return node;
    detail::Suggestions nearest(name);
    for (const Node& node : graph().nodes()) nearest.offer(node.name());
    return not_found("node", name, nearest.hint());
  }
  /// A node for its first output, `node:1`, or a key of a signature, `serving_default` first. The port is not checked.
  Result<Edge> tensor_named(std::string_view name) const {
    Edge found = graph().find_tensor(name);
    if (found.node && !found.is_control()) return found;
    found = {};
    detail::Suggestions nearest(parse_input(name).node);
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
  Result<FunctionView> function_named(std::string_view name) const {
    if (const FunctionView* function = find_function(name)) return *function;
    detail::Suggestions nearest(name);
    for (const auto& [real_name, place] : data_->function_by_name) nearest.offer(real_name);
    return not_found("function", name, functions().empty() ? "; the model has none" : nearest.hint());
  }
  Result<SignatureView> signature_named(std::string_view key) const {
    std::vector<std::string> keys;
    for (const SignatureView& signature : signatures()) {
      if (signature.key() == key) return signature;
      if (!signature.is_internal()) keys.push_back(detail::in_quotes(signature.key()));
    }
    return not_among("signature", key, keys);
  }
  Result<CollectionView> collection_named(std::string_view key) const {
    std::vector<std::string> keys;
    for (const CollectionView& collection : unique_entries(meta_graph().collections())) {
      if (collection.key() == key) return collection;
      keys.push_back(detail::in_quotes(collection.key()));
    }
    return not_among("collection", key, keys);
  }

 private:
  Error not_found(std::string_view kind, std::string_view name, const std::string& hint) const {
    return with_path(detail::make_error(Errc::not_found, "there is no ", kind, ' ', detail::in_quotes(name), hint),
                     path());
  }
  Error not_among(std::string_view kind, std::string_view key, const std::vector<std::string>& keys) const {
    return not_found(kind, key, "; the model has " + (keys.empty() ? "none" : detail::join(keys, ", ")));
  }

  std::shared_ptr<const detail::ModelData> data_;
};

}  // namespace tfgraph_lite
