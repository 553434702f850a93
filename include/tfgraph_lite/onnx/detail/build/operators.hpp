#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/eval/detail/scalar.hpp"
#include "tfgraph_lite/onnx/detail/build/graph.hpp"

// The ONNX ops that the library writes.
namespace tfgraph_lite::detail::lowering {

using eval::DTypes;
using eval::kBool;
using eval::kIndices;
using eval::kIntegers;
using eval::only;

/// ONNX lets few ops take bfloat16, and ONNX Runtime runs fewer, so that is always computed as float32.
inline constexpr DTypes kSingle = only(DType::float32), kReal = eval::kWideFloats | only(DType::float16);
inline constexpr DTypes kNumbers = kReal | kIndices, kBytes = only(DType::int8) | only(DType::uint8);
inline constexpr DTypes kWide = kNumbers | only(DType::uint32) | only(DType::uint64), kAll = eval::kAnyDType;

struct Operator {
  enum Trait : std::uint16_t {
    each = 1,            ///< It works on each element alone, with broadcasting, and so in any layout.
    keeps_shape = 2,     ///< Its output has the shape of its first input.
    keeps_rank = 4,      ///< Or at least the rank.
    gives_bool = 8,      ///< Else it gives its operands' dtype.
    gives_int64 = 16,    ///< As does every output but the first, unless it `splits`.
    splits = 32,         ///< All of its outputs have its operands' dtype.
    picks = 64,          ///< It only picks among its operands, so integers may go through it as floats.
    ignores_sign = 128,  ///< uint64 may go through it as int64.
    takes_sizes = 256,   ///< It is used in shape arithmetic.
  };

  std::string_view names;
  /// What ONNX allows its operands to be, less those that ONNX Runtime lacks and that have an exact stand-in.
  DTypes dtypes;
  unsigned traits = 0;
  std::uint32_t operands = ~0U;  ///< A bit for each input that has that dtype. Those past the last bit do too.
  int opset = 0;                 ///< The first that has it.

