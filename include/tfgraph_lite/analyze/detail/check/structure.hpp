#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/detail/check/attrs.hpp"
#include "tfgraph_lite/analyze/detail/check/calls.hpp"
#include "tfgraph_lite/analyze/detail/check/problem_list.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/graph/hosted/owned.hpp"
#include "tfgraph_lite/model/detail/frames.hpp"
#include "tfgraph_lite/model/detail/results.hpp"
#include "tfgraph_lite/model/model.hpp"
#include "tfgraph_lite/view/detail/conventions.hpp"

namespace tfgraph_lite::detail {

/// TensorFlow's rule: letters, digits and `._/-`, starting with a letter, digit or dot. `>` starts the name afresh.
inline bool is_legal_node_name(std::string_view name) {
  bool is_start = true;
  for (const char c : name) {
    const bool is_plain = is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '.';
    if (!is_plain && (is_start || (c != '_' && c != '/' && c != '-' && c != '>'))) return false;
    is_start = c == '>';
  }
  return !is_start;
}

/// Checks all of a graph or a function's body that needs no shapes.
class StructureCheck {
 public:
  StructureCheck(const Model& model, const Graph& graph, CallCheck& calls, const ProblemList& list)
      : model_(model), graph_(graph), calls_(calls), list_(list) {}

  /// Each is false if the nodes declare more outputs than the limit.
  bool check_graph() { return find_dtypes() && check_nodes(); }

  bool check_function(const FunctionView& function) {
    is_function_ = true;
    if (!find_dtypes()) return false;
    for (const ArgumentView& argument : function.inputs()) add_outputs({argument.dtype()}, 1);
    const std::vector<Edge> results = results_of(function, model_.ops(), graph_);
    const Edge* result = results.data();
    for (const ArgumentView& output : function.outputs()) {
      const std::string what = "output " + in_quotes(output.name());
      if (result->node || !result->unresolved.empty()) {
        check_source({}, what, *result, output.dtype());
      } else {
        list_.add(ProblemKind::missing_input, {}, "nothing is returned for ", what);
      }
      ++result;
    }
    for (const ReturnView& control : unique_entries(function.control_returns())) {
      if (graph_.find(control.source())) continue;
      list_.add(ProblemKind::missing_input, {}, "the control output ", in_quotes(control.source()), " names no node");
    }
    return check_nodes();
  }

 private:
  void add_outputs(const std::vector<DType>& dtypes, std::int64_t count) {
    output_counts_.push_back(count);
    dtypes_.insert(dtypes_.end(), dtypes.begin(), dtypes.end());
    first_output_.push_back(dtypes_.size());
  }

  bool find_dtypes() {
    for (const Node& node : graph_.nodes()) {
      const std::vector<DType> dtypes = model_.ops().output_dtypes(node);
      add_outputs(dtypes, count_outputs(node, dtypes));
      if (dtypes_.size() > model_.limits().max_tensors) return false;
    }
    return true;
  }

  bool check_nodes() {
    std::vector<NodeId> place(graph_.id_count());
    NodeId next = 0;
    for (const NodeId id : topological_order(graph_)) place[id] = next++;
    const std::size_t problems_before = list_.problems.size();
    for (const Node& node : graph_.nodes()) {
      note_progress(node.id());
      const NodeView view = node.view();
      check_name(node);
      check_op(view);
      check_inputs(node, view);
      check_order(node, place);
      if (is_function_) continue;
      check_placement(view);
      check_recorded_shapes(node, view);
    }
    if (list_.problems.size() == problems_before) check_frames();  // A broken edge would be blamed many times over.
    return true;
  }

  void check_order(const Node& node, const std::vector<NodeId>& place) const {
    bool is_entered = false;
    bool is_loop = false;
    for (const Edge& input : node.inputs()) {
      const bool is_back = input.node && !input.is_control() && is_back_edge(input.node, node);
      is_loop = is_loop || is_back;
      is_entered = is_entered || (!is_back && !input.is_control());
      if (!input.node || place[input.node.id()] < place[node.id()] || is_back) continue;
      list_.add(ProblemKind::cycle, node.name(), "it depends on itself, through its input ",
                in_quotes(input.node.name()));
    }
    if (is_loop && !is_entered) list_.add(ProblemKind::cycle, node.name(), "it starts a loop that nothing enters");
  }

