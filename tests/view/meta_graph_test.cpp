#include "support/proto.hpp"
#include "support/testing.hpp"

namespace meta_graph_test {

using namespace testing;
using proto::entry;
using proto::number;
using proto::sized;

const std::string kGraph = proto::node("x", "NoOp");

TEST_CASE("a SavedModel that TensorFlow wrote gives its signature, saver and functions") {
  const std::string bytes = read_file(data_path("odd/saved_model/embedding/saved_model.pb"));
  const tfg::MetaGraphView meta = must(tfg::ModelView::open(bytes)).default_meta_graph();
  CHECK(collect<std::string>(meta.tags()) == Strings{"serve"});
  CHECK(meta.tensorflow_version() == "2.19.1");
  CHECK(meta.saver().filename_tensor == "saver_filename:0");
  CHECK(meta.graph().functions().count() == 4);
  const std::vector<tfg::SignatureView> signatures = unique_entries(meta.signatures());
  REQUIRE(signatures.size() == 2);
  CHECK(signatures[0].is_internal());
  const tfg::SignatureTensorView input = signatures[1].inputs().front();
  CHECK(input.key() == "i");
  CHECK(input.name() == "serving_default_i:0");
  CHECK(input.dtype() == tfg::DType::int64);
  CHECK(collect<std::int64_t>(input.shape()) == Ints{-1});
}

TEST_CASE("sparse and composite tensors in a signature") {
  const std::string sparse = sized(1, "cleared") + sized(4, sized(1, "v:0") + sized(2, "i:0") + sized(3, "s:0"));
  const std::string composite = sized(5, sized(2, sized(1, "a:0")) + sized(2, sized(1, "b:0")));
  const tfg::Model model =
      model_from(proto::meta_graph({}, kGraph, entry(5, "k", entry(1, "in", sparse) + entry(2, "out", composite))));
  const tfg::SignatureView signature = must(model.signature_named("k"));
  CHECK(signature.inputs().front().name().empty());
  CHECK(signature.inputs().front().sparse_names().indices == "i:0");
  CHECK_FALSE(signature.inputs().front().shape().has_rank());
  CHECK(signature.outputs().front().kind() == tfg::TensorInfoKind::composite);
  CHECK(signature.outputs().front().components().count() == 2);
}

TEST_CASE("collections of each kind, where the last of a key counts") {
  const tfg::Model model = model_from(proto::meta_graph(
      {}, kGraph,
      entry(4, "train_op", sized(1, sized(1, "old"))) + entry(4, "train_op", sized(1, sized(1, "x"))) +
          entry(4, "bytes", sized(2, sized(1, "\xff"))) + entry(4, "ints", sized(3, number(1, -1))) +
          entry(4, "floats", sized(4, sized(1, proto::floats({2})))) +
          entry(4, "anys", sized(5, sized(1, sized(1, "url") + sized(2, "value")))) +
          sized(6, sized(1, sized(1, "path:0")) + sized(2, "vocab.txt"))));
  const tfg::MetaGraphView& meta = model.meta_graph();
  CHECK(collect<std::string>(meta.collection("train_op").nodes()) == Strings{"x"});
  CHECK(meta.collection("train_op").strings().empty());
  CHECK(meta.collection("bytes").strings().front() == "\xff");
  CHECK(meta.collection("ints").ints().front() == -1);
  CHECK(meta.collection("floats").floats().front() == 2);
  CHECK(meta.collection("anys").anys().front().value().text() == "value");
  CHECK(meta.collection("absent").kind() == tfg::CollectionKind::empty);
  CHECK(meta.assets().front().filename() == "vocab.txt");
  CHECK(meta.assets().front().tensor() == "path:0");
}

TEST_CASE("a graph and a library in several pieces are one") {
  const std::string second = proto::function("g", {}, {}, "") + proto::node("y", "NoOp", {"^x"});
  const tfg::Model model =
      model_from(proto::meta_graph({}, kGraph + proto::function("f", {}, {}, ""), sized(2, second)));
  CHECK(model.graph().consumers("x").size() == 1);
  CHECK(model.functions().size() == 2);
}

}  // namespace meta_graph_test
