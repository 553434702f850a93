#pragma once

#include <string_view>
#include <vector>

#include "tfgraph_lite/graph/hosted/owned.hpp"
#include "tfgraph_lite/ops/traits.hpp"

namespace tfgraph_lite::detail {

/// Which of TensorFlow 1's loops each node of a body is in. A loop is the frame that its Enter nodes name.
class Frames {
 public:
  /// A node that TensorFlow cannot place: it has inputs from two frames, or is an Exit outside any loop.
  struct Clash {
    NodeId node = kNoNode;
    std::string_view one, other;  ///< Empty for the outermost frame.
  };

  explicit Frames(const Graph& graph) {
    if (graph.nodes_where(CrossesFrames()).empty()) return;
    frame_of_.assign(graph.id_count(), kUnseen);
    std::vector<NodeId> entered_from = frame_of_;
    for (const NodeId id : topological_order(graph)) place(graph.node(id), entered_from[id]);
    for (const Node& node : graph.nodes()) check(node, entered_from[node.id()]);
  }

  /// The innermost loop in which a node's outputs lie, or nothing. A tensor in a loop can be neither fed nor fetched.
  std::string_view loop_of(NodeId id) const { return id < frame_of_.size() ? name_of(frame_of_[id]) : ""; }
  bool is_in_loop(NodeId id) const { return id < frame_of_.size() && frame_of_[id] != 0; }
  const std::vector<Clash>& clashes() const { return clashes_; }

 private:
  static constexpr NodeId kUnseen = kNoNode;

  struct Frame {
    std::string_view name;
    NodeId parent = 0;
  };

  struct CrossesFrames {
    bool operator()(const Node& node) const {
      const std::string_view op = node.op();
      return op == "Enter" || op == "RefEnter" || op == "Exit" || op == "RefExit";
    }
  };

  static FlowRole role_of(const Node& node) {
    return node.inputs().size() == 0 ? FlowRole::none : op_traits(node.op()).flow;
  }

  std::string_view name_of(NodeId frame) const { return frames_[frame].name; }

  void place(const Node& node, NodeId& from) {
    from = 0;
    for (const Edge& input : node.inputs()) {
      if (!input.node || frame_of_[input.node.id()] == kUnseen) continue;
      from = frame_of_[input.node.id()];
      break;
    }
    NodeId& frame = frame_of_[node.id()] = from;
    const FlowRole role = role_of(node);
    if (role == FlowRole::exit) frame = frames_[from].parent;
    if (role != FlowRole::enter) return;
    frame = static_cast<NodeId>(frames_.size());
    frames_.push_back({node.view().attr("frame_name").as_string().value_or(""), from});
  }

  void check(const Node& node, NodeId from) {
    for (const Edge& input : node.inputs()) {
      if (!input.node || loop_of(input.node.id()) == name_of(from)) continue;
      return clashes_.push_back({node.id(), name_of(from), loop_of(input.node.id())});
    }
    if (from == 0 && role_of(node) == FlowRole::exit) clashes_.push_back({node.id(), {}, {}});
  }

  std::vector<Frame> frames_ = std::vector<Frame>(1);  // The outermost, then one for each Enter.
  std::vector<NodeId> frame_of_;                       // Empty if there is no loop.
  std::vector<Clash> clashes_;
};

}  // namespace tfgraph_lite::detail
