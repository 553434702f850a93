#include <cstddef>
#include <cstdint>
#include <string>

#include "support/testing.hpp"
#include "tfgraph_lite/rewrite/optimize.hpp"

namespace flatten_test {

using testing::must;

tfg::TensorRef integer(const tfg::MutableGraph& graph, std::int32_t value) {
  return graph.add_constant(tfg::Tensor::of<std::int32_t>(tfg::Shape::scalar(), {value}));
}

tfg::TensorRef fed(const tfg::MutableGraph& graph) {
  return graph.add("x", "Placeholder").set_attr("dtype", tfg::DType::float32).output();
}

tfg::TensorRef unary(const tfg::MutableGraph& graph, const std::string& op, const tfg::TensorRef& x) {
  const tfg::NodeRef node = graph.add(op, op, {x});
  return (op == "CheckNumerics" ? node.set_attr("message", "bad") : node).output();
}

/// `y` is `x` after some rounds of an op.
tfg::Draft loop_of(std::int32_t rounds, const std::string& op, const tfg::Limits& limits = {}) {
  const tfg::MutableGraph graph({27, 0}, limits);
  const tfg::MutableGraph test = must(graph.add_function("test")), body = must(graph.add_function("body"));
  const tfg::TensorRef counter = test.add_argument("i", tfg::DType::int32);
  test.add_argument("h", tfg::DType::float32);
  test.add_result("goes_on", test.add("less", "Less", {counter, integer(test, rounds)}).output());
  const tfg::TensorRef index = body.add_argument("i", tfg::DType::int32);
  body.add_result("next", body.add("add", "AddV2", {index, integer(body, 1)}).output());
  body.add_result("value", unary(body, op, body.add_argument("h", tfg::DType::float32)));
  const tfg::NodeRef loop = graph.add("loop", "While", {integer(graph, 0), fed(graph)});
  loop.set_attr("cond", tfg::AttrValue::func("test")).set_attr("body", tfg::AttrValue::func("body"));
  graph.keep(graph.add("y", "Neg", {loop.output(1)}).output());
  return must(graph.commit());
}

/// `y` is an op of `x`, in a call that XLA must compile.
tfg::Draft compiled(const std::string& op) {
  const tfg::MutableGraph graph;
  const tfg::MutableGraph body = must(graph.add_function("body"));
  body.add_result("value", unary(body, "Sin", unary(body, op, body.add_argument("h", tfg::DType::float32))));
  const tfg::NodeRef call = graph.add("y", "StatefulPartitionedCall", {fed(graph)});
  call.set_attr("f", tfg::AttrValue::func("body")).set_attr("Tout", tfg::AttrValue::list({tfg::DType::float32}));
  graph.keep(call.set_attr("_XlaMustCompile", true).output());
  return must(graph.commit());
}

tfg::Optimized optimized(const tfg::Draft& draft, std::size_t unroll = 1, bool strips_checks = false) {
  tfg::OptimizeOptions options;
  options.outputs = {"y"};
  options.unroll = unroll;
  options.strips_checks = strips_checks;
  return must(tfg::optimize(draft, options));
}

std::string top_ops(const tfg::Optimized& result) {
  std::string ops;
  for (const tfg::Node& node : result.draft.skeleton().graph().nodes()) {
    if (node.op() != "Const" && node.op() != "Placeholder") ops += std::string(node.op()) + ' ';
  }
  return ops;
}

bool warns(const tfg::Optimized& result, const std::string& part) {
  return result.warnings.size() == 1 && result.warnings[0].find(part) != std::string::npos;
}

TEST_CASE("a loop is unrolled if it runs one round, or no more than were asked for") {
  CHECK(top_ops(optimized(loop_of(0, "Sin"))) == "Neg ");
  CHECK(top_ops(optimized(loop_of(1, "Sin"))) == "Sin Neg ");
  CHECK(top_ops(optimized(loop_of(2, "Sin"))) == "While Neg ");
  CHECK(top_ops(optimized(loop_of(3, "Sin"), 3)) == "Sin Sin Sin Neg ");
  CHECK(warns(optimized(loop_of(4, "Sin"), 3), "the loop 'loop' stays, since it runs more than 3 rounds"));
}

TEST_CASE("unrolling stops at the limit on inlined nodes") {
  tfg::Limits limits;
  limits.max_inlined_nodes = 100;
  const tfg::Optimized result = optimized(loop_of(1000, "Sin", limits), 1000);
  CHECK(top_ops(result) == "While Neg ");
  CHECK(warns(result, "max_inlined_nodes"));
}

TEST_CASE("each round keeps its check, unless checks are stripped") {
  CHECK(top_ops(optimized(loop_of(2, "CheckNumerics"), 2)) == "CheckNumerics CheckNumerics Neg ");
  CHECK(top_ops(optimized(loop_of(2, "CheckNumerics"), 2, true)) == "Neg ");
}

TEST_CASE("a compiled call is opened without its checks, unless it needs XLA") {
  const tfg::Optimized opened = optimized(compiled("CheckNumerics")), closed = optimized(compiled("XlaSort"));
  CHECK(top_ops(opened) == "Sin ");
  CHECK(opened.warnings.empty());
  CHECK(top_ops(closed) == "StatefulPartitionedCall ");
  CHECK(warns(closed, "'y' stays a call, since the model has XLA compile it, which is needed for its XlaSort"));
}

}  // namespace flatten_test
