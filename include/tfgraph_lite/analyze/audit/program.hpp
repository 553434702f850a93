#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/strings.hpp"
#include "tfgraph_lite/model/model.hpp"
#include "tfgraph_lite/view/conventions.hpp"

// One meta graph as a program: its graph, its functions, who calls whom, and which entry points reach what.
namespace tfgraph_lite::detail::audit {

/// The ways in, a bit for each.
enum Entry : std::uint8_t {
  kSignature = 1,  ///< Or the train op; or, in a model with no signature, a likely output.
  kSetUp = 2,      ///< An init op, a local variable's initializer, or any other node in a collection.
  kSaving = 4,
  kRestoring = 8,
  kObjectGraph = 16,  ///< A function that TensorFlow can call though no node names it.
};

/// Where the loader may leave an asset's tensor unfed, so that it has the value that the file gives it.
inline constexpr unsigned kWithoutAssets = kSignature | kSaving | kRestoring;

/// A node of the graph, which is body 0, or of a function.
struct Site {
  std::size_t body = 0;
  Node node;
};

/// A node that names a function.
struct Call {
  Site site;
  /// The input that becomes the function's first argument, unless the function may be given other values too.
  std::optional<std::size_t> first_input;
};

struct Body {
  FunctionView function;
  std::string_view name;
  OwnedGraph graph;
  std::vector<Call> calls;
  std::uint8_t entries = 0;  ///< Of a function, all of whose nodes count as reached.
  /// Whether TensorFlow itself may call it, with arguments that the file does not show.
  bool has_unseen_calls = false;
};

/// Gives `take` the name in each func attr, and the attr's key. The key is empty for the attrs of a func attr, which
/// may nest as deeply as `verify` allows.
template <class Take>
void for_each_named_function(const Repeated<AttrView>& attrs, const Take& take, bool is_nested = false) {
  for (const AttrView& attr : attrs) {
    const auto take_all = [&](const FuncRefView& func) {
      if (!func.name().empty()) take(func.name(), is_nested ? std::string_view() : attr.key());
      for_each_named_function(func.attrs(), take, true);
    };
    if (attr.kind() == AttrKind::func) take_all(attr.as_func().value_or({}));
    if (attr.kind() != AttrKind::list) continue;
    for (const FuncRefView& func : attr.as_funcs().value_or({})) take_all(func);
  }
}

inline std::optional<std::size_t> first_input_passed(std::string_view op, std::string_view key) {
  if (is_partitioned_call_op(op) && key == "f") return 0;
  if ((op == "If" || op == "StatelessIf") && (key == "then_branch" || key == "else_branch")) return 1;
  if ((op == "Case" || op == "StatelessCase") && key == "branches") return 1;
  return std::nullopt;
}

class Program {
 public:
  MetaGraphView meta_graph;
  OpSet ops;
  std::vector<Body> bodies;
  /// The functions that a user can call once Python has loaded the model.
  std::vector<std::size_t> object_functions;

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
      if (!is_new) bodies[first->second].has_unseen_calls = bodies.back().has_unseen_calls = true;
    }
    for (std::size_t body = 0; body < bodies.size(); ++body) {
      for (const Node& node : bodies[body].graph.nodes()) {
        for_each_callee(node, [&](std::size_t callee, std::optional<std::size_t> first_input) {
          bodies[callee].calls.push_back({{body, node}, first_input});
        });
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
  Cursor object_graph() const { return message_of(meta_graph).message(pb::MetaGraphDef::object_graph_def); }

 private:
  template <class Take>
  void for_each_callee(const Node& node, const Take& take) const {
    if (bodies.size() == 1) return;
    if (const std::size_t body = body_named(node.op())) take(body, std::optional<std::size_t>(0));
    for_each_named_function(node.view().attrs(), [&](std::string_view name, std::string_view key) {
      if (const std::size_t body = body_named(name)) take(body, first_input_passed(node.op(), key));
    });
  }

  void mark_function(std::size_t root, Entry entry) {
    for (std::vector<std::size_t> pending = {root}; !pending.empty();) {
      const std::size_t body = pending.back();
      pending.pop_back();
      if (body == 0 || (bodies[body].entries & entry) != 0) continue;
      bodies[body].entries |= entry;
      for (const Node& node : bodies[body].graph.nodes()) {
        for_each_callee(node, [&](std::size_t callee, auto) { pending.push_back(callee); });
      }
      for_each_named_function(bodies[body].function.attrs(), [&](std::string_view name, auto) {
        pending.push_back(body_named(name));
        bodies[pending.back()].has_unseen_calls = true;
      });
    }
  }

  void mark(std::string_view tensor, Entry entry) {
    for (std::vector<NodeId> pending = {graph().find_tensor(tensor).node.id()}; !pending.empty();) {
      const Node node = graph().node(pending.back());
      pending.pop_back();
      if (!node || (node_entries_[node.id()] & entry) != 0) continue;
      node_entries_[node.id()] |= entry;
      for (const Edge& input : node.inputs()) pending.push_back(input.node.id());
      for_each_callee(node, [&](std::size_t callee, auto) { mark_function(callee, entry); });
    }
  }

  void mark(const TensorInfoView& tensor, Entry entry) {
    const SparseNames sparse = tensor.sparse_names();
    for (const std::string_view name : {tensor.name(), sparse.values, sparse.indices, sparse.dense_shape}) {
      if (!name.empty()) mark(name, entry);
    }
    for (const TensorInfoView& component : tensor.components()) mark(component, entry);
  }

  // Any result that nothing uses, whatever its name, but for an assignment and the end of a saver, which passes its
  // file name on once the save is done.
  bool is_likely_output(const Node& node) const {
    if (node.consumers().size() != 0 || node.op() == "Assign" || ops.output_count(node) == 0) return false;
    const Node name = node.input(0).node;
    const bool is_name = name.op() == "Const" || starts_with(name.op(), "Placeholder");
    return !(node.op() == "Identity" && is_name && node.view().attr("T").as_dtype().value_or({}) == DType::string);
  }

  void mark_entries() {
    for (const SignatureView& signature : meta_graph.signatures()) {
      for (const SignatureTensorView& output : signature.outputs())
        mark(output, signature.key() == kInitOpSignature ? kSetUp : kSignature);
    }
    for (const CollectionView& collection : meta_graph.collections()) {
      for (const std::string_view name : collection.nodes())
        mark(name, ends_with(collection.key(), "train_op") ? kSignature : kSetUp);
    }
    // Where a model has no init op, Python's loader runs these in its place.
    for (const std::string_view variable : meta_graph.collection("local_variables").strings()) {
      mark(Cursor(variable).text(pb::VariableDef::initializer_name), kSetUp);
    }
    const SaverNames saver = meta_graph.saver();
    if (!saver.save_tensor.empty()) mark(saver.save_tensor, kSaving);
    if (!saver.restore_op.empty()) mark(saver.restore_op, kRestoring);
    if (meta_graph.signatures().empty()) {
      for (const Node& node : graph().nodes()) {
        if (node_entries_[node.id()] == 0 && is_likely_output(node)) mark(node.name(), kSignature);
      }
    }
    mark_object_functions();
    mark_unseen_calls();
  }

  // An object may name a function that `concrete_functions` does not list, and Python loads it all the same.
  void mark_object_functions() {
    const auto add = [&](std::string_view name) {
      if (const std::size_t body = body_named(name)) object_functions.push_back(body);
    };
    for (const Cursor& entry : repeated<Cursor>(object_graph(), pb::SavedObjectGraph::concrete_functions)) {
      add(entry.text(MapEntry::key));
    }
    for (const Cursor& object : repeated<Cursor>(object_graph(), pb::SavedObjectGraph::nodes)) {
      for (const Cursor& bare : repeated<Cursor>(object, pb::SavedObject::bare_concrete_function)) {
        add(bare.text(pb::SavedBareConcreteFunction::concrete_function_name));
      }
      const Cursor function = object.message(pb::SavedObject::function);
      for (const std::string_view name : repeated<std::string_view>(function, pb::SavedFunction::concrete_functions)) {
        add(name);
      }
    }
    for (const std::size_t body : object_functions) mark_function(body, kObjectGraph);
  }

  // Gradients, stand-ins that an optimiser may swap in, and functions that share a name.
  void mark_unseen_calls() {
    const Cursor library = message_of(meta_graph.graph()).message(pb::GraphDef::library);
    for (const Cursor& gradient : repeated<Cursor>(library, pb::FunctionDefLibrary::gradient)) {
      bodies[body_named(gradient.text(pb::GradientDef::gradient_func))].has_unseen_calls = true;
    }
    for (const Cursor& gradient : repeated<Cursor>(library, pb::FunctionDefLibrary::registered_gradients)) {
      bodies[body_named(gradient.text(pb::RegisteredGradient::gradient_func))].has_unseen_calls = true;
    }
    for (std::size_t body = 1; body < bodies.size(); ++body) {
      if (bodies[body].function.attr("api_implements").exists()) bodies[body].has_unseen_calls = true;
      if (bodies[body].has_unseen_calls) mark_function(body, kObjectGraph);
    }
  }

  std::map<std::string_view, std::size_t> body_by_name_;
  std::vector<std::uint8_t> node_entries_;
};

}  // namespace tfgraph_lite::detail::audit
