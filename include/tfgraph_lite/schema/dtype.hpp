#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tfgraph_lite {

/// TensorFlow's `DataType`, under its Python names. A file may hold any other number; references add 100.
enum class DType : std::int32_t {
  invalid = 0,
  float32 = 1,
  float64 = 2,
  int32 = 3,
  uint8 = 4,
  int16 = 5,
  int8 = 6,
  string = 7,
  complex64 = 8,
  int64 = 9,
  boolean = 10,
  qint8 = 11,
  quint8 = 12,
  qint32 = 13,
  bfloat16 = 14,
  qint16 = 15,
  quint16 = 16,
  uint16 = 17,
  complex128 = 18,
  float16 = 19,
  resource = 20,
  variant = 21,
  uint32 = 22,
  uint64 = 23,
  float8_e5m2 = 24,
  float8_e4m3fn = 25,
  float8_e4m3fnuz = 26,
  float8_e4m3b11fnuz = 27,
  float8_e5m2fnuz = 28,
  int4 = 29,
  uint4 = 30,
  int2 = 31,  ///< This and those after it have names and sizes, but their values are not decoded.
  uint2 = 32,
  float4_e2m1fn = 33,
};

namespace detail {

inline constexpr std::int32_t kRefOffset = 100;

struct DTypeInfo {
  std::string_view ref_name;  // Without its last four characters, the plain name.
  std::uint8_t size;
};

inline constexpr DTypeInfo kDTypes[] = {
    {"_ref", 0},
    {"float32_ref", 4},
    {"float64_ref", 8},
    {"int32_ref", 4},
    {"uint8_ref", 1},
    {"int16_ref", 2},
    {"int8_ref", 1},
    {"string_ref", 0},
    {"complex64_ref", 8},
    {"int64_ref", 8},
    {"bool_ref", 1},
    {"qint8_ref", 1},
    {"quint8_ref", 1},
    {"qint32_ref", 4},
    {"bfloat16_ref", 2},
    {"qint16_ref", 2},
    {"quint16_ref", 2},
    {"uint16_ref", 2},
    {"complex128_ref", 16},
    {"float16_ref", 2},
    {"resource_ref", 0},
    {"variant_ref", 0},
    {"uint32_ref", 4},
    {"uint64_ref", 8},
    {"float8_e5m2_ref", 1},
    {"float8_e4m3fn_ref", 1},
    {"float8_e4m3fnuz_ref", 1},
    {"float8_e4m3b11fnuz_ref", 1},
    {"float8_e5m2fnuz_ref", 1},
    {"int4_ref", 1},
    {"uint4_ref", 1},
    {"int2_ref", 1},
    {"uint2_ref", 1},
    {"float4_e2m1fn_ref", 1},
};
inline constexpr std::int32_t kDTypeCount = sizeof kDTypes / sizeof kDTypes[0];

constexpr const DTypeInfo& dtype_info(DType base) {
  const auto number = static_cast<std::int32_t>(base);
  return kDTypes[number > 0 && number < kDTypeCount ? number : 0];
}

}  // namespace detail

/// Whether this is a reference to a variable's storage, such as `float32_ref`.
constexpr bool is_ref(DType dtype) {
  const auto number = static_cast<std::int32_t>(dtype);
  return number > detail::kRefOffset && number < detail::kRefOffset + detail::kDTypeCount;
}

/// `float32` for both `float32` and `float32_ref`.
constexpr DType base_dtype(DType dtype) {
  return is_ref(dtype) ? static_cast<DType>(static_cast<std::int32_t>(dtype) - detail::kRefOffset) : dtype;
}

/// `float32_ref` for both `float32` and `float32_ref`. An unknown dtype stays as it is.
constexpr DType ref_dtype(DType dtype) {
  const auto number = static_cast<std::int32_t>(dtype);
  return number > 0 && number < detail::kDTypeCount ? static_cast<DType>(number + detail::kRefOffset) : dtype;
}

/// TensorFlow's Python name, such as `float32`, `bool` or `float32_ref`. Empty for an invalid or unknown dtype.
constexpr std::string_view dtype_name(DType dtype) {
  const std::string_view name = detail::dtype_info(base_dtype(dtype)).ref_name;
  return {name.data(), name.size() - (is_ref(dtype) ? 0 : 4)};
}

/// The dtype that `dtype_name` calls `name`, or `DType::invalid`.
constexpr DType dtype_from_name(std::string_view name) {
  for (std::int32_t number = 1; number < detail::kDTypeCount; ++number) {
    const auto dtype = static_cast<DType>(number);
    if (name == dtype_name(dtype)) return dtype;
    if (name == dtype_name(ref_dtype(dtype))) return ref_dtype(dtype);
  }
  return DType::invalid;
}

/// The bytes that one element takes, or 0 where that varies or is unknown.
constexpr std::size_t dtype_size(DType dtype) { return detail::dtype_info(base_dtype(dtype)).size; }

}  // namespace tfgraph_lite
