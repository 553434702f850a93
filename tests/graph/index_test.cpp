#include "tfgraph_lite/graph/index.hpp"

#include <algorithm>

#include "support/proto.hpp"
#include "support/testing.hpp"
#include "tfgraph_lite/graph/indexer.hpp"
#include "tfgraph_lite/stream/stream.hpp"

namespace index_test {

using namespace testing;
using proto::node;

template <class Edges>
Strings spell(const Edges& edges) {
  Strings out;
  for (const tfg::Edge& edge : edges) {
    const std::string end = edge.node ? std::to_string(edge.node.id()) : "?" + std::string(edge.unresolved);
    out.push_back(end + ":" + std::to_string(edge.port) + "@" + std::to_string(edge.slot));
  }
  return out;
}

template <class Nodes>
Ints ids(const Nodes& nodes) {
  Ints out;
  for (const tfg::Node& one : nodes) out.push_back(one.id());
  return out;
}

tfg::Result<tfg::Graph> index_stream(const std::string& bytes, tfg::Arena& arena) {
  tfg::Indexer indexer(arena);
  std::byte window[160];
  tfg::Stream stream(tfg::Format::graph_def, window, indexer);
  for (std::size_t start = 0; start < bytes.size(); start += 37) must(stream.feed(bytes.substr(start, 37)));
  must(stream.finish());
  return indexer.finish();
}

TEST_CASE("producers and consumers by port, with control edges") {
  const tfg::Model model = model_from(node("sum", "AddV2", {"split:1", "split", "^split"}) + node("split", "Split") +
                                      node("lost", "AddN", {"nowhere:2", "split:1"}) + node("split", "Neg"));
  const tfg::Graph& graph = model.graph();
  CHECK(spell(graph.producers("sum")) == Strings{"1:1@0", "1:0@1", "1:-1@2"});
  CHECK(spell(graph.consumers("split")) == Strings{"0:1@0", "0:0@1", "0:-1@2", "2:1@1"});
  CHECK(spell(graph.find("split").consumers(1)) == Strings{"0:1@0", "2:1@1"});
  CHECK(spell(graph.producers("lost")) == Strings{"?nowhere:2:2@0", "1:1@1"});
  CHECK(graph.edge_count() == 5);
  CHECK(graph.find_tensor("split:3").port == 3);
  CHECK(ids(graph.nodes_with_unresolved_inputs()) == Ints{2});
  CHECK(ids(graph.duplicate_nodes()) == Ints{3});
  CHECK(ids(graph.nodes_with_op("AddN")) == Ints{2});
  CHECK(ids(graph.nodes_with_op_containing("Add")) == Ints{0, 2});

  CHECK_FALSE(graph.find("absent"));
  CHECK(graph.find("absent").name().empty());
  CHECK(graph.consumers("absent").empty());
  CHECK_FALSE(graph.find("sum").input(3).node);
  CHECK_FALSE(tfg::Graph().find("x"));
}

/// A graph with forward edges, repeated and missing names and wide nodes, and its edges by brute force.
struct RandomGraph {
  std::string bytes;
  Strings names;
  std::vector<Strings> inputs, consumers;

  explicit RandomGraph(Random& random) : names(1 + random.below(150)), inputs(names.size()), consumers(names.size()) {
    const auto any_name = [&] {
      const std::size_t number = random.below(2 * names.size());
      return std::string(number % 40, 's') + std::to_string(number) + "/same_ending";
    };
    for (std::string& name : names) name = any_name();
    for (std::size_t id = 0; id < names.size(); ++id) {
      Strings written(random.below(id % 16 == 0 ? 40 : 4));
      for (std::size_t slot = 0; slot < written.size(); ++slot) {
        const std::string name = any_name();
        const int port = static_cast<int>(random.below(4)) - 1;
        written[slot] = port < 0 ? "^" + name : port == 0 ? name : name + ":" + std::to_string(port);
        const auto producer = static_cast<std::size_t>(std::find(names.begin(), names.end(), name) - names.begin());
        const std::string place = ":" + std::to_string(port) + "@" + std::to_string(slot);
        inputs[id].push_back((producer < names.size() ? std::to_string(producer) : "?" + written[slot]) + place);
        if (producer < names.size()) consumers[producer].push_back(std::to_string(id) + place);
      }
      bytes += node(names[id], "Op" + std::to_string(id % 5), written);
    }
  }

