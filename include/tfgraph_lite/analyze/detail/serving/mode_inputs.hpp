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
/// `floor(keep + noise)` or `noise >= rate`.
class ModeInputs {
 public:
  /// `order` is topological.
  ModeInputs(const Inference& inference, const Roles& roles, const std::vector<NodeId>& order)
      : inference_(inference), roles_(roles), origins_(inference.graph().id_count()), kinds_(origins_.size()) {
    for (const NodeId id : order) {
      const Node node = inference.graph().node(id);
      origins_[id] = origin_of(node);
      note_use(node);
    }
  }

  std::optional<ModeInputKind> kind_of(NodeId placeholder) const { return kinds_[placeholder]; }

 private:
  struct Origin {
    NodeId placeholder = kNoNode;
    bool is_flipped = false;  // It is one minus the placeholder.
    bool is_noise = false;
  };

  Origin input_of(const Node& node, std::size_t slot) const {
    const Edge input = node.input(slot);
    return input.node && !input.is_control() ? origins_[input.node.id()] : Origin();
  }

  Origin origin_of(const Node& node) const {
    const std::string_view op = node.op();
    const OpRoles& roles = roles_[node];
    if (roles.traits.is_placeholder)
      return {inference_.type_of({node, 0, 0, {}}).shape.rank() <= 0 ? node.id() : kNoNode};
    if (roles.is_noise) return {kNoNode, false, true};
    if (roles.keeps_flag) return input_of(node, 0);
    const Origin left = input_of(node, 0), right = input_of(node, 1);
    if (op == "Sub" && is_float_one(inference_, node.input(0))) return {right.placeholder, !right.is_flipped};
    if (op == "LogicalAnd") return left.placeholder != kNoNode ? left : right;
    // Noise is scaled and shifted to its range.
    return {kNoNode, false, left.is_noise && right.placeholder == kNoNode && is_among(op, "Mul Add AddV2")};
  }

  void note_use(const Node& node) {
    const std::string_view op = node.op();
    if (roles_[node].chooses) {
      const NodeId flag = input_of(node, roles_[node].is_switch ? 1 : 0).placeholder;
      if (flag != kNoNode) kinds_[flag] = ModeInputKind::training_flag;
    }
    const Origin left = input_of(node, 0), right = input_of(node, 1);
    const Origin& scalar = left.is_noise ? right : left;
    if (scalar.placeholder == kNoNode || left.is_noise == right.is_noise) return;
    const bool is_above = is_among(op, "Greater GreaterEqual");
    if (!is_above && !is_among(op, "Add AddV2 Less LessEqual")) return;
    const bool is_rate = !is_among(op, "Add AddV2") && is_above == left.is_noise;
    kinds_[scalar.placeholder] =
        is_rate != scalar.is_flipped ? ModeInputKind::dropout_rate : ModeInputKind::keep_probability;
  }

  const Inference& inference_;
  const Roles& roles_;
  Array<Origin> origins_;  // By node, as is the next.
  Array<std::optional<ModeInputKind>> kinds_;
};

}  // namespace tfgraph_lite::detail::serving
