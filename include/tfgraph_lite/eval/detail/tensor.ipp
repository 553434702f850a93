#pragma once

#include <algorithm>
#include <limits>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/eval/detail/state.hpp"
#include "tfgraph_lite/eval/tensor.hpp"
#include "tfgraph_lite/view/hosted/tensor_content.hpp"
#include "tfgraph_lite/wire/detail/hosted/encoder.hpp"

namespace tfgraph_lite {
namespace detail {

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
    note_progress();
    bytes += piece.text();
    return {};
  }

  std::string bytes;
};

inline Error misfilled(const TensorType& type, std::uint64_t count, const char* unit) {
  return make_error(Errc::bad_tensor, count, unit, " do not fill ", to_string(type));
}

TFGRAPH_LITE_DEFINE const TensorState& TensorState::of(const Tensor& tensor) {
  static const TensorState none{{}, with_cause(Error(Errc::bad_argument), "there is no tensor"), {}, {}};
  return tensor.state_ ? *tensor.state_ : none;
}

TFGRAPH_LITE_DEFINE Tensor TensorState::make(TensorState state) {
  Tensor tensor;
  tensor.state_ = std::make_shared<TensorState>(std::move(state));
  return tensor;
}

TFGRAPH_LITE_DEFINE Tensor TensorState::failed(const Error& error) { return make({{}, error, {}, {}}); }

TFGRAPH_LITE_DEFINE Tensor TensorState::in_memory(const TensorType& type, SharedBytes content) {
  return make({type, {}, {}, std::move(content)});
}

TFGRAPH_LITE_DEFINE Tensor TensorState::on_demand(const TensorType& type, std::shared_ptr<const Source> content,
                                                  std::size_t steps) {
  return make({type, {}, std::move(content), {}, steps});
}

TFGRAPH_LITE_DEFINE Tensor TensorState::retyped(const Tensor& tensor, DType dtype, const Shape& shape) {
  const TensorState& old = of(tensor);
  return make({{dtype, shape}, old.error, old.source, old.bytes, old.steps});
}

}  // namespace detail

TFGRAPH_LITE_DEFINE Result<Tensor> Tensor::from_view(const TensorView& view, std::shared_ptr<const void> owner,
                                                     const Limits& limits) {
  const Result<std::uint64_t> size = tfgraph_lite::content_size(view, limits);
  if (!size) return size.error();
  std::vector<std::int64_t> sizes;
  for (const std::int64_t each : detail::tensor_sizes(view)) sizes.push_back(each);
  const TensorType type{view.dtype(), Shape(std::move(sizes))};
  const unsigned bits = detail::number_format(view.dtype()).bits;
  if (bits != 0 && bits % 8 == 0 && view.content().size() == *size) {
    return detail::TensorState::in_memory(type, SharedBytes(view.content(), std::move(owner)));
  }
  return detail::TensorState::on_demand(type, detail::share_new<detail::ExpandedView>(view, std::move(owner), *size),
                                        0);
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
  return detail::TensorState::on_demand(type, std::move(content), 0);
}

TFGRAPH_LITE_DEFINE Tensor Tensor::of_numbers(DType dtype, const Shape& shape, const void* numbers, std::size_t count) {
  if (shape.element_count() != static_cast<std::int64_t>(count)) {
    return detail::TensorState::failed(detail::misfilled({dtype, shape}, count, " values"));
  }
  const std::size_t width = dtype_size(dtype);
  std::string bytes(Bytes(numbers, count * width).text());
  if constexpr (!detail::kLittleEndian) {
    for (std::size_t at = 0; at < bytes.size(); at += width) std::reverse(&bytes[at], &bytes[at] + width);
  }
  return detail::TensorState::in_memory({dtype, shape}, SharedBytes(std::move(bytes)));
}

TFGRAPH_LITE_DEFINE Tensor Tensor::of_strings(const Shape& shape, const std::vector<std::string>& strings) {
  if (shape.element_count() != static_cast<std::int64_t>(strings.size())) {
    return detail::TensorState::failed(detail::misfilled({DType::string, shape}, strings.size(), " values"));
  }
  std::string bytes;
  for (const std::string& text : strings) detail::append_varint(bytes, text.size());
  for (const std::string& text : strings) bytes += text;
  return detail::TensorState::in_memory({DType::string, shape}, SharedBytes(std::move(bytes)));
}

TFGRAPH_LITE_DEFINE Status Tensor::status() const { return detail::TensorState::of(*this).error; }

TFGRAPH_LITE_DEFINE const TensorType& Tensor::type() const& { return detail::TensorState::of(*this).type; }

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
  if (state.steps > 0) return static_cast<const detail::WholeSource&>(*state.source).whole();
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

}  // namespace tfgraph_lite
