#include "tfgraph_lite/rewrite/freeze.hpp"

#include <map>

#include "rewrite/freezing.hpp"
#include "tfgraph_lite/rewrite/inline.hpp"

// The values expected here are those that tools/generate/make_freeze_fixtures.py gives the variables.
namespace freeze_test {

using namespace freezing;
using Names = std::map<std::string, std::string>;

tfg::Model fixture(const std::string& name) { return must(tfg::load(data_path(name))); }
tfg::Frozen frozen(const std::string& name, const tfg::FreezeOptions& options = {}) {
  return must(tfg::freeze(fixture("freeze/" + name), options));
}
tfg::FreezeOptions signature(const char* key) { return {key, {}, {}}; }

tfg::Result<tfg::Frozen> freeze_y(const std::string& graph, const std::map<std::string, Floats>& variables) {
  return tfg::freeze(model_from(graph + versions(27)), {"", {"y"}, checkpoint_of(variables)});
}

void check_is_self_contained(const tfg::Model& model) {
  CHECK(model.format() == tfg::Format::graph_def);
  const auto check_node = [](const tfg::NodeView& node) {
    for (const char* word : {"Variable", "VarHandle", "Resource", "Call", "Restore", "Ref"}) {
      CHECK_MESSAGE(!has(std::string(node.op()), word), node.name());
    }
    CHECK(node.device().empty());
  };
  for (const tfg::Node& node : model.graph().nodes()) {
    check_node(node.view());
    CHECK(node.view().attr("_output_shapes").exists() == (model.ops().output_count(node) > 0));
    for (const tfg::Edge& input : node.inputs())
      CHECK((input.node.id() < node.id() || tfg::detail::closes_loop(input.node)));
  }
  for (const tfg::FunctionView& function : model.functions()) {
    for (const tfg::NodeView& node : function.nodes()) check_node(node);
    for (const tfg::ArgumentView& argument : function.inputs()) CHECK(argument.dtype() != tfg::DType::resource);
    CHECK(testing::held(must(model.body(function))).nodes_with_unresolved_inputs().empty());
  }
}

TEST_CASE("a frozen graph is sorted and annotated, and has no calls or variables") {
  for (const char* folder : {"odd/saved_model", "freeze"}) {
    for (const auto& entry : std::filesystem::directory_iterator(data_path(folder))) {
      const std::string name = entry.path().filename().string();
      if (!entry.is_directory() || has(name, "writes_") || has(name, "awkward")) continue;
      CAPTURE(name);
      const tfg::Model model = must(tfg::load(entry.path().string()));
      const tfg::Frozen result = must(tfg::freeze(model));
      check_is_self_contained(drafts::reload(result.draft));
      CHECK(result.draft.skeleton().versions().producer == model.versions().producer);
      CHECK(must(tfg::freeze(must(tfg::inline_calls(model)))).outputs == result.outputs);
    }
  }
}

TEST_CASE("freezing leaves only the computation") {
  const tfg::Frozen result = must(tfg::freeze(fixture("odd/saved_model/variables_share_a_name")));
  const std::string scope = "StatefulPartitionedCall/StatefulPartitionedCall/";
  CHECK(wiring::of(result.draft) == Strings{"x = Placeholder()", "same_1 = Const()", scope + "mul = Mul(x, same_1)",
                                            "same = Const()", scope + "add = AddV2(" + scope + "mul, same)",
                                            "output_0 = Identity(" + scope + "add)"});
  const tfg::Checkpoint saved = must(tfg::open_checkpoint(data_path("odd/saved_model/variables_share_a_name")));
  tfg::StringSink factor;
  must(saved.write_content(*must(saved.variable_named("w/.ATTRIBUTES/VARIABLE_VALUE")), factor));
  CHECK(floats(floats_of(result, "same_1")) == factor.take());
  CHECK(result.variable_count == 2);
  CHECK(result.warnings.empty());
}

TEST_CASE("the restore graph gives a variable's key and slice, with or without its saver") {
  const tfg::Model meta = fixture("freeze/renamed_by_saver.meta");
  tfg::FreezeOptions given = output("y");
  given.checkpoint = must(tfg::open_checkpoint(meta));
  const tfg::Model bare = model_from(drafts::bytes_of(tfg::graph_only(meta)));
  for (const tfg::Frozen& result : {must(tfg::freeze(meta, output("y"))), must(tfg::freeze(bare, given))}) {
    CHECK(floats_of(result, "first") == Floats{1, 2});
    CHECK(floats_of(result, "second") == Floats{3, 4});
    CHECK(floats_of(result, "wide/part_1") == Floats{3, 4, 7, 8});
    CHECK(result.inputs == Names{{"x", "x:0"}});
    CHECK(result.outputs == Names{{"y", "y:0"}});
  }
  CHECK(has(to_string(tfg::freeze(bare, output("y")).error()), "node 'first': this variable needs a checkpoint"));
}

TEST_CASE("the names to restore are found in a draft that leaves them out") {
  const std::string key(5000, 'k');
  const std::string graph =
      variable("y", 1) + constant("names", 7, {1}, sized(8, key)) + constant("slices", 7, {1}, sized(8, "")) +
      node("restore", "RestoreV2", {"slices", "names", "slices"}) + node("assign", "Assign", {"y", "restore"});
  const tfg::Draft draft = drafts::with_no_op(model_from(graph));
  CHECK(floats_of(must(tfg::freeze(draft, {"", {"y"}, checkpoint_of({{key, {8}}})})), "y") == Floats{8});
}

TEST_CASE("with no restore graph a variable is found by name, and must fit") {
  const std::string graph = variable("w", 2) + node("y", "Neg", {"w"}, type_attr("T", 1));
  CHECK(floats_of(must(freeze_y(graph, {{"w", {5, 6}}})), "w") == Floats{5, 6});
  CHECK(to_string(freeze_y(graph, {{"w", {5, 6, 7}}}).error()) ==
        "node 'w': this variable is float32[2], but 'w' in the checkpoint is float32[3]");
  CHECK(has(to_string(freeze_y(graph, {{"W", {5, 6}}}).error()), "there is no variable 'w'; did you mean 'W'?"));
}

TEST_CASE("a large variable is read only when the graph is written") {
  const Floats many(5000, 1.5F);
  const tfg::Frozen result = must(freeze_y(variable("y", 5000), {{"y", many}}));
  CHECK(result.draft.skeleton().view().bytes().size() < 200);
  CHECK(floats_of(result, "y") == many);
}

TEST_CASE("each way to read a resource variable has a plain op") {
  const tfg::Frozen result = frozen("every_read");
  CHECK(count_op(result, "GatherNd") == 1);
  CHECK(count_op(result, "Shape") == 1);
  Ints axes;
  for (const tfg::Node& gather : result.draft.skeleton().graph().nodes_with_op("GatherV2")) {
    const tfg::TensorView axis = must(gather.input(2).node.view().attr("value").as_tensor());
    axes.push_back(must(tfg::values<std::int64_t>(axis)).front());
    CHECK(gather.view().attr("batch_dims").as_int().value_or(0) == axes.back());
  }
  CHECK(axes == Ints{1, 0});
  CHECK(collect<std::int64_t>(must(node_of(result, "batched").view().attr("_output_shapes").as_shapes()).front()) ==
        Ints{2, 2});
}

TEST_CASE("loops and branches are given values, and assertions stay") {
  const tfg::Frozen result = frozen("branches_and_calls");
  const tfg::Model& model = result.draft.skeleton();
  const tfg::Node loop = model.graph().nodes_with_op("While").front();
  const auto dtypes = collect<tfg::DType>(must(loop.view().attr("T").as_dtypes()));
  for (const tfg::Edge& input : loop.inputs()) {
    if (!input.is_control()) CHECK(dtypes[input.slot] == model.ops().output_dtypes(input.node).front());
  }
  CHECK(model.functions().size() == 5);
  CHECK(count_op(result, "CheckNumerics") == 1);
}

TEST_CASE("a function is copied for each type of variable that it is given") {
  const std::string read = function_node("read", "ReadVariableOp", {"v"}) + returns("value", "read:value:0");
  const auto branch = [](const char* name, const char* handle) {
    return node(name, "If", {"x", handle}, func_attr("then_branch", "f") + func_attr("else_branch", "f"));
  };
  const tfg::Frozen result =
      must(freeze_y(placeholder("x", {}) + variable("a", 1, "VarHandleOp") + variable("b", 2, "VarHandleOp") +
                        branch("i", "a") + branch("j", "b") + branch("k", "a") + node("y", "AddN", {"i", "j", "k"}) +
                        function("f", {"v"}, {"value"}, read),
                    {{"a", {1}}, {"b", {2, 3}}}));
  CHECK(drafts::function_names(result.draft) == Strings{"f_frozen_1", "f_frozen_2"});
  CHECK(must(node_of(result, "k").view().attr("else_branch").as_func()).name() == "f_frozen_1");
  CHECK(wiring::lines(result.draft.skeleton().functions()[1].nodes()) == Strings{"read = Identity(v)"});
}

TEST_CASE("a write that the outputs need is refused by name") {
  CHECK(has(to_string(tfg::freeze(fixture("odd/saved_model/writes_a_variable")).error()),
            "/AssignAddVariableOp': the outputs need this AssignAddVariableOp, which writes to the variable"));
  const std::string update =
      variable("w", 1) + node("s", "RefSwitch", {"w", "w"}) + node("put", "Assign", {"s:1", "w"});
  CHECK(testing::held(freeze_y(update + node("y", "Identity", {"w", "^put"}), {{"w", {1}}}).error()).node() == "put");
  CHECK(freeze_y(update + node("y", "Identity", {"w"}), {{"w", {1}}}));
}

TEST_CASE("a write is left out, with a warning, only if no output depends on its variable") {
  const tfg::Frozen counted = frozen("writes_in_a_branch");
  CHECK(has(counted.warnings.at(0), "is left out, since no output depends on that variable"));
  check_is_self_contained(drafts::reload(counted.draft));

  const std::string body = function_node("put", "AssignVariableOp", {"v", "a"}) +
                           function_node("after", "Neg", {"a", "^put"}) + returns("b", "a") + returns("c", "after:y:0");
  const std::string graph = placeholder("x", {}) + variable("w", 1, "VarHandleOp") + node("call", "f", {"w", "x"}) +
                            node("read", "ReadVariableOp", {"w"}) + function("f", {"v", "a"}, {"b", "c"}, body);
  CHECK(wiring::of(must(freeze_y(graph + node("y", "Neg", {"call:0"}), {{"w", {1}}})).draft) ==
        Strings{"x = Placeholder()", "y = Neg(x)"});
  CHECK(testing::held(freeze_y(graph + node("y", "Add", {"call:0", "read"}), {{"w", {1}}}).error()).node() ==
        "call/put");
  CHECK(testing::held(freeze_y(graph + node("y", "NoOp", {"^call"}), {{"w", {1}}}).error()).node() == "call/put");
}

TEST_CASE("tables keep only their own initializers and assets") {
  const tfg::Frozen result = frozen("tables");
  REQUIRE(result.initializers.size() == 2);
  CHECK(node_of(result, result.initializers[0]).op() == "InitializeTableFromTextFileV2");
  CHECK(count_op(result, "HashTableV2") == 1);
  REQUIRE(result.assets.size() == 1);
  CHECK(result.assets.begin()->second == data_path("freeze/tables/assets/used.txt"));
  CHECK(node_of(result, result.assets.begin()->first).op() == "Placeholder");

  const tfg::Node import = node_of(result, result.initializers[1]);
  CHECK(floats_of(result, std::string(import.input(2).node.name())) == Floats{2.5F});
}

TEST_CASE("an asset's path stays inside the model's folder") {
  const auto path_of = [](const std::string& filename) {
    const std::string asset = sized(6, sized(1, sized(1, "y:0")) + sized(2, filename));
    const auto result = tfg::freeze(model_from(meta_graph({"serve"}, placeholder("y", {}, 7), asset)), output("y"));
    return result ? result->assets.at("y:0") : std::string(result.error().cause());
  };
  CHECK(path_of("words/a..b.txt") == "assets/words/a..b.txt");
  for (const char* bad : {"../secret", "a/../../secret", "/etc/secret", "..\\secret", "C:secret", "..", ""}) {
    CHECK(has(path_of(bad), "is outside the model's assets folder"));
  }
}

TEST_CASE("what the init op assigns counts, as when TensorFlow loads the model") {
  const tfg::Frozen result = frozen("init_op_assigns");
  CHECK(floats_of(result, "saved") == Floats{1, 2});
  CHECK(floats_of(result, std::string(node_of(result, "reset").input(0).node.name())) == Floats{3, 4});
  CHECK(node_of(result, "local").input(0).node.op() == "Mul");
  CHECK(result.warnings == Strings{"the init op sets 'reset' at 'reset/Assign', so its saved value is not used"});
  CHECK(result.initializers.empty());
}

TEST_CASE("keys may share a tensor, be unused, or be both input and output") {
  const tfg::Frozen result = frozen("awkward_signatures", signature("shared"));
  CHECK(result.inputs == Names{{"a", "a:0"}, {"b", "a:0"}, {"unused", "unused:0"}});
  CHECK(result.outputs == Names{{"a", "a:0"}, {"c", "c:0"}, {"d", "d:0"}, {"echo", "echo:0"}});
  CHECK(node_of(result, "unused").op() == "Placeholder");
  CHECK(node_of(result, "c").input(0).node == node_of(result, "d").input(0).node);
  CHECK(node_of(result, "echo").input(0).node.name() == "a");
}

TEST_CASE("an input that is no Placeholder becomes one") {
  const tfg::Frozen result = frozen("awkward_signatures", signature("cut"));
  CHECK(wiring::of(result.draft) == Strings{"right = Placeholder()", "weight = Const()",
                                            "weight/read = Identity(weight)", "y = Mul(right, weight/read)"});
  CHECK(collect<std::int64_t>(must(node_of(result, "right").view().attr("shape").as_shape())) == Ints{-1, 1});
}

TEST_CASE("a key takes its name from any other node, unless it cannot be one") {
  const tfg::Frozen result = frozen("awkward_signatures", signature("clashing"));
  CHECK(result.inputs == Names{{"y", "y:0"}});
  CHECK(result.outputs.at("y") == "halves:0");
  CHECK(result.outputs.at("weight") == "weight:0");
  CHECK(node_of(result, "weight").input(0).node == node_of(result, result.outputs.at("not a name")));
  CHECK(floats_of(result, std::string(node_of(result, "value").input(0).node.name())) == Floats{2, 3});
}

TEST_CASE("a sparse tensor is three") {
  const tfg::Frozen result = frozen("awkward_signatures", signature("sparse"));
  CHECK(result.inputs ==
        Names{{"s/dense_shape", "s/dense_shape:0"}, {"s/indices", "s/indices:0"}, {"s/values", "s/values:0"}});
  CHECK(result.outputs.size() == 3);
  CHECK(count_op(result, "Placeholder") == 3);
}

TEST_CASE("a node whose name reads as another's tensor is refused") {
  const tfg::Model model = model_from(placeholder("x", {}) + placeholder("x:1", {}));
  CHECK(has(to_string(tfg::freeze(model, output("x:1")).error()), "a node is called 'x:1'"));
}

TEST_CASE("what to freeze must be clear") {
  const tfg::Model model = fixture("freeze/awkward_signatures");
  CHECK(has(to_string(tfg::freeze(model).error()), "pick one of 'clashing', 'cut', 'shared', 'sparse'"));
  CHECK(must(tfg::freeze(model, {"cut", {"y"}, {}})).inputs.count("right") == 1);  // An output adds to a signature.
  CHECK(has(to_string(tfg::freeze(model, output("halfes")).error()), "did you mean 'halves'"));
  CHECK(has(to_string(tfg::freeze(model, output("halves:2")).error()), "there is no tensor 'halves:2'"));
  CHECK(must(tfg::freeze(model, output("halves:1"))).outputs == Names{{"halves:1", "halves:1"}});
  CHECK(has(to_string(freeze_y(node("y", "Neg", {"y"}), {}).error()), "node 'y': it depends on itself"));
  CHECK(has(to_string(freeze_y(node("y", "Neg", {"lost"}), {}).error()), "its input 'lost' names no node"));
}

TEST_CASE("a bias that is reshaped and squeezed back is given directly") {
  const auto source_of_y = [](const std::string& sizes) {
    const std::string graph = variable("bias", 2) + constant("shape", 3, {3}, sized(7, sizes)) +
                              node("wide", "Reshape", {"bias", "shape"}) + node("flat", "Squeeze", {"wide"}) +
                              node("y", "Neg", {"flat"});
    return wiring::of(must(freeze_y(graph, {{"bias", {1, 2}}})).draft).back();
  };
  CHECK(source_of_y("\1\1\2") == "y = Neg(bias)");
  CHECK(source_of_y("\1\2\2") == "y = Neg(flat)");
}

TEST_CASE("defaults that the export left out are put back") {
  const tfg::Frozen result = must(tfg::freeze(fixture("odd/saved_model/sharded_and_sliced")));
  const tfg::Node product = result.draft.skeleton().graph().nodes_with_op("MatMul").front();
  CHECK_FALSE(must(product.view().attr("transpose_a").as_bool()));
  CHECK(must(product.view().attr("transpose_b").as_bool()));

  const auto has_format = [](const std::string& info) {
    const std::string meta = meta_graph({}, placeholder("x", {1}) + node("y", "BiasAdd", {"x", "x"}), sized(1, info));
    return node_of(must(tfg::freeze(model_from(meta), output("y"))), "y").view().attr("data_format").exists();
  };
  const std::string stripped = number(7, 1);
  CHECK(has_format(stripped));
  CHECK_FALSE(has_format(stripped + sized(2, sized(1, sized(1, "BiasAdd")))));
  CHECK_FALSE(has_format({}));
}

TEST_CASE("a fixed value is converted to its tensor's dtype if it fits") {
  const auto fixed = [](int dtype, const std::string& json) {
    tfg::FreezeOptions options = output("x");
    options.values["x"] = json;
    const auto result = tfg::freeze(model_from(node("x", "Placeholder", {}, type_attr("dtype", dtype))), options);
    if (!result) return std::string(result.error().cause());
    CHECK(result->inputs.empty());
    const tfg::Tensor value = must(result->draft.tensor(must(node_of(*result, "x").view().attr("value").as_tensor())));
    return to_string(value.type()) + std::string(must(value.content()).text());
  };
  CHECK(fixed(1, "[[1, -2.5e0]]") == "float32[1, 2]" + floats({1, -2.5F}));
  CHECK(fixed(4, " [7.0,255] ") == "uint8[2]\7\xff");
  CHECK(fixed(10, "True") == "bool[]\1");
  CHECK(fixed(3, "[[], []]") == "int32[2, 0]");
  CHECK(fixed(7, R"(["a\/\"", "\u00e9"])") == "string[2]\3\2a/\"\xc3\xa9");
  CHECK(fixed(7, "bare") == "string[]\4bare");
  for (const char* bad :
       {"256", "-1", "1.5", "true", "[1, [2]]", "[[1], 2]", "[[1], [2, 3]]", "[1 2]", "1 1", "[1", ""}) {
    CHECK_MESSAGE(has(fixed(4, bad), "is no value of type uint8"), bad);
  }
  CHECK(has(fixed(10, "2"), "out of range"));
  CHECK(has(fixed(19, "1e9"), "out of range"));
}

