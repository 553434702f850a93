#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/hosted/source.hpp"
#include "tfgraph_lite/base/limits.hpp"
#include "tfgraph_lite/ops/tensor_type.hpp"
#include "tfgraph_lite/view/detail/number_format.hpp"

namespace tfgraph_lite {
namespace detail {
struct TensorState;
}  // namespace detail

/// A dtype, a shape, and values that lie in wire bytes, in a checkpoint or in memory, or are computed on demand.
/// It never changes, is cheap to copy, and keeps its source alive. eval/evaluate.hpp computes with it.
class Tensor {
 public:
  /// No tensor: its dtype is `invalid`, and its `status` an error.
  Tensor() = default;

  /// Wire bytes, which `owner` keeps alive. They are checked, but not copied or expanded.
  static Result<Tensor> from_view(const TensorView& view, std::shared_ptr<const void> owner, const Limits& limits = {});
  /// Values in the form that `write_content` gives, read each time that they are needed.
  static Result<Tensor> from_source(const TensorType& type, std::shared_ptr<const Source> content);
  /// A copy of `elements`: of `float`, `double`, an integer type, `bool` or `std::string`, which gives the dtype.
  /// If they do not fill `shape`, the result's `status` is an error.
  template <class T>
  static Tensor of(const Shape& shape, const std::vector<T>& elements);

  /// Why this tensor has no values, if it has none. Computes nothing.
  Status status() const;
  /// Both references last as long as any copy of this tensor.
  const TensorType& type() const&;
  detail::NameTheTemporaryFirst type() const&& = delete;
  const Shape& shape() const& { return type().shape; }
  detail::NameTheTemporaryFirst shape() const&& = delete;
  DType dtype() const { return type().dtype; }
  std::int64_t element_count() const { return shape().element_count(); }

  /// How many bytes `write_content` gives. Computes nothing.
  Result<std::uint64_t> content_size() const;
  /// Streams the values: row-major and little-endian; for strings, each length as a varint and then all the text.
  Status write_content(Sink& sink) const;
  /// The same bytes in one piece, which is a copy only if they do not lie that way in memory.
  Result<SharedBytes> content() const;
  /// The elements, as `std::string` or an arithmetic type that holds the dtype exactly; otherwise `wrong_kind`.
  /// A complex element is two values, real part first.
  template <class T>
  Result<std::vector<T>> values() const;

 private:
  friend struct detail::TensorState;

  static Tensor of_numbers(DType dtype, const Shape& shape, const void* numbers, std::size_t count);
  static Tensor of_strings(const Shape& shape, const std::vector<std::string>& strings);
  Result<std::vector<std::string>> strings() const;
  Error wrong_kind() const;

  std::shared_ptr<const detail::TensorState> state_;
};

namespace detail {

template <class T>
constexpr DType dtype_of() {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "TensorFlow has no dtype for this type");
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? DType::float32 : DType::float64;
  if (sizeof(T) == 1) return std::is_signed_v<T> ? DType::int8 : DType::uint8;
  if (sizeof(T) == 2) return std::is_signed_v<T> ? DType::int16 : DType::uint16;
  if (sizeof(T) == 4) return std::is_signed_v<T> ? DType::int32 : DType::uint32;
  return std::is_signed_v<T> ? DType::int64 : DType::uint64;
}

/// The bits of number `index` in a tensor's content.
inline std::uint64_t bits_at(const std::byte* content, std::size_t index, const NumberFormat& format) {
  if (format.bits == 32) return load_little_endian<std::uint32_t>(content + index * 4);
  if (format.bits == 64) return load_little_endian<std::uint64_t>(content + index * 8);
  if (format.bits == 16) return load_little_endian<std::uint16_t>(content + index * 2);
  const unsigned byte = to_unsigned(content[index]);
  return format.kind == NumberKind::boolean ? unsigned{byte != 0} : byte & ((1U << format.bits) - 1);
}

}  // namespace detail

template <class T>
Tensor Tensor::of(const Shape& shape, const std::vector<T>& elements) {
  if constexpr (std::is_same_v<T, std::string>) {
    return of_strings(shape, elements);
  } else if constexpr (std::is_same_v<T, bool>) {
    const std::string bytes(elements.begin(), elements.end());
    return of_numbers(DType::boolean, shape, bytes.data(), bytes.size());
  } else {
    return of_numbers(detail::dtype_of<T>(), shape, elements.data(), elements.size());
  }
}

template <class T>
Result<std::vector<T>> Tensor::values() const {
  if constexpr (std::is_same_v<T, std::string>) {
    return strings();
  } else {
    const detail::NumberFormat format = detail::number_format(dtype());
    const bool may_fit = dtype() == DType::uint64 && std::is_integral_v<T> && sizeof(T) == 8;
    const bool fits = detail::holds_exactly<T>(format);
    if (!fits && !may_fit) return wrong_kind();
    const Result<SharedBytes> bytes = content();
    if (!bytes) return bytes.error();
    std::vector<T> numbers(bytes->size() / format.size());
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const std::uint64_t bits = detail::bits_at(bytes->data(), i, format);
      if (!fits && bits >> 63 != 0) return wrong_kind();
      numbers[i] = detail::number_from_bits<T>(bits, format);
    }
    return numbers;
  }
}

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/eval/detail/tensor.ipp"
#endif
