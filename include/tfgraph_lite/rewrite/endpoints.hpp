#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/infer/infer.hpp"
#include "tfgraph_lite/model/frames.hpp"

// The tensors at which a person has a graph start and end.
namespace tfgraph_lite::detail {

/// Whether a node has this port, or may have as far as its op is unknown.
inline bool has_port(const Model& model, const Edge& tensor) {
  return model.ops().find(tensor.node.op()) == nullptr || tensor.port < model.ops().output_count(tensor.node);
}

/// The tensor that a person named. Unless it must be a tensor, a node with no outputs will do.
inline Result<Edge> find_tensor_or_node(const Model& model, std::string_view name, bool must_be_tensor) {
  const InputName parts = model.graph().find(name) ? InputName{name, 0, {}} : parse_input(name);
  const Node node = model.graph().find(parts.node);
  const Result<Edge> named = node ? Edge{node, parts.port, 0, {}} : model.tensor_named(name);
  if (!named) return named.error();
  const Edge& tensor = *named;
  if (!must_be_tensor && tensor.port <= 0) return tensor;
  if (!tensor.is_control() && has_port(model, tensor)) return tensor;
  const std::int32_t count = model.ops().output_count(tensor.node);
  return with_path(make_error(Errc::not_found, "there is no tensor ", in_quotes(name), "; that node has ", count,
                              count == 1 ? " output" : " outputs"),
                   model.path());
}

/// TensorFlow can neither feed nor fetch what is computed in each round of a loop.
inline Status check_outside_loops(const Frames& frames, const Node& node, std::string_view role) {
  if (!frames.is_in_loop(node.id())) return {};
  return with_node(make_error(Errc::unsupported, "it is inside the loop ", in_quotes(frames.loop_of(node.id())),
                              ", so it cannot be ", role, "; name a tensor before the loop, or one of its Exit nodes"),
                   node.name());
}

/// The type for a Placeholder in a tensor's place. Where its op does not tell the dtype, a node that computes with it
/// may.
inline Result<TensorType> type_at_cut(const Model& model, const Inference& inferred, const Edge& tensor,
                                      std::string_view name) {
  TensorType type = inferred.type_of(tensor);
  for (const Edge& use : tensor.node.consumers(tensor.port)) {
    if (type.dtype != DType::invalid) break;
    if (op_traits(use.node.op()).changes_resource()) continue;
    const Result<std::vector<DType>> wanted = model.ops().input_dtypes(use.node.view());
    if (wanted && use.slot < wanted->size()) type.dtype = (*wanted)[use.slot];
  }
  type.dtype = base_dtype(type.dtype);
  if (type.dtype != DType::invalid) return type;
  return make_error(Errc::unsupported, "cannot cut at ", in_quotes(name), ", whose dtype is unknown; declare the op ",
                    in_quotes(tensor.node.op()));
}

}  // namespace tfgraph_lite::detail
