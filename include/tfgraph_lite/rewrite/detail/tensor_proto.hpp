#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/buffered_sink.hpp"
#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/rewrite/attr_value.hpp"
#include "tfgraph_lite/rewrite/detail/draft_data.hpp"

// How a `Tensor` is written as a `TensorProto`.
namespace tfgraph_lite::detail {

inline Patchwork tensor_head(const TensorType& type) {
  Encoder fields;
  fields.integer(pb::TensorProto::dtype, static_cast<std::int64_t>(type.dtype));
  return Patchwork(fields.sized(pb::TensorProto::tensor_shape, encode_shape(type.shape)).bytes());
}

/// The fields that hold a tensor's values. Python's `make_ndarray` reads strings only from `string_val`.
class ValueFields final : public Source {
 public:
  ValueFields(Tensor tensor, std::uint64_t content_size) : tensor_(std::move(tensor)), content_size_(content_size) {}

  std::uint64_t size() const override {
    if (tensor_.dtype() != DType::string) return header().size() + content_size_;
    return content_size_ + static_cast<std::uint64_t>(tensor_.element_count());  // A tag before each length.
  }

  Status write(Sink& sink) const override {
    if (tensor_.dtype() != DType::string) {
      const Status status = sink.write(header());
      return status ? tensor_.write_content(sink) : status;
    }
    const Result<std::vector<std::string>> strings = tensor_.values<std::string>();
    if (!strings) return strings.error();
    BufferedSink out(sink);
    for (const std::string& text : *strings) {
      out.write(sized_header(pb::TensorProto::string_val, text.size()));
      out.write(text);
    }
    return out.finish();
  }

 private:
  std::string header() const { return sized_header(pb::TensorProto::tensor_content, content_size_); }

  Tensor tensor_;
  std::uint64_t content_size_;
};

/// Importers look for a lone number in the field of its type, where Python puts it. Empty for a rarer dtype.
inline std::string lone_number(DType dtype, std::string_view content) {
  using Fields = pb::TensorProto;
  Encoder out;
  if (dtype == DType::float32) out.sized(Fields::float_val, content);
  if (dtype == DType::float64) out.sized(Fields::double_val, content);
  std::string packed;
  const std::byte* bytes = Bytes(content).data();
  if (dtype == DType::int32)
    append_varint(packed, static_cast<std::uint64_t>(std::int64_t{load_little_endian<std::int32_t>(bytes)}));
  if (dtype == DType::int64) append_varint(packed, load_little_endian<std::uint64_t>(bytes));
  if (dtype == DType::boolean) append_varint(packed, content[0] != 0 ? 1 : 0);
  if (packed.empty()) return out.take();
  return out
      .sized(dtype == DType::int32   ? Fields::int_val
             : dtype == DType::int64 ? Fields::int64_val
                                     : Fields::bool_val,
             packed)
      .take();
}

/// With `is_plain`, numbers are always stored as `tensor_content`.
inline Patchwork encode_tensor(const Tensor& tensor, bool is_plain) {
  const Result<std::uint64_t> size = tensor.content_size();
  if (!size) return Patchwork(size.error());
  Patchwork out = tensor_head(tensor.type());
  const auto fields = share_new<const ValueFields>(tensor, *size);
  if (*size > kLargestInSkeleton) {
    const std::string stand_in = Encoder().sized(pb::TensorProto::tensor_content, kLeftOutMark).take();
    return out.splice({0, 0, stand_in, fields, {}, share_new<const Tensor>(tensor)});
  }
  StringSink sink;
  if (const Status status = MeasuredSink::copy(*fields, sink); !status) return Patchwork(status.error());
  const std::string written = sink.take();
  const bool is_lone = !is_plain && tensor.element_count() == 1 && tensor.dtype() != DType::string;
  const std::string lone =
      is_lone ? lone_number(tensor.dtype(), tail(written, written.size() - static_cast<std::size_t>(*size))) : "";
  return out.raw(lone.empty() ? written : lone);
}

inline Patchwork tensor_misfit(const TensorType& type, std::uint64_t count, const char* unit) {
  return Patchwork(
      make_error(Errc::bad_tensor, "a tensor of type ", to_string(type), " cannot be made of ", count, unit));
}

inline bool content_fits(const TensorType& type, std::uint64_t size) {
  if (type.shape.element_count() < 0 || is_ref(type.dtype)) return false;
  const auto count = static_cast<std::uint64_t>(type.shape.element_count());
  if (type.dtype == DType::string) return size >= count;
  const std::size_t width = dtype_size(type.dtype);
  return width != 0 && size % width == 0 && size / width == count;
}

}  // namespace tfgraph_lite::detail