TEST_CASE("a dead branch goes with its write, inside a loop too") {
  const std::string text = R"(
    node { name: "flag" op: "Placeholder" attr { key: "dtype" value { type: DT_BOOL } } }
    node { name: "w" op: "VarHandleOp" attr { key: "dtype" value { type: DT_FLOAT } } }
    node { name: "x" op: "ReadVariableOp" input: "w" attr { key: "dtype" value { type: DT_FLOAT } } }
    node { name: "y" op: "While" input: ["x", "flag", "w"] attr { key: "T" value { list { type: [1, 10, 20] } } }
           attr { key: "body" value { func { name: "step" } } } }
    library {
      function {
        signature { name: "step" input_arg { name: "a" type: 1 } input_arg { name: "p" type: 10 } input_arg { name: "v" type: 20 }
                    output_arg { name: "b" type: 1 } output_arg { name: "q" type: 10 } output_arg { name: "u" type: 20 } }
        node_def { name: "not" op: "LogicalNot" input: "p" }
        node_def { name: "if" op: "If" input: ["not:y:0", "a", "v"] attr { key: "Tout" value { list { type: 1 } } }
                   attr { key: "Tin" value { list { type: [1, 20] } } }
                   attr { key: "then_branch" value { func { name: "test" } } } attr { key: "else_branch" value { func { name: "train" } } } }
        ret { key: "b" value: "if:output:0" } ret { key: "q" value: "p" } ret { key: "u" value: "v" } }
      function {
        signature { name: "test" input_arg { name: "a" type: 1 } input_arg { name: "v" type: 20 } output_arg { name: "b" type: 1 } }
        node_def { name: "n" op: "Neg" input: "a" } ret { key: "b" value: "n:y:0" } }
      function {
        signature { name: "train" input_arg { name: "a" type: 1 } input_arg { name: "v" type: 20 } output_arg { name: "b" type: 1 } }
        node_def { name: "put" op: "AssignVariableOp" input: ["v", "a"] } ret { key: "b" value: "a" } } })";
  tfg::FreezeOptions options{"", {"y"}, checkpoint_of({{"w", {1}}})};
  const tfg::Error error = tfg::freeze(model_from(text), options).error();
  CHECK(error.node() == "put");
  CHECK(has(to_string(error), "in the function 'train'"));
  CHECK(has(to_string(error), "`values` flag=false"));
  options.values["flag"] = "false";
  const tfg::Frozen result = must(tfg::freeze(model_from(text), options));
  REQUIRE(result.draft.skeleton().functions().size() == 1);
  Strings ops;
  for (const tfg::NodeView& node : result.draft.skeleton().functions()[0].nodes()) ops.emplace_back(node.op());
  CHECK(std::count(ops.begin(), ops.end(), "Neg") == 1);
  CHECK(std::count(ops.begin(), ops.end(), "If") == 0);
}

