#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "tfgraph_lite/graph/io_rules.hpp"
#include "tfgraph_lite/io/model.hpp"

// One meta graph as a program: its graph, its functions, who calls whom, and which entry points reach what.
namespace tfgraph_lite::detail::audit {

/// The ways in, a bit for each.
enum Entry : std::uint8_t {
  kSignature = 1,  ///< Or, in a model with none, a likely output.
  kSetUp = 2,      ///< An init op, or any other node in a collection.
  kSaving = 4,
  kRestoring = 8,
  kObjectGraph = 16,  ///< A function that TensorFlow can call though no node names it.
};

/// A node of the graph, which is body 0, or of a function.
struct Site {
  std::size_t body = 0;
  Node node;
};

struct Body {
  FunctionView function;
  std::string_view name;
  OwnedGraph graph;
  std::vector<Site> callers;
  std::uint8_t entries = 0;  ///< Of a function, all of whose nodes count as reached.
};

/// Gives `take` the name in each func attr, however deeply nested: `verify` has bounded that.
template <class Take>
void for_each_named_function(const Repeated<AttrView>& attrs, const Take& take) {
  const auto take_all = [&](const FuncRefView& func) {
    take(func.name());
    for_each_named_function(func.attrs(), take);
  };
  for (const AttrView& attr : attrs) {
    if (attr.kind() == AttrKind::func) take_all(attr.as_func().value_or({}));
    if (attr.kind() != AttrKind::list) continue;
    for (const FuncRefView& func : attr.as_funcs().value_or({})) take_all(func);
  }
}

class Program {
 public:
  MetaGraphView meta_graph;
  OpSet ops;
  std::vector<Body> bodies;

  Status read(const MetaGraphView& meta, const Limits& limits) {
    meta_graph = meta;
    ops = OpSet(meta, {}, limits);
    const Result<OwnedGraph> top = index(meta.graph(), limits);
    if (!top) return top.error();
    bodies.push_back({{}, {}, *top, {}});
    for (const FunctionView& function : meta.graph().functions()) {
      const PortCache ports(ops);
      const Result<OwnedGraph> graph = index(function, &ports, limits);
      if (!graph) return graph.error();
      const auto [first, is_new] = body_by_name_.emplace(function.name(), bodies.size());
      bodies.push_back({function, function.name(), *graph, {}});
      if (!is_new) unnamed_entries_.insert(unnamed_entries_.end(), {first->second, bodies.size() - 1});
    }
    for (std::size_t body = 0; body < bodies.size(); ++body) {
      for (const Node& node : bodies[body].graph.nodes()) {
        for_each_callee(node, [&](std::size_t callee) { bodies[callee].callers.push_back({body, node}); });
      }
    }
    node_entries_.resize(graph().node_count());
    mark_entries();
    return {};
  }

  const Graph& graph() const { return bodies[0].graph; }
  /// 0 if there is none.
  std::size_t body_named(std::string_view name) const {
    const auto found = body_by_name_.find(name);
    return found == body_by_name_.end() ? 0 : found->second;
  }
  std::uint8_t entries_of(const Site& site) const {
    return site.body == 0 ? node_entries_[site.node.id()] : bodies[site.body].entries;
  }
  Cursor object_graph() const { return meta_graph.message().message(pb::MetaGraphDef::object_graph_def); }

 private:
  template <class Take>
  void for_each_callee(const Node& node, const Take& take) const {
    const auto take_named = [&](std::string_view name) {
      if (const std::size_t body = body_named(name)) take(body);
    };
    take_named(node.op());
    if (bodies.size() > 1) for_each_named_function(node.view().attrs(), take_named);
  }

