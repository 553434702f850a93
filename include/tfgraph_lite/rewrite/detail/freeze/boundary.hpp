#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tfgraph_lite/analyze/detail/new_shapes.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/captures.hpp"

namespace tfgraph_lite::detail {

inline std::uint64_t tensor_key(NodeId node, std::int32_t port) {
  return pair_key(node, static_cast<std::uint32_t>(port));
}

/// The tensors by which a frozen graph is fed and read.
struct Boundary {
  struct End {
    std::string key;  ///< Empty for an input that goes by its node's name.
    TensorRef tensor;
    TensorType type;
    std::string named = {};               ///< What the user called it, if at all.
    bool is_shaped = false;               ///< Its shape was asked for.
    std::optional<Shape> ruled_out = {};  ///< The declared shape, if it rules that one out.
  };

  struct Fixed {
    std::string name;
    NodeRef node;  ///< The variable, or the new Const.
    Tensor value;
    bool is_needed = false;  ///< By the outputs, before any branch is dropped.
  };

  Captures captures;
  bool has_keys = false;  ///< Those of a signature or a function.
  std::vector<End> inputs = {}, outputs = {};
  std::vector<NodeRef> roots = {};  ///< The inputs' nodes, then the outputs'.
  std::vector<Fixed> fixed = {};
  std::vector<std::string> left_behind = {};  ///< The inputs that were named, and that a cut made needless.
  Table<TensorRef> cuts = {};                 ///< By `tensor_key`, the new Placeholder or Const that readers get.

  /// False if the graph is not cut there. What stands in for a node's first output serves for its control edges too.
  TensorRef cut_at(NodeId node, std::int32_t port) const {
    const TensorRef* fresh = cuts.find(tensor_key(node, port == kControlPort ? 0 : port));
    return fresh != nullptr ? *fresh : TensorRef();
  }

  /// The outputs that are no tensors, and so are run only for what they do.
  std::vector<NodeRef> targets() const {
    std::vector<NodeRef> nodes;
    for (const End& output : outputs) {
      if (output.tensor.port() == kControlPort) nodes.push_back(output.tensor.node());
    }
    return nodes;
  }

  /// Whether an input may now have a shape that the model ruled out, so that the shapes it records no longer hold.
  bool widens_shapes() const {
    return std::any_of(inputs.begin(), inputs.end(), [](const End& input) { return input.ruled_out.has_value(); });
  }
};

}  // namespace tfgraph_lite::detail
