#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fuzz.hpp"
#include "tfgraph_lite/graph/hosted/owned.hpp"
#include "tfgraph_lite/graph/io_rules.hpp"
#include "transcript.hpp"

// What must hold of any index.
namespace fuzz {

/// All that an index from a stream keeps.
inline std::string list_edges(const tfg::Graph& graph) {
  Transcript list;
  for (const tfg::Node& node : graph.nodes()) {
    list.add("\n", node.name(), node.op(), graph.find(node.name()).id());
    for (const tfg::Edge& edge : node.inputs()) list.add(edge.node.id(), edge.port, edge.slot, edge.unresolved);
    for (const tfg::Edge& edge : node.consumers()) list.add(edge.node.id(), edge.port, edge.slot);
  }
  return std::move(list.text);
}

/// Compares the index of a graph, or of `function`, with what plain maps of names give.
inline void check_index(const tfg::Graph& graph, const tfg::Repeated<tfg::NodeView>& views,
                        const std::optional<tfg::FunctionView>& function) {
  std::map<std::string_view, std::size_t> nodes;
  std::map<std::string_view, std::size_t> arguments;
  tfg::NodeId id = 0;
  for (const tfg::NodeView& view : views) nodes.emplace(view.name(), id++);
  require(graph.node_count() == id, "each node is indexed");
  require(graph.duplicate_nodes().count() == id - nodes.size(), "each duplicate is found");
  for (const tfg::ArgumentView& argument : function.value_or(tfg::FunctionView()).inputs()) {
    require(graph.node(id).is_argument() && graph.node(id).name() == argument.name(), "arguments follow the nodes");
    nodes.emplace(argument.name(), id);
    arguments.emplace(argument.name(), id++);
  }
  require(graph.id_count() == id && graph.arguments().size() == id - graph.node_count(), "there are no other ids");

  const auto producer_of = [&](const tfg::InputName& name) -> std::size_t {
    const bool may_be_argument = name.argument.empty() && name.port != tfg::kControlPort;
    if (may_be_argument && arguments.count(name.node) != 0) return arguments[name.node];
    return nodes.count(name.node) != 0 ? nodes[name.node] : tfg::kNoNode;
  };
  id = 0;
  std::size_t resolved = 0;
  for (const tfg::NodeView& view : views) {
    const tfg::Node node = graph.node(id++);
    require(node.name() == view.name() && node.op() == view.op(), "a node has its name and op");
    require(node.view().bytes().text() == view.bytes().text(), "a node has its bytes");
    require(node.inputs().size() == view.inputs().size(), "a node has its inputs");
    std::size_t slot = 0;
    for (const std::string_view text : view.inputs()) {
      const tfg::InputName name = function ? tfg::parse_function_input(text) : tfg::parse_input(text);
      const tfg::Edge edge = node.input(slot++);
      require(edge.node.id() == producer_of(name), "an input leads to the first node of its name");
      require(edge.port == name.port || !name.argument.empty(), "an input has its port");
      require(edge.node || edge.unresolved == text, "an unresolved input keeps its text");
      if (edge.node) ++resolved;
    }
  }
  for (id = 0; id < graph.id_count(); ++id) {
    for (const tfg::Edge& use : graph.node(id).consumers()) {
      const tfg::Edge back = use.node.input(use.slot);
      require(back.node == graph.node(id) && back.port == use.port && resolved-- != 0, "each use is an input");
    }
  }
  require(resolved == 0, "each input is a use");
}

/// The ids that `root` reaches, by widening a set until it stays the same.
inline std::vector<tfg::NodeId> reach_slowly(const tfg::Graph& graph, tfg::NodeId root, bool backwards) {
  std::vector<char> reached(graph.id_count());
  reached[root] = 1;
  for (bool grew = true; std::exchange(grew, false);) {
    for (const tfg::Node& node : graph.nodes()) {
      for (const tfg::Edge& edge : node.inputs()) {
        if (!edge.node) continue;
        char& to = reached[backwards ? edge.node.id() : node.id()];
        if (to == 0 && reached[backwards ? node.id() : edge.node.id()] != 0) to = 1, grew = true;
      }
    }
  }
  std::vector<tfg::NodeId> ids;
  for (tfg::NodeId id = 0; id < reached.size(); ++id) {
    if (reached[id] != 0) ids.push_back(id);
  }
  return ids;
}

inline void check_order(const tfg::Graph& graph) {
  const std::vector<tfg::NodeId> order = tfg::topological_order(graph);
  require(order.size() == graph.id_count(), "an order is as long as the graph");
  std::vector<char> placed(order.size());
  for (const tfg::NodeId id : order) {
    for (const tfg::Edge& edge : graph.node(id).inputs()) {
      if (!edge.node || placed[edge.node.id()] != 0 || tfg::detail::closes_loop(edge.node)) continue;
      const std::vector<tfg::NodeId> after = tfg::fan_out(graph, {&id, 1});
      require(std::binary_search(after.begin(), after.end(), edge.node.id()), "only a cycle puts a producer later");
    }
    require(std::exchange(placed[id], 1) == 0, "an order has each id once");
  }
}

/// Runs the traversals and look-ups from a chosen node.
inline void check_queries(const tfg::Graph& graph, const tfg::PortResolver* resolver, Input& input) {
  check_order(graph);
  const auto id = static_cast<tfg::NodeId>(input.below(graph.id_count() + 1));
  const tfg::Node node = graph.node(id);
  if (node) {
    require(tfg::fan_in(graph, {&id, 1}) == reach_slowly(graph, id, true), "fan_in is all that a node needs");
    require(tfg::fan_out(graph, {&id, 1}) == reach_slowly(graph, id, false), "fan_out is all that needs a node");
    tfg::Arena no_memory;
    require(!tfg::fan_in(graph, {&id, 1}, no_memory) && !tfg::topological_order(graph, no_memory), "memory runs out");
  }
  require(node.consumers(0).count() <= node.consumers().size(), "a port has no more uses than its node");
  require(graph.producers(node.name()).size() <= graph.edge_count(), "a node has no more inputs than its graph");
  require(graph.consumers(node.name()).size() <= graph.edge_count(), "a node has no more uses than its graph");
  require(graph.nodes_with_op(node.op()).count() <= graph.nodes_with_op_containing(node.op()).count(),
          "an op has itself");
  require(graph.nodes_with_unresolved_inputs().count() <= graph.edge_count(), "an unresolved input is an edge");
  const tfg::IoOptions options{input.flip() ? tfg::IoRule::nnef : tfg::IoRule::polygraphy, input.below(4) == 1};
  for (const tfg::Node& found : tfg::input_nodes(graph, options)) require(!found.op().empty(), "an input has an op");
  for (const tfg::Node& found : tfg::output_nodes(graph, options, resolver)) {
    require(options.layerwise || found.consumers(0).empty(), "nothing uses an output");
  }
}

}  // namespace fuzz