  bool has(Trait trait) const { return (traits & trait) != 0; }
  bool is_operand(std::size_t slot) const { return (operands >> (slot < 31 ? slot : 31) & 1) != 0; }
};

namespace operators {
using O = Operator;

inline constexpr Operator kAllOperators[] = {
    {"Add Sub Mul", kWide, O::each | O::takes_sizes},
    {"Div Max Min", kWide, O::each | O::takes_sizes},
    {"Mod", kReal | kIntegers, O::each | O::takes_sizes},
    {"Pow", kReal, O::each},
    {"Sum", kReal, O::each},
    {"Abs Sign", kReal | kIntegers, O::each},
    {"Neg", kReal | eval::kSigned, O::each | O::takes_sizes},
    {"Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Elu Erf Exp Floor HardSigmoid LeakyRelu Log Reciprocal Relu Round "
     "Selu Sigmoid Sin Sinh Softplus Softsign Sqrt Tan Tanh",
     kReal, O::each},
    {"HardSwish", kReal, O::each, ~0U, 14},
    {"Gelu", kReal, O::each, ~0U, 20},
    {"Clip", kWide | kBytes, O::each},
    {"Equal", kReal | kIntegers | kBool | eval::kStrings, O::each | O::gives_bool | O::takes_sizes},
    {"Less LessOrEqual Greater GreaterOrEqual", kReal | kIntegers, O::each | O::gives_bool | O::takes_sizes},
    {"IsNaN", kReal, O::each | O::gives_bool},
    {"IsInf", eval::kWideFloats, O::each | O::gives_bool},
    {"And Or Xor Not", kBool, O::each},
    {"Where", kNumbers | only(DType::uint8) | eval::kStrings, O::each | O::ignores_sign | O::takes_sizes, 0b110},
    {"BitShift", only(DType::uint64), O::each},
    {"BitwiseAnd BitwiseNot BitwiseOr BitwiseXor", kIntegers, O::each, ~0U, 18},
    {"StringConcat", eval::kStrings, O::each, ~0U, 20},

    {"Concat", kAll, O::keeps_rank | O::takes_sizes},
    {"Slice", kAll, O::keeps_rank | O::takes_sizes, 1},
    {"Gather Reshape Squeeze Unsqueeze", kAll, O::takes_sizes, 1},
    {"Split", kAll, O::keeps_rank | O::splits | O::takes_sizes, 1},
    {"Expand Flatten GatherND", kAll, 0, 1},
    {"Compress GatherElements", kAll, O::keeps_rank, 1},
    {"Identity ReverseSequence", kAll, O::keeps_shape, 1},
    {"Tile", kReal | kIntegers | kBool | eval::kStrings, O::keeps_rank, 1},
    {"Pad", kWide | kBytes | kBool, O::keeps_rank, 0b101},
    {"ScatterElements", eval::kWideFloats | kIntegers | kBool | eval::kStrings, O::keeps_shape, 0b101},
    {"DepthToSpace SpaceToDepth", kReal, O::keeps_rank | O::picks},
    {"Range", only(DType::int64), O::takes_sizes},
    {"Size", kReal | kIntegers | kBool | eval::kStrings, O::gives_int64},
    {"NonZero", kBool, O::gives_int64},
    {"Unique", kReal | only(DType::int64) | only(DType::int8) | eval::kStrings, O::ignores_sign},

    {"ReduceMax ReduceMin", kNumbers | kBytes, O::takes_sizes, 1},
    {"ReduceSum ReduceProd", kNumbers, O::ignores_sign | O::takes_sizes, 1},
    {"ReduceMean ReduceL2", kReal, 0, 1},
    {"ArgMax ArgMin", kNumbers | kBytes, O::gives_int64},
    {"CumSum", eval::kWideFloats | kIndices, O::keeps_shape | O::ignores_sign, 1},
    {"TopK", kNumbers, O::keeps_rank, 1},

    {"MatMul", kWide},
    {"Einsum", kNumbers, O::ignores_sign},
    {"Gemm Conv ConvTranspose AveragePool GlobalAveragePool", kReal, O::keeps_rank},
    {"MaxPool", kReal | kBytes, O::keeps_rank | O::picks},
    {"Det", kReal},
    {"BatchNormalization LRN LogSoftmax Softmax", kReal, O::keeps_shape},
    {"LayerNormalization", kReal, O::keeps_shape, ~0U, 17},
    {"Resize", kSingle | only(DType::int32) | kBytes, O::keeps_rank, 1},
    {"NonMaxSuppression", kSingle, O::gives_int64, 0b11011},
    {"LSTM GRU", kReal, O::splits, 0b1101111},
};
}  // namespace operators

/// Null for an op that only a user's converter writes, or whose converter says what it gives.
inline const Operator* find_operator(std::string_view op) {
  static const Table<const Operator*> by_name = [] {
    Table<const Operator*> table;
    for (const Operator& row : operators::kAllOperators) {
      for (std::string_view names = row.names; !names.empty();) table[next_part(names, ' ')] = &row;
    }
    return table;
  }();
  const Operator* const* found = by_name.find(op);
  return found != nullptr ? *found : nullptr;
}

/// The narrowest dtype that the op takes and that gives the same results as `given`, or `invalid`.
inline DType working_dtype(const Operator& op, DType given) {
  constexpr DTypes kShort = kBool | kBytes | only(DType::int16) | only(DType::uint16);
  const struct {
    DTypes from;
    DType to;
  } widenings[] = {
      {kAll, given},
      {only(DType::float16) | only(DType::bfloat16), DType::float32},
      {kBool, DType::uint8},
      {kShort, DType::int32},
      {kShort | only(DType::int32) | only(DType::uint32), DType::int64},
      {op.has(Operator::ignores_sign) ? only(DType::uint64) : 0, DType::int64},
      {op.has(Operator::picks) ? kShort : 0, DType::float32},
      {op.has(Operator::picks) ? only(DType::int32) | only(DType::uint32) : 0, DType::float64},
  };
  for (const auto& widening : widenings) {
    if (is_one_of(given, widening.from) && is_one_of(widening.to, op.dtypes)) return widening.to;
  }
  return DType::invalid;
}

/// The arithmetic that an op does on constants, for those that converters use on sizes and parameters.
inline std::optional<eval::Scalar> scalar_of(std::string_view op, DType dtype) {
  using eval::Scalar;
  constexpr struct {
    std::string_view op;
    Scalar scalar;
  } kScalars[] = {{"Add", Scalar::add},         {"Sub", Scalar::subtract},
                  {"Mul", Scalar::multiply},    {"Div", Scalar::divide},
                  {"Max", Scalar::maximum},     {"Min", Scalar::minimum},
                  {"Neg", Scalar::negate},      {"Abs", Scalar::abs},
                  {"Floor", Scalar::floor},     {"Ceil", Scalar::ceil},
                  {"Round", Scalar::round},     {"Equal", Scalar::equal},
                  {"Less", Scalar::less},       {"LessOrEqual", Scalar::less_equal},
                  {"Greater", Scalar::greater}, {"GreaterOrEqual", Scalar::greater_equal},
                  {"And", Scalar::bit_and},     {"Or", Scalar::bit_or},
                  {"Not", Scalar::invert}};
  for (const auto& row : kScalars) {
    if (row.op == op) return row.scalar;
  }
  if (op == "Mod") return is_one_of(dtype, kIntegers) ? Scalar::floor_mod : Scalar::truncate_mod;
  return std::nullopt;
}

}  // namespace tfgraph_lite::detail::lowering
