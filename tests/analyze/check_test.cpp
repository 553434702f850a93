#include "tfgraph_lite/analyze/check.hpp"

#include "support/proto.hpp"
#include "support/testing.hpp"

namespace check_test {

using namespace testing;
using proto::node;
using proto::placeholder;
using proto::sized;

const std::string kFloat = proto::type_attr("T", 1);
const std::string kInput = placeholder("x", {-1, 3}) + proto::versions(27);

Strings found(const std::string& graph, const tfg::CheckOptions& settings = {}) {
  Strings lines;
  for (const tfg::Problem& problem : must(tfg::check(model_from(graph), settings))) {
    lines.push_back(std::string(problem_kind_name(problem.kind)) + " " + problem.function + ":" + problem.node);
  }
  return lines;
}

TEST_CASE("models that TensorFlow wrote have no problems") {
  for (const char* name : {"saved_model/variables_in_loop_and_branch", "saved_model/partitioned_variable",
                           "graphdef/default_attrs_stripped.pb", "graphdef/op_is_a_function.pb"}) {
    CHECK(must(tfg::check(must(tfg::load(data_path(std::string("odd/") + name))))).empty());
  }
}

TEST_CASE("each fault in a graph is reported at once, with its node") {
  const std::string graph =
      kInput + node("x", "NoOp") + node("_hidden", "NoOp") + node("a b", "NoOp") + node("ok>name-1.x/y", "NoOp") +
      node("lost", "Neg", {"nowhere"}, kFloat) + node("port", "Neg", {"x:1"}, kFloat) +
      node("order", "Neg", {"^x", "x"}, kFloat) + node("odd", "NoSuchOp", {"x"}) +
      node("after_odd", "Neg", {"odd:5"}, kFloat) + node("untyped", "Neg", {"x"}) +
      node("text", "Neg", {"odd"}, proto::type_attr("T", 7)) + node("kind", "Neg", {"x"}, proto::int_attr("T", 1)) +
      node("few", "AddV2", {"x"}, kFloat) + node("ints", "Neg", {"x"}, proto::type_attr("T", 3)) +
      node("self", "Neg", {"self"}, kFloat) + node("old", "TopK", {"x"}, kFloat + proto::int_attr("k", 1)) +
      node("call", "PartitionedCall", {},
           proto::attr("Tin", sized(1, "")) + proto::attr("Tout", sized(1, "")) + proto::func_attr("f", "absent")) +
      node("near", "NoOp", {}, proto::attr("_class", sized(1, sized(2, "loc:@gone")))) + placeholder("w", {4, 2}) +
      node("product", "MatMul", {"x", "w"}, kFloat);
  CHECK(found(graph) == Strings{"duplicate_name :x", "illegal_name :_hidden", "illegal_name :a b",
                                "missing_input :lost", "missing_port :port", "control_before_data :order",
                                "unknown_op :odd", "missing_attr :untyped", "bad_attr :text", "bad_attr :kind",
                                "input_count :few", "dtype_mismatch :ints", "cycle :self", "unknown_op :old",
                                "missing_function :call", "dangling_colocation :near", "shape_mismatch :product"});
}

TEST_CASE("a loop is no cycle, and a reference may be read but not made") {
  CHECK(found(kInput + node("merge", "Merge", {"x", "next"}, kFloat + proto::int_attr("N", 2)) +
              node("next", "NextIteration", {"merge"}, kFloat))
            .empty());
  CHECK(found(node("neg", "Neg", {"next"}, kFloat) + node("next", "NextIteration", {"neg"}, kFloat)) ==
        Strings{"cycle :next"});
  const std::string variable =
      node("v", "VariableV2", {}, proto::type_attr("dtype", 1) + proto::shape_attr("shape", {2, 3}));
  CHECK(found(kInput + variable + node("read", "Neg", {"v"}, kFloat) + node("write", "Assign", {"x", "v"}, kFloat)) ==
        Strings{"dtype_mismatch :write"});
}

TEST_CASE("functions are checked too, where colocation may dangle") {
  const std::string dangling = proto::attr("_class", sized(1, sized(2, "loc:@outside")));
  const std::string body = proto::function_node("good", "Neg", {"a"}, kFloat + dangling) +
                           proto::function_node("bad", "Neg", {"good:nope:0"}, kFloat) +
                           proto::returns("b", "good:y:0");
  CHECK(found(proto::function("f", {"a"}, {"b", "forgotten"}, body)) ==
        Strings{"missing_input f:", "missing_port f:bad"});
}

TEST_CASE("each graph that TensorFlow refuses has the one problem that its first line gives") {
  std::size_t count = 0;
  for (const auto& file : std::filesystem::directory_iterator(data_path("analyze/refused"))) {
    const std::string text = read_file(file.path().string());
    CHECK_MESSAGE(found(text) == Strings{text.substr(2, text.find('\n') - 2)}, file.path().string());
    ++count;
  }
  CHECK(count == 21);
}

TEST_CASE("recorded shapes may be vague or too many, but neither wrong nor in the way of a later node") {
  const auto recorded = [](const std::vector<Ints>& shapes) {
    std::string list;
    for (const Ints& shape : shapes) list += sized(7, proto::shape(shape));
    return kInput + node("y", "Neg", {"x"}, kFloat + proto::attr("_output_shapes", sized(1, list)));
  };
  CHECK(found(recorded({{8, -1}, {7}})).empty());
  CHECK(found(recorded({{8, 4}, {7}})) == Strings{"stale_shape :y"});
  CHECK(found(recorded({{8, 4}}), {{{{"x", {8, 3}}}, {}}, {}, {}}) == Strings{"stale_shape :y"});
  CHECK(found(recorded({{8, 3}}) + placeholder("w", {5, 3}) + node("z", "AddV2", {"y", "w"}, kFloat)) ==
        Strings{"shape_mismatch :z"});
}

TEST_CASE("a loop's tensors do not mix with those outside it") {
  const std::string enter = node("in", "Enter", {"x"}, kFloat + proto::string_attr("frame_name", "loop"));
  CHECK(found(kInput + enter + node("out", "Exit", {"in"}, kFloat) + node("y", "Mul", {"out", "x"}, kFloat)).empty());
  CHECK(found(kInput + enter + node("y", "Mul", {"in", "x"}, kFloat)) == Strings{"mixed_frames :y"});
}

TEST_CASE("lists that are longer than the limit on ports are still counted") {
  const std::string split = placeholder("x", {65537}) + proto::constant("axis", 3, {}, "") + proto::versions(27) +
                            node("parts", "Split", {"axis", "x"}, kFloat + proto::int_attr("num_split", 65537));
  CHECK(found(split + node("y", "Neg", {"parts:65536"}, kFloat)).empty());
  CHECK(found(split + node("y", "Neg", {"parts:65537"}, kFloat)) == Strings{"missing_port :y"});
  CHECK(found(kInput + node("y", "AddN", {"x"}, kFloat + proto::int_attr("N", 70000))) == Strings{"input_count :y"});
}

TEST_CASE("import settings") {
  const std::string graph = kInput + placeholder("other", {}) + node("y", "Neg", {"x"}, kFloat);
  const tfg::Shape scalar = tfg::Shape::scalar();
  CHECK(found(graph, {{{{"x:0", {8, 3}}, {"other", scalar}}, {}}, {"y", "y:0"}, "NCHW"}).empty());
  CHECK(found(graph, {{}, {"z", "y:1"}, "NHWW"}) ==
        Strings{"bad_layout :", "missing_output :z", "missing_output :y", "missing_shape :x", "missing_shape :other"});
  CHECK(found(graph, {{{{"x", {8, 4}}, {"other", {1}}, {"y", {8, 3}}, {"z", scalar}}, {}}, {}, {}}) ==
        Strings{"wrong_shape :other", "wrong_shape :x", "not_an_input :y", "not_an_input :z"});
}

}  // namespace check_test
