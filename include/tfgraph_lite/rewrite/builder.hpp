#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/rewrite/function_builder.hpp"

namespace tfgraph_lite {

/// Makes a graph, or changes one. It writes what it is told: it neither checks names and edges nor follows a change
/// into other nodes or signatures.
class GraphBuilder {
 public:
  /// Starts an empty GraphDef. The default version is the first in which every attr means what it does today.
  explicit GraphBuilder(const Versions& versions = {kFirstPlainVersion, 0}, const Limits& limits = {})
      : base_(empty_graph(limits)) {
    detail::Encoder numbers;
    if (versions.producer != 0) numbers.integer(detail::pb::VersionDef::producer, versions.producer);
    if (versions.min_consumer != 0) numbers.integer(detail::pb::VersionDef::min_consumer, versions.min_consumer);
    if (!numbers.bytes().empty()) versions_.sized(Fields::versions, numbers.bytes());
  }
  /// Starts from a model in any container. All that is not changed is kept byte for byte.
  explicit GraphBuilder(Draft base) : base_(std::move(base)) {}

  /// Adds a node to the end of the graph, or a function to the end of its library.
  GraphBuilder& add(const NodeBuilder& node) {
    nodes_.sized(Fields::node, node.encode());
    return *this;
  }
  GraphBuilder& add(const FunctionBuilder& function) {
    functions_.sized(detail::pb::FunctionDefLibrary::function, function.encode());
    return *this;
  }

  /// These take a view from the base's outline, of a node in the graph or in a function. Replacing a node several times
  /// puts several in its place.
  GraphBuilder& replace(const NodeView& old, const NodeBuilder& node) {
    changes_[old.bytes().begin()].push_back(node.encode());
    return *this;
  }
  GraphBuilder& remove(const NodeView& old) {
    changes_[old.bytes().begin()];
    return *this;
  }
  GraphBuilder& remove(const FunctionView& old) {
    changes_[old.bytes().begin()];
    return *this;
  }

  /// The result so far, or the first fault in what was given.
  Result<Draft> finish() const {
    const detail::Cursor meta_graph = base_.outline().meta_graph().message();
    Progress progress{detail::repeated<detail::Cursor>(meta_graph, detail::pb::MetaGraphDef::graph_def).count()};
    Result<Draft> draft = detail::edit_graph(base_, [&](detail::Editor& graph) { change_graph(graph, progress); });
    if (!draft || progress.changes == changes_.size()) return draft;
    return detail::make_error(Errc::bad_argument, "a node or function to replace or remove is not in the builder's ",
                              "base, or is in a function that is removed");
  }

 private:
  using Fields = detail::pb::GraphDef;

  static constexpr std::int32_t kFirstPlainVersion = 27;

  struct Progress {
    std::size_t piece_count = 0;  // In how many the graph is stored. Additions go in the last.
    std::size_t pieces = 0, changes = 0;
  };

  static Draft empty_graph(const Limits& limits) {
    const auto data = std::make_shared<detail::ModelData>();
    data->options.limits = limits;
    data->ops = OpSet(data->meta_graph, {}, limits);
    return Model(data);
  }

  bool apply(detail::Editor& owner, Progress& progress) const {
    const auto change = changes_.find(owner.field().body.begin());
    if (change == changes_.end()) return false;
    ++progress.changes;
    for (const detail::Patchwork& node : change->second) owner.insert().sized(owner.field().number(), node);
    owner.drop();
    return true;
  }

  void change_library(detail::Editor& library, Progress& progress) const {
    while (library.next(detail::pb::FunctionDefLibrary::function)) {
      if (apply(library, progress)) continue;
      library.edit([&](detail::Editor& function) {
        while (function.next(detail::pb::FunctionDef::node_def)) apply(function, progress);
      });
    }
  }

  void change_graph(detail::Editor& graph, Progress& progress) const {
    while (!changes_.empty() && graph.next()) {
      if (graph.is(Fields::node)) apply(graph, progress);
      if (graph.is(Fields::library)) graph.edit([&](detail::Editor& library) { change_library(library, progress); });
    }
    if (++progress.pieces < progress.piece_count) return;
    if (!nodes_.is_empty()) graph.append().raw(nodes_);
    if (!functions_.is_empty()) graph.append().sized(Fields::library, functions_);
    if (!versions_.is_empty()) graph.append().raw(versions_);
  }

  Draft base_;
  detail::Patchwork nodes_, functions_, versions_;
  std::map<const std::byte*, std::vector<detail::Patchwork>> changes_;  // By where the old one is stored.
};

}  // namespace tfgraph_lite
