#include "tfgraph_lite/rewrite/optimize.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "support/testing.hpp"
#include "tfgraph_lite/eval/evaluate.hpp"
#include "tfgraph_lite/text/print.hpp"

namespace optimize_test {

using testing::must;
using testing::Strings;

tfg::OptimizeOptions for_y() {
  tfg::OptimizeOptions options;
  options.outputs = {"y"};
  return options;
}

tfg::Model recorded(const std::string& name) { return must(tfg::load(testing::data_path("optimize/" + name + ".pb"))); }

std::vector<tfg::NodeRef> all_nodes(const tfg::MutableGraph& graph) {
  std::vector<tfg::NodeRef> all;
  for (const tfg::MutableGraph& body : graph.bodies()) {
    for (const tfg::NodeRef& node : body.nodes()) all.push_back(node);
  }
  return all;
}

/// In alphabetical order, without constants and placeholders.
std::string ops_of(const tfg::Draft& draft) {
  Strings ops;
  for (const tfg::NodeRef& node : all_nodes(tfg::MutableGraph(draft))) {
    if (node.op() != "Const" && node.op() != "Placeholder") ops.emplace_back(node.op());
  }
  std::sort(ops.begin(), ops.end());
  std::string text;
  for (const std::string& op : ops) text += ' ' + op;
  return text;
}

/// As tests/tensorflow/check_optimizing.py works it out.
double checksum_of(const tfg::Draft& draft) {
  const tfg::MutableGraph graph(draft);
  double sum = 0;
  for (const tfg::NodeRef& node : all_nodes(graph)) {
    const std::optional<tfg::Tensor> value = graph.constant(node.output());
    if (!value || (value->dtype() != tfg::DType::float32 && value->dtype() != tfg::DType::float16)) continue;
    double place = 0;
    for (const double number : must(value->values<double>())) sum += number * std::sqrt(++place);
  }
  return sum;
}

std::size_t changes_by(const tfg::Optimized& optimized, const std::string& pass) {
  for (const tfg::PassReport& report : optimized.passes) {
    if (report.name == pass) return report.changes;
  }
  return 0;
}

tfg::NodeRef add_op(const tfg::MutableGraph& graph, const char* name, const char* op,
                    const std::vector<tfg::TensorRef>& inputs) {
  return graph.add(name, op, inputs).set_attr("T", tfg::DType::float32);
}

tfg::TensorRef add_input(const tfg::MutableGraph& graph, const tfg::Shape& shape) {
  return graph.add("x", "Placeholder").set_attr("dtype", tfg::DType::float32).set_attr("shape", shape).output();
}

TEST_CASE("optimize leaves the ops and weights that TensorFlow confirmed, and nothing for a second time") {
  std::istringstream lines(testing::read_file(testing::data_path("optimize/confirmed.txt")));
  std::string name, ops;
  std::size_t count = 0;
  for (double checksum = 0; lines >> name >> checksum && std::getline(lines, ops); ++count) {
    CAPTURE(name);
    const tfg::Optimized once = must(tfg::optimize(recorded(name), for_y()));
    CHECK(ops_of(once.draft) == ops);
    CHECK(checksum_of(once.draft) == doctest::Approx(checksum).epsilon(1e-5));
    const std::string bytes = must(once.draft.to_bytes());
    const tfg::Optimized twice = must(tfg::optimize(testing::model_from(bytes), for_y()));
    CHECK(ops_of(twice.draft) == ops);
    if (twice.inputs == once.inputs) CHECK(must(twice.draft.to_bytes()) == bytes);  // It drops one that is unread.
  }
  CHECK(count > 60);
}

TEST_CASE("optimize warns that OpenCV ignores the dilations that it folded") {
  tfg::OptimizeOptions options = for_y();
  const tfg::Optimized folded = must(tfg::optimize(recorded("dilated_same"), options));
  REQUIRE(folded.warnings.size() == 1);
  CHECK(testing::has(folded.warnings[0], "skip the pass fold_dilations"));
  options.skip = {"fold_dilations"};
  const tfg::Optimized kept = must(tfg::optimize(recorded("dilated_same"), options));
  CHECK(kept.warnings.empty());
  CHECK(ops_of(kept.draft) == " BatchToSpaceND Conv2D SpaceToBatchND");
}

TEST_CASE("optimize spells the sums of an unrolled loop as OpenCV reads them, and no others") {
  tfg::OptimizeOptions options = for_y();
  options.unroll = 2;
  const tfg::Optimized unrolled = must(tfg::optimize(recorded("gated_loop"), options));
  CHECK(ops_of(unrolled.draft) == " AddN AddN AddV2 AddV2 AddV2 AddV2 MatMul MatMul Mul Mul Tanh Tanh");
  const tfg::Optimized plain = must(tfg::optimize(recorded("scale_transpose_b"), options));
  CHECK(ops_of(plain.draft) == " BiasAdd MatMul");
}

TEST_CASE("optimize says why a constant expression stayed") {
  const char* const cases[][3] = {{"constant_too_large", "Fill", "too large"},
                                  {"constant_packed", "Cast", "widens"},
                                  {"constant_quantized", "FakeQuantWithMinMaxArgs", "quantizes"},
                                  {"constant_checked", "CheckNumerics", "check"},
                                  {"constant_random", "RandomUniform", "random"}};
  for (const auto& each : cases) {
    const tfg::Optimized optimized = must(tfg::optimize(recorded(each[0]), for_y()));
    REQUIRE(optimized.unfolded.size() == 1);
    CHECK(optimized.unfolded[0].op == each[1]);
    CHECK(testing::has(optimized.unfolded[0].reason, each[2]));
  }
  CHECK(must(tfg::optimize(recorded("constants"), for_y())).unfolded.empty());
}

TEST_CASE("optimize grows a model only as far as its options allow") {
  tfg::OptimizeOptions options = for_y();
  options.max_constant_growth = 1 << 20;
  CHECK(ops_of(must(tfg::optimize(recorded("constant_too_large"), options)).draft) == " Mul Sum");
  options.max_grown_bytes = 1 << 19;
  CHECK(ops_of(must(tfg::optimize(recorded("constant_too_large"), options)).draft) == " Fill Mul Sum");
}

TEST_CASE("optimize leaves out the passes that it is told to, and runs a user's") {
  struct UseRelu6 final : tfg::Pass {
    std::string_view name() const override { return "use_relu6"; }
    bool rewrite(const tfg::MutableGraph& /*graph*/, const tfg::NodeRef& node) override {
      return node.op() == "Tanh" && node.become("Relu6", node.inputs()).set_attr("T", tfg::DType::float32);
    }
  } own;
  tfg::OptimizeOptions options = for_y();
  options.skip = {"fold_batch_norms"};
  options.passes = {&own};
  const tfg::Optimized optimized = must(tfg::optimize(recorded("loop_body"), options));
  CHECK(ops_of(optimized.draft) == " AddV2 Identity Less MatMul Mul Relu6 StatelessWhile");
  CHECK(changes_by(optimized, "use_relu6") == 1);
  CHECK(optimized.passes.size() == tfg::optimize_pass_names().size());
  CHECK(optimized.ops_after == 8);

  options.skip = {"fold_constant"};
  const tfg::Result<tfg::Optimized> refused = tfg::optimize(recorded("loop_body"), options);
  REQUIRE(!refused);
  CHECK(testing::has(to_string(refused.error()), "did you mean 'fold_constants'"));
}

TEST_CASE("optimize shortens names, and stores every value of a small constant") {
  const tfg::Model model = testing::model_from(R"(
    node { name: "PartitionedCall/x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
    node { name: "dense/w" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } }
           attr { key: "value" value { tensor { dtype: DT_FLOAT tensor_shape { dim { size: 3 } } float_val: 2 } } } }
    node { name: "StatefulPartitionedCall_1/PartitionedCall/dense/w" op: "Mul" input: ["PartitionedCall/x", "dense/w"]
           attr { key: "T" value { type: DT_FLOAT } } }
    node { name: "y" op: "Tanh" input: "StatefulPartitionedCall_1/PartitionedCall/dense/w"
           attr { key: "T" value { type: DT_FLOAT } } })");
  const tfg::MutableGraph graph(must(tfg::optimize(model, for_y())).draft);
  Strings names;
  for (const tfg::NodeRef& node : graph.nodes()) names.emplace_back(node.name());
  CHECK(names == Strings{"PartitionedCall/x", "dense/w", "dense/w_1", "y"});
  CHECK(must(graph.find("dense/w").attr("value").as_tensor()).content().size() == 12);
}

