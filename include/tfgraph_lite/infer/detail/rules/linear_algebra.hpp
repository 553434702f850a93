#pragma once

#include <string_view>

#include "tfgraph_lite/infer/detail/rules/elementwise.hpp"

namespace tfgraph_lite::detail::inference {

/// The rows and columns of the product of two matrices, or of the last two axes of two batches.
inline Shape product_shape(Context& c, const Shape& a, bool transpose_a, const Shape& b, bool transpose_b) {
  const MaybeInt left = at(a, transpose_a ? -2 : -1);
  const MaybeInt right = at(b, transpose_b ? -1 : -2);
  if (left != right) c.mismatch("cannot multiply " + left.text() + " columns by " + right.text() + " rows");
  return dims({at(a, transpose_a ? -1 : -2), at(b, transpose_b ? -2 : -1)});
}

inline void mat_mul(Context& c) {
  c.out(0, product_shape(c, c.ranked(0, 2), c.flag("transpose_a"), c.ranked(1, 2), c.flag("transpose_b")));
}

inline void batch_mat_mul(Context& c) {
  const Shape a = c.at_least(0, 2);
  const Shape b = c.at_least(1, 2);
  const Shape batch =
      c.op() == "BatchMatMul" ? c.same(before(a, -2), before(b, -2)) : broadcast(c, before(a, -2), before(b, -2));
  c.out(0, batch + product_shape(c, a, c.flag("adj_x"), b, c.flag("adj_y")));
}

inline void einsum(Context& c) {
  constexpr std::string_view kEllipsis = "...";
  const std::string_view equation = c.text("equation");
  const std::size_t arrow = equation.find("->");
  if (arrow == std::string_view::npos || count(equation) > 4 * kMaxRank) return;
  MaybeInt sizes[256];  // By label.
  Shape batch = Shape::scalar();
  std::string_view operands = head(equation, arrow);
  for (Index input = 0; input < c.inputs() && input < 2; ++input) {
    const std::string_view labels = next_part(operands, ',');
    const std::size_t dots = labels.find(kEllipsis);
    const bool has_batch = dots != std::string_view::npos;
    const std::string_view leading = head(labels, dots);
    const std::string_view trailing = has_batch ? tail(labels, dots + kEllipsis.size()) : "";
    const Index named = count(leading) + count(trailing);
    const Shape shape = has_batch ? c.at_least(input, named) : c.ranked(input, named);
    for (Index i = 0; i < named; ++i) {
      const bool leads = i < count(leading);
      MaybeInt& size =
          sizes[static_cast<unsigned char>(leads ? leading[to_size(i)] : trailing[to_size(i) - leading.size()])];
      size = c.same(size, at(shape, leads ? i : i - named));
    }
    if (has_batch) batch = broadcast(c, batch, from(before(shape, rank_of(shape) - count(trailing)), count(leading)));
  }
  ShapeBuilder shape;
  for (std::string_view labels = tail(equation, arrow + 2); !labels.empty();) {
    const bool is_batch = starts_with(labels, kEllipsis);
    shape.add(is_batch ? batch : dims({sizes[static_cast<unsigned char>(labels[0])]}));
    labels = tail(labels, is_batch ? kEllipsis.size() : 1);
  }
  c.out(0, shape.take());
}

/// The shape of vectors that were not asked for. The import has them empty, but the kernels give a scalar.
inline Shape unwanted_vectors(Context& c) { return c.is_sound() ? Shape() : dims({0}); }

inline void eigen(Context& c) {
  match(c, "[B,n,n] -> [B,n] [B,n,n]");
  if (!c.flag("compute_v")) c.out(1, unwanted_vectors(c));
}

inline void packed_eigen(Context& c) {
  match(c, "[B,n,n] -> [B,n,n]");
  const Shape square = c.result(0).type.shape;
  c.out(0, before(square, -2) + dims({at(square, -1) + 1, at(square, -1)}));
}

/// Triangular systems broadcast their batches. A banded matrix has one row for each band.
inline void triangular_solve(Context& c) {
  const Shape matrix = c.at_least(0, 2);
  const Shape right = c.at_least(1, 2);
  const MaybeInt rows = c.op() == "MatrixTriangularSolve" ? c.same(at(matrix, -1), at(matrix, -2)) : at(matrix, -1);
  c.out(0, broadcast(c, before(matrix, -2), before(right, -2)) + dims({c.same(rows, at(right, -2)), at(right, -1)}));
}

inline void qr(Context& c) {
  const Shape input = c.at_least(0, 2);
  const MaybeInt inner = c.flag("full_matrices") ? at(input, -2) : lesser(at(input, -2), at(input, -1));
  c.out(0, before(input, -1) + dims({inner}));
  c.out(1, before(input, -2) + dims({inner, at(input, -1)}));
}

inline void svd(Context& c) {
  const Shape input = c.at_least(0, 2);
  const MaybeInt least = lesser(at(input, -2), at(input, -1));
  c.out(0, before(input, -2) + dims({least}));
  for (Index port = 1; port <= 2; ++port) {
    const MaybeInt size = at(input, port - 3);
    const Shape vectors = before(input, -2) + dims({size, c.flag("full_matrices") ? size : least});
    c.out(port, c.flag("compute_uv") ? vectors : unwanted_vectors(c));
  }
}

inline void diagonal_part(Context& c) {
  const MaybeInt half = maybe_rank(c.at_least(0, 2)) / 2;
  c.out(0, c.same(before(c.in(0), half), from(c.in(0), half)));
}

inline void matrix_diagonal(Context& c) {
  const MaybeInt lower = c.value(1, 0), upper = c.value(1, element_count(c.in(1)) - 1);  // The diagonals.
  const Shape input = c.at_least(0, 1);
  if (!lower.known() || !upper.known()) return;
  const MaybeInt least_rows = at(input, -1) - lesser(upper, 0);
  const MaybeInt least_columns = at(input, -1) + greater(lower, 0);
  const Shape batch = before(input, lower == upper ? -1 : -2);
  MaybeInt rows = c.value(2);
  MaybeInt columns = c.value(3);
  if (!rows.known() || !columns.known()) return c.out(0, batch + dims({rows, columns}));
  if (rows == -1 && columns == -1) rows = columns = greater(least_rows, least_columns);
  const Shape matrix = dims({rows == -1 ? least_rows : rows, columns == -1 ? least_columns : columns});
  c.out(0, batch + matrix);
}

inline void matrix_diagonal_part(Context& c) {
  const Shape input = c.at_least(0, 2);
  const MaybeInt lower = c.inputs() > 1 ? c.value(1, 0) : 0;
  const MaybeInt upper = c.inputs() > 1 ? c.value(1, element_count(c.in(1)) - 1) : 0;
  const MaybeInt length = lesser(at(input, -2) + lesser(upper, 0), at(input, -1) - greater(lower, 0));
  if (lower == upper) c.out(0, before(input, -2) + dims({length}));
  if (lower < upper) c.out(0, before(input, -2) + dims({upper - lower + 1, length}));
}

inline void matrix_set_diagonal(Context& c) {
  const bool is_one = c.inputs() == 2 || (c.is_constant(2) && element_count(c.in(2)) == 1);
  c.out(0, refined(c.at_least(0, 2), is_one ? before(c.in(1), -1) + of_rank(2) : Shape()));
}

inline void real_fourier(Context& c) {
  const Index rank = c.is_one_of("IRFFT3D RFFT3D") ? 3 : c.is_one_of("IRFFT2D RFFT2D") ? 2 : 1;
  const Shape lengths = refined(of_rank(rank), c.shape_in(1));
  const MaybeInt last = at(lengths, -1);
  const bool is_halved = c.is_one_of("RFFT RFFT2D RFFT3D") && !(last == 0);
  c.out(0, before(c.at_least(0, rank), -rank) + with_size(lengths, rank - 1, is_halved ? last / 2 + 1 : last));
}

inline constexpr Rule kLinearAlgebraRules[] = {
    {"MatMul SparseMatMul _FusedMatMul", mat_mul},
    {"BatchMatMul BatchMatMulV2 BatchMatMulV3", batch_mat_mul},
    {"Einsum", einsum},
    {"Cholesky CholeskyGrad MatrixExponential MatrixInverse MatrixLogarithm MatrixSquareRoot", "[B,n,n] -> [B,n,n]"},
    {"LogMatrixDeterminant MatrixDeterminant", "[B,n,n] -> B"},
    {"Lu", "[B,n,n] -> [B,n,n] [B,n]"},
    {"Eig SelfAdjointEigV2", eigen},
    {"SelfAdjointEig", packed_eigen},
    {"MatrixSolve", "[B,n,n] [B,n,k] -> [B,n,k]"},
    {"MatrixSolveLs", "[B,m,n] [B,m,k] -> [B,n,k]"},
    {"BandedTriangularSolve MatrixTriangularSolve", triangular_solve},
    {"TridiagonalSolve", "[B,3,m] [B,m,k] -> [B,m,k]"},
    {"TridiagonalMatMul", "* * * A -> A"},
    {"Qr", qr},
    {"Svd", svd},
    {"Diag", "[A,n] -> [A,n,A,n]"},
    {"DiagPart", diagonal_part},
    {"MatrixBandPart", unchanged},
    {"MatrixDiag", "[B,n] -> [B,n,n]"},
    {"MatrixDiagV2 MatrixDiagV3", matrix_diagonal},
    {"MatrixDiagPart MatrixDiagPartV2 MatrixDiagPartV3", matrix_diagonal_part},
    {"MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3", matrix_set_diagonal},
    {"FFT IFFT", "[B,a] -> [B,a]"},
    {"FFT2D IFFT2D", "[B,a,b] -> [B,a,b]"},
    {"FFT3D IFFT3D", "[B,a,b,c] -> [B,a,b,c]"},
    {"IRFFT IRFFT2D IRFFT3D RFFT RFFT2D RFFT3D", real_fourier},
};

}  // namespace tfgraph_lite::detail::inference
