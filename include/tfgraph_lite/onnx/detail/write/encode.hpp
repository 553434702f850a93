#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/version.hpp"
#include "tfgraph_lite/onnx/detail/build/builder.hpp"
#include "tfgraph_lite/onnx/detail/build/operators.hpp"
#include "tfgraph_lite/onnx/detail/write/file.hpp"

namespace tfgraph_lite::detail::lowering {

/// An input or an output of the model.
struct End {
  Value value;
  Shape shape;                            ///< As it is declared.
  std::vector<std::string> size_names{};  ///< For each axis whose size is open.
  Tensor fallback{};                      ///< What an input is if it is not fed.
};

/// Encodes the nodes that `list_needed` has listed and `name_all` has named.
class ModelEncoder {
 public:
  explicit ModelEncoder(OnnxFile& file) : file_(file) {}

  Status run(const Builder& builder, std::string_view name, const std::vector<End>& inputs,
             const std::vector<End>& outputs) {
    Encoder ends;
    for (const End& input : inputs) ends.message(GraphProto::input, describe(input));
    for (const End& output : outputs) ends.message(GraphProto::output, describe(output));
    EncodedGraph top = encode(builder.top, name, ends);
    for (const End& input : inputs) {
      if (input.fallback.status()) add_tensor(top, input.value->name, input.fallback);
    }
    file_.graphs.push_back(std::move(top));
    Encoder model, opsets;
    model.integer(ModelProto::ir_version, ir_version_of(builder.opset));
    model.sized(ModelProto::producer_name, "tfgraph_lite").sized(ModelProto::producer_version, kVersion);
    opsets.message(ModelProto::opset_import,
                   Encoder().sized(OperatorSetIdProto::domain, "").integer(OperatorSetIdProto::version, builder.opset));
    for (const std::size_t index : domains_.sorted()) {
      const std::string_view domain = domains_.text(index);
      opsets.message(ModelProto::opset_import,
                     Encoder()
                         .sized(OperatorSetIdProto::domain, domain)
                         .integer(OperatorSetIdProto::version, domain == "ai.onnx.ml" ? 2 : 1));
    }
    file_.fields = model.take();
    file_.opsets = opsets.take();
    return status_;
  }

 private:
  static Encoder describe(const End& end) {
    Encoder tensor, shape, type;
    tensor.integer(TypeProto::elem_type, onnx_number(end.value.dtype()));
    for (std::size_t axis = 0; axis < end.shape.sizes().size(); ++axis) {
      Encoder size;
      if (end.shape[axis] >= 0) size.integer(ShapeProto::dim_value, end.shape[axis]);
      if (end.shape[axis] < 0 && axis < end.size_names.size()) size.sized(ShapeProto::dim_param, end.size_names[axis]);
      shape.message(ShapeProto::dim, size);
    }
    if (end.shape.has_rank()) tensor.message(TypeProto::shape, shape);
    type.message(TypeProto::tensor_type, tensor);
    if (end.value->is_sequence)
      type = Encoder().message(TypeProto::sequence_type, Encoder().message(TypeProto::elem_type, type));
    return Encoder().sized(ValueInfoProto::name, end.value->name).message(ValueInfoProto::type, type);
  }

  // Shape inference reads small tensors, so those stay in the model's own file.
  void add_tensor(EncodedGraph& graph, std::string_view name, const Tensor& tensor) {
    constexpr std::uint64_t kSmall = 1024;
    Encoder out;
    for (const Index size : tensor.shape()) out.integer(TensorProto::dims, size);
    out.integer(TensorProto::data_type, onnx_number(plain_dtype(tensor.dtype()))).sized(TensorProto::name, name);
    const Result<std::uint64_t> size = tensor.content_size();
    if (tensor.dtype() == DType::string) {
      for (const std::string& text : checked(tensor.values<std::string>())) out.sized(TensorProto::string_data, text);
    } else if (checked(size) <= kSmall) {
      out.sized(TensorProto::raw_data, checked(tensor.content()).text());
    } else {
      return graph.weights.push_back({out.take(), tensor, *size});
    }
    graph.fields += Encoder().message(GraphProto::initializer, out).bytes();
  }

  template <class T>
  T checked(const Result<T>& result) {
    if (!result && status_) status_ = result.error();
    return result.value_or({});
  }

  EncodedGraph encode(const Body& body, std::string_view name, Encoder fields) {
    EncodedGraph graph;
    for (const OnnxNode* node : body.nodes) {
      graph.nodes.push_back(encode(*node));
      // Runtimes cannot work out what a custom op or a loop gives.
      if (!contains(node->op, "::") && node->subgraphs.empty()) continue;
      for (const Value output : node->outputs) {
        if (!output->is_end && !is_in(output, body.outputs))
          fields.message(GraphProto::value_info, describe({output, output.shape()}));
      }
    }
    graph.fields = fields.sized(GraphProto::name, name).take();
    for (const Value constant : body.constants) add_tensor(graph, constant->name, constant->constant);
    return graph;
  }

  EncodedGraph::Node encode(const OnnxNode& node) {
    Encoder out;
    for (const Value input : node.inputs) out.sized(NodeProto::input, input ? input->name : "");
    for (const Value output : node.outputs) out.sized(NodeProto::output, output->name);
    const std::size_t colons = node.op.rfind("::");
    out.sized(NodeProto::name, node.name)
        .sized(NodeProto::op_type, tail(node.op, colons == std::string::npos ? 0 : colons + 2));
    if (colons != std::string::npos && colons != 0)
      out.sized(NodeProto::domain, domains_.text(domains_.add(node.op.substr(0, colons))));
    for (const onnx::Attribute& attribute : node.attributes) out.sized(NodeProto::attribute, attribute.bytes());
    EncodedGraph::Node encoded{out.take(), {}};
    for (const auto& [key, body] : node.subgraphs) {
      Encoder ends;
      for (const Value input : body->inputs) ends.message(GraphProto::input, describe({input, input.shape()}));
      for (const Value output : body->outputs) ends.message(GraphProto::output, describe({output, output.shape()}));
      EncodedGraph graph = encode(*body, concat(node.name, '/', key), ends);
      encoded.subgraphs.emplace_back(key, file_.graphs.size());
      file_.graphs.push_back(std::move(graph));
    }
    return encoded;
  }

  OnnxFile& file_;
  KeyTable domains_;
  Status status_;
};

}  // namespace tfgraph_lite::detail::lowering
