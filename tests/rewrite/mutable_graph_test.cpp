#include "tfgraph_lite/rewrite/mutable_graph.hpp"

#include "rewrite/wiring.hpp"
#include "tfgraph_lite/eval/evaluate.hpp"
#include "tfgraph_lite/ops/declaration.hpp"
#include "tfgraph_lite/rewrite/annotate.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"
#include "tfgraph_lite/rewrite/scope.hpp"

namespace mutable_graph_test {

using namespace proto;
using namespace testing;

const std::string kFloats = type_attr("T", 1);

Strings committed(const tfg::MutableGraph& graph) { return wiring::of(must(graph.commit())); }
std::string refusal(const tfg::MutableGraph& graph) { return to_string(graph.commit().error()); }
std::string colocated(const std::string& name) { return attr("_class", sized(1, sized(2, "loc:@" + name))); }

/// y = Abs(Neg(x)), and more nodes.
tfg::MutableGraph chain(const std::string& more = {}) {
  return tfg::MutableGraph(model_from(placeholder("x", {2}) + node("n", "Neg", {"x"}, kFloats) +
                                      node("y", "Abs", {"n"}, kFloats) + more + versions(27)));
}

TEST_CASE("a graph that is opened, functions and all, and not edited is written byte for byte") {
  for (const tfg::Model& model : drafts::odd_models()) {
    const tfg::MutableGraph graph(model);
    CHECK(graph.nodes().size() == model.graph().node_count());
    CHECK(graph.bodies().size() <= 1 + model.functions().size());
    CHECK(drafts::bytes_of(graph.commit()) == model.view().bytes().text());
  }
}

TEST_CASE("the order and the unused nodes follow each edit") {
  const tfg::MutableGraph graph = chain();
  const auto sorted = [&] {
    Strings names;
    for (const tfg::NodeRef& each : graph.sorted_nodes()) names.emplace_back(each.name());
    return names;
  };
  CHECK(graph.remove_unused() == 0);
  CHECK(sorted() == Strings{"x", "n", "y"});
  const tfg::NodeRef wait = graph.add("wait", "NoOp");
  CHECK(sorted() == Strings{"x", "n", "y", "wait"});
  graph.find("n").add_control(wait);
  CHECK(sorted() == Strings{"x", "wait", "n", "y"});
  CHECK(graph.remove_unused() == 0);
  graph.find("y").set_input(0, graph.find_tensor("x"));
  CHECK(graph.remove_unused() == 2);
  CHECK(sorted() == Strings{"x", "y"});
}

TEST_CASE("control edges that are added to several nodes in turn keep their order") {
  const tfg::MutableGraph graph = chain();
  std::vector<tfg::NodeRef> awaited;
  for (int i = 0; i < 40; ++i) {
    awaited.push_back(graph.add("wait", "NoOp"));
    graph.find("n").add_control(awaited.back());
    graph.find("y").add_control(awaited.back());
  }
  for (int i = 0; i < 30; ++i) graph.erase(awaited[static_cast<std::size_t>(i)]);
  awaited.erase(awaited.begin(), awaited.begin() + 30);
  CHECK(graph.find("n").controls() == awaited);
  CHECK(graph.find("y").controls() == awaited);
  CHECK(graph.find("y").input(0) == graph.find_tensor("n"));
}

TEST_CASE("a new graph gets free names, and its control edges last") {
  const tfg::MutableGraph graph;
  const tfg::TensorRef one = graph.add_constant(tfg::Tensor::of<float>(tfg::Shape::scalar(), {1.5F}), "c");
  const tfg::NodeRef wait = graph.add("c", "NoOp");
  graph.add("y", "Neg").add_control(wait).add_control(wait).set_inputs({one}).set_attr("T", tfg::DType::float32);
  drafts::check_is(graph.commit(), R"(
      node { name: "c" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } }
             attr { key: "value" value { tensor { dtype: DT_FLOAT tensor_shape {} float_val: 1.5 } } } }
      node { name: "c_1" op: "NoOp" }
      node { name: "y" op: "Neg" input: ["c", "^c_1"] attr { key: "T" value { type: DT_FLOAT } } }
      versions { producer: 27 })");
}

