#include "tfgraph_lite/analyze/cost.hpp"

#include "support/proto.hpp"
#include "support/testing.hpp"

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

TEST_CASE("calls that double at each level are refused before they are opened") {
  std::string graph = placeholder("x", {1}) + node("y", "f0", {"x"});
  for (int level = 0; level < 40; ++level) {
    const std::string next = "f" + std::to_string(level + 1);
    graph += proto::function("f" + std::to_string(level), {"p"}, {"q"},
                             proto::function_node("a", next, {"p"}) + proto::function_node("b", next, {"a:q:0"}) +
                                 proto::returns("q", "b:q:0"));
  }
  CHECK(tfg::cost(model_from(graph)).error().code() == tfg::Errc::too_large);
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
