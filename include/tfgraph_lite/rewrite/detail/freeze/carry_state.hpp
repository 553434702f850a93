#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/rewrite/detail/freeze/variable_uses.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/write_values.hpp"
#include "tfgraph_lite/rewrite/detail/inline/inliner.hpp"
#include "tfgraph_lite/rewrite/detail/passes/lowered_inputs.hpp"

namespace tfgraph_lite::detail {

/// Makes an input and an output of a variable that is written. Each write gives the value that the next reads take.
///
///     a = Read(v); Assign(v, f(a)); b = Read(v)    =>    a = v_in; v_out = f(a); b = v_out
///
/// A branch or a loop gets the value as one more argument and result. Its handle stays, unread, for `ValueFlow`.
class CarryState {
 public:
  CarryState(const MutableGraph& graph, Inliner& inliner, const FrozenVariable& variable)
      : graph_(graph), inliner_(inliner), variable_(variable) {}

  /// The new input and output are roots. `initializers` must not depend on them.
  Result<CarriedState> run(const FrozenVariables& variables, std::vector<NodeRef> initializers) {
    Thread thread;
    for (const NodeRef& node : graph_.nodes()) {
      const FrozenVariable* variable = variables.of(node.id());
      if (variable == &variable_) thread.handles[key_of(node.output())];
      if (variable != &variable_ && variable != nullptr) initializers.push_back(node);
    }
    if (ancestors_of(initializers).has(variable_.node.id()))
      return refuse(variable_.node, "the init op computes something else from it");
    const DType dtype = variable_.declared.dtype;
    saved_ = graph_.add(variable_.name + "/saved", variable_.is_ref ? "Identity" : "ReadVariableOp",
                        {variable_.node.output()});
    saved_.set_attr(variable_.is_ref ? "T" : "dtype", dtype);
    const NodeRef input = graph_.add(variable_.name + "_in", "PlaceholderWithDefault", {saved_.output()});
    thread.value = input.set_attr("dtype", dtype).set_attr("shape", variable_.declared.shape).output();
    graph_.mark_fed(input);
    graph_.keep(input.output());
    if (Status status = follow(graph_, thread, 0); !status) return status.error();
    const NodeRef output = graph_.add(variable_.name + "_out", "Identity", {thread.value});
    graph_.keep(output.output());
    return CarriedState{variable_.name, concat(input.name(), ":0"), concat(output.name(), ":0")};
  }

 private:
  // The outputs of the Switch nodes by which a handle came, the outermost first.
  using Sides = std::vector<TensorRef>;

  // The variable's way through one body.
  struct Thread {
    Table<Sides> handles;  // By `tensor_key`.
    TensorRef value;       // At first what it starts from, and then what it ends with.
    std::vector<NodeRef> writes;
  };

  struct Access {
    NodeRef node;
    std::size_t slot = 0;
    Sides sides;
    bool writes = false;
    std::vector<std::string_view> callees = {};  // The copies of its functions, which take the value.
  };

  static std::uint64_t key_of(const TensorRef& tensor) { return tensor_key(tensor.node().id(), tensor.port()); }

  template <class... Words>
  Error refuse(const NodeRef& node, const Words&... words) const {
    return node_error(Errc::unsupported, node, "the variable ", in_quotes(variable_.name),
                      " cannot be carried as state: ", words...);
  }

  static Reach ancestors_of(const std::vector<NodeRef>& nodes) {
    Reach reach;
    if (nodes.empty()) return reach;
    const MutableGraph body = graph_of(nodes.front());
    reach.add(ids_of(nodes), [&](NodeId id, const Reach::Next& next) { lead_to_producers(body.node(id), next); });
    return reach;
  }

  bool takes_handle(const NodeRef& node, std::size_t slot) const { return !variable_.is_ref || takes_ref(node, slot); }

