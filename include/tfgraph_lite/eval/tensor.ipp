#pragma once

#include <algorithm>
#include <cstring>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/hosted/definition.hpp"
#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/eval/tensor.hpp"
#include "tfgraph_lite/view/hosted/tensor_content.hpp"
#include "tfgraph_lite/wire/hosted/encoder.hpp"

namespace tfgraph_lite {
namespace detail {

/// What a `Tensor` is a handle to.
struct TensorState {
  TensorType type;
  Error error;
  /// The content comes from `source` if there is one, and is otherwise `bytes`.
  std::shared_ptr<const Source> source;
  SharedBytes bytes;
  /// How many kernels run when `source` is read.
  std::size_t steps = 0;

  static const TensorState& of(const Tensor& tensor) {
    static const TensorState none{{}, Error(Errc::bad_argument), nullptr, {}, 0};
    return tensor.state_ ? *tensor.state_ : none;
  }

  [[gnu::noinline]] static Tensor handle(TensorState state) {
    Tensor tensor;
    tensor.state_ = std::make_shared<const TensorState>(std::move(state));
    return tensor;
  }
};

[[gnu::noinline]] inline Tensor failed_tensor(const Error& error) {
  return TensorState::handle({{}, error, nullptr, {}, 0});
}

[[gnu::noinline]] inline Tensor tensor_in_memory(const TensorType& type, SharedBytes content) {
  return TensorState::handle({type, {}, nullptr, std::move(content), 0});
}

/// The same content under another type, which must have the same size.
[[gnu::noinline]] inline Tensor retyped(const Tensor& tensor, TensorType type) {
  const TensorState& state = TensorState::of(tensor);
  return TensorState::handle({std::move(type), state.error, state.source, state.bytes, state.steps});
}

/// Wire bytes that are not in the form of `tensor_content`.
class ExpandedView final : public Source {
 public:
  ExpandedView(const TensorView& view, std::shared_ptr<const void> owner, std::uint64_t size)
      : view_(view), owner_(std::move(owner)), size_(size) {}

  std::uint64_t size() const override { return size_; }
  Status write(Sink& sink) const override {
    Limits limits;
    limits.max_tensor_bytes = size_;
    return write_content(view_, sink, limits);
  }

 private:
  TensorView view_;
  std::shared_ptr<const void> owner_;
  std::uint64_t size_;
};

class ReservedSink final : public Sink {
 public:
  explicit ReservedSink(std::size_t size) { bytes.reserve(size); }

  Status write(Bytes piece) override {
    bytes += piece.text();
    return {};
  }

