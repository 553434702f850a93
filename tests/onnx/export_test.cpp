#include <numeric>
#include <tfgraph_lite/onnx.hpp>

#include "read_onnx.hpp"

namespace onnx_test {

using namespace testing;
using Counts = std::map<std::string, std::size_t>;

tfg::TensorRef input(const tfg::MutableGraph& graph, const char* name, const tfg::Shape& shape,
                     tfg::DType dtype = tfg::DType::float32) {
  return graph.add(name, "Placeholder").set_attr("dtype", dtype).set_attr("shape", shape).output();
}

tfg::ExportOptions up_to(const Strings& outputs) {
  tfg::ExportOptions options;
  options.outputs = outputs;
  return options;
}

std::string bytes_of(const tfg::Draft& draft, const tfg::ExportOptions& options) {
  return must(must(tfg::export_onnx(draft, options)).model.to_bytes());
}

/// x -> Conv2D -> BiasAdd -> Relu. The kernel's values count up.
tfg::Draft convolution(std::int64_t rows, std::int64_t columns, std::int64_t in, std::int64_t out) {
  const tfg::MutableGraph graph;
  std::vector<float> values(static_cast<std::size_t>(rows * columns * in * out));
  std::iota(values.begin(), values.end(), 0.0F);
  const tfg::TensorRef kernel = graph.add_constant(tfg::Tensor::of({rows, columns, in, out}, values), "kernel");
  const tfg::NodeRef conv = graph.add("conv", "Conv2D", {input(graph, "x", {-1, 8, 8, in}), kernel});
  conv.set_attr("strides", tfg::AttrValue::list({1, 1, 1, 1})).set_attr("padding", "SAME");
  const tfg::TensorRef bias =
      graph.add_constant(tfg::Tensor::of({out}, std::vector<float>(static_cast<std::size_t>(out), 2)), "bias");
  graph.keep(graph.add("y", "Relu", {graph.add("biased", "BiasAdd", {conv.output(), bias}).output()}));
  return must(graph.commit());
}

TEST_CASE("a convolution is written in NCHW, with its bias") {
  tfg::ExportOptions options = up_to({"y"});
  const tfg::Draft draft = convolution(3, 3, 2, 4);
  CHECK(nodes_of(bytes_of(draft, options)) == Strings{"conv/Transpose = Transpose(x)",
                                                      "conv = Conv(conv/Transpose, kernel, bias)", "y_1 = Relu(conv)",
                                                      "y = Transpose(y_1)"});
  options.channels_first = {"x", "y"};
  CHECK(nodes_of(bytes_of(draft, options)) == Strings{"conv = Conv(x, kernel, bias)", "y = Relu(conv)"});
  const tfg::Exported exported = must(tfg::export_onnx(draft, options));
  CHECK(exported.types.at("x") == "float32[batch, 2, 8, 8]");
  CHECK(exported.types.at("y") == "float32[batch, 4, 8, 8]");
  CHECK(exported.op_counts == Counts{{"Conv", 1}, {"Relu", 1}});
  CHECK(exported.model.size() == must(exported.model.to_bytes()).size());
}

TEST_CASE("a kernel of any sizes is permuted to OIHW") {
  Random random(7);
  for (int trial = 0; trial < 12; ++trial) {
    const std::size_t rows = 1 + random.below(3), columns = 1 + random.below(3), in = 1 + random.below(70),
                      out = 1 + random.below(90);
    const auto size = [](std::size_t number) { return static_cast<std::int64_t>(number); };
    const Message kernel =
        initializer_of(bytes_of(convolution(size(rows), size(columns), size(in), size(out)), up_to({"y"})), "kernel");
    CHECK(kernel.all(1) ==
          Strings{std::to_string(out), std::to_string(in), std::to_string(rows), std::to_string(columns)});
    std::vector<float> right;
    for (std::size_t place = 0, area = rows * columns; place < area * in * out; ++place) {
      const std::size_t source = (place % area * in + place / area % in) * out + place / area / in;
      right.push_back(static_cast<float>(source));
    }
    CHECK(floats_in(kernel.one(9)) == right);
  }
}

TEST_CASE("the model states its opset, and the oldest file format that has it") {
  tfg::ExportOptions options = up_to({"y"});
  for (const auto& [opset, version] : {std::pair(13, "7"), std::pair(18, "8"), std::pair(21, "10")}) {
    options.opset = opset;
    const Message model(bytes_of(convolution(1, 1, 1, 1), options));
    CHECK(model.one(1) == version);
    CHECK(Message(model.one(8)).one(2) == std::to_string(opset));
  }
  options.opset = 12;
  CHECK(to_string(tfg::export_onnx(convolution(1, 1, 1, 1), options).error()) ==
        "`opset` must be from 13 to 21, not 12");
}

TEST_CASE("a mistyped or flat channels_first is refused") {
  tfg::ExportOptions options = up_to({"y"});
  options.channels_first = {"xx"};
  CHECK(
      has(to_string(tfg::export_onnx(convolution(1, 1, 1, 1), options).error()), "'xx', which is no input or output"));
  const tfg::MutableGraph graph;
  graph.keep(graph.add("y", "Relu", {input(graph, "xx", {2, 3})}));
  CHECK(has(to_string(tfg::export_onnx(must(graph.commit()), options).error()), "needs at least three axes"));
}

TEST_CASE("an input keeps its key, and is NCHW by any of its keys") {
  const tfg::Model model = model_from(R"(meta_graphs {
    meta_info_def { tags: "serve" }
    graph_def {
      node { name: "in" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }
             attr { key: "shape" value { shape { dim { size: 2 } dim { size: 3 } dim { size: 4 } } } } }
      node { name: "out" op: "Sin" input: "in" attr { key: "T" value { type: DT_FLOAT } } } }
    signature_def { key: "serving_default" value {
      inputs { key: "x" value { name: "in:0" } } inputs { key: "z" value { name: "in:0" } }
      outputs { key: "x" value { name: "out:0" } } outputs { key: "x_1" value { name: "out:0" } } } } })");
  tfg::ExportOptions options;
  options.channels_first = {"z"};
  const tfg::Exported exported = must(tfg::export_onnx(model, options));
  using Names = std::map<std::string, std::string>;
  CHECK(exported.inputs == Names{{"x", "x"}, {"z", "x"}});
  CHECK(exported.outputs == Names{{"x", "x_2"}, {"x_1", "x_1"}});
  CHECK(exported.types.at("x") == "float32[2, 4, 3]");
  CHECK(exported.types.at("x_1") == "float32[2, 3, 4]");
}