  void mark_function(std::size_t root, Entry entry) {
    for (std::vector<std::size_t> pending = {root}; !pending.empty();) {
      const std::size_t body = pending.back();
      pending.pop_back();
      if (body == 0 || (bodies[body].entries & entry) != 0) continue;
      bodies[body].entries |= entry;
      for (const Node& node : bodies[body].graph.nodes()) {
        for_each_callee(node, [&](std::size_t callee) { pending.push_back(callee); });
      }
      for_each_named_function(bodies[body].function.attrs(),
                              [&](std::string_view name) { pending.push_back(body_named(name)); });
    }
  }

  void mark(std::string_view tensor, Entry entry) {
    for (std::vector<NodeId> pending = {graph().find_tensor(tensor).node.id()}; !pending.empty();) {
      const Node node = graph().node(pending.back());
      pending.pop_back();
      if (!node || (node_entries_[node.id()] & entry) != 0) continue;
      node_entries_[node.id()] |= entry;
      for (const Edge& input : node.inputs()) pending.push_back(input.node.id());
      for_each_callee(node, [&](std::size_t callee) { mark_function(callee, entry); });
    }
  }

  void mark(const TensorInfoView& tensor, Entry entry) {
    const SparseNames sparse = tensor.sparse_names();
    for (const std::string_view name : {tensor.name(), sparse.values, sparse.indices, sparse.dense_shape}) {
      if (!name.empty()) mark(name, entry);
    }
    for (const TensorInfoView& component : tensor.components()) mark(component, entry);
  }

  // A saver's last node passes its file name on once the save is done. Nobody takes that for a model's output.
  bool is_end_of_saver(const Node& node) const {
    const Node name = node.input(0).node;
    const bool is_name = name.op() == "Const" || starts_with(name.op(), "Placeholder");
    return node.op() == "Identity" && is_name && node.view().attr("T").as_dtype().value_or({}) == DType::string;
  }

  void mark_entries() {
    for (const SignatureView& signature : meta_graph.signatures()) {
      for (const SignatureTensorView& output : signature.outputs())
        mark(output, signature.is_internal() ? kSetUp : kSignature);
    }
    for (const CollectionView& collection : meta_graph.collections()) {
      for (const std::string_view name : collection.nodes()) mark(name, kSetUp);
    }
    const SaverNames saver = meta_graph.saver();
    if (!saver.save_tensor.empty()) mark(saver.save_tensor, kSaving);
    if (!saver.restore_op.empty()) mark(saver.restore_op, kRestoring);
    if (meta_graph.signatures().empty()) {
      for (const Node& node : output_nodes(graph(), {}, &ops)) {
        if (node_entries_[node.id()] == 0 && !is_end_of_saver(node)) mark(node.name(), kSignature);
      }
    }
    mark_unnamed_entries();
  }

  // The object graph's functions, gradients, stand-ins that an optimiser may swap in, and functions that share a name.
  void mark_unnamed_entries() {
    for (const Cursor& entry : repeated<Cursor>(object_graph(), pb::SavedObjectGraph::concrete_functions)) {
      unnamed_entries_.push_back(body_named(entry.text(MapEntry::key)));
    }
    const Cursor library = meta_graph.graph().message().message(pb::GraphDef::library);
    for (const Cursor& gradient : repeated<Cursor>(library, pb::FunctionDefLibrary::gradient)) {
      unnamed_entries_.push_back(body_named(gradient.text(pb::GradientDef::gradient_func)));
    }
    for (const Cursor& gradient : repeated<Cursor>(library, pb::FunctionDefLibrary::registered_gradients)) {
      unnamed_entries_.push_back(body_named(gradient.text(pb::RegisteredGradient::gradient_func)));
    }
    for (std::size_t body = 1; body < bodies.size(); ++body) {
      if (bodies[body].function.attr("api_implements").exists()) unnamed_entries_.push_back(body);
    }
    for (const std::size_t body : unnamed_entries_) mark_function(body, kObjectGraph);
  }

  std::map<std::string_view, std::size_t> body_by_name_;
  std::vector<std::size_t> unnamed_entries_;
  std::vector<std::uint8_t> node_entries_;
};

}  // namespace tfgraph_lite::detail::audit
