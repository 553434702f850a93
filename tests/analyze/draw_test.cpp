#include "tfgraph_lite/analyze/draw.hpp"

#include "support/proto.hpp"
#include "support/testing.hpp"

namespace draw_test {

using namespace testing;
using proto::node;

const std::string kFloat = proto::type_attr("T", 1);

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST_CASE("scopes fold into boxes with their weights, and inputs and outputs stand alone") {
  const tfg::Model model =
      model_from(proto::placeholder("layer/x", {-1, 3}) + proto::constant("weight", 1, {3}, "") + node("wait", "NoOp") +
                 node("layer/mul", "Mul", {"layer/x", "weight"}, kFloat) +
                 node("layer/neg", "Neg", {"layer/mul", "^wait"}, kFloat) + node("y", "Abs", {"layer/neg"}, kFloat));
  const std::string dot = must(tfg::draw(model, {1, {}, {}}));
  CHECK(has(dot, R"([label="layer\nMul, Neg")"));
  CHECK(has(dot, R"([label="layer/x\nPlaceholder\ninput float32[?, 3]")"));
  CHECK(has(dot, R"([label="y\nAbs\noutput float32[?, 3]")"));
  CHECK_FALSE(has(dot, "weight"));
  CHECK(occurrences(dot, R"([label=" [?, 3]"])") == 2);
  CHECK(occurrences(dot, "dashed") == 1);
  CHECK(occurrences(must(tfg::draw(model, {0, {}, {}})), " -> ") == 5);
}

TEST_CASE("the default depth stops before the boxes are too many, and a hub's control edges are summed up") {
  std::string graph;
  Strings waits;
  for (int layer = 0; layer < 25; ++layer) {
    for (int part = 0; part < 10; ++part) {
      const std::string name = "net/layer" + std::to_string(layer) + "/" + std::to_string(part);
      graph += node(name, "NoOp");
      waits.push_back("^" + name);
    }
  }
  const std::string dot = must(tfg::draw(model_from(graph + node("hub", "NoOp", waits))));
  CHECK(occurrences(dot, "net/layer") == 25);
  CHECK(occurrences(dot, " -> ") == 4);
  CHECK(has(dot, "22 more"));
}

TEST_CASE("a function is drawn from its arguments to its results") {
  const tfg::Model model = must(tfg::load(data_path("odd/graphdef/op_is_a_function.pb")));
  const std::string dot = must(tfg::draw(model, {{}, "swish_f32", {}}));
  CHECK(has(dot, "_Arg\\ninput float32[2]"));
  CHECK(has(dot, "Mul\\noutput float32[2]"));
  CHECK(tfg::draw(model, {{}, "absent", {}}).error().code() == tfg::Errc::not_found);
}

TEST_CASE("a name cannot leave its label") {
  CHECK(has(must(tfg::draw(model_from(node("a\"];\n\\N&lt;", "NoOp")))), R"(label="a\"];\\x0a\\N&amp;lt;\nNoOp")"));
}

TEST_CASE("no character that XML forbids reaches a label") {
  const std::string name = "a\x01\xef\xbf\xbd\xef\xbf\xbe\xef\xbf\xbf";  // U+FFFD is allowed.
  CHECK(has(must(tfg::draw(model_from(node(name, "Op\xef\xbf\xbf")))),
            "label=\"a\\\\x01\xef\xbf\xbd"
            R"(\\xef\\xbf\\xbe\\xef\\xbf\\xbf\nOp\\xef\\xbf\\xbf")"));
}

}  // namespace draw_test
