// Small hostile inputs that once gave a wrong answer, a dangling view or unbounded work.
#include "support/proto.hpp"
#include "support/testing.hpp"
#include "tfgraph_lite/stream/hosted/skeleton.hpp"
#include "tfgraph_lite/stream/stream.hpp"

namespace {

struct NodeIgnorer : tfg::Visitor {
  static void node(const tfg::NodeView& /*view*/) {}
};

// A meta graph whose op list declares `Own`, with one node of that op.
tfg::Model model_with_own_op(const std::string& definition, const std::string& attrs) {
  const std::string op_list = proto::sized(2, proto::sized(1, proto::sized(1, "Own") + definition));
  return testing::model_from(proto::sized(1, op_list) + proto::sized(2, proto::node("own", "Own", {}, attrs)));
}

std::string numbered_outputs(int count, const std::string& fields) {
  std::string outputs;
  for (int i = 0; i < count; ++i) outputs += proto::sized(3, proto::sized(1, "o" + std::to_string(i)) + fields);
  return outputs;
}

}  // namespace

TEST_CASE("a stream's error names its node after the chunk is gone") {
  std::string chunk = proto::sized(1, proto::node_def("culprit", "NoOp") + '\x07');
  std::byte window[64];
  NodeIgnorer visitor;
  tfg::Stream stream(tfg::Format::graph_def, window, visitor);
  CHECK(stream.feed(chunk).error().code() == tfg::Errc::bad_tag);
  chunk.assign(chunk.size(), '?');
  CHECK(testing::held(stream.finish().error()).node() == "culprit");
}

TEST_CASE("a stray end of group in a large node is blamed on that node, however the window has grown") {
  tfg::StreamOptions options;
  options.format = tfg::Format::graph_def;
  options.whole_node_bytes = 4;
  NodeIgnorer visitor;
  tfg::AutoStream stream(visitor, options);
  const tfg::Status status = stream.feed(proto::sized(1, proto::sized(1, "culprit") + proto::tag(9, 4)));
  CHECK(status.error().code() == tfg::Errc::bad_group);
  CHECK(status.error().node() == "culprit");
}

TEST_CASE("a skeleton of endless empty containers stops at the size limit") {
  tfg::StreamOptions options;
  options.format = tfg::Format::saved_model;
  options.limits.max_model_bytes = 1000;
  tfg::SkeletonStream stream(options);
  tfg::Status status;
  for (int i = 0; i < 1000 && status; ++i) status = stream.feed(proto::sized(2, ""));
  CHECK(status.error().code() == tfg::Errc::too_large);
}

TEST_CASE("tags are a set, so a meta graph tagged serve twice is the one that TensorFlow serves") {
  const tfg::Model model = testing::model_from(proto::saved_model({
      proto::meta_graph({}, proto::node("untagged", "NoOp")),
      proto::meta_graph({"serve", "serve"}, proto::node("served", "NoOp")),
      proto::meta_graph({"serve"}, proto::node("decoy", "NoOp")),
  }));
  CHECK(model.graph().node(0).name() == "served");
}

TEST_CASE("an op that a file declares may have many plain outputs") {
  const tfg::Model model = model_with_own_op(numbered_outputs(1000, proto::number(3, 1)), "");
  const tfg::Node node = model.graph().node(0);
  CHECK(model.ops().output_count(node) == 1000);
  CHECK(model.ops().first_port(node, "o999") == 999);
  CHECK(model.ops().first_port(node, "o1000") == -1);
}

TEST_CASE("an op that a file declares may have 64 lists of outputs, and with more its ports are unknown") {
  const std::string list_of_n = proto::number(3, 1) + proto::sized(5, "N");
  const tfg::Model few = model_with_own_op(numbered_outputs(64, list_of_n), proto::int_attr("N", 3));
  CHECK(few.ops().output_count(few.graph().node(0)) == 192);
  CHECK(few.ops().first_port(few.graph().node(0), "o10") == 30);
  const tfg::Model many = model_with_own_op(numbered_outputs(65, list_of_n), proto::int_attr("N", 3));
  CHECK(many.ops().first_port(many.graph().node(0), "o10") == -1);
  CHECK(many.ops().output_dtypes(many.graph().node(0)) == std::vector{tfg::DType::invalid});
}