  void check_frames() const {
    const auto place = [](std::string_view loop) {
      return loop.empty() ? "outside any loop" : "the loop " + in_quotes(loop);
    };
    const Frames frames(graph_);
    if (frames.is_empty()) return;
    for (const Node& node : graph_.nodes()) {
      const NodeId loop = frames.loop_before(node.id());
      const std::string_view one = frames.name_of(loop);
      std::string_view other = one;
      for (const Edge& input : node.inputs()) {
        if (input.node && other == one) other = frames.name_of(frames.loop_of(input.node.id()));
      }
      if (other != one) {
        list_.add(ProblemKind::mixed_frames, node.name(), "it has inputs from ", place(one), " and from ",
                  place(other));
      } else if (loop == Frames::kNoLoop && node.inputs().size() != 0 && op_traits(node.op()).flow == FlowRole::exit) {
        list_.add(ProblemKind::mixed_frames, node.name(), "it leaves a loop, but is in none");
      }
    }
  }

  Span<const DType> dtypes_of(NodeId id) const {
    return {dtypes_.data() + first_output_[id], first_output_[id + 1] - first_output_[id]};
  }

  // The number of a node's outputs, or -1. Where a list is too long or its length is not stated, `dtypes_` has a guess.
  std::int64_t count_outputs(const Node& node, Span<const DType> dtypes) const {
    const OpDef* op = model_.ops().find(node.op());
    if (op == nullptr) return -1;
    const auto count = static_cast<std::int64_t>(dtypes.size());
    if (any_of(dtypes, [](DType dtype) { return dtype != DType::invalid; })) return count;
    if (op->outputs.size() != 1) return count == 0 ? 0 : -1;
    const ArgumentDef& only = op->outputs[0];
    if (only.number_attr.empty()) return only.is_list() && count != 0 ? -1 : count;
    return node.view().attr(only.number_attr).as_int().value_or(-1);
  }

  void check_name(const Node& node) const {
    if (graph_.find(node.name()) != node)
      list_.add(ProblemKind::duplicate_name, node.name(), "an earlier node has this name");
    if (is_function_ || is_legal_node_name(node.name())) return;
    list_.add(ProblemKind::illegal_name, node.name(),
              node.name().empty() ? concat("node number ", node.id(), " has no name")
                                  : "a name must start with a letter, digit or dot, and go on with those or _ / -");
  }

  void check_op(const NodeView& node) const {
    const OpDef* op = model_.ops().find(node.op());
    if (op == nullptr) {
      return list_.add(ProblemKind::unknown_op, node.name(),
                       node.op().empty() ? "it has no op" : "the op " + in_quotes(node.op()) + " is not known");
    }
    // Like TensorFlow, which looks an op up only when its function runs, trust the file's own list inside one.
    if (!is_function_ && model_.ops().origin(node.op()) == OpOrigin::op_list) {
      list_.add(ProblemKind::unknown_op, node.name(), in_quotes(node.op()),
                " is a custom op: the file describes it, but TensorFlow needs its library");
    }
    if (!is_function_ && op->removed_in != 0 && model_.versions().producer >= op->removed_in) {
      list_.add(ProblemKind::unknown_op, node.name(), in_quotes(node.op()), " was removed in GraphDef version ",
                op->removed_in);
    }
    check_attrs(node, *op, list_, is_function_);
  }

  void check_inputs(const Node& node, const NodeView& view) const {
    const Result<std::vector<DType>> expected = model_.ops().input_dtypes(view);
    std::size_t data_count = 0;
    bool is_out_of_order = false;
    for (const Edge& input : node.inputs()) {
      const bool is_expected = expected && !input.is_control() && data_count < expected->size();
      check_source(node.name(), concat("input ", input.slot), input,
                   is_expected ? (*expected)[data_count] : DType::invalid);
      is_out_of_order |= !input.is_control() && data_count++ != input.slot;
    }
    if (is_out_of_order)
      list_.add(ProblemKind::control_before_data, node.name(), "control inputs must come after data inputs");
    for (const std::string_view text : view.inputs()) {
      if (is_function_ || !starts_with(text, "^") || !contains(text, ":") || !graph_.find_tensor(text).node) continue;
      list_.add(ProblemKind::missing_port, node.name(), "the control input ", in_quotes(text), " cannot have a port");
    }
    const OpDef* op = model_.ops().find(node.op());
    if (op == nullptr) return;
    const Span<const DType> inputs = expected ? Span<const DType>(*expected) : Span<const DType>();
    const Span<const DType> outputs = dtypes_of(node.id());
    const bool are_outputs_known = output_counts_[node.id()] == static_cast<std::int64_t>(outputs.size());
    calls_.check(node, *op, expected ? &inputs : nullptr, are_outputs_known ? &outputs : nullptr, list_);
    if (is_function_ && has_whole_list_input(view)) return;
    if (!expected) return check_long_list(view, *op);
    if (expected->size() == data_count) return;
    list_.add(ProblemKind::input_count, node.name(), in_quotes(node.op()), " takes ", expected->size(),
              expected->size() == 1 ? " input" : " inputs", ", not ", data_count);
  }

