#pragma once

#include <cstdint>
#include <string_view>

#include "tfgraph_lite/schema/dtype.hpp"
#include "tfgraph_lite/wire/detail/hosted/encoder.hpp"

// The numbers of onnx.proto.
namespace tfgraph_lite::detail::lowering {

// clang-format off
struct ModelProto { enum : std::uint32_t { ir_version = 1, producer_name, producer_version, graph = 7, opset_import }; };
struct OperatorSetIdProto { enum : std::uint32_t { domain = 1, version }; };
struct GraphProto { enum : std::uint32_t { node = 1, name, initializer = 5, input = 11, output, value_info }; };
struct NodeProto { enum : std::uint32_t { input = 1, output, name, op_type, attribute, domain = 7 }; };
struct AttributeProto {
  enum : std::uint32_t { name = 1, f, i, s, g = 6, float_list, int_list, string_list, type = 20 };
  enum Type : std::uint32_t { of_float = 1, of_int, of_string, of_graph = 5, of_floats, of_ints, of_strings };
};
struct TensorProto {
  enum : std::uint32_t { dims = 1, data_type, string_data = 6, name = 8, raw_data, external_data = 13, data_location };
};
struct ValueInfoProto { enum : std::uint32_t { name = 1, type }; };
struct TypeProto { enum : std::uint32_t { tensor_type = 1, sequence_type = 4, elem_type = 1, shape }; };
struct ShapeProto { enum : std::uint32_t { dim = 1, dim_value = 1, dim_param }; };
// clang-format on

inline Encoder attribute_head(std::string_view name, AttributeProto::Type type) {
  return Encoder().sized(AttributeProto::name, name).varint(AttributeProto::type, type);
}

/// ONNX's number for a dtype. 0 where it has none, or no op that computes with it.
constexpr int onnx_number(DType dtype) {
  constexpr DType kByNumber[] = {DType::float32, DType::uint8,  DType::int8,   DType::uint16,  DType::int16,
                                 DType::int32,   DType::int64,  DType::string, DType::boolean, DType::float16,
                                 DType::float64, DType::uint32, DType::uint64};
  for (int number = 1; number <= 13; ++number) {
    if (kByNumber[number - 1] == dtype) return number;
  }
  return dtype == DType::bfloat16 ? 16 : 0;
}

/// The dtype that holds the same numbers in ONNX, which has no references and no quantized dtypes.
constexpr DType plain_dtype(DType dtype) {
  // clang-format off
  switch (base_dtype(dtype)) {
    case DType::qint8: return DType::int8;
    case DType::quint8: return DType::uint8;
    case DType::qint16: return DType::int16;
    case DType::quint16: return DType::uint16;
    case DType::qint32: return DType::int32;
    default: return base_dtype(dtype);
  }
  // clang-format on
}

/// The version of the file format that came with an opset. Older runtimes refuse a newer one.
constexpr int ir_version_of(int opset) { return opset < 15 ? 7 : opset < 19 ? 8 : opset < 21 ? 9 : 10; }

}  // namespace tfgraph_lite::detail::lowering