TEST_CASE("a saved flag decides a branch only if nothing writes to it") {
  const std::string graph =
      placeholder("x", {}) + variable("w", 1, "VarHandleOp") +
      node("read", "ReadVariableOp", {"w"}, type_attr("dtype", 1)) + constant("scalar", 3, {0}, "") +
      node("one", "Reshape", {"read", "scalar"}, type_attr("T", 1)) +
      node("flag", "Cast", {"one"}, type_attr("SrcT", 1) + type_attr("DstT", 10)) + node("s", "Switch", {"x", "flag"}) +
      node("off", "Neg", {"s"}) + node("on", "Abs", {"s:1"}) + node("m", "Merge", {"off", "on"}) +
      node("put", "AssignVariableOp", {"w", "x"});
  CHECK(wiring::of(must(freeze_y(graph + node("y", "Relu", {"m"}), {{"w", {1}}})).draft) ==
        Strings{"x = Placeholder()", "on = Abs(x)", "y = Relu(on)"});
  CHECK(testing::held(freeze_y(graph + node("y", "Relu", {"m", "^put"}), {{"w", {1}}}).error()).node() == "put");
}

TEST_CASE("a saved flag may rule out its own write") {
  const auto freeze_with = [](float saved) {
    const std::string real = type_attr("T", 1);
    return freeze_y(placeholder("x", {}) + variable("w", 1, "VarHandleOp") +
                        node("read", "ReadVariableOp", {"w"}, type_attr("dtype", 1)) + constant("scalar", 3, {0}, "") +
                        node("one", "Reshape", {"read", "scalar"}, real) +
                        node("flag", "Cast", {"one"}, type_attr("SrcT", 1) + type_attr("DstT", 10)) +
                        node("s", "Switch", {"x", "flag"}, real) + node("v", "Switch", {"w", "flag"}) +
                        node("put", "AssignVariableOp", {"v", "s"}) + node("first", "Neg", {"s", "^put"}, real) +
                        node("later", "Abs", {"s:1"}, real) + node("m", "Merge", {"first", "later"}, real) +
                        node("y", "Relu", {"m"}, real),
                    {{"w", {saved}}});
  };
  const tfg::Frozen result = must(freeze_with(1));
  CHECK(wiring::of(result.draft) == Strings{"x = Placeholder()", "later = Abs(x)", "y = Relu(later)"});
  CHECK(result.warnings.empty());
  CHECK(has(to_string(freeze_with(0).error()), "node 'put'"));
}

