#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/base/hosted/shared_bytes.hpp"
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
  /// With no `tags`, picks the meta graph that has none, instead of the default.
  bool untagged = false;
};

class Model;

namespace detail {

class Library;
struct ModelFiles;

/// What a `Model` shares with its copies.
struct ModelData {
  SharedBytes bytes;
  std::string path, directory;
  std::shared_ptr<const ModelFiles> files;  ///< Null for a model from memory.
  LoadOptions options;
  bool is_text = false;
  Warnings warnings;
  std::string other_reading;  ///< Why another parser might read its text differently, if one might.
  ModelView view;
  MetaGraphView meta_graph;
  Versions versions;
  OwnedGraph graph;
  OpSet ops;
  Cursor stored_library;  ///< The `FunctionDefLibrary`, which takes a pass over the nodes to find.
  std::vector<FunctionView> functions;
  std::shared_ptr<Library> library;

  static const ModelData& of(const Model& model);
};

}  // namespace detail

/// A verified, indexed model with one meta graph picked. `load` makes one. Copies are cheap and share everything, it
/// never changes, and all views and nodes taken from it are valid while a copy lives.
class Model {
 public:
  /// The file that was read, and the SavedModel folder that holds it, as they were named. Each may be empty.
  const std::string& path() const& { return data_->path; }
  const std::string& directory() const& { return data_->directory; }
  /// What it was loaded with, which later analyses and rewrites honour.
  const LoadOptions& options() const& { return data_->options; }
  const Limits& limits() const& { return data_->options.limits; }

  Format format() const { return data_->view.format(); }
  /// Whether it was read from text format.
  bool is_text() const { return data_->is_text; }
  /// What could not be read and was left out.
  const Warnings& warnings() const& { return data_->warnings; }
  /// The whole file in binary form, with all of its meta graphs.
  const ModelView& view() const& { return data_->view; }
  /// The meta graph that was picked. For a GraphDef, one that holds only the graph.
  const MetaGraphView& meta_graph() const& { return data_->meta_graph; }
  const Versions& versions() const& { return data_->versions; }
  const Graph& graph() const& { return data_->graph; }
  const OpSet& ops() const& { return data_->ops; }

  /// One for each key, sorted by key.
  std::vector<SignatureView> signatures() const&;

  /// The library, in stored order.
  Span<const FunctionView> functions() const& { return data_->functions; }
  /// The first function with this name, which points into `functions()`; or null.
  const FunctionView* find_function(std::string_view name) const&;
  /// The index of a function's body, with its ports resolved. The model builds it on first use, from any thread, and
  /// keeps it: `body(functions()[i])` then takes constant time. A function from elsewhere is indexed on each call.
  Result<OwnedGraph> body(const FunctionView& function) const;

  /// Look-ups for names that a person typed: the error for an unknown one offers the nearest real ones.
  Result<Node> node_named(std::string_view name) const&;
  /// A node for its first output, `node:1`, or a key of a signature, `serving_default` first. The port is not checked.
  Result<Edge> tensor_named(std::string_view name) const&;
  Result<FunctionView> function_named(std::string_view name) const&;
  Result<SignatureView> signature_named(std::string_view key) const&;
  Result<CollectionView> collection_named(std::string_view key) const&;

  // These would point into a temporary.
  detail::NameTheTemporaryFirst path() const&& = delete;
  detail::NameTheTemporaryFirst directory() const&& = delete;
  detail::NameTheTemporaryFirst options() const&& = delete;
  detail::NameTheTemporaryFirst limits() const&& = delete;
  detail::NameTheTemporaryFirst warnings() const&& = delete;
  detail::NameTheTemporaryFirst view() const&& = delete;
  detail::NameTheTemporaryFirst meta_graph() const&& = delete;
  detail::NameTheTemporaryFirst versions() const&& = delete;
  detail::NameTheTemporaryFirst graph() const&& = delete;
  detail::NameTheTemporaryFirst ops() const&& = delete;
  detail::NameTheTemporaryFirst signatures() const&& = delete;
  detail::NameTheTemporaryFirst functions() const&& = delete;
  detail::NameTheTemporaryFirst find_function(std::string_view) const&& = delete;
  detail::NameTheTemporaryFirst node_named(std::string_view) const&& = delete;
  detail::NameTheTemporaryFirst tensor_named(std::string_view) const&& = delete;
  detail::NameTheTemporaryFirst function_named(std::string_view) const&& = delete;
  detail::NameTheTemporaryFirst signature_named(std::string_view) const&& = delete;
  detail::NameTheTemporaryFirst collection_named(std::string_view) const&& = delete;

 private:
  friend struct detail::Access;
  friend struct detail::ModelData;
  friend class Program;

  explicit Model(std::shared_ptr<const detail::ModelData> data) : data_(std::move(data)) {}

  Error not_found(std::string_view kind, std::string_view name, const std::string& hint) const;
  Error not_among(std::string_view kind, std::string_view key, const std::vector<std::string>& keys) const;

  std::shared_ptr<const detail::ModelData> data_;
};

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/model/detail/model.ipp"
#endif
