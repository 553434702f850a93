#include "support/bundle.hpp"
#include "support/testing.hpp"
#include "tfgraph_lite/weights/safetensors.hpp"

namespace weights_test {

using proto::constant;
using proto::number;
using proto::sized;
using testing::has;
using testing::must;

struct Exported {
  std::string header, data;
  testing::Strings warnings;
};

Exported exported(const std::string& graph, const tfg::Checkpoint& checkpoint = {}) {
  const tfg::Model model = testing::model_from(graph);
  tfg::StringSink sink;
  const tfg::SafetensorsReport report = must(tfg::write_safetensors(must(tfg::list_weights(model, checkpoint)), sink));
  const std::string file = sink.take();
  CHECK(report.file_size == file.size());
  const std::size_t size = static_cast<unsigned char>(file[0]) + 256U * static_cast<unsigned char>(file[1]);
  CHECK(size % 8 == 0);
  const std::string header = file.substr(8, size);
  return {header.substr(0, header.find_last_not_of(' ') + 1), file.substr(8 + size), report.warnings};
}

TEST_CASE("an export holds constants, functions' constants and variables, the widest first") {
  bundle::Writer writer;
  writer.rows["v"] = proto::tensor(5, {1, 2}, writer.store("1234"));
  const std::string inner =
      proto::function_node("k", "Const", {}, proto::attr("value", sized(8, proto::tensor(3, {}, number(7, 65)))));
  const Exported file = exported(
      constant("a\"b", 4, {3}, number(7, 'x')) + proto::placeholder("x", {}) + proto::function("f", {}, {}, inner),
      must(tfg::checkpoint_from_bytes(bundle::index(writer.rows), {tfg::SharedBytes(writer.shard)})));
  CHECK(file.header == R"({"f:k":{"dtype":"I32","shape":[],"data_offsets":[0,4]},)"
                       R"("v":{"dtype":"I16","shape":[1, 2],"data_offsets":[4,8]},)"
                       R"("a\"b":{"dtype":"U8","shape":[3],"data_offsets":[8,11]}})");
  CHECK(file.data == std::string("A\0\0\0", 4) + "1234xxx");
  CHECK(file.warnings.empty());
}

TEST_CASE("the two fnuz kinds of float8 that safetensors has are exported") {
  const Exported file = exported(constant("a", 26, {2}, sized(4, "ab")) + constant("b", 28, {1}, sized(4, "c")));
  CHECK(file.header == R"({"a":{"dtype":"F8_E4M3FNUZ","shape":[2],"data_offsets":[0,2]},)"
                       R"("b":{"dtype":"F8_E5M2FNUZ","shape":[1],"data_offsets":[2,3]}})");
  CHECK(file.data == "abc");
}

TEST_CASE("an export says what it left out or changed") {
  const Exported file = exported(constant("text", 7, {}, "") + constant("cut", 1, {9}, sized(4, "abc")) +
                                 constant("q", 11, {}, number(7, 'q')) + proto::node("none", "Const"));
  CHECK(file.data == "q");
  CHECK(file.warnings == testing::Strings{"1 tensor left out, as safetensors has no portable dtype for string: 'text'",
                                          "1 tensor left out, as the values do not fit the shape: 'cut'",
                                          "1 tensor written as plain I8, as safetensors has no qint8: 'q'",
                                          "1 tensor left out, having no valid dtype: 'none'"});
  std::string many;
  for (const char* name : {"a", "b", "c", "d", "e"}) many += proto::node(name, "Const");
  CHECK(exported(many).warnings == testing::Strings{"5 tensors left out, having no valid dtype: 'a', 'b', 'c', ..."});
}

TEST_CASE("names that clash in an export are made unique") {
  std::string graph;
  for (const char* name : {"a", "a#2", "a", "__metadata__"}) graph += constant(name, 4, {}, "");
  const Exported file = exported(graph);
  CHECK(has(file.header, R"("a#3":{"dtype":"U8","shape":[],"data_offsets":[0,1]},"a#2":)"));
  CHECK(has(file.header, R"("a":{"dtype":"U8","shape":[],"data_offsets":[2,3]},"__metadata__#2":)"));
  CHECK(file.warnings.size() == 1);
}

TEST_CASE("an export past the limit is refused before anything is written") {
  const auto error_of = [](const std::string& graph) {
    const tfg::Model model = testing::model_from(graph);
    tfg::StringSink sink;
    const tfg::Error error = tfg::write_safetensors(must(tfg::list_weights(model)), sink).error();
    CHECK(error.code() == tfg::Errc::too_large);
    CHECK(sink.take().empty());
    return to_string(error);
  };
  CHECK(has(error_of(constant("big", 1, {1 << 20, 1 << 20}, "")), "node 'big'"));
  CHECK(has(error_of(constant("a", 1, {1 << 30}, "") + constant("b", 1, {1}, "")), "the constants expand"));
}

TEST_CASE("an export stops at the sink's first error") {
  struct FullSink : tfg::Sink {
    int calls = 0;
    tfg::Status write(tfg::Bytes /*piece*/) override { return ++calls < 3 ? tfg::Status() : tfg::Error(tfg::Errc::io); }
  } sink;
  const tfg::Model model = testing::model_from(constant("a", 1, {1 << 29}, ""));
  CHECK(tfg::write_safetensors(must(tfg::list_weights(model)), sink).error().code() == tfg::Errc::io);
  CHECK(sink.calls == 3);
}

}  // namespace weights_test