TEST_CASE("a function with lists, and an op with no definition, are frozen") {
  const tfg::Frozen result = must(tfg::freeze(model_from(R"(
    node { name: "x" op: "Placeholder" }
    node { name: "call" op: "f" input: ["x", "x"] attr { key: "N" value { i: 2 } } }
    node { name: "y" op: "Sub" input: ["call:1", "call:2"] }
    library { function {
      signature { name: "f" input_arg { name: "a" type: 1 number_attr: "N" } attr { name: "N" type: "int" }
                  output_arg { name: "b" type: 1 number_attr: "N" } output_arg { name: "c" type: 1 } }
      node_def { name: "sum" op: "AddN" input: "a" attr { key: "N" value { placeholder: "N" } } }
      node_def { name: "parts" op: "Unpack" input: "sum:sum" attr { key: "num" value { placeholder: "N" } } }
      node_def { name: "own" op: "Custom" input: "a:1"
                 attr { key: "_output_shapes" value { list { shape {} shape {} } } } }
      ret { key: "b" value: "parts:output" } ret { key: "c" value: "own:out:1" } } })"),
                                              output("y")));
  CHECK(wiring::of(result.draft).at(2) == "call/parts = Unpack(call/sum)");
  CHECK(wiring::of(result.draft).at(1) == "call/sum = AddN(x, x)");
  CHECK(collect<std::string>(node_of(result, "call").view().inputs()) ==
        Strings{"call/parts", "call/parts:1", "call/own:1", "^call/own"});
  CHECK(result.warnings.empty());
}

