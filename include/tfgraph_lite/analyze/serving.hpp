#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/summary.hpp"

namespace tfgraph_lite {

/// What an input does that only tells training from inference.
enum class ModeInputKind : std::uint8_t { training_flag, keep_probability, dropout_rate };

/// The enumerator's own name.
constexpr std::string_view mode_input_kind_name(ModeInputKind kind) {
  constexpr std::string_view kNames[] = {"training_flag", "keep_probability", "dropout_rate"};
  return kNames[static_cast<std::size_t>(kind)];
}

/// An input that picks a branch, or an input or a constant that steers a dropout.
struct ModeInput {
  std::string name;  ///< Of its node.
  ModeInputKind kind = ModeInputKind::training_flag;
  std::string value;  ///< What it is for inference, as JSON: `false`, `1.0` or `0.0`.
};

/// Guesses at how to run a graph that was saved for training. All lists are in stored order, unless said.
struct ServingHints {
  /// What the loss or the metrics read that does not depend on the labels: scores first, then classes. Empty unless
  /// the graph has gradients or a cross-entropy.
  std::vector<NamedTensor> outputs;
  /// The tensors that come out of a queue or an iterator and are used. Each can be fed instead.
  std::vector<NamedTensor> fed_inputs;
  /// The names of those among `fed_inputs` that `outputs` need.
  std::vector<std::string> cuts;
  /// Those that `outputs` need, or all if there are no outputs.
  std::vector<ModeInput> mode_inputs;
  /// The nodes that still draw uniform noise for `outputs` once `mode_inputs` are set, as a dropout that stays on does.
  std::vector<std::string> random_nodes;
};

/// Looks at the top level of a graph, given its inference, in linear time.
ServingHints suggest_serving(const Model& model, const Inference& inference);

/// What a signature takes from serialized tf.Examples: each feature's key, its type in one example, and the parser's
/// output by the name that `freeze` can cut at. A sparse feature has the keys `key/indices`, `key/values` and
/// `key/dense_shape`, and a ragged one `key/0` and `key/1`. Outputs that nothing reads are left out.
std::vector<NamedTensor> parsed_features(const Model& model, const SignatureView& signature);

/// The nodes of a GraphDef that fill its tables and start its iterators, and that no output runs. Other containers name
/// an init op instead, and have none.
std::vector<std::string> find_initializers(const Model& model);

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/analyze/detail/serving.ipp"
#endif
