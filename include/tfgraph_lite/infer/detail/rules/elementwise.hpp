#pragma once

#include <string_view>
#include <utility>

#include "tfgraph_lite/infer/detail/signature.hpp"

namespace tfgraph_lite::detail::inference {

inline void unchanged(Context& c) { c.out(0, c.in(0)); }

inline Shape broadcast(Context& c, const Shape& a, const Shape& b) {
  if (!a.has_rank() || !b.has_rank()) return {};
  if (a == b || b.is_scalar()) return a;
  ShapeBuilder shape;
  for (Index axis = -*greater(rank_of(a), rank_of(b)); axis < 0; ++axis) {
    const MaybeInt left = -axis > rank_of(a) ? 1 : at(a, axis);
    const MaybeInt right = -axis > rank_of(b) ? 1 : at(b, axis);
    if (left != 1 && right != 1 && left != right) {
      c.mismatch("sizes " + left.text() + " and " + right.text() + " do not broadcast");
    }
    shape.add(left == 1 ? right : right == 1 ? left : left.otherwise(right));
  }
  return shape.take();
}

/// Applies an op to each pair of elements of the node's first input's dtype. One with a single input ignores `right`.
inline Values calculate(Context& c, std::string_view name, Values left, const Values& right) {
  const DType dtype = c.fact(0).type.dtype;
  const eval::ScalarOp* op = left.empty() || left.size() != right.size() ? nullptr : eval::find_scalar_op(name);
  if (op == nullptr || (op->dtypes & eval::only(dtype)) == 0 || c.fact(c.inputs() - 1).type.dtype != dtype) return {};
  for (std::size_t i = 0; i < left.size(); ++i) left[i] = calculate(op->scalar, left[i], right[i], dtype);
  return left;
}

inline void unary_arithmetic(Context& c) {
  c.out(0, c.in(0), calculate(c, c.op(), c.fact(0).values, c.fact(0).values));
}

inline void cast_elements(Context& c) {
  const DType source = c.fact(0).type.dtype, target = c.result(0).type.dtype;
  Values values = is_followed(source) && is_followed(target) ? c.fact(0).values : Values();
  if (!values.empty() && is_float(source) && c.flag("Truncate")) values.clear();
  for (Value& value : values) {
    if (value) value = eval::convert(*value, number_format(source), number_format(target));
  }
  c.out(0, c.in(0), std::move(values));
}

inline void binary(Context& c) {
  Shape shape = broadcast(c, c.in(0), c.in(1));
  if (c.fact(0).values.empty() || c.fact(1).values.empty()) return c.out(0, std::move(shape));
  c.out(0, shape, calculate(c, c.op(), broadcast_values(c.fact(0), shape), broadcast_values(c.fact(1), shape)));
}

/// Without `incompatible_shape_error`, shapes that do not broadcast give a scalar.
inline void equality(Context& c) {
  const bool may_be_scalar = !c.flag("incompatible_shape_error");
  if (may_be_scalar && c.is_sound() && !(is_complete(c.in(0)) && is_complete(c.in(1)))) return;
  for (Index axis = -1; may_be_scalar && -axis <= lesser(rank_of(c.in(0)), rank_of(c.in(1))); --axis) {
    const MaybeInt left = at(c.in(0), axis);
    const MaybeInt right = at(c.in(1), axis);
    if (left != 1 && right != 1 && left != right) return c.out(0, Shape::scalar());
    if (left.known() != right.known() && left.otherwise(right) != 1) return;
  }
  binary(c);
}

inline void filled_like(Context& c) {
  const Value element = c.op() != "OnesLike" ? 0 : is_float(c.fact(0).type.dtype) ? eval::lane_of(1) : 1;
  const bool is_wanted = !c.fact(0).values.empty();
  c.out(0, c.in(0), Values(is_wanted ? c.fact(0).values.size() : 0, element));
  if (c.fact(0).type.dtype == DType::variant) c.hold(0, c.fact(0).contents);
}

inline void add_n(Context& c) {
  Fact sum = c.fact(0);
  for (Index i = 1; i < c.inputs(); ++i) {
    const Fact& term = c.fact(i);
    sum.type.shape = c.same(sum.type.shape, term.type.shape);
    sum.values = calculate(c, "AddV2", sum.values, term.values);
    sum.contents = sum.type.dtype == DType::variant ? alike(sum.contents, term.contents) : Contents();
  }
  c.out(0, sum);
}

/// Every input is a scalar or has the output's shape.
inline void scalars_or_same(Context& c) {
  Shape shape;
  Index scalars = 0;
  for (Index i = 0; i < c.inputs(); ++i) {
    if (rank_of(c.in(i)) == 0) ++scalars;
    if (rank_of(c.in(i)) > 0) shape = c.same(shape, c.in(i));
  }
  c.out(0, scalars == c.inputs() ? Shape::scalar() : shape);
}

inline void choose(Context& c, const Shape& shape, bool condition_broadcasts) {
  Values chosen;
  if (condition_broadcasts && !c.fact(0).values.empty()) {
    const Values condition = broadcast_values(c.fact(0), shape);
    const Values otherwise = broadcast_values(c.fact(2), shape);
    chosen = broadcast_values(c.fact(1), shape);
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      if (condition[i] != 1) chosen[i] = condition[i] ? otherwise[i] : Value();
    }
  }
  c.out(0, shape, chosen);
  c.hold(0, either(c.fact(1).contents, c.fact(2).contents));
}