TEST_CASE("a differentiated function keeps its calls and their gradients") {
  const auto calls = [](const char* name, const char* op) {
    return function(name, {"a"}, {"b"}, function_node("n", op, {"a"}) + returns("b", "a"));
  };
  const std::string graph = placeholder("x", {}) + node("y", "SymbolicGradient", {"x", "x"}, func_attr("f", "outer")) +
                            calls("outer", "inner") + calls("inner", "Neg") + calls("custom", "Abs") +
                            calls("unused", "Neg") + sized(2, sized(2, sized(1, "inner") + sized(2, "custom")));
  const tfg::Frozen result = must(freeze_y(graph, {}));
  CHECK(drafts::function_names(result.draft) == Strings{"outer", "inner", "custom"});
  CHECK(result.draft.skeleton().functions()[0].nodes().front().op() == "inner");
  CHECK(has(drafts::text_of(result.draft.skeleton()), "gradient_func: \"custom\""));
}

TEST_CASE("a variable that was not saved may be in a dead branch, which one side of an `and` can decide") {
  const std::string real = type_attr("T", 1);
  const std::string graph = placeholder("x", {}) + placeholder("p", {}, 10) + placeholder("q", {}, 10) +
                            variable("local", 1) + node("both", "LogicalAnd", {"q", "p"}) +
                            node("s", "Switch", {"x", "both"}, real) + node("on", "Add", {"s:1", "local"}, real) +
                            node("m", "Merge", {"s", "on"}, real) + node("y", "Neg", {"m"}, real);
  tfg::FreezeOptions options = output("y");
  options.values["p"] = "false";
  CHECK(wiring::of(must(freeze_loaded(graph, options)).draft) == Strings{"x = Placeholder()", "y = Neg(x)"});
  options.values["p"] = "true";
  CHECK(has(to_string(freeze_loaded(graph, options).error()), "never saved, give it a value with `values`"));
}

