#include "tfgraph_lite/analyze/cost.hpp"

#include "support/proto.hpp"
#include "support/testing.hpp"
#include "tfgraph_lite/rewrite/extract.hpp"

namespace cost_test {

using namespace testing;
using proto::node;
using proto::placeholder;

const std::string kFloat = proto::type_attr("T", 1);

Strings missing(const tfg::Cost& cost) {
  Strings lines;
  for (const tfg::Uncounted& one : cost.uncounted) {
    lines.push_back(std::string(uncounted_reason_name(one.reason)) + " " + one.op);
  }
  return lines;
}

TEST_CASE("convolutions, products, pools and reductions cost what TensorFlow's profiler says") {
  const tfg::Cost cost = must(tfg::cost(must(tfg::load(data_path("analyze/products.pb"))), {{}, 0}));
  const std::string profiled = "\n" + read_file(data_path("analyze/products.txt"));
  std::size_t matched = 0;
  for (const tfg::CostGroup& group : cost.by_scope) {
    const std::string line = "\n" + group.name + " " + std::to_string(group.totals.flops) + "\n";
    CHECK_MESSAGE((group.totals.flops == 0 || has(profiled, line)), line);
    if (group.totals.flops != 0) ++matched;
  }
  CHECK(matched == 13);
  CHECK(cost.uncounted.empty());
}

TEST_CASE("loops count each round, branches the costlier one, and a function each call with its own shapes") {
  const tfg::Model model = must(tfg::load(data_path("analyze/loops.pb")));
  const struct {
    const char* output;
    unsigned macs, parameters;  // One row times the kernel is 16.
    Strings uncounted;
  } cases[] = {{"nested1", 5 * 3 * 16, 16, {}},
               {"nested2", 5 * 3 * 16, 16, {}},
               {"open1", 16, 16, {"unknown_loop LoopCond"}},
               {"open2", 16, 16, {"unknown_loop StatelessWhile"}},
               {"branches", 2 * 16, 16, {}},
               {"calls", 8 + 4 * 8, 16 + 8, {}}};
  for (const auto& one : cases) {
    const tfg::Cost cost = must(tfg::cost(model, {{{}, {one.output}}}));
    INFO(std::string(one.output));
    CHECK(cost.totals.macs == one.macs);
    CHECK(cost.totals.parameters == one.parameters);
    CHECK(missing(cost) == one.uncounted);
    CHECK(cost.batch_of_one == Strings{"x:0"});
  }
  CHECK(must(tfg::cost(model, {{{}, {"nested2"}, {{{"x", {7, 4}}}, {}}}})).totals.macs == 7 * 5 * 3 * 16);
  CHECK(tfg::cost(model, {{{}, {"absent"}}}).error().code() == tfg::Errc::not_found);
}

TEST_CASE("a tensor lives until its last reader, under any name, and weights are apart") {
  const std::string graph = placeholder("x", {1, 10}) + proto::constant("up", 1, {10, 100}, "") +
                            proto::constant("down", 1, {100, 10}, "") + node("skip", "Identity", {"x"}, kFloat) +
                            node("a", "MatMul", {"x", "up"}, kFloat) + node("b", "Relu", {"a"}, kFloat) +
                            node("c", "MatMul", {"b", "down"}, kFloat) + node("y", "AddV2", {"c", "skip"}, kFloat);
  const tfg::Cost cost = must(tfg::cost(model_from(graph)));
  CHECK(cost.totals.flops == 2 * 2000 + 100 + 10);
  CHECK(cost.totals.weight_bytes == 8000);
  CHECK(cost.totals.activation_bytes == 4 * (10 + 100 + 100 + 10 + 10));
  CHECK(cost.peak_bytes == 4 * (10 + 100 + 100));
  CHECK(cost.peak_node == "b");
  Strings alive;
  for (const tfg::LiveTensor& tensor : cost.peak_tensors) alive.push_back(tensor.name);
  CHECK(alive == Strings{"a:0", "b:0", "x:0"});
  CHECK(must(tfg::cost(model_from(graph), {{{}, {"c"}, {{{"b", {3, 100}}}, {}}}})).totals.macs == 3000);
}

TEST_CASE("what cannot be counted is listed") {
  const std::string graph =
      placeholder("x", {2, -1}) + placeholder("m", {2, 2}) + node("a", "Relu", {"x"}, kFloat) +
      node("b", "MatrixInverse", {"m"}, kFloat) + node("c", "f", {"m"}) +
      proto::function("f", {"p"}, {"q"}, proto::function_node("again", "f", {"p"}) + proto::returns("q", "again:q:0"));
  CHECK(missing(must(tfg::cost(model_from(graph)))) ==
        Strings{"unknown_size Placeholder", "unknown_size Relu", "unknown_op MatrixInverse", "unfollowed_call f"});
}

TEST_CASE("calls that double at each level are counted without being opened one by one") {
  std::string graph = placeholder("x", {1}) + node("y", "f0", {"x"});
  for (int level = 0; level < 40; ++level) {
    const std::string next = "f" + std::to_string(level + 1);
    graph += proto::function("f" + std::to_string(level), {"p"}, {"q"},
                             proto::function_node("a", next, {"p"}) + proto::function_node("b", next, {"a:q:0"}) +
                                 proto::returns("q", "b:q:0"));
  }
  graph += proto::function("f40", {"p"}, {"q"},
                           proto::function_node("n", "Neg", {"p"}, kFloat) + proto::returns("q", "n:y:0"));
  const tfg::Cost cost = must(tfg::cost(model_from(graph)));
  CHECK(cost.totals.flops == std::uint64_t{1} << 40);
  CHECK(cost.peak_bytes == 8);
}

TEST_CASE("many calls of a long function cost what it does, times their number") {
  constexpr unsigned kCount = 1500;  // Its square is over the limit on nodes.
  std::string graph = placeholder("c0", {2}), body, last = "p";
  for (unsigned i = 1; i <= kCount; ++i) {
    const std::string name = "c" + std::to_string(i);
    graph += node(name, "f", {"c" + std::to_string(i - 1)});
    body += proto::function_node(name, "Neg", {last}, kFloat);
    last = name + ":y:0";
  }
  const tfg::Cost cost =
      must(tfg::cost(model_from(graph + proto::function("f", {"p"}, {"q"}, body + proto::returns("q", last)))));
  CHECK(cost.totals.flops == 2 * kCount * kCount);
  CHECK(cost.totals.activation_bytes == 8 * (1 + kCount * kCount));
  CHECK(cost.peak_bytes == 16);
  CHECK(cost.by_node.at(1).totals.flops == 2 * kCount);
}

TEST_CASE("each call of one function has its own weights, and its own tensors alive around it") {
  const std::string body = proto::function_node("a", "MatMul", {"p", "w"}, kFloat) +
                           proto::function_node("b", "Relu", {"a:product:0"}, kFloat) +
                           proto::returns("q", "b:activations:0");
  const tfg::Cost cost =
      must(tfg::cost(model_from(placeholder("x", {1, 10}) + proto::constant("u", 1, {10, 100}, "") +
                                proto::constant("v", 1, {10, 100}, "") + node("first", "f", {"x", "u"}) +
                                node("second", "f", {"x", "v"}) + node("y", "NoOp", {"^first", "^second"}) +
                                proto::function("f", {"p", "w"}, {"q"}, body)),
                     {{{}, {"first", "second"}}}));
  CHECK(cost.totals.parameters == 2000);
  CHECK(cost.by_op.front().totals.parameters == 2000);
  CHECK(cost.by_node.at(4).totals.parameters == 1000);
  CHECK(cost.peak_node == "f:b");
  CHECK(cost.peak_bytes == 4 * (100 + 100 + 100));  // The first result, and the second call's two; x is gone.
}

TEST_CASE("an Einsum of one operand multiplies nothing, and a dilation adds and compares") {
  const auto totals = [](const char* equation, const Strings& inputs) {
    const std::string attrs = kFloat + proto::string_attr("equation", equation) +
                              proto::int_attr("N", static_cast<std::int64_t>(inputs.size()));
    const tfg::Cost cost = must(tfg::cost(model_from(placeholder("x", {3, 5}) + node("y", "Einsum", inputs, attrs))));
    return std::pair{cost.totals.macs, cost.totals.flops};
  };
  using Pair = std::pair<std::uint64_t, std::uint64_t>;
  CHECK(totals("ij->ji", {"x"}) == Pair{0, 0});
  CHECK(totals("ij->i", {"x"}) == Pair{0, 12});
  CHECK(totals("ij,kj->ik", {"x", "x"}) == Pair{45, 90});

  const std::string ones = proto::sized(1, proto::sized(3, "\1\1\1\1"));
  const tfg::Cost dilation =
      must(tfg::cost(model_from(placeholder("x", {1, 5, 5, 2}) + proto::constant("k", 1, {2, 3, 2}, "") +
                                node("y", "Dilation2D", {"x", "k"},
                                     kFloat + proto::attr("strides", ones) + proto::attr("rates", ones) +
                                         proto::string_attr("padding", "VALID")))));
  CHECK(dilation.totals.flops == (4 * 3 * 2) * (2 * 3) * 2);
  CHECK(dilation.totals.macs == 0);
  CHECK(dilation.uncounted.empty());
}

TEST_CASE("cost selects as freeze does, and never counts the saver") {
  const tfg::Model model = must(tfg::load(data_path("selection/no_signature")));
  CHECK(has(to_string(tfg::cost(model).error()), "`function` predict"));
  tfg::CostOptions options;
  options.selection.function = "predict";
  const tfg::Cost cost = must(tfg::cost(model, options));
  CHECK(cost.totals.macs == 2 * 3 * 4);
  CHECK(cost.totals.parameters == 12 + 4);
  CHECK(cost.uncounted.empty());
  options.selection.inference.input_shapes["x"] = {5, 3};
  CHECK(must(tfg::cost(model, options)).totals.macs == 5 * 3 * 4);

  const tfg::Model bare = model_from(must(must(tfg::graph_only(model)).to_bytes()));
  CHECK(must(tfg::cost(bare)).outputs == Strings{"w/Read/ReadVariableOp:0"});

  const tfg::Model several = must(tfg::load(data_path("freeze/awkward_signatures")));
  CHECK(has(to_string(tfg::cost(several).error()), "pick one of 'clashing', 'cut', 'shared', 'sparse'"));
  CHECK(must(tfg::cost(several, {{"cut", {}, {{{"right", {7, 1}}}, {}}}})).totals.flops == 7 * 2);
}

TEST_CASE("cost holds a given shape against the model, and names one that changes nothing") {
  const tfg::Model model = must(tfg::load(data_path("selection/keras_cnn")));
  tfg::CostOptions options;
  options.selection.inference.input_shapes["x"] = {8, 4, 4, 1};
  CHECK(must(tfg::cost(model, options)).totals.macs == 8 * (4 * 9 * 3 + 3 * 2));
  options.selection.inference.input_shapes["x"] = {1, 5, 5, 1};
  CHECK(has(to_string(tfg::cost(model, options).error()), "`forces_shapes`"));
  options.selection.forces_shapes = true;
  CHECK(must(tfg::cost(model, options)).totals.macs == 9 * 9 * 3 + 3 * 2);

  const tfg::Model two = model_from(placeholder("a", {-1}) + placeholder("b", {-1}) + node("y", "Neg", {"a"}, kFloat));
  CHECK(has(must(tfg::cost(two, {{{}, {"y"}, {{{"b", {3}}}, {}}}})).warnings.at(0), "'b' changes nothing"));
}

TEST_CASE("a SavedModel costs what its frozen graph does") {
  const tfg::Cost saved = must(tfg::cost(must(tfg::load(data_path("../../examples/models/digits")))));
  const tfg::Cost frozen = must(tfg::cost(must(tfg::load(data_path("../../examples/models/digits.pb")))));
  CHECK(saved.totals.macs > 0);
  CHECK(saved.totals.macs == frozen.totals.macs);
  CHECK(saved.totals.parameters == frozen.totals.parameters);
  CHECK(saved.peak_bytes == frozen.peak_bytes);
}

}  // namespace cost_test
