#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/strings.hpp"
#include "tfgraph_lite/model/program.hpp"
#include "tfgraph_lite/model/walk.hpp"
#include "tfgraph_lite/ops/traits.hpp"
#include "tfgraph_lite/view/conventions.hpp"

namespace tfgraph_lite::detail::audit {

/// The ways into a program, a bit for each.
enum Entry : std::uint8_t {
  kSignature = 1,  ///< Or the train op; or, in a model with no signature, a likely output.
  kSetUp = 2,      ///< An init op, a local variable's initializer, or any other node in a collection.
  kSaving = 4,
  kRestoring = 8,
  kObjectGraph = 16,  ///< A function that TensorFlow can call though no node names it.
};

/// Where the loader may leave an asset's tensor unfed, so that it has the value that the file gives it.
inline constexpr unsigned kWithoutAssets = kSignature | kSaving | kRestoring;

/// A node of the graph or of a function.
struct Site {
  BodyId body = kTopLevel;
  Node node;
};

inline Cursor object_graph_of(const Program& program) {
  return message_of(program.meta_graph()).message(pb::MetaGraphDef::object_graph_def);
}

/// Which ways in reach each node of a program.
class Entries {
 public:
  /// `graph` is the program's top level.
  Entries(const Program& program, const Graph& graph)
      : program_(program), graph_(graph), by_node_(graph.node_count()), by_body_(program.body_count()) {
    for (const Entry entry : {kSetUp, kSaving, kRestoring, kObjectGraph, kSignature}) {
      Follow follow;
      follow.companions = true;
      Walk walk(program, follow);
      add_roots(entry, walk);
      for (const NodeId id : walk.nodes()) by_node_[id] |= entry;
      for (const BodyId body : walk.functions()) by_body_[body] |= entry;
    }
  }

  /// All of a function's nodes count as reached with it.
  unsigned of(const Site& site) const { return site.body == kTopLevel ? by_node_[site.node.id()] : of(site.body); }
  unsigned of(BodyId function) const { return by_body_[function]; }

 private:
  void add(std::string_view tensor, Walk& walk) const {
    if (!tensor.empty()) walk.add(graph_.find_tensor(tensor).node.id());
  }

  void add(const TensorInfoView& tensor, Walk& walk) const {
    const SparseNames sparse = tensor.sparse_names();
    for (const std::string_view name : {tensor.name(), sparse.values, sparse.indices, sparse.dense_shape}) {
      add(name, walk);
    }
    for (const TensorInfoView& component : tensor.components()) add(component, walk);
  }

  void add_roots(Entry entry, Walk& walk) const {
    const MetaGraphView& meta_graph = program_.meta_graph();
    for (const SignatureView& signature : meta_graph.signatures()) {
      if (entry != (signature.key() == kInitOpSignature ? kSetUp : kSignature)) continue;
      for (const SignatureTensorView& output : signature.outputs()) add(output, walk);
    }
    for (const CollectionView& collection : meta_graph.collections()) {
      if (entry != (ends_with(collection.key(), "train_op") ? kSignature : kSetUp)) continue;
      for (const std::string_view name : collection.nodes()) add(name, walk);
    }
    if (entry == kSetUp) {  // Where a model has no init op, Python's loader runs these in its place.
      for (const std::string_view variable : meta_graph.collection("local_variables").strings()) {
        add(Cursor(variable).text(pb::VariableDef::initializer_name), walk);
      }
    } else if (entry == kSaving) {
      add(meta_graph.saver().save_tensor, walk);
    } else if (entry == kRestoring) {
      add(meta_graph.saver().restore_op, walk);
    } else if (entry == kObjectGraph) {
      for (const BodyId body : program_.object_functions()) walk.add_function(body);
      for (const BodyId body : program_.stand_ins()) walk.add_function(body);
    } else if (meta_graph.signatures().empty()) {
      for (const Node& node : graph_.nodes()) {
        if (by_node_[node.id()] == 0 && is_likely_output(node)) walk.add(node.id());
      }
    }
  }

  // Any result that nothing uses, whatever its name, but for an assignment and the end of a saver, which passes its
  // file name on once the save is done.
  bool is_likely_output(const Node& node) const {
    if (node.consumers().size() != 0 || node.op() == "Assign" || program_.ops().output_count(node) == 0) return false;
    const std::string_view source = node.input(0).node.op();
    if (node.op() != "Identity" || (source != "Const" && !op_traits(source).is_placeholder)) return true;
    const Result<DType> dtype = node.view().attr("T").as_dtype();
    return !dtype || *dtype != DType::string;
  }

  const Program& program_;
  Graph graph_;
  std::vector<std::uint8_t> by_node_, by_body_;
};

}  // namespace tfgraph_lite::detail::audit