  void check(const tfg::Graph& graph) const {
    REQUIRE(graph.node_count() == names.size());
    for (const tfg::Node& one : graph.nodes()) {
      CHECK(one.name() == names[one.id()]);
      CHECK(one.op() == "Op" + std::to_string(one.id() % 5));
      CHECK(spell(one.inputs()) == inputs[one.id()]);
      CHECK(spell(one.consumers()) == consumers[one.id()]);
    }
  }
};

TEST_CASE("an index from memory or from a stream agrees with brute force") {
  Random random(7);
  std::vector<std::byte> memory(1 << 17);
  for (int round = 0; round < 25; ++round) {
    const RandomGraph expected(random);
    tfg::Arena arena(memory);
    const tfg::Graph from_memory = must(tfg::index(expected.bytes, tfg::Format::graph_def, arena));
    const tfg::Graph from_stream = must(index_stream(expected.bytes, arena));
    expected.check(from_memory);
    expected.check(from_stream);
  }
}

TEST_CASE("names of any size that differ in any one byte are told apart, from near and from far") {
  for (std::size_t size = 1; size < 200; size += size < 70 ? 1 : 13) {
    Strings names(size + 1, std::string(size, 'a'));
    for (std::size_t place = 0; place < size; ++place) names[place + 1][place] = 'b';
    Strings all = names;
    all.emplace_back(size, 'c');
    std::string bytes = node("before_all", "NoOp", all);
    for (std::size_t i = 0; i < names.size(); ++i) bytes += node(names[i], "Neg", {names[i == 0 ? 0 : i - 1]});
    bytes += node("after_all", "NoOp", all);

    std::vector<std::byte> memory(1 << 15);
    tfg::Arena arena(memory);
    const tfg::Graph graph = must(tfg::index(bytes, tfg::Format::graph_def, arena));
    Ints expected, wide_inputs;
    for (const char* wide : {"before_all", "after_all"}) {
      for (const tfg::Edge& input : graph.producers(wide)) wide_inputs.push_back(input.node ? input.node.id() : 0);
      for (tfg::NodeId id = 1; id <= names.size(); ++id) expected.push_back(id);
      expected.push_back(0);
    }
    CHECK(wide_inputs == expected);
    bool each_follows_the_last = true;
    for (tfg::NodeId id = 2; id <= names.size(); ++id)
      each_follows_the_last &= graph.node(id).input(0).node.id() == id - 1;
    CHECK(each_follows_the_last);
  }
}

TEST_CASE("thousands of inputs that name distant nodes each find their own") {
  constexpr tfg::NodeId kCount = 3000;
  const auto name = [](tfg::NodeId id) {
    return "tower_" + std::to_string(id % kCount) + "/a/scope/that/all/of/them/share";
  };
  std::string bytes;
  for (tfg::NodeId id = 0; id < kCount; ++id)
    bytes += node(name(id), "Add", {name(id + 1000) + ":12", "^" + name(id + 7)});
  std::vector<std::byte> memory(1 << 18);
  tfg::Arena arena(memory);
  const tfg::Graph graph = must(tfg::index(bytes, tfg::Format::graph_def, arena));
  std::size_t right = 0;
  for (const tfg::Node& one : graph.nodes()) {
    const auto at = [&](tfg::NodeId step) { return std::to_string((one.id() + step) % kCount); };
    Strings uses = {at(kCount - 1000) + ":12@0", at(kCount - 7) + ":-1@1"};
    if (one.id() >= 7 && one.id() < 1000) std::swap(uses[0], uses[1]);
    if (spell(one.inputs()) == Strings{at(1000) + ":12@0", at(7) + ":-1@1"} && spell(one.consumers()) == uses) ++right;
  }
  CHECK(right == kCount);
}

TEST_CASE("the index takes 44 bytes a node and 16 an edge, and a smaller arena is an error") {
  std::string bytes = node("n0", "Neg");
  for (int i = 1; i < 100; ++i) bytes += node("n" + std::to_string(i), "Neg", {"n" + std::to_string(i - 1)});
  constexpr std::size_t kBound = 128 + 44 * 100 + 16 * 99;
  tfg::Arena none;
  const tfg::Error sizing = tfg::index(bytes, tfg::Format::graph_def, none).error();
  REQUIRE(sizing.code() == tfg::Errc::out_of_memory);
  CHECK(sizing.needed() <= kBound);

  for (std::size_t size = 0; size < kBound + 600; size += 61) {
    std::vector<std::byte> memory(size + 1);
    tfg::Arena arena({memory.data() + 1, size});
    const bool fits = static_cast<bool>(tfg::index(bytes, tfg::Format::graph_def, arena));
    CHECK((fits || size < sizing.needed()));
    CHECK(arena.used() <= kBound);

    arena = tfg::Arena({memory.data() + 1, size});
    const tfg::Result<tfg::Graph> streamed = index_stream(bytes, arena);
    CHECK((streamed ? streamed->consumers("n98").size() == 1 : streamed.error().code() == tfg::Errc::out_of_memory));
    CHECK((streamed || size < kBound + 400));  // Four bytes a node for the names.
  }
}

TEST_CASE("a node that arrives in parts, before the nodes that it names, wastes no memory") {
  Strings names;
  std::string later;
  for (int i = 100; i < 600; ++i)
    later += node(names.emplace_back("n" + std::to_string(i)), "Op" + std::to_string(i % 10));
  // Each name is kept twice, as a node's and as an input's, and each op once.
  std::vector<std::byte> memory(128 + 44 * 501 + 16 * 500 + 2 * 4 * 500 + 3 * 10 + 7);
  tfg::Arena arena(memory);
  const tfg::Graph graph = must(index_stream(node("all", "NoOp", names) + later, arena));
  Strings producers;
  for (const tfg::Edge& input : graph.producers("all")) producers.emplace_back(input.node.name());
  CHECK(producers == names);
}

#if defined(__x86_64__)
// GCC refuses to inline across targets, so nothing that such a function calls may insist on being inlined.
[[gnu::target("arch=nocona")]] std::size_t bytes_of_inputs(const tfg::Node& one) {
  std::size_t total = 0;
  for (const std::string_view input : one.view().inputs()) total += tfg::parse_input(input).node.size();
  return total;
}

TEST_CASE("a function that is compiled for another processor can walk inputs") {
  std::vector<std::byte> memory(1024);
  tfg::Arena arena(memory);
  const std::string bytes = node("sum", "Add", {"left:1", "^right"});
  CHECK(bytes_of_inputs(must(tfg::index(bytes, tfg::Format::graph_def, arena)).node(0)) == 9);
}
#endif

TEST_CASE("a function's body has its arguments as nodes, and its ports from the resolver") {
  const std::string body = proto::function_node("top", "TopKV2", {"x", "k"}) +
                           proto::function_node("x", "Identity", {"top:indices:0", "^top"}) +
                           proto::function_node("use", "AddV2", {"x", "x:output:0"});
  const tfg::Model model = model_from(proto::function("f", {"x", "k"}, {}, body));
  const tfg::OwnedGraph resolved = must(model.body(model.functions()[0]));
  CHECK(ids(resolved.arguments()) == Ints{3, 4});
  CHECK(resolved.find("k").op() == "_Arg");
  CHECK(spell(resolved.producers("x")) == Strings{"0:1@0", "0:-1@1"});
  CHECK(spell(resolved.producers("use")) == Strings{"3:0@0", "1:0@1"});
  CHECK(spell(resolved.node(3).consumers()) == Strings{"0:0@0", "2:0@0"});
  CHECK(testing::held(must(tfg::index(model.functions()[0]))).find("x").input(0).port == tfg::kUnknownPort);
}

TEST_CASE("more nodes than the limit are refused") {
  tfg::LoadOptions options;
  options.limits.max_nodes = 1;
  CHECK(tfg::load(tfg::SharedBytes(node("a", "NoOp") + node("b", "NoOp")), options).error().code() ==
        tfg::Errc::too_large);
}

}  // namespace index_test
