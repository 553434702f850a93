#include "tfgraph_lite/schema/detect.hpp"

#include "support/proto.hpp"
#include "support/testing.hpp"

namespace detect_test {

using proto::number;
using proto::sized;

std::string detected(const std::string& bytes) {
  const tfg::Result<tfg::Format> format = tfg::detect_format(bytes);
  return format ? std::string(format_name(*format)) : "none";
}

TEST_CASE("each container is told from the others, whatever its graph holds") {
  const std::string graphs[] = {
      proto::node("x", "Placeholder"),      proto::versions(27) + proto::node("\x1b\n", "Placeholder"),
      sized(1, sized(1, "no_op_at_all")),   proto::function("only_a_function", {"x"}, {}, ""),
      sized(2, "") + proto::versions(2129), proto::group(900, number(1, 1)) + proto::node("x", "NoOp"),
  };
  for (const std::string& graph : graphs) {
    CHECK(detected(graph) == "graphdef");
    CHECK(detected(sized(2, graph)) == "metagraph");
    CHECK(detected(proto::meta_graph({"serve"}, graph)) == "metagraph");
    CHECK(detected(proto::saved_model({proto::meta_graph({"serve"}, graph)})) == "saved_model");
    CHECK(detected(sized(2, proto::meta_graph({}, graph))) == "saved_model");  // TF Hub omits the schema version.
  }
}

TEST_CASE("a meta graph's version string is not taken for a node's name") {
  CHECK(detected(sized(1, sized(1, "step_1000")) + sized(2, proto::node("x", "NoOp"))) == "metagraph");
}

TEST_CASE("the start of a file is enough") {
  const std::string graph = proto::constant("c", 1, {1000}, sized(4, std::string(4000, 'w')));
  CHECK(detected(graph.substr(0, 40)) == "graphdef");
  CHECK(detected(proto::saved_model({proto::meta_graph({"serve"}, graph)}).substr(0, 60)) == "saved_model");
}

TEST_CASE("other protobuf files, which parse as graphs of no nodes, are refused") {
  CHECK(detected("") == "none");
  CHECK(detected(number(1, 3) + number(2, 1) + sized(9, "raw tensor data")) == "none");
  CHECK(detected(testing::read_file(testing::data_path("odd/saved_model/embedding/fingerprint.pb"))) == "none");
  CHECK(detected("<!DOCTYPE html><html></html>") == "none");
}

}  // namespace detect_test