TEST_CASE("replacing a tensor moves its readers, and keeps a root's name and what was waited for") {
  const tfg::MutableGraph plain = chain();
  plain.replace_uses(plain.find_tensor("n"), plain.find_tensor("x"));
  CHECK(plain.remove_unused() == 1);
  CHECK(committed(plain) == Strings{"x = Placeholder()", "y = Abs(x)"});

  const tfg::MutableGraph root = chain();
  CHECK_FALSE(root.has_one_use(root.find_tensor("y")));
  root.replace_uses(root.find_tensor("y"), root.find_tensor("n"));
  root.remove_unused();
  CHECK(committed(root) == Strings{"x = Placeholder()", "n = Neg(x)", "y = Identity(n)"});

  const tfg::MutableGraph guarded = chain(node("check", "Assert", {"x"}));
  guarded.replace_uses(guarded.find("n").add_control(guarded.find("check")).output(), guarded.find_tensor("x"));
  guarded.remove_unused();
  CHECK(committed(guarded) ==
        Strings{"x = Placeholder()", "n_1 = Identity(x, ^check)", "y = Abs(n_1)", "check = Assert(x)"});

  const tfg::MutableGraph inserted = chain();
  inserted.replace_uses(inserted.find_tensor("n"), inserted.add("after", "Relu", {inserted.find_tensor("n")}).output());
  CHECK(committed(inserted) == Strings{"x = Placeholder()", "n = Neg(x)", "after = Relu(n)", "y = Abs(after)"});
}

tfg::TensorRef twice_negated(const tfg::MutableGraph& graph, const tfg::TensorRef& tensor) {
  return graph.add("second", "Neg", {graph.add("first", "Neg", {tensor}).output()}).output();
}

TEST_CASE("nodes that are put after an input leave it its name, and those after an output take its name") {
  const tfg::MutableGraph input = chain();
  input.replace_uses(input.find_tensor("x"), twice_negated(input, input.find_tensor("x")));
  CHECK(committed(input) ==
        Strings{"x = Placeholder()", "first = Neg(x)", "second = Neg(first)", "n = Neg(second)", "y = Abs(n)"});

  const tfg::MutableGraph fixed = chain();
  fixed.replace_uses(fixed.find_tensor("x"), fixed.add_constant(tfg::Tensor::of<float>({2}, {1, 2}), "c"));
  CHECK(committed(fixed) == Strings{"x = Placeholder()", "c = Const()", "n = Neg(c)", "y = Abs(n)"});

  const tfg::MutableGraph output = chain();
  output.replace_uses(output.find_tensor("y"), twice_negated(output, output.find_tensor("y")));
  CHECK(committed(output) == Strings{"x = Placeholder()", "n = Neg(x)", "y_1 = Abs(n)", "first = Neg(y_1)",
                                     "second = Neg(first)", "y = Identity(second)"});

  const tfg::MutableGraph list = chain(node("z", "IdentityN", {"y"}, attr("T", sized(1, number(6, 1)))));
  list.replace_uses(list.find_tensor("z"), twice_negated(list, list.find_tensor("z")));
  CHECK(committed(list).back() == "z = Identity(second)");
}

TEST_CASE("a stored node on the way from an input to its replacement still reads the input") {
  const tfg::MutableGraph graph = chain(node("z", "Relu", {"x"}, kFloats));
  graph.replace_uses(graph.find_tensor("x"), graph.find_tensor("y"));
  CHECK(committed(graph) == Strings{"x = Placeholder()", "n = Neg(x)", "y = Abs(n)", "z = Relu(y)"});
}