std::string int32s(const std::string& name, const Ints& values) {
  std::string fields;
  for (const std::int64_t value : values) fields += number(7, value);
  return constant(name, 3, {static_cast<std::int64_t>(values.size())}, fields);
}

/// Freezes `y` with a new shape for `x`, and gives the node that stands in the way, if any.
std::string refuses_shape(const tfg::Model& model, const Ints& sizes, bool is_forced = false) {
  tfg::FreezeOptions options = output("y");
  options.inputs = {{"x", tfg::Shape(sizes)}};
  options.forces_shapes = is_forced;
  const tfg::Result<tfg::Frozen> result = tfg::freeze(model, options);
  if (result) {
    CHECK(collect<std::int64_t>(must(node_of(*result, "x").view().attr("shape").as_shape())) == sizes);
    return {};
  }
  CHECK(has(to_string(result.error()), "`forces_shapes`") != is_forced);
  return std::string(result.error().node());
}

TEST_CASE("a size that the model rules out is taken only if its axis passes through") {
  const std::string real = type_attr("T", 1), whole = type_attr("T", 3);
  const auto y = [&](const char* op, const Strings& inputs, const std::string& attrs = {}) {
    return node("y", op, inputs, real + attrs);
  };
  const auto zeros = [](const Ints& sizes) { return constant("c", 1, sizes, ""); };
  const std::string axis = constant("axis", 3, {}, number(7, 0));
  const std::string rows = node("shape", "Shape", {"x"}, real) + int32s("zero", {0}) + int32s("one", {1}) +
                           node("rows", "Slice", {"shape", "zero", "one"}, whole + type_attr("Index", 3));
  const struct {
    std::string graph;
    Ints sizes;
    const char* refused_at;
  } cases[] = {
      {zeros({4, 3}) + y("MatMul", {"x", "c"}), {8, 4}, ""},
      {zeros({4, 3}) + y("MatMul", {"x", "c"}), {-1, 4}, ""},
      {zeros({4, 3}) + y("MatMul", {"x", "c"}), {2, -1}, "y"},
      {y("MatMul", {"x", "x"}, attr("transpose_a", number(5, 1))), {8, 4}, "y"},
      {y("Relu", {"x"}), {3, 5, 7}, ""},
      {y("Softmax", {"x"}), {8, 4}, ""},
      {y("Softmax", {"x"}), {2, 8}, "y"},
      {y("Softmax", {"x"}), {2, 2, 4}, "y"},
      {int32s("c", {1}) + y("Sum", {"x", "c"}), {8, 4}, ""},
      {int32s("c", {1}) + y("Sum", {"x", "c"}), {2, 8}, "y"},
      {zeros({1, 4}) + y("Mul", {"x", "c"}), {8, 4}, ""},
      {zeros({2, 4}) + y("Mul", {"x", "c"}), {1, 4}, "y"},
      {zeros({4}) + y("BiasAdd", {"x", "c"}), {2, -1}, "y"},
      {zeros({2, 4}) + constant("last", 3, {}, number(7, 1)) + y("ConcatV2", {"x", "c", "last"}, int_attr("N", 2)),
       {-1, 4},
       "y"},
      {int32s("c", {-1, 2, 2}) + y("Reshape", {"x", "c"}), {8, 4}, ""},
      {int32s("c", {-1, 4}) + y("Reshape", {"x", "c"}), {2, 8}, "y"},
      {int32s("c", {2, -1}) + y("Reshape", {"x", "c"}), {8, 4}, "y"},
      {int32s("c", {4, -1}) + y("Reshape", {"x", "c"}), {8, 4}, "y"},
      {int32s("b", {0, 0}) + int32s("c", {-1, 2}) + y("Slice", {"x", "b", "c"}, type_attr("Index", 3)), {8, 4}, ""},
      {int32s("b", {0, 0}) + int32s("c", {2, 2}) + y("Slice", {"x", "b", "c"}, type_attr("Index", 3)), {8, 4}, "y"},
      {y("Squeeze", {"x"}), {1, 4}, "y"},
      {node("y", "Custom", {"x"}), {8, 4}, "y"},
      {rows + axis + int32s("c", {2, 2}) + node("to", "ConcatV2", {"rows", "c", "axis"}, whole + int_attr("N", 2)) +
           y("Reshape", {"x", "to"}),
       {8, 4},
       ""},
      {rows + int32s("c", {2}) + node("y", "Equal", {"rows", "c"}, whole), {8, 4}, "y"},
      {int32s("c", {-1}) +
           node("y", "TensorListFromTensor", {"x", "c"}, type_attr("element_dtype", 1) + type_attr("shape_type", 3)),
       {6, 4},
       "y"},
  };
  for (const auto& one : cases) {
    CAPTURE(&one - cases);
    const tfg::Model model = model_from(placeholder("x", {2, 4}) + one.graph + versions(27));
    CHECK(refuses_shape(model, one.sizes) == one.refused_at);
    CHECK(refuses_shape(model, one.sizes, true).empty());
  }
  const tfg::Model product = model_from(placeholder("x", {2, 4}) + zeros({4, 3}) + y("MatMul", {"x", "c"}));
  CHECK(refuses_shape(product, {2, 5}, true) == "y");
}

