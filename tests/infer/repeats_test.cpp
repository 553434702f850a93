// Nodes that are alike are inferred once. These are the ways in which they can still differ.

#include "infer/graphs.hpp"

namespace infer_graphs {
namespace {

using proto::placeholder;

/// A vector of int32 in `tensor_content`, all of whose elements are `value`.
std::string packed_integers(const std::string& name, std::size_t size, char value) {
  std::string content;
  for (std::size_t i = 0; i < size; ++i) content += std::string{value, 0, 0, 0};
  const std::string tensor = proto::tensor(kInt, {static_cast<std::int64_t>(size)}, proto::sized(4, content));
  return proto::node(name, "Const", {},
                     proto::type_attr("dtype", kInt) + proto::attr("value", proto::sized(8, tensor)));
}

TEST_CASE("nodes with the same op and attrs each follow their own inputs and pins") {
  const std::string graph = placeholder("a", {-1, 3}) + placeholder("b", {-1, 3}) + placeholder("c", {5}) +
                            placeholder("d", {-1, 3}) + op("ra", "Relu", {"a"}) + op("rb", "Relu", {"b"}) +
                            op("rc", "Relu", {"c"}) + op("rd", "Relu", {"d"});
  const Inferred types(graph, {{{"b", {7, 3}}}, {}});
  CHECK(types["ra"] == "[?, 3]");
  CHECK(types["rb"] == "[7, 3]");
  CHECK(types["rc"] == "[5]");
  CHECK(types["rd"] == "[?, 3]");
  CHECK(Inferred(graph, {{{"a", {7, 3}}}, {}})["rd"] == "[?, 3]");
}

TEST_CASE("constants that differ only in their elements keep them") {
  for (const std::size_t size : {std::size_t{2}, std::size_t{8}, std::size_t{9}, std::size_t{256}}) {
    const Inferred types(packed_integers("a", size, 1) + packed_integers("b", size, 2) + packed_integers("c", size, 1));
    using Elements = std::vector<std::optional<std::int64_t>>;
    CHECK(types.inference.elements_of(0) == Elements(size, 1));
    CHECK(types.inference.elements_of(1) == Elements(size, 2));
    CHECK(types.inference.elements_of(2) == Elements(size, 1));
  }
}

TEST_CASE("each of several equal nodes has its own mismatch") {
  const Inferred types(placeholder("x", {2, 3}) + op("a", "MatMul", {"x", "x"}) + op("b", "MatMul", {"x", "x"}));
  REQUIRE(types.inference.mismatches().size() == 2);
  CHECK(types.inference.mismatches()[0].node == 1);
  CHECK(types.inference.mismatches()[1].node == 2);
}

TEST_CASE("equal nodes of an unknown op have as many outputs as are read of each") {
  const Inferred types(op("a", "Mystery", {}) + op("b", "Mystery", {}) + op("y", "AddV2", {"a", "b:2"}));
  CHECK(types.inference.outputs(0).size() == 1);
  CHECK(types.inference.outputs(1).size() == 3);
}

TEST_CASE("a user's rule is asked about every node, and sees its colocation") {
  tfg::InferOptions options;
  options.rules["Relu"] = [](tfg::RuleContext& c) {
    const std::string_view group = c.attr("_class").as_strings().value_or({}).front();
    c.set_output(0, {tfg::DType::float32, {static_cast<std::int64_t>(group.size())}});
  };
  const auto beside = [](const std::string& name) {
    return proto::attr("_class", proto::sized(1, proto::sized(2, "loc:@" + name)));
  };
  const Inferred types(
      placeholder("x", {2}) + op("aa", "Relu", {"x"}, beside("x")) + op("b", "Relu", {"x"}, beside("aa")), options);
  CHECK(types["aa"] == "[6]");
  CHECK(types["b"] == "[7]");
}

TEST_CASE("more kinds of node than are remembered all get their own shapes") {
  constexpr std::int64_t kKinds = 6000;
  std::string graph;
  for (std::int64_t i = 0; i < 2 * kKinds; ++i) {
    const std::string name = "x" + std::to_string(i);
    graph += placeholder(name, {i % kKinds}) + op(name + "/relu", "Relu", {name});
  }
  const Inferred types(graph);
  std::int64_t right = 0;
  for (std::int64_t i = 0; i < 2 * kKinds; ++i) {
    right += types.inference.outputs(static_cast<tfg::NodeId>(2 * i + 1))[0].shape == tfg::Shape{i % kKinds} ? 1 : 0;
  }
  CHECK(right == 2 * kKinds);
}

}  // namespace
}  // namespace infer_graphs
