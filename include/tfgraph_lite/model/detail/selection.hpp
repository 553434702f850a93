#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/model/model.hpp"
#include "tfgraph_lite/model/objects.hpp"
#include "tfgraph_lite/view/detail/hosted/assets.hpp"

// Which outputs, inputs and cuts a user's words select. Every analysis and rewrite that takes such words asks here.
namespace tfgraph_lite::detail {

class Frames;

/// What a user said, whichever options carried it.
struct SelectionWords {
  struct Input {
    std::string name;  ///< An input's key, or else a tensor at which the graph is cut.
    std::optional<Shape> shape = {};
  };

  std::vector<std::string> signatures = {}, outputs = {};
  std::string function = {};
  std::optional<std::size_t> trace = {};
  std::vector<Input> inputs = {};
  /// Takes no signature and no outputs for an answer. Otherwise that stands for the default signature.
  bool may_mix = false;
};

/// An input or an output of what was selected.
struct SelectedTensor {
  std::string key;   ///< Empty for a cut. For a named output, the name as it was given.
  std::string name;  ///< As the user or the signature spells the tensor.
  /// It has no node if it is a trace's, or a signature's input that the graph lacks. An output's node may lack the
  /// port.
  Edge tensor;
  TensorType type = {};             ///< As its Placeholder, its signature or its trace declares it, if any does.
  std::optional<Shape> shape = {};  ///< The one that the user gave it.
  bool is_named = false;            ///< Whether it is among the words' outputs or inputs.
  bool is_argument = false;         ///< Whether it is a trace's input.

  const std::string& called() const { return key.empty() ? name : key; }
};

struct Selected {
  /// There are no outputs only if the words name none, and the model has neither signatures nor saved functions.
  std::vector<SelectedTensor> inputs, outputs;
  std::optional<Trace> trace;  ///< For a function. Its arguments are the first inputs, and its results the outputs.
  std::string signature;       ///< The key of the last one, if there is any.
};

/// By default it selects `serving_default`, or the only signature. Where that leaves a choice, the error lists it.
Result<Selected> select_tensors(const Model& model, const SelectionWords& words);

/// The tensor that a person named. Unless it must be a tensor, a node with no outputs will do.
Result<Edge> find_tensor_or_node(const Model& model, std::string_view name, bool must_be_tensor);

/// Whether a node has this port, or may have as far as its op is unknown.
bool has_port(const Model& model, const Edge& tensor);

/// TensorFlow can neither feed nor fetch what is computed in each round of a loop.
Status check_outside_loops(const Frames& frames, const Node& node, std::string_view role);

/// For each node, whether TensorFlow's loader feeds it: the saver's file name, and the assets' paths.
inline std::vector<bool> fed_by_loader(const Model& model) {
  std::vector<bool> is_fed(model.graph().node_count());
  const auto feed = [&](std::string_view tensor) {
    if (const Node node = model.graph().find_tensor(tensor).node) is_fed[node.id()] = true;
  };
  feed(model.meta_graph().saver().filename_tensor);
  for (const AssetView& asset : assets_of(model.meta_graph())) feed(asset.tensor());
  return is_fed;
}

/// For analyses, a model with the same library whose graph only calls the selected trace. Each Placeholder is called
/// after its key, and the last node is the call.
Result<Model> model_calling(const Model& model, const Selected& selected, std::string_view call_name);

}  // namespace tfgraph_lite::detail

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/model/detail/selection.ipp"
#endif
