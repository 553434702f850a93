#include "infer/graphs.hpp"

namespace infer_graphs {
namespace {

std::string unary_function(const std::string& name, const std::string& body, const std::string& result) {
  return proto::function(name, {"a"}, {"r"}, body + proto::returns("r", result));
}

/// `same` returns its argument, and `twice` joins two of it along axis 0.
std::string small_library() {
  return unary_function("same", body_op("t", "Tanh", {"a"}), "t:y:0") +
         unary_function("twice",
                        proto::function_node("axis", "Const", {}, int_value({}, {0})) +
                            body_op("c", "ConcatV2", {"a", "a", "axis:output:0"}, proto::int_attr("N", 2)),
                        "c:output:0") +
         proto::placeholder("x", {2, 3}) + proto::placeholder("i", {}, kInt);
}

TEST_CASE("shapes flow through every kind of call") {
  for (const char* call : {"PartitionedCall", "StatefulPartitionedCall"}) {
    const Inferred types(small_library() + op("y", call, {"x"}, calling("twice")) +
                         op("z", call, {"y"}, calling("twice")));
    CHECK(types["z"] == "[8, 3]");
  }
  const Inferred types(small_library() + op("remote", "RemoteCall", {"i", "x"}, calling("twice")) +
                       op("named", "twice", {"x"}) + op("lost", "PartitionedCall", {"x"}, calling("missing")) +
                       op("too_many", "PartitionedCall", {"x", "x"}, calling("twice")));
  CHECK(types["remote"] == "[4, 3]");
  CHECK(types["named"] == "[4, 3]");
  CHECK(types["lost"] == "[...]");
  CHECK(types["too_many"] == "[...]");
}

TEST_CASE("a branch gives what is true of every function") {
  const auto branches = [](const std::string& other) {
    const std::string list = proto::sized(9, proto::sized(1, "same")) + proto::sized(9, proto::sized(1, other));
    return proto::func_attr("then_branch", "same") + proto::func_attr("else_branch", other) +
           proto::attr("branches", proto::sized(1, list)) + types_attr("Tout", {kFloat});
  };
  for (const char* kind : {"If", "StatelessIf", "_If", "Case", "StatelessCase"}) {
    const Inferred types(small_library() + op("agree", kind, {"i", "x"}, branches("same")) +
                         op("differ", kind, {"i", "x"}, branches("twice")) +
                         op("lost", kind, {"i", "x"}, branches("missing") + shapes_attr("output_shapes", {{-1, 3}})));
    CHECK(types["agree"] == "[2, 3]");
    CHECK(types["differ"] == "[?, 3]");
    CHECK(types["lost"] == "[?, 3]");
  }
}

TEST_CASE("a functional loop keeps the sizes that its body keeps") {
  const auto looping = [](const std::string& body) {
    return types_attr("T", {kFloat}) + proto::func_attr("body", body) + proto::func_attr("cond", "same");
  };
  for (const char* kind : {"While", "StatelessWhile", "_While"}) {
    const Inferred types(small_library() + op("steady", kind, {"x"}, looping("same")) +
                         op("growing", kind, {"x"}, looping("twice")));
    CHECK(types["steady"] == "[2, 3]");
    CHECK(types["growing"] == "[?, 3]");
  }
  const Inferred types(small_library() + proto::function("step", {"i", "a"}, {"r"}, proto::returns("r", "a")) +
                       op("y", "For", {"i", "i", "i", "x"}, looping("step")));
  CHECK(types["y"] == "[2, 3]");
}

TEST_CASE("a function's body has what is true in all of its calls") {
  const auto inside = [](const std::string& graph, const tfg::InferOptions& options = {}) {
    const tfg::Model model = testing::model_from(small_library() + graph);
    const tfg::Inference body = testing::must(tfg::infer_function(model, "twice", options));
    return to_string(body.outputs(body.graph().find("c").id())[0]);
  };
  CHECK(inside("") == "float32[...]");
  CHECK(inside(op("y", "twice", {"x"})) == "float32[4, 3]");
  CHECK(inside(op("y", "twice", {"x"}), {{{"x", {5, 3}}}, {}}) == "float32[10, 3]");
  CHECK(inside(op("y", "twice", {"x"}) + op("z", "twice", {"y"})) == "float32[?, 3]");
  CHECK(testing::has(to_string(tfg::infer_function(testing::model_from(small_library()), "twic").error()), "'twice'"));
}

TEST_CASE("a function that nothing calls has the shapes that it declares") {
  const std::string recorded = proto::sized(1, proto::sized(7, proto::shape({-1, 5})));
  const std::string arg_attr =
      proto::sized(7, proto::number(1, 0) + proto::sized(2, proto::entry(1, "_output_shapes", recorded)));
  const tfg::Model model = testing::model_from(unary_function("f", body_op("t", "Tanh", {"a"}) + arg_attr, "t:y:0"));
  CHECK(to_string(testing::must(tfg::infer_function(model, "f")).outputs(0)[0]) == "float32[?, 5]");
}

TEST_CASE("what a function records of an argument does not survive a change to the input") {
  const std::string recorded = proto::sized(1, proto::sized(7, proto::shape({8, 3})));
  const std::string arg_attr =
      proto::sized(7, proto::number(1, 0) + proto::sized(2, proto::entry(1, "_output_shapes", recorded)));
  const std::string record = shapes_attr("_output_shapes", {{8, 3}});
  const std::string graph = unary_function("f", body_op("t", "Tanh", {"a"}, record) + arg_attr, "t:y:0") +
                            proto::placeholder("x", {-1, 3}) + op("odd", "Mystery", {});
  CHECK(Inferred(graph + op("y", "f", {"x"}, record))["y"] == "[?, 3]");
  CHECK(Inferred(graph + op("y", "f", {"odd"}))["y"] == "[8, 3]");
}

TEST_CASE("all bodies at once have only what holds in every call") {
  const auto inside = [](const std::string& rest) {
    const tfg::Model model = testing::model_from(unary_function("leaf", body_op("t", "Tanh", {"a"}), "t:y:0") +
                                                 unary_function("outer", body_op("c", "leaf", {"a"}), "c:r:0") +
                                                 proto::placeholder("x", {2, 3}) + op("y", "outer", {"x"}) + rest);
    const std::vector<tfg::Inference> all = testing::must(tfg::infer_all(model));
    REQUIRE(all.size() == 1 + model.functions().size());
    CHECK(to_string(all[0].outputs(0)[0].shape) == "[2, 3]");
    return to_string(all[1].outputs(0)[0].shape);
  };
  CHECK(inside("") == "[2, 3]");
  CHECK(inside(proto::placeholder("w", {5, 3}) + op("z", "leaf", {"w"})) == "[?, 3]");
  CHECK(inside(op("z", "MapDataset", {"x"}, proto::func_attr("f", "outer"))) == "[...]");
  CHECK(inside(op("z", "SymbolicGradient", {"x", "x"}, calling("leaf"))) == "[...]");
  CHECK(inside(op("z", "outer", {"x", "x"})) == "[...]");
  CHECK(inside(unary_function("unused", body_op("c", "leaf", {"a"}), "c:r:0")) == "[...]");
  const std::string again =
      body_op("p", "Pack", {"a"}) + body_op("q", "again", {"p:output:0"}) + body_op("c", "leaf", {"a"});
  CHECK(inside(unary_function("again", again, "c:r:0") + op("z", "again", {"x"})) == "[...]");
}

/// Functions `f0` to `f<levels>`, each of which calls the next twice. `between` makes the second call's argument.
std::string doubling_library(int levels, const std::string& between) {
  std::string library = unary_function("f" + std::to_string(levels), "", "a");
  for (int level = 0; level < levels; ++level) {
    const std::string next = "f" + std::to_string(level + 1);
    library += unary_function("f" + std::to_string(level),
                              body_op("p", next, {"a"}) + between + body_op("q", next, {"m:output:0"}), "q:r:0");
  }
  return library + proto::placeholder("x", {1}) + op("y", "f0", {"x"});
}

TEST_CASE("calls are bounded") {
  SUBCASE("a function is inferred once for the same arguments") {
    CHECK(Inferred(doubling_library(60, body_op("m", "Identity", {"p:r:0"})))["y"] == "[1]");
  }
  SUBCASE("arguments that never repeat use up the work allowed") {
    const std::string grow = proto::function_node("pads", "Const", {}, int_value({1, 2}, {0, 1})) +
                             body_op("m", "Pad", {"p:r:0", "pads:output:0"});
    CHECK(Inferred(doubling_library(4, grow))["y"] == "[16]");
    CHECK(Inferred(doubling_library(40, grow))["y"] == "[...]");
  }
  SUBCASE("depth stops at the limit") {
    CHECK(Inferred(doubling_library(1000, body_op("m", "Identity", {"p:r:0"})))["y"] == "[...]");
  }
  SUBCASE("recursion is not followed") {
    const Inferred types(unary_function("f", body_op("g", "f", {"a"}), "g:r:0") + proto::placeholder("x", {1}) +
                         op("y", "f", {"x"}));
    CHECK(types["y"] == "[...]");
  }
}

TEST_CASE("shapes reach the outputs of a SavedModel through its calls, loops and variables") {
  const tfg::Model model = testing::must(tfg::load(testing::data_path("odd/saved_model/variables_in_loop_and_branch")));
  const tfg::SignatureView signature = testing::must(model.signature_named("serving_default"));
  const std::string input(signature.inputs().front().key());
  tfg::InferOptions options;
  options.input_shapes[input] = tfg::Shape(signature.inputs().front().shape());
  options.input_shapes[input][0] = 7;
  const tfg::Inference inference = testing::must(tfg::infer(model, options));
  tfg::Shape expected(signature.outputs().front().shape());
  expected[0] = 7;
  CHECK(to_string(inference.type_of(model.graph().find_tensor(signature.outputs().front().name())).shape) ==
        to_string(expected));
}

}  // namespace
}  // namespace infer_graphs
