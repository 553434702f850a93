#include "tfgraph_lite/analyze/diff.hpp"

#include "support/bundle.hpp"
#include "support/proto.hpp"
#include "support/testing.hpp"
#include "tfgraph_lite/analyze/attr_json.hpp"
#include "tfgraph_lite/io/load.hpp"

namespace diff_test {

using namespace testing;
using proto::sized;

Strings found(const std::string& first, const std::string& second) {
  Strings lines;
  for (const tfg::Difference& one : must(tfg::diff(model_from(first), model_from(second)))) {
    const std::string kind(difference_kind_name(one.kind));
    if (kind.rfind("output", 0) != 0) lines.push_back(kind + " " + one.name);  // These follow from the others.
  }
  return lines;
}

struct Part {
  std::string name, op;
  std::vector<std::size_t> inputs;
  std::vector<float> values;  // Of a constant.
  bool flag = false;
};
using Parts = std::vector<Part>;

Parts random_graph(Random& random) {
  Parts parts;
  for (std::size_t id = 0, count = 6 + random.below(20); id < count; ++id) {
    Part part{"n" + std::to_string(id), "Const", {}, {static_cast<float>(id), 1, 1, 1}};
    if (id > 1 && random.below(4) != 0) part = {part.name, "MatMul", {random.below(id), random.below(id)}, {}};
    part.flag = random.below(2) == 0;
    parts.push_back(part);
  }
  return parts;
}

/// Picks at random among the ways to write the same graph.
std::string encode(const Parts& parts, Random& random, const std::string& scope = {}) {
  Strings nodes;
  for (const Part& part : parts) {
    const bool is_short = random.below(2) == 0;
    Strings inputs;
    for (const std::size_t input : part.inputs) inputs.push_back(scope + parts[input].name + (is_short ? "" : ":0"));
    std::vector<float> values = part.values;
    while (is_short && values.size() > 1 && values.back() == values[values.size() - 2]) values.pop_back();
    const std::string flag = is_short && !part.flag ? "" : proto::attr("transpose_a", proto::number(5, part.flag));
    const std::string dtype = proto::type_attr("T", 1);
    nodes.push_back(part.op == "Const"
                        ? proto::constant(scope + part.name, 1, {2, 2}, sized(is_short ? 5 : 4, proto::floats(values)))
                        : proto::node(scope + part.name, part.op, inputs, is_short ? flag + dtype : dtype + flag));
    std::swap(nodes.back(), nodes[random.below(nodes.size())]);
  }
  std::string graph;
  for (const std::string& node : nodes) graph += node;
  return graph;
}

TEST_CASE("each single edit is found, and nothing else, however the graphs are encoded") {
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Parts parts = random_graph(random);
    const std::string graph = encode(parts, random);
    CHECK(found(graph, encode(parts, random)).empty());
    CHECK(found(graph, encode(parts, random, "new/")) == Strings{"scope_renamed "});

    Parts edited = parts;
    const std::size_t id = random.below(parts.size());
    Part& part = edited[id];
    std::string expected = " " + part.name;
    if (seed % 6 == 0) {
      part.name = "other";
      expected.insert(0, "node_renamed");
    } else if (seed % 6 == 1) {
      edited.push_back({"other", "MatMul", {id, 0}, {}});
      expected = "node_added other";
      CHECK(found(encode(edited, random), graph) == Strings{"node_removed other"});
    } else if (part.op == "Const") {
      part.values[random.below(4)] += 0.5F;
      expected.insert(0, "weight_changed");
    } else if (seed % 6 == 2) {
      part.op = "SparseMatMul";
      expected.insert(0, "op_changed");
    } else if (seed % 6 == 3) {
      part.flag = !part.flag;
      expected.insert(0, "attr_changed");
    } else {
      part.inputs[seed % 2] = (part.inputs[seed % 2] + 1) % id;
      expected.insert(0, "node_rewired");
    }
    CHECK(found(graph, encode(edited, random)) == Strings{expected});
  }
}

TEST_CASE("a weight's change is measured, without expanding what repeats") {
  const auto weight = [](const std::vector<float>& values) {
    return model_from(proto::constant("w", 1, {1 << 20, 1 << 20}, sized(5, proto::floats(values))));
  };
  const std::vector<tfg::Difference> all = must(tfg::diff(weight({8, 1, 2}), weight({5, 2})));
  REQUIRE(all.size() == 1);
  const tfg::ValueChange change = all[0].values.value_or(tfg::ValueChange());
  CHECK(change.changed == 2);
  CHECK(change.max_absolute == 3);
  CHECK(change.max_relative == 0.5);
}

