#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/serving.hpp"
#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/model/detail/node_kinds.hpp"
#include "tfgraph_lite/ops/detail/effects.hpp"
#include "tfgraph_lite/ops/traits.hpp"

namespace tfgraph_lite::detail::serving {

/// The parts that an op can play in a graph that was built for training.
struct OpRoles {
  explicit OpRoles(std::string_view op)
      : traits(op_traits(op)),
        takes_batch(detail::takes_batch(op)),
        gives_batch(is_among(op, "QueueEnqueue QueueEnqueueV2 QueueEnqueueMany QueueEnqueueManyV2 Stage")),
        reads_only_shape(detail::reads_only_shape(op)),
        fills(op == "Fill"),
        is_noise(is_among(op, "RandomUniform StatelessRandomUniform StatelessRandomUniformV2")),
        is_switch(is_among(op, "Switch RefSwitch")),
        chooses(is_switch || is_among(op, "If StatelessIf Select SelectV2")),
        keeps_flag((traits.passes_on && traits.flow != FlowRole::merge) || is_among(op, "Cast Squeeze LogicalNot")),
        is_cross_entropy(
            is_among(op, "SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits CTCLoss CTCLossV2")),
        is_loss_arithmetic(is_among(op,
                                    "Abs Add AddV2 Cast ClipByValue Exp GreaterEqual Log Log1p LogSoftmax Maximum "
                                    "Minimum Mul Neg Select SelectV2 Square Sub")) {}

  OpTraits traits;
  bool takes_batch, gives_batch, reads_only_shape, fills, is_noise, is_switch;
  bool chooses;     ///< By a predicate.
  bool keeps_flag;  ///< If its first input is a flag or a rate, so is its output.
  bool is_cross_entropy, is_loss_arithmetic;
};

using Roles = ByOp<OpRoles>;

inline bool is_float_one(const Inference& inference, const Edge& edge) {
  const std::optional<Tensor> value = inference.value_of(edge);
  if (!value || value->element_count() != 1) return false;
  const Result<std::vector<double>> numbers = value->values<double>();
  return numbers && numbers->front() == 1;
}

/// Finds the scalar placeholders that reach a predicate, or that are set against uniform noise as a dropout does:
/// `floor(keep + noise)` or `noise >= rate`. A constant counts there too, if the dropout also divides by it.
class ModeInputs {
 public:
  /// `order` is topological.
  ModeInputs(const Inference& inference, const Roles& roles, const std::vector<NodeId>& order)
      : inference_(inference), roles_(roles), origins_(inference.graph().id_count()), kinds_(origins_.size()) {
    for (const NodeId id : order) {
      const Node node = inference.graph().node(id);
      origins_[id] = origin_of(node);
      origins_[id].is_dead = is_dead(node);
      note_use(node);
    }
    for (Origin& origin : origins_) {
      const NodeId scalar = origin.set_against;
      if (scalar != kNoNode && inference.graph().node(scalar).op() == "Const" && !origins_[scalar].is_divisor) {
        kinds_[scalar].reset();
        origin.set_against = kNoNode;
      }
    }
  }

  std::optional<ModeInputKind> kind_of(NodeId placeholder) const { return kinds_[placeholder]; }

  /// Whether setting them all keeps a node from running, or its noise from mattering.
  bool is_turned_off(NodeId id) const { return origins_[id].is_dead || origins_[id].set_against != kNoNode; }
  /// Whether an input of a node that chooses is then false.
  bool is_false(const Node& node, std::size_t slot) const {
    const Origin flag = input_of(node, slot);
    return roles_[node].chooses && flag.placeholder != kNoNode && !flag.is_flipped;
  }

 private:
  struct Origin {
    NodeId placeholder = kNoNode;
    bool is_flipped = false;  // It is one minus the placeholder or the constant, or its negation.
    NodeId noise = kNoNode, constant = kNoNode;

