#pragma once

#include <string_view>
#include <vector>

#include "tfgraph_lite/eval/tensor.hpp"
#include "tfgraph_lite/view/node.hpp"

namespace tfgraph_lite {

/// Whether `evaluate` has a kernel for this op, though that may not cover every dtype and case.
bool can_evaluate(std::string_view op);

/// Whether the floats that `evaluate` gives for this op may differ from TensorFlow's in their last places.
bool is_approximated(std::string_view op);

/// A node's outputs, given the values of its data inputs. Only its op and attrs are read, with the op's defaults.
/// It fails where TensorFlow would, with `Errc::unsupported` for what is not covered or has no one right answer, and
/// with `Errc::too_large` past `Limits::max_tensor_bytes`. An output of over 16 KiB is computed each time that it is
/// read, and that fails only if a source does.
Result<std::vector<Tensor>> evaluate(const NodeView& node, Span<const Tensor> inputs, const Limits& limits = {});

// These are TensorFlow's ops, with its broadcasting, evaluated in the same way. Arguments that do not fit give a tensor
// whose `status` is the error, and so does any use of that tensor.
Tensor add(const Tensor& a, const Tensor& b);
Tensor subtract(const Tensor& a, const Tensor& b);
Tensor multiply(const Tensor& a, const Tensor& b);
/// Integers are rounded towards zero.
Tensor divide(const Tensor& a, const Tensor& b);
/// Shares the values. One size may be `kUnknownSize`.
Tensor reshape(const Tensor& tensor, const Shape& shape);
Tensor cast(const Tensor& tensor, DType dtype);

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/eval/detail/evaluate.ipp"
#endif