TEST_CASE("what a signature feeds keeps its name, whatever its op") {
  const std::string nodes = placeholder("x", {2}) + node("u", "Unpack", {"x"}, kFloats + attr("num", number(3, 2))) +
                            node("y", "Abs", {"u"}, kFloats);
  const std::string signature = entry(1, "in", sized(1, "u:0")) + entry(2, "out", sized(1, "u:1"));
  const tfg::Model model = model_from(meta_graph({}, nodes, entry(5, "s", signature)));
  const tfg::MutableGraph fed(model), fetched(model);
  fed.replace_uses(fed.find_tensor("u"), twice_negated(fed, fed.find_tensor("u")));
  CHECK(committed(fed) ==
        Strings{"x = Placeholder()", "u = Unpack(x)", "first = Neg(u)", "second = Neg(first)", "y = Abs(second)"});
  fetched.replace_uses(fetched.find_tensor("u:1"), twice_negated(fetched, fetched.find_tensor("u:1")));
  CHECK(refusal(fetched) == "node 'u': its output 1 cannot be replaced under its name, since another is fed");
}

TEST_CASE("nodes can be put after a function's argument") {
  const tfg::MutableGraph graph(
      model_from(placeholder("x", {}) + node("y", "f", {"x"}) + function("f", {"a"}, {"b"}, returns("b", "a"))));
  const tfg::MutableGraph f = must(graph.function("f"));
  f.replace_uses(f.arguments().at(0).output(), twice_negated(f, f.arguments().at(0).output()));
  const tfg::Draft draft = must(graph.commit());
  CHECK(wiring::lines(draft.skeleton().functions()[0].nodes()) == Strings{"first = Neg(a)", "second = Neg(first:y:0)"});
  CHECK(draft.skeleton().functions()[0].returns().front().source() == "second:y:0");
}

TEST_CASE("recorded shapes follow a node that is put after an input") {
  const tfg::MutableGraph graph(must(tfg::annotate(testing::held(chain()).base())));
  const tfg::TensorRef x = graph.find_tensor("x");
  graph.replace_uses(x, graph.add("three", "Pack", {x, x, x}).output());
  const tfg::Draft draft = must(graph.commit());
  CHECK(collect<std::int64_t>(
            must(draft.skeleton().graph().find("y").view().attr("_output_shapes").as_shapes()).front()) == Ints{3, 2});
}

TEST_CASE("a new node's type and count attrs follow from its inputs") {
  using tfg::DType;
  const tfg::MutableGraph graph = chain(node("custom", "Custom"));
  const tfg::TensorRef x = graph.find_tensor("x");
  const tfg::TensorRef axis = graph.add_constant(tfg::Tensor::of<std::int64_t>(tfg::Shape::scalar(), {0}));
  const tfg::NodeRef joined = graph.add("joined", "ConcatV2", {x, x, x, axis});
  CHECK(must(joined.attr("N").as_int()) == 3);
  CHECK(must(joined.attr("T").as_dtype()) == DType::float32);
  CHECK(must(joined.attr("Tidx").as_dtype()) == DType::int64);
  joined.set_attr("Tidx", DType::int32).set_inputs({axis, axis, axis});
  CHECK(must(joined.attr("N").as_int()) == 2);
  CHECK(joined.output().dtype() == DType::int64);
  CHECK(must(joined.attr("Tidx").as_dtype()) == DType::int32);

  CHECK(must(graph.add("", "DynamicStitch", {axis, axis, x, x}).attr("N").as_int()) == 2);
  CHECK(graph.add("", "IdentityN", {x, axis}).output(1).dtype() == DType::int64);
  CHECK(graph.find("y").become("Relu", {axis}).output().dtype() == DType::int64);
  CHECK(graph.add("", "AddV2", {graph.find_tensor("custom"), x}).output().dtype() == DType::float32);
  CHECK_FALSE(graph.add("", "Relu", {graph.find_tensor("custom")}).attr("T").exists());
  CHECK(graph.add("", "Relu", {x}).set_inputs({graph.find_tensor("custom")}).output().dtype() == DType::float32);

  // Two lists of unknown length cannot be told apart.
  const tfg::NodeRef scan = graph.add("", "ScanDataset", {x, x, axis, axis});
  CHECK_FALSE(scan.attr("Targuments").exists());
  scan.set_attr("Tstate", tfg::AttrValue::list({DType::float32})).set_inputs(scan.inputs());
  CHECK(must(scan.attr("Targuments").as_dtypes()).count() == 2);
}