  Status follow(const MutableGraph& body, Thread& thread, std::uint32_t depth) {
    Array<Access> accesses;
    const std::vector<NodeRef> order = body.sorted_nodes();
    const Frames frames = frames_of(order);
    for (const NodeRef& node : order) {
      if (node == saved_ || thread.handles.contains(key_of(node.output()))) continue;
      for (std::size_t slot = node.input_count(); slot-- != 0;) {  // A write reads its other inputs first.
        const Sides* sides = thread.handles.find(key_of(node.input(slot)));
        if (sides == nullptr) continue;
        Access access{node, slot, *sides};
        const bool is_passed = takes_handle(node, slot) && node.traits().passes_on;
        if (Status status = is_passed ? pass_on(access, thread) : examine(access, thread, depth); !status)
          return status;
        if (access.writes && sides->empty() && !frames.always_runs(node.id()))
          return refuse(node, "it cannot be told when this ", node.op(), " runs");
        if (!is_passed) accesses.push_back(access);
        if (!access.callees.empty() || (is_passed && node.traits().flow == FlowRole::merge)) break;
      }
    }
    Status status = depth == 0 ? check_all_run(accesses) : Status();
    if (status) status = check_order(accesses);
    for (const Access& access : accesses) status = status ? give_value(access, thread) : status;
    for (const NodeRef& node : status&& body.name().empty() ? order : std::vector<NodeRef>()) {
      const bool is_last = !thread.writes.empty() && node == thread.writes.back();
      if (node.is_root() && !is_last && thread.handles.contains(key_of(node.output())))
        return refuse(node, "the variable itself is an output; name a node that reads it");
    }
    return status;
  }

  // Whether it is a Merge of the handles from the two sides of one branch.
  static bool joins_sides(const NodeRef& node, const Thread& thread) {
    if (node.traits().flow != FlowRole::merge || node.input_count() != 2) return false;
    const Sides* one = thread.handles.find(key_of(node.input(0)));
    const Sides* other = thread.handles.find(key_of(node.input(1)));
    return one != nullptr && other != nullptr && !one->empty() && one->size() == other->size() &&
           exclude_each_other({one->back()}, {other->back()});
  }

  Status pass_on(const Access& access, Thread& thread) const {
    const NodeRef& node = access.node;
    if (node.traits().flow == FlowRole::enter)
      return refuse(node, "it is used inside a loop of TensorFlow 1; export the model with control flow v2");
    if (is_among(node.op(), "Switch RefSwitch")) {
      for (const TensorRef& side : {node.output(0), node.output(1)})
        (thread.handles[key_of(side)] = access.sides).push_back(side);
    } else if (joins_sides(node, thread)) {
      (thread.handles[key_of(node.output())] = access.sides).pop_back();
    } else if (node.traits().flow == FlowRole::none) {
      thread.handles[key_of(node.output(static_cast<std::int32_t>(access.slot)))] = access.sides;
    } else {
      return refuse(node, "this ", node.op(), " may give another variable in its place");
    }
    if (variable_.is_ref) pass_values_on(node, {&variable_});
    return {};
  }

  // Finds whether it writes.
  Status examine(Access& access, Thread& thread, std::uint32_t depth) {
    const NodeRef& node = access.node;
    if (!takes_handle(node, access.slot)) return {};
    if (is_among(node.op(), "If Case While StatefulPartitionedCall PartitionedCall"))
      return enter_functions(access, thread, depth);
    access.writes = node.traits().changes_resource();
    if (access.slot != 0 || node.op() == "_ReadVariablesOp") return needs_variable(node);
    if (access.writes && variable_.is_ref) thread.handles[key_of(node.output())] = access.sides;
    return {};
  }

  Error needs_variable(const NodeRef& node) const {
    return refuse(node, "this ", node.op(), " needs the variable itself, and cannot be given its value");
  }

  Status enter_functions(Access& access, Thread& outer, std::uint32_t depth) {
    const NodeRef& node = access.node;
    const MutableGraph body = graph_of(node);
    if (const std::uint32_t most = limits_of(body).max_call_depth; depth >= most)
      return node_error(Errc::too_deep, node, past_limit("calls are nested more deeply", "max_call_depth", most));
    if (!is_lowered(node) && EffectFinder().in_functions(node).has(Effects::kDrawsSeeded))
      return refuse(node, "a copy of this node's function would draw other seeded random numbers");
    std::vector<TensorRef> results;
    for (const Call& call : bound_calls(node)) {
      const Result<MutableGraph> original = inliner_.instances().body_of(body, node, call);
      const Result<MutableGraph> callee = original ? body.copy_function(original->name(), original->name()) : original;
      if (!callee) return callee.error();
      Thread inner;
      Status status = follow_into(*callee, node, call, outer, inner, depth);
      if (status) status = check_results(*callee, access, call, outer, inner);
      if (!status) return in_function(status.error(), call.function);
      access.writes = access.writes || !inner.writes.empty();
      access.callees.push_back(callee->name());
      if (call.kind != CallKind::loop_condition) results.push_back(inner.value);
    }
    if (results.empty()) return needs_variable(node);
    for (const TensorRef& result : results) {
      if (access.writes || node.op() == "While") graph_of(result.node()).add_result("new_state", result);
    }
    return {};
  }

