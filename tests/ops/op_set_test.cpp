#include "tfgraph_lite/ops/op_set.hpp"

#include "support/proto.hpp"
#include "support/testing.hpp"
#include "tfgraph_lite/ops/tensor_type.hpp"

namespace op_set_test {

using namespace testing;
using proto::node;
using proto::sized;

std::string outputs_of(const tfg::Model& model, const char* name) {
  std::string text;
  for (const tfg::DType dtype : model.ops().output_dtypes(model.graph().find(name))) text += to_string(dtype) + " ";
  return text;
}

TEST_CASE("every op in the table can be read, with well-formed defaults") {
  CHECK(tfg::builtin_op_names().size() == 1897);
  for (const std::string_view name : tfg::builtin_op_names()) {
    const tfg::OpDef* op = tfg::builtin_op(name);
    REQUIRE(op != nullptr);
    REQUIRE(op->name == name);
    for (const tfg::AttrDef& attr : op->attrs)
      REQUIRE(attr.default_value().exists() == attr.encoded_default.has_value());
  }
  CHECK(tfg::builtin_op("Conv") != tfg::builtin_op("Conv2D"));
  CHECK(tfg::builtin_op("Conv2") == nullptr);
  CHECK(tfg::builtin_op("Mul")->is_commutative);
  CHECK_FALSE(tfg::builtin_op("Sub")->is_commutative);
  CHECK(tfg::builtin_op("TopK")->removed_in == 7);
}

TEST_CASE("defaults fill in for attrs that an export left out") {
  const tfg::Model model = model_from(node("conv", "Conv2D", {}, proto::string_attr("data_format", "NCHW")) +
                                      node("leaky", "LeakyRelu") + node("x", "Placeholder") + node("csv", "DecodeCSV") +
                                      node("image", "ImageSummary") + node("print", "PrintV2"));
  const auto attr = [&](const char* name, const char* key) {
    return model.ops().attr(model.graph().find(name).view(), key);
  };
  CHECK(must(attr("conv", "data_format").as_string()) == "NCHW");
  CHECK(collect<std::int64_t>(must(attr("conv", "dilations").as_ints())) == Ints{1, 1, 1, 1});
  CHECK(must(attr("conv", "use_cudnn_on_gpu").as_bool()));
  CHECK_FALSE(attr("conv", "strides").exists());
  CHECK(must(attr("leaky", "alpha").as_float()) == 0.2F);
  CHECK_FALSE(must(attr("x", "shape").as_shape()).has_rank());
  CHECK(must(attr("csv", "field_delim").as_string()) == ",");
  CHECK(must(attr("print", "end").as_string()) == "\n");
  CHECK(must(attr("image", "bad_color").as_tensor()).shape().element_count() == 4);
}

TEST_CASE("output counts and dtypes follow the attrs") {
  const std::string int64 = proto::type_attr("T", 9);
  const tfg::Model model = model_from(
      node("split", "Split", {}, int64 + proto::int_attr("num_split", 3)) + node("top", "TopKV2", {}, int64) +
      node("many", "IdentityN", {}, proto::attr("T", sized(1, sized(6, "\x01\x07")))) + node("none", "NoOp") +
      node("v", "VariableV2", {}, proto::type_attr("dtype", 1)) + node("untyped", "Neg") +
      node("absurd", "Split", {}, int64 + proto::int_attr("num_split", 1LL << 40)));
  CHECK(outputs_of(model, "split") == "int64 int64 int64 ");
  CHECK(outputs_of(model, "top") == "int64 int32 ");
  CHECK(outputs_of(model, "many") == "float32 string ");
  CHECK(outputs_of(model, "none").empty());
  CHECK(outputs_of(model, "v") == "float32_ref ");
  CHECK(outputs_of(model, "untyped") == "? ");
  CHECK(outputs_of(model, "absurd") == "? ");
  CHECK(must(model.ops().input_dtypes(model.graph().find("split").view())) ==
        std::vector{tfg::DType::int32, tfg::DType::int64});
}

TEST_CASE("other ops come from the user, then the library, then the op list, then the ports in use") {
  std::string op_list;
  std::string graph =
      node("use", "NoOp", {"MyD:2"}) + proto::function("MyA", {}, {"y"}, "") + proto::function("MyB", {}, {"y"}, "");
  for (const char* op : {"MyA", "MyB", "MyC", "MyD"}) graph += node(op, op);
  for (const char* op : {"MyA", "MyB", "MyC"})
    op_list += sized(1, sized(1, op) + sized(3, sized(1, "y") + proto::number(3, 7)));
  tfg::LoadOptions options;
  options.custom_ops = {must(tfg::parse_op("MyA(x: T) -> (y: N * T) {T: type = bool, N: int >= 1 = 2}"))};
  const tfg::Model model = model_from(sized(1, sized(2, op_list)) + sized(2, graph), options);
  CHECK(outputs_of(model, "MyA") == "bool bool ");
  CHECK(outputs_of(model, "MyB") == "float32 ");
  CHECK(outputs_of(model, "MyC") == "string ");
  CHECK(outputs_of(model, "MyD") == "? ? ? ");
  CHECK(model.ops().origin("MyC") == tfg::OpOrigin::op_list);
  CHECK(model.ops().origin("MyD") == tfg::OpOrigin::unknown);
}

TEST_CASE("a faulty declaration says where") {
  CHECK(to_string(tfg::parse_op("A(x float32) -> ()").error()) ==
        "line 1, column 5: expected ':' in an op's declaration");
  CHECK(to_string(tfg::parse_op("A(x: T) -> ()").error()) == "'T' is neither a dtype nor a type attr of A");
  CHECK_FALSE(tfg::parse_op("A() -> () {s: string = 'open"));
  CHECK_FALSE(tfg::parse_op("A() -> () and more"));
}

}  // namespace op_set_test
