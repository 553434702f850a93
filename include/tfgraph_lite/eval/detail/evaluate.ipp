#pragma once

#include <utility>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/eval/detail/arguments.hpp"
#include "tfgraph_lite/eval/detail/kernels/array.hpp"
#include "tfgraph_lite/eval/detail/kernels/elementwise.hpp"
#include "tfgraph_lite/eval/detail/kernels/matrix.hpp"
#include "tfgraph_lite/eval/detail/kernels/reduction.hpp"
#include "tfgraph_lite/eval/detail/kernels/sequence.hpp"
#include "tfgraph_lite/eval/detail/kernels/shape.hpp"
#include "tfgraph_lite/eval/detail/kernels/slicing.hpp"
#include "tfgraph_lite/eval/detail/kernels/string.hpp"
#include "tfgraph_lite/eval/evaluate.hpp"
#include "tfgraph_lite/ops/builtin.hpp"

namespace tfgraph_lite {
namespace detail::eval {

inline constexpr Span<const Kernel> kKernelFamilies[] = {
    kArrayKernels,    kElementwiseKernels, kMatrixKernels,  kReductionKernels,
    kSequenceKernels, kShapeKernels,       kSlicingKernels, kStringKernels,
};

/// Its function is null if there is none.
inline Kernel find_kernel(std::string_view op) {
  for (const Span<const Kernel>& family : kKernelFamilies) {
    for (const Kernel& kernel : family) {
      if (kernel.op == op) return kernel;
    }
  }
  const ScalarOp* scalar = find_scalar_op(op);
  return scalar != nullptr ? Kernel{op, elementwise, scalar->dtypes} : Kernel{op, nullptr};
}

inline void run(Evaluation& e, const Kernel& kernel, DType dtype) {
  const bool has_strings = any_of(e.inputs, [](const Tensor& input) { return input.dtype() == DType::string; });
  if (!e.cover(kernel.dtypes == kOwnStrings || (kernel.dtypes & only(dtype)) != 0, "this dtype is not covered")) return;
  if (has_strings && kernel.dtypes != kOwnStrings) return run_on_numbered_strings(e, kernel.function);
  kernel.function(e);
}

inline Tensor result_of(const Evaluation& e, const Tensor& tensor) {
  return e.ok() ? tensor : TensorState::failed(e.error());
}

[[gnu::noinline]] inline Tensor arithmetic(Scalar op, const Tensor& a, const Tensor& b) {
  const Tensor inputs[] = {a, b};
  Evaluation e({}, nullptr, inputs, {});
  check_values(e);
  e.require(a.dtype() == b.dtype(), "the dtypes differ");
  e.cover((only(a.dtype()) & kReals) != 0, "this dtype is not covered");
  return result_of(e, calculated(e, op, a, b));
}

}  // namespace detail::eval

TFGRAPH_LITE_DEFINE bool can_evaluate(std::string_view op) { return detail::eval::find_kernel(op).function != nullptr; }

TFGRAPH_LITE_DEFINE bool is_approximated(std::string_view op) {
  if (const detail::eval::ScalarOp* scalar = detail::eval::find_scalar_op(op))
    return detail::eval::is_approximated(scalar->scalar);
  return detail::is_among(
      op,
      "AddN BatchMatMul BatchMatMulV2 Cumprod Cumsum LinSpace LogSoftmax MatMul Mean Prod Range Softmax "
      "Sum UnsortedSegmentSum");
}

TFGRAPH_LITE_DEFINE Result<std::vector<Tensor>> evaluate(const NodeView& node, Span<const Tensor> inputs,
                                                         const Limits& limits) {
  namespace eval = detail::eval;
  const eval::Kernel kernel = eval::find_kernel(node.op());
  const OpDef* definition = builtin_op(node.op());
  eval::Evaluation e(node, definition, inputs, limits);
  if (e.cover(kernel.function != nullptr, "there is no kernel for its op") && eval::check_values(e)) {
    eval::check_attrs(e, *definition, limits);
    eval::run(e, kernel, eval::check_inputs(e, node, *definition));
  }
  if (!e.ok()) return detail::with_node(e.error(), node.name());
  return std::move(e.outputs);
}

TFGRAPH_LITE_DEFINE Tensor add(const Tensor& a, const Tensor& b) {
  return detail::eval::arithmetic(detail::eval::Scalar::add, a, b);
}

TFGRAPH_LITE_DEFINE Tensor subtract(const Tensor& a, const Tensor& b) {
  return detail::eval::arithmetic(detail::eval::Scalar::subtract, a, b);
}

TFGRAPH_LITE_DEFINE Tensor multiply(const Tensor& a, const Tensor& b) {
  return detail::eval::arithmetic(detail::eval::Scalar::multiply, a, b);
}

TFGRAPH_LITE_DEFINE Tensor divide(const Tensor& a, const Tensor& b) {
  return detail::eval::arithmetic(detail::eval::Scalar::divide, a, b);
}

TFGRAPH_LITE_DEFINE Tensor reshape(const Tensor& tensor, const Shape& shape) {
  detail::eval::Evaluation e({}, nullptr, {&tensor, 1}, {});
  detail::eval::check_values(e);
  e.require(shape.has_rank(), "the shape's rank is unknown");
  return result_of(e, detail::eval::reshaped_with_gap(e, tensor, shape.sizes()));
}

TFGRAPH_LITE_DEFINE Tensor cast(const Tensor& tensor, DType dtype) {
  detail::eval::Evaluation e({}, nullptr, {&tensor, 1}, {});
  detail::eval::check_values(e);
  return result_of(e, detail::eval::converted(e, tensor, dtype));
}

}  // namespace tfgraph_lite
