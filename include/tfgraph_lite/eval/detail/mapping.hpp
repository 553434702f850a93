#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <string>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/eval/detail/evaluation.hpp"

namespace tfgraph_lite::detail::eval {

/// A recipe in which each element of the result comes from one element of each input. It goes a row at a time, along
/// which each input moves by a fixed step.
class Mapping final : public Recipe {
 public:
  static constexpr std::size_t kMostInputs = 3;

  enum class Kind : std::uint8_t { copy, select, convert, calculate };

  explicit Mapping(Kind kind, Scalar scalar = Scalar::add) : kind_(kind), scalar_(scalar) {}

  /// The element of input 0 from which the first of the result comes.
  Index origin = 0;

  /// Adds the next axis of the result, with how many elements each input moves along it.
  void add_axis(Index size, const Index (&steps)[kMostInputs]) {
    if (size == 1) return;
    bool continues = !axes_.empty();
    for (std::size_t i = 0; i < kMostInputs && continues; ++i) continues = axes_.back().steps[i] == steps[i] * size;
    if (!continues) axes_.emplace_back();
    axes_.back() = {axes_.back().size * size, {steps[0], steps[1], steps[2]}};
  }

  /// Where input 0 is as long as the result, it streams through, and neither is ever whole in memory.
  Status write(Sink& sink) const override {
    if (kind_ == Kind::copy && axes_.size() > 1 && axes_[0].steps[0] == 1) return write_in_bands(sink);
    if (kind_ == Kind::copy || inputs[0].element_count() != type.shape.element_count()) return Recipe::write(sink);
    Relay relay(*this, sink);
    if (Status status = read_inputs(1, relay.contents); !status) return status;
    if (Status status = inputs[0].write_content(relay); !status) return status;
    return relay.finish();
  }

 private:
  struct Axis {
    Index size = 1;
    Index steps[kMostInputs] = {};
  };

  struct Row {
    const std::byte* inputs[kMostInputs];
    std::ptrdiff_t steps[kMostInputs];  // In bytes.
    std::byte* result;
    std::size_t count;

    const std::byte* at(std::size_t input, std::size_t i) const {
      return inputs[input] + static_cast<std::ptrdiff_t>(i) * steps[input];
    }
  };

  /// Takes input 0 in any pieces, and passes the result on in blocks.
  class Relay final : public Sink {
   public:
    Relay(const Mapping& mapping, Sink& sink)
        : mapping_(mapping), sink_(sink), width_(dtype_size(mapping.inputs[0].dtype())) {}

    SharedBytes contents[kMostInputs];

    Status write(Bytes piece) override {
      const std::size_t block = kBlock * width_;
      for (std::string_view rest = piece.text(); !rest.empty();) {
        std::string_view part = rest.substr(0, block - pending_.size());
        rest.remove_prefix(part.size());
        if (part.size() < block) part = pending_.append(part);
        if (part.size() < block) break;
        if (Status status = pass_on(part); !status) return status;
      }
      return {};
    }

    Status finish() {
      if (Status status = pass_on(pending_); !status) return status;
      return done_ == mapping_.type.shape.element_count() ? Status() : Error(Errc::bad_tensor);
    }

   private:
    static constexpr std::size_t kBlock = 1 << 14;

    Status pass_on(Bytes part) {
      note_progress();
      const auto count = static_cast<Index>(part.size() / width_);
      if (count > mapping_.type.shape.element_count() - done_) return Error(Errc::bad_tensor);
      contents[0] = SharedBytes(part);
      result_.resize(to_size(count) * dtype_size(mapping_.type.dtype));
      if (Status status = mapping_.run(contents, -done_, done_, count, writable(result_)); !status) return status;
      done_ += count;
      pending_.clear();
      return sink_.write(result_);
    }

    const Mapping& mapping_;
    Sink& sink_;
    std::size_t width_;
    std::string pending_, result_;
    Index done_ = 0;
  };

  /// For a copy whose rows start at neighbouring elements, as a transposed kernel's do. A band of rows is made at once,
  /// so that each cache line of the input is read once, and the result is never whole in memory.
  Status write_in_bands(Sink& sink) const {
    constexpr std::size_t kMostRows = 16, kMostBytes = 4 << 20;
    const Result<SharedBytes> content = inputs[0].content();
    if (!content) return content.error();
    Ints places = {origin};  // Of the first row's elements.
    for (std::size_t axis = axes_.size(); --axis > 0;) {
      const std::size_t inner = places.size();
      places.resize(inner * to_size(axes_[axis].size));
      for (std::size_t i = inner; i < places.size(); ++i) places[i] = places[i - inner] + axes_[axis].steps[0];
    }
    const std::size_t width = dtype_size(type.dtype), row_size = places.size() * width, rows = to_size(axes_[0].size);
    const std::size_t most = std::clamp<std::size_t>(kMostBytes / row_size, 1, kMostRows);
    std::string band;
    for (std::size_t first = 0; first < rows; first += most) {
      note_progress();
      const std::size_t count = std::min(most, rows - first);
      band.resize(count * row_size);
      std::byte* column = writable(band);
      for (const Index place : places) {
        const std::byte* const source = content->data() + (to_size(place) + first) * width;
        for (std::size_t row = 0; row < count; ++row)
          copy_group(column + row * row_size, source + row * width, width, sizeof(float));
        column += width;
      }
      if (Status status = sink.write(band); !status) return status;
    }
    return {};
  }

