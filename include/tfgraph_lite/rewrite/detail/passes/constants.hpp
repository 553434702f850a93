#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/eval/evaluate.hpp"
#include "tfgraph_lite/rewrite/mutable_graph.hpp"

// What passes ask of constants.
namespace tfgraph_lite::detail {

/// No pass looks through more values than this to decide whether it matches.
inline constexpr std::int64_t kMostValuesToMatch = std::int64_t{1} << 16;

inline bool is_real(DType dtype) {
  return dtype == DType::float32 || dtype == DType::float64 || dtype == DType::float16 || dtype == DType::bfloat16;
}

/// The values of a small constant, if `T` holds them.
template <class T>
std::optional<std::vector<T>> small_values(const MutableGraph& graph, const TensorRef& tensor) {
  const std::optional<Tensor> value = graph.constant(tensor);
  if (!value || value->element_count() > kMostValuesToMatch) return std::nullopt;
  Result<std::vector<T>> values = value->values<T>();
  if (!values) return std::nullopt;
  return *std::move(values);
}

inline std::optional<std::vector<std::int64_t>> small_integers(const MutableGraph& graph, const TensorRef& tensor) {
  return small_values<std::int64_t>(graph, tensor);
}

/// Whether it is a constant with at least one value, and none but this.
inline bool is_all(const MutableGraph& graph, const TensorRef& tensor, int wanted) {
  if (tensor.node().op() != "Const") return false;
  const auto has_only_it = [&](const auto& values) {
    return values && !values->empty() &&
           std::all_of(values->begin(), values->end(), [&](auto each) { return each == wanted; });
  };
  return is_real(tensor.dtype()) ? has_only_it(small_values<double>(graph, tensor))
                                 : has_only_it(small_integers(graph, tensor));
}

/// A vector of sizes or axes, as int32 or int64. Its `status` is an error if they do not fit.
inline Tensor index_vector(const std::vector<std::int64_t>& values, DType dtype) {
  for (const std::int64_t value : values) {
    if (dtype != DType::int64 && (dtype != DType::int32 || value > INT32_MAX)) return {};
  }
  return cast(Tensor::of({static_cast<std::int64_t>(values.size())}, values), dtype);
}

/// Whether a tensor of this shape surely keeps it when it is broadcast against the other.
inline bool absorbs(const Shape& shape, const Shape& other) {
  if (other.is_scalar()) return true;
  if (!other.has_rank() || shape.rank() < other.rank()) return false;
  std::size_t axis = shape.sizes().size() - other.sizes().size();
  for (const std::int64_t size : other) {
    if (size != 1 && (size < 0 || size != shape[axis])) return false;
    ++axis;
  }
  return true;
}

/// Whether two tensors have the same type and bytes.
inline bool are_equal(const Tensor& a, const Tensor& b) {
  const Result<SharedBytes> first = a.content(), second = b.content();
  return first && second && a.type() == b.type() && Bytes(*first).text() == Bytes(*second).text();
}

/// The first `count` bytes of a tensor's content, without computing the rest. Fewer if it is shorter, or has a fault,
/// which shows when the model is written.
inline std::string first_bytes(const Tensor& value, std::size_t count) {
  struct HeadSink final : Sink {
    Status write(Bytes piece) override {
      bytes += piece.text().substr(0, wanted - bytes.size());
      return bytes.size() < wanted ? Status() : Error(Errc::too_large);
    }
    std::size_t wanted = 0;
    std::string bytes;
  } sink;
  sink.wanted = count;
  static_cast<void>(value.write_content(sink));
  return std::move(sink.bytes);
}

inline std::uint64_t full_bytes(const Tensor& value) { return value.content_size().value_or(UINT32_MAX); }

/// The bytes that a constant's values take in the file, which are few if the last one repeats.
inline std::uint64_t stored_bytes(const NodeRef& constant, const Tensor& value) {
  const Result<TensorView> view = constant.attr("value").as_tensor();
  if (!view || view->is_left_out()) return full_bytes(value);
  std::uint64_t size = 0;
  for (const Payload& payload : view->payloads()) size += payload.bytes.size();
  return size;
}

/// The bytes that go if one reader no longer reads a constant.
inline std::uint64_t bytes_freed(const MutableGraph& graph, const TensorRef& constant, const Tensor& value) {
  return graph.has_one_use(constant) ? stored_bytes(constant.node(), value) : 0;
}

/// How much the passes may still add to the model.
class Room {
 public:
  Room(std::uint64_t per_constant, std::uint64_t in_all) : per_constant_(per_constant), left_(in_all) {}

  /// What a new constant may take beyond those that it replaces.
  std::uint64_t per_constant() const { return std::min(per_constant_, std::max(left_, kNodeBytes)); }

  /// Counts a constant that takes the place of others. False if there is no room for it.
  bool take(std::uint64_t bytes, std::uint64_t freed) {
    if (bytes <= freed + kNodeBytes) return true;
    if (bytes - freed > left_) return false;
    left_ -= bytes - freed;
    return true;
  }

 private:
  static constexpr std::uint64_t kNodeBytes = 64;  // What a node that goes took at least.

  std::uint64_t per_constant_, left_;
};

}  // namespace tfgraph_lite::detail