TEST_CASE("optimize does not touch a graph in which an op overwrites its input") {
  const tfg::MutableGraph graph;
  const tfg::TensorRef x = add_input(graph, {1}), rows = graph.add_constant(tfg::Tensor::of<int>({1}, {0}));
  const tfg::NodeRef written =
      add_op(graph, "written", "InplaceAdd", {add_op(graph, "a", "Neg", {x}).output(), rows, x});
  add_op(graph, "y", "Sub", {written.output(), add_op(graph, "b", "Neg", {x}).output()});
  const tfg::Optimized optimized = must(tfg::optimize(must(graph.commit()), for_y()));
  CHECK(ops_of(optimized.draft) == " InplaceAdd Neg Neg Sub");
  CHECK(optimized.warnings.size() == 1);
}

TEST_CASE("a control dependency on a dropped loop value keeps the check before it, and no output gains one") {
  const auto checks_before = [](const tfg::Draft& draft, const char* name) {
    const tfg::MutableGraph graph(draft);
    const std::vector<tfg::NodeRef> needed = graph.fan_in({graph.find(name)});
    return std::count_if(needed.begin(), needed.end(), [](const auto& node) { return node.op() == "CheckNumerics"; });
  };
  const tfg::MutableGraph graph(recorded("loop_with_loss"));
  graph.keep(graph.add("after", "Neg", {graph.find("x").output()}).add_control(graph.find("while")));
  tfg::OptimizeOptions options;
  options.outputs = {"y", "after"};
  const tfg::Optimized optimized = must(tfg::optimize(must(graph.commit()), options));
  CHECK(checks_before(optimized.draft, "y") == 0);
  CHECK(checks_before(optimized.draft, "after") == 1);
}

