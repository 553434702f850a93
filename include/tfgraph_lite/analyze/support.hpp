#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/selection.hpp"
#include "tfgraph_lite/model/model.hpp"

namespace tfgraph_lite {

/// An op that a compiler or runtime has.
struct SupportedOp {
  std::string op;
  /// Empty for any. A node's dtype is its attr `T`, or else that of its first output, or else of its first input.
  std::vector<DType> dtypes = {};
};

/// Reads lines such as `Conv2D` and `MatMul float32, int8`, with `#` for comments. An op may come on several lines.
/// A dtype may also be written as `DT_FLOAT`. The error gives the line.
Result<std::vector<SupportedOp>> parse_supported_ops(std::string_view text);

/// An op that is needed and not supported, or not for these dtypes.
struct UnsupportedOp {
  std::string op;
  std::vector<DType> dtypes;      ///< Those that are lacking, if the op is supported for others.
  std::size_t count = 0;          ///< A function's nodes count once, however often it is called.
  std::string example, function;  ///< The first such node, and the function that it is in, if any.
  /// How many `optimize` would leave. Unknown if that was not asked, or if it refuses the model.
  std::optional<std::size_t> count_after_optimize;
};

/// A part of the top level that has only supported ops, and reads nothing but `inputs`.
struct SupportedPart {
  std::vector<std::string> inputs, outputs;  ///< Tensors, at which `prune` or `optimize` can cut.
  std::size_t node_count = 0;                ///< Those that depend on an input. 0 if there is no such part.
};

/// What `find_unsupported` found. All of its text comes from the model, so print it through `printable`.
struct Support {
  std::vector<UnsupportedOp> unsupported;  ///< The most frequent first.
  /// The most nodes that lie between one run of unsupported ops and the next. Empty if all are supported.
  SupportedPart largest_part;
  std::size_t node_count = 0;        ///< Of the top level, those that are needed and depend on an input.
  std::vector<std::string> outputs;  ///< The tensors that the selection came to.
  Warnings warnings;                 ///< One for each shape that was given to a tensor that the outputs do not need.

  // The rest is set only by the `find_unsupported` that takes `OptimizeOptions`, in rewrite/support.hpp.

  std::vector<std::string> added_by_optimize;  ///< Lacking ops that only the optimized graph has.
  /// Whether every node of some lacking op goes, so that it is better to cut after `optimize`; and whether none is
  /// left.
  bool optimize_removes_some = false, optimize_removes_all = false;
  SupportedPart optimized_part;          ///< The `largest_part` of the optimized graph.
  std::size_t optimized_node_count = 0;  ///< Its `node_count`.
  std::string optimize_refusal;          ///< Why none of this is known, if `optimize` refuses the model.
};

/// Holds the ops that some outputs need, in functions too, against a list. It fails where a name is unknown.
Result<Support> find_unsupported(const Model& model, const std::vector<SupportedOp>& supported,
                                 const Selection& selection = {});

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/analyze/detail/support.ipp"
#endif
