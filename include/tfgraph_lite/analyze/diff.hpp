#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/model/model.hpp"
#include "tfgraph_lite/weights/checkpoint.hpp"

namespace tfgraph_lite {

/// What a `Difference` is. Added means that only the second model has it.
enum class DifferenceKind : std::uint8_t {
  signature_added,
  signature_removed,
  input_added,  ///< Of a signature or, where a model has none, of the graph. So are the next five.
  input_removed,
  input_changed,  ///< Its dtype or shape, or the tensor that a signature means by it.
  output_added,
  output_removed,
  output_changed,
  scope_renamed,  ///< Several nodes have another start to their names. It stands for all of them.
  node_added,
  node_removed,
  node_renamed,
  node_rewired,
  op_changed,
  attr_changed,  ///< Or its device.
  function_added,
  function_removed,
  function_renamed,
  function_changed,  ///< Its arguments, results or attrs. Its nodes have differences of their own.
  weight_added,      ///< A checkpoint's variable, as is the next.
  weight_removed,
  weight_changed,     ///< A constant's or a variable's values, dtype or shape.
  signature_changed,  ///< Its method, its default values, or what kind of composite a tensor is.
  meta_graph_added,   ///< Its name is its tags.
  meta_graph_removed,
  meta_graph_changed,  ///< Its name is the part: `tags`, `saver`, `versions`, `gradients`, `op MyOp` and so on.
  collection_added,
  collection_removed,
  collection_changed,
  asset_added,  ///< An entry of the meta graph's list, or a file such as `assets/words.txt`.
  asset_removed,
  asset_changed,
  object_added,  ///< One of the Python objects that TensorFlow 2 saved, such as `root.encoder.kernel`.
  object_removed,
  object_changed,
};

/// The enumerator's own name.
constexpr std::string_view difference_kind_name(DifferenceKind kind) {
  constexpr std::string_view kNames[] = {
      "signature_added",    "signature_removed", "input_added",        "input_removed",      "input_changed",
      "output_added",       "output_removed",    "output_changed",     "scope_renamed",      "node_added",
      "node_removed",       "node_renamed",      "node_rewired",       "op_changed",         "attr_changed",
      "function_added",     "function_removed",  "function_renamed",   "function_changed",   "weight_added",
      "weight_removed",     "weight_changed",    "signature_changed",  "meta_graph_added",   "meta_graph_removed",
      "meta_graph_changed", "collection_added",  "collection_removed", "collection_changed", "asset_added",
      "asset_removed",      "asset_changed",     "object_added",       "object_removed",     "object_changed"};
  return kNames[static_cast<std::size_t>(kind)];
}

/// How far the numbers of a weight have moved. Both distances are infinite if a NaN or an infinity came or went.
struct ValueChange {
  std::uint64_t changed = 0;  ///< The number of values whose bits differ.
  double max_absolute = 0;
  double max_relative = 0;  ///< Each distance over the larger magnitude of the two, so at most 2.
};

/// One difference. All of its text may come from the models, so print it through `printable`.
struct Difference {
  DifferenceKind kind = DifferenceKind::node_added;
  std::string name;                   ///< As the first model has it, unless only the second does.
  std::string new_name;               ///< The second model's name for it, where that is another.
  std::string function;               ///< The function that a node is in, or empty.
  std::string message;                ///< The particulars, such as `padding: "SAME" -> "VALID"`.
  std::optional<ValueChange> values;  ///< For numbers of the same dtype and shape.
};

struct DiffOptions {
  /// Leaves out the files of a SavedModel's folder: its assets, `assets.extra` and `keras_metadata.pb`.
  bool skips_files = false;
};

/// What differs between two models: nothing, if they differ only in order, encoding, stripped defaults, recorded shapes
/// and the numbers that an export makes up. Every meta graph counts, unless one was picked by `LoadOptions::tags`.
/// Time follows their size, and no weight or file is held whole.
Result<std::vector<Difference>> diff(const Model& first, const Model& second, const DiffOptions& options = {});
/// The same for two checkpoints, such as `open_checkpoint` gives for each model. Variables are paired by key.
Result<std::vector<Difference>> diff(const Checkpoint& first, const Checkpoint& second);

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/analyze/detail/diff.ipp"
#endif