  std::string bytes;
};

inline Error misfilled(const TensorType& type, std::uint64_t count, const char* unit) {
  return make_error(Errc::bad_tensor, count, unit, " do not fill ", to_string(type));
}

}  // namespace detail

TFGRAPH_LITE_DEFINE Result<Tensor> Tensor::from_view(const TensorView& view, std::shared_ptr<const void> owner,
                                                     const Limits& limits) {
  const Result<std::uint64_t> size = tfgraph_lite::content_size(view, limits);
  if (!size) return size.error();
  std::vector<std::int64_t> sizes;
  for (const std::int64_t each : detail::tensor_sizes(view)) sizes.push_back(each);
  TensorType type{view.dtype(), Shape(std::move(sizes))};
  const unsigned bits = detail::number_format(view.dtype()).bits;
  if (bits != 0 && bits % 8 == 0 && view.content().size() == *size) {
    return detail::tensor_in_memory(type, SharedBytes(view.content(), std::move(owner)));
  }
  return detail::TensorState::handle(
      {std::move(type), {}, std::make_shared<detail::ExpandedView>(view, std::move(owner), *size), {}, 0});
}

TFGRAPH_LITE_DEFINE Result<Tensor> Tensor::from_source(const TensorType& type, std::shared_ptr<const Source> content) {
  const bool is_string = type.dtype == DType::string;
  if (!content || (!is_string && detail::number_format(type.dtype).bits == 0)) {
    return detail::make_error(Errc::wrong_kind, "there are no values for ", to_string(type));
  }
  const std::int64_t count = type.shape.element_count();
  const auto least = static_cast<std::uint64_t>(count) * (is_string ? 1 : dtype_size(type.dtype));
  if (count < 0 || count > detail::kMaxTensorElements ||
      (is_string ? content->size() < least : content->size() != least)) {
    return detail::misfilled(type, content->size(), " bytes");
  }
  return detail::TensorState::handle({type, {}, std::move(content), {}, 0});
}

TFGRAPH_LITE_DEFINE Tensor Tensor::of_numbers(DType dtype, const Shape& shape, const void* numbers, std::size_t count) {
  if (shape.element_count() != static_cast<std::int64_t>(count)) {
    return detail::failed_tensor(detail::misfilled({dtype, shape}, count, " values"));
  }
  const std::size_t width = dtype_size(dtype);
  std::string bytes(Bytes(numbers, count * width).text());
  if constexpr (!detail::kLittleEndian) {
    for (std::size_t at = 0; at < bytes.size(); at += width) std::reverse(&bytes[at], &bytes[at] + width);
  }
  return detail::tensor_in_memory({dtype, shape}, SharedBytes(std::move(bytes)));
}

TFGRAPH_LITE_DEFINE Tensor Tensor::of_strings(const Shape& shape, const std::vector<std::string>& strings) {
  if (shape.element_count() != static_cast<std::int64_t>(strings.size())) {
    return detail::failed_tensor(detail::misfilled({DType::string, shape}, strings.size(), " values"));
  }
  std::string bytes;
  for (const std::string& text : strings) detail::append_varint(bytes, text.size());
  for (const std::string& text : strings) bytes += text;
  return detail::tensor_in_memory({DType::string, shape}, SharedBytes(std::move(bytes)));
}

TFGRAPH_LITE_DEFINE Status Tensor::status() const { return detail::TensorState::of(*this).error; }

TFGRAPH_LITE_DEFINE const TensorType& Tensor::type() const { return detail::TensorState::of(*this).type; }

TFGRAPH_LITE_DEFINE Result<std::uint64_t> Tensor::content_size() const {
  const detail::TensorState& state = detail::TensorState::of(*this);
  if (state.error.code() != Errc::ok) return state.error;
  return state.source ? state.source->size() : std::uint64_t{state.bytes.size()};
}

TFGRAPH_LITE_DEFINE Status Tensor::write_content(Sink& sink) const {
  const detail::TensorState& state = detail::TensorState::of(*this);
  if (state.error.code() != Errc::ok) return state.error;
  return state.source ? state.source->write(sink) : sink.write(state.bytes);
}

TFGRAPH_LITE_DEFINE Result<SharedBytes> Tensor::content() const {
  const detail::TensorState& state = detail::TensorState::of(*this);
  if (state.error.code() != Errc::ok) return state.error;
  if (!state.source) return state.bytes;
  const std::uint64_t size = state.source->size();
  if (size > std::numeric_limits<std::size_t>::max() / 4) return Error(Errc::too_large);
  detail::ReservedSink sink(static_cast<std::size_t>(size));
  if (const Status written = state.source->write(sink); !written) return written.error();
  if (sink.bytes.size() != size) return detail::misfilled(state.type, sink.bytes.size(), " bytes");
  return SharedBytes(std::move(sink.bytes));
}

TFGRAPH_LITE_DEFINE Result<std::vector<std::string>> Tensor::strings() const {
  if (dtype() != DType::string) return wrong_kind();
  const Result<SharedBytes> bytes = content();
  if (!bytes) return bytes.error();
  std::vector<std::string> texts(static_cast<std::size_t>(element_count()));
  const std::byte* next_text = bytes->begin();
  std::uint64_t length = 0;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (detail::read_varint(next_text, bytes->end(), length) != Errc::ok) return Error(Errc::bad_tensor);
  }
  const std::byte* next_length = bytes->begin();
  for (std::string& text : texts) {
    detail::read_varint(next_length, bytes->end(), length);
    if (length > detail::distance(next_text, bytes->end())) return Error(Errc::bad_tensor);
    text = Bytes(next_text, static_cast<std::size_t>(length)).text();
    next_text += text.size();
  }
  return texts;
}

TFGRAPH_LITE_DEFINE Error Tensor::wrong_kind() const {
  if (const Status state = status(); !state) return state.error();
  return detail::make_error(Errc::wrong_kind, "the type asked for does not hold the values of ", to_string(type()));
}