TEST_CASE("a pass that never settles is refused by name") {
  struct Restless final : tfg::Pass {
    std::string_view name() const override { return "restless"; }
    void begin(const tfg::MutableGraph& /*graph*/) override { has_run = false; }
    bool rewrite(const tfg::MutableGraph& graph, const tfg::NodeRef& node) override {
      if (node.name() != "y" || (is_once_a_round && std::exchange(has_run, true))) return false;
      ++changes;
      return static_cast<bool>(node.set_input(0, graph.add("more", "Tanh", {node.input(0)}).output()));
    }
    bool is_once_a_round = false, has_run = false;
    int changes = 0;
  } pass;
  tfg::OptimizeOptions options = for_y();
  options.passes = {&pass};
  for (const bool is_once_a_round : {false, true}) {
    pass.is_once_a_round = is_once_a_round;
    const tfg::Result<tfg::Optimized> refused = tfg::optimize(recorded("neutral"), options);
    REQUIRE(!refused);
    CHECK(testing::has(to_string(refused.error()), "the pass 'restless' never stops changing"));
  }
  CHECK(pass.changes < 10000);
}

TEST_CASE("a cycle in a function is refused, with its place") {
  const tfg::MutableGraph graph(recorded("loop_body"));
  const std::string body(must(graph.find("while").attr("body").as_func()).name());
  tfg::StringSink sink;
  const tfg::Model model = recorded("loop_body");
  REQUIRE(tfg::print_text(model.view(), sink));
  std::string text = sink.take();
  const std::string edge = "mul_1:z:0";
  REQUIRE(testing::has(text, edge));
  text.replace(text.find(edge), edge.size(), "Tanh:y:0");
  const tfg::Result<tfg::Optimized> refused = tfg::optimize(testing::model_from(text), for_y());
  REQUIRE(!refused);
  CHECK(testing::has(to_string(refused.error()), "depends on itself"));
  CHECK(testing::has(to_string(refused.error()), body));
}

/// The value of y, node by node.
tfg::Tensor y_of(const tfg::Draft& draft, const tfg::Tensor& x) {
  const tfg::MutableGraph graph(draft);
  std::vector<tfg::Tensor> values(graph.id_count());
  for (const tfg::NodeRef& node : graph.sorted_nodes()) {
    std::vector<tfg::Tensor> inputs;
    for (const tfg::TensorRef& input : node.inputs()) inputs.push_back(values[input.node().id()]);
    if (inputs.empty()) inputs.push_back(graph.constant(node.output()).value_or(x));
    values[node.id()] = node.input_count() == 0 ? inputs[0] : must(tfg::evaluate(node.view(), inputs))[0];
  }
  return values[graph.find("y").id()];
}

