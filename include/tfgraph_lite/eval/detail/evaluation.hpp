#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/eval/detail/scalar.hpp"
#include "tfgraph_lite/eval/detail/state.hpp"
#include "tfgraph_lite/eval/tensor.hpp"
#include "tfgraph_lite/ops/op_def.hpp"
#include "tfgraph_lite/view/detail/tensor_decoder.hpp"
#include "tfgraph_lite/view/node.hpp"

namespace tfgraph_lite::detail::eval {

/// A size, an axis or a position.
using Index = std::int64_t;
/// Sizes, positions or lanes.
using Ints = std::vector<std::int64_t>;

constexpr std::size_t to_size(Index index) { return static_cast<std::size_t>(index); }
inline Index length(const Ints& list) { return static_cast<Index>(list.size()); }
inline const Ints& sizes_of(const Tensor& tensor) { return tensor.shape().sizes(); }

/// The product of the sizes from axis `first` up to `last`, of a shape that `Evaluation::fits`.
inline Index product(const Ints& sizes, std::size_t first = 0, std::size_t last = ~std::size_t{0}) {
  Index total = 1;
  for (std::size_t axis = first; axis < last && axis < sizes.size(); ++axis) total *= sizes[axis];
  return total;
}

/// `list` with `part` in place of its items from `first` up to `last`.
[[gnu::noinline]] inline Ints spliced(const Ints& list, std::size_t first, std::size_t last, const Ints& part = {}) {
  Ints result(list.size() - (last - first) + part.size());
  for (std::size_t i = 0; i < result.size(); ++i) {
    result[i] = i < first ? list[i] : i - first < part.size() ? part[i - first] : list[last + i - first - part.size()];
  }
  return result;
}
inline Ints before(const Ints& list, std::size_t last) { return spliced(list, last, list.size()); }
inline Ints from(const Ints& list, std::size_t first) { return spliced(list, 0, first); }
inline Ints operator+(const Ints& a, const Ints& b) { return spliced(b, 0, 0, a); }

[[gnu::noinline]] inline Ints counting(Index count) {
  Ints list(to_size(count));
  for (std::size_t i = 0; i < list.size(); ++i) list[i] = static_cast<Index>(i);
  return list;
}

inline Lane load_lane(const std::byte* content, std::size_t index, const NumberFormat& format) {
  return from_bits(bits_at(content, index, format), format);
}

inline void store_lane(std::byte* content, std::size_t index, Lane lane, const NumberFormat& format) {
  const std::uint64_t bits = bits_of(lane, format);
  for (unsigned i = 0; i < format.size(); ++i)
    content[index * format.size() + i] = static_cast<std::byte>(bits >> 8 * i);
}

[[gnu::noinline]] inline Ints load_lanes(Bytes content, const NumberFormat& format) {
  Ints lanes(content.size() / format.size());
  for (std::size_t i = 0; i < lanes.size(); ++i) lanes[i] = load_lane(content.data(), i, format);
  return lanes;
}

inline std::byte* writable(std::string& bytes) { return reinterpret_cast<std::byte*>(bytes.data()); }

/// The work that gives one tensor from others, once a kernel has checked them.
class Recipe : public WholeSource {
 public:
  TensorType type;
  std::vector<Tensor> inputs;
  /// Whether the values of the inputs may turn out to be wrong.
  bool may_fail = false;

  std::uint64_t size() const override {
    return static_cast<std::uint64_t>(type.shape.element_count()) * dtype_size(type.dtype);
  }

  Result<SharedBytes> whole() const override {
    std::vector<SharedBytes> contents(inputs.size());
    if (const Status status = read_inputs(0, contents); !status) return status.error();
    std::string result(static_cast<std::size_t>(size()), 0);
    if (const Status status = fill(contents, writable(result)); !status) return status.error();
    return SharedBytes(std::move(result));
  }

  Status write(Sink& sink) const override {
    const Result<SharedBytes> result = whole();
    return result ? sink.write(*result) : result.error();
  }

 protected:
  /// The result is not empty, and starts as zeros.
  virtual Status fill(Span<const SharedBytes> contents, std::byte* result) const = 0;

