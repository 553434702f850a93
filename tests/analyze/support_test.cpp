#include "tfgraph_lite/analyze/support.hpp"

#include "support/proto.hpp"
#include "support/testing.hpp"

namespace support_test {

using namespace testing;
using proto::node;

const std::string kFloat = proto::type_attr("T", 1);

Strings lacks(const tfg::Support& support) {
  Strings lines;
  for (const tfg::UnsupportedOp& one : support.unsupported) {
    lines.push_back(one.op + " " + std::to_string(one.count) + " " + one.function + ":" + one.example);
  }
  return lines;
}

tfg::Support against(const tfg::Model& model, const std::string& list, const Strings& outputs) {
  return must(tfg::find_unsupported(model, must(tfg::parse_supported_ops(list)), {{}, outputs}));
}

TEST_CASE("a list of ops may have dtypes, comments, CRLF and a BOM") {
  const auto ops = must(tfg::parse_supported_ops("\xef\xbb\xbfRelu\r\n# none\r\n\r\n Mul: int8, DT_FLOAT # two\r\n"));
  REQUIRE(ops.size() == 2);
  CHECK((ops[0].op == "Relu" && ops[0].dtypes.empty() && ops[1].op == "Mul"));
  CHECK(ops[1].dtypes == std::vector<tfg::DType>{tfg::DType::int8, tfg::DType::float32});
  CHECK(testing::held(tfg::parse_supported_ops("Relu\nMul float23").error()).cause().substr(0, 48) ==
        "line 2: 'float23' is not a dtype; did you mean '");
}

TEST_CASE("a list of ops may end its lines with CR, and is not UTF-16") {
  const auto ops = must(tfg::parse_supported_ops("# ours\rRelu\rMul int8 # two\r\rErf"));
  REQUIRE(ops.size() == 3);
  CHECK((ops[0].op == "Relu" && ops[1].op == "Mul" && ops[1].dtypes.size() == 1 && ops[2].op == "Erf"));
  CHECK(testing::held(tfg::parse_supported_ops("Relu\r\nErf\r\rMul x").error()).cause().substr(0, 7) == "line 4:");
  CHECK(has(to_string(tfg::parse_supported_ops({"\xff\xfeR\0e\0", 6}).error()), "UTF-16"));
}

TEST_CASE("only needed ops are listed, and the longest run between them is offered") {
  const tfg::Model model = model_from(
      proto::placeholder("x", {2}) + proto::constant("w", 1, {2}, "") + node("a", "Relu", {"x"}, kFloat) +
      node("b", "Erf", {"a"}, kFloat) + node("c", "Mul", {"b", "w"}, kFloat) + node("d", "Mul", {"c", "a"}, kFloat) +
      node("e", "Erf", {"d"}, kFloat) + node("y", "Relu", {"e"}, kFloat) + node("spare", "Tan", {"x"}, kFloat));
  const tfg::Support support = against(model, "Placeholder\nConst\nRelu\nMul float32", {"y"});
  CHECK(lacks(support) == Strings{"Erf 2 :b"});
  CHECK(support.largest_part.inputs == Strings{"a:0", "b:0"});
  CHECK(support.largest_part.outputs == Strings{"d:0"});
  CHECK(support.largest_part.node_count == 2);
  CHECK(lacks(against(model, "Placeholder\nConst\nRelu\nErf\nMul int8", {"y"})) == Strings{"Mul 2 :c"});
}

TEST_CASE("functions are looked into, and a loop is never cut") {
  const tfg::Model model = must(tfg::load(data_path("analyze/loops.pb")));
  const Strings called = lacks(against(model, "Placeholder\nConst\nIdentity\nPartitionedCall\nConcatV2", {"calls"}));
  REQUIRE(called.size() == 1);
  CHECK(has(called[0], "MatMul 1 __inference_"));
  const std::string flow =
      "Placeholder\nConst\nIdentity\nEnter\nMerge\nSwitch\nExit\nNextIteration\nLoopCond\nLess\nAddV2";
  const tfg::Support looped = against(model, flow, {"nested1"});
  CHECK(looped.largest_part.outputs == Strings{"nested1:0"});
  CHECK(looped.largest_part.inputs == Strings{"while/Exit_1:0"});
}

}  // namespace support_test