TEST_CASE("variables are paired by key, however they are sliced, and Keras's set of them by value") {
  const auto checkpoint = [](const std::vector<std::vector<float>>& values, bool is_sliced) {
    const char* keys[] = {"w", "_all_variables/0", "_all_variables/1", "extra"};
    bundle::Writer writer;
    for (std::size_t i = 0; i < values.size(); ++i) {
      writer.rows[keys[i]] = proto::tensor(1, {2}, is_sliced ? "" : writer.store(proto::floats(values[i])));
      for (std::size_t at = 0; is_sliced && at < 2; ++at) {
        writer.add_slice(keys[i], 1, {static_cast<std::int64_t>(at)}, {1},
                         writer.store(proto::floats({values[i][at]})));
      }
    }
    return must(tfg::checkpoint_from_bytes(bundle::index(writer.rows), {tfg::SharedBytes(std::move(writer.shard))}));
  };
  const tfg::Checkpoint first = checkpoint({{1, 4}, {2, 2}, {3, 3}}, true);
  CHECK(must(tfg::diff(first, checkpoint({{1, 4}, {3, 3}, {2, 2}}, false))).empty());
  const std::vector<tfg::Difference> all = must(tfg::diff(first, checkpoint({{1, 3}, {2, 2}, {3, 3}, {0, 0}}, false)));
  REQUIRE(all.size() == 2);
  CHECK((all[0].kind == tfg::DifferenceKind::weight_added && all[0].name == "extra" && all[1].name == "w"));
  CHECK(all[1].values.value_or(tfg::ValueChange()).max_relative == 0.25);
}

TEST_CASE("functions are paired by their calls and contents, whatever their numbers") {
  const auto function = [](const std::string& name, const std::string& argument, const std::string& op) {
    const std::string body = proto::function_node("n", op, {argument}, proto::type_attr("T", 1));
    return proto::function(name, {argument}, {"r"}, body + proto::returns("r", "n:y:0"));
  };
  const auto call = [](const std::string& name) {
    return proto::placeholder("x", {1}) + proto::node("y", name, {"x"});
  };
  const std::string first = call("f_1") + function("f_1", "a", "Neg") + function("f_2", "a", "Abs");
  CHECK(found(first, call("f_9") + function("f_8", "b", "Abs") + function("f_9", "b", "Neg")).empty());
  CHECK(found(first, call("f_9") + function("f_8", "b", "Tan") + function("f_9", "b", "Neg")) ==
        Strings{"op_changed n"});
  CHECK(found(first, call("g") + function("g", "a", "Neg")) == Strings{"function_renamed f_1", "function_removed f_2"});
}

