#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>

#include "tfgraph_lite/onnx/detail/ops/shapes.hpp"
#include "tfgraph_lite/ops/detail/window.hpp"

namespace tfgraph_lite::detail::lowering {

/// The input of a convolution or a pool, and how the op slides over it. Each list has a number for each spatial axis.
class Window {
 public:
  /// `sizes` are the kernel's, or empty for the node's own. `is_valid` says whether that worked.
  Window(Lowering& to, Value input, Index spatial_axes, const Ints& kernel_sizes = {}) : to_(to), count_(spatial_axes) {
    SlidingWindow given = SlidingWindow::parse([&](std::string_view key) { return to.node().attr(key); });
    if (is(to, "MaxPoolV2")) {
      given.sizes = fixed_ints(to, 1, "window");
      given.strides = fixed_ints(to, 2, "strides");
    }
    is_last_ = given.format == DataFormat::channels_last;
    is_same = given.padding == Padding::same;
    kernel = kernel_sizes.empty() ? spatial_part(given.sizes, 1) : kernel_sizes;
    strides = spatial_part(given.strides, 1);
    dilations = given.dilations.empty() ? repeated(count_, 1) : spatial_part(given.dilations, 1);
    before = after = repeated(count_, 0);
    if (given.padding == Padding::listed) add_pads(given.pads);
    const auto is_sane = [](Index number) { return number >= 1 && number <= INT32_MAX; };
    if (given.format == DataFormat::other || given.padding == Padding::other)
      to.refuse("ONNX has no such layout or padding");
    if (!all_of(kernel, is_sane) || length(kernel) != count_) to.refuse("the sizes of its kernel must be known");
    if (!all_of(strides + dilations, is_sane)) to.refuse("its strides or dilations are out of range");
    x = shaped(input, repeated(count_ + 2, -1));
    if (count_ == 3 && is_same && is_valid() && may_be_shifted())
      to.refuse("with SAME and a stride so far past the window, TensorFlow's own 3-D kernels disagree");
  }

  Value x;  ///< In TensorFlow's layout.
  Ints kernel, strides, dilations, before, after;
  bool is_same = false;  ///< The padding is SAME, and is not yet in `before` and `after`.

  bool is_valid() const { return x && to_->builder.obstacle.empty(); }
  Index first_axis() const { return is_last_ ? 1 : 2; }
  Index channels() const { return known_size(x, is_last_ ? -1 : 1); }
  Value to_onnx(Value image) const { return is_last_ ? channels_first(image) : image; }

  /// How far the kernel reaches on each axis, with its dilations.
  Ints reach() const {
    Ints all;
    for (std::size_t axis = 0; axis < kernel.size(); ++axis) all.push_back((kernel[axis] - 1) * dilations[axis] + 1);
    return all;
  }

  /// What SAME adds in all to spatial axes of these sizes.
  Value same_padding(Value spatial) const {
    const Ints all = reach();
    Values parts;
    for (std::size_t axis = 0; axis < all.size(); ++axis) {
      const Value size =
          strides[axis] == 1 || all[axis] == 1 ? ints(x, {1}) : gather(spatial, ints(x, {static_cast<Index>(axis)}));
      parts.push_back(maximum(all[axis] - 1 - (size - 1) % strides[axis], 0));
    }
    return join(parts, 0);
  }

  /// The same for the input, whose sizes may be known only in part.
  Value same_padding() const {
    Ints known = part(x.shape().sizes(), first_axis(), first_axis() + count_);
    for (std::size_t axis = 0; axis < known.size(); ++axis) known[axis] = strides[axis] == 1 ? 1 : known[axis];
    return same_padding(is_in(kUnknownSize, known) ? sizes_of(x, first_axis(), first_axis() + count_) : ints(x, known));
  }

  /// Takes in a Pad with zeros before the node, if the node pads nothing of its own. Zeros change no maximum only
  /// around the result of a Relu, and while no window has them alone.
  void absorb_pad(bool is_maximum) {
    const TensorRef given = to_.node().input(0), padded = dropped_ < 0 ? given : given.node().input(0);
    const NodeRef source = padded.node();
    if (!source.computes({"Pad"}) || to_->scope[padded] != x || is_same || before + after != repeated(2 * count_, 0))
      return;
    if (is_maximum && !source.input(0).node().computes({"Relu", "Relu6"})) return;
    const Ints pads = numbers_of(to_->scope[source.input(1)]).value_or(Ints());
    if (length(pads) != 2 * count_ + 4) return;
    for (Index place = 0; place < length(pads); ++place) {
      const Index size = at(kernel, place / 2 - first_axis(), 0);
      if (at(pads, place) < 0 || at(pads, place) > (size == 0 ? 0 : is_maximum ? size - 1 : INT32_MAX)) return;
    }
    add_pads(pads);
    x = shaped(to_->scope[source.input(0)], repeated(count_ + 2, -1));
  }