TEST_CASE("a signature's input keeps its default") {
  const tfg::Model model = model_from(R"(meta_graphs {
    meta_info_def { tags: "serve" }
    graph_def {
      node { name: "half" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } }
             attr { key: "value" value { tensor { dtype: DT_FLOAT tensor_shape {} float_val: 0.5 } } } }
      node { name: "in" op: "PlaceholderWithDefault" input: "half" attr { key: "dtype" value { type: DT_FLOAT } }
             attr { key: "shape" value { shape {} } } }
      node { name: "out" op: "Sin" input: "in" attr { key: "T" value { type: DT_FLOAT } } } }
    signature_def { key: "serving_default" value {
      inputs { key: "x" value { name: "in:0" } } outputs { key: "y" value { name: "out:0" } } } } })");
  const std::string bytes = bytes_of(model, {});
  CHECK(nodes_of(bytes) == Strings{"y = Sin(x)"});
  CHECK(floats_in(initializer_of(bytes, "x").one(9)) == std::vector<float>{0.5F});
}

TEST_CASE("many inputs share their batch, and keep their own lengths") {
  const tfg::MutableGraph graph;
  std::vector<tfg::TensorRef> parts;
  for (int number = 10; number < 50; ++number)
    parts.push_back(input(graph, ("x" + std::to_string(number)).c_str(), {-1, -1}));
  parts.push_back(graph.add_constant(tfg::Tensor::of<std::int32_t>(tfg::Shape::scalar(), {1}), "axis"));
  graph.keep(graph.add("y", "ConcatV2").set_inputs(parts).set_attr("N", 40).set_attr("T", tfg::DType::float32));
  const tfg::Exported exported = must(tfg::export_onnx(must(graph.commit()), up_to({"y"})));
  for (const auto& [name, type] : exported.types) CHECK(type == "float32[batch, " + name + "_1]");
}

