#include "infer/graphs.hpp"

namespace infer_graphs {
namespace {

using proto::placeholder;

std::string flatten_graph() {
  return placeholder("x", {-1, -1, 4}) + op("shape", "Shape", {"x"}) + integers("zero", {0}) + integers("one", {1}) +
         op("batch", "StridedSlice", {"shape", "zero", "one", "one"},
            proto::type_attr("T", kInt) + proto::int_attr("shrink_axis_mask", 1)) +
         integer("rest", -1) + op("sizes", "Pack", {"batch", "rest"}, proto::type_attr("T", kInt)) +
         op("flat", "Reshape", {"x", "sizes"}, shapes_attr("_output_shapes", {{-1, 40}}));
}

TEST_CASE("pinned inputs give the sizes that follow, and recorded shapes no longer count") {
  const std::string odd = op("odd", "Mystery", {"x"}, shapes_attr("_output_shapes", {{-1, 40}}));
  CHECK(Inferred(flatten_graph() + odd)["odd"] == "[?, 40]");
  CHECK(Inferred(flatten_graph() + odd, {{{"x", {2, 3, -1}}}, {}})["odd"] == "[...]");
  CHECK(Inferred(flatten_graph())["flat"] == "[?, ?]");
  CHECK(Inferred(flatten_graph(), {{{"x", {2, 3, -1}}}, {}})["flat"] == "[2, 12]");
  CHECK(Inferred(flatten_graph(), {{{"x:0", {2, -1, -1}}}, {}})["flat"] == "[2, ?]");
  CHECK(Inferred(flatten_graph(), {{{"x", {2, 3, 5}}}, {}})["flat"] == "[2, 15]");
}

TEST_CASE("a pin that names no tensor is an error") {
  const tfg::Model model = testing::model_from(flatten_graph());
  CHECK(testing::has(to_string(tfg::infer(model, {{{"flt", {2}}}, {}}).error()), "did you mean 'flat'"));
  CHECK(tfg::infer(model, {{{"x:1", {2}}}, {}}).error().code() == tfg::Errc::not_found);
}

std::string recorded(const Ints& sizes) { return shapes_attr("_output_shapes", {sizes}); }

TEST_CASE("a recorded shape fills the gaps that arise at its node") {
  const std::string graph = placeholder("x", {-1, 3}) + op("odd", "Mystery", {"x"}, recorded({-1, 5})) +
                            op("next", "Relu", {"odd"}) + op("found", "Where", {"x"}, recorded({7, 2})) +
                            op("wrong", "Where", {"x"}, recorded({7, 4})) +
                            op("extra", "Where", {"x"}, shapes_attr("_output_shapes", {{7, 2}, {1}}));
  const Inferred types(graph);
  CHECK(types["next"] == "[?, 5]");
  CHECK(types["found"] == "[7, 2]");
  CHECK(types["wrong"] == "[?, 2]");
  CHECK(types["extra"] == "[?, 2]");
  tfg::InferOptions options;
  options.trusts_recorded_shapes = false;
  CHECK(Inferred(graph, options)["next"] == "[...]");
}

TEST_CASE("a recorded shape does not survive a change to the input") {
  const std::string rest = op("h", "Relu", {"x"}, recorded({8, 3})) + op("odd", "Mystery", {"h"}, recorded({8, 5}));
  for (const std::string& own_record : {std::string(), recorded({8, 3}), recorded({-1, 3})}) {
    const std::string shape = proto::attr("shape", proto::sized(7, proto::shape({-1, 3})));
    const Inferred types(proto::node("x", "Placeholder", {}, proto::type_attr("dtype", kFloat) + shape + own_record) +
                         rest);
    CHECK(types["x"] == "[?, 3]");
    CHECK(types["h"] == "[?, 3]");
    CHECK(types["odd"] == "[?, ?]");
  }
  CHECK(Inferred(placeholder("x", {12, 3}) + rest)["odd"] == "[?, ?]");
  CHECK(Inferred(placeholder("x", {8, 3}) + rest)["odd"] == "[8, 5]");
}

TEST_CASE("values that follow from shapes can be read, whole or in part") {
  const Inferred types(placeholder("x", {-1, 3}) + placeholder("w", {4, 3}) + op("of_x", "Shape", {"x"}) +
                       op("of_w", "Shape", {"w"}));
  const tfg::Edge of_x = types.model.graph().find_tensor("of_x"), of_w = types.model.graph().find_tensor("of_w");
  CHECK(!types.inference.value_of(of_x));
  CHECK(types.inference.elements_of(of_x) == std::vector<std::optional<std::int64_t>>{std::nullopt, 3});
  const tfg::Tensor value = types.inference.value_of(of_w).value_or(tfg::Tensor());
  CHECK(to_string(value.type()) == "int32[2]");
  CHECK(testing::must(value.values<std::int64_t>()) == Ints{4, 3});
  CHECK(!types.inference.value_of(0));
  CHECK(!types.inference.value_of(of_w.node.id(), 1));
}

TEST_CASE("values are computed as TensorFlow does, wrapping included") {
  const std::string ints = proto::type_attr("T", kInt);
  const Inferred types(integers("a", {INT32_MAX, -7, 1}) + integers("b", {2, 2, 0}) +
                       op("product", "Mul", {"a", "b"}, ints) + op("quotient", "FloorDiv", {"a", "b"}, ints));
  using Elements = std::vector<std::optional<std::int64_t>>;
  CHECK(types.inference.elements_of(2) == Elements{-2, -14, 0});
  CHECK(types.inference.elements_of(3) == Elements{INT32_MAX / 2, -4, std::nullopt});
}

TEST_CASE("sizes follow from an ArgMax, from partitions, and from an argument's handle") {
  const std::string ints = proto::type_attr("T", kInt), keeps = proto::attr("keep_dims", proto::number(5, 1));
  const Inferred types(placeholder("x", {3, 4}) + integers("sizes", {3, 4}) + integer("zero", 0) +
                       op("axis", "ArgMax", {"sizes", "zero"}, ints) + op("sum", "Sum", {"x", "axis"}, keeps) +
                       integers("rows", {0, 1, 2}) + integers("parts", {1, 0, 1}) +
                       op("split", "DynamicPartition", {"rows", "parts"}, ints + proto::int_attr("num_partitions", 2)) +
                       op("joined", "ParallelDynamicStitch", {"split:0", "split:1", "split:0", "split:1"}, ints) +
                       op("v", "_Arg", {},
                          proto::type_attr("T", kResource) + types_attr("_handle_dtypes", {kFloat}) +
                              shapes_attr("_handle_shapes", {{1, 3}})) +
                       op("read", "ReadVariableOp", {"v"}, proto::type_attr("dtype", kFloat)));
  CHECK(types["sum"] == "[3, 1]");
  CHECK(types["split:1"] == "[2]");
  CHECK(types["joined"] == "[3]");
  CHECK(types["read"] == "[1, 3]");
}

TEST_CASE("sound inference does not assume that a variable keeps its shape") {
  const std::string declared =
      proto::type_attr("dtype", kFloat) + proto::attr("shape", proto::sized(7, proto::shape({2})));
  const std::string graph = proto::node("old", "VariableV2", {}, declared) +
                            proto::node("v", "VarHandleOp", {}, declared) +
                            op("read", "ReadVariableOp", {"v"}, proto::type_attr("dtype", kFloat));
  tfg::InferOptions options;
  options.is_sound = true;
  for (const char* name : {"old", "read"}) {
    CHECK(Inferred(graph)[name] == "[2]");
    CHECK(Inferred(graph, options)[name] == "[...]");
  }
}

TEST_CASE("sound inference trusts what a list stores only where its element shape is constant") {
  const auto stacked = [](const std::string& element_shape) {
    const std::string dtype = proto::type_attr("element_dtype", kFloat);
    tfg::InferOptions options;
    options.is_sound = true;
    const Inferred types(op("set", "TensorListSetItem", {"list", "two", "x"}, dtype) + element_shape +
                             integer("two", 2) + integer("five", 5) + placeholder("x", {4, 3}) +
                             op("list", "TensorListReserve", {"shape", "five"}, dtype) +
                             op("all", "TensorListStack", {"set", "shape"}, dtype),
                         options);
    return types["all"] + " of " + to_string(types.inference.stored_shape(0));
  };
  CHECK(stacked(integers("shape", {-1, 3})) == "[5, 4, 3] of [4, 3]");
  CHECK(stacked(placeholder("shape", {2}, kInt)) == "[5, ?, ?] of [...]");
}

TEST_CASE("sound inference follows shapes into a function") {
  tfg::InferOptions options;
  options.is_sound = true;
  const std::string library =
      proto::function("f", {"x"}, {"y"}, body_op("neg", "Neg", {"x"}) + proto::returns("y", "neg:y:0"));
  CHECK(Inferred(placeholder("x", {4, 3}) + proto::node("y", "f", {"x"}) + library, options)["y"] == "[4, 3]");
}

TEST_CASE("an empty batch fits any window") {
  const std::string strides = proto::attr("strides", proto::sized(1, proto::sized(3, std::string(4, '\1'))));
  const Inferred types(placeholder("x", {0, 9, 8, 3}) + placeholder("w", {3, 2, 3, 4}) +
                       op("y", "Conv2D", {"x", "w"}, strides + proto::attr("padding", proto::sized(2, "VALID"))));
  CHECK(types["y"] == "[0, 7, 7, 4]");
}

TEST_CASE("a range of types outlives the inference that gave it") {
  const auto types = testing::must(tfg::infer(testing::model_from(placeholder("x", {2, 3})))).outputs(0);
  CHECK(to_string(types[0]) == "float32[2, 3]");
}

TEST_CASE("inference goes on past unknown ops, missing inputs and cycles, in any stored order") {
  const Inferred types(op("y", "Reshape", {"odd:2", "sizes", "^x"}) + op("odd", "Mystery", {"x"}) +
                       placeholder("x", {6}) + integers("sizes", {2, 3}) + op("lost", "Relu", {"nowhere"}) +
                       op("a", "Add", {"x", "b"}) + op("b", "Relu", {"a"}) + op("no_strides", "Conv2D", {"x", "x"}));
  CHECK(types["y"] == "[2, 3]");
  CHECK(types.inference.outputs(1).size() == 3);
  CHECK(types.inference.outputs(1)[2] == tfg::TensorType());
  CHECK(types["lost"] == "[...]");
  CHECK(types["b"] == "[...]");
  CHECK(types.inference.outputs(99).empty());
}

TEST_CASE("a user's rule gives a custom op its outputs") {
  tfg::InferOptions options;
  options.rules["Project"] = [](tfg::RuleContext& c) { c.match("[B,k] [k,n] -> [B,n]"); };
  options.rules["Repeat"] = [](tfg::RuleContext& c) {
    const std::int64_t size = c.attr("times").as_int().value_or(0) * c.input_value(1, 1).value_or(0);
    c.set_output(0, {c.input(0).dtype, {size, static_cast<std::int64_t>(c.input_count() + c.output_count())}});
  };
  const Inferred types(placeholder("x", {2, 5, 3}) + placeholder("w", {3, 4}) + op("y", "Project", {"x", "w"}) +
                           integers("n", {1, 7}) + op("z", "Repeat", {"x", "n", "^y"}, proto::int_attr("times", 2)) +
                           op("bad", "Project", {"w", "w"}),
                       options);
  CHECK(types["y"] == "[2, 5, 4]");
  CHECK(to_string(types.inference.outputs(4)[0]) == "float32[14, 3]");
  REQUIRE(types.inference.mismatches().size() == 1);
  CHECK(types.inference.mismatches()[0].node == 5);
}

TEST_CASE("a mismatch names its node and shapes, and leaves its outputs unknown") {
  const Inferred types(placeholder("a", {2, 3}) + placeholder("b", {4, 5}) + op("y", "MatMul", {"a", "b"}));
  REQUIRE(types.inference.mismatches().size() == 1);
  CHECK(types.inference.mismatches()[0].node == 2);
  CHECK(types.inference.mismatches()[0].message ==
        "cannot multiply 3 columns by 4 rows; the input shapes are [2, 3], [4, 5]");
  CHECK(types["y"] == "[...]");
}

TEST_CASE("a handle carries its variable's type") {
  const Inferred types(
      proto::node("v", "VarHandleOp", {}, proto::type_attr("dtype", kInt) + proto::shape_attr("shape", {4})) +
      placeholder("x", {}));
  REQUIRE(types.inference.held_types(0).size() == 1);
  CHECK(to_string(types.inference.held_types(0)[0]) == "int32[4]");
  CHECK(types.inference.held_types(1).empty());
  CHECK(types.inference.held_types(0, 1).empty());
}

/// A loop variable that starts as `start` and goes on as `next`. Inside the loop it is `NAME/now:1`.
std::string loop_variable(const std::string& name, const std::string& start, const std::string& next) {
  return op(name + "/enter", "Enter", {start}) + op(name + "/merge", "Merge", {name + "/enter", name + "/next"}) +
         op(name + "/now", "Switch", {name + "/merge", "go"}) + op(name + "/next", "NextIteration", {next}) +
         op(name, "Exit", {name + "/now"});
}

TEST_CASE("a loop keeps the sizes that its body keeps") {
  const Inferred types(placeholder("x", {2, 3}) + placeholder("go", {}, kBool) + integer("axis", 0) +
                       loop_variable("steady", "x", "same") + op("same", "Tanh", {"steady/now:1"}) +
                       loop_variable("growing", "x", "more") + op("more", "ConcatV2", {"growing/now:1", "x", "axis"}) +
                       loop_variable("follower", "x", "growing/now:1") + integers("first", {1}) +
                       loop_variable("counter", "first", "sum") +
                       op("sum", "Add", {"counter/now:1", "first"}, proto::type_attr("T", kInt)) +
                       op("filled", "Fill", {"sum", "axis"}));
  CHECK(types["steady"] == "[2, 3]");
  CHECK(types["growing"] == "[?, 3]");
  CHECK(types["follower"] == "[?, 3]");
  CHECK(types["filled"] == "[?]");
  CHECK(types.inference.mismatches().empty());
}

TEST_CASE("a loop that settles too slowly ends unknown, never wrong") {
  std::string graph = placeholder("x", {2}) + placeholder("other", {3}) + placeholder("go", {}, kBool);
  for (int i = 0; i < 100; ++i) {
    graph += loop_variable("v" + std::to_string(i), "x", i == 99 ? "other" : "v" + std::to_string(i + 1) + "/now:1");
  }
  CHECK(Inferred(graph)["v0"] == "[...]");
}

TEST_CASE("a TensorArray that a loop fills has the shape of what was written") {
  const std::string dtype = proto::type_attr("dtype", kFloat);
  const Inferred types(
      placeholder("x", {2, 3}) + placeholder("go", {}, kBool) + integer("n", 7) + integer("zero", 0) +
      integer("one", 1) + op("array", "TensorArrayV3", {"n"}, dtype) + loop_variable("flow", "array:1", "write") +
      op("write", "TensorArrayWriteV3", {"array", "zero", "x", "flow/now:1"}) +
      op("size", "TensorArraySizeV3", {"array", "flow"}) + op("all", "Range", {"zero", "size", "one"}) +
      op("stack", "TensorArrayGatherV3", {"array", "all", "flow"}, dtype));
  CHECK(types["stack"] == "[7, 2, 3]");
}

TEST_CASE("a mismatch that only a loop's inference shows is not reported") {
  const Inferred types(placeholder("x", {2, 3}) + placeholder("go", {}, kBool) + loop_variable("v", "x", "v/now:1") +
                       op("y", "MatMul", {"v", "x"}));
  CHECK(types.inference.mismatches().empty());
  CHECK(types["y"] == "[?, 3]");
}

TEST_CASE("hostile counts and sizes give unknown shapes") {
  constexpr std::int64_t kLargest = INT64_MAX;
  const Inferred types(
      placeholder("x", {kLargest, kLargest}) + integer("axis", 0) + placeholder("long", {1000000000}, kInt) +
      op("split", "Split", {"axis", "x"}, proto::int_attr("num_split", std::int64_t{1} << 31)) +
      op("fill", "Fill", {"long", "axis"}) + op("joined", "ConcatV2", {"x", "x", "axis"}) + integers("flat", {-1}) +
      op("reshaped", "Reshape", {"x", "flat"}) + placeholder("deep", Ints(255, 1)));
  CHECK(types.inference.outputs(3).size() == 1);
  CHECK(types["fill"] == "[...]");
  CHECK(types["joined"] == "[?, ?]");
  CHECK(types["reshaped"] == "[?]");
  CHECK(types["deep"] == "[...]");
}

TEST_CASE("a graph with too many outputs is refused") {
  std::string graph = placeholder("x", {-1});
  for (int i = 0; i < 20; ++i) graph += op("u" + std::to_string(i), "Unpack", {"x"}, proto::int_attr("num", 65536));
  CHECK(tfg::infer(testing::model_from(graph)).error().code() == tfg::Errc::too_large);

  tfg::LoadOptions load;
  load.limits.max_tensors = 4;
  const auto parts = [](int count) {
    return placeholder("x", {-1}) + op("u", "Unpack", {"x"}, proto::int_attr("num", count));
  };
  CHECK(tfg::infer(testing::model_from(parts(3), load)));
  CHECK(tfg::infer(testing::model_from(parts(4), load)).error().code() == tfg::Errc::too_large);
}

}  // namespace
}  // namespace infer_graphs
