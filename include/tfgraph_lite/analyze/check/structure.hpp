#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/check/attrs.hpp"
#include "tfgraph_lite/analyze/check/problem_list.hpp"
#include "tfgraph_lite/graph/hosted/owned.hpp"
#include "tfgraph_lite/model/model.hpp"
#include "tfgraph_lite/view/conventions.hpp"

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
  StructureCheck(const Model& model, const Graph& graph, const ProblemList& list)
      : model_(model), graph_(graph), list_(list) {}

  /// Each is false if the nodes declare more outputs than the limit.
  bool check_graph() { return find_dtypes() && check_nodes(); }

  bool check_function(const FunctionView& function) {
    is_function_ = true;
    if (!find_dtypes()) return false;
    for (const ArgumentView& argument : function.inputs()) add_outputs({argument.dtype()});
    const PortCache ports(model_.ops());
    const std::vector<ReturnView> returns = unique_entries(function.returns());
    for (const ArgumentView& output : function.outputs()) {
      const auto is_earlier = [&](const ReturnView& other) { return other.key() < output.name(); };
      const auto found = std::partition_point(returns.begin(), returns.end(), is_earlier);
      const std::string what = "output " + in_quotes(output.name());
      if (found == returns.end() || found->key() != output.name()) {
        list_.add(ProblemKind::missing_input, {}, "nothing is returned for ", what);
      } else {
        check_source({}, what, graph_.find_tensor(found->source(), &ports), output.dtype());
      }
    }
    for (const ReturnView& control : unique_entries(function.control_returns())) {
      if (graph_.find(control.source())) continue;
      list_.add(ProblemKind::missing_input, {}, "the control output ", in_quotes(control.source()), " names no node");
    }
    return check_nodes();
  }

 private:
  void add_outputs(const std::vector<DType>& dtypes) {
    dtypes_.insert(dtypes_.end(), dtypes.begin(), dtypes.end());
    first_output_.push_back(dtypes_.size());
  }

  bool find_dtypes() {
    for (const Node& node : graph_.nodes()) {
      add_outputs(model_.ops().output_dtypes(node));
      if (dtypes_.size() > model_.limits().max_tensors) return false;
    }
    return true;
  }

  bool check_nodes() {
    std::vector<NodeId> place(graph_.id_count());
    NodeId next = 0;
    for (const NodeId id : topological_order(graph_)) place[id] = next++;
    for (const Node& node : graph_.nodes()) {
      const NodeView view = node.view();
      check_name(node);
      check_op(view);
      check_inputs(node, view);
      if (!is_function_) check_colocation(view);
      for (const Edge& input : node.inputs()) {
        if (!input.node || place[input.node.id()] < place[node.id()] || is_back_edge(input.node, node)) continue;
        list_.add(ProblemKind::cycle, node.name(), "it depends on itself, through its input ",
                  in_quotes(input.node.name()));
      }
    }
    return true;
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
    check_attrs(model_, node, *op, list_);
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
    if (!expected || expected->size() == data_count || (is_function_ && has_whole_list_input(view))) return;
    list_.add(ProblemKind::input_count, node.name(), in_quotes(node.op()), " takes ", expected->size(),
              expected->size() == 1 ? " input" : " inputs", ", not ", data_count);
  }

  // In a function, `node:argument` with no index stands for all of that argument's tensors.
  static bool has_whole_list_input(const NodeView& node) {
    const auto inputs = node.inputs();
    return std::any_of(inputs.begin(), inputs.end(), [](std::string_view text) {
      return !parse_function_input(text).argument.empty() && parse_input(text).node == text;
    });
  }

  void check_source(std::string_view consumer, const std::string& what, const Edge& source, DType expected) const {
    if (!source.node)
      return list_.add(ProblemKind::missing_input, consumer, what, ", ", in_quotes(source.unresolved),
                       ", names no node");
    if (source.is_control() || source.node.is_argument() ? source.port != 0
                                                         : model_.ops().find(source.node.op()) == nullptr)
      return;
    const std::size_t first = first_output_[source.node.id()];
    const std::size_t count = first_output_[source.node.id() + 1] - first;
    if (source.port < 0 || static_cast<std::size_t>(source.port) >= count) {
      return list_.add(ProblemKind::missing_port, consumer, what, " names an output that ",
                       in_quotes(source.node.name()), " lacks; it has ", count);
    }
    const DType actual = dtypes_[first + static_cast<std::size_t>(source.port)];
    if (actual == DType::invalid || expected == DType::invalid || expected == actual || expected == base_dtype(actual))
      return;
    list_.add(ProblemKind::dtype_mismatch, consumer, what, " must be ", to_string(expected), ", but ",
              in_quotes(source.node.name()), " gives ", to_string(actual));
  }

  void check_colocation(const NodeView& node) const {
    for (const std::string_view group : node.attr("_class").as_strings().value_or({})) {
      if (!starts_with(group, kColocationPrefix) || graph_.find(tail(group, kColocationPrefix.size()))) continue;
      list_.add(ProblemKind::dangling_colocation, node.name(), "it is colocated with ",
                in_quotes(tail(group, kColocationPrefix.size())), ", which is no node");
    }
  }

  const Model& model_;
  Graph graph_;
  ProblemList list_;
  std::vector<DType> dtypes_;                    // Of every output, by node.
  std::vector<std::size_t> first_output_ = {0};  // By node, and one past the last.
  bool is_function_ = false;
};

}  // namespace tfgraph_lite::detail
