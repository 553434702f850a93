#pragma once

#include <cstdint>
#include <string_view>

#include "tfgraph_lite/view/collection.hpp"
#include "tfgraph_lite/view/function.hpp"
#include "tfgraph_lite/view/node.hpp"
#include "tfgraph_lite/view/signature.hpp"
#include "tfgraph_lite/view/versions.hpp"

namespace tfgraph_lite {

/// What a callback may return instead of `void`.
enum class Flow : std::uint8_t {
  next,  ///< Go on.
  skip,  ///< Skip the rest of the function, or else the meta graph or bare graph. Its `end_` callback still comes.
  stop,  ///< Read no more, and succeed.
};

/// A tensor attr, such as a `Const`'s value, before its values.
struct TensorHeader {
  std::string_view node, attr;
  DType dtype = DType::invalid;
  bool is_in_function = false;
  ShapeView shape;
  std::uint64_t size =
      0;  ///< The bytes that will follow. 0 for strings, resources and variants, which are not decoded.
};

/// The next of a tensor's elements: little-endian, row-major and unaligned. A bool or a 4-bit number takes a byte.
struct TensorPiece {
  DType dtype = DType::invalid;
  std::uint64_t size = 0;      ///< Of the whole tensor, in bytes.
  std::uint64_t position = 0;  ///< Of this piece within it.
  Bytes bytes;                 ///< A multiple of 64 bytes, but for the last piece. Valid only during the call.
};

/// A piece of one stored run of a tensor's values. How a run is cut into pieces depends on the chunks.
struct PayloadPiece {
  std::string_view node;  ///< The node's name and the attr's key, if stored before the values, as TensorFlow does.
  std::string_view attr;
  PayloadField field = PayloadField::tensor_content;
  std::uint64_t size = 0;      ///< Of the whole run. An empty run comes as one empty piece.
  std::uint64_t position = 0;  ///< Of this piece within the run.
  Bytes bytes;
};

namespace detail {
/// What a callback that was not declared returns.
struct Unwanted {};
}  // namespace detail

/// The base of every visitor. Declare, publicly, the callbacks that you need, returning `void` or `Flow`; they are
/// found at compile time, and what has no callback is skipped unread. One with the wrong parameters does not compile.
/// Callbacks come in stored order.
/// From a `Stream`, views are valid only during the call.
struct Visitor {
  static detail::Unwanted begin_meta_graph() { return {}; }
  static detail::Unwanted tag(std::string_view /*tag*/) { return {}; }
  static detail::Unwanted signature(const SignatureView& /*signature*/) { return {}; }
  static detail::Unwanted collection(const CollectionView& /*collection*/) { return {}; }
  static detail::Unwanted end_meta_graph() { return {}; }

  /// A node of the graph itself.
  static detail::Unwanted node(const NodeView& /*node*/) { return {}; }
  /// Comes in place of `node` when a node is too large for a stream's window even without its payloads.
  /// Each part has the next few inputs and attrs, and the name and op as far as they have been seen.
  /// A visitor without `node` gets whole nodes here too.
  static detail::Unwanted node_part(const NodeView& /*part*/, bool /*is_last*/) { return {}; }
  /// Once for each graph, after all else in it. Not for one that was skipped.
  static detail::Unwanted versions(const Versions& /*versions*/) { return {}; }

  static detail::Unwanted begin_function() { return {}; }
  static detail::Unwanted function_name(std::string_view /*name*/) { return {}; }
  static detail::Unwanted function_input(const ArgumentView& /*argument*/) { return {}; }
  static detail::Unwanted function_output(const ArgumentView& /*argument*/) { return {}; }
  static detail::Unwanted function_node(const NodeView& /*node*/) { return {}; }
  static detail::Unwanted function_node_part(const NodeView& /*part*/, bool /*is_last*/) { return {}; }
  static detail::Unwanted function_return(const ReturnView& /*returned*/) { return {}; }
  static detail::Unwanted function_control_return(const ReturnView& /*returned*/) { return {}; }
  static detail::Unwanted end_function() { return {}; }

  /// Each tensor attr of each node, in graphs and functions, just before the node itself. As in `NodeView::attrs`, a
  /// key may come twice, and the last counts. From these two, `Flow::skip` skips only the tensor's values.
  static detail::Unwanted begin_tensor(const TensorHeader& /*tensor*/) { return {}; }
  /// Exactly `TensorHeader::size` bytes in all, however they are stored, up to `Limits::max_tensor_bytes`. A node that
  /// is larger than the window must state its name, key, dtype and shape first, or the error is `Errc::out_of_order`.
  static detail::Unwanted tensor_data(const TensorPiece& /*piece*/) { return {}; }
  /// The same values as they are stored, strings included.
  static detail::Unwanted payload(const PayloadPiece& /*piece*/) { return {}; }
};

}  // namespace tfgraph_lite