TEST_CASE("a new size is followed into branches, but not into one that a fixed value rules out") {
  const std::string real = type_attr("T", 1), one_real = sized(1, number(6, 1));
  const auto model = [&](const std::string& other) {
    return model_from(placeholder("x", {1, 4}) + placeholder("p", {}, 10) +
                      node("y", "StatelessIf", {"p", "x"},
                           func_attr("then_branch", "f") + func_attr("else_branch", "g") + type_attr("Tcond", 10) +
                               attr("Tin", one_real) + attr("Tout", one_real)) +
                      function("f", {"a"}, {"b"}, function_node("n", "Neg", {"a"}, real) + returns("b", "n:y:0")) +
                      function("g", {"a"}, {"b"}, other) + versions(27));
  };
  CHECK(refuses_shape(model(returns("b", "a")), {8, 4}).empty());
  const tfg::Model squeezes = model(function_node("s", "Squeeze", {"a"}, real) + returns("b", "s:output:0"));
  CHECK(refuses_shape(squeezes, {8, 4}) == "s");
  tfg::FreezeOptions options = output("y");
  options.inputs = {{"x", tfg::Shape{8, 4}}};
  options.values["p"] = "true";
  CHECK(must(tfg::freeze(squeezes, options)).warnings.empty());
}

TEST_CASE("a Keras 3 export takes another batch, and a variable by its name or its key") {
  const tfg::Model model = fixture("selection/keras_cnn");
  for (const char* name : {"net/fc/bias", "net/fc/bias_1", "variables/3/.ATTRIBUTES/VARIABLE_VALUE"}) {
    INFO(std::string(name));
    tfg::FreezeOptions options;
    options.inputs = {{"x", tfg::Shape{8, 4, 4, 1}}};
    options.values[name] = "[1, 2]";
    const tfg::Frozen result = must(tfg::freeze(model, options));
    CHECK(result.warnings.empty());
    const tfg::Node sum = node_of(result, "output_0").input(0).node;
    tfg::Node bias = sum.input(1).node;
    while (bias.op() == "Identity") bias = bias.input(0).node;
    CHECK(floats_of(result, std::string(bias.name())) == Floats{1, 2});
    CHECK(collect<std::int64_t>(must(sum.view().attr("_output_shapes").as_shapes()).front()) == Ints{8, 2});
  }
  tfg::FreezeOptions twice;
  twice.values = {{"net/fc/bias", "[1, 2]"}, {"net/fc/bias_1", "[3, 4]"}};
  CHECK(has(to_string(tfg::freeze(model, twice).error()), "it is fixed twice"));
}

