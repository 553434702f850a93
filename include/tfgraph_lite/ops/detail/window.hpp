#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/function_ref.hpp"
#include "tfgraph_lite/ops/op_def.hpp"

namespace tfgraph_lite::detail {

/// Where a batch of images keeps its channels. `other` is for such as `NCHW_VECT_C`.
enum class DataFormat : std::uint8_t { channels_last, channels_first, other };

/// From a `data_format` attr. An op that has none has its channels last.
inline DataFormat parse_data_format(std::string_view text) {
  if (text == "NCHW" || text == "NCDHW" || text == "CHANNELS_FIRST") return DataFormat::channels_first;
  const bool is_last = text.empty() || text == "NHWC" || text == "NDHWC" || text == "CHANNELS_LAST";
  return is_last ? DataFormat::channels_last : DataFormat::other;
}

/// `listed` is TensorFlow's `EXPLICIT`.
enum class Padding : std::uint8_t { valid, same, listed, other };

/// How a convolution, a pool or a like op slides over its input. Each list has a number for each axis of the input, in
/// the order of `format`, and is empty if the node has no such attr.
struct SlidingWindow {
  DataFormat format = DataFormat::channels_last;
  Padding padding = Padding::other;
  std::vector<std::int64_t> sizes;  ///< Of a pool. A convolution's are its kernel's.
  std::vector<std::int64_t> strides, dilations;
  std::vector<std::int64_t> pads;  ///< Two for each axis, before and after, where the node lists them.
  bool is_malformed = false;       ///< An attr that the op takes is missing, or of another kind.

  /// `attr(key)` gives a node's attr, or else its default. `op` may be null.
  static SlidingWindow parse(FunctionRef<AttrView(std::string_view)> attr, const OpDef* op = nullptr) {
    SlidingWindow window;
    const auto miss = [&](std::string_view key) {
      if (op != nullptr && op->find_attr(key) != nullptr) window.is_malformed = true;
    };
    const auto text = [&](std::string_view key) {
      const Result<std::string_view> value = attr(key).as_string();
      if (!value) miss(key);
      return value.value_or("");
    };
    const auto list = [&](std::string_view key, std::vector<std::int64_t>& numbers) {
      const Result<Repeated<std::int64_t>> value = attr(key).as_ints();
      if (!value) miss(key);
      for (const std::int64_t number : value.value_or({})) numbers.push_back(number);
      return !!value;
    };
    window.format = parse_data_format(text("data_format"));
    const std::string_view padding = text("padding");
    if (padding == "VALID") window.padding = Padding::valid;
    if (padding == "SAME") window.padding = Padding::same;
    if (padding == "EXPLICIT") window.padding = Padding::listed;
    if (!list("ksize", window.sizes)) list("ksizes", window.sizes);
    list("strides", window.strides);
    if (!list("dilations", window.dilations)) list("rates", window.dilations);
    list(window.padding == Padding::listed ? "explicit_paddings" : "padding_list", window.pads);
    return window;
  }

  /// The axis of the first spatial dimension.
  std::size_t first_spatial() const { return format == DataFormat::channels_first ? 2 : 1; }
};

}  // namespace tfgraph_lite::detail
