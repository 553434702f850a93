// What rewrites may conclude from shapes, and what they may tell TensorFlow's import. The right shapes are those that
// TensorFlow's kernels give.
#include <string>

#include "infer/graphs.hpp"
#include "rewrite/drafts.hpp"
#include "tfgraph_lite/rewrite/annotate.hpp"
#include "tfgraph_lite/rewrite/optimize.hpp"

namespace rewrite_shapes_test {

using infer_graphs::integer;
using infer_graphs::integers;
using infer_graphs::kBool;
using infer_graphs::kFloat;
using infer_graphs::kInt;
using infer_graphs::op;
using proto::placeholder;
using testing::must;

tfg::Model model_of(const std::string& graph) { return testing::model_from(graph + proto::versions(1000)); }

tfg::Model optimized(const std::string& graph) {
  tfg::OptimizeOptions options;
  options.outputs = {"y"};
  return drafts::reload(must(tfg::optimize(model_of(graph), options)).draft);
}

tfg::Model annotated(const std::string& graph) { return drafts::reload(must(tfg::annotate(model_of(graph)))); }

std::string recorded(const tfg::Model& model, const std::string& node) {
  return to_string(tfg::Shape(must(model.graph().find(node).view().attr("_output_shapes").as_shapes()).front()));
}

/// What `Shape(x)` is folded to, or else its op.
std::string folded_shape(const std::string& graph) {
  const tfg::Model model = optimized(graph + op("y", "Shape", {"x"}));
  const tfg::Node y = model.graph().find("y");
  const std::optional<tfg::Tensor> value = must(tfg::infer(model)).value_of(y.id());
  return y.op() == "Const" && value ? to_string(tfg::Shape(must(value->values<std::int64_t>()))) : std::string(y.op());
}

std::string list_op(const std::string& name, const std::string& type, const testing::Strings& inputs) {
  return proto::node(name, type, inputs,
                     proto::type_attr("element_dtype", kFloat) + proto::type_attr("shape_type", kInt));
}

std::string unshaped(const std::string& name) {
  return proto::node(name, "Placeholder", {}, proto::type_attr("dtype", kFloat));
}

TEST_CASE("the shape that a list's reader asks for does not hold of an element that was written") {
  const auto reading = [](std::int64_t length) {
    return folded_shape(integer("any", -1) + integer("n", 2) + integers("asked", {3}) + placeholder("i", {}, kInt) +
                        placeholder("item", {length}) + list_op("list", "TensorListReserve", {"any", "n"}) +
                        list_op("set", "TensorListSetItem", {"list", "i", "item"}) +
                        list_op("x", "TensorListGetItem", {"set", "i", "asked"}));
  };
  CHECK(reading(3) == "[3]");
  CHECK(reading(-1) == "Shape");
  CHECK(reading(5) == "Shape");
}

TEST_CASE("a list keeps an element shape that is fed") {
  const tfg::Model model = optimized(
      placeholder("fed", {1}, kInt) + integer("any", -1) + integer("n", 2) + placeholder("i", {}, kInt) +
      placeholder("item", {3}) + list_op("list", "TensorListReserve", {"fed", "n"}) +
      list_op("set", "TensorListSetItem", {"list", "i", "item"}) + list_op("y", "TensorListStack", {"set", "any"}));
  CHECK(model.graph().find("list").input(0).node.name() == "fed");
}

TEST_CASE("a shape is folded to what the kernel gives") {
  const std::string five = proto::node(
      "k", "Const", {},
      proto::type_attr("dtype", 9) + proto::attr("value", proto::sized(8, proto::tensor(9, {}, proto::number(10, 5)))));
  CHECK(folded_shape(placeholder("points", {4, 2}) + placeholder("centers", {3, 2}) + five +
                     proto::node("x", "NearestNeighbors", {"points", "centers", "k"})) == "[4, 3]");

  const tfg::Model norm = optimized(unshaped("in") + placeholder("v", {2}) +
                                    op("x", "FusedBatchNorm", {"in", "v", "v", "v", "v"}) + op("y", "Rank", {"x"}));
  CHECK(norm.graph().find("y").op() == "Rank");  // It takes five axes too.
}

TEST_CASE("a shape that is only declared is not folded") {
  const std::string three = proto::attr("shape", proto::sized(7, proto::shape({3})));
  CHECK(folded_shape(unshaped("in") +
                     op("x", "AccumulateNV2", {"in"}, three + proto::attr("N", proto::number(3, 1)))) == "Shape");
  const auto defaulting_to = [&](std::int64_t length) {
    return folded_shape(placeholder("in", {length}) +
                        proto::node("x", "PlaceholderWithDefault", {"in"}, three + proto::type_attr("dtype", kFloat)));
  };
  CHECK(defaulting_to(3) == "[3]");
  CHECK(defaulting_to(-1) == "Shape");
}

/// `y` is the top `k` of two scores if `p` is true. A TensorArray hides their number from the import.
std::string guarded_top(std::int64_t k) {
  const std::string dtype = proto::type_attr("dtype", kFloat);
  return placeholder("x", {2}) + placeholder("p", {}, kBool) + integer("one", 1) + integer("zero", 0) +
         integer("k", k) + proto::node("array", "TensorArrayV3", {"one"}, dtype) +
         op("write", "TensorArrayWriteV3", {"array", "zero", "x", "array:1"}) +
         proto::node("scores", "TensorArrayReadV3", {"array", "zero", "write"}, dtype) +
         op("switch", "Switch", {"scores", "p"}) + op("top", "TopKV2", {"switch:1", "k"}) +
         op("y", "Merge", {"switch", "top"}, proto::attr("N", proto::number(3, 2))) + op("other", "Neg", {"x"});
}

TEST_CASE("no shape is recorded that would have the import refuse a branch") {
  CHECK(recorded(annotated(guarded_top(2)), "scores") == "[2]");
  const tfg::Model model = annotated(guarded_top(3));
  CHECK(recorded(model, "scores") == "[...]");
  CHECK(recorded(model, "switch") == "[...]");
  CHECK(recorded(model, "other") == "[2]");
  CHECK(must(tfg::infer(model)).mismatches().empty());
}

TEST_CASE("no shape is recorded that TensorFlow's shape function contradicts") {
  const auto counts = [](const testing::Ints& sizes) {
    const std::string graph = placeholder("in", sizes, kInt) + placeholder("n", {}, kInt) + placeholder("w", {0}) +
                              op("counts", "DenseBincount", {"in", "n", "w"}, proto::type_attr("Tidx", kInt));
    return recorded(annotated(graph + op("y", "Neg", {"counts"})), "y");
  };
  CHECK(counts({4}) == "[?]");
  CHECK(counts({}) == "[...]");
}

TEST_CASE("a constant that cannot fit in a branch stays hidden from the import") {
  const auto reshaping = [](std::int64_t rows) {
    const std::string as_int = proto::type_attr("T", kInt);
    return optimized(placeholder("x", {6}) + placeholder("p", {}, kBool) + integers("sizes", {rows, 2}) +
                     op("switch", "Switch", {"x", "p"}) + proto::node("taken", "Switch", {"sizes", "p"}, as_int) +
                     proto::node("target", "Abs", {"taken:1"}, as_int) + op("fit", "Reshape", {"switch:1", "target"}) +
                     op("y", "Merge", {"switch", "fit"}, proto::attr("N", proto::number(3, 2))));
  };
  CHECK(testing::held(reshaping(3)).graph().find("fit").input(0).node.op() == "Switch");
  const tfg::Model model = reshaping(2);
  CHECK(model.graph().find("fit").input(0).node.op() == "PlaceholderWithDefault");
  CHECK(must(tfg::infer(model)).mismatches().empty());
}

}  // namespace rewrite_shapes_test
