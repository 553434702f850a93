#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "small.hpp"
#include "support/proto.hpp"

TEST_CASE("an index is the same whichever file made it and whichever reads it") {
  namespace tfg = tfgraph_lite;
  constexpr tfg::NodeId kCount = 200;
  const auto name = [](tfg::NodeId id) { return std::string(id % 40, 'n') + std::to_string(id); };
  std::string bytes;
  for (tfg::NodeId id = 0; id < kCount; ++id) bytes += proto::node(name(id), "Relu", {name(id / 2)});
  std::vector<std::byte> memory(1 << 16);
  tfg::Arena arena(memory);
  for (const tfg::Graph& graph :
       {small::index_of(bytes, arena), tfg::index(bytes, tfg::Format::graph_def, arena).value_or({})}) {
    for (tfg::NodeId id = 0; id < kCount; ++id) {
      CHECK(graph.find(name(id)).input(0).node.id() == id / 2);
      CHECK(small::find(graph, name(id)) == id);
    }
  }
}
