#include "tfgraph_lite/analyze/audit.hpp"

#include "support/proto.hpp"
#include "support/testing.hpp"

// The models here are harmless, and are only ever inspected.
namespace audit_test {

using namespace testing;
using proto::entry;
using proto::func_attr;
using proto::function_node;
using proto::node;
using proto::sized;
using proto::string_attr;

std::string text(const std::string& name, const std::string& value) {
  return proto::constant(name, 7, {}, sized(8, value));
}
std::string signature(const std::string& key, const std::string& output) {
  return entry(5, key, entry(2, "out", sized(1, output)));
}
std::string asset(const std::string& tensor, const std::string& file) {
  return sized(6, sized(1, sized(1, tensor)) + sized(2, file));
}

std::string outcome(const tfg::Model& model) {
  const tfg::Audit report = must(tfg::audit(model));
  std::string line(verdict_name(report.verdict));
  for (const tfg::Finding& finding : report.findings) {
    line += " | " + std::string(capability_name(finding.capability)) + " " + finding.function + ":" + finding.node +
            " " + finding.argument;
  }
  for (const tfg::Finding& finding : report.dormant) line += " | dormant " + finding.node;
  return line;
}
std::string outcome(const std::string& bytes) { return outcome(model_from(bytes)); }

std::string saved_outcome(const std::string& graph, const std::string& rest) {
  return outcome(proto::saved_model({proto::meta_graph({"serve"}, graph, rest)}));
}
bool is_reported(const std::string& line) { return line.rfind("findings", 0) == 0; }
std::string saver(const std::string& filename, const std::string& save, const std::string& restore) {
  return sized(3, sized(1, filename) + sized(2, save) + sized(3, restore));
}
std::string init_op(const std::string& name) { return signature("__saved_model_init_op", name); }
std::string variable(const std::string& name, const std::string& shared_name, const std::string& value) {
  return node(name, "VarHandleOp", {}, string_attr("shared_name", shared_name)) +
         node(name + "/set", "AssignVariableOp", {name, value}) + node(name + "/get", "ReadVariableOp", {name});
}

TEST_CASE("ordinary exports give nothing") {
  for (const char* name : {"embedding", "sharded_and_sliced", "hash_table", "partitioned_variable"}) {
    CHECK(outcome(must(tfg::load(data_path(std::string("odd/saved_model/") + name)))).rfind("nothing_found", 0) == 0);
  }
}

TEST_CASE("a read inside a branch inside a loop is found, with its path, in any meta graph") {
  const std::string graph =
      text("path", "notes.txt") + node("loop", "While", {"path"}, func_attr("body", "body")) +
      proto::function("body", {"p"}, {}, function_node("if", "If", {"p", "p"}, func_attr("then_branch", "branch"))) +
      proto::function("branch", {"q"}, {}, function_node("read", "ReadFile", {"q"}));
  const std::string expected = "findings | read_files branch:read notes.txt";
  CHECK(outcome(graph) == expected);
  CHECK(outcome(proto::saved_model(
            {proto::meta_graph({"serve"}, node("x", "NoOp")), proto::meta_graph({"other"}, graph)})) == expected);
  CHECK(outcome(node("decoy", "NoOp") + sized(2, proto::meta_graph({}, graph))) ==
        expected);  // Two containers at once.
  const std::string disguised = sized(1, sized(1, "r") + proto::number(3, 0) + sized(2, "ReadFile"));
  CHECK(outcome(node("decoy", "NoOp") + sized(2, sized(2, disguised))) == "findings | read_files :r ");
}

TEST_CASE("each capability, and ops that have one only with some arguments") {
  const auto urls = [](const std::string& url) { return proto::attr("debug_urls", sized(1, sized(2, url))); };
  CHECK(outcome(node("n", "EagerPyFunc", {}, string_attr("token", "t"))) == "findings | python :n t");
  CHECK(outcome(node("n", "Abort")) == "findings | end_process :n ");
  CHECK(outcome(node("n", "MatchingFiles")) == "findings | read_files :n ");
  CHECK(outcome(node("n", "PrintV2")) == "nothing_found");
  CHECK(outcome(node("n", "PrintV2", {}, string_attr("output_stream", "file://log"))) ==
        "findings | write_files :n file://log");
  CHECK(outcome(node("n", "DebugIdentity")) == "nothing_found");
  CHECK(outcome(node("n", "DebugIdentity", {}, urls("grpc://localhost"))) == "findings | network :n grpc://localhost");
  CHECK(outcome(node("n", "DebugIdentity", {}, urls("FILE://log"))) == "findings | write_files :n FILE://log");
  CHECK(outcome(node("n", "PartitionedCall", {}, func_attr("f", "NoSuchOp"))) == "inconclusive");
  CHECK(outcome(text("f", "") + node("n", "CacheDataset", {"f", "f"})) == "nothing_found");
  CHECK(outcome(node("n", "XlaCallModule")) == "inconclusive | embedded_program :n ");
  CHECK(outcome(node("n", "NoSuchOp")) == "inconclusive");
  CHECK(outcome(sized(1, sized(2, sized(1, sized(1, "Described")))) + sized(2, node("n", "Described"))) ==
        "inconclusive");
}

TEST_CASE("a saver is excused by its structure, never by its names") {
  const auto with_saver = [](const std::string& nodes, const std::string& path, const std::string& output = "x") {
    const std::string graph = node("x", "Placeholder") + text("file", "model") + nodes +
                              node("save/SaveV2", "SaveV2", {path}) +
                              node("saved", "Identity", {"file", "^save/SaveV2"}) + node("read", "RestoreV2", {"file"});
    const std::string names = saver("file:0", "saved:0", has(nodes, "sneak") ? "sneak" : "read");
    return outcome(proto::meta_graph({}, graph, names + signature("go", output)));
  };
  const auto joined = [](const std::string& suffix) {
    return text("suffix", suffix) + node("join", "StringJoin", {"file", "suffix"});
  };
  CHECK(with_saver("", "file") == "nothing_found");
  CHECK(with_saver(joined("_temp/part"), "join") == "nothing_found");
  CHECK(with_saver(joined("/../../elsewhere"), "join") == "findings | write_files :save/SaveV2 ");
  CHECK(with_saver(text("save/Const", "elsewhere"), "save/Const") == "findings | write_files :save/SaveV2 elsewhere");
  const std::string sides = text("a", ".part") + text("b", "_temp/part") + node("suffix", "Merge", {"a", "b"});
  CHECK(with_saver(sides + node("join", "StringJoin", {"file", "suffix"}), "join") == "nothing_found");
  CHECK(with_saver("", "file", "saved:0") == "findings | write_files :save/SaveV2 ");
  CHECK(with_saver(node("sneak", "NoOp", {"^saved", "^read"}), "file") == "findings | write_files :save/SaveV2 ");
  CHECK(with_saver(node("second", "SaveV2", {"x"}), "file") == "findings | write_files :second ");
}

TEST_CASE("a save is dormant only while nothing can run it") {
  const std::string library = proto::function("f", {"p"}, {}, function_node("save", "SaveV2", {"p"}));
  const std::string graph = node("x", "Placeholder") + library;
  CHECK(outcome(proto::meta_graph({}, graph, signature("go", "x"))) == "nothing_found | dormant save");
  CHECK(outcome(proto::meta_graph({}, graph, sized(7, entry(2, "f", "")))) == "findings | write_files f:save ");
  CHECK(outcome(node("s", "SaveV2") + node("x", "Placeholder") + node("y", "Neg", {"x", "^s"})) ==
        "findings | write_files :s ");
}

TEST_CASE("a spare saver is dormant only if it is a plain one") {
  const auto spare = [](const std::string& path) {
    return text("file", path) + node("s", "SaveV2", {"file"}) +
           node("saved", "Identity", {"file", "^s"}, proto::attr("T", proto::number(6, 7)));
  };
  CHECK(outcome(spare("other")) == "nothing_found | dormant s");
  CHECK(saved_outcome(spare("model"), "") == "nothing_found | dormant s");
  CHECK(is_reported(saved_outcome(spare("other"), "")));
  CHECK(is_reported(saved_outcome(spare("model") + node("v", "VariableV2", {"^s"}), "")));
  CHECK(is_reported(saved_outcome(spare("model"), entry(4, "any", sized(2, sized(1, sized(7, "saved:+0")))))));
}

TEST_CASE("a variable may start from another checkpoint, unless loading runs its initializer") {
  const std::string graph = text("file", "../other") + node("r", "RestoreV2", {"file"}) + node("v", "VariableV2") +
                            node("init", "Assign", {"v", "r"});
  const auto in_collection = [&](const std::string& key, const std::string& name) {
    return saved_outcome(graph, entry(4, key, sized(2, sized(1, sized(1, name) + sized(2, "init")))));
  };
  CHECK(in_collection("variables", "v:0") == "nothing_found | dormant r");
  CHECK(in_collection("variables", "init:0") == "findings | read_files :r ../other");
  CHECK(in_collection("local_variables", "v:0") == "findings | read_files :r ../other");
}

std::string doubts(const tfg::Model& model) {
  const tfg::Audit report = must(tfg::audit(model));
  std::string all;
  for (const tfg::Doubt& doubt : report.doubts) all += doubt.place + ": " + doubt.reason + ";";
  CHECK((all.empty() || report.verdict != tfg::Verdict::nothing_found));
  return all;
}
std::string doubts(const std::string& bytes) { return doubts(model_from(bytes)); }
std::string saved_with(const std::string& rest) {
  return proto::saved_model({proto::meta_graph({"serve"}, node("x", "NoOp"), rest)});
}

TEST_CASE("what loaders may read differently is a doubt") {
  const std::string attr = string_attr("k", "v"), plain = node("n", "NoOp");
  CHECK(doubts(node("n", "NoOp", {}, attr)).empty());
  CHECK(doubts(node("n", "NoOp", {}, attr + attr)) == "node[n].attr: a map has the key 'k' twice;");
  CHECK(doubts(node("n", "NoOp", {}, sized(2, "NoOp"))) == "node[n].op: a singular field is given twice;");
  CHECK(doubts(node("n", "NoOp", {}, sized(5, sized(1, "k") + proto::number(3, 1)))) ==
        "node[n].attr[k]: a map entry has an unknown field;");
  CHECK(doubts(plain + plain) == "node n: another node has its name;");
  CHECK(has(doubts(node("n", "NoOp", {"^gone"})), "names no node"));
  CHECK(has(doubts(plain + proto::function("Identity", {}, {}, "")), "function Identity: "));
  CHECK(has(doubts(plain + sized(2, proto::meta_graph({}, plain))), "it is also a valid"));
  CHECK(has(doubts(saved_with(init_op("x:+0"))), "'x:+0' names no node"));
  CHECK(has(doubts(node("n", "InplaceUpdate", {}, proto::attr("T", proto::number(6, 7)))), "in place"));
  CHECK(has(doubts(R"(node { name: "\u006e" op: "NoOp" })"), "line 1 has the escape \\u"));
}

TEST_CASE("a SavedModel's file name picks its parser") {
  const TempFolder folder;
  folder.write("saved_model.pbtxt", saved_with(""));
  CHECK(has(std::string(testing::held(tfg::load(folder.path()).error()).cause()), "as text"));
}

TEST_CASE("an object may have only the children that TensorFlow gives its kind") {
  const auto with_child = [](unsigned kind, const std::string& name) {
    return doubts(saved_with(sized(7, sized(1, sized(1, sized(2, name)) + sized(kind, "")))));
  };
  CHECK(with_child(8, "capture_0").empty());
  CHECK(with_child(4, "_private").empty());
  CHECK(with_child(8, "_captured_inputs") == "object 0: no exporter writes the child '_captured_inputs';");
  CHECK(has(with_child(5, "_path"), "object 0"));
  CHECK(has(with_child(4, "__dict__"), "object 0"));
}

TEST_CASE("Keras metadata that is absent, damaged or names an op is a doubt") {
  const std::string keras = saved_with(sized(7, sized(1, sized(4, sized(1, "_tf_keras_layer")))));
  CHECK(doubts(keras) == "keras_metadata.pb: the model was read without its folder;");
  const auto with = [&](const std::string& json, std::size_t cut = 0) {
    const TempFolder folder;
    const std::string metadata = sized(1, sized(5, json));
    folder.write("saved_model.pb", keras);
    folder.write("keras_metadata.pb", metadata.substr(0, metadata.size() - cut));
    return doubts(must(tfg::load(folder.path())));
  };
  const auto calling = [](const std::string& name) {
    return R"({"class_name": "TFOpLambda", "config": {"function": ")" + name + R"("}})";
  };
  CHECK(with(calling("math.reduce_mean")).empty());
  CHECK(with(calling("concat")).empty());
  for (const char* name : {"raw_ops.WriteFile", "io.read_file", "print"}) CHECK(has(with(calling(name)), name));
  CHECK(has(with(R"({"class_name": "TensorFlowOpLayer", "config": {"node_def": {"op": "ReadFile"}}})"), "ReadFile"));
  CHECK(has(with(calling("random.fixed_unigram_candidate_sampler")), "fixed_unigram"));
  CHECK(with(calling("realdiv")).empty());
  const auto looking_up = [&](const std::string& words) {
    return with(R"({"layers": [{"config": {"vocabulary": )" + words + R"(, "name": "a"}}, )" + calling("cast") + "]}");
  };
  CHECK(has(looking_up(R"("/data/words.txt")"), "/data/words.txt"));
  CHECK(looking_up("null").empty());
  CHECK(looking_up(R"(["function", "op", "vocabulary", "word"])").empty());
  CHECK(has(with("{}", 1), "damaged"));
  CHECK(has(with(R"({"config": {})"), "damaged"));
}

TEST_CASE("a table may read the model's own assets, and no asset may leave its folder") {
  const std::string graph =
      text("path", "exported/vocab.txt") + node("init", "InitializeTableFromTextFileV2", {"path", "path"});
  const auto with = [&](const std::string& rest) { return saved_outcome(graph, init_op("init") + rest); };
  CHECK(with(asset("path:0", "vocab.txt")) == "nothing_found");
  CHECK(with("") == "findings | read_files :init exported/vocab.txt");
  for (const std::string file : {"../vocab.txt", "/vocab.txt", "a\\..\\..\\b", "gs://b/vocab.txt"}) {
    CHECK(has(with(asset("path:0", file)), "read_files :path:0 " + file));
  }
}

TEST_CASE("a saver's path is only the very tensor that its caller feeds") {
  const std::string file = text("file", "elsewhere");
  const std::string rest = saver("file:0", "save", "");
  CHECK(saved_outcome(file + node("save", "SaveV2", {"file"}), rest) == "nothing_found");
  CHECK(is_reported(saved_outcome(file + node("save", "SaveV2", {"file"}), saver("file:1", "save", ""))));
  CHECK(is_reported(
      saved_outcome(file + variable("v", "v", "file") + node("save", "SaveV2", {"v/get"}), rest + init_op("v/set"))));

  const std::string copied = file + node("copy", "Identity", {"file"}) + node("save", "SaveV2", {"copy"});
  CHECK(saved_outcome(copied, rest) == "nothing_found");
  CHECK(saved_outcome(copied + proto::function("Identity", {"p"}, {}, ""), rest) == "inconclusive");
}

TEST_CASE("a path is followed into a function only where the call shows what it passes") {
  const auto with = [](const std::string& attrs, const std::string& library) {
    return saved_outcome(text("file", "model") + text("other", "elsewhere") +
                             node("call", "PartitionedCall", {"file", "file", "other"}, attrs) + library,
                         saver("file:0", "call", ""));
  };
  const std::string save = function_node("save", "SaveV2", {"q"});
  const std::string plain = proto::function("f", {"p", "q"}, {}, save);
  CHECK(with(func_attr("f", "f"), plain) == "nothing_found");

  const std::string handed_on = proto::attr("f", sized(10, sized(1, "g") + entry(2, "f", sized(10, sized(1, "f")))));
  CHECK(is_reported(with(handed_on, plain + proto::function("g", {}, {}, ""))));

  const std::string list_first = sized(1, "f") + sized(2, sized(1, "p") + sized(5, "N")) + sized(2, sized(1, "q"));
  CHECK(is_reported(with(func_attr("f", "f"), sized(2, sized(1, sized(1, list_first) + save)))));

  const auto joining = [&](const std::string& separator) {
    const std::string value = proto::attr("value", sized(8, proto::tensor(7, {}, sized(8, "part"))));
    return with(func_attr("f", "f"),
                proto::function("f", {"p"}, {},
                                function_node("c", "Const", {}, value) +
                                    function_node("join", "StringJoin", {"p", "c:output:0"},
                                                  proto::attr("separator", separator) + proto::int_attr("N", 2)) +
                                    function_node("save", "SaveV2", {"join:output:0"})));
  };
  CHECK(joining(sized(2, "")) == "nothing_found");
  CHECK(is_reported(joining(sized(9, "from_the_caller"))));
}

TEST_CASE("a constant that a signature feeds is no constant") {
  const std::string graph = text("file", "") + node("cache", "CacheDataset", {"file", "file"});
  CHECK(saved_outcome(graph, "") == "nothing_found");
  CHECK(is_reported(saved_outcome(graph, entry(5, "go", entry(1, "in", sized(1, "file:0"))))));
}

TEST_CASE("no name, and no gap in the object graph, makes a save dormant") {
  const std::string graph = node("s", "SaveV2") + node("x", "Placeholder");
  CHECK(is_reported(outcome(graph + node("while_done", "Neg", {"x", "^s"}))));
  const std::string library = proto::function("f", {"p"}, {}, function_node("save", "SaveV2", {"p"}));
  for (const unsigned kind : {6U, 8U}) {  // A function, and a bare concrete one.
    CHECK(is_reported(saved_outcome(library, sized(7, sized(1, sized(kind, sized(1, "f")))))));
  }
}

TEST_CASE("an asset's tensor is trusted only where the loader feeds it") {
  const std::string path = text("path", "elsewhere");
  const std::string graph = path + node("init", "InitializeTableFromTextFileV2", {"path", "path"});
  const std::string vocab = asset("path:0", "vocab.txt");
  CHECK(is_reported(saved_outcome(graph, init_op("init") + asset("path:1", "vocab.txt"))));
  CHECK(is_reported(saved_outcome(graph, vocab + saver("", "", "init"))));
  CHECK(is_reported(saved_outcome(graph, vocab + signature("__saved_model_train_op", "init"))));
  CHECK(is_reported(outcome(proto::meta_graph({}, graph, init_op("init") + vocab))));

  const std::string any = sized(1, "type.googleapis.com/tensorflow.AssetFileDef") +
                          sized(2, sized(1, sized(1, "path:0")) + sized(2, "vocab.txt"));
  const std::string collected = init_op("init") + entry(4, "saved_model_assets", sized(5, sized(1, any)));
  CHECK(saved_outcome(graph, collected) == "nothing_found");
  CHECK(is_reported(saved_outcome(graph, collected + asset("unused:0", "other.txt"))));

  const std::string calls = path + node("init", "f", {"path"});
  const std::string read = function_node("read", "InitializeTableFromTextFileV2", {"p", "p"});
  CHECK(saved_outcome(calls + proto::function("f", {"p"}, {}, read), init_op("init") + vocab) == "nothing_found");
  CHECK(is_reported(saved_outcome(calls + proto::function("f", {"p"}, {}, read + string_attr("api_implements", "x")),
                                  init_op("init") + vocab)));
}

TEST_CASE("a variable holds an asset's path only if nothing else can set it") {
  const auto with = [](const std::string& shared_name, const std::string& nodes, const std::string& rest = {}) {
    return saved_outcome(text("path", "elsewhere") + variable("v", shared_name, "path") + nodes +
                             node("init", "InitializeTableFromTextFileV2", {"path", "v/get"}),
                         init_op("init") + asset("path:0", "vocab.txt") + rest);
  };
  CHECK(with("v", "") == "nothing_found");
  CHECK(is_reported(with("v", "", saver("", "", "v/set"))));
  CHECK(is_reported(with("v", variable("w", "v", "other"))));
  CHECK(is_reported(with("", variable("w", "", "other"))));
  CHECK(is_reported(with("w", variable("w", "", "other"))));
  CHECK(is_reported(with("v", "", entry(4, "variables", sized(2, sized(1, sized(1, "v:0")))))));
  CHECK(is_reported(with("v", node("w", "_VarHandlesOp"))));
  CHECK(is_reported(with("v", proto::constant("w", 20, {}, ""))));
}

TEST_CASE("Keras Lambda layers are found in the metadata, however they are spelled") {
  const TempFolder folder;
  const std::string layer =
      R"({"class_name": "Lambda", "config": {"name": "double", "function": {"class_name": "__lambda__"}}})";
  const std::string objects = sized(7, sized(1, sized(4, sized(3, layer))));
  folder.write("saved_model.pb", proto::saved_model({proto::meta_graph({"serve"}, node("x", "NoOp"), objects)}));
  folder.write("keras_metadata.pb", sized(1, sized(5, R"({"class_name":"\u004cambda","config":{"name":"hidden"}})")) +
                                        sized(1, sized(5, R"({"class_name": "Dense", "config": {"name": "Lambda"}})")));
  CHECK(outcome(must(tfg::load(folder.path()))) == "findings | python :double  | python :hidden ");
}

TEST_CASE("no op of the registry takes a path or an address without being reported") {
  const Strings words = {"file", "path", "dir", "address", "_url", "_uri"};
  for (const std::string_view name : tfg::builtin_op_names()) {
    const tfg::OpDef& op = *tfg::builtin_op(name);
    std::string suspects;
    std::string attrs;
    for (const tfg::ArgumentDef& input : op.inputs)
      suspects += input.dtype == tfg::DType::string ? input.name + " " : "";
    for (const tfg::AttrDef& attr : op.attrs) {
      if (!has(attr.type, "string") || attr.name == "direction") continue;
      suspects += attr.name + " ";
      attrs += string_attr(attr.name, "file://x");
    }
    if (std::none_of(words.begin(), words.end(), [&](const std::string& word) { return has(suspects, word); }))
      continue;
    CAPTURE(op.name);
    CHECK(outcome(node("n", op.name, {}, attrs)) != "nothing_found");
  }
}

TEST_CASE("every family of collectives uses the network") {
  for (const char* op : {"NcclAllReduce", "_NcclReduceSend", "CollectivePermute", "DTensorAllGather", "XlaAllReduce"}) {
    const tfg::Audit report = must(tfg::audit(model_from(proto::node("n", op))));
    CHECK((report.findings.size() == 1 && report.findings[0].capability == tfg::Capability::network));
  }
}

}  // namespace audit_test
