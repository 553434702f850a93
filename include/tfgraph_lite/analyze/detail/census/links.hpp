#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"
#include "tfgraph_lite/model/model.hpp"
#include "tfgraph_lite/model/walk.hpp"

// A graph as the census sees it: ops, labelled edges and bundles.
namespace tfgraph_lite::detail::census {

/// The sources of a node's control edges are one bundle. So are those of its data edges, if their order or number is
/// free. A set of nodes must hold all or none of each bundle that its members own.
enum Bundle : std::uint8_t { kControlBundle, kDataBundle, kNoBundle };

/// One end of an edge.
struct Arc {
  NodeId other = 0;
  std::uint32_t label = 0;  ///< In `Links::labels`.
  Bundle bundle = kNoBundle;
  bool is_incoming = false;
};

struct Label {
  std::int32_t in_port = 0, out_port = 0;
};

struct LinkedNode {
  std::uint32_t op = 0;                ///< In `Links::ops`.
  std::uint32_t bundle_sizes[2] = {};  ///< In distinct nodes.
  Array<Arc> arcs;                     ///< Sorted by the other end. An edge to itself is listed once, as incoming.
  std::vector<NodeId> neighbours;      ///< Without those across a bundle that no set could hold.
};

/// The nodes that the `train_op` collection needs, or all if that is empty.
inline std::vector<bool> needed_for_training(const Model& model) {
  const Graph& graph = model.graph();
  Walk walk(Program(model), within_body());
  const auto channel = [](const Node& node) { return node.view().attr("tensor_name").as_string().value_or(""); };
  Table<NodeId> senders;
  for (const Node& node : graph.nodes_with_op("_Send")) senders[channel(node)] = node.id();
  for (const Node& node : graph.nodes_with_op("_Recv")) {
    if (const NodeId* sender = senders.find(channel(node))) walk.imply(node.id(), *sender);
  }
  for (const std::string_view name : model.meta_graph().collection("train_op").nodes()) {
    walk.add(graph.find_tensor(name).node.id());
  }
  const std::vector<NodeId> needed = walk.nodes();
  std::vector<bool> is_kept(graph.id_count(), needed.empty());
  for (const NodeId id : needed) is_kept[id] = true;
  return is_kept;
}

struct Links {
  Array<LinkedNode> nodes;  ///< By id. One that is not kept has no arcs, and is not among `kept`.
  std::vector<NodeId> kept;
  std::vector<std::string_view> ops;  ///< Sorted.
  Array<Label> labels;

  Links(const Graph& graph, const OpSet& op_set, const std::vector<bool>& is_kept, std::size_t set_size)
      : nodes(graph.node_count()) {
    Table<std::size_t> op_ids;
    for (const Node& node : graph.nodes()) {
      if (!is_kept[node.id()]) continue;
      kept.push_back(node.id());
      op_ids[node.op()];
    }
    for (const std::size_t i : op_ids.keys().sorted()) {
      op_ids.value(i) = ops.size();
      ops.push_back(op_ids.keys().text(i));
    }
    KeyTable label_ids;
    for (const NodeId id : kept) {
      nodes[id].op = static_cast<std::uint32_t>(op_ids[graph.node(id).op()]);
      add_edges(graph.node(id), op_set.find(graph.node(id).op()), label_ids);
    }
    for (LinkedNode& node : nodes) measure_bundles(node);
    for (const NodeId id : kept) list_neighbours(id, set_size);
  }

  /// The arcs of `from` whose other end is `to`.
  Span<const Arc> arcs_between(NodeId from, NodeId to) const {
    const Span<const Arc> all = nodes[from].arcs;
    const Arc* first = std::partition_point(all.begin(), all.end(), [&](const Arc& arc) { return arc.other < to; });
    const Arc* last = first;
    while (last != all.end() && last->other == to) ++last;
    return {first, distance(first, last)};
  }

 private:
  void add_edges(const Node& node, const OpDef* op, KeyTable& label_ids) {
    const bool has_list = op != nullptr && any_of(op->inputs, [](const ArgumentDef& input) { return input.is_list(); });
    const bool adds_numbers =
        node.op() == "Add" && node.view().attr("T").as_dtype().value_or(DType::invalid) != DType::string;
    const bool commutes =
        op != nullptr && (op->is_commutative || adds_numbers) && (!has_list || op->inputs.size() == 1);
    for (const Edge& input : node.inputs()) {
      if (!input.node || input.node.is_argument()) continue;
      const Label label{input.is_control() ? kControlPort
                        : commutes         ? 0
                                           : static_cast<std::int32_t>(input.slot),
                        input.port};
      const auto id = static_cast<std::uint32_t>(label_ids.add(
          pair_key(static_cast<std::uint32_t>(label.in_port), static_cast<std::uint32_t>(label.out_port))));
      if (id == labels.size()) labels.push_back(label);
      const Bundle bundle = input.is_control() ? kControlBundle : commutes || has_list ? kDataBundle : kNoBundle;
      nodes[node.id()].arcs.push_back({input.node.id(), id, bundle, true});
      if (input.node != node) nodes[input.node.id()].arcs.push_back({node.id(), id, bundle, false});
    }
  }

  static void measure_bundles(LinkedNode& node) {
    sort_by(node.arcs, [](const Arc& a, const Arc& b) { return a.other < b.other; });
    NodeId last_counted[2] = {kNoNode, kNoNode};
    for (const Arc& arc : node.arcs) {
      if (!arc.is_incoming || arc.bundle == kNoBundle) continue;
      if (std::exchange(last_counted[arc.bundle], arc.other) != arc.other) ++node.bundle_sizes[arc.bundle];
    }
  }

  void list_neighbours(NodeId id, std::size_t set_size) {
    LinkedNode& node = nodes[id];
    for (const Arc& arc : node.arcs) {
      const LinkedNode& owner = arc.is_incoming ? node : nodes[arc.other];
      if (arc.other == id || (arc.bundle != kNoBundle && owner.bundle_sizes[arc.bundle] > set_size)) continue;
      if (node.neighbours.empty() || node.neighbours.back() != arc.other) node.neighbours.push_back(arc.other);
    }
  }
};

}  // namespace tfgraph_lite::detail::census
