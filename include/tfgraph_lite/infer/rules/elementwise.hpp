#pragma once

#include "tfgraph_lite/infer/signature.hpp"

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

/// The ops that are followed only on whole numbers, where rounding cannot differ from TensorFlow's.
inline MaybeInt calculate_whole(std::string_view op, MaybeInt x, MaybeInt y) {
  const Index carry = x % y != 0 && (x < 0) != (y < 0) ? 1 : 0;
  if (op == "TruncateDiv") return x / y;
  if (op == "FloorDiv") return x / y - carry;
  if (op == "Mod" || op == "TruncateMod") return x % y;
  if (op == "FloorMod") return x % y + y * carry;
  if (op == "Pow" && y >= 0 && y < 64) {
    MaybeInt power = 1;
    for (Index i = 0; i < y; ++i) power = power * x;
    return power;
  }
  if (op != "Sqrt") return kUnknown;
  MaybeInt root = x;
  while (root > x / root) root = (root + x / root) / 2;
  return root * root == x ? root : kUnknown;
}

/// Works out one element, for the ops that take part in computing shapes. Those with one input ignore `y`.
inline Value calculate(std::string_view op, double x, double y) {
  if (op == "Cast") return x;
  if (op == "Add" || op == "AddV2" || op == "AddN") return x + y;
  if (op == "Sub") return x - y;
  if (op == "Mul") return x * y;
  if (op == "Maximum") return x > y ? x : y;
  if (op == "Minimum") return x < y ? x : y;
  if (op == "Equal") return x == y;
  if (op == "NotEqual") return x != y;
  if (op == "Less") return x < y;
  if (op == "LessEqual") return x <= y;
  if (op == "Greater") return x > y;
  if (op == "GreaterEqual") return x >= y;
  if (op == "LogicalAnd") return x != 0 && y != 0;
  if (op == "LogicalOr") return x != 0 || y != 0;
  if (op == "LogicalNot") return x == 0;
  if (op == "Neg") return -x;
  if (op == "Abs") return x < 0 ? -x : x;
  if (op == "Square") return x * x;
  if (op == "Ceil") return round_up(x);
  if (op == "Floor") return round_down(x);
  if (op == "Round" || op == "Rint") return round_to_even(x);
  if ((op == "Div" || op == "RealDiv") && y != 0) return x / y;
  if (x != towards_zero(x) || y != towards_zero(y)) return {};
  return to_value(calculate_whole(op, static_cast<std::int64_t>(x), static_cast<std::int64_t>(y)));
}

/// Applies the node's op to each pair of elements.
inline Values calculate(Context& c, Values left, const Values& right) {
  for (std::size_t i = 0; i < left.size() && i < right.size(); ++i) {
    const bool is_ready = is_exact(left[i]) && is_exact(right[i]);
    const Value result = is_ready ? calculate(c.op(), left[i].value_or(0), right[i].value_or(0)) : Value();
    left[i] = result ? as_element(*result, c.result(0).type.dtype) : result;
  }
  return left;
}

inline void unary_arithmetic(Context& c) { c.out(0, c.in(0), calculate(c, c.fact(0).values, c.fact(0).values)); }

inline void binary(Context& c) {
  Shape shape = broadcast(c, c.in(0), c.in(1));
  if (c.fact(0).values.empty() || c.fact(1).values.empty()) return c.out(0, std::move(shape));
  c.out(0, shape, calculate(c, broadcast_values(c.fact(0), shape), broadcast_values(c.fact(1), shape)));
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
  const Value element = c.op() == "OnesLike" ? 1 : 0;
  const bool is_wanted = !c.fact(0).values.empty();
  c.out(0, c.in(0), Values(is_wanted ? c.fact(0).values.size() : 0, element));
  if (c.fact(0).type.dtype == DType::variant) c.hold(0, c.fact(0).contents);
}

inline void add_n(Context& c) {
  Fact sum = c.fact(0);
  for (Index i = 1; i < c.inputs(); ++i) {
    const Fact& term = c.fact(i);
    sum.type.shape = c.same(sum.type.shape, term.type.shape);
    sum.values = term.values.size() == sum.values.size() ? calculate(c, sum.values, term.values) : Values();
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
      if (condition[i] != 1.0) chosen[i] = condition[i] ? otherwise[i] : Value();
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
    {"Abs Cast Ceil Floor LogicalNot Neg Rint Round Sqrt Square", unary_arithmetic},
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
