#pragma once

#include <string_view>

#include "tfgraph_lite/analyze/detail/op_lists.hpp"
#include "tfgraph_lite/model/detail/node_kinds.hpp"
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

}  // namespace tfgraph_lite::detail::serving