  Status read_inputs(std::size_t first, Span<SharedBytes> contents) const {
    for (std::size_t i = first; i < inputs.size(); ++i) {
      const Result<SharedBytes> content = inputs[i].content();
      if (!content) return content.error();
      contents[i] = *content;
    }
    return {};
  }
};

/// A kernel's view of one node. The inputs have the number and dtypes that the op's definition asks for. The first
/// failure stays, and after it each function that makes a tensor does nothing, so a kernel may chain them.
class Evaluation {
 public:
  Evaluation(const NodeView& node, const OpDef* definition, Span<const Tensor> given, const Limits& limits)
      : inputs(given),
        node_(node),
        definition_(definition),
        most_bytes_(std::min(limits.max_tensor_bytes, kMostBytes)) {}

  Span<const Tensor> inputs;
  std::vector<Tensor> outputs;

  std::string_view op() const { return node_.op(); }
  const Tensor& in(std::size_t input) const { return inputs[input]; }
  const Ints& sizes(std::size_t input) const { return sizes_of(inputs[input]); }
  std::size_t rank(std::size_t input) const { return sizes(input).size(); }
  [[gnu::noinline]] void out(const Tensor& tensor) { outputs.push_back(tensor); }

  // Checks. Each says whether all is still well.

  bool ok() const { return error_.code() == Errc::ok; }
  const Error& error() const { return error_; }
  [[gnu::noinline]] bool fail(const Error& error) {
    if (ok()) error_ = error;
    return false;
  }
  [[gnu::noinline]] bool check(bool holds, Errc code, const char* otherwise) {
    return ok() && (holds || fail(with_cause(Error(code), otherwise)));
  }
  /// Of what TensorFlow refuses.
  bool require(bool holds, const char* otherwise) { return check(holds, Errc::bad_argument, otherwise); }
  /// Of what it may accept, but is not covered here.
  bool cover(bool holds, const char* otherwise) { return check(holds, Errc::unsupported, otherwise); }

  /// Whether a tensor of this shape is within the limit, at `width` bytes an element. If it is, no product of its sizes
  /// overflows.
  [[gnu::noinline]] bool fits(const Ints& shape, std::size_t width) {
    Index reach = 1;
    for (const Index size : shape) {
      if (!require(size >= 0, "a size is negative")) return false;
      if (!check(size <= kMaxTensorElements / reach, Errc::too_large, "a shape is too large")) return false;
      reach *= size > 0 ? size : 1;
    }
    if (!require(shape.size() <= kMaxTensorRank, "a shape has too many axes")) return false;
    if (static_cast<std::uint64_t>(product(shape)) * width <= most_bytes_) return true;
    return fail(make_error(Errc::too_large, "it needs more than the limit of ", most_bytes_, " bytes for one tensor"));
  }

  /// An axis, counted from the start. 0 if there is no such axis.
  std::size_t axis(Index given, std::size_t axes) {
    const auto count = static_cast<Index>(axes);
    return require(given >= -count && given < count, "there is no such axis")
               ? to_size(given < 0 ? given + count : given)
               : 0;
  }

  // Attrs, with the op's defaults. One that the op does not take reads as zero, so that related ops can share a kernel.

  [[gnu::noinline]] AttrView attr(std::string_view key) const {
    const AttrDef* known = definition_->find_attr(key);
    if (known == nullptr) return {};
    const AttrView stated = node_.attr(key);
    return stated.kind() == AttrKind::missing ? known->default_value() : stated;
  }
  [[gnu::noinline]] AttrView attr(std::string_view key, AttrKind kind) {
    const AttrView value = attr(key);
    require(value.kind() == kind || definition_->find_attr(key) == nullptr, "an attr is missing or of the wrong kind");
    return value;
  }
  [[gnu::noinline]] Index integer(std::string_view key) { return attr(key, AttrKind::integer).as_int().value_or(0); }
  [[gnu::noinline]] bool flag(std::string_view key) { return attr(key, AttrKind::boolean).as_bool().value_or(false); }
  [[gnu::noinline]] std::string_view text(std::string_view key) {
    return attr(key, AttrKind::string).as_string().value_or("");
  }
  [[gnu::noinline]] DType dtype(std::string_view key) {
    return attr(key, AttrKind::dtype).as_dtype().value_or(DType::invalid);
  }

  // Reading values now.

