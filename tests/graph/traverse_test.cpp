#include "tfgraph_lite/graph/traverse.hpp"

#include <algorithm>

#include "support/proto.hpp"
#include "support/testing.hpp"
#include "tfgraph_lite/graph/io_rules.hpp"

namespace traverse_test {

using namespace testing;
using proto::node;
using Ids = std::vector<tfg::NodeId>;

TEST_CASE("fan-in and fan-out follow data and control edges") {
  const tfg::Model model = model_from(node("a", "NoOp") + node("b", "Neg", {"c", "^a"}) + node("c", "Const") +
                                      node("d", "Neg", {"c", "lost"}) + node("e", "Neg", {"b"}));
  CHECK(fan_in(model.graph(), Ids{4}) == Ids{0, 1, 2, 4});
  CHECK(fan_in(model.graph(), Ids{3, 3, tfg::kNoNode}) == Ids{2, 3});
  CHECK(fan_out(model.graph(), Ids{0}) == Ids{0, 1, 4});
  std::byte memory[16];
  tfg::Arena arena(memory);
  CHECK(fan_in(model.graph(), Ids{4}, arena).error().code() == tfg::Errc::out_of_memory);
}

TEST_CASE("a loop is cut after NextIteration, wherever the file starts it") {
  const tfg::Model model = model_from(node("next", "NextIteration", {"step"}) + node("step", "Neg", {"merge"}) +
                                      node("merge", "Merge", {"enter", "next"}) + node("enter", "Enter"));
  CHECK(topological_order(model.graph()) == Ids{3, 2, 1, 0});
  const tfg::Model cycle = model_from(node("a", "Neg", {"b"}) + node("b", "Neg", {"a"}) + node("c", "Neg", {"c"}));
  CHECK(topological_order(cycle.graph()) == Ids{1, 0, 2});
}

TEST_CASE("in a shuffled acyclic graph every producer comes first") {
  Random random(3);
  for (int round = 0; round < 20; ++round) {
    Strings nodes;
    for (std::size_t i = 0; i < 60; ++i) {
      Strings inputs(i == 0 ? 0 : random.below(4));
      for (std::string& input : inputs) input = std::to_string(random.below(i));
      nodes.push_back(node(std::to_string(i), "AddN", inputs));
      std::swap(nodes.back(), nodes[random.below(nodes.size())]);
    }
    std::string bytes;
    for (const std::string& one : nodes) bytes += one;
    const tfg::Model model = model_from(bytes);
    std::vector<bool> is_done(nodes.size());
    for (const tfg::NodeId id : topological_order(model.graph())) {
      for (const tfg::Edge& input : model.graph().node(id).inputs()) CHECK(is_done[input.node.id()]);
      is_done[id] = true;
    }
    CHECK(std::count(is_done.begin(), is_done.end(), true) == 60);
  }
}

template <class Nodes>
Strings names(const Nodes& nodes) {
  Strings out;
  for (const tfg::Node& one : nodes) out.emplace_back(one.name());
  return out;
}

TEST_CASE("both rules for inputs and outputs, and layerwise") {
  const tfg::Model model =
      model_from(node("x", "Placeholder") + node("d", "PlaceholderWithDefault", {"x"}) + node("q", "FIFOQueueV2") +
                 node("top", "TopKV2", {"d"}) + node("waited_on", "Neg", {"x"}) + node("done", "NoOp", {"^waited_on"}) +
                 node("while/y", "Neg", {"x"}) + node("save", "SaveV2", {"x"}) + node("c", "Const"));
  const tfg::Graph& graph = model.graph();
  const tfg::IoOptions nnef{tfg::IoRule::nnef, false};
  CHECK(names(input_nodes(graph)) == Strings{"x", "d", "q"});
  CHECK(names(input_nodes(graph, nnef)) == Strings{"x"});
  CHECK(names(output_nodes(graph)) == Strings{"top", "save"});  // Without a resolver, SaveV2 may have a port.
  CHECK(names(output_nodes(graph, {}, &model.ops())) == Strings{"top"});
  CHECK(names(output_nodes(graph, nnef, &model.ops())) == Strings{"q", "top", "waited_on", "while/y"});
  CHECK(output_port_count(graph.find("top"), nnef, &model.ops()) == 2);
  CHECK(output_nodes(graph, {tfg::IoRule::polygraphy, true}, &model.ops()).count() == 7);
}

}  // namespace traverse_test