TEST_CASE("readers and colocation follow a new name, and waiters an erased node") {
  const tfg::MutableGraph graph =
      chain(node("near", "NoOp", {"^y"}, colocated("n")) + node("far", "NoOp", {"^near"}, colocated("y")));
  graph.find("n").rename("minus");
  const tfg::Draft renamed = must(graph.commit());
  CHECK(must(renamed.skeleton().graph().find("near").view().attr("_class").as_strings()).front() == "loc:@minus");
  graph.erase(graph.find("y"));
  CHECK(committed(graph) == Strings{"x = Placeholder()", "minus = Neg(x)", "near = NoOp(^minus)", "far = NoOp(^near)"});
  const tfg::Draft erased = must(graph.commit());
  CHECK_FALSE(erased.skeleton().graph().find("far").view().attr("_class").exists());
}

TEST_CASE("a commit refuses what TensorFlow could not import") {
  const auto after = [](void (*edit)(const tfg::MutableGraph&)) {
    const tfg::MutableGraph graph = chain();
    edit(graph);
    return refusal(graph);
  };
  CHECK(after([](auto& g) { g.erase(g.find("n")); }) == "node 'y': its input 'n' names no node");
  CHECK(after([](auto& g) { g.erase(g.find("y")); }) == "the root 'y' names no node");
  CHECK(after([](auto& g) { g.find("y").set_input(0, g.find_tensor("n:1")); }) ==
        "node 'y': its input 'n:1' is not there: that Neg has 1 output");
  CHECK(has(after([](auto& g) { g.find("n").set_input(0, g.find_tensor("y")); }), "it depends on itself"));
  CHECK(has(after([](auto& g) { g.find("lost").set_device("/cpu:0"); }), "not found"));
  CHECK(has(after([](auto& g) { g.find("y").rename("z"); }), "must keep its name"));
  CHECK(has(after([](auto& g) { g.find("y").set_input(0, g.find_tensor("lost")); }), "a node that is missing"));
  CHECK(has(after([](auto& g) { g.find("y").set_input(0, chain().find_tensor("x")); }), "in another body"));
  CHECK(has(after([](auto& g) { g.add_constant(tfg::Tensor::of<float>({3}, {1}), "w"); }), "node 'w'"));
}

TEST_CASE("a commit refuses a node that TensorFlow could not import") {
  using tfg::DType;
  const auto after = [](void (*edit)(const tfg::MutableGraph&, const tfg::TensorRef&)) {
    const tfg::MutableGraph graph = chain();
    edit(graph, graph.find_tensor("x"));
    return refusal(graph);
  };
  CHECK(after([](auto& g, auto& x) { g.add("a", "Rellu", {x}); }) == "node 'a': the op 'Rellu' is not known");
  CHECK(after([](auto& g, auto& x) { g.add("a", "Cast", {x}); }) == "node 'a': 'Cast' needs the attr 'DstT'");
  CHECK(after([](auto& g, auto&) { g.find("n").remove_attr("T"); }) == "node 'n': 'Neg' needs the attr 'T'");
  CHECK(after([](auto& g, auto& x) { g.add("a", "Relu", {x, x}); }) == "node 'a': 'Relu' takes 1 input, not 2");
  CHECK(after([](auto& g, auto&) { g.find("x").set_attr("dtype", DType::int32); }) ==
        "node 'n': input 0 must be float32, but 'x' gives int32");
  CHECK(after([](auto& g, auto&) {
          g.add_constant(tfg::Tensor::of<float>({1}, {1}), "c").node().set_attr("dtype", DType::int32);
        }) == "node 'c': attr 'value' is float32, but 'dtype' is int32");
  CHECK(has(after([](auto& g, auto& x) {
              g.add("a", "BiasAdd", {x, x}).set_attr("data_format", "HW");
            }),
            "must be one of"));
  CHECK(has(after([](auto& g, auto& x) { g.add("a", "MatMul", {x, x}); }), "rank"));
  CHECK(has(after([](auto& g, auto& x) { g.add("a b", "Relu", {x}); }), "a name must"));
  CHECK(has(after([](auto& g, auto&) { g.find("n").set_device("/cpu/gpu"); }), "its device"));
}