/// The condition is a scalar, picks rows, or has the shape of the values.
inline void select(Context& c) {
  const Shape& condition = c.in(0);
  Shape shape = c.same(c.in(1), c.in(2));
  if (rank_of(condition) > 1) shape = c.same(shape, condition);
  if (rank_of(condition) == 1 && shape.has_rank()) {
    shape =
        rank_of(shape) == 0 ? c.same(shape, condition) : with_size(shape, 0, c.same(at(shape, 0), at(condition, 0)));
  }
  choose(c, shape, rank_of(condition) == 0 || rank_of(condition) == rank_of(shape));
}

inline void select_v2(Context& c) { choose(c, broadcast(c, c.in(0), broadcast(c, c.in(1), c.in(2))), true); }

inline void bucketize_features(Context& c) {
  for (Index port = 0; port < c.outputs(); ++port) c.out(port, c.ranked(port, 1));
}

inline constexpr Rule kElementwiseRules[] = {
    {"Acos Acosh Angle Asin Asinh Atan Atanh BesselI0 BesselI0e BesselI1 BesselI1e BesselJ0 BesselJ1 BesselK0 "
     "BesselK0e BesselK1 BesselK1e BesselY0 BesselY1 Bucketize CheckNumerics CheckNumericsV2 ClipByValue ComplexAbs "
     "Conj Cos Cosh DataFormatDimMap Dawsn Digamma Elu Erf Erfc Erfinv Exp Expint Expm1 FresnelCos FresnelSin Imag "
     "Inv Invert IsFinite IsInf IsNan LeakyRelu Lgamma Log Log1p Ndtri PopulationCount Real Reciprocal Relu Relu6 "
     "Rsqrt Selu Sigmoid Sign Sin Sinh Softplus Softsign Tan Tanh _HostCast",
     unchanged},
    {"Cast", cast_elements},
    {"Abs Ceil Floor LogicalNot Neg Rint Round Sqrt Square", unary_arithmetic},
    {"Add AddV2 Atan2 BitwiseAnd BitwiseOr BitwiseXor Complex Div DivNoNan FloorDiv FloorMod Greater GreaterEqual "
     "Igamma IgammaGradA Igammac LeftShift Less LessEqual LogicalAnd LogicalOr Maximum Minimum Mod Mul MulNoNan "
     "NextAfter Polygamma Pow RandomGammaGrad RealDiv RightShift SquaredDifference Sub TruncateDiv TruncateMod Xdivy "
     "Xlog1py Xlogy Zeta",
     binary},
    {"Equal NotEqual", equality},
    {"OnesLike ZerosLike", filled_like},
    {"ApproximateEqual EluGrad LeakyReluGrad Relu6Grad ReluGrad SeluGrad SoftplusGrad SoftsignGrad", "A A -> A"},
    {"InvGrad ReciprocalGrad RsqrtGrad SigmoidGrad SqrtGrad TanhGrad", unchanged},
    {"AddN", add_n},
    {"BoostedTreesBucketize", bucketize_features},
    {"AccumulateNV2", "-> @shape"},
    {"Betainc", scalars_or_same},
    {"Select", select},
    {"SelectV2", select_v2},
    {"Cross", "[A,3] [A,3] -> [A,3]"},
};

}  // namespace tfgraph_lite::detail::inference
