#include "tfgraph_lite/rewrite/inline.hpp"

#include "rewrite/wiring.hpp"

namespace inline_test {

using namespace proto;
using namespace testing;
using wiring::calling;

tfg::Draft inlined(const std::string& graph) { return must(tfg::inline_calls(model_from(graph))); }
tfg::Error refusal(const std::string& graph, const tfg::LoadOptions& options = {}) {
  return tfg::inline_calls(model_from(graph, options)).error();
}
tfg::NodeView named(const tfg::Draft& draft, const char* name) {
  return must(draft.skeleton().node_named(name)).view();
}

std::string add_one() {
  return function("add_one", {"a"}, {"b"},
                  function_node("one", "Const") + function_node("sum", "Add", {"a", "one:output:0"}) +
                      function_node("unused", "Placeholder") + returns("b", "sum:z:0"));
}

TEST_CASE("inlining keeps ports, names and the other nodes, and drops the function") {
  const std::string top =
      function("top", {"a"}, {"indices", "same"},
               function_node("k", "TopKV2", {"a", "a"}) + returns("same", "a") + returns("indices", "k:indices:0"));
  const std::string user = node_def("user", "Neg", {"call:1"}, number(900, 7));
  const tfg::Draft draft =
      inlined(placeholder("x", {2}) + node("call", "PartitionedCall", {"x"}, calling("top", 2)) + sized(1, user) + top);
  CHECK(wiring::of(draft) ==
        Strings{"x = Placeholder()", "call/k = TopKV2(x, x)", "call = IdentityN(call/k:1, x)", "user = Neg(call:1)"});
  CHECK(named(draft, "user").bytes().text() == user);
  CHECK(draft.skeleton().functions().empty());
}

TEST_CASE("inlining follows nested calls, and a name that is taken gets a number") {
  const tfg::Draft draft = inlined(node("y/c0/neg", "NoOp") + wiring::nested_calls(1, 2));
  CHECK(wiring::of(draft) == Strings{"y/c0/neg = NoOp()", "x = Placeholder()", "y/c0/neg_1 = Neg(x)",
                                     "y/c0 = Identity(y/c0/neg_1)", "y/c1/neg = Neg(y/c0)", "y/c1 = Identity(y/c1/neg)",
                                     "y = Identity(y/c1)"});
}

TEST_CASE("a body waits for its call's control inputs") {
  const tfg::Draft draft =
      inlined(placeholder("x", {}) + node("first", "NoOp") + node("y", "add_one", {"x", "^first"}) + add_one());
  CHECK(wiring::of(draft) == Strings{"x = Placeholder()", "first = NoOp()", "y/inputs = NoOp(^first)",
                                     "y/one = Const(^y/inputs)", "y/sum = Add(x, y/one)",
                                     "y = Identity(y/sum, ^y/inputs)"});
}

TEST_CASE("a call waits for its control outputs, and for stateful nodes that are not listed") {
  const std::string body = function_node("listed", "Neg", {"a"}) + function_node("check", "Assert", {"a", "^a"}) +
                           function_node("noise", "RandomUniform", {"a"}) + entry(6, "done", "listed");
  const tfg::Draft draft = inlined(placeholder("x", {}) + node("call", "f", {"x"}) + function("f", {"a"}, {}, body));
  CHECK(wiring::of(draft) == Strings{"x = Placeholder()", "call/listed = Neg(x)", "call/check = Assert(x, ^x)",
                                     "call = NoOp(^call/listed, ^call/check)"});
}

TEST_CASE("a body's constants join the branch of its call") {
  const tfg::Draft draft =
      inlined(placeholder("x", {}) + node("s", "Switch", {"x", "x"}) + node("y", "add_one", {"s:1"}) + add_one());
  CHECK(wiring::of(draft) == Strings{"x = Placeholder()", "s = Switch(x, x)", "y/input_0 = Identity(s:1)",
                                     "y/inputs = NoOp(^y/input_0)", "y/one = Const(^y/inputs)",
                                     "y/sum = Add(y/input_0, y/one)", "y = Identity(y/sum, ^y/inputs)"});
}

TEST_CASE("inlining moves colocation, frames and devices with a body") {
  const auto with = [](const std::string& group) { return attr("_class", sized(1, sized(2, "loc:@" + group))); };
  const std::string body = function_node("enter", "Enter", {"a"}, string_attr("frame_name", "loop") + with("gone")) +
                           function_node("exit", "Exit", {"enter:output:0"}, with("enter") + sized(4, "/cpu:1")) +
                           returns("b", "exit:output:0");
  const tfg::Draft draft =
      inlined(placeholder("x", {}) + node("y", "f", {"x"}, sized(4, "/gpu:0")) + function("f", {"a"}, {"b"}, body));
  CHECK(must(named(draft, "y/enter").attr("frame_name").as_string()) == "y/loop");
  CHECK_FALSE(named(draft, "y/enter").attr("_class").exists());
  CHECK(must(named(draft, "y/exit").attr("_class").as_strings()).front() == "loc:@y/enter");
  CHECK(named(draft, "y/enter").device() == "/gpu:0");
  CHECK(named(draft, "y/exit").device() == "/cpu:1");
}

TEST_CASE("inlining fills in a function's own attrs") {
  const tfg::Draft draft = inlined(R"(
    node { name: "x" op: "Placeholder" }
    node { name: "y" op: "negate" input: "x" attr { key: "U" value { type: DT_INT64 } } }
    library { function {
      signature { name: "negate" input_arg { name: "a" type_attr: "U" } output_arg { name: "b" type_attr: "U" }
                  attr { name: "U" type: "type" } }
      node_def { name: "n" op: "Neg" input: "a" attr { key: "T" value { placeholder: "U" } } }
      ret { key: "b" value: "n:y:0" } } })");
  CHECK(must(named(draft, "y/n").attr("T").as_dtype()) == tfg::DType::int64);
  CHECK(must(named(draft, "y").attr("T").as_dtype()) == tfg::DType::int64);
}

TEST_CASE("calls inside a loop's body are inlined there") {
  const std::string step = function("step", {"i"}, {"j"}, function_node("c", "add_one", {"i"}) + returns("j", "c:b:0"));
  const tfg::Draft draft =
      inlined(placeholder("x", {}) + node("loop", "While", {"x"}, func_attr("body", "step")) + step + add_one());
  REQUIRE(drafts::function_names(draft) == Strings{"step"});
  const tfg::FunctionView body = draft.skeleton().functions()[0];
  CHECK(wiring::lines(body.nodes()) ==
        Strings{"c = Identity(c/sum:z:0)", "c/one = Const()", "c/sum = Add(i, c/one:output:0)"});
  CHECK(body.returns().front().source() == "c:output:0");
}

TEST_CASE("a function that is stored twice leaves no copy with its calls") {
  const std::string step = function("step", {"i"}, {"j"}, function_node("c", "add_one", {"i"}) + returns("j", "c:b:0"));
  const std::string graph = placeholder("x", {}) + node("loop", "While", {"x"}, func_attr("body", "step")) + step;
  CHECK(drafts::function_names(inlined(graph + step + add_one())) == Strings{"step"});
}

TEST_CASE("inlining twice equals inlining once, and leaves every signature whole") {
  for (const tfg::Model& model : drafts::odd_models()) {
    const tfg::Draft once = must(tfg::inline_calls(model));
    CHECK(drafts::bytes_of(tfg::inline_calls(once)) == drafts::bytes_of(once));
    const tfg::Graph& graph = once.skeleton().graph();
    CHECK(graph.nodes_with_op_containing("PartitionedCall").empty());
    CHECK(graph.nodes_with_unresolved_inputs().empty());
    CHECK(graph.duplicate_nodes().empty());
    CHECK(once.skeleton().signatures().size() == model.signatures().size());
    for (const tfg::Node& node : model.graph().nodes()) CHECK(graph.find(node.name()));
  }
}

TEST_CASE("recursion and runaway growth are refused") {
  const auto calls = [](const char* name, const char* other) {
    return function(name, {"a"}, {}, function_node("again", other, {"a"}) + entry(6, "done", "again"));
  };
  const tfg::Error loop = refusal(placeholder("x", {}) + node("y", "f", {"x"}) + calls("f", "g") + calls("g", "f"));
  CHECK(to_string(loop) == "node 'again': the function 'f' is recursive, so it cannot be inlined");
  CHECK(refusal(wiring::nested_calls(60, 2)).code() == tfg::Errc::too_large);
  CHECK(refusal(wiring::nested_calls(64, 1)).code() == tfg::Errc::too_deep);
  CHECK(refusal(wiring::nested_calls(63, 1)).code() == tfg::Errc::ok);

  tfg::LoadOptions options;
  options.limits.max_model_bytes = 100000;
  const std::string long_name = node(std::string(10000, 'n'), "f0", {"x"});
  CHECK(refusal(wiring::nested_calls(3, 2), options).code() == tfg::Errc::ok);
  CHECK(refusal(wiring::nested_calls(3, 2) + long_name, options).code() == tfg::Errc::too_large);
}

TEST_CASE("a call that cannot be inlined says why") {
  const std::string x = placeholder("x", {});
  CHECK(to_string(refusal(x + node("y", "PartitionedCall", {"x"}, calling("lost")))) ==
        "node 'y': it calls 'lost', which is not in the library");
  CHECK(to_string(refusal(x + node("y", "add_one", {"x", "x"}) + add_one())) ==
        "node 'y': it gives 2 inputs to 'add_one', which takes 1");
  CHECK(to_string(refusal(x + node("y", "f", {"x"}) + function("f", {"a"}, {"b"}, {}))) ==
        "the function 'f' returns no tensor for its output 'b'");

  const std::string custom = x + node("y", "f", {"x"}) +
                             function("f", {"a"}, {"b"}, function_node("c", "Custom", {"a"}) + returns("b", "c:two:0"));
  CHECK(has(to_string(refusal(custom)), "cannot tell which output of the op 'Custom'"));
  const std::string sole = function_node("c", "Custom", {"a"}, attr("_output_shapes", sized(1, sized(7, ""))));
  CHECK(wiring::of(inlined(x + node("y", "f", {"x"}) + function("f", {"a"}, {"b"}, sole + returns("b", "c:out:0"))))
            .back() == "y = Identity(y/c)");
  tfg::LoadOptions options;
  options.custom_ops = {must(tfg::parse_op("Custom(a: float32) -> (one: float32, two: float32)"))};
  CHECK(wiring::of(must(tfg::inline_calls(model_from(custom, options)))).back() == "y = Identity(y/c:1)");
}

TEST_CASE("the length of an undefined op's output is not guessed") {
  const std::string graph = R"(
    node { name: "x" op: "Placeholder" }
    node { name: "y" op: "f" input: "x" attr { key: "N" value { i: 2 } } }
    library { function {
      signature { name: "f" input_arg { name: "a" type: 1 } attr { name: "N" type: "int" } output_arg { name: "b" type: 1 } }
      node_def { name: "own" op: "Custom" input: "a" attr { key: "N" value { placeholder: "N" } } }
      node_def { name: "sum" op: "AddN" input: "own:parts" attr { key: "N" value { placeholder: "N" } } }
      ret { key: "b" value: "sum:sum:0" } } })";
  CHECK(has(to_string(refusal(graph)), "`custom_ops`"));
  tfg::LoadOptions options;
  options.custom_ops = {must(tfg::parse_op("Custom(a: float32) -> (first: bool, parts: N * float32) {N: int}"))};
  CHECK(collect<std::string>(named(must(tfg::inline_calls(model_from(graph, options))), "y/sum").inputs()) ==
        Strings{"y/own:1", "y/own:2"});
}

}  // namespace inline_test