TEST_CASE("a commit takes the problems that the model came with, and no more") {
  const std::string faulty = node("own", "Custom", {"x"}) + node("bare", "Relu", {"x"}) + node("z", "Custom", {"bare"});
  const tfg::MutableGraph graph = chain(faulty);
  graph.find("bare").rename("renamed").set_input(0, graph.find_tensor("n"));
  graph.add("more", "Custom", {graph.find_tensor("own")});
  CHECK(graph.commit());
  graph.add("other", "Relu", {graph.find_tensor("x"), graph.find_tensor("x")});
  CHECK(refusal(graph) == "node 'other': 'Relu' takes 1 input, not 2");

  const tfg::MutableGraph second = chain(node("bare", "Neg", {"x"}));
  second.find("n").remove_attr("T");
  CHECK(refusal(second) == "node 'n': 'Neg' needs the attr 'T'");
}

TEST_CASE("a commit refuses a result of another dtype than its function declares") {
  const tfg::MutableGraph graph(
      model_from(placeholder("x", {}) + node("y", "f", {"x"}) + function("f", {"a"}, {"b"}, returns("b", "a"))));
  const tfg::MutableGraph f = must(graph.function("f"));
  f.replace_uses(f.results().at(0), f.add("rank", "Rank", f.results()).output());
  CHECK(refusal(graph) == "in the function 'f': output 'b' must be float32, but 'rank' gives int32");
}

TEST_CASE("a function's body is edited as the top level is, and spelled as a function's") {
  const std::string body =
      function_node("top", "TopKV2", {"a", "a"}) + function_node("n", "Neg", {"top:values:0"}) + returns("b", "n:y:0");
  const tfg::MutableGraph graph(
      model_from(placeholder("x", {}) + node("y", "f", {"x"}) + function("f", {"a"}, {"b"}, body)));
  const tfg::MutableGraph f = must(graph.function("f"));
  CHECK(f.find("n").input(0) == f.find("top").output(0));
  f.replace_uses(
      f.results().at(0),
      f.add("last", "Cast", {f.find("top").rename("k").output(1)}).set_attr("DstT", tfg::DType::float32).output());
  f.remove_unused();
  const tfg::Draft draft = must(graph.commit());
  CHECK(wiring::lines(draft.skeleton().functions()[0].nodes()) ==
        Strings{"k = TopKV2(a, a)", "last = Cast(k:indices:0)"});
  CHECK(draft.skeleton().functions()[0].returns().front().source() == "last:y:0");
}

TEST_CASE("a large constant can be read after any rewrite, and a computed one is not held") {
  const tfg::MutableGraph graph(must(tfg::scope(model_from(drafts::large_constant("w", '\2')), "s")));
  const tfg::Tensor stored = graph.constant(graph.find_tensor("s/w")).value_or(tfg::Tensor());
  graph.keep(graph.add_constant(tfg::multiply(stored, stored), "square"));
  const tfg::Draft draft = must(graph.commit());
  CHECK(draft.skeleton().view().bytes().size() < 300);
  for (const tfg::Draft& each : {draft, tfg::Draft(drafts::reload(draft))}) {
    const tfg::TensorView view = must(each.skeleton().graph().find("square").view().attr("value").as_tensor());
    CHECK(must(must(each.tensor(view)).values<std::int64_t>()) == Ints(100000, 4));
  }
}

TEST_CASE("what is fed is no constant") {
  const std::string fed = entry(5, "s", entry(1, "in", sized(1, "c:0")));
  const tfg::MutableGraph graph(
      model_from(meta_graph({}, constant("c", 3, {}, number(7, 1)) + constant("d", 3, {}, number(7, 1)), fed)));
  CHECK_FALSE(graph.constant(graph.find_tensor("c")));
  CHECK(graph.constant(graph.find_tensor("d")));
}