TEST_CASE("one refusal lists all that is in the way, and where to cut") {
  const tfg::MutableGraph graph;
  tfg::TensorRef x = graph.add("first", "Lgamma", {input(graph, "x", {2, 2})}).output();
  for (const char* op : {"Sin", "Exp", "Tanh", "Lgamma", "MatrixInverse"}) x = graph.add(op, op, {x}).output();
  const tfg::TensorRef bits = input(graph, "bits", {2}, tfg::DType::int32);
  graph.keep(x);
  graph.keep(graph.add("and", "BitwiseAnd", {bits, graph.add("negated", "Neg", {bits}).output()}));
  const tfg::Draft draft = must(graph.commit());
  tfg::ExportOptions options = up_to({"MatrixInverse", "and"});
  options.opset = 13;
  tfg::Refusal refusal;
  const tfg::Error error = tfg::export_onnx(draft, options, &refusal).error();
  CHECK(error.code() == tfg::Errc::unsupported);
  CHECK(has(to_string(error),
            "Lgamma (2, such as 'first'): ONNX has no such op; BitwiseAnd (1, such as 'and'): it needs opset 18; "
            "MatrixInverse (1,"));
  REQUIRE(refusal.obstacles.size() == 3);
  CHECK(refusal.obstacles[1].opset == 18);
  CHECK(refusal.largest_part.inputs == Strings{"first:0"});
  CHECK(refusal.largest_part.outputs == Strings{"Tanh:0"});

  options.outputs = {"and"};
  CHECK(has(to_string(tfg::export_onnx(draft, options).error()), "set `opset` to 18"));
  options.outputs = {"Tanh:0"};
  options.inputs = {{"first:0"}};
  CHECK(must(tfg::export_onnx(draft, options)).op_counts == Counts{{"Exp", 1}, {"Sin", 1}, {"Tanh", 1}});
}

tfg::Draft with_custom_op() {
  const tfg::MutableGraph graph({27, 0}, {}, {must(tfg::parse_op("Swish(x: float32) -> (y: float32)"))});
  graph.keep(graph.add("y", "Swish", {input(graph, "x", {3})}).set_attr("beta", 2));
  return must(graph.commit());
}

TEST_CASE("a user's converter is written as the library's are") {
  tfg::ExportOptions options = up_to({"y"});
  CHECK(
      has(to_string(tfg::export_onnx(with_custom_op(), options).error()), "Swish (1, such as 'y'): it is a custom op"));
  options.converters["Swish"] = [](tfg::onnx::Lowering& to) {
    to.set_output(0, to.add("Mul", {to.input(0), to.add("Sigmoid", {to.input(0)})}));
  };
  CHECK(nodes_of(bytes_of(with_custom_op(), options)) == Strings{"y/Sigmoid = Sigmoid(x)", "y = Mul(x, y/Sigmoid)"});

  options.converters["Swish"] = [](tfg::onnx::Lowering& to) { to.refuse("its beta is not 1"); };
  CHECK(has(to_string(tfg::export_onnx(with_custom_op(), options).error()), "its beta is not 1"));
  options.converters["Swish"] = [](tfg::onnx::Lowering&) {};
  CHECK(has(to_string(tfg::export_onnx(with_custom_op(), options).error()), "an output that is read has no form"));
}

