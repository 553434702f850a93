#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/eval/detail/kernels/sequence.hpp"

// Ops that make strings, and how all other kernels are given them. A tensor of strings is always made at once.
namespace tfgraph_lite::detail::eval {

using Strings = std::vector<std::string>;

[[gnu::noinline]] inline Strings strings_in(Evaluation& e, const Tensor& x) {
  e.fits(sizes_of(x), sizeof(std::string));
  e.fits({static_cast<Index>(x.content_size().value_or(0))}, 1);
  Result<Strings> strings = e.ok() ? x.values<std::string>() : Strings();
  if (strings) return *std::move(strings);
  e.fail(strings.error());
  return {};
}

/// Runs a kernel that only moves or compares elements, on a number for each distinct string. The empty one is zero.
inline void run_on_numbered_strings(Evaluation& e, void (*kernel)(Evaluation&)) {
  constexpr DType kNumbered = DType::qint32;
  std::vector<Tensor> inputs(e.inputs.begin(), e.inputs.end());
  Array<Strings> texts(inputs.size());
  KeyTable distinct;
  distinct.add(std::string_view());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    e.cover(inputs[i].dtype() != kNumbered, "strings beside qint32 are not covered");
    if (inputs[i].dtype() != DType::string) continue;
    texts[i] = strings_in(e, inputs[i]);
    Ints numbers;
    for (const std::string_view text : texts[i]) numbers.push_back(static_cast<Index>(distinct.add(text)));
    inputs[i] = e.constant(kNumbered, sizes_of(inputs[i]), numbers);
  }
  e.inputs = inputs;
  if (e.ok()) kernel(e);
  e.inputs = {};
  for (Tensor& output : e.outputs) {
    if (output.dtype() != kNumbered || !e.fits(sizes_of(output), sizeof(std::string))) continue;
    Strings strings;
    Index total = 0;
    for (const Index number : e.lanes(output)) {
      total += static_cast<Index>(distinct.text(to_size(number)).size());
      if (!e.fits({total}, 1)) return;
      strings.emplace_back(distinct.text(to_size(number)));
    }
    output = Tensor::of(output.shape(), strings);
  }
}

inline void as_string(Evaluation& e) {
  const bool is_plain = e.integer("precision") == -1 && e.integer("width") == -1 && e.text("fill").empty();
  e.cover(is_plain && !e.flag("scientific") && !e.flag("shortest"), "only the default format is covered");
  e.fits(e.sizes(0), sizeof(std::string));
  Strings strings;
  for (const Lane lane : e.lanes(e.in(0))) {
    strings.push_back(e.in(0).dtype() != DType::boolean ? std::to_string(lane) : lane != 0 ? "true" : "false");
  }
  e.out(Tensor::of(e.in(0).shape(), strings));
}

inline void string_join(Evaluation& e) {
  const std::string_view separator = e.text("separator");
  Ints shape;
  for (const Tensor& input : e.inputs) {
    if (shape.empty()) shape = sizes_of(input);
    e.require(sizes_of(input).empty() || sizes_of(input) == shape, "the parts differ in shape");
  }
  if (!e.fits(shape, sizeof(std::string))) return;
  Strings strings(to_size(product(shape)));
  Index total = 0;
  for (std::size_t input = 0; input < e.inputs.size(); ++input) {
    const Strings parts = strings_in(e, e.in(input));
    for (std::size_t i = 0; i < strings.size() && e.fits({total}, 1); ++i) {
      const std::string& part = parts[e.rank(input) == 0 ? 0 : i];
      strings[i].append(input == 0 ? std::string_view() : separator).append(part);
      total += static_cast<Index>(separator.size() + part.size());
    }
  }
  e.out(Tensor::of(Shape(shape), strings));
}

/// In place of its dtypes, marks a kernel that reads strings itself.
inline constexpr DTypes kOwnStrings = 0;

inline constexpr Kernel kStringKernels[] = {
    {"AsString", as_string, kSigned | kBool},
    {"StringJoin", string_join, kOwnStrings},
};

}  // namespace tfgraph_lite::detail::eval
