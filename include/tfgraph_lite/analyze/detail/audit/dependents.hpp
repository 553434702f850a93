#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/detail/audit/report.hpp"
#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/model/walk.hpp"
#include "tfgraph_lite/view/detail/conventions.hpp"

// An exporter's saver or table has only a few kinds of dependent. Every node, and every name in the meta graph, is put
// in one of these classes; what is not recognised falls in one that no pattern allows.
namespace tfgraph_lite::detail::audit {

enum Dependent : std::uint8_t {
  kSaving = 1,      ///< The saver's save tensor.
  kRestoring = 2,   ///< The saver's restore op.
  kSetUp = 4,       ///< An init op, which loaders run with the assets' paths fed.
  kNamed = 8,       ///< Any other name in a signature or collection.
  kObject = 16,     ///< A function that TensorFlow can call though no node does.
  kResult = 32,     ///< A value that no node reads, other than a saver's or an assignment's.
  kOtherNode = 64,  ///< Any node but those with which a save ends.
};

/// A node of the graph or of a function.
struct Site {
  BodyId body = kTopLevel;
  Node node;
};

/// Gives `take` the name of each tensor that a signature's input or output is made of.
template <class Take>
void for_each_name(const TensorInfoView& tensor, const Take& take) {
  const SparseNames sparse = tensor.sparse_names();
  for (const std::string_view name : {tensor.name(), sparse.values, sparse.indices, sparse.dense_shape}) take(name);
  for (const TensorInfoView& component : tensor.components()) for_each_name(component, take);
}

/// The classes of all that depends on each node of a program, the node included.
class Dependents {
 public:
  /// `graph` is the program's top level. A name that does not resolve is a doubt.
  Dependents(const Program& program, const Graph& graph, Audit& report)
      : program_(program), graph_(graph), report_(report), own_(graph.node_count()) {
    const SaverNames saver = program.meta_graph().saver();
    name(saver.save_tensor, kSaving, "saver_def");
    name(saver.restore_op, kRestoring, "saver_def");
    name(saver.filename_tensor, kRestoring, "saver_def");
    for (const SignatureView& signature : program.meta_graph().signatures()) read(signature);
    for (const CollectionView& collection : program.meta_graph().collections()) read(collection);
  }

  /// A function's nodes share the dependents of its callers. The first call walks the program.
  unsigned of(const Site& site) {
    if (by_body_.empty()) walk_all();
    return site.body == kTopLevel ? by_node_[site.node.id()] : by_body_[site.body];
  }
  /// Whether a signature, collection or saver has this very node.
  bool is_named(const Node& node) const { return (own_[node.id()] & (kSaving | kRestoring | kSetUp | kNamed)) != 0; }

 private:
  // Python reads a port with `int()`, which takes more than digits.
  void name(std::string_view tensor, unsigned role, std::string_view place) {
    const Node node = graph_.find(head(tensor, tensor.find(':')));
    if (node) own_[node.id()] = static_cast<std::uint8_t>(own_[node.id()] | role);
    if (!place.empty() && !tensor.empty() && (!node || graph_.find_tensor(tensor).node != node))
      doubt(report_, in_quotes(tensor) + " names no node, or not for every loader", place);
  }

  void read(const SignatureView& signature) {
    const std::string place = "signature " + in_quotes(signature.key());
    const unsigned role = signature.key() == kInitOpSignature ? kSetUp : kNamed;
    for (const Repeated<SignatureTensorView>& tensors : {signature.inputs(), signature.outputs()}) {
      for (const SignatureTensorView& tensor : tensors)
        for_each_name(tensor, [&](std::string_view each) { name(each, role, place); });
    }
  }

  void read(const CollectionView& collection) {
    const std::string_view key = collection.key();
    const std::string place = "collection " + in_quotes(key);
    const bool sets_up = is_among(key, "saved_model_main_op legacy_init_op table_initializer");
    for (const std::string_view node : collection.nodes()) name(node, sets_up ? kSetUp : kNamed, place);
    if (key == "savers") return;
    const bool has_variables = ends_with(key, "variables") || key == "global_step";
    for (const std::string_view message : collection.strings()) {
      Cursor fields(message);
      for (Field field; fields.next(field);) {
        using Variable = pb::VariableDef;
        const bool is_initializer = has_variables && (field.number() == Variable::initializer_name ||
                                                      field.number() == Variable::initial_value_name);
        const bool is_root = key == "local_variables" ? field.number() <= Variable::snapshot_name
                                                      : key == "variables" && field.number() == Variable::variable_name;
        const unsigned role = !is_initializer ? kNamed : key == "local_variables" ? kSetUp : kOtherNode;
        name(field.text(), role, is_root ? place : std::string_view());
      }
      if (fields.failed() && is_among(key, "variables local_variables"))
        doubt(report_, "a variable's definition is damaged", place);
    }
  }

  // A save ends by passing its file name on, and by merging its shards.
  static bool ends_a_save(const Node& node) {
    if (is_among(node.op(), "Save SaveSlices SaveV2 MergeV2Checkpoints ShardedFilespec")) return true;
    if (!is_among(node.op(), "Identity Pack")) return false;
    return is_among(node.input(0).node.op(), "Const PlaceholderWithDefault ShardedFilename") &&
           node.view().attr("T").as_dtype().value_or(DType::string) == DType::string;
  }

  void walk_all() {
    by_node_.resize(own_.size());
    by_body_.resize(program_.body_count());
    for (const Dependent role : {kSaving, kRestoring, kSetUp, kNamed, kObject}) walk(role);
    for (const Node& node : graph_.nodes()) {
      if (ends_a_save(node) || (own_[node.id()] & kSaving) != 0) continue;
      const bool is_result = (by_node_[node.id()] & kRestoring) == 0 && node.op() != "Assign" &&
                             all_of(node.consumers(), [](const Edge& use) { return use.is_control(); });
      own_[node.id()] |= kOtherNode;
      if (is_result && program_.ops().output_count(node) != 0) own_[node.id()] |= kResult;
    }
    for (const Dependent role : {kResult, kOtherNode}) walk(role);
  }

  void walk(Dependent role) {
    Follow follow;
    follow.companions = true;
    Walk needed(program_, follow);
    for (NodeId id = 0; id < own_.size(); ++id) {
      if ((own_[id] & role) != 0) needed.add(id);
    }
    if (role == kObject) {
      for (const BodyId body : program_.object_functions()) needed.add_function(body);
      for (const BodyId body : program_.stand_ins()) needed.add_function(body);
    }
    for (const NodeId id : needed.nodes()) by_node_[id] |= role;
    for (const BodyId body : needed.functions()) by_body_[body] |= role;
  }

  const Program& program_;
  Graph graph_;
  Audit& report_;
  std::vector<std::uint8_t> own_, by_node_, by_body_;
};

}  // namespace tfgraph_lite::detail::audit