/// Random steps on 2 x 2 matrices, with many constants that are neutral or equal.
tfg::Draft random_graph(testing::Random& random) {
  const tfg::MutableGraph graph;
  std::vector<tfg::TensorRef> tensors = {add_input(graph, {-1, 2})};
  const auto constant = [&](const tfg::Shape& shape) {
    std::vector<float> values(static_cast<std::size_t>(shape.element_count()), static_cast<float>(random.below(3)));
    if (random.below(2) == 0) values[0] = -0.5F;
    return graph.add_constant(tfg::Tensor::of(shape, values));
  };
  const auto earlier = [&] {
    return tensors[random.below(3) == 0 ? random.below(tensors.size()) : tensors.size() - 1];
  };
  const char* const ops[] = {"Mul", "AddV2", "Sub", "MatMul", "Transpose", "Reshape", "Neg", "Identity"};
  const tfg::Shape shapes[] = {tfg::Shape::scalar(), {2}, {2, 1}, {1, 2}, {2, 2}};
  for (int step = 0; step < 12; ++step) {
    const std::size_t op = random.below(8);
    const int coin = static_cast<int>(random.below(2));
    std::vector<tfg::TensorRef> inputs = {earlier()};
    if (op < 3)
      inputs.insert(inputs.begin() + coin, random.below(4) == 0 ? earlier() : constant(shapes[random.below(5)]));
    if (op == 3) inputs.push_back(constant({2, 2}));
    if (op == 4) inputs.push_back(graph.add_constant(tfg::Tensor::of<int>({2}, {coin, 1 - coin})));
    if (op == 5) inputs.push_back(add_op(graph, "shape", "Shape", {earlier()}).output());
    const tfg::NodeRef node = add_op(graph, step == 11 ? "y" : "step", ops[op], inputs);
    if (op == 3) node.set_attr("transpose_a", random.below(4) == 0).set_attr("transpose_b", coin == 1);
    tensors.push_back(node.output());
  }
  return must(graph.commit());
}

TEST_CASE("optimize keeps the results of random graphs") {
  testing::Random random(14);
  const tfg::Tensor x = tfg::Tensor::of<float>({2, 2}, {0.5F, -1.25F, 2, 0.75F});
  for (int round = 0; round < 60; ++round) {
    CAPTURE(round);
    const tfg::Draft original = random_graph(random);
    const tfg::Tensor right = y_of(original, x), ours = y_of(must(tfg::optimize(original, for_y())).draft, x);
    REQUIRE(ours.type() == right.type());
    const std::vector<double> wanted = must(right.values<double>()), got = must(ours.values<double>());
    for (std::size_t i = 0; i < wanted.size(); ++i) CHECK(got[i] == doctest::Approx(wanted[i]).epsilon(1e-4));
  }
}

TEST_CASE("optimize leaves an approximated constant to TensorFlow where it is quantized or made an integer") {
  for (const auto& [function, reader] :
       {std::pair("Reciprocal", "Floor"), std::pair("Log", "FakeQuantWithMinMaxArgs")}) {
    const tfg::MutableGraph graph;
    const tfg::TensorRef constant = graph.add_constant(tfg::Tensor::of<float>({2}, {0.1F, 8192}), "c");
    graph.keep(graph.add("y", reader, {add_op(graph, "f", function, {constant}).output()}).output());
    CHECK(ops_of(must(tfg::optimize(must(graph.commit()), for_y())).draft) ==
          ' ' + std::string(reader) + ' ' + function);
  }
}

TEST_CASE("optimize refuses a new size for an input that only left its old shape in the graph") {
  const tfg::MutableGraph graph;
  graph.keep(add_input(graph, {1, 2}));
  graph.keep(graph.add_constant(tfg::Tensor::of<float>({1, 2}, {0, 0}), "y"));  // As `zeros_like(x)` is exported.
  const tfg::Draft draft = must(graph.commit());
  tfg::OptimizeOptions options = for_y();
  options.inputs.push_back({"x", tfg::Shape{3, 2}});
  CHECK(to_string(tfg::optimize(draft, options).error()).find("nothing reads it") != std::string::npos);
  options.forces_shapes = true;
  CHECK(tfg::optimize(draft, options));
}

}  // namespace optimize_test