  Status fill(Span<const SharedBytes> contents, std::byte* result) const override {
    note_progress();
    return run(contents, origin, 0, type.shape.element_count(), result);
  }

  /// Makes `count` elements from the `first` on. `shift` is added to each position in input 0.
  [[gnu::noinline]] Status run(Span<const SharedBytes> contents, Index shift, Index first, Index count,
                               std::byte* result) const {
    const Axis last = axes_.empty() ? Axis() : axes_.back();
    const std::size_t width = dtype_size(type.dtype);
    Index widths[kMostInputs] = {};
    for (std::size_t i = 0; i < inputs.size(); ++i) widths[i] = static_cast<Index>(dtype_size(inputs[i].dtype()));
    const NumberFormat given = number_format(inputs[0].dtype()), wanted = number_format(type.dtype);
    for (Index position = first, end = first + count; position < end;) {
      Index places[kMostInputs] = {shift, 0, 0}, rest = position;
      for (std::size_t axis = axes_.size(); axis-- > 0; rest /= axes_[axis].size) {
        for (std::size_t i = 0; i < kMostInputs; ++i) places[i] += rest % axes_[axis].size * axes_[axis].steps[i];
      }
      const Index in_row = last.size - position % last.size, taken = in_row < end - position ? in_row : end - position;
      Row row{{}, {}, result + to_size(position - first) * width, to_size(taken)};
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        row.inputs[i] = contents[i].data() + places[i] * widths[i];
        row.steps[i] = static_cast<std::ptrdiff_t>(last.steps[i] * widths[i]);
      }
      if (kind_ == Kind::copy || kind_ == Kind::select) {
        move(row, width);
      } else if (!calculate_floats(row, given) && !calculate_lanes(row, given, wanted)) {
        return failure();
      }
      position += taken;
    }
    return {};
  }

  Error failure() const {
    if (kind_ == Kind::convert) return with_cause(Error(Errc::unsupported), "a float lies outside the integer's range");
    return with_cause(Error(Errc::bad_argument),
                      scalar_ == Scalar::power ? "an integer has a negative power" : "an integer is divided by zero");
  }

  void move(const Row& row, std::size_t width) const {
    if (kind_ == Kind::copy && row.steps[0] == static_cast<std::ptrdiff_t>(width)) {
      std::memcpy(row.result, row.inputs[0], row.count * width);
      return;
    }
    for (std::size_t i = 0; i < row.count; ++i) {
      const std::byte* source = row.at(kind_ == Kind::copy ? 0 : *row.at(0, i) != std::byte{0} ? 1 : 2, i);
      if (width == sizeof(float)) {
        std::memcpy(row.result + i * sizeof(float), source, sizeof(float));
      } else {
        std::memcpy(row.result + i * width, source, width);
      }
    }
  }

  bool calculate_lanes(const Row& row, const NumberFormat& given, const NumberFormat& wanted) const {
    for (std::size_t i = 0; i < row.count; ++i) {
      const Lane x = load_lane(row.at(0, i), 0, given), y = inputs.size() > 1 ? load_lane(row.at(1, i), 0, given) : 0;
      const std::optional<Lane> lane =
          kind_ == Kind::convert ? convert(x, given, wanted) : calculate(scalar_, x, y, given);
      if (!lane) return false;
      store_lane(row.result, i, *lane, wanted);
    }
    return true;
  }

  /// The fast path, for arithmetic on weights. False if the row is not of that kind.
  bool calculate_floats(const Row& row, const NumberFormat& given) const {
    if (!kLittleEndian || kind_ != Kind::calculate || scalar_ > Scalar::divide || !given.is_float() || given.bits != 32)
      return false;
    constexpr std::size_t kGroup = 32;  // A fixed length lets the compiler use vector instructions.
    float x[kGroup] = {}, y[kGroup] = {};
    for (std::size_t done = 0; done < row.count; done += kGroup) {
      const std::size_t count = row.count - done < kGroup ? row.count - done : kGroup;
      load_group(row.at(0, done), row.steps[0], count, x);
      load_group(row.at(1, done), row.steps[1], count, y);
      if (scalar_ == Scalar::multiply) {
        for (std::size_t i = 0; i < kGroup; ++i) x[i] = flush(flush(x[i]) * flush(y[i]));
      } else if (scalar_ == Scalar::divide) {
        for (std::size_t i = 0; i < kGroup; ++i) x[i] = flush(flush(x[i]) / flush(y[i]));
      } else {
        const float sign = scalar_ == Scalar::add ? 1 : -1;
        for (std::size_t i = 0; i < kGroup; ++i) x[i] = flush(flush(x[i]) + sign * flush(y[i]));
      }
      copy_group(row.result + done * sizeof(float), x, count * sizeof(float), sizeof x);
    }
    return true;
  }

