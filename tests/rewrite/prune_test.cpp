#include "tfgraph_lite/rewrite/prune.hpp"

#include "rewrite/drafts.hpp"
#include "tfgraph_lite/rewrite/annotate.hpp"
#include "tfgraph_lite/rewrite/portable.hpp"
#include "tfgraph_lite/rewrite/scope.hpp"

namespace prune_test {

using namespace proto;
using namespace testing;

tfg::PruneOptions to_outputs(Strings outputs, Strings inputs = {}) {
  tfg::PruneOptions options;
  options.outputs = std::move(outputs);
  options.inputs = std::move(inputs);
  return options;
}

tfg::PruneOptions to_signature(const std::string& key, bool keep_saver = false) {
  tfg::PruneOptions options;
  options.signatures = {key};
  options.keep_saver = keep_saver;
  return options;
}

std::string colocated(const std::string& name) { return attr("_class", sized(1, sized(2, "loc:@" + name))); }

std::string node_collection(const std::string& key, const Strings& names) {
  std::string list;
  for (const std::string& name : names) list += sized(1, name);
  return entry(4, key, sized(1, list));
}

/// A signature in which each tensor is its own key.
std::string signature(const std::string& key, const Strings& inputs, const Strings& outputs) {
  std::string fields;
  for (const std::string& name : inputs) fields += entry(1, name, sized(1, name));
  for (const std::string& name : outputs) fields += entry(2, name, sized(1, name));
  return entry(5, key, fields);
}

TEST_CASE("prune follows data, control and colocation, and keeps order, versions and unknown fields") {
  const std::string before = node("out", "Op", {"split:1", "^check", "missing"}, colocated("home") + number(99, 1));
  const std::string after = node("home", "Op") + number(77, 5) + node("split", "Op", {"loop"}) + versions(27) +
                            node("loop", "Op", {"split"}) + node("check", "Op");
  const tfg::Model model = model_from(before + node("unused", "Op", {"out"}) + after);
  CHECK(drafts::bytes_of(tfg::prune(model, to_outputs({"out:0"}))) == before + after);
}

TEST_CASE("prune keeps the functions that are reached") {
  std::string graph = node("a", "by_op") + node("b", "Call", {"a"}, func_attr("f", "by_attr")) +
                      node("c", "Op", {"b"}, string_attr("_gradient_op_type", "Custom")) + node("d", "unused");
  graph += function("by_op", {}, {},
                    function_node("n", "Case", {}, attr("branches", sized(1, sized(9, sized(1, "in_list"))))));
  const std::string api = attr("api_implements", sized(2, "lstm"));
  graph += function("by_attr", {}, {}, api) + function("on_gpu", {}, {}, api);
  for (const char* name : {"in_list", "gradient", "registered", "unused", "unused_gradient"}) {
    graph += function(name, {}, {}, function_node("again", name));
  }
  graph += sized(2, sized(2, sized(1, "by_op") + sized(2, "gradient")) +
                        sized(3, sized(1, "registered") + sized(2, "Custom")) +
                        sized(2, sized(1, "unused") + sized(2, "unused_gradient")));
  const tfg::Result<tfg::Draft> pruned = tfg::prune(model_from(graph), to_outputs({"c"}));
  CHECK(drafts::function_names(pruned) == Strings{"by_op", "by_attr", "on_gpu", "in_list", "gradient", "registered"});
  CHECK_FALSE(has(drafts::bytes_of(pruned), "unused"));
}

TEST_CASE("a cut becomes a Placeholder of the inferred type") {
  const std::string floats = type_attr("T", 1);
  const std::string start = placeholder("x", {2, 5}) + node("pair", "Unpack", {"x"}, floats + int_attr("num", 2));
  const std::string sum = node("sum", "Add", {"pair", "pair:1", "^pair"}, floats);
  const tfg::Model model = model_from(start + node("pair_1", "NoOp") + sum + versions(27));
  const auto rewired = [&](const Strings& inputs) { return node("sum", "Add", inputs, floats) + versions(27); };

  const tfg::Draft both = must(tfg::prune(model, to_outputs({"sum"}, {"pair:0", "pair:1"})));
  CHECK(must(both.to_bytes()) ==
        placeholder("pair", {5}) + placeholder("pair_1_1", {5}) + rewired({"pair", "pair_1_1", "^pair"}));
  CHECK(tfg::existing_tensors(both.skeleton(), {"x:0", "pair", "pair:0", "pair:1", "^sum", "sum:0"}) ==
        Strings{"pair", "pair:0", "sum:0"});
  CHECK(tfg::existing_tensors(model, {"pair:1", "pair:2", "pair_1"}) == Strings{"pair:1"});

  CHECK(drafts::bytes_of(tfg::prune(model, to_outputs({"sum"}, {"pair"}))) ==
        placeholder("x", {2, 5}) + placeholder("pair_0", {5}) + start.substr(placeholder("x", {2, 5}).size()) +
            rewired({"pair_0", "pair:1", "^pair"}));
  CHECK(drafts::bytes_of(tfg::prune(model, to_outputs({"sum"}, {"x"}))) == start + sum + versions(27));
}

TEST_CASE("prune says what is wrong with its roots and cuts") {
  const tfg::Model model = model_from(node("logits", "VariableV2", {}, type_attr("dtype", 1)) + node("odd", "Custom") +
                                      node("set", "Assign", {"logits", "odd"}, type_attr("T", 1)));
  const auto cause = [&](const tfg::PruneOptions& options) {
    return std::string(testing::held(tfg::prune(model, options).error()).cause());
  };
  CHECK(cause(to_outputs({"logit"})) == "there is no node 'logit'; did you mean 'logits'?");
  CHECK(has(cause(to_outputs({"logits:1"})), "there is no tensor 'logits:1'"));
  CHECK(has(cause(to_outputs({"set"}, {"odd"})), "dtype is unknown"));
  CHECK(has(cause(to_outputs({"set"}, {"logits"})), "writes to"));
  CHECK(has(cause(to_signature("serve")), "there is no signature"));
  CHECK(has(cause({}), "nothing to keep"));
}

TEST_CASE("a signature's key names its tensor, as it does for check") {
  const tfg::Model model = must(tfg::load(testing::data_path("../../examples/models/digits")));
  CHECK(drafts::bytes_of(tfg::prune(model, to_outputs({"scores"}))) ==
        drafts::bytes_of(tfg::prune(model, to_outputs({"StatefulPartitionedCall:0"}))));
}

TEST_CASE("with no init op, a needed resource keeps the nodes that set it up") {
  const std::string keys = type_attr("Tin", 3) + type_attr("Tout", 3);
  const auto table = [&](const std::string& name) {
    return node(name, "MutableHashTableV2") + node(name + "/fill", "LookupTableImportV2", {name, "k", "k"}, keys);
  };
  const std::string start = placeholder("x", {1}, 3) + constant("k", 3, {1}, "") + table("t") + table("unused");
  const std::string writes = node("more", "LookupTableInsertV2", {"t", "k", "k", "^t/fill"}, keys) +
                             node("train", "LookupTableInsertV2", {"t", "x", "x"}, keys) + node("saved", "RestoreV2") +
                             node("restore", "LookupTableImportV2", {"t", "saved", "saved"}, keys);
  const std::string y = node("y", "LookupTableFindV2", {"t", "x", "k"}, keys);
  const auto kept = [](const std::string& graph) {
    return drafts::node_names(tfg::prune(model_from(graph), to_outputs({"y"})));
  };
  CHECK(kept(start + writes + y) == Strings{"x", "k", "t", "t/fill", "more", "y"});
  CHECK(kept(start + y + node("init_all_tables", "NoOp", {"^t/fill", "^unused/fill"})) ==
        Strings{"x", "k", "t", "t/fill", "y", "init_all_tables"});

  const std::string iterator = node("data", "TensorDataset") + node("it", "IteratorV2") +
                               node("start", "MakeIterator", {"data", "it"}) + node("y", "IteratorGetNext", {"it"});
  CHECK(kept(iterator) == Strings{"data", "it", "start", "y"});
  CHECK(kept(iterator + node("other", "MakeIterator", {"data", "it"})) == Strings{"it", "y"});
}

TEST_CASE("after a prune nothing names a node that is gone") {
  const auto variable = [](const std::string& name) { return sized(1, name + ":0") + sized(2, name + "/init"); };
  const auto asset = [](const std::string& name) { return sized(1, sized(1, name)) + sized(2, "file"); };
  const auto packed = [&](const std::string& name) {
    return sized(1, sized(1, "type.googleapis.com/tensorflow.AssetFileDef") + sized(2, asset(name)));
  };
  const auto loop = [](const std::string& pivot, const std::string& values) {
    return sized(5, pivot) + sized(9, values);
  };
  const std::string kept = node("v", "Op") + node("v/init", "Op", {"v"}) + node("train", "Op", {"^v/init"});
  const std::string sparse = entry(2, "y", sized(4, sized(1, "v:0") + sized(2, "w:0") + sized(3, "v:0")));
  const std::string ragged = entry(2, "y", sized(5, sized(2, sized(1, "v:0")) + sized(2, sized(1, "w:0"))));
  const std::string same = node_collection("train_op", {"train"}) + drafts::bytes_collection("notes", {"w"});
  const tfg::Model model = model_from(meta_graph(
      {}, kept + node("w", "Op") + node("w/init", "Op", {"w"}),
      same + sized(3, sized(1, "v:0") + sized(3, "w")) + node_collection("losses", {"w:0", "v:0"}) +
          node_collection("gone", {"v"}) + node_collection("gone", {"w"}) +
          drafts::bytes_collection("variables", {variable("w"), variable("v")}) +
          drafts::bytes_collection("while_context", {loop("w:0", ""), loop("v:0", sized(1, "w:0") + sized(1, "v:0"))}) +
          entry(4, "saved_model_assets", sized(5, packed("w:0") + packed("v:0"))) + sized(6, asset("w:0")) +
          sized(6, asset("v:0")) + signature("part", {"w:0"}, {"v:0", "w:0"}) + entry(5, "sparse", sparse) +
          entry(5, "ragged", ragged)));
  tfg::PruneOptions options;
  options.collections = {"train_op"};
  CHECK(drafts::bytes_of(tfg::prune(model, options)) ==
        meta_graph({}, kept,
                   same + node_collection("losses", {"v:0"}) + drafts::bytes_collection("variables", {variable("v")}) +
                       drafts::bytes_collection("while_context", {loop("v:0", sized(1, "v:0"))}) +
                       entry(4, "saved_model_assets", sized(5, packed("v:0"))) + sized(6, asset("v:0")) +
                       signature("part", {}, {"v:0"})));
}

TEST_CASE("pruning to a signature keeps its inputs, the variables' handles and the tables' initializers") {
  const std::string types = type_attr("Tin", 7) + type_attr("Tout", 9);
  const std::string graph = node("unused", "Placeholder") + node("handle", "VarHandleOp") +
                            node("table", "HashTableV2", {}, string_attr("shared_name", "t")) +
                            node("twin", "HashTableV2", {}, string_attr("shared_name", "t")) +
                            node("other", "HashTableV2") + node("keys", "Const") +
                            node("fill", "LookupTableImportV2", {"twin", "keys", "keys"}, types) +
                            node("fill_other", "LookupTableImportV2", {"other", "keys", "keys"}, types) +
                            node("tables", "NoOp", {"^fill_other", "^fill"}) + node("idle", "NoOp", {"^fill_other"}) +
                            node("main", "NoOp", {"^idle", "^tables"}) + node("y", "LookupTableFindV2", {"table"});
  const tfg::Model model = model_from(meta_graph({}, graph,
                                                 signature("a", {"unused:0"}, {"y:0"}) + signature("b", {}, {"y:0"}) +
                                                     node_collection("legacy_init_op", {"main"})));

  tfg::PruneOptions options = to_signature("a");
  const tfg::Draft pruned = must(tfg::prune(model, options));
  CHECK(drafts::node_names(pruned) ==
        Strings{"unused", "handle", "table", "twin", "keys", "fill", "tables", "main", "y"});
  CHECK(collect<std::string>(pruned.skeleton().graph().find("main").view().inputs()) == Strings{"^tables"});
  CHECK(collect<std::string>(pruned.skeleton().graph().find("tables").view().inputs()) == Strings{"^fill"});
  CHECK(pruned.skeleton().signatures().size() == 1);
  options.keep_variable_handles = false;
  CHECK_FALSE(testing::held(must(tfg::prune(model, options)).skeleton()).graph().find("handle"));
  CHECK(testing::held(must(tfg::prune(model, to_outputs({"keys"}))).skeleton()).meta_graph().collections().empty());
}

TEST_CASE("a table that a function finds by its shared name keeps its initializer") {
  const std::string shared = string_attr("shared_name", "t");
  const std::string graph = node("table", "HashTableV2", {}, shared) + node("file", "Const") +
                            node("fill", "InitializeTableFromTextFileV2", {"table", "file"}) + node("y", "f") +
                            function("f", {}, {}, function_node("table", "HashTableV2", {}, shared));
  const tfg::Model model = model_from(meta_graph({}, graph, node_collection("table_initializer", {"fill"})));
  CHECK(drafts::node_names(tfg::prune(model, to_outputs({"y"}))) == Strings{"table", "file", "fill", "y"});
  CHECK(drafts::node_names(tfg::prune(model, to_outputs({"file"}))) == Strings{"file"});
}

TEST_CASE("an input of the init op's signature is no initializer") {
  const std::string graph = node("fed", "Placeholder") + node("init", "NoOp") + node("y", "Op");
  const tfg::Model model = model_from(meta_graph({}, graph, signature("__saved_model_init_op", {"fed:0"}, {"init"})));
  CHECK(drafts::node_names(tfg::prune(model, to_outputs({"y"}))) == Strings{"y"});
}

TEST_CASE("without an object graph, an init op that reads assets is listed only in its collection") {
  const std::string graph = node("path", "Placeholder") + node("init", "Op", {"path"}) + node("y", "Op");
  const std::string rest = signature("s", {}, {"y:0"}) + sized(6, sized(1, sized(1, "path:0")));
  const std::string listed = rest + node_collection("saved_model_main_op", {"init"});
  const std::string init = signature("__saved_model_init_op", {}, {"init"});
  const auto pruned = [&](const std::string& fields) {
    return drafts::bytes_of(tfg::prune(model_from(meta_graph({}, graph, fields)), to_signature("s")));
  };
  CHECK(pruned(listed + init) == meta_graph({}, graph, listed));
  CHECK(pruned(rest + init) == meta_graph({}, graph, rest + init));
  const std::string idle = signature("__saved_model_init_op", {}, {});
  CHECK(pruned(rest + idle) == meta_graph({}, node("y", "Op"), signature("s", {}, {"y:0"}) + idle));
}

TEST_CASE("a cut replaces a signature's inputs") {
  const std::string graph =
      placeholder("x", {3}) + node("h", "Relu", {"x"}, type_attr("T", 1)) + node("y", "Op", {"h"});
  tfg::PruneOptions options = to_signature("s");
  options.inputs = {"h"};
  const tfg::Draft cut = must(tfg::prune(model_from(meta_graph({}, graph, signature("s", {"x:0"}, {"y:0"}))), options));
  const auto inputs = cut.skeleton().signatures().at(0).inputs();
  REQUIRE(inputs.count() == 1);
  CHECK(inputs.front().name() == "h:0");
  CHECK(inputs.front().dtype() == tfg::DType::float32);
  CHECK(collect<std::int64_t>(inputs.front().shape()) == Ints{3});
}

TEST_CASE("a SavedModel is not cut where its loader would have to be fed") {
  const std::string real = type_attr("T", 1);
  const std::string graph = placeholder("x", {1}) + constant("c", 1, {1}, sized(4, floats({1}))) +
                            node("value", "Neg", {"c"}, real) + node("init", "Op", {"value"}) +
                            node("h", "Neg", {"x"}, real) + node("y", "Add", {"h", "value"}, real);
  const auto cut_at = [&](const char* input, const std::string& rest = {}) {
    tfg::PruneOptions options = to_outputs({"y"}, {input});
    options.keep_saver = true;
    const std::string meta = meta_graph({"serve"}, graph, node_collection("saved_model_main_op", {"init"}) + rest);
    return tfg::prune(model_from(saved_model({meta})), options);
  };
  CHECK(testing::held(cut_at("c").error()).node() == "value");
  CHECK(has(to_string(cut_at("value").error()), "the model would not load"));
  CHECK(drafts::node_names(cut_at("h")) == Strings{"c", "value", "init", "h", "y"});
  const std::string asset = sized(6, sized(1, sized(1, "c:0")) + sized(2, "file"));
  CHECK(drafts::node_names(cut_at("c", asset)) == Strings{"x", "c", "value", "init", "h", "y"});
  CHECK(testing::held(cut_at("x", sized(3, sized(3, "h"))).error()).node() == "h");  // As the restore op.
  CHECK(cut_at("x", sized(3, sized(1, "x:0") + sized(3, "h"))));                     // As the checkpoint's name.
}

TEST_CASE("the saver and the object graph stay only on request") {
  const tfg::Model model = must(tfg::load(data_path("odd/saved_model/embedding")));
  const tfg::Draft bare = must(tfg::prune(model, to_signature("serving_default")));
  CHECK(bare.skeleton().meta_graph().saver().restore_op.empty());
  tfg::PruneOptions options = to_signature("serving_default", true);
  CHECK(has(drafts::text_of(must(tfg::prune(model, options)).skeleton()), "object_graph_def"));
  options.keep_object_graph = false;
  const tfg::Draft plain = must(tfg::prune(model, options));
  CHECK_FALSE(has(drafts::text_of(plain.skeleton()), "object_graph_def"));
  CHECK(plain.skeleton().graph().find(plain.skeleton().meta_graph().saver().restore_op));
  CHECK(plain.skeleton().functions().size() > bare.skeleton().functions().size());
}

TEST_CASE("a saver that names a missing node cannot be kept") {
  const tfg::Model model = model_from(proto::meta_graph({}, node("x", "A"), sized(3, sized(1, "gone:0"))));
  tfg::PruneOptions options = to_outputs({"x"});
  CHECK(tfg::prune(model, options));
  options.keep_saver = true;
  CHECK(testing::held(tfg::prune(model, options).error()).cause() ==
        "the saver names 'gone:0', which is not in the graph");
}

TEST_CASE("a collection of variables that a later one replaces keeps no initializer") {
  const std::string graph = node("v", "Op") + node("v/init", "Op", {"v"});
  const std::string variables = drafts::bytes_collection("variables", {sized(1, "v:0") + sized(2, "v/init")});
  tfg::PruneOptions options = to_outputs({"v"});
  options.keep_saver = true;
  const auto kept = [&](const std::string& collections) {
    return drafts::node_names(tfg::prune(model_from(meta_graph({}, graph, collections)), options));
  };
  CHECK(kept(variables) == Strings{"v", "v/init"});
  CHECK(kept(variables + drafts::bytes_collection("variables", {})) == Strings{"v"});
}

TEST_CASE("pruning twice equals pruning once, and pruning to every node changes none") {
  Random random(6);
  for (const tfg::Model& model : drafts::odd_models()) {
    CAPTURE(model.path());
    Strings all;
    for (const tfg::Node& node : model.graph().nodes()) all.emplace_back(node.name());
    CHECK(drafts::node_names(tfg::prune(model, to_outputs(all))) == all);
    for (int round = 0; round < 4; ++round) {
      tfg::PruneOptions options = to_outputs({all[random.below(all.size())]});
      if (round < 2 && model.signature_named("serving_default")) options = to_signature("serving_default");
      options.keep_saver = round % 2 == 0;
      const tfg::Draft once = must(tfg::prune(model, options));
      CHECK(drafts::bytes_of(tfg::prune(once, options)) == must(once.to_bytes()));
      CHECK(once.skeleton().graph().nodes_with_unresolved_inputs().empty());
    }
  }
}

TEST_CASE("debug information and a session bundle's manifest follow the nodes") {
  const auto file = [](const std::string& p, bool has_all) {
    const auto binding = [&](unsigned field, const char* name) { return sized(field, sized(1, p + name)); };
    const auto packed = [](const std::string& type, const std::string& value) {
      return sized(1, sized(1, "x/tensorflow.serving." + type) + sized(2, value));
    };
    const auto only_all = [&](const std::string& fields) { return has_all ? fields : ""; };
    const std::string traces = sized(5, entry(2, p + "a@", "") + only_all(entry(2, p + "b", "") + entry(2, "n@f", "")));
    const std::string signatures = sized(1, sized(1, binding(1, "a:0") + binding(2, "a:0"))) +
                                   only_all(entry(2, "s", sized(2, binding(1, "a:0") + binding(3, "b:0"))));
    return meta_graph({}, node(p + "a", "Op") + only_all(node(p + "b", "Op")) + traces,
                      entry(4, "serving_signatures", sized(5, packed("Signatures", signatures))) +
                          only_all(entry(4, "serving_assets", sized(5, packed("AssetFile", binding(1, "b:0"))))));
  };
  const tfg::Model model = model_from(file("", true) + entry(4, "serving_graph", sized(5, "")));
  CHECK(drafts::bytes_of(tfg::scope(model, "s")) == file("s/", true));
  CHECK(drafts::bytes_of(tfg::prune(model, to_outputs({"a"}))) == file("", false));
}

TEST_CASE("devices and default attrs go on request, in functions too") {
  const auto file = [](const std::string& device, const std::string& defaults) {
    const std::string fields = device + attr("transpose_b", number(5, 1)) + defaults;
    return node("y", "MatMul", {}, fields) + node("c", "Custom", {}, attr("transpose_a", number(5, 0))) +
           function("f", {}, {}, function_node("n", "MatMul", {}, fields));
  };
  const std::string device = sized(4, "/gpu:3"), defaults = attr("transpose_a", number(5, 0));
  CHECK(drafts::bytes_of(tfg::clear_devices(model_from(file(device, defaults)))) == file("", defaults));
  CHECK(drafts::bytes_of(tfg::strip_default_attrs(model_from(file(device, defaults)))) == file(device, ""));
}

TEST_CASE("a long chain is pruned without recursion") {
  std::string graph = node("0", "A");
  for (int i = 1; i < 30000; ++i) graph += node(std::to_string(i), "A", {std::to_string(i - 1)});
  CHECK(testing::held(must(tfg::prune(model_from(graph), to_outputs({"29990"}))).skeleton()).graph().node_count() ==
        29991);
}

TEST_CASE("annotate replaces stale shapes, and leaves what it cannot know") {
  const auto shapes = [](const std::string& list) { return attr("_output_shapes", sized(1, list)); };
  const std::string stale = shapes(sized(7, shape({})));
  const std::string input = type_attr("dtype", 1) + shape_attr("shape", {2, -1});
  const std::string unpack = type_attr("T", 1) + int_attr("num", 2);
  const tfg::Model model = model_from(node("x", "Placeholder", {}, input) + node("u", "Unpack", {"x"}, unpack) +
                                      node("n", "NoOp", {}, stale) + node("c", "Custom", {}, stale));
  const std::string right = node("x", "Placeholder", {}, input + shapes(sized(7, shape({2, -1})))) +
                            node("u", "Unpack", {"x"}, unpack + shapes(sized(7, shape({-1})) + sized(7, shape({-1})))) +
                            node("n", "NoOp") + node("c", "Custom", {}, stale);
  CHECK(drafts::bytes_of(tfg::annotate(model)) == right);
  CHECK(drafts::bytes_of(tfg::annotate(model_from(right))) == right);
}

TEST_CASE("rewrites compose without holding weights") {
  const tfg::Model model =
      model_from(meta_graph({}, drafts::large_constant("a", 'a') + drafts::large_constant("b", 'b')));
  const tfg::Draft scoped = must(tfg::scope(must(tfg::prune(model, to_outputs({"b"}))), "s"));
  const tfg::Draft annotated = must(tfg::annotate(must(tfg::graph_only(scoped))));
  CHECK(annotated.skeleton().view().bytes().size() < 200);
  const std::string value = attr("value", sized(8, tensor(4, {100000}, sized(4, std::string(100000, 'b')))));
  CHECK(must(annotated.to_bytes()) ==
        node("s/b", "Const", {},
             type_attr("dtype", 4) + value + attr("_output_shapes", sized(1, sized(7, shape({100000}))))));
}

TEST_CASE("keep_collections drops the others") {
  const std::string kept = node_collection("train_op", {"a"});
  const tfg::Model model = model_from(meta_graph({}, node("a", "A"), node_collection("losses", {"a"}) + kept));
  CHECK(drafts::bytes_of(tfg::keep_collections(model, {"train_op", "absent"})) == meta_graph({}, node("a", "A"), kept));
}

TEST_CASE("an initializer stays if a step that it waits for sets up what is kept") {
  const std::string real = type_attr("T", 1);
  std::string graph = constant("one", 1, {}, "");
  for (const char* name : {"a", "b", "c"}) graph += node(name, "VariableV2", {}, type_attr("dtype", 1));
  graph += node("set_a", "Assign", {"a", "one"}, real) + node("set_b", "Assign", {"b", "one", "^set_a"}, real) +
           node("set_c", "Assign", {"c", "one"}, real) + node("main", "NoOp", {"^set_b", "^set_c"});
  const tfg::Model model = model_from(meta_graph({}, graph, node_collection("legacy_init_op", {"main"})));
  const tfg::Model pruned = drafts::reload(must(tfg::prune(model, to_outputs({"a"}))));
  CHECK(collect<std::string>(must(pruned.node_named("main")).view().inputs()) == Strings{"^set_b"});
  CHECK(pruned.graph().find("set_a"));
}

}  // namespace prune_test
