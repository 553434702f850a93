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
  CHECK(outcome(text("f", "") + node("n", "CacheDataset", {"data", "f"})) == "nothing_found");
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
    const std::string saver =
        sized(3, sized(1, "file:0") + sized(2, "saved:0") + sized(3, has(nodes, "sneak") ? "sneak" : "read"));
    return outcome(proto::meta_graph({}, graph, saver + signature("go", output)));
  };
  const auto joined = [](const std::string& suffix) {
    return text("suffix", suffix) + node("join", "StringJoin", {"file", "suffix"});
  };
  CHECK(with_saver("", "file") == "nothing_found");
  CHECK(with_saver(joined("_temp/part"), "join") == "nothing_found");
  CHECK(with_saver(joined("/../../elsewhere"), "join") == "findings | write_files :save/SaveV2 ");
  CHECK(with_saver(text("save/Const", "elsewhere"), "save/Const") == "findings | write_files :save/SaveV2 elsewhere");
  CHECK(with_saver("", "file", "saved:0") == "findings | write_files :save/SaveV2 ");
  CHECK(with_saver(node("sneak", "NoOp", {"^saved", "^read"}), "file") == "findings | write_files :save/SaveV2 ");
  CHECK(with_saver(node("second", "SaveV2", {"x"}), "file") == "nothing_found | dormant second");
}

TEST_CASE("a save is dormant only while nothing can run it") {
  const std::string library = proto::function("f", {"p"}, {}, function_node("save", "SaveV2", {"p"}));
  const std::string graph = node("x", "Placeholder") + library;
  CHECK(outcome(proto::meta_graph({}, graph, signature("go", "x"))) == "nothing_found | dormant save");
  CHECK(outcome(proto::meta_graph({}, graph, sized(7, entry(2, "f", "")))) == "findings | write_files f:save ");
  CHECK(outcome(node("s", "SaveV2") + node("x", "Placeholder") + node("y", "Neg", {"x", "^s"})) ==
        "findings | write_files :s ");
}

TEST_CASE("a table may read the model's own assets, and no asset may leave its folder") {
  const std::string graph =
      text("path", "exported/vocab.txt") + node("init", "InitializeTableFromTextFileV2", {"table", "path"});
  const auto with = [&](const std::string& rest) {
    return outcome(proto::meta_graph({}, graph, signature("__saved_model_init_op", "init") + rest));
  };
  CHECK(with(asset("path:0", "vocab.txt")) == "nothing_found");
  CHECK(with("") == "findings | read_files :init exported/vocab.txt");
  for (const std::string file : {"../vocab.txt", "/vocab.txt", "a\\..\\..\\b", "gs://b/vocab.txt"}) {
    CHECK(has(with(asset("path:0", file)), "read_files :path:0 " + file));
  }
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

}  // namespace audit_test
