#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "tfgraph_lite/onnx/detail/ops/shapes.hpp"

// Matrix products and diagonals.
namespace tfgraph_lite::detail::lowering {

/// With its last two axes swapped.
inline Value flipped(Value x) {
  return has_rank(x, 2) ? transpose(x, moving(rank_of(x), rank_of(x) - 1, rank_of(x) - 2)) : Value();
}

/// Transpose -> Reshape -> MatMul(kernel)    =>    Reshape -> MatMul(kernel with its rows in that order)
inline void flatten_in_place(Value& x, Value& kernel) {
  const OnnxNode* node = made_by(x, "Reshape");
  if (node == nullptr || rank_of(x) != 2 || !is_constant(kernel) || rank_of(kernel) != 2) return;
  const Held held = Held::of(node->inputs[0]);
  const Ints row = part(node->inputs[0].shape().sizes(), 1), matrix = kernel.shape().sizes();
  if (!held.is_moved() || matrix[0] < 1 || product_of_sizes(row) != matrix[0]) return;
  const Index rank = length(row) + 1;
  kernel = reshape(transpose(reshape(kernel, row + Ints{matrix[1]}), moving(rank, rank - 2, 0)), matrix);
  x = reshape(held.value, Ints{known_size(x, 0), matrix[0]});
}

inline Value matrix_product(Lowering& to) {
  const bool is_plain = is(to, "MatMul"), flips_a = flag(to, is_plain ? "transpose_a" : "adj_x");
  const bool flips_b = flag(to, is_plain ? "transpose_b" : "adj_y");
  Value a = cast(to.input(0), to.output_type().dtype), b = cast(to.input(1), to.output_type().dtype);
  if (is_plain) {
    a = shaped(a, Ints{-1, -1});
    b = shaped(b, Ints{-1, -1});
  }
  if (is_plain && is_float(a) && (flips_a || flips_b))
    return make("Gemm", {a, b}, {{"transA", flips_a}, {"transB", flips_b}});
  if (!flips_a && !flips_b) flatten_in_place(a, b);
  return make("MatMul", {flips_a ? flipped(a) : a, flips_b ? flipped(b) : b});
}

/// The labels of one term of an equation, with a digit for each axis of an ellipsis. The last of those is always 9.
inline std::string labels_of(std::string_view term, Index rank) {
  const std::size_t dots = term.find("...");
  if (dots == std::string_view::npos) return std::string(term);
  const Index hidden = std::clamp<Index>(rank - static_cast<Index>(term.size()) + 3, 0, 10);
  return concat(head(term, dots), tail("0123456789", to_size(10 - hidden)), tail(term, dots + 3));
}

/// An Einsum of `x` and a constant as a MatMul, if each label is in just two of the three terms. Else a false value.
inline Value einsum_as_product(Value x, const std::string& own, Value kernel, const std::string& other,
                               const std::string& result) {
  const auto count = [](const std::string& labels, char label) {
    return std::count(labels.begin(), labels.end(), label);
  };
  for (const char label : own + other + result) {
    const Ints counts = {count(own, label), count(other, label), count(result, label)};
    if (as_set(counts) != Ints{0, 1} || counts[0] + counts[1] + counts[2] != 2) return {};
  }
  if (static_cast<Index>(own.size()) != rank_of(x) || static_cast<Index>(other.size()) != rank_of(kernel)) return {};
  std::string outer, summed, added;
  for (const char label : own) (count(other, label) != 0 ? summed : outer) += label;
  for (const char label : result) added.append(to_size(count(other, label)), label);
  const auto order = [](const std::string& from, const std::string& into) {
    Ints axes;
    for (const char label : into) axes.push_back(static_cast<Index>(from.find(label)));
    return axes;
  };
  x = transpose(x, order(own, outer + summed));
  kernel = transpose(kernel, order(other, summed + added));
  const auto kept = static_cast<Index>(outer.size()), inner = static_cast<Index>(summed.size());
  const Value rows = count_of(kernel, 0, inner), last = sizes_of(kernel, inner, rank_of(kernel));
  const Ints known = part(x.shape().sizes(), 0, kept);
  const bool is_implied =  // Reshape works out one open size by itself.
      std::count(known.begin(), known.end(), -1) == 1 && kernel.shape().element_count() > 0 && !is_in(0, known);
  const Value start = is_implied ? ints(x, known) : sizes_of(x, 0, kept);
  const Value matrix = reshape(kernel, sizes({rows, count_of(kernel, inner, rank_of(kernel))}));
  const Value product = make("MatMul", {inner == 1 ? x : reshape(x, sizes({start, rows})), matrix});
  return transpose(added.size() == 1 ? product : reshape(product, sizes({start, last})), order(outer + added, result));
}

/// An ellipsis must stand for as many axes in both operands, where TensorFlow broadcasts.
inline Values with_equal_ellipses(Value a, std::string_view first, Value b, std::string_view second) {
  if (!contains(first, "...") || !contains(second, "...")) return {a, b};
  if (!has_rank(a) || !has_rank(b)) return {Value()};
  const Index more = rank_of(a) - static_cast<Index>(first.size()) - rank_of(b) + static_cast<Index>(second.size());
  const auto widened = [](Value x, std::string_view term, Index count) {
    const auto start = static_cast<Index>(term.find('.'));
    return count > 0 ? unsqueeze(x, part(counting(start + count), start)) : x;
  };
  return {widened(a, first, -more), widened(b, second, more)};
}

inline Value einsum(Lowering& to) {
  std::string equation(text_attr(to, "equation"));
  equation.erase(std::remove(equation.begin(), equation.end(), ' '), equation.end());
  std::string seen;  // ONNX's labels are small letters.
  for (char& label : equation) {
    if (contains(".,->", {&label, 1})) continue;
    if (seen.find(label) == std::string::npos) seen += label;
    if (seen.size() > 26) return refuse(to, "it has more labels than there are letters");
    label = static_cast<char>('a' + seen.find(label));
  }
  std::string_view rest = equation;
  std::string_view terms = next_part(rest, '-');
  const std::string_view first = next_part(terms, ',');
  for (const std::size_t slot : {std::size_t{0}, std::size_t{1}}) {
    const Value x = to.input(slot), kernel = to.input(1 - slot);
    if (to.inputs().size() != 2 || !is_constant(kernel) || rank_of(x) < 0) continue;
    const Value product = einsum_as_product(x, labels_of(slot == 0 ? first : terms, rank_of(x)), kernel,
                                            labels_of(slot == 0 ? terms : first, rank_of(kernel)),
                                            labels_of(tail(rest, 1), to.output_type().shape.rank()));
    if (product) return product;
  }
  if (any_of(rest, [&](char label) { return label != '.' && rest.find(label) != rest.rfind(label); }))
    return refuse(to, "its result repeats a label");
  const Values operands = to.input(1) ? with_equal_ellipses(to.input(0), first, to.input(1), terms) : to.inputs();
  return make("Einsum", operands, {{"equation", equation}});
}

/// For each place in a matrix, how far it lies above the main diagonal.
inline Value diagonal_numbers(Value rows, Value columns) {
  return positions(columns) - unsqueeze(positions(rows), {1});
}

inline Value band_part(Lowering& to) {
  const Value x = to.input(0), numbers = diagonal_numbers(size_of(x, -2), size_of(x, -1));
  const auto reaches = [](Value distance, Value most) { return either(less(most, 0), at_most(distance, most)); };
  return where(both(reaches(-numbers, as_scalar(int64(to.input(1)))), reaches(numbers, as_scalar(int64(to.input(2))))),
               x, 0);
}

/// The one diagonal that an input names, which is the main one if there is no such input.
inline Index diagonal_number(Lowering& to, std::size_t slot) {
  const Ints numbers = to.input(slot) ? as_set(fixed_ints(to, slot, "diagonal")) : Ints{0};
  if (numbers.size() != 1 || numbers[0] < -INT32_MAX || numbers[0] > INT32_MAX)
    refuse(to, "it takes several diagonals");
  return std::clamp<Index>(at(numbers, 0, 0), -INT32_MAX, INT32_MAX);
}

/// Puts the last axis of `diagonal` on diagonal `number` of `base`.
inline Value set_diagonal(Value base, Value diagonal, Index number, Value rows, Value columns) {
  const Value places = minimum(unsqueeze(positions(rows), {1}), minimum(positions(columns), size_of(diagonal, -1) - 1));
  return where(equal(diagonal_numbers(rows, columns), number), gather(diagonal, places, -1), base);
}

/// Diag takes a tensor of any rank as a vector, and gives each of its axes twice.
inline Value spread_on_diagonal(Value x) {
  const Value vector = flat(x), size = size_of(vector, 0);
  const Value matrix = set_diagonal(Operand(0).like(x), vector, 0, size, size);
  return rank_of(x) == 1 ? matrix : reshape(matrix, sizes({shape_of(x), shape_of(x)}));
}

inline Value diagonal_of_halves(Value x) {
  const Index half = rank_of(x) / 2;
  const Value size = count_of(x, 0, half);
  return gather(flat(x), reshape(positions(size) * (size + 1), sizes_of(x, 0, half)));
}

inline Value make_diagonal(Lowering& to) {
  const Value x = to.input(0);
  const Index number = diagonal_number(to, 1);
  Value rows = size_of(x, -1) + std::abs(number), columns = rows;
  const Index given_rows = to.input(2) ? fixed_int(to, 2, "size") : -1;
  const Index given_columns = to.input(3) ? fixed_int(to, 3, "size") : -1;
  if (given_rows >= 0 || given_columns >= 0) {
    rows = given_rows >= 0 ? ints(x, {given_rows}) : size_of(x, -1) + std::max<Index>(-number, 0);
    columns = given_columns >= 0 ? ints(x, {given_columns}) : size_of(x, -1) + std::max<Index>(number, 0);
  }
  return set_diagonal(to.input(4) ? as_scalar(to.input(4)) : Operand(0).like(x), x, number, rows, columns);
}

inline Value replace_diagonal(Lowering& to) {
  return set_diagonal(to.input(0), to.input(1), diagonal_number(to, 2), size_of(to.input(0), -2),
                      size_of(to.input(0), -1));
}

inline Value take_diagonal(Lowering& to) {
  const Value x = to.input(0);
  if (!has_rank(x, 2)) return {};
  const Index number = diagonal_number(to, 1), down = std::max<Index>(-number, 0), right = std::max<Index>(number, 0);
  const Value rows = size_of(x, -2), columns = size_of(x, -1);
  const Value places = positions(minimum(rows - down, columns - right)) * (columns + 1) + (columns * down + right);
  return gather(reshape(x, sizes({sizes_of(x, 0, rank_of(x) - 2), rows * columns})), places, -1);
}

inline constexpr Row kMatrixRows[] = {
    {"BatchMatMul BatchMatMulV2 BatchMatMulV3 MatMul", matrix_product},
    {"Einsum", einsum, "no label twice in the result"},
    {"MatrixDeterminant", "Det"},
    {"MatrixBandPart", band_part},
    {"Diag", spread_on_diagonal},
    {"DiagPart", diagonal_of_halves},
    {"MatrixDiag MatrixDiagV2 MatrixDiagV3", make_diagonal, "one constant diagonal"},
    {"MatrixDiagPart MatrixDiagPartV2 MatrixDiagPartV3", take_diagonal, "one constant diagonal"},
    {"MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3", replace_diagonal, "one constant diagonal"},
};

}  // namespace tfgraph_lite::detail::lowering
