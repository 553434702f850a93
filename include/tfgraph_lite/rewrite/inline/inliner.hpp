#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/rewrite/inline/callees.hpp"
#include "tfgraph_lite/rewrite/names.hpp"

namespace tfgraph_lite::detail::rewiring {

/// Makes a node pass on its inputs, which have these dtypes.
inline void become_relay(WorkNode& node, const std::vector<DType>& dtypes) {
  node.is_relay = !dtypes.empty();
  if (dtypes.empty()) node.become("NoOp");
  if (dtypes.size() == 1) node.become("Identity").set("T", dtypes.front());
  if (dtypes.size() > 1) node.become("IdentityN").set("T", AttrValue::list(dtypes));
}

/// Inlines one call, but not the calls inside it. The body's nodes are added as `call/node`, and the call stays as a
/// relay of their results, so that no edge out of it changes.
class CallExpansion {
 public:
  CallExpansion(const Draft& draft, WorkGraph& graph, NodeId call, const Callee& callee)
      : draft_(draft), graph_(graph), call_(graph[call]), callee_(callee), prefix_(call_.name + '/') {}

  Status run() {
    if (call_.inputs.size() != callee_.arguments.size()) {
      return node_error(Errc::bad_graph, call_, "it gives ", call_.inputs.size(), " inputs to ",
                        in_quotes(callee_.signature.name), ", which takes ", callee_.arguments.size());
    }
    if (Status status = bind_attrs(); !status) return status;
    const Result<std::vector<DType>> input_dtypes = dtypes_of(callee_.signature.inputs);
    const Result<std::vector<DType>> output_dtypes = dtypes_of(callee_.signature.outputs);
    if (!input_dtypes || !output_dtypes) return (input_dtypes ? output_dtypes : input_dtypes).error();
    connect_inputs(*input_dtypes);
    for (const NodeId id : callee_.needed) copies_[id] = {add_copy(callee_.graph[id]), 0};
    for (const NodeId id : callee_.needed) adapt(graph_[copies_[id].node]);
    connect_outputs(*output_dtypes);
    return {};
  }

 private:
  // The values of the function's own attrs, for the placeholders in its body.
  Status bind_attrs() {
    if (callee_.signature.attrs.empty()) return {};
    for (const AttrDef& def : callee_.signature.attrs) {
      if (def.encoded_default) bindings_[def.name] = def.default_value();
    }
    const bool is_in_func = is_partitioned_call_op(call_.op);
    for (const AttrView& attr :
         is_in_func ? unique_entries(call_.attr("f").as_func().value_or({}).attrs()) : call_.attrs()) {
      bindings_[attr.key()] = attr;
      if (AttrValue(draft_, attr).encode().size() <= kLargestOutlined) continue;
      return node_error(Errc::too_large, call_, "its attr ", in_quotes(attr.key()),
                        " is too large to copy into a body");
    }
    return {};
  }

  AttrView bound(std::string_view name) const {
    const auto found = bindings_.find(name);
    return found == bindings_.end() ? AttrView() : found->second;
  }

  Result<std::vector<DType>> dtypes_of(const std::vector<ArgumentDef>& arguments) const {
    std::vector<DType> dtypes;
    for (const ArgumentDef& argument : arguments) {
      const Result<DType> dtype = argument.type_attr.empty() ? argument.dtype : bound(argument.type_attr).as_dtype();
      if (!dtype) return node_error(Errc::bad_graph, call_, "it gives no dtype for ", in_quotes(argument.type_attr));
      dtypes.push_back(*dtype);
    }
    return dtypes;
  }

  // The body starts at a gate that waits for the call's control inputs. After a Switch or an Enter it waits for the
  // data too, which puts the body's constants in the call's branch and frame.
  void connect_inputs(const std::vector<DType>& dtypes) {
    copies_.resize(callee_.graph.size());
    std::vector<Wire> awaited = call_.controls;
    for (std::size_t slot = 0; slot < dtypes.size(); ++slot) {
      Wire& argument = copies_[callee_.arguments[slot]] = call_.inputs[slot];
      if (!call_.is_in_flow) continue;
      argument = {graph_.add(prefix_ + "input_" + std::to_string(slot), "Identity", {argument}), 0};
      graph_[argument.node].set("T", dtypes[slot]).is_in_flow = true;
      awaited.push_back(control_on(argument.node));
    }
    if (awaited.empty()) return;
    gate_ = graph_.add(prefix_ + "inputs", "NoOp");
    graph_[gate_].controls = std::move(awaited);
    graph_[gate_].is_in_flow = call_.is_in_flow;
  }

  NodeId add_copy(WorkNode node) {
    node.name.insert(0, prefix_);
    node.is_relay = node.op == "Identity" || node.op == "IdentityN";
    node.is_in_flow |= call_.is_in_flow;
    if (node.device.empty()) node.device = call_.device;
    return graph_.add(std::move(node));
  }

  Wire moved(const Wire& wire) const {
    if (wire.node == kNoNode) return wire;
    const Wire& copy = copies_[wire.node];
    if (!callee_.graph[wire.node].is_argument) return {copy.node, wire.port, wire.text};
    return wire.port == kControlPort ? Wire{copy.node, kControlPort, copy.text} : copy;
  }

