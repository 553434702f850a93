#pragma once

#include <string>
#include <vector>

namespace tfgraph_lite {

struct PruneOptions {
  /// What to keep, with all that it needs: nodes or tensors, signatures by key, and the members of collections.
  std::vector<std::string> outputs, signatures, collections;
  /// Tensors at which to cut the graph. Each becomes a Placeholder of its inferred dtype and shape. That takes the
  /// node's name if the tensor is port 0 and no other port is needed, and is otherwise called `node_port`.
  std::vector<std::string> inputs;
  /// When pruning to a signature, keeps every VarHandleOp, as TensorFlow Hub expects.
  bool keep_variable_handles = true;
  /// Keeps the saver and the variables' initializers, without which a SavedModel cannot load its checkpoint.
  bool keep_saver = false;
  /// Keeps TensorFlow 2's object graph and its functions. This needs `keep_saver`, signatures as the only roots, and no
  /// `inputs`: after any other prune the object graph would describe another model.
  bool keep_object_graph = true;
  /// Takes outputs inside TensorFlow 1's loops, for a part of a graph that is to be looked at: TensorFlow imports the
  /// result, but cannot fetch those.
  bool allow_outputs_in_loops = false;
};

}  // namespace tfgraph_lite