  // An attr can ask for more inputs than `OpSet` will list.
  void check_long_list(const NodeView& node, const OpDef& op) const {
    if (builtin_op(op.name) != &op) return;
    for (const ArgumentDef& input : op.inputs) {
      const std::int64_t wanted = input.number_attr.empty() ? 0 : node.attr(input.number_attr).as_int().value_or(0);
      if (wanted <= static_cast<std::int64_t>(node.inputs().size())) continue;
      return list_.add(ProblemKind::input_count, node.name(), "attr ", in_quotes(input.number_attr), " asks for ",
                       wanted, " inputs, but there are ", node.inputs().size());
    }
  }

  // In a function, `node:argument` with no index stands for all of that argument's tensors.
  static bool has_whole_list_input(const NodeView& node) {
    return any_of(node.inputs(), [](std::string_view text) {
      return !parse_function_input(text).argument.empty() && parse_input(text).node == text;
    });
  }

  void check_source(std::string_view consumer, const std::string& what, const Edge& source, DType expected) const {
    if (!source.node)
      return list_.add(ProblemKind::missing_input, consumer, what, ", ", in_quotes(source.unresolved),
                       ", names no node");
    const std::int64_t count = output_counts_[source.node.id()];
    if (source.is_control() || count < 0 || (source.node.is_argument() && source.port != 0)) return;
    if (source.port < 0 || source.port >= count) {
      return list_.add(ProblemKind::missing_port, consumer, what, " names an output that ",
                       in_quotes(source.node.name()), " lacks; it has ", count);
    }
    const Span<const DType> dtypes = dtypes_of(source.node.id());
    const auto port = static_cast<std::size_t>(source.port);
    const DType actual = port < dtypes.size() ? dtypes[port] : DType::invalid;
    if (actual == DType::invalid || expected == DType::invalid || expected == actual || expected == base_dtype(actual))
      return;
    list_.add(ProblemKind::dtype_mismatch, consumer, what, " must be ", to_string(expected), ", but ",
              in_quotes(source.node.name()), " gives ", to_string(actual));
  }

  // The importer gives a colocated node the device of its group, and never reads its own.
  void check_placement(const NodeView& node) const {
    const AttrView attr = node.attr("_class");
    const Result<Repeated<std::string_view>> groups = attr.as_strings();
    if (!groups && attr.exists()) {
      list_.add(ProblemKind::bad_attr, node.name(), "attr '_class' must be of type list(string)");
    }
    bool is_colocated = false;
    for (const std::string_view group : groups ? *groups : Repeated<std::string_view>()) {
      if (!starts_with(group, kColocationPrefix)) continue;
      const std::string_view other = tail(group, kColocationPrefix.size());
      is_colocated = is_colocated || other != node.name();
      if (graph_.find(other)) continue;
      list_.add(ProblemKind::dangling_colocation, node.name(), "it is colocated with ", in_quotes(other),
                ", which is no node");
    }
    if (const std::string fault = is_colocated ? "" : device_fault(node.device()); !fault.empty()) {
      list_.add(ProblemKind::bad_device, node.name(), "its device ", fault);
    }
  }

  // The importer passes over surplus shapes, and an attr of another kind.
  void check_recorded_shapes(const Node& node, const NodeView& view) const {
    const AttrView attr = view.attr("_output_shapes");
    const Result<Repeated<ShapeView>> shapes = attr.as_shapes();
    const std::int64_t outputs = output_counts_[node.id()];
    if (!shapes || outputs <= 0 || list_length(attr) < 0) return;
    const auto count = static_cast<std::int64_t>(shapes->count());
    if (count < outputs) {
      list_.add(ProblemKind::stale_shape, node.name(), "attr '_output_shapes' has length ", count,
                ", but the node has ", outputs, outputs == 1 ? " output" : " outputs");
    } else if (const std::string fault = shapes_fault(attr, outputs); !fault.empty()) {
      list_.add(ProblemKind::stale_shape, node.name(), "attr '_output_shapes' ", fault);
    }
  }

  const Model& model_;
  Graph graph_;
  CallCheck& calls_;
  ProblemList list_;
  std::vector<DType> dtypes_;                    // Of every output, by node.
  std::vector<std::size_t> first_output_ = {0};  // By node, and one past the last.
  std::vector<std::int64_t> output_counts_;      // By node; negative where unknown.
  bool is_function_ = false;
};

}  // namespace tfgraph_lite::detail
