#pragma once

#include <string_view>
#include <vector>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/infer/infer.hpp"
#include "tfgraph_lite/model/detail/frames.hpp"
#include "tfgraph_lite/model/detail/selection.hpp"

namespace tfgraph_lite::detail {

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
