// Large hostile models, each read with the address space capped. Work that grew quadratically would not end in time.
// This is an optimised program of its own. $TFGRAPH_SCALE multiplies the sizes and caps, to see how the time grows.
#include <sys/resource.h>

#include "support/proto.hpp"
#include "support/testing.hpp"
#include "tfgraph_lite/analyze/audit.hpp"
#include "tfgraph_lite/rewrite/optimize.hpp"

namespace {

constexpr std::size_t kMiB = std::size_t{1} << 20;

std::size_t scaled(std::size_t size) {
  const char* scale = std::getenv("TFGRAPH_SCALE");
  return scale == nullptr ? size : size * std::stoul(scale);
}

/// While it lives, an allocation that takes the process past this size fails.
class MemoryCap {
 public:
  explicit MemoryCap(std::size_t mebibytes) {
    REQUIRE(getrlimit(RLIMIT_AS, &before_) == 0);
    const rlimit capped{scaled(mebibytes * kMiB), before_.rlim_max};
    REQUIRE(setrlimit(RLIMIT_AS, &capped) == 0);
  }
  MemoryCap(const MemoryCap&) = delete;
  MemoryCap& operator=(const MemoryCap&) = delete;
  ~MemoryCap() { setrlimit(RLIMIT_AS, &before_); }

 private:
  rlimit before_{};
};

template <class Make>
std::string joined(std::size_t count, const Make& make) {
  std::string all;
  for (std::size_t i = 0; i < count; ++i) all += make(std::to_string(i), i);
  return all;
}

std::string many_attrs(std::size_t count) {
  return joined(count, [](const std::string& number, std::size_t) { return proto::int_attr(number, 7); });
}

tfg::Errc skeleton_verdict(const std::string& bytes) {
  tfg::StreamOptions options;
  options.format = tfg::Format::graph_def;
  tfg::SkeletonStream stream(options);
  static_cast<void>(stream.feed(bytes));
  return stream.finish().error().code();
}

// A block that zeroes the hash, so that what came before it counts for nothing.
constexpr std::string_view kZeroingBlock = "\x93\xfd\xd9\x86\xb8\xfe\xe8\xd6________";

}  // namespace

TEST_CASE("lengths that lie") {
  const MemoryCap cap(64);
  for (const std::uint64_t length : {0x7fffffffULL, 0xffffffffULL, 0x7ffffffffULL}) {
    for (const unsigned field : {1U, 2U, 4U, 9U}) {
      const std::string lie = proto::tag(field, 2) + proto::varint(length);
      const std::string cut_short = proto::node("a", "NoOp") + lie;
      CHECK(tfg::load(tfg::SharedBytes(cut_short)).error().code() == tfg::Errc::truncated);
      CHECK(skeleton_verdict(cut_short) == tfg::Errc::truncated);
      const std::string inside = proto::node("a", "NoOp", {}, lie);
      CHECK(tfg::verify(inside).error().code() == tfg::Errc::bad_length);
      CHECK(skeleton_verdict(inside) == tfg::Errc::bad_length);
    }
  }
}

TEST_CASE("deep nesting") {
  const MemoryCap cap(64);
  std::string attr = proto::sized(1, "f");
  for (int depth = 0; depth < 3000; ++depth) attr = proto::sized(2, proto::sized(10, proto::sized(2, attr)));
  const std::size_t depth = scaled(1000000);
  const std::string groups = std::string(depth, proto::tag(9, 3)[0]) + std::string(depth, proto::tag(9, 4)[0]);
  for (const std::string& nested : {proto::sized(5, attr), groups}) {
    const std::string graph = proto::node("a", "NoOp", {}, nested);
    CHECK(tfg::load(tfg::SharedBytes(graph)).error().code() == tfg::Errc::too_deep);
    CHECK(skeleton_verdict(graph) == tfg::Errc::too_deep);
  }
}