  Status follow_into(const MutableGraph& callee, const NodeRef& node, const Call& call, const Thread& outer,
                     Thread& inner, std::uint32_t depth) {
    if (Status status = inliner_.grow(callee.id_count(), 0); !status) return status;
    if (Status status = inliner_.inline_among(callee, callee.nodes()); !status) return status;
    callee.remove_unused();
    const std::vector<NodeRef> arguments = callee.arguments();
    if (arguments.size() + call.first_input != node.input_count())
      return node_error(Errc::bad_graph, node, "its inputs do not match its function's arguments");
    for (std::size_t place = 0; place < arguments.size(); ++place) {
      if (outer.handles.contains(key_of(node.input(call.first_input + place))))
        inner.handles[key_of(arguments[place].output())];
    }
    inner.value = callee.add_argument("state", variable_.declared.dtype);
    callee.set_argument_type(arguments.size(), variable_.declared);
    return follow(callee, inner, depth + 1);
  }

  // A loop hands the handle on. A lowered function is pruned with the graph, so a write runs only if it is waited for.
  Status check_results(const MutableGraph& callee, const Access& access, const Call& call, Thread& outer,
                       const Thread& inner) const {
    const NodeRef& node = access.node;
    if (call.kind == CallKind::loop_condition)
      return inner.writes.empty() ? Status() : refuse(inner.writes.front(), "a loop's condition writes it");
    const std::vector<TensorRef> results = callee.results();
    const auto awaits_writes = [&](const std::vector<NodeRef>& nodes) {
      const Reach before = inner.writes.empty() ? Reach() : ancestors_of(nodes);
      return std::all_of(inner.writes.begin(), inner.writes.end(),
                         [&](const NodeRef& write) { return before.has(write.id()); });
    };
    bool is_read = false, do_results_wait = true;
    for (std::size_t place = 0; place < results.size(); ++place) {
      const TensorRef output = node.output(static_cast<std::int32_t>(place));
      const bool is_used = !output.uses().empty(), is_handle = inner.handles.contains(key_of(results[place]));
      if (call.kind == CallKind::loop_body ? is_handle != outer.handles.contains(key_of(node.input(place)))
                                           : is_handle && is_used)
        return refuse(node, "this ", node.op(), " may give another variable in its place");
      if (is_handle && call.kind == CallKind::loop_body) outer.handles[key_of(output)] = access.sides;
      is_read = is_read || is_used;
      do_results_wait = do_results_wait && (!is_used || awaits_writes({results[place].node()}));
    }
    const bool skips_controls = is_read && call.kind == CallKind::branch && is_lowered(node);
    if ((is_read && do_results_wait) || (!skips_controls && awaits_writes(callee.control_results()))) return {};
    return refuse(inner.writes.back(), "the function's results do not all wait for this write");
  }

  static bool exclude_each_other(const Sides& one, const Sides& other) {
    for (const TensorRef& a : one) {
      for (const TensorRef& b : other) {
        if (a.port() != b.port() && a.node().input(1) == b.node().input(1)) return true;
      }
    }
    return false;
  }

  // What is read from a reference may share its memory, so a write changes it until its last reader has run.
  std::vector<NodeRef> readers_of(const Access& access) const {
    std::vector<NodeRef> readers = {access.node};
    KeyTable seen;
    for (std::size_t next = 0; variable_.is_ref && !access.writes && next < readers.size();) {
      const NodeRef node = readers[next++];
      const bool shares =
          node.traits().passes_on ||
          is_among(node.op(), "Reshape Squeeze ExpandDims Slice StridedSlice Split SplitV Unpack Bitcast EnsureShape");
      for (const TensorRef& output : shares ? node.outputs_in_use() : std::vector<TensorRef>()) {
        for (const Use& use : output.uses()) {
          if (seen.insert(use.node.id())) readers.push_back(use.node);
        }
      }
    }
    return readers;
  }