TEST_CASE("shapes stay known through a replacement, and are inferred again after another edit") {
  const tfg::MutableGraph graph(must(tfg::annotate(testing::held(chain()).base())));
  const tfg::TensorRef twin =
      graph.add("twin", "Neg", {graph.find_tensor("x")}).set_attr("T", tfg::DType::float32).output();
  graph.replace_uses(graph.find_tensor("n"), twin);
  CHECK(graph.type_of(twin).shape == tfg::Shape{2});
  CHECK(graph.type_of(graph.find_tensor("y")).shape == tfg::Shape{2});
  graph.find("x").set_attr("shape", tfg::Shape{5});
  CHECK_FALSE(graph.type_of(graph.find_tensor("y")).shape.has_rank());
  const tfg::Draft draft = must(graph.commit());
  CHECK(collect<std::int64_t>(
            must(draft.skeleton().graph().find("y").view().attr("_output_shapes").as_shapes()).front()) == Ints{5});
}

TEST_CASE("a node keeps its graph alive") {
  const tfg::NodeRef y = chain().find("y");
  CHECK(y.input(0).node().input(0).node().name() == "x");
}

struct DoubleNegation final : tfg::Pass {
  std::string_view name() const override { return "double_negation"; }
  bool rewrite(const tfg::MutableGraph& graph, const tfg::NodeRef& node) override {
    const tfg::NodeRef inner = node.input(0).node();
    if (node.op() != "Neg" || inner.op() != "Neg") return false;
    graph.replace_uses(node.output(), inner.input(0));
    return true;
  }
};

TEST_CASE("a pass runs to a fixed point, in functions too") {
  std::string graph = placeholder("0", {}), body = function_node("0", "Neg", {"a"});
  for (int i = 1; i <= 1001; ++i) {
    graph += node(std::to_string(i), "Neg", {std::to_string(i - 1)});
    body += function_node(std::to_string(i), "Neg", {std::to_string(i - 1) + ":y:0"});
  }
  const tfg::MutableGraph edited(
      model_from(graph + node("y", "f", {"1001"}) + function("f", {"a"}, {"b"}, body + returns("b", "1001:y:0"))));
  DoubleNegation pass;
  tfg::Pass* const passes[] = {&pass};
  CHECK(must(tfg::run_passes(edited, passes)).at(0).changes == 1001);
  const tfg::Draft draft = must(edited.commit());
  CHECK(wiring::of(draft) == Strings{"0 = Placeholder()", "1001 = Neg(0)", "y = f(1001)"});
  CHECK(draft.skeleton().functions()[0].returns().front().source() == "a");
}

TEST_CASE("random edits leave the edges that a plain table of them has") {
  Random random(12);
  const std::vector<tfg::OpDef> ops = {
      must(tfg::parse_op("Source() -> (a: float32, b: float32, c: float32)")),
      must(tfg::parse_op("Op(x: float32, y: float32) -> (a: float32, b: float32, c: float32)"))};
  for (int round = 0; round < 20; ++round) {
    const tfg::MutableGraph graph({27, 0}, {}, ops);
    std::vector<tfg::NodeRef> nodes = {graph.add("n0", "Source")};
    std::vector<std::vector<std::size_t>> inputs(1);  // Each is 3 * node + port, of an earlier node.
    const auto tensor = [&](std::size_t code) { return nodes[code / 3].output(static_cast<std::int32_t>(code % 3)); };
    for (int step = 0; step < 60; ++step) {
      const std::size_t from = random.below(3 * nodes.size()), to = random.below(from / 3 * 3 + 1);
      if (random.below(2) == 0 || to / 3 == from / 3) {
        nodes.push_back(graph.add("n" + std::to_string(nodes.size()), "Op", {tensor(from), tensor(to)}));
        inputs.push_back({from, to});
        continue;
      }
      graph.replace_uses(tensor(from), tensor(to));
      for (std::vector<std::size_t>& row : inputs) std::replace(row.begin(), row.end(), from, to);
    }
    const tfg::Draft draft = must(graph.commit());
    for (std::size_t id = 0; id < nodes.size(); ++id) {
      std::vector<std::size_t> written;
      for (const tfg::Edge& edge : draft.skeleton().graph().find(nodes[id].name()).inputs()) {
        written.push_back(3 * std::size_t{edge.node.id()} + static_cast<std::size_t>(edge.port));
      }
      CHECK(written == inputs[id]);
      CHECK(graph.use_count(nodes[id]) == draft.skeleton().graph().find(nodes[id].name()).consumers().size());
    }
  }
}

