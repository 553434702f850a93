#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/eval/detail/evaluation.hpp"
#include "tfgraph_lite/onnx/value.hpp"
#include "tfgraph_lite/rewrite/node_ref.hpp"

// The ONNX graph while it is built. A value points at the node that makes it, and only what the outputs lead to is
// written, so a converter may add nodes that turn out not to be needed.
namespace tfgraph_lite::detail::lowering {

using eval::counting;
using eval::Index;
using eval::Ints;
using eval::length;
using eval::to_size;
using eval::operator+;
using onnx::Value;
using Values = std::vector<Value>;
using Attributes = std::vector<onnx::Attribute>;

class Builder;
struct Body;

/// The TensorFlow node that ONNX nodes were made for, and the If or While around it.
struct Origin {
  NodeRef node;
  const Origin* caller = nullptr;
};

struct Subgraph {
  std::string_view key;
  Body* body;
};

struct OnnxNode {
  std::string op;  ///< With any domain, as in `ai.onnx.ml::LabelEncoder`. Empty where a TensorFlow node was refused.
  Values inputs{}, outputs{};  ///< An input is false where it is left out.
  Attributes attributes{};
  std::vector<Subgraph> subgraphs{};
  Body* body = nullptr;
  const Origin* origin = nullptr;
  /// Why it cannot be written, and the opset in which it could.
  std::string obstacle{};
  int opset = 0;
  bool is_main = false;  ///< It has the origin's name, which the origin's other nodes only start with.
  bool is_live = false;
  std::string name{};

  /// The attribute's integers, or none.
  Ints integers(std::string_view key) const {
    for (const onnx::Attribute& attribute : attributes) {
      if (attribute.key() == key) return attribute.integers();
    }
    return {};
  }
};

/// What is known of a list, which is an ONNX sequence, or of a table or an asset, which is no ONNX value at all.
struct Contents {
  Value rows{};           ///< A tensor whose rows are the list's items.
  Value reserved{};       ///< The list's length, while no item has been set.
  Value element_shape{};  ///< As it was declared, with -1 for an open size.
  bool grows = false;     ///< A TensorArray takes an item past its end.
  NodeRef table{};        ///< The node that makes it.
  Value keys{}, values{};
  std::optional<SharedBytes> file{};  ///< Of an asset.
};

struct ValueData {
  Builder* builder;
  Body* body;
  TensorType type;  ///< Of a sequence, only the dtype of its items.
  OnnxNode* producer = nullptr;
  Tensor constant{};
  Contents* contents = nullptr;
  Values conversions{};     ///< The Casts, Transposes and Shape of it, each of which is made once.
  std::size_t readers = 0;  ///< The TensorFlow nodes that read it, in any layout.
  bool is_sequence = false;
  bool is_size = false;      ///< It is int64 shape arithmetic, cast to int32.
  bool is_doubtful = false;  ///< It follows a refused node whose type is unknown.
  bool is_end = false;       ///< It is an input or output of the model.
  bool is_live = false, is_named = false;
  std::string name{};  ///< Of a constant, until it is named, the name that it would like.

  bool is_constant() const { return constant.dtype() != DType::invalid; }
};

/// The top level, or the graph of a branch or loop, which may read the values of those around it.
struct Body {
  Body* outer = nullptr;
  std::size_t depth = 0;
  Values inputs{}, outputs{};
  Table<Value> small_constants{};
  // These are filled once the outputs are known.
  std::vector<OnnxNode*> nodes{};
  Values constants{};
};

/// An item of a list, or `fallback` past its ends. Sizes and axes come from the model, so none is trusted as an index.
inline Index at(const Ints& list, Index index, Index fallback = kUnknownSize) {
  return index >= 0 && index < length(list) ? list[to_size(index)] : fallback;
}

inline void put(Ints& list, Index index, Index item) {
  if (index >= 0 && index < length(list)) list[to_size(index)] = item;
}

/// The items from `first` up to `last`, as far as there are any.
inline Ints part(const Ints& list, Index first, Index last = INT32_MAX) {
  Ints items;
  for (Index index = first < 0 ? 0 : first; index < last && index < length(list); ++index)
    items.push_back(at(list, index));
  return items;
}

inline Ints permuted(const Ints& list, const Ints& order) {
  Ints items;
  for (const Index index : order) items.push_back(at(list, index));
  return items;
}

inline Ints inverse(const Ints& order) {
  Ints back(order.size(), -1);
  for (Index index = 0; index < length(order); ++index) put(back, at(order, index), index);
  return back;
}

inline Ints repeated(Index count, Index item) { return Ints(count < 0 ? 0 : to_size(count), item); }

/// The order that takes axis `from` to the place `to`.
inline Ints moving(Index rank, Index from, Index to) {
  const Ints all = counting(rank < 0 ? 0 : rank), others = part(all, 0, from) + part(all, from + 1);
  return part(others, 0, to) + Ints{from} + part(others, to);
}

/// NHWC to NCHW, and back.
inline Ints channels_to_first(Index rank) { return moving(rank, rank - 1, 1); }
inline Ints channels_to_last(Index rank) { return moving(rank, 1, rank - 1); }

/// Each is -1 where it is unknown.
inline Index rank_of(Value x) { return x.shape().rank(); }
inline Index known_size(Value x, Index axis) { return at(x.shape().sizes(), axis < 0 ? axis + rank_of(x) : axis); }

inline bool is_one_of(DType dtype, eval::DTypes dtypes) { return (eval::only(dtype) & dtypes) != 0; }
inline bool is_float(Value x) { return is_one_of(x.dtype(), eval::kFloats); }
inline bool is_constant(Value x) { return x && x->is_constant(); }

/// The node that makes a value, if it has this op and can be written.
inline const OnnxNode* made_by(Value x, std::string_view op) {
  return x && x->producer != nullptr && x->producer->op == op && x->producer->obstacle.empty() ? x->producer : nullptr;
}

/// Whether a transposition moves only axes of size 1, and so leaves the elements in their order.
inline bool keeps_order(const OnnxNode& transpose) {
  Index last = -1;
  for (const Index axis : transpose.integers("perm")) {
    if (known_size(transpose.inputs[0], axis) == 1) continue;
    if (axis < last) return false;
    last = axis;
  }
  return true;
}

}  // namespace tfgraph_lite::detail::lowering
