#pragma once

#include "tfgraph_lite/onnx/detail/build/subgraphs.hpp"
#include "tfgraph_lite/onnx/detail/ops/shapes.hpp"

// Stateless random ops promise the same numbers for the same seed, so their generator is built from integer ops. It is
// Philox4x32-10, with each 32-bit word in a uint64.
namespace tfgraph_lite::detail::lowering {

inline constexpr Index kWordRange = Index{1} << 32;

/// The four words for each of some counters, which are given as their low and high halves.
inline Values philox(Value key, Value low, Value high) {
  const auto mix = [](Value a, Value b, Value c) { return make("BitwiseXor", {make("BitwiseXor", {a, b}), c}); };
  const auto round = [&](Value, const Values& x) {
    const Value first = x[0] * 0xD2511F53, second = x[2] * 0xCD9E8D57;
    return Round{{mix(second / kWordRange, x[1], x[4]), second % kWordRange, mix(first / kWordRange, x[3], x[5]),
                  first % kWordRange, (x[4] + 0x9E3779B9) % kWordRange, (x[5] + 0xBB67AE85) % kWordRange}};
  };
  const Values start = {low % kWordRange,  low / kWordRange, high % kWordRange,
                        high / kWordRange, key % kWordRange, key / kWordRange};
  Values words = Loop{scalar(key, DType::int64, 10), {}, start}.build(round);
  words.resize(4);
  for (Value& word : words) word = shaped(word, low.shape());
  return words;
}

/// The key and the counter for a seed of two integers.
inline Values key_and_counter(Value seed) {
  const Value halves = cast(int64(shaped(seed, Ints{2})), DType::uint64);
  const Values words =
      philox(scalar(seed, DType::uint64, 0x02461E293EC8F720), slice(halves, 0, 0, 1), slice(halves, 0, 1, 2));
  return {words[0] + words[1] * kWordRange,
          join({cast(ints(seed, {0}), DType::uint64), words[2] + words[3] * kWordRange}, 0)};
}

/// The node's random words, in rows of `width`: at least a row for each of `count`.
inline Value random_words(Lowering& to, Value count, Index width) {
  const bool has_key = ends_with(to.node().op(), "V2");
  const Index algorithm = has_key ? fixed_int(to, 3, "algorithm") : 1;
  if (algorithm != 1 && algorithm != 3) return refuse(to, "its generator is not Philox");
  const Values state = has_key ? Values{to.input(1), to.input(2)} : key_and_counter(to.input(1));
  const Value place = cast(positions((count * width + 3) / 4), DType::uint64), low = item(state[1], 0) + place;
  const Values words = philox(item(state[0], 0), low, item(state[1], 1) + cast(less(low, place), DType::uint64));
  return reshape(stack(words, 1), Ints{-1, width});
}

/// From 0 up to 1, from the low bits of a word; or for float64, of the two from `column` on.
inline Value fraction_of(Value words, Index column, DType dtype) {
  const Index steps = dtype == DType::float64   ? Index{1} << 52
                      : dtype_size(dtype) == 4  ? 1 << 23
                      : dtype == DType::float16 ? 1 << 10
                                                : 1 << 7;
  const Value bits = dtype == DType::float64 ? item(words, column, 1) * kWordRange + item(words, column + 1, 1)
                                             : item(words, column, 1);
  return cast(bits % steps, dtype == DType::float64 ? dtype : DType::float32) / steps;
}

inline Value stateless_draw(Lowering& to) {
  const DType dtype = dtype_attr(to, "dtype");
  const Value shape = flat(int64(to.input(0))), count = reduce("ReduceProd", sizes({shape, 1}), {0}, true);
  const Index width = dtype_size(dtype) == 8 ? 2 : 1;
  Value drawn;
  if (contains(to.node().op(), "Normal")) {  // Box and Muller's pairs.
    const DType wide = dtype == DType::float64 ? dtype : DType::float32;
    const Value words = random_words(to, (count + 1) / 2, 2 * width);
    const Value angle = fraction_of(words, width, wide) * (2 * kPi);
    const Value radius = sqrt(log(maximum(fraction_of(words, 0, wide), 1e-7)) * -2);
    drawn = flat(stack({make("Sin", {angle}) * radius, make("Sin", {angle + kPi / 2}) * radius}, 1));
  } else if (contains(to.node().op(), "Int")) {
    const Value words = random_words(to, count, width);
    const Value least = cast(int64(to.input(to.inputs().size() - 2)), DType::uint64);
    const Value bits = width == 1 ? item(words, 0, 1) : item(words, 0, 1) + item(words, 1, 1) * kWordRange;
    drawn = least + bits % (cast(int64(to.input(to.inputs().size() - 1)), DType::uint64) - least);
  } else {
    drawn = fraction_of(random_words(to, count, width), 0, dtype);
  }
  return reshape(slice(drawn, 0, 0, count), shape);
}

inline constexpr Row kStatelessRandomRows[] = {
    {"StatelessRandomGetKeyCounter", [](Lowering& to) { return key_and_counter(to.input(0)); }, "opset 18"},
    {"StatelessRandomNormal StatelessRandomNormalV2 StatelessRandomUniform StatelessRandomUniformInt "
     "StatelessRandomUniformIntV2 StatelessRandomUniformV2",
     stateless_draw, "opset 18"},
};

}  // namespace tfgraph_lite::detail::lowering