TEST_CASE("an op passes through under a custom domain, with its attrs") {
  tfg::ExportOptions options = up_to({"y"});
  options.converters["Swish"] = tfg::onnx::pass_through("com.example");
  const std::string model = bytes_of(with_custom_op(), options);
  CHECK(nodes_of(model) == Strings{"y = com.example::Swish(x)"});
  const Message attribute(Message(graph_of(model).one(1)).one(5));
  CHECK(attribute.one(1) + "=" + attribute.one(3) == "beta=2");
  CHECK(Message(Message(model).one(8)).one(1) == "com.example");
}

TEST_CASE("a model past max_file_bytes keeps its weights in a second file, written whole or not at all") {
  const TempFolder temp;
  tfg::ExportOptions options = up_to({"y"});
  const tfg::Draft draft = convolution(3, 3, 8, 8);
  const std::string kernel = initializer_of(bytes_of(draft, options), "kernel").one(9);
  options.max_file_bytes = kernel.size();
  const tfg::OnnxModel model = must(tfg::export_onnx(draft, options)).model;
  CHECK(model.to_bytes().error().code() == tfg::Errc::too_large);
  must(tfg::save(model, temp / "m.onnx"));
  Strings entries;
  for (const std::string& entry : initializer_of(read_file(temp / "m.onnx"), "kernel").all(13))
    entries.push_back(Message(entry).one(1) + "=" + Message(entry).one(2));
  CHECK(entries == Strings{"location=m.onnx.data", "offset=0", "length=2304"});
  CHECK(read_file(temp / "m.onnx.data") == kernel);

  temp.write("old.onnx", "old");
  temp.write("old.onnx.data/in_the_way", "");
  CHECK(!tfg::save(model, temp / "old.onnx"));
  CHECK(read_file(temp / "old.onnx") == "old");
}

TEST_CASE("an export replaces no part of its model, and takes no other format's name") {
  const TempFolder temp;
  const std::string bytes = must(convolution(1, 1, 1, 1).to_bytes());
  const tfg::OnnxModel model =
      must(tfg::export_onnx(must(tfg::load(temp.write("misnamed.onnx", bytes))), up_to({"y"}))).model;
  CHECK(!tfg::save(model, temp / "misnamed.onnx"));
  CHECK(read_file(temp / "misnamed.onnx") == bytes);
  CHECK(has(to_string(tfg::save(model, temp / "m.pb").error()), "the result is an ONNX model"));
  CHECK(has(to_string(tfg::save(model, temp.path()).error()), "not a folder"));
}

TEST_CASE("load says what an exported file is") {
  const tfg::SharedBytes bytes(bytes_of(convolution(1, 1, 1, 1), up_to({"y"})));
  CHECK(has(to_string(tfg::load(bytes).error()), "it is an ONNX model"));
}

TEST_CASE("a value that is stored once for a huge constant stays small") {
  const tfg::Model model = model_from(R"(
    node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
    node { name: "ones" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } } attr { key: "value" value { tensor {
      dtype: DT_FLOAT tensor_shape { dim { size: 500000000 } } float_val: 1.5 } } } }
    node { name: "y" op: "Sub" input: ["x", "ones"] attr { key: "T" value { type: DT_FLOAT } } })");
  const tfg::Exported exported = must(tfg::export_onnx(model, up_to({"y"})));
  CHECK(exported.op_counts == Counts{{"Expand", 1}, {"Sub", 1}});
  CHECK(exported.model.size() < 1000);
}

TEST_CASE("every op that export lists is TensorFlow's, and is listed once") {
  std::map<std::string_view, int> counts;
  for (const tfg::ExportedOp& row : tfg::exported_ops()) {
    CHECK_MESSAGE(tfg::builtin_op(row.op) != nullptr, std::string(row.op));
    CHECK_MESSAGE(++counts[row.op] == 1, std::string(row.op));
  }
  CHECK(counts.count("Conv2D") == 1);
}

}  // namespace onnx_test
