#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tfgraph_lite/base/hosted/warnings.hpp"
#include "tfgraph_lite/rewrite/draft.hpp"
#include "tfgraph_lite/weights/checkpoint.hpp"

namespace tfgraph_lite {

/// A tensor that the frozen graph is fed.
struct FreezeInput {
  /// A signature's input key, a node or a tensor. The graph is cut at one that is not an input already.
  std::string name;
  /// By default, what the model declares or what is inferred. See `FreezeOptions::forces_shapes` for one against that.
  std::optional<Shape> shape{};
};

struct FreezeOptions {
  /// The signature to freeze. By default it is `serving_default`, or the only one.
  std::string signature;
  /// Nodes or tensors to freeze instead of a signature, or besides one that is named. They keep their names.
  /// Here, in `inputs` and in `values`, a node inside a call has the name that freezing gives it.
  std::vector<std::string> outputs;
  /// Where the variables' values are. By default, the checkpoint that was saved with the model.
  std::optional<Checkpoint> checkpoint;
  std::vector<FreezeInput> inputs{};
  /// Values to fix, by the name of an input, a tensor or a variable, or by a variable's checkpoint key. Each is JSON,
  /// such as `false` or `[1, 2]`, and is converted to the tensor's dtype if it fits. The branches that a fixed value
  /// rules out are removed.
  std::map<std::string, std::string> values{};
  /// One of `saved_functions` to freeze instead of a signature, and which of its traces, if it has several.
  std::string function{};
  std::optional<std::size_t> trace{};
  /// Takes a variable's `ExponentialMovingAverage` shadow where the checkpoint has one.
  bool uses_moving_averages = false;
  /// Takes an input size or rank that the model rules out even where the graph may have been built for the old one.
  /// The results may then be wrong.
  bool forces_shapes = false;
  /// Makes an input and an output of each variable that the outputs read and write, as a stateful RNN does its state.
  bool carries_state = false;
};

/// A variable that the caller carries from one run to the next.
struct CarriedState {
  std::string name;
  /// Tensors. Feed `input` what `output` was in the last run; where it is not fed, it has the saved value.
  std::string input, output;
};

/// A self-contained GraphDef, and how to run it.
struct Frozen {
  /// Large variables are read from the checkpoint, and their checksums verified, only when this is written.
  Draft draft;
  /// From a signature's key to a tensor, such as `image:0`. A sparse tensor has the keys `key/indices`, `key/values`
  /// and `key/dense_shape`, and another composite one `key/0`, `key/1` and so on.
  std::map<std::string, std::string> inputs{}, outputs{};
  /// Nodes to run once before any output, which fill tables and start iterators.
  std::vector<std::string> initializers{};
  /// From a tensor to the path of the file to feed it, in every run.
  std::map<std::string, std::string> assets{};
  /// How many variables of the graph became constants.
  std::size_t variable_count = 0;
  /// What a person should know, in words that may quote the model.
  Warnings warnings{};
  /// Sorted by name. Their tensors are not among `inputs` and `outputs`.
  std::vector<CarriedState> state{};
  /// The key that `to_saved_model` gives the signature: that of the one which was frozen, if any was.
  std::string signature = "serving_default";
};

}  // namespace tfgraph_lite
