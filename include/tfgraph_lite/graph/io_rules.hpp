#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "tfgraph_lite/base/detail/strings.hpp"
#include "tfgraph_lite/graph/graph.hpp"

// A bare graph does not say which tensors are its inputs and outputs. These are two well-known ways to guess.
namespace tfgraph_lite {

enum class IoRule : std::uint8_t {
  /// Inputs: ops that contain `Placeholder` or `FIFOQueue`. Outputs: port 0 of nodes that have inputs and that
  /// nothing uses, apart from those that only serve control flow, variables or assertions.
  polygraphy,
  /// NNEF-Tools. Inputs: `Placeholder`s. Outputs: every port of the nodes that feed no data edge, apart from inputs
  /// and constants.
  nnef,
};

/// How to guess the inputs and outputs of a graph that does not state them.
struct IoOptions {
  IoRule rule = IoRule::polygraphy;
  /// Makes port 0 of every node an output, whatever the rule.
  bool layerwise = false;
};

namespace detail {

inline constexpr std::string_view kInputOps[] = {"Placeholder", "FIFOQueue"};
inline constexpr std::string_view kNonOutputOps[] = {
    "Assert",        "Assign", "Const", "Enter",          "Exit",   "FusedBatchNorm",    "LoopCond",
    "NextIteration", "NoOp",   "Print", "ReadVariableOp", "Switch", "VarIsInitializedOp"};
inline constexpr std::string_view kNonOutputNames[] = {"Assert", "while"};

inline bool contains_any(std::string_view text, Span<const std::string_view> parts) {
  return std::any_of(parts.begin(), parts.end(), [&](std::string_view part) { return contains(text, part); });
}

inline bool is_polygraphy_output(const Node& node) {
  return node.inputs().size() != 0 && node.consumers().size() == 0 && !contains_any(node.op(), kNonOutputOps) &&
         !contains_any(node.name(), kNonOutputNames);
}

inline bool is_nnef_output(const Node& node) {
  for (const Edge& use : node.consumers()) {
    if (!use.is_control()) return false;
  }
  return node.op() != "Const" && node.op() != "Placeholder";
}

}  // namespace detail

/// Whether port 0 of a node with this op is an input of its graph.
inline bool is_input_op(std::string_view op, IoRule rule = IoRule::polygraphy) {
  return rule == IoRule::nnef ? op == "Placeholder" : detail::contains_any(op, detail::kInputOps);
}

/// How many of a node's ports, from 0 up, are outputs of its graph. Where no resolver knows the op, the node is taken
/// to have one port, so the answer is a candidate.
inline std::int32_t output_port_count(const Node& node, const IoOptions& options = {},
                                      const PortResolver* resolver = nullptr) {
  const bool is_nnef = options.rule == IoRule::nnef && !options.layerwise;
  if (!options.layerwise && !(is_nnef ? detail::is_nnef_output(node) : detail::is_polygraphy_output(node))) return 0;
  const std::int32_t ports = resolver != nullptr ? resolver->output_count(node) : -1;
  return ports < 0 ? 1 : is_nnef ? ports : std::min<std::int32_t>(ports, 1);
}

namespace detail {

struct IsInput {
  IoRule rule = IoRule::polygraphy;

  bool operator()(const Node& node) const { return is_input_op(node.op(), rule); }
};

struct IsOutput {
  IoOptions options;
  const PortResolver* resolver = nullptr;

  bool operator()(const Node& node) const { return output_port_count(node, options, resolver) != 0; }
};

}  // namespace detail

/// The nodes whose port 0 is an input of the graph, in stored order.
inline auto input_nodes(const Graph& graph, const IoOptions& options = {}) {
  return graph.nodes_where(detail::IsInput{options.rule});
}

/// The nodes for which `output_port_count` is not 0, in stored order.
inline auto output_nodes(const Graph& graph, const IoOptions& options = {}, const PortResolver* resolver = nullptr) {
  return graph.nodes_where(detail::IsOutput{options, resolver});
}

}  // namespace tfgraph_lite