  /// Pads the input itself, for what ONNX's attributes cannot say.
  void pad_input(const Operand& filler) {
    const Value total = is_same ? same_padding() : Value(), half = total / 2;
    Ints kept = x.shape().sizes();
    for (const Index axis : counting(count_)) put(kept, first_axis() + axis, kUnknownSize);
    x = is_same ? pad_from(x, first_axis(), half, total - half, filler)
                : pad_from(x, first_axis(), ints(x, before), ints(x, after), filler);
    x = shaped(x, kept);
    before = after = repeated(count_, 0);
    is_same = false;
  }

  /// Turns SAME into amounts where they are known. Where they are not, `auto_pad` serves only a kernel that is not
  /// dilated and leaves no gaps. False if it does not, so that the input must be padded.
  bool settle_padding() {
    if (!is_same) return true;
    if (const std::optional<Ints> total = numbers_of(same_padding())) {
      for (std::size_t axis = 0; axis < before.size(); ++axis) {
        before[axis] = at(*total, static_cast<Index>(axis), 0) / 2;
        after[axis] = at(*total, static_cast<Index>(axis), 0) - before[axis];
      }
      is_same = false;
      return true;
    }
    for (std::size_t axis = 0; axis < kernel.size(); ++axis) {
      if (dilations[axis] != 1 || kernel[axis] < strides[axis]) return false;
    }
    return true;
  }

  /// TensorFlow has no 1-D ops, and adds an axis for them. This drops it again.
  void drop_added_axis() {
    if (count_ != 2 || !to_.node().input(0).node().computes({"ExpandDims"})) return;
    const auto is_idle = [&](Index axis) {
      return known_size(x, first_axis() + axis) == 1 && at(kernel, axis) == 1 &&
             at(before, axis) + at(after, axis) == 0;
    };
    dropped_ = is_idle(0) ? 0 : is_idle(1) ? 1 : -1;
    if (dropped_ < 0) return;
    x = squeeze(x, {first_axis() + dropped_});
    for (Ints* list : {&kernel, &strides, &dilations, &before, &after}) *list = without(*list, {dropped_});
    --count_;
  }

  Value without_added_axis(Value weights) const { return dropped_ < 0 ? weights : squeeze(weights, {dropped_}); }

  /// Of an ONNX result, in TensorFlow's layout and with the axis that was dropped.
  Value from_onnx(Value image) const {
    if (is_last_) image = channels_last(image);
    return dropped_ < 0 ? image : unsqueeze(image, {first_axis() + dropped_});
  }

  Attributes attributes(bool has_dilations) const {
    Attributes all = {{"kernel_shape", kernel}, {"strides", strides}};
    if (has_dilations) all.emplace_back("dilations", dilations);
    all.push_back(is_same ? onnx::Attribute("auto_pad", "SAME_UPPER") : onnx::Attribute("pads", before + after));
    return all;
  }

 private:
  // Where SAME leaves two or more places unread, the CPU's kernels center the windows, and the others do not.
  bool may_be_shifted() const {
    const Ints all = reach();
    return any_of(counting(count_), [&](Index axis) {
      const Index size = known_size(x, first_axis() + axis), stride = at(strides, axis);
      return (size > 0 ? (size - 1) % stride + 1 : stride) - at(all, axis) >= 2;
    });
  }

  Ints spatial_part(const Ints& list, Index others) {
    Ints spatial = part(list, first_axis(), first_axis() + count_);
    if (length(list) != count_ + 2 || list[0] != others || at(list, is_last_ ? count_ + 1 : 1) != others) {
      to_.refuse("it slides over the batch or the channels");
      return repeated(count_, others);
    }
    return spatial;
  }

  void add_pads(const Ints& pads) {
    Ints sides[2];
    for (std::size_t place = 0; place < pads.size(); ++place) sides[place % 2].push_back(pads[place]);
    if (any_of(pads, [](Index amount) { return amount < 0 || amount > INT32_MAX; }))
      return to_.refuse("its padding is out of range");
    before = spatial_part(sides[0], 0);
    after = spatial_part(sides[1], 0);
  }

  Lowering& to_;
  Index count_, dropped_ = -1;
  bool is_last_ = true;
};

}  // namespace tfgraph_lite::detail::lowering
