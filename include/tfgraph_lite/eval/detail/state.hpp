#pragma once

#include <cstddef>
#include <memory>

#include "tfgraph_lite/base/hosted/source.hpp"
#include "tfgraph_lite/ops/tensor_type.hpp"

namespace tfgraph_lite {

class Tensor;

namespace detail {

/// A source that is made in one piece, and so can hand that over instead of writing it.
class WholeSource : public Source {
 public:
  virtual Result<SharedBytes> whole() const = 0;
};

/// What a `Tensor` is a handle to. Its functions are defined in tensor.ipp.
struct TensorState {
  TensorType type;
  Error error;
  /// The content comes from `source` if there is one, and is otherwise `bytes`.
  std::shared_ptr<const Source> source;
  SharedBytes bytes;
  /// How many kernels run when `source` is read. If any do, it is a `WholeSource`.
  std::size_t steps = 0;

  static const TensorState& of(const Tensor& tensor);
  static Tensor failed(const Error& error);
  static Tensor in_memory(const TensorType& type, SharedBytes content);
  static Tensor on_demand(const TensorType& type, std::shared_ptr<const Source> content, std::size_t steps);
  /// The same content under another type of the same size.
  static Tensor retyped(const Tensor& tensor, DType dtype, const Shape& shape);

 private:
  static Tensor make(TensorState state);
};

}  // namespace detail
}  // namespace tfgraph_lite