/// A SavedModel in text, with each part that a meta graph can have.
const std::string kSavedModel = R"(meta_graphs {
  meta_info_def { tags: ["serve", "gpu"] meta_graph_version: "v1" tensorflow_version: "2.18.0"
    any_info { type_url: "t/own" value: "note" } function_aliases { key: "f_1" value: "alias" }
    stripped_op_list { op { name: "Own" summary: "Old" attr { name: "k" type: "int" default_value { i: 1 } } } } }
  graph_def {
    node { name: "x" op: "Placeholder" attr { key: "shape" value { shape {} } } }
    node { name: "y" op: "Neg" input: "x" } node { name: "init" op: "NoOp" } node { name: "other" op: "NoOp" }
    node { name: "t1" op: "HashTableV2" attr { key: "shared_name" value { s: "table_11" } } }
    node { name: "t2" op: "HashTableV2" attr { key: "shared_name" value { s: "table_12" } } }
    library {
      function { signature { name: "f_1" input_arg { name: "a" type: 1 } is_stateful: true }
                 arg_attr { key: 0 value { attr { key: "_user_specified_name" value { s: "77" } } attr { key: "_own" value { i: 5 } } } } }
      function { signature { name: "g" } } function { signature { name: "h" input_arg { name: "a" type: 3 } } }
      gradient { function_name: "f_1" gradient_func: "g" } }
    versions { producer: 1205 min_consumer: 12 } }
  saver_def { restore_op_name: "init" max_to_keep: 5 }
  collection_def { key: "legacy_init_op" value { node_list { value: "init" } } }
  collection_def { key: "rates" value { float_list { value: [0.5, 2] } } }
  collection_def { key: "variables" value { bytes_list { value: "\n\003y:0" } } }
  signature_def { key: "s" value { inputs { key: "x" value { name: "x:0" } } method_name: "predict"
    outputs { key: "y" value { composite_tensor { type_spec { type_spec_class: 3 } components { name: "y:0" } } } }
    defaults { key: "x" value { dtype: 1 float_val: 4 } } } }
  asset_file_def { tensor_info { name: "x" } filename: "a.txt" } asset_file_def { tensor_info { name: "y" } filename: "b.txt" }
  object_graph_def {
    nodes { children { node_id: 1 local_name: "v" } children { node_id: 2 local_name: "w" }
            children { node_id: 3 local_name: "call" } children { node_id: 4 local_name: "words" } }
    nodes { variable { name: "v" trainable: true } } nodes { variable { name: "w" } }
    nodes { function { concrete_functions: "f_1" } } nodes { asset { asset_file_def_index: 1 } }
    concrete_functions { key: "f_1" value { bound_inputs: [1, 2] output_signature { string_value: "out" } } } } }
  meta_graphs { meta_info_def { tags: "train" } graph_def { node { name: "step" op: "NoOp" } } })";

using Edits = std::vector<std::pair<std::string, std::string>>;

std::string edited(const Edits& edits) {
  std::string text = kSavedModel;
  for (const auto& [from, to] : edits) {
    REQUIRE(has(text, from));
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
      text.replace(at, from.size(), to);
  }
  return text;
}

TEST_CASE("each part of a SavedModel counts") {
  const char* const cases[][3] = {
      {R"("gpu")", R"("tpu")", "meta_graph_changed tags"},
      {R"("v1")", R"("v2")", "meta_graph_changed meta_graph_version"},
      {R"("note")", R"("more")", "meta_graph_changed any_info"},
      {R"("alias")", R"("name")", "meta_graph_changed function_aliases"},
      {"default_value { i: 1 }", "default_value { i: 2 }", "meta_graph_changed op Own"},
      {R"(gradient_func: "g")", R"(gradient_func: "h")", "meta_graph_changed gradients"},
      {"producer: 1205", "producer: 21", "meta_graph_changed versions"},
      {"min_consumer: 12", "min_consumer: 3000", "meta_graph_changed versions"},
      {"min_consumer: 12", "bad_consumers: 2129", "meta_graph_changed versions"},
      {R"(restore_op_name: "init")", R"(restore_op_name: "other")", "meta_graph_changed saver"},
      {"max_to_keep: 5", "", "meta_graph_changed saver"},
      {R"(value: "init")", R"(value: "other")", "collection_changed legacy_init_op"},
      {R"(value: "init")", "", "collection_removed legacy_init_op"},
      {"[0.5, 2]", "[2, 0.5]", "collection_changed rates"},
      {R"(\003y:0)", R"(\003x:0)", "collection_changed variables"},
      {R"("predict")", R"("classify")", "signature_changed s"},
      {"float_val: 4", "float_val: 5", "signature_changed s"},
      {"type_spec_class: 3", "type_spec_class: 1", "signature_changed s"},
      {R"(tensor_info { name: "y" })", R"(tensor_info { name: "t1" })", "asset_changed b.txt"},
      {"table_12", "table_11", "attr_changed t2"},
      {"is_stateful: true", "", "function_changed f_1"},
      {"{ i: 5 }", "{ i: 6 }", "function_changed f_1"},
      {"bound_inputs: [1, 2]", "bound_inputs: [2, 1]", "function_changed f_1"},
      {R"("out")", R"("result")", "function_changed f_1"},
      {"trainable: true", "", "object_changed root.v"},
      {"asset_file_def_index: 1", "", "object_changed root.words"},
      {R"(concrete_functions: "f_1")", R"(concrete_functions: "g")", "object_changed root.call"},
      {R"(children { node_id: 2 local_name: "w" })", "", "object_removed root.w"},
      {R"("step" op: "NoOp")", R"("step" op: "Abort")", "op_changed step"},
      {R"(tags: "train")", R"(tags: "eval")", "meta_graph_changed tags"},
      {R"(meta_graphs { meta_info_def { tags: "train" })",
       R"(meta_graphs { meta_info_def { tags: "eval" } graph_def {} } meta_graphs { meta_info_def { tags: "train" })",
       "meta_graph_added eval"},
  };
  for (const auto& each : cases) {
    CAPTURE(std::string(each[0]));
    CHECK(found(kSavedModel, edited({{each[0], each[1]}})) == Strings{each[2]});
    CHECK(found(edited({{each[0], each[1]}}), kSavedModel).size() == 1);
  }
}