TEST_CASE("a chain of a million nodes") {
  const MemoryCap cap(192);
  const std::size_t count = scaled(1000000);
  const tfg::SharedBytes bytes(joined(
      count, [](const std::string& name, std::size_t i) { return proto::node(name, "Neg", {std::to_string(i + 1)}); }));
  tfg::LoadOptions options;
  options.limits.max_nodes = 1000;
  CHECK(tfg::load(bytes, options).error().code() == tfg::Errc::too_large);
  const tfg::Model model = testing::must(tfg::load(bytes));
  const tfg::NodeId last_to_run[] = {0};
  CHECK(tfg::fan_in(model.graph(), last_to_run).size() == count);
  CHECK(tfg::topological_order(model.graph()).front() == count - 1);
}

TEST_CASE("a node with a million inputs") {
  const MemoryCap cap(96);
  const std::size_t count = scaled(1000000);
  const std::string inputs = joined(count, [](const std::string&, std::size_t) { return proto::sized(3, "^x"); });
  const std::string graph = proto::node("all", "NoOp", {}, inputs) + proto::node("x", "NoOp");
  CHECK(skeleton_verdict(graph) == tfg::Errc::ok);
  const tfg::Model model = testing::model_from(graph);
  CHECK(model.graph().consumers("x").size() == count);
  CHECK(tfg::topological_order(model.graph()) == std::vector<tfg::NodeId>{1, 0});
}

TEST_CASE("a node with a million attrs") {
  const MemoryCap cap(160);
  const std::size_t count = scaled(1000000);
  const std::string graph = proto::node("a", "Split", {}, many_attrs(count) + proto::int_attr("num_split", 5));
  CHECK(skeleton_verdict(graph) == tfg::Errc::ok);
  const tfg::Model model = testing::model_from(graph);
  CHECK(model.graph().node(0).view().attrs().count() == count + 1);
  CHECK(model.ops().output_count(model.graph().node(0)) == 5);
}

TEST_CASE("names that collide in the hash") {
  const MemoryCap cap(128);
  const std::size_t count = scaled(200000);
  const auto name = [](std::size_t i) { return std::to_string(1000000000000000 + i).append(kZeroingBlock); };
  REQUIRE(tfg::detail::hash_name(name(1)) == tfg::detail::hash_name(name(2)));
  const std::string bytes =
      joined(count, [&](const std::string&, std::size_t i) { return proto::node(name(i), "Neg", {name(i + 1)}); });
  std::vector<std::byte> memory(count * 80);
  tfg::Arena arena(memory);
  const tfg::Graph graph = testing::must(tfg::index(bytes, tfg::Format::graph_def, arena));
  CHECK(graph.find(name(count - 1)).id() == count - 1);
  CHECK(graph.nodes_with_unresolved_inputs().count() == 1);
}

TEST_CASE("many edges in a function from one node with many attrs") {
  const MemoryCap cap(96);
  const std::size_t count = scaled(200000);
  const std::string uses =
      joined(count, [](const std::string&, std::size_t) { return proto::sized(3, "big:output_values:1"); });
  const std::string body =
      proto::function_node("big", "SparseSplit", {}, many_attrs(count) + proto::int_attr("num_split", 5)) +
      proto::function_node("sum", "AddN", {}, uses);
  const tfg::Model model = testing::model_from(proto::function("f", {}, {}, body));
  const tfg::OwnedGraph graph = testing::must(model.body(model.functions()[0]));
  CHECK(graph.find("big").consumers(6).count() == count);
}

TEST_CASE("many nodes that each declare the most outputs") {
  const MemoryCap cap(128);
  const std::size_t count = scaled(400000);
  const tfg::Model model = testing::model_from(joined(count, [](const std::string& name, std::size_t) {
    return proto::node(name, "Split", {}, proto::int_attr("num_split", 65536));
  }));
  std::uint64_t ports = 0;
  for (const tfg::Node& node : model.graph().nodes())
    ports += static_cast<std::uint64_t>(model.ops().output_count(node));
  CHECK(ports == std::uint64_t{65536} * count);
}