  /// None after a failure.
  [[gnu::noinline]] Ints lanes(const Tensor& tensor) {
    if (!fits(sizes_of(tensor), sizeof(Lane))) return {};
    const SharedBytes content = checked(tensor.content());
    return ok() ? load_lanes(content, number_format(tensor.dtype())) : Ints();
  }
  [[gnu::noinline]] Ints vector(std::size_t input) {
    return require(rank(input) == 1, "an input is not a vector") ? lanes(in(input)) : Ints();
  }
  [[gnu::noinline]] Lane scalar(std::size_t input) {
    const Ints one = require(rank(input) == 0, "an input is not a scalar") ? lanes(in(input)) : Ints();
    return one.empty() ? 0 : one[0];
  }

  // Making tensors.

  /// `values` fill the shape.
  [[gnu::noinline]] Tensor constant(DType element, const Ints& shape, const Ints& values) {
    if (!fits(shape, dtype_size(element))) return {};
    const NumberFormat format = number_format(element);
    std::string content(values.size() * dtype_size(element), 0);
    for (std::size_t i = 0; i < values.size(); ++i) store_lane(writable(content), i, values[i], format);
    return TensorState::in_memory({element, Shape(shape)}, SharedBytes(std::move(content)));
  }

  /// A vector of sizes or positions.
  [[gnu::noinline]] Tensor indices(DType element, const Ints& values) {
    cover((only(element) & kIndices) != 0, "indices are only given as int32 or int64");
    for (const Index value : values)
      require(element != DType::int32 || value <= INT32_MAX, "a size does not fit int32");
    return constant(element, {length(values)}, values);
  }

  /// Follows the recipe at once if its result is small, and otherwise whenever that is read. A chain of recipes is cut
  /// by keeping a result, which bounds both the depth of the calls and the work that a shared input is made to repeat.
  [[gnu::noinline]] Tensor make(const std::shared_ptr<Recipe>& recipe, DType element, const Ints& shape,
                                Span<const Tensor> sources) {
    if (!fits(shape, dtype_size(element))) return {};
    recipe->type = {element, Shape(shape)};
    if (recipe->size() == 0) return TensorState::in_memory(recipe->type, {});
    std::size_t steps = 1;
    for (const Tensor& source : sources) {
      if (!fits(sizes_of(source), dtype_size(source.dtype()))) return {};
      steps += TensorState::of(source).steps;
      recipe->inputs.push_back(source);
    }
    const bool is_kept = recipe->size() <= kSmallBytes || steps > kMostSteps;
    if (is_kept || recipe->may_fail) {
      const SharedBytes content = checked(recipe->whole());
      if (!ok()) return {};
      if (is_kept) return TensorState::in_memory(recipe->type, content);
    }
    return TensorState::on_demand(recipe->type, recipe, steps);
  }

  /// The same tensor in memory, for a kernel that would otherwise read it for each of many results.
  [[gnu::noinline]] Tensor resident(const Tensor& tensor) {
    if (!TensorState::of(tensor).source || !fits(sizes_of(tensor), dtype_size(tensor.dtype()))) return tensor;
    const SharedBytes content = checked(tensor.content());
    return ok() ? TensorState::in_memory(tensor.type(), content) : tensor;
  }

 private:
  static constexpr std::uint64_t kSmallBytes = 16 << 10;
  static constexpr std::uint64_t kMostBytes = std::numeric_limits<std::size_t>::max() / 16;
  static constexpr std::size_t kMostSteps = 32;

  SharedBytes checked(const Result<SharedBytes>& content) {
    if (!content) fail(content.error());
    return content.value_or({});
  }

  NodeView node_;
  const OpDef* definition_;
  std::uint64_t most_bytes_;
  Error error_;
};

/// Where NaN comes in an order depends on the processor.
inline void refuse_nan(Evaluation& e, const Tensor& x) {
  if (!number_format(x.dtype()).is_float()) return;
  for (const Lane lane : e.lanes(x)) e.cover(!std::isnan(real_of(lane)), "NaN is not covered");
}

/// Evaluates one op.
struct Kernel {
  std::string_view op;
  void (*function)(Evaluation&);
  /// Of the attr `T`. With `kStrings`, the kernel must only move or compare elements, for it is given numbers instead.
  DTypes dtypes = kAnyDType;
};

}  // namespace tfgraph_lite::detail::eval