TEST_CASE("what an export leaves to chance does not count") {
  CHECK(found(kSavedModel,
              edited({{R"(["serve", "gpu"])", R"(["gpu", "serve", "gpu"])"},
                      {"2.18.0", "2.19.1"},
                      {"producer: 1205 min_consumer: 12", "producer: 2129"},
                      {R"("Old")", R"("New")"},
                      {"f_1", "f_23"},
                      {"table_1", "table_4"},
                      {R"("77")", R"("78")"},
                      {"saver_def {", R"(collection_def { key: "none" value { node_list {} } } saver_def {)"},
                      {R"(1 local_name: "v")", R"(2 local_name: "v")"},
                      {R"(2 local_name: "w")", R"(1 local_name: "w")"},
                      {R"(nodes { variable { name: "v" trainable: true } } nodes { variable { name: "w" } })",
                       R"(nodes { variable { name: "w" } } nodes { variable { name: "v" trainable: true } })"},
                      {"[1, 2]", "[2, 1]"}}))
            .empty());
  const std::size_t second = kSavedModel.rfind("meta_graphs {");
  CHECK(found(kSavedModel, kSavedModel.substr(second) + kSavedModel.substr(0, second)).empty());
}

TEST_CASE("tags that are asked for leave the other meta graphs out") {
  tfg::LoadOptions options;
  options.tags = {"train"};
  CHECK(must(tfg::diff(model_from(kSavedModel, options), model_from(edited({{"predict", "x"}}), options))).empty());
}

TEST_CASE("the files of a SavedModel's folder count, to their last byte") {
  const TempFolder temp;
  const std::string words((1 << 20) + 5, 'a');
  for (const std::string folder : {"a", "b"}) {
    temp.write(folder + "/saved_model.pbtxt", kSavedModel);
    temp.write(folder + "/assets/a.txt", words);
    temp.write(folder + "/fingerprint.pb", folder);
  }
  const auto differences = [&](const tfg::DiffOptions& options = {}) {
    return must(tfg::diff(must(tfg::load(temp / "a")), must(tfg::load(temp / "b")), options));
  };
  CHECK(differences().empty());
  temp.write("b/assets/a.txt", words.substr(1) + "b");
  temp.write("b/assets/b.txt", "");
  const std::vector<tfg::Difference> all = differences();
  REQUIRE(all.size() == 2);
  CHECK(all[0].name + ": " + all[0].message == "assets/a.txt: other content, from byte 1048580");
  CHECK(all[1].kind == tfg::DifferenceKind::asset_added);
  CHECK(differences({true}).empty());
}

TEST_CASE("attrs as JSON") {
  const std::string attrs = proto::string_attr("a", "\"") + proto::shape_attr("b", {-1, 2}) +
                            proto::func_attr("c", "f") +
                            proto::attr("d", sized(1, sized(4, proto::floats({0.1F, 2, 1e38F * 10})))) +
                            proto::attr("e", sized(8, proto::tensor(3, {2}, proto::number(7, -1)))) +
                            proto::attr("f", sized(8, proto::tensor(1, {100}, ""))) + proto::attr("g", "");
  const tfg::Model model = model_from(proto::node("n", "NoOp", {}, attrs));
  Strings values;
  for (const tfg::AttrView& attr : model.graph().find("n").view().attrs()) values.push_back(must(to_json(attr)));
  CHECK(values == Strings{R"("\"")", "[-1, 2]", R"({"function": "f", "attrs": {}})", R"([0.1, 2.0, "inf"])",
                          R"({"dtype": "int32", "shape": [2], "values": [-1, -1]})",
                          R"({"dtype": "float32", "shape": [100]})", "null"});
}

}  // namespace diff_test