  void adapt(WorkNode& node) const {
    bool starts_body = true;
    for (std::vector<Wire>* wires : {&node.inputs, &node.controls}) {
      for (Wire& wire : *wires) {
        starts_body &= wire.node == kNoNode || callee_.graph[wire.node].is_argument;
        wire = moved(wire);
      }
    }
    if (starts_body && gate_ != kNoNode) node.controls.push_back(control_on(gate_));
    for (const AttrView& attr : bindings_.empty() ? std::vector<AttrView>() : node.attrs()) {
      if (attr.kind() == AttrKind::placeholder || attr.element_kind() == AttrKind::func)
        node.set(attr.key(), filled(attr));
    }
    if (node.op == "Enter" || node.op == "RefEnter")
      node.set("frame_name", concat(prefix_, node.text_attr("frame_name")));
    move_colocation(node);
  }

  // An attr with its placeholders filled in. `verify` has bounded this nesting.
  AttrValue filled(const AttrView& attr) const {
    if (const Result<FuncRefView> func = attr.as_func()) return filled(*func);
    if (attr.element_kind() == AttrKind::func) {
      std::vector<AttrValue> funcs;
      for (const FuncRefView& func : attr.as_funcs().value_or({})) funcs.push_back(filled(func));
      return AttrValue::list(funcs);
    }
    const AttrView value = attr.kind() == AttrKind::placeholder ? bound(*attr.as_placeholder()) : attr;
    return {draft_, value.exists() ? value : attr};
  }
  AttrValue filled(const FuncRefView& func) const {
    std::map<std::string, AttrValue> attrs;
    for (const AttrView& attr : func.attrs()) attrs.insert_or_assign(std::string(attr.key()), filled(attr));
    return AttrValue::func(func.name(), attrs);
  }

  void move_colocation(WorkNode& node) const {
    std::vector<std::string> groups;
    for (const std::string_view group : node.attr("_class").as_strings().value_or({})) {
      const NodeId id =
          starts_with(group, kColocationPrefix) ? callee_.graph.find(tail(group, kColocationPrefix.size())) : kNoNode;
      if (id == kNoNode || callee_.graph[id].is_argument || copies_[id].node == kNoNode) continue;
      groups.push_back(concat(kColocationPrefix, graph_[copies_[id].node].name));
    }
    groups.empty() ? node.unset("_class") : void(node.set("_class", AttrValue::list(groups)));
  }

  void connect_outputs(const std::vector<DType>& dtypes) {
    call_.inputs.clear();
    call_.controls.clear();
    for (const Wire& result : callee_.results) call_.inputs.push_back(moved(result));
    for (const NodeId effect : callee_.effects) call_.controls.push_back(moved(control_on(effect)));
    if (gate_ != kNoNode) call_.controls.push_back(control_on(gate_));
    const AttrView shapes = call_.attr("_output_shapes");
    const AttrValue kept_shapes(draft_, shapes);
    become_relay(call_, dtypes);
    if (shapes.exists()) call_.set("_output_shapes", kept_shapes);
  }

  const Draft& draft_;
  WorkGraph& graph_;
  WorkNode& call_;
  const Callee& callee_;
  std::string prefix_;
  std::map<std::string_view, AttrView> bindings_;
  std::vector<Wire> copies_;  // For each node of the body its copy, and for each argument its tensor.
  NodeId gate_ = kNoNode;
};

/// Inlines calls in the graphs and bodies of one model, and holds all of that to the model's limits.
class Inliner {
 public:
  explicit Inliner(const Draft& draft) : draft_(draft), callees_(draft.outline()) {}

  /// Inlines those of these nodes that are calls, and the calls inside them.
  Status inline_among(WorkGraph& graph, const std::vector<NodeId>& ids) {
    const NodeId first_copy = graph.size();
    for (const NodeId id : ids) {
      if (!is_call(draft_.outline(), graph[id])) continue;
      const Result<const Callee*> callee = callees_.of(graph[id]);
      if (!callee) return callee.error();
      growth_.add_body((*callee)->growth, graph[id]);
      if (Status status = check_growth(); !status) return with_node(status.error(), graph[id].name);
    }
    for (const NodeId id : ids) {
      if (Status status = inline_one(graph, id); !status) return status;
    }
    for (NodeId id = first_copy; id < graph.size(); ++id) {
      if (Status status = inline_one(graph, id); !status) return status;
    }
    return {};
  }

  /// A function that stays in the library, with the calls in it inlined.
  Result<FunctionBody> inlined_body(const FunctionView& function) {
    Result<FunctionBody> body = read_body(draft_.outline(), function);
    if (!body) return body;
    growth_.add({body->graph.size(), 0, function.bytes().size()});
    Status status = check_growth();
    if (status) status = inline_among(body->graph, body->graph.ids());
    return status ? std::move(body) : status.error();
  }

  /// How many calls have been inlined so far.
  std::size_t call_count() const { return call_count_; }

 private:
  Status check_growth() const {
    const Limits& limits = draft_.outline().limits();
    const std::uint32_t most_nodes = std::min(limits.max_inlined_nodes, limits.max_nodes);
    if (growth_.nodes > most_nodes)
      return make_error(Errc::too_large, "inlining would add over ", most_nodes, " nodes");
    const std::uint64_t most_bytes = std::min(limits.max_model_bytes, Limits().max_model_bytes);
    if (growth_.bytes > most_bytes)
      return make_error(Errc::too_large, "inlining would add over ", most_bytes, " bytes");
    return {};
  }

  Status inline_one(WorkGraph& graph, NodeId id) {
    if (!is_call(draft_.outline(), graph[id])) return {};
    const Result<const Callee*> callee = callees_.of(graph[id]);
    ++call_count_;
    return callee ? CallExpansion(draft_, graph, id, **callee).run() : callee.error();
  }

  const Draft& draft_;
  Callees callees_;
  Growth growth_;
  std::size_t call_count_ = 0;
};

}  // namespace tfgraph_lite::detail::rewiring
