#pragma once

#include "tfgraph_lite/onnx/detail/build/subgraphs.hpp"
#include "tfgraph_lite/onnx/detail/ops/reductions.hpp"
#include "tfgraph_lite/onnx/detail/ops/slicing.hpp"

// What speech and text recognizers start and end with: spectra, and the decoding of their scores.
namespace tfgraph_lite::detail::lowering {

/// ONNX has no complex dtype, so the result is a handle, whose `values` have both parts along one more axis. They are
/// computed as float64, since ONNX Runtime loses digits where the length is no power of two.
inline Value real_spectrum(Lowering& to) {
  const auto makes_it_real = [](const Use& use) { return is_among(use.node.op(), "ComplexAbs Imag Real"); };
  if (!is_used(to, 0) || !all_of(to.node().output().uses(), makes_it_real))
    return refuse(to, "ONNX has no complex numbers, so only ComplexAbs, Real and Imag may read it");
  if (to.opset() < 17) return refuse(to, "it needs opset 17", 17);
  const Value x = to.input(0), count = as_size(to.input(1));
  if (!has_rank(x, 1)) return {};
  const Index last = rank_of(x) - 1;
  const Value rows = unsqueeze(as_rows(slice(x, last, 0, count), last), {2});
  const Value parts = make("DFT", {cast(rows, DType::float64)}, {{"onesided", 1}});
  Contents spectrum;
  spectrum.values = reshape(parts, sizes({sizes_of(x, 0, last), count / 2 + 1, 2}));
  return spectrum.values ? to->builder.new_handle(to.output_type().dtype, spectrum) : Value();
}

inline Value part_of_spectrum(Lowering& to) {
  const Value parts = contents_of(to.input(0)).values;
  if (!parts) return refuse(to, "its input does not come from an RFFT");
  if (is(to, "ComplexAbs")) return reduce("ReduceL2", parts, {-1});
  return item(parts, is(to, "Real") ? 0 : 1, -1);
}

/// Takes the best class of each step, less blanks and repeats, as a sparse tensor with a row for each sequence.
inline Values decode_greedily(Lowering& to) {
  const Value scores = transpose(to.input(0), {1, 0, 2}), lengths = shaped(int64(to.input(1)), Ints{-1});
  const Value steps = size_of(scores, 1), is_within = less(positions(steps), unsqueeze(lengths, {1}));
  const Value best =
      shaped(make("ArgMax", {scores}, {{"axis", 2}, {"keepdims", 0}}), part(scores.shape().sizes(), 0, 2));
  const Index blank = int_attr(to, "blank_index");
  Value is_kept = both(is_within, differs(best, blank < 0 ? size_of(scores, 2) + blank : ints(scores, {blank})));
  if (flag(to, "merge_repeated")) {
    const Value previous = slice(pad_from(best, 1, ints(best, {1}), ints(best, {0}), -1), 1, 0, steps);
    is_kept = both(is_kept, differs(best, previous));
  }
  const Value kept = coordinates_of(is_kept);
  const Value columns = running_sum(int64(is_kept), scalar(best, DType::int64, 1), true);
  const Value longest = reduce("ReduceMax", sizes({sum(int64(is_kept), {1}), 0}), {0}, true);
  return {stack({item(kept, 0, 1), gather_nd(columns, kept)}, 1), gather_nd(best, kept),
          sizes({size_of(scores, 0), longest}), -sum(where(is_within, reduce("ReduceMax", scores, {2}), 0), {1}, true)};
}

inline constexpr Row kSignalRows[] = {
    {"RFFT", real_spectrum, "opset 17; read only by ComplexAbs, Imag and Real"},
    {"ComplexAbs Imag Real", part_of_spectrum, "of an RFFT"},
    {"CTCGreedyDecoder", decode_greedily},
};

}  // namespace tfgraph_lite::detail::lowering