  /// A copy of the usual size is done in line.
  static void copy_group(void* to, const void* source, std::size_t size, std::size_t usual) {
    if (size == usual) {
      std::memcpy(to, source, usual);
    } else {
      std::memcpy(to, source, size);
    }
  }

  /// A broadcast input's step is one element or none.
  template <std::size_t N>
  static void load_group(const std::byte* first, std::ptrdiff_t step, std::size_t count, float (&group)[N]) {
    if (step != 0) return copy_group(group, first, count * sizeof(float), sizeof group);
    const auto repeated = load_native<float>(first);
    for (float& each : group) each = repeated;
  }

  /// As `flushed`, without a branch.
  static float flush(float real) {
    auto bits = load_native<std::uint32_t>(&real);
    bits &= (0U - std::uint32_t{(bits & 0x7f800000) != 0}) | 0x80000000;
    return load_native<float>(&bits);
  }

  Kind kind_;
  Scalar scalar_;
  Array<Axis> axes_;
};

/// The shape to which two broadcast.
[[gnu::noinline]] inline Ints broadcast(Evaluation& e, const Ints& a, const Ints& b) {
  const Ints& shorter = a.size() < b.size() ? a : b;
  Ints shape = a.size() < b.size() ? b : a;
  for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
    Index& size = shape[axis + shape.size() - shorter.size()];
    if (size == 1) size = shorter[axis];
    e.require(shorter[axis] == 1 || shorter[axis] == size, "the shapes do not broadcast");
  }
  return shape;
}

/// Maps inputs that broadcast to `shape`, or else to one another.
[[gnu::noinline]] inline Tensor mapped(Evaluation& e, const std::shared_ptr<Mapping>& mapping, DType dtype,
                                       Span<const Tensor> inputs, Ints shape = {}) {
  for (const Tensor& input : inputs) shape = broadcast(e, shape, sizes_of(input));
  if (!e.fits(shape, dtype_size(dtype))) return {};
  for (std::size_t axis = 0; axis < shape.size() && product(shape) > 0; ++axis) {
    Index steps[Mapping::kMostInputs] = {};
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Ints& own = sizes_of(inputs[i]);
      const std::size_t missing = shape.size() - own.size();
      if (axis >= missing && own[axis - missing] != 1) steps[i] = product(own, axis - missing + 1);
    }
    mapping->add_axis(shape[axis], steps);
  }
  return e.make(mapping, dtype, shape, inputs);
}

[[gnu::noinline]] inline std::shared_ptr<Mapping> new_mapping(Mapping::Kind kind, Scalar scalar = Scalar::add) {
  return share_new<Mapping>(kind, scalar);
}

/// An op with one input ignores `b`.
[[gnu::noinline]] inline Tensor calculated(Evaluation& e, Scalar op, const Tensor& a, const Tensor& b = {}) {
  const std::shared_ptr<Mapping> mapping = new_mapping(Mapping::Kind::calculate, op);
  mapping->may_fail = is_partial(op) && !number_format(a.dtype()).is_float();
  const bool swaps = (op == Scalar::add || op == Scalar::multiply) && a.element_count() < b.element_count();
  const Tensor inputs[] = {swaps ? b : a, swaps ? a : b};
  return mapped(e, mapping, gives_bool(op) ? DType::boolean : a.dtype(), {inputs, is_unary(op) ? 1U : 2U});
}

[[gnu::noinline]] inline Tensor converted(Evaluation& e, const Tensor& x, DType dtype) {
  if (x.dtype() == dtype) return x;
  e.cover((only(x.dtype()) & (kReals | kBool)) != 0 && (only(dtype) & (kReals | kBool)) != 0,
          "this cast is not covered");
  const std::shared_ptr<Mapping> mapping = new_mapping(Mapping::Kind::convert);
  mapping->may_fail = (only(x.dtype()) & kFloats) != 0 && (only(dtype) & kIntegers) != 0;
  return mapped(e, mapping, dtype, {&x, 1});
}

[[gnu::noinline]] inline Tensor selected(Evaluation& e, const Tensor& condition, const Tensor& a, const Tensor& b) {
  const Tensor inputs[] = {condition, a, b};
  return mapped(e, new_mapping(Mapping::Kind::select), a.dtype(), inputs);
}

[[gnu::noinline]] inline Tensor broadcast_to(Evaluation& e, const Tensor& x, const Ints& shape) {
  if (!e.require(broadcast(e, sizes_of(x), shape) == shape, "the shapes do not broadcast")) return {};
  return sizes_of(x) == shape ? x : mapped(e, new_mapping(Mapping::Kind::copy), x.dtype(), {&x, 1}, shape);
}

}  // namespace tfgraph_lite::detail::eval
