#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "tfgraph_lite/infer/inference.hpp"
#include "tfgraph_lite/model/program.hpp"
#include "tfgraph_lite/view/tensor_values.hpp"

namespace tfgraph_lite {

/// Gives every tensor of the model's graph its dtype and shape, following calls and loops. What cannot be worked out
/// is unknown. It fails only where `options` names no tensor, or past `Limits::max_tensors`.
Result<Inference> infer(const Model& model, const InferOptions& options = {});

/// The same inside a library function. Its arguments have what is true of them in every call that the graph makes or,
/// if it makes none, what the function declares. `Inference::graph` is the body.
Result<Inference> infer_function(const Model& model, std::string_view name, const InferOptions& options = {});

/// The graph and then each of `model.functions()`, in one run. A function's arguments have what is true of them in
/// every call from any body. They have only what it declares if it may be run in a way that inference does not follow:
/// by a dataset, for a gradient, from Python or by recursion.
Result<std::vector<Inference>> infer_all(const Model& model, const InferOptions& options = {});

/// Whether the library has a shape rule for this op of TensorFlow's.
bool has_shape_rule(std::string_view op);

namespace detail {

/// Why TensorFlow's import, which believes every recorded shape, would refuse a graph.
struct RecordFaults {
  std::vector<ShapeMismatch> stale;       ///< The nodes whose `_output_shapes` contradict what it works out.
  std::vector<ShapeMismatch> mismatches;  ///< Those that cannot take their inputs, as these are recorded.
};
Result<RecordFaults> find_record_faults(const Model& model);

/// By body, the nodes that the import would refuse. A function has the arguments that it declares.
Result<std::vector<std::vector<ShapeMismatch>>> find_import_mismatches(const Model& model);

/// Infers a function anew for each call of it, where `infer_all` gives what its calls have in common.
class CallInference {
 public:
  CallInference(const Model& model, const InferOptions& options);
  CallInference(const CallInference&) = delete;
  CallInference& operator=(const CallInference&) = delete;
  ~CallInference();

  Result<Inference> of_graph();
  /// `call` is a bound one that `node`, of `caller`'s graph, makes. In a loop, what holds in every round.
  /// `Errc::not_found` if the library lacks the function, or it takes another number of arguments.
  Result<Inference> of_call(const Inference& caller, const Node& node, const Call& call);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace detail
}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/infer/detail/infer.ipp"
#endif