  // The new output would run a write that TensorFlow prunes with the unused result of a branch or loop.
  Status check_all_run(const Array<Access>& accesses) const {
    const std::vector<bool> is_run = LoweredInputs().nodes_run(graph_);
    for (const Access& access : accesses) {
      if (access.writes && !is_run[access.node.id()])
        return refuse(access.node, "only a result that nothing reads depends on this write, so it may never run");
    }
    return {};
  }

  Status check_order(const Array<Access>& accesses) const {
    bool has_write = false;
    for (std::size_t place = 0; place < accesses.size(); ++place) {
      const Access& later = accesses[place];
      has_write = has_write || later.writes;
      const Reach before = has_write ? ancestors_of({later.node}) : Reach();
      for (std::size_t index = 0; has_write && index < place; ++index) {
        const Access& earlier = accesses[index];
        if ((!earlier.writes && !later.writes) || exclude_each_other(earlier.sides, later.sides)) continue;
        for (const NodeRef& node : readers_of(earlier)) {
          if (node && before.has(node.id())) continue;
          return refuse(later.node, "nothing settles whether this ", later.node.op(), " runs before or after ",
                        node ? in_quotes(node.name()) : "an output is fetched", "; add a control dependency");
        }
      }
    }
    return {};
  }

  // The value takes the way that the handle took. Where that skips a write, the old value goes on.
  Status give_value(const Access& access, Thread& thread) const {
    const NodeRef& node = access.node;
    const MutableGraph body = graph_of(node);
    TensorRef value = thread.value;
    std::vector<TensorRef> skipped;
    for (const TensorRef& side : access.sides) {
      const NodeRef fork = body.add(concat(node.name(), "/Switch"), "Switch", {value, side.node().input(1)});
      value = fork.output(side.port());
      skipped.push_back(fork.output(1 - side.port()));
    }
    if (!access.callees.empty()) {
      value = pass_to_functions(access, value);
    } else {
      if (const TensorRef handle = node.input(access.slot); !handle.node().is_argument())
        node.add_control(body.control_for(handle));
      const bool is_given = access.writes ? become_new_value(node, value)
                                          : !takes_handle(node.set_input(access.slot, value), access.slot) ||
                                                read_values(body, node, {&variable_});
      if (!is_given) return needs_variable(node);
      value = node.output();
    }
    if (!access.writes) return {};
    for (; !skipped.empty(); skipped.pop_back())
      value = body.add(concat(node.name(), "/Merge"), "Merge", {value, skipped.back()}).output();
    thread.value = value;
    thread.writes.push_back(node);
    return {};
  }

  // Gives the new output, if it has one.
  TensorRef pass_to_functions(const Access& access, const TensorRef& value) const {
    const NodeRef& node = access.node;
    const bool is_loop = node.op() == "While";
    const std::int32_t port = node.output_count();
    const auto add_dtype = [&](std::string_view key) {
      std::vector<DType> dtypes = dtypes_attr(node, key);
      dtypes.push_back(variable_.declared.dtype);
      node.set_attr(key, AttrValue::list(dtypes));
    };
    redirect_calls(node, bound_calls(node), access.callees);
    add_dtype(is_loop ? "T" : "Tin");
    std::vector<TensorRef> inputs = node.inputs();
    inputs.push_back(value);
    node.set_inputs(inputs);
    if (!is_loop && !access.writes) return {};
    if (!is_loop) add_dtype("Tout");
    for (const std::string_view key : {"output_shapes", "_output_shapes"}) {
      std::vector<Shape> shapes = shapes_attr(node, key);
      shapes.push_back(variable_.declared.shape);
      if (shapes.size() > 1) node.set_attr(key, AttrValue::list(shapes));
    }
    return node.output(port);
  }

  MutableGraph graph_;
  Inliner& inliner_;
  const FrozenVariable& variable_;
  NodeRef saved_;  // Reads the input's default.
};

}  // namespace tfgraph_lite::detail
