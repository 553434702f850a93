#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "tfgraph_lite/eval/detail/formula.hpp"
#include "tfgraph_lite/eval/detail/movement.hpp"

// Ops on the matrices that a tensor's last two axes make.
namespace tfgraph_lite::detail::eval {

/// `numbers` are the rows and columns of one result. The second input has been transposed.
inline void multiply_matrices(const Operands& in, Ints& result) {
  const std::size_t rows = to_size(in.numbers[0]), columns = to_size(in.numbers[1]);
  const std::size_t depth = in.x.size() / (result.size() / columns);
  for (std::size_t i = 0; i < result.size() && depth > 0; ++i) {
    const Lane* a = &in.x[i / columns * depth];
    const Lane* b = &in.y[(i / columns / rows * columns + i % columns) * depth];
    if (in.format.is_float()) {
      double total = 0;
      for (std::size_t k = 0; k < depth; ++k) total += real_of(a[k]) * real_of(b[k]);
      result[i] = lane_of(total);
    } else {
      std::uint64_t total = 0;
      for (std::size_t k = 0; k < depth; ++k)
        total += static_cast<std::uint64_t>(a[k]) * static_cast<std::uint64_t>(b[k]);
      result[i] = static_cast<Lane>(total);
    }
  }
}

/// One input, with its batch broadcast.
inline Tensor matrices_in(Evaluation& e, std::size_t input, const Ints& batch, bool is_flipped) {
  const Tensor all = broadcast_to(e, e.in(input), batch + from(e.sizes(input), e.rank(input) - 2));
  Ints order = counting(length(batch) + 2);
  if (is_flipped) std::swap(order[batch.size()], order.back());
  return transposed(e, all, order);
}

inline void mat_mul(Evaluation& e) {
  constexpr Index kMostProducts = Index{1} << 30;
  if (!e.require(e.rank(0) >= 2 && e.rank(1) >= 2, "it takes matrices")) return;
  const Ints first = before(e.sizes(0), e.rank(0) - 2), second = before(e.sizes(1), e.rank(1) - 2);
  const Ints batch = broadcast(e, first, second);
  e.require(e.op() == "MatMul" ? batch.empty() : e.op() != "BatchMatMul" || first == second, "the batches do not fit");
  const Tensor inputs[] = {matrices_in(e, 0, batch, e.flag("transpose_a") || e.flag("adj_x")),
                           matrices_in(e, 1, batch, !e.flag("transpose_b") && !e.flag("adj_y"))};
  if (!e.ok()) return;
  const Index depth = sizes_of(inputs[0]).back();
  const Ints matrix = {sizes_of(inputs[0])[batch.size()], sizes_of(inputs[1])[batch.size()]}, shape = batch + matrix;
  if (!e.require(depth == sizes_of(inputs[1]).back(), "the inner sizes differ") || !e.fits(shape, 0)) return;
  e.check(depth == 0 || product(shape) <= kMostProducts / depth, Errc::too_large, "it takes over 2^30 multiplications");
  e.out(by_formula(e, multiply_matrices, e.in(0).dtype(), shape, inputs, matrix));
}

/// `numbers` are the columns, and how many diagonals below and above the main one are set; all of them if negative.
inline void mark_band(const Operands& in, Ints& result) {
  for (std::size_t i = 0; i < result.size(); ++i) {
    const Index above = static_cast<Index>(i) % in.numbers[0] - static_cast<Index>(i) / in.numbers[0];
    result[i] = (in.numbers[1] < 0 || -above <= in.numbers[1]) && (in.numbers[2] < 0 || above <= in.numbers[2]) ? 1 : 0;
  }
}

inline Tensor band(Evaluation& e, Index rows, Index columns, Index below, Index above) {
  return by_formula(e, mark_band, DType::boolean, {rows, columns}, {}, {columns, below, above});
}

inline void band_part(Evaluation& e) {
  const Index below = e.scalar(1), above = e.scalar(2);
  if (!e.require(e.rank(0) >= 2, "it takes matrices")) return;
  const Index rows = e.sizes(0)[e.rank(0) - 2], columns = e.sizes(0).back();
  e.require(below <= rows && above <= columns, "the band is wider than the matrix");
  e.out(selected(e, band(e, rows, columns, below, above), e.in(0), zero(e, e.in(0).dtype())));
}

inline void matrix_diag(Evaluation& e) {
  if (!e.require(e.rank(0) >= 1, "it takes vectors")) return;
  const Index size = e.sizes(0).back();
  const bool has_options = e.inputs.size() > 1;
  if (has_options) {
    const Index rows = e.scalar(2), columns = e.scalar(3);
    e.require(e.rank(4) == 0, "the filler is not a scalar");
    e.cover(e.scalar(1) == 0 && (rows == -1 || rows == size) && (columns == -1 || columns == size),
            "only a square matrix's main diagonal is covered");
  }
  const Tensor column = reshaped(e, e.in(0), e.sizes(0) + Ints{1});
  e.out(selected(e, band(e, size, size, 0, 0), column, has_options ? e.in(4) : zero(e, e.in(0).dtype())));
}

inline void set_diag(Evaluation& e) {
  if (!e.require(e.rank(0) >= 2, "it takes matrices")) return;
  e.cover(e.inputs.size() == 2 || e.scalar(2) == 0, "only the main diagonal is covered");
  const Index rows = e.sizes(0)[e.rank(0) - 2], columns = e.sizes(0).back();
  const Ints batch = before(e.sizes(0), e.rank(0) - 2);
  e.require(e.sizes(1) == batch + Ints{rows < columns ? rows : columns}, "the diagonal does not fit");
  const Tensor diagonal = reshaped(e, e.in(1), batch + (rows < columns ? Ints{rows, 1} : Ints{1, columns}));
  e.out(selected(e, band(e, rows, columns, 0, 0), diagonal, e.in(0)));
}

inline constexpr DTypes kMultiplied = kFloats | kIndices | only(DType::int16);

inline constexpr Kernel kMatrixKernels[] = {
    {"BatchMatMul", mat_mul, kMultiplied},         {"BatchMatMulV2", mat_mul, kMultiplied},
    {"MatMul", mat_mul, kFloats | kIndices},       {"MatrixBandPart", band_part, kReals | kBool},
    {"MatrixDiag", matrix_diag, kReals | kBool},   {"MatrixDiagV2", matrix_diag, kReals | kBool},
    {"MatrixDiagV3", matrix_diag, kReals | kBool}, {"MatrixSetDiag", set_diag, kReals | kBool},
    {"MatrixSetDiagV2", set_diag, kReals | kBool}, {"MatrixSetDiagV3", set_diag, kReals | kBool},
};

}  // namespace tfgraph_lite::detail::eval
