#include "support/proto.hpp"
#include "support/testing.hpp"

namespace load_test {

using namespace testing;
using proto::node;
using proto::sized;
using tfg::Errc;

TEST_CASE("a file or a folder is told by content, not by name") {
  const tfg::Model folder = must(tfg::load(data_path("odd/saved_model/embedding")));
  CHECK(folder.format() == tfg::Format::saved_model);
  CHECK(folder.directory() == data_path("odd/saved_model/embedding"));
  CHECK(testing::held(must(tfg::load(folder.path()))).directory() == folder.directory());
  CHECK(must(tfg::load(data_path("odd/graphdef/saved_model.pb"))).format() == tfg::Format::graph_def);
  CHECK(testing::held(must(tfg::load(data_path("odd/graphdef/binary_named_as_text.pbtxt")))).graph().find("flat"));
  CHECK(to_string(tfg::load("absent.pb").error()) == "absent.pb: cannot open it: No such file or directory");
}

TEST_CASE("a copy outlasts a change to its file") {
  const TempFolder folder;
  const tfg::Model model = must(tfg::load_copy(folder.write("model.pb", node("kept", "NoOp"))));
  folder.write("model.pb", "");
  CHECK(model.graph().find("kept").op() == "NoOp");
  CHECK(model.path() == folder / "model.pb");
}

TEST_CASE("tags pick a meta graph, which is serve by default") {
  const std::string bytes = proto::saved_model(
      {proto::meta_graph({"serve", "gpu"}, node("gpu", "NoOp")), proto::meta_graph({"serve"}, node("cpu", "NoOp"))});
  tfg::LoadOptions options;
  CHECK(testing::held(model_from(bytes, options)).graph().find("cpu"));
  options.tags = {"gpu", "serve"};
  CHECK(testing::held(model_from(bytes, options)).graph().find("gpu"));
  options.tags = {"gpu"};
  CHECK(to_string(tfg::load(tfg::SharedBytes(bytes), options).error()) ==
        "no meta graph is tagged 'gpu'; the model has 'serve,gpu', 'serve'");
}

TEST_CASE("a mistyped name gets the nearest real ones") {
  const tfg::Model model =
      model_from(node("dense/BiasAdd", "NoOp") + node("logits", "NoOp") + node("unrelated", "NoOp"));
  CHECK(testing::held(model.node_named("logist").error()).cause() ==
        "there is no node 'logist'; did you mean 'logits'?");
  CHECK(testing::held(model.node_named("BiasAdd").error()).cause() ==
        "there is no node 'BiasAdd'; did you mean 'dense/BiasAdd'?");
  CHECK(testing::held(model.node_named("zzzzzzzzzzzz").error()).cause() == "there is no node 'zzzzzzzzzzzz'");
}

tfg::Result<std::string> skeleton_of(const std::string& bytes) {
  tfg::SkeletonStream stream;
  for (std::size_t start = 0; start < bytes.size(); start += 1000) {
    if (const tfg::Status status = stream.feed(bytes.substr(start, 1000)); !status) return status.error();
  }
  return stream.finish();
}

TEST_CASE("a skeleton is the model without its large payloads") {
  const std::string weights = sized(4, std::string(100000, 'w'));
  const std::string inner =
      proto::function_node("w", "Const", {}, proto::attr("value", sized(8, proto::tensor(4, {100000}, weights))));
  const std::string graph = proto::constant("big", 4, {100000}, weights) +
                            proto::constant("small", 4, {2}, sized(4, "ab")) + proto::function("f", {}, {}, inner) +
                            node("wide", "NoOp", Strings(5000, "^big"));
  const std::string skeleton =
      must(skeleton_of(proto::saved_model({proto::meta_graph({"serve"}, graph, proto::entry(5, "go", ""))})));
  CHECK(skeleton.size() < 31000);
  const tfg::Model model = model_from(skeleton);
  const tfg::TensorView big = must(model.graph().find("big").view().attr("value").as_tensor());
  CHECK(big.is_left_out());
  CHECK(big.content().empty());
  CHECK(big.shape().element_count() == 100000);
  CHECK(must(model.graph().find("small").view().attr("value").as_tensor()).content().text() == "ab");
  CHECK(model.graph().consumers("big").size() == 5000);
  CHECK(model.find_function("f") != nullptr);
  CHECK(model.signature_named("go"));
}

TEST_CASE("a skeleton has the faults of its model, at their offsets") {
  const std::string big = proto::constant("big", 1, {5000}, sized(5, std::string(20000, 'w')));
  const std::string corrupt = proto::meta_graph({}, big + node("bad", "Neg", {"\xff"}));
  CHECK(to_string(skeleton_of(corrupt).error()) == to_string(tfg::verify(corrupt).error()));
  CHECK(to_string(skeleton_of(big.substr(0, 9000)).error()) == to_string(tfg::verify(big.substr(0, 9000)).error()));
  CHECK(skeleton_of(proto::constant("ragged", 1, {5000}, sized(5, std::string(20001, 'w')))).error().code() ==
        Errc::bad_packed);
  CHECK(skeleton_of(std::string(3000, '<')).error().code() == Errc::not_a_model);
}

}  // namespace load_test