    // These are of the node itself.
    NodeId set_against = kNoNode;  // For noise, the probability or the rate.
    bool is_divisor = false, is_dead = false;
  };

  Origin input_of(const Node& node, std::size_t slot) const {
    const Edge input = node.input(slot);
    const Origin whole = input.node && !input.is_control() ? origins_[input.node.id()] : Origin();
    return {whole.placeholder, whole.is_flipped, whole.noise, whole.constant};
  }

  // Whether it is in a branch that only training takes.
  bool is_dead(const Node& node) const {
    bool is_any = false, is_each = true;
    for (const Edge& input : node.inputs()) {
      if (!input.node || roles_[input.node].traits.flow == FlowRole::next_iteration) continue;
      const bool is_it = origins_[input.node.id()].is_dead ||
                         (input.port == 1 && roles_[input.node].is_switch && is_false(input.node, 1));
      is_any = is_any || is_it;
      is_each = is_each && is_it;
    }
    return is_any && (is_each || roles_[node].traits.flow != FlowRole::merge);
  }

  Origin origin_of(const Node& node) const {
    const std::string_view op = node.op();
    const OpRoles& roles = roles_[node];
    if (roles.traits.is_placeholder)
      return {inference_.type_of({node, 0, 0, {}}).shape.rank() <= 0 ? node.id() : kNoNode};
    if (roles.is_noise) return {kNoNode, false, node.id()};
    if (op == "Const" && inference_.type_of({node, 0, 0, {}}).shape.rank() == 0)
      return {kNoNode, false, kNoNode, node.id()};
    const Origin left = input_of(node, 0), right = input_of(node, 1);
    if (op == "LogicalNot") return {left.placeholder, !left.is_flipped};
    if (roles.keeps_flag) return left;
    if (op == "Sub" && is_float_one(inference_, node.input(0)))
      return {right.placeholder, !right.is_flipped, kNoNode, right.constant};
    if (op == "LogicalAnd") return left.placeholder != kNoNode ? left : right;
    // Noise is scaled and shifted to its range.
    return {kNoNode, false, right.placeholder == kNoNode && is_among(op, "Mul Add AddV2") ? left.noise : kNoNode};
  }

  void note_use(const Node& node) {
    const std::string_view op = node.op();
    if (roles_[node].chooses) {
      const NodeId flag = input_of(node, roles_[node].is_switch ? 1 : 0).placeholder;
      if (flag != kNoNode) kinds_[flag] = ModeInputKind::training_flag;
    }
    const Origin left = input_of(node, 0), right = input_of(node, 1);
    if (right.constant != kNoNode && is_among(op, "RealDiv Div DivNoNan")) origins_[right.constant].is_divisor = true;
    const bool starts_with_noise = left.noise != kNoNode;
    if (starts_with_noise == (right.noise != kNoNode)) return;
    const Origin& scalar = starts_with_noise ? right : left;
    const NodeId source = scalar.placeholder != kNoNode ? scalar.placeholder : scalar.constant;
    const bool is_sum = is_among(op, "Add AddV2");
    const bool is_floored = !node.consumers().empty() && node.consumers().front().node.op() == "Floor";
    if (source == kNoNode || (source == scalar.constant && (origins_[node.id()].is_dead || (is_sum && !is_floored))))
      return;
    const bool is_above = is_among(op, "Greater GreaterEqual");
    if (!is_above && !is_among(op, "Add AddV2 Less LessEqual")) return;
    const bool is_rate = !is_sum && is_above == starts_with_noise;
    origins_[starts_with_noise ? left.noise : right.noise].set_against = source;
    kinds_[source] = is_rate != scalar.is_flipped ? ModeInputKind::dropout_rate : ModeInputKind::keep_probability;
  }

  const Inference& inference_;
  const Roles& roles_;
  Array<Origin> origins_;  // By node, as is the next.
  Array<std::optional<ModeInputKind>> kinds_;
};

}  // namespace tfgraph_lite::detail::serving
