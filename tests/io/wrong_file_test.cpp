#include <cstdio>
#include <string>

#include "support/proto.hpp"
#include "support/testing.hpp"

namespace wrong_file_test {

using namespace std::string_literals;
using proto::number;
using proto::sized;
using testing::has;
using testing::must;
using tfg::Errc;

/// Loads from an open file, which is read as a pipe is.
tfg::Result<tfg::Model> load_streamed(const std::string& path, bool needs_weights) {
  tfg::LoadOptions options;
  options.needs_weights = needs_weights;
  std::FILE* file = std::fopen(path.c_str(), "rb");
  tfg::Result<tfg::Model> model = tfg::load(file, options);
  static_cast<void>(std::fclose(file));
  return model;
}

tfg::Error error_of(const std::string& bytes) { return tfg::load(tfg::SharedBytes(bytes)).error(); }

TEST_CASE("a file of another kind is named, from a path or a pipe") {
  const std::string onnx_graph = sized(7, sized(1, proto::node_def("x", "y")));
  const std::pair<std::string, std::string> files[] = {
      {"", "it is empty"},
      {"version https://git-lfs.github.com/spec/v1\n", "Git LFS"},
      {"PK\3\4\x14\0"s, "zip"},
      {"\x1f\x8b\x08\0"s, "gzip"},
      {"\xfd"
       "7zXZ\0\0\4"s,
       "xz"},
      {"BZh91AY&SY\x19\x93", "bzip2"},
      {"\x28\xb5\x2f\xfd\x24", "zstd"},
      {"\n\0n\0o\0d\0e\0"s, "UTF-16"},
      {"\0\n\0n\0o\0d\0e"s, "UTF-16"},
      {"model/" + std::string(251, '\0') + "ustar", "tar archive"},
      {"\x89HDF\r\n\x1a\n", "HDF5"},
      {"\x1c\0\0\0TFL3"s, "TFLite"},
      {"\x83\xaf\x70\xd1\x0d\x88\x4a\x3f", "chunked"},
      {"\xff\xfen\0o\0"s, "UTF-16"},
      {"n\0o\0d\0e\0 \0{\0\r\0\n\0}\0"s, "UTF-16"},
      {"\n\n\n\n<!DOCTYPE html>\n<html>", "HTML"},
      {"{\"format\": \"graph-model\"}", "JSON"},
      {"model_checkpoint_path: \"model.ckpt\"\n", "checkpoints"},
      {testing::read_file(testing::data_path("odd/saved_model/embedding/variables/variables.index")), "checkpoint"},
      {testing::read_file(testing::data_path("odd/saved_model/embedding/fingerprint.pb")), "fingerprint.pb"},
      {sized(1, sized(3, "root") + sized(4, "_tf_keras_network")), "keras_metadata.pb"},
      {number(1, 8) + sized(2, "pytorch") + onnx_graph, "ONNX model"},
      {number(1, 1) + number(1, 3) + number(2, 1) + sized(9, "weights!"), "ONNX tensor"},
      {std::string(5 << 20, '\0'), "zero bytes"},
      {"# labels\nitem { id: 1 }\n", "starts with 'item'"},
      {"nodes { name: 'x' }\n", "did you mean 'node'"},
      {"\x1b[1mnode { name: 'pasted from a terminal' }\n", "starts with '\\x1b'"},
      {"version: 3\n", "no node"},
      {number(1, 3), "it is no GraphDef"},
  };
  const testing::TempFolder folder;
  for (const auto& file : files) {
    const std::string path = folder.write("model.pb", file.first);
    for (const tfg::Error& error :
         {tfg::load(path).error(), load_streamed(path, true).error(), load_streamed(path, false).error()}) {
      INFO(file.second, ": ", to_string(error));
      CHECK(error.code() == Errc::not_a_model);
      CHECK(has(to_string(error), file.second));
    }
  }
}

TEST_CASE("a model is not mistaken for what its first bytes resemble") {
  // The first node's length is the second byte, which runs through '#', '<' and '{'.
  for (std::size_t size = 1; size < 140; ++size) {
    const std::string bytes = sized(1, sized(1, std::string(size, 'n'))) + proto::versions(27);
    CHECK(testing::held(testing::model_from(bytes)).graph().node_count() == 1);
  }
  CHECK(testing::held(testing::model_from(proto::node(std::string(252, 'n') + "ustar", "Op"))).graph().node_count() ==
        1);
  CHECK(testing::held(testing::model_from(proto::versions(27))).graph().node_count() == 0);
}

TEST_CASE("a model that is cut off says so, however early") {
  const std::string graph = proto::placeholder("input_layer", {1, 2}) + proto::versions(27);
  const std::string info = sized(1, sized(2, sized(1, sized(1, "Placeholder") + sized(3, sized(1, "output")))));
  const std::string text = "# A comment\nnode { name: 'x' op: 'Placeholder' }";
  for (const std::string& whole :
       {proto::placeholder("input_layer", {1, 2}), info + sized(2, graph), proto::saved_model({info + sized(2, graph)}),
        sized(2, info + sized(2, graph)), text}) {
    testing::model_from(whole);
    for (std::size_t size = 1; size < whole.size(); ++size) {
      const tfg::Error error = error_of(whole.substr(0, size));
      INFO(size, " of ", whole.size(), ": ", to_string(error));
      CHECK(error.code() == Errc::truncated);
      CHECK(has(to_string(error), "truncated"));
    }
  }
}

TEST_CASE("a damaged model's error has its offset, even in the first node") {
  std::string bytes = proto::node("a", "Op") + proto::node("b", "Op");
  bytes[11] = '\x0f';
  CHECK(error_of(bytes).offset() == 11);
  CHECK(error_of(bytes).code() == Errc::bad_tag);
  bytes[2] = '\x0f';
  CHECK(error_of(bytes).offset() == 2);
}

TEST_CASE("a folder with no model points to one inside it") {
  const testing::TempFolder folder;
  CHECK(has(to_string(tfg::load(folder.path()).error()), "the folder has no saved_model.pb"));
  folder.write("frozen.pb", "");
  const std::string file = (std::filesystem::path(folder.path()) / "frozen.pb").string();
  CHECK(has(to_string(tfg::load(folder.path()).error()), "did you mean '" + tfg::printable(file)));
  folder.write("9/saved_model.pb", "");
  folder.write("10/saved_model.pbtxt", "");
  folder.write("11/notes.txt", "");
  CHECK(has(to_string(tfg::load(folder.path()).error()), "10'?"));
  folder.write("saved_model.cpb", "\1\2\3");
  CHECK(has(to_string(tfg::load(folder.path()).error()), "chunked"));
}

TEST_CASE("a folder's saved_model.pb is a SavedModel if it can be, and otherwise what it holds") {
  const testing::TempFolder folder;
  const std::string saved_model = proto::saved_model({proto::meta_graph({"serve"}, proto::node("real", "Op"))});
  folder.write("saved_model.pb", proto::node("decoy", "Op") + saved_model);
  CHECK(testing::held(must(tfg::load(folder.path()))).graph().find("real"));
  folder.write("saved_model.pb", proto::node("frozen", "Op") + sized(2, ""));
  CHECK(testing::held(must(tfg::load(folder.path()))).graph().find("frozen"));
}

TEST_CASE("text loads from a folder, a file, a pipe and memory") {
  const testing::TempFolder folder;
  const std::string text =
      std::string(100000, '#') + "\n" + testing::read_file(testing::data_path("text/every_type.pbtxt"));
  const std::string path = folder.write("saved_model.pbtxt", text);
  for (const tfg::Model& model :
       {must(tfg::load(folder.path())), must(tfg::load(path)), must(load_streamed(path, true)),
        must(load_streamed(path, false)), testing::model_from(text)}) {
    CHECK(model.is_text());
    CHECK(model.format() == tfg::Format::saved_model);
    CHECK(model.graph().find("c").op() == "Const");
    CHECK(model.warnings().empty());
  }
  CHECK(testing::held(must(tfg::load(path))).directory() == folder.path());
  CHECK(!must(tfg::load(testing::data_path("odd/graphdef/binary_named_as_text.pbtxt"))).is_text());
  CHECK(testing::held(testing::model_from("meta_info_def { any_info { [a.b/C] {} } } graph_def { node { name: 'x' } }"))
            .warnings()
            .size() == 1);
}

}  // namespace wrong_file_test
