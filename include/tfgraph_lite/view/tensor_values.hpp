#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>
#include <type_traits>

#include "tfgraph_lite/view/detail/tensor_decoder.hpp"

// A tensor's elements, in row-major order, however they are stored.
//
// `T` is any arithmetic type that holds the dtype exactly (`std::int64_t` for every integer dtype, `float` for float16,
// bfloat16 and float8), `std::string_view` for strings, or `RawBits`. A complex element is two values, real part first.
// The errors are `wrong_kind` if `T` does not suit the dtype, `bad_tensor`, and `payload_left_out`.
namespace tfgraph_lite {

/// A number of any dtype that is as large as `Unsigned`, not converted: `RawBits<std::uint16_t>` suits float16.
template <class Unsigned>
struct RawBits {
  Unsigned bits;
};

namespace detail {

template <class T>
struct NumbersAs {
  using Value = T;
  static constexpr bool kIsRaw = std::is_class_v<T>;

  NumberDecoder decoder;

  static Result<NumbersAs> open(const TensorView& tensor) {
    const Result<NumberDecoder> opened = NumberDecoder::open(tensor);
    if (!opened) return opened.error();
    const NumbersAs numbers{*opened};
    if (!numbers.fit()) return tensor_error(Errc::wrong_kind, tensor);
    return numbers;
  }

  std::uint64_t size() const { return decoder.size(); }

  bool next(T& value) {
    std::uint64_t bits = 0;
    if (!decoder.next(bits)) return false;
    if constexpr (kIsRaw) {
      value.bits = static_cast<decltype(value.bits)>(bits);
    } else {
      value = number_from_bits<T>(bits, decoder.format());
    }
    return true;
  }

  bool fit() const {
    const NumberFormat& format = decoder.format();
    if constexpr (kIsRaw) {
      return sizeof(T) == format.size();
    } else {
      if (holds_exactly<T>(format)) return true;
      if (!std::is_integral_v<T> || sizeof(T) != 8 || format.field != PayloadField::uint64_val) return false;
      NumberDecoder probe = decoder;  // uint64 suits int64 as long as its values do.
      for (std::uint64_t bits = 0; !probe.is_repeating() && probe.next(bits);) {
        if (bits >> 63 != 0) return false;
      }
      return true;
    }
  }

  /// The stored bytes, if they are an array of `T` but for their alignment.
  Bytes native() const {
    const NumberFormat& format = decoder.format();
    const bool is_same = sizeof(T) * 8 == format.bits && (kIsRaw || std::is_floating_point_v<T> == format.is_float());
    return is_same && (kLittleEndian || sizeof(T) == 1) ? decoder.contiguous() : Bytes();
  }
};

template <class T>
using ValueSource = std::conditional_t<std::is_same_v<T, std::string_view>, StringDecoder, NumbersAs<T>>;

}  // namespace detail

/// A tensor's values, decoded as they are walked. It points into the model's bytes. A few stored bytes can declare
/// billions, so look at `size()` before walking an untrusted tensor.
template <class T>
using TensorValues = SizedRange<detail::ValueSource<T>>;

/// The values one by one, with nothing copied or expanded.
template <class T>
Result<TensorValues<T>> values(const TensorView& tensor) {
  const auto source = detail::ValueSource<T>::open(tensor);
  if (!source) return source.error();
  if (source->size() > std::numeric_limits<std::size_t>::max()) return detail::tensor_error(Errc::too_large, tensor);
  return TensorValues<T>(*source);
}

/// Copies all the values to the start of `buffer`, and gives that part of it. `out_of_memory` if it is too short.
template <class T>
Result<Span<T>> copy_values(const TensorView& tensor, Span<T> buffer) {
  auto source = detail::ValueSource<T>::open(tensor);
  if (!source) return source.error();
  if (source->size() > buffer.size()) return Error(Errc::out_of_memory, Error::kNoOffset, source->size() * sizeof(T));
  const Span<T> filled = buffer.subspan(0, static_cast<std::size_t>(source->size()));
  if constexpr (!std::is_same_v<T, std::string_view>) {
    if (const Bytes stored = source->native(); !stored.empty()) {
      std::memcpy(filled.data(), stored.data(), stored.size());
      return filled;
    }
  }
  for (T& value : filled) source->next(value);
  return filled;
}

/// The numbers where they lie. `unsupported` unless they are stored in full as an array of `T`, in this machine's byte
/// order and aligned, which protobuf leaves to chance: be ready to use `copy_values`.
template <class T>
Result<Span<const T>> values_in_place(const TensorView& tensor) {
  const auto source = detail::NumbersAs<T>::open(tensor);
  if (!source) return source.error();
  if (source->size() == 0) return Span<const T>();
  const Bytes stored = source->native();
  if (stored.empty() || reinterpret_cast<std::uintptr_t>(stored.data()) % alignof(T) != 0) {
    return detail::tensor_error(Errc::unsupported, tensor);
  }
  return Span<const T>(reinterpret_cast<const T*>(stored.data()), stored.size() / sizeof(T));
}

}  // namespace tfgraph_lite
