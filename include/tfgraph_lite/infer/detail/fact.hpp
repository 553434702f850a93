#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tfgraph_lite/base/span.hpp"
#include "tfgraph_lite/infer/detail/shape_math.hpp"

namespace tfgraph_lite::detail::inference {

/// One element of a small tensor of integers, booleans or floats, if it is known: an `eval::Lane`.
using Value = std::optional<std::int64_t>;
using Values = std::vector<Value>;

/// The largest tensor whose elements are followed. It always fits in a node that a stream keeps whole.
inline constexpr Index kMaxValues = 256;

inline Value to_value(MaybeInt number) { return number.exact() ? Value(*number) : Value(); }

/// The element at `index` as an integer. Unknown where there is no such element.
[[gnu::noinline]] inline MaybeInt integer_at(const Values& values, MaybeInt index) {
  if (!(index >= 0 && index < count(values))) return kUnknown;
  const Value& value = values[to_size(*index)];
  return value ? *value : kUnknown;
}

/// What a resource handle or a list stands for.
struct Contents {
  /// As declared: a variable's value, a list's element, a queue's components, or a table's key and value.
  std::vector<TensorType> types;
  /// The number of elements in a list or a TensorArray.
  MaybeInt length;
  /// Covers every element that was stored in a list or a TensorArray. Empty until the first one is.
  std::optional<Shape> stored = Shape();
};

[[gnu::noinline]] inline Contents holding(std::vector<TensorType> types) {
  return {std::move(types), kUnknown, Shape()};
}

/// How far the shapes that the file records can be believed of a tensor, and of those that follow from it.
enum class Doubt : std::uint8_t {
  none,
  open,   ///< It has gaps that the model's inputs left.
  stale,  ///< A record before it was made for other inputs.
};

constexpr Doubt worse(Doubt a, Doubt b) { return a < b ? b : a; }

/// All that is known of one tensor.
struct Fact {
  TensorType type;
  /// Every element in row-major order, or none.
  Values values;
  Contents contents;
  Doubt doubt = Doubt::none;
};

/// The declared shape of the `index`th thing that a handle holds.
[[gnu::noinline]] inline Shape held_shape(const Fact& handle, Index index = 0) {
  return index < count(handle.contents.types) ? handle.contents.types[to_size(index)].shape : Shape();
}

inline std::optional<Shape> stored_in_either(const Contents& a, const Contents& b) {
  return a.stored && b.stored ? either(*a.stored, *b.stored) : a.stored ? a.stored : b.stored;
}

[[gnu::noinline]] inline Contents either(const Contents& a, const Contents& b) {
  Contents result;
  for (std::size_t i = 0; a.types.size() == b.types.size() && i < a.types.size(); ++i) {
    const DType dtype = a.types[i].dtype == b.types[i].dtype ? a.types[i].dtype : DType::invalid;
    result.types.push_back({dtype, either(a.types[i].shape, b.types[i].shape)});
  }
  result.length = a.length == b.length ? a.length : kUnknown;
  // What a list declares may decide the shape of an element that was never written.
  if (a.types == b.types) result.stored = stored_in_either(a, b);
  return result;
}

/// What is known of two lists that are declared alike.
[[gnu::noinline]] inline Contents alike(const Contents& a, const Contents& b) {
  Contents result = either(a, b);
  result.stored = stored_in_either(a, b);
  result.types = a.types.empty() ? b.types : a.types;
  if (!a.types.empty() && !b.types.empty()) result.types[0].shape = refined(a.types[0].shape, b.types[0].shape);
  return result;
}

/// What is known of a tensor that is one or the other.
[[gnu::noinline]] inline Fact either(const Fact& a, const Fact& b) {
  Fact result{
      {a.type.dtype, either(a.type.shape, b.type.shape)}, {}, either(a.contents, b.contents), worse(a.doubt, b.doubt)};
  if (a.values.size() != b.values.size() || !is_complete(result.type.shape)) return result;
  for (std::size_t i = 0; i < a.values.size(); ++i) {
    result.values.push_back(a.values[i] == b.values[i] ? a.values[i] : Value());
  }
  return result;
}

[[gnu::noinline]] inline void append_number(std::string& key, std::int64_t number) {
  key.append(reinterpret_cast<const char*>(&number), sizeof number);
}

[[gnu::noinline]] inline void append_key(std::string& key, const Shape& shape) {
  append_number(key, rank_of(shape));
  for (const std::int64_t size : shape.sizes()) append_number(key, size);
}

/// Bytes that are equal for two runs of facts only where the same is known of both.
[[gnu::noinline]] inline std::string key_of(Span<const Fact> facts) {
  std::string key;
  for (const Fact& fact : facts) {
    append_key(key += static_cast<char>(fact.doubt), fact.type.shape);
    for (const Value& value : fact.values) append_number(key += value ? 'v' : '?', value.value_or(0));
    for (const TensorType& type : fact.contents.types) {
      append_number(key += 't', static_cast<std::int64_t>(type.dtype));
      append_key(key, type.shape);
    }
    if (fact.contents.stored) append_key(key += 's', *fact.contents.stored);
    append_number(key += 'n', to_value(fact.contents.length).value_or(-1));
  }
  return key;
}

/// Roughly the memory that contents take, in words.
inline std::size_t words_in(const Contents& contents) {
  constexpr std::size_t kWordsPerType = 5;
  std::size_t words = contents.stored ? contents.stored->sizes().size() : 0;
  for (const TensorType& type : contents.types) words += kWordsPerType + type.shape.sizes().size();
  return words;
}

inline bool is_modest(const Contents& contents) { return words_in(contents) <= 2 * to_size(kMaxValues); }

/// Roughly the memory that a fact takes beyond that of a small one, in units of a small one.
inline std::int64_t extra_weight(const Fact& fact) {
  constexpr std::size_t kWordsPerUnit = 16;
  const std::size_t words = fact.type.shape.sizes().size() + 2 * fact.values.size() + words_in(fact.contents);
  return static_cast<std::int64_t>(words / kWordsPerUnit);
}

}  // namespace tfgraph_lite::detail::inference
