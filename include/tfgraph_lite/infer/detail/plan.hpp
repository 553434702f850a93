#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/infer/detail/rule_table.hpp"
#include "tfgraph_lite/infer/options.hpp"
#include "tfgraph_lite/model/detail/node_kinds.hpp"
#include "tfgraph_lite/model/model.hpp"

namespace tfgraph_lite::detail::inference {

/// What stays the same each time that a graph or a function's body is inferred.
struct Plan {
  struct Step {
    const Rule* rule = nullptr;
    ShapeRule custom_rule = nullptr;
    bool closes_loop = false;
    bool is_untrusted = false;  ///< See `kUntrustedOps`.
    /// Whether several nodes are of this kind, and any two of them that are given the same facts give the same.
    bool repeats = false;
  };

  OwnedGraph graph;
  std::shared_ptr<const NodeKinds> kinds;
  std::vector<NodeId> order;
  Array<Step> steps;                        ///< By kind.
  std::vector<std::uint32_t> positions;     ///< By node, its place in `order`.
  std::vector<std::uint32_t> first_tensor;  ///< By node, and one more. Tensors are numbered by node and then port.
  std::vector<DType> dtypes;                ///< By tensor.

  const Step& step_of(NodeId id) const { return steps[kinds->kind_of(id)]; }
  Index outputs_of(NodeId id) const { return first_tensor[id + 1] - first_tensor[id]; }

  /// The number of the tensor on an edge, or -1 if there is no such tensor.
  Index tensor_on(const Edge& edge) const {
    const bool exists = edge.node && edge.port >= 0 && edge.port < outputs_of(edge.node.id());
    return exists ? Index{first_tensor[edge.node.id()]} + edge.port : -1;
  }
};

inline Plan::Step step_for(const Model& model, const InferOptions& options, const Node& node) {
  static constexpr Rule kFunctionRule("", call_by_op);
  Plan::Step step;
  const auto custom = options.rules.find(node.op());
  if (custom != options.rules.end()) step.custom_rule = custom->second;
  step.rule = builtin_rule(node.op());
  step.is_untrusted = step.custom_rule == nullptr && !node.is_argument() && rule_table().is_untrusted(node.op());
  if (step.rule == nullptr && model.ops().origin(node.op()) == OpOrigin::function) step.rule = &kFunctionRule;
  step.closes_loop = closes_loop(node);
  return step;
}

/// Whether an attr gives a node more outputs than `Limits::max_ports`, so that a rule would be told too few.
inline bool has_too_many_ports(const Model& model, const Node& node) {
  const OpDef* op = builtin_op(node.op());
  if (op == nullptr) return false;
  std::int64_t room = model.limits().max_ports;
  for (const ArgumentDef& output : op->outputs) {
    const std::int64_t ports =
        output.number_attr.empty() ? 1 : node.view().attr(output.number_attr).as_int().value_or(0);
    if (ports > room) return true;
    room -= ports > 0 ? ports : 0;
  }
  return false;
}

/// Adds a node's dtypes to the plan, and a step if it is the first of its kind.
inline void plan_node(const Model& model, const InferOptions& options, const Node& node, Plan& plan) {
  const std::uint32_t place = plan.kinds->kind_of(node.id());
  const NodeKinds::Kind& kind = plan.kinds->kinds()[place];
  if (kind.first != node.id() && plan.steps[place].repeats) {
    for (std::uint32_t tensor = plan.first_tensor[kind.first]; tensor < plan.first_tensor[kind.first + 1]; ++tensor) {
      plan.dtypes.push_back(plan.dtypes[tensor]);
    }
    return;
  }
  const std::vector<DType> dtypes = node.is_argument() ? std::vector<DType>(1) : model.ops().output_dtypes(node);
  plan.dtypes.insert(plan.dtypes.end(), dtypes.begin(), dtypes.end());
  if (kind.first != node.id()) return;
  Plan::Step& step = plan.steps.emplace_back(step_for(model, options, node));
  // Where outputs cannot be counted, a node has as many as are read, and none has a dtype.
  const bool is_counted = dtypes.empty() || dtypes.back() != DType::invalid;
  step.repeats = kind.node_count > 1 && is_counted && step.custom_rule == nullptr;
  if (!is_counted && has_too_many_ports(model, node)) step.rule = nullptr;
}

/// Fills in the plan for its graph. False if that has more than `room` tensors.
inline bool make_plan(const Model& model, const InferOptions& options, std::int64_t room, Plan& plan) {
  plan.kinds = share_new<const NodeKinds>(plan.graph);
  plan.order = topological_order(plan.graph);
  plan.steps.reserve(plan.kinds->kinds().size());
  plan.dtypes.reserve(plan.order.size());
  plan.first_tensor.reserve(plan.order.size() + 1);
  plan.first_tensor.push_back(0);
  for (NodeId id = 0; id < plan.order.size(); ++id) {
    plan_node(model, options, plan.graph.node(id), plan);
    if (count(plan.dtypes) > room) return false;
    plan.first_tensor.push_back(static_cast<std::uint32_t>(plan.dtypes.size()));
  }
  plan.positions.resize(plan.order.size());
  for (std::uint32_t position = 0; position < plan.order.size(); ++position) {
    plan.positions[plan.order[position]] = position;
  }
  return true;
}

/// A library function, ready to be called.
struct Body {
  Plan plan;
  std::vector<Fact> declared;  ///< What the file says of each argument.
  std::vector<Index> returns;  ///< A tensor for each output, or -1.
};

inline Contents declared_contents(const ArgumentView& argument) {
  using Fields = pb::ResourceHandleProtoDtypeAndShape;
  Contents contents;
  for (const Cursor& held : repeated<Cursor>(message_of(argument), pb::OpDefArgDef::handle_data)) {
    const auto dtype = static_cast<DType>(held.varint(Fields::dtype));
    contents.types.push_back({dtype, to_shape(make_view<ShapeView>(held.message(Fields::shape)))});
  }
  return is_modest(contents) ? contents : Contents();
}

/// The dtype of each argument and, if they are trusted, the shapes recorded for it.
inline std::vector<Fact> declared_arguments(const FunctionView& function, bool trusts_records) {
  std::vector<Fact> arguments;
  for (const ArgumentView& argument : function.inputs()) {
    arguments.push_back({{argument.dtype(), {}}, {}, trusts_records ? declared_contents(argument) : Contents()});
  }
  if (!trusts_records) return arguments;
  const auto record = [&](std::uint64_t index, const Shape& shape) {
    if (index >= arguments.size()) return;
    Fact& argument = arguments[static_cast<std::size_t>(index)];
    // For a resource, some writers record the variable's shape here.
    if (argument.type.dtype != DType::resource) argument.type.shape = refined(argument.type.shape, shape);
  };
  for (const Cursor& entry : repeated<Cursor>(message_of(function), pb::FunctionDef::arg_attr)) {
    const AttrView shapes = find_attr(entry.message(MapEntry::value), pb::FunctionDefArgAttrs::attr, "_output_shapes");
    const std::vector<Shape> recorded = recorded_shapes(shapes);
    if (!recorded.empty()) record(entry.varint(MapEntry::key), recorded[0]);
  }
  std::uint64_t index = 0;
  for (const Shape& shape : recorded_shapes(function.attr("_input_shapes"))) record(index++, shape);
  for (Fact& argument : arguments) {
    const Shape& shape = argument.type.shape;
    if (shape.has_rank() && !is_complete(shape)) argument.doubt = Doubt::open;
  }
  return arguments;
}

}  // namespace tfgraph_lite::detail::inference