namespace detail {

template <class T>
Tensor combine_floats(char op, const Tensor& a, const Tensor& b, const Shape& shape) {
  const Result<std::vector<T>> x = a.values<T>(), y = b.values<T>();
  if (!x || !y) return failed_tensor(x ? y.error() : x.error());
  std::vector<T> out(static_cast<std::size_t>(shape.element_count()));
  for (std::size_t i = 0; i < out.size(); ++i) {
    const auto index_in = [&](const Shape& from) {
      std::size_t index = 0, stride = 1, rest = i;
      for (std::size_t back = 1; back <= from.sizes().size(); ++back) {
        const auto size = static_cast<std::size_t>(shape[shape.sizes().size() - back]);
        const auto own = static_cast<std::size_t>(from[from.sizes().size() - back]);
        index += rest % size % own * stride;
        stride *= own;
        rest /= size;
      }
      return index;
    };
    const T p = (*x)[index_in(a.shape())], q = (*y)[index_in(b.shape())];
    out[i] = op == '+' ? p + q : op == '-' ? p - q : op == '*' ? p * q : p / q;
  }
  return Tensor::of(shape, out);
}

inline Tensor combine(char op, const Tensor& a, const Tensor& b) {
  if (!a.status()) return a;
  if (!b.status()) return b;
  const bool is_a_longer = a.shape().rank() > b.shape().rank();
  Shape shape = (is_a_longer ? a : b).shape();
  std::size_t axis = shape.sizes().size() - (is_a_longer ? b : a).shape().sizes().size();
  bool fits = a.dtype() == b.dtype();
  for (const std::int64_t size : (is_a_longer ? b : a).shape()) {
    if (shape[axis] == 1) shape[axis] = size;
    fits = fits && (size == 1 || size == shape[axis]);
    ++axis;
  }
  if (!fits)
    return failed_tensor(make_error(Errc::bad_argument, to_string(a.type()), " misfits ", to_string(b.type())));
  if (a.dtype() == DType::float32) return combine_floats<float>(op, a, b, shape);
  return a.dtype() == DType::float64 ? combine_floats<double>(op, a, b, shape)
                                     : failed_tensor(Error(Errc::unsupported));
}

}  // namespace detail

TFGRAPH_LITE_DEFINE Tensor add(const Tensor& a, const Tensor& b) { return detail::combine('+', a, b); }
TFGRAPH_LITE_DEFINE Tensor subtract(const Tensor& a, const Tensor& b) { return detail::combine('-', a, b); }
TFGRAPH_LITE_DEFINE Tensor multiply(const Tensor& a, const Tensor& b) { return detail::combine('*', a, b); }
TFGRAPH_LITE_DEFINE Tensor divide(const Tensor& a, const Tensor& b) { return detail::combine('/', a, b); }

TFGRAPH_LITE_DEFINE Tensor reshape(const Tensor& tensor, const Shape& shape) {
  if (!tensor.status()) return tensor;
  Shape known = shape;
  for (std::size_t axis = 0; axis < known.sizes().size(); ++axis) {
    if (known[axis] != kUnknownSize) continue;
    known[axis] = 1;
    if (known.element_count() > 0) known[axis] = tensor.element_count() / known.element_count();
  }
  if (known.element_count() == tensor.element_count()) return detail::retyped(tensor, {tensor.dtype(), known});
  return detail::failed_tensor(
      detail::misfilled({tensor.dtype(), shape}, static_cast<std::uint64_t>(tensor.element_count()), " values"));
}

TFGRAPH_LITE_DEFINE Tensor cast(const Tensor& tensor, DType dtype) {
  if (!tensor.status() || dtype == tensor.dtype()) return tensor;
  const Result<std::vector<double>> wide = tensor.values<double>();
  if (wide && dtype == DType::float64) return Tensor::of(tensor.shape(), *wide);
  if (!wide || dtype != DType::float32) return detail::failed_tensor(Error(Errc::unsupported));
  std::vector<float> narrow;
  for (const double value : *wide) narrow.push_back(static_cast<float>(value));
  return Tensor::of(tensor.shape(), narrow);
}

}  // namespace tfgraph_lite