/// y = x * check(x), and z = x * Neg(x).
tfg::MutableGraph checked() {
  return tfg::MutableGraph(model_from(placeholder("x", {2}) +
                                      node("check", "CheckNumerics", {"x"}, kFloats + attr("message", sized(2, ""))) +
                                      node("y", "Mul", {"x", "check"}, kFloats) + node("n", "Neg", {"x"}, kFloats) +
                                      node("z", "Mul", {"x", "n"}, kFloats) + versions(27)));
}

TEST_CASE("a replacement keeps the effects before the inputs that it drops, and no other dependency") {
  const tfg::Tensor one = tfg::Tensor::of<float>(tfg::Shape::scalar(), {1});
  const auto after = [](const auto& edit) {
    const tfg::MutableGraph graph = checked();
    for (const char* name : {"y", "z"}) edit(graph.find(name), graph.find_tensor("x"));
    graph.remove_unused();
    const Strings all = committed(graph);
    return Strings(all.begin() + 2, all.end());
  };
  using Node = const tfg::NodeRef&;
  using Input = const tfg::TensorRef&;
  CHECK(after([](Node n, Input x) { n.replace_with(x); }) == Strings{"y = Identity(x, ^check)", "z = Identity(x)"});
  CHECK(after([](Node n, Input x) { n.replace_with("Abs", {x}); }) == Strings{"y = Abs(x, ^check)", "z = Abs(x)"});
  CHECK(after([&](Node n, Input) { n.replace_with(one); }) == Strings{"y = Const(^check)", "z = Const()"});
  CHECK(after([](Node n, Input x) { n.replace_input(1, x); }) == Strings{"y = Mul(x, x, ^check)", "z = Mul(x, x)"});
  CHECK(after([&](Node n, Input) { n.replace_input(1, one); }) ==
        Strings{"y/value = Const(^check)", "y = Mul(x, y/value)", "z/value = Const()", "z = Mul(x, z/value)"});
}

TEST_CASE("a new constant joins the branch of the node that reads it") {
  const tfg::MutableGraph graph;
  const tfg::TensorRef x = graph.add("x", "Placeholder").set_attr("dtype", tfg::DType::float32).output();
  const tfg::TensorRef p = graph.add("p", "Placeholder").set_attr("dtype", tfg::DType::boolean).output();
  const tfg::TensorRef inner = graph.add("n", "Neg", {graph.add("s", "Switch", {x, p}).output(1)}).output();
  const tfg::TensorRef zero = graph.add_constant(tfg::Tensor::of<float>(tfg::Shape::scalar(), {0}));
  graph.add("y", "Relu", {inner}).replace_with("Maximum", {inner, zero});
  CHECK(zero.node().controls() == std::vector<tfg::NodeRef>{inner.node()});
}

TEST_CASE("an effect that an edit adds is found, though the node was asked about before") {
  const tfg::MutableGraph graph = checked();
  CHECK_FALSE(graph.find("z").follows_effect());
  graph.find("n").add_control(graph.find("check"));
  CHECK(graph.find("z").follows_effect());

  const tfg::MutableGraph body = must(graph.add_function("f"));
  const tfg::NodeRef inner = body.add("neg", "Neg", {body.add_argument("a", tfg::DType::float32)});
  body.add_result("r", inner.output());
  const tfg::NodeRef call = graph.add("call", "StatefulPartitionedCall", {graph.find_tensor("x")});
  call.set_attr("f", tfg::AttrValue::func("f"));
  CHECK_FALSE(call.is_needed_as_control());
  inner.become("CheckNumerics", inner.inputs());
  CHECK(call.is_needed_as_control());
}

}  // namespace mutable_graph_test