TEST_CASE("a chain of constant strings that each join the last") {
  const MemoryCap cap(96);
  const std::size_t count = scaled(2000);
  const tfg::MutableGraph graph;
  const tfg::TensorRef piece =
      graph.add_constant(tfg::Tensor::of<std::string>(tfg::Shape::scalar(), {std::string(200, 'a')}));
  tfg::TensorRef text = piece;
  for (std::size_t link = 1; link < count; ++link) text = graph.add("join", "StringJoin", {text, piece}).output();
  tfg::OptimizeOptions options;
  options.outputs = {std::string(text.node().name())};
  const tfg::MutableGraph folded(testing::must(tfg::optimize(testing::must(graph.commit()), options)).draft);
  const tfg::Tensor joined_text = folded.constant(folded.find_tensor(options.outputs[0])).value_or(tfg::Tensor());
  CHECK(testing::must(joined_text.values<std::string>()) == std::vector{std::string(200 * count, 'a')});
}

TEST_CASE("many meta graphs") {
  const MemoryCap cap(128);
  const std::string others = joined(scaled(500000), [](const std::string& tag, std::size_t) {
    return proto::sized(2, proto::meta_graph({tag}, proto::node("other", "NoOp")));
  });
  const std::string served = proto::saved_model({proto::meta_graph({"serve"}, proto::node("served", "NoOp"))});
  CHECK(testing::held(testing::model_from(others + served)).graph().node(0).name() == "served");
}

TEST_CASE("loading and auditing take at most 64 MiB and 64 times the file") {
  const std::size_t size = scaled(2 * kMiB);
  const auto filled = [&](const std::string& piece) {
    return joined(size / piece.size(), [&](const std::string&, std::size_t) { return piece; });
  };
  const auto verdict = [](const std::string& bytes) {
    const MemoryCap cap(64 + 64 * 2);
    const tfg::Result<tfg::Model> model = tfg::load(tfg::SharedBytes(bytes));
    const tfg::Result<tfg::Audit> report = model ? tfg::audit(*model) : model.error();
    return std::string(report ? verdict_name(report->verdict) : report.error().cause());
  };
  using proto::sized;
  const std::string first = proto::node("a", "NoOp");
  const auto saved = [&](const std::string& rest) {
    return proto::saved_model({proto::meta_graph({"serve"}, first, rest)});
  };
  const std::string others = saved("") + sized(2, sized(2, sized(2, filled(sized(1, "")))));
  for (const std::string& declares :
       {first + sized(2, filled(sized(1, ""))), first + sized(2, sized(1, sized(1, filled(sized(2, ""))))),
        saved(filled(sized(6, ""))), others}) {
    CHECK(testing::has(verdict(declares), "max_definitions"));
  }
  CHECK(verdict(first + filled(sized(1, ""))) == "inconclusive");
  CHECK(verdict(first + sized(2, filled(sized(1, sized(3, sized(1, std::string(26, 'n'))))))) == "inconclusive");
  CHECK(verdict(proto::node("a", "NoOp", {}, filled(sized(5, "")))) == "inconclusive");
  CHECK(verdict(saved(sized(7, filled(sized(1, ""))))) == "nothing_found");
  const std::string long_path = proto::constant("p", 7, {}, sized(8, std::string(1024, 'p')));
  CHECK(verdict(long_path + filled(proto::node("r", "ReadFile", {"p"}))) == "findings");
}

TEST_CASE("a 5 GiB graph from a pipe") {
  const testing::TempFolder folder;
  const std::size_t count = scaled(5120);
  const std::string node = proto::constant("weights", 4, {kMiB}, proto::sized(4, std::string(kMiB, 'w')));
  const std::string repeat = "yes '" + folder.write("nodes.pb", node + node + node + node) + "' | head -n " +
                             std::to_string(count / 4) + " | xargs -d '\\n' cat";
  std::FILE* const pipe = popen(repeat.c_str(), "r");  // NOLINT(cert-env33-c)
  REQUIRE(pipe != nullptr);
  const MemoryCap cap(64);
  tfg::LoadOptions options;
  options.needs_weights = false;
  const tfg::Result<tfg::Model> loaded = tfg::load(pipe, options);
  CHECK(pclose(pipe) == 0);
  const tfg::Model model = testing::must(loaded);
  CHECK(model.graph().node_count() == count);
  CHECK(testing::must(model.graph().node(5119).view().attr("value").as_tensor()).is_left_out());
}