TEST_CASE("a value or an input that changes nothing is named") {
  const std::string real = type_attr("T", 1);
  const std::string graph = placeholder("x", {1}) + placeholder("other", {1}) + variable("w", 1) +
                            node("side", "Neg", {"x"}, real) + node("y", "Abs", {"x"}, real);
  for (const char* name : {"other", "w", "side"}) {
    tfg::FreezeOptions options = output("y");
    options.values[name] = "[1]";
    const std::string words = std::string(" '") + name + "' changes nothing: no output depends on it";
    CHECK(must(freeze_loaded(graph, options)).warnings == Strings{"`values`" + words});
    options = output("y");
    options.inputs = {{name}};
    CHECK(must(freeze_loaded(graph, options)).warnings == Strings{"`inputs`" + words});
  }
  tfg::FreezeOptions options = output("y");
  options.inputs = {{"x", tfg::Shape{2}}, {"x:0", tfg::Shape{3}}};
  CHECK(has(to_string(freeze_loaded(graph, options).error()), "it is given two shapes"));
}

TEST_CASE("a Placeholder that a signature needs and leaves out is among the inputs") {
  const std::string graph = placeholder("x", {}) + node("y", "Neg", {"x"}, type_attr("T", 1));
  const std::string only_output = entry(5, "s", entry(2, "y", sized(1, "y:0")));
  CHECK(must(tfg::freeze(model_from(meta_graph({}, graph, only_output)))).inputs == Names{{"x", "x:0"}});
}

}  // namespace freeze_test
