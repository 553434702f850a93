// Evaluates random ops on small tensors with odd shapes, values and attrs, and on what those give.
// seeds: examples/models/*.pb
#include <string>
#include <vector>

#include "support/fuzz.hpp"
#include "support/proto.hpp"
#include "tfgraph_lite/eval/evaluate.hpp"
#include "tfgraph_lite/io/load.hpp"
#include "tfgraph_lite/ops/builtin.hpp"

namespace evaluate_fuzzer {
namespace {

class Evaluator {
 public:
  explicit Evaluator(fuzz::Input& input) : input_(input) {}

  void evaluate_one() {
    static const std::vector<const tfg::OpDef*> ops = ops_with_kernels();
    const tfg::OpDef& op = *ops[input_.below(ops.size())];
    const tfg::DType common = dtype();
    const std::size_t list_length = 1 + input_.below(3);
    std::vector<tfg::Tensor> inputs;
    for (const tfg::ArgumentDef& argument : op.inputs) {
      const tfg::AttrDef* attr = op.find_attr(argument.type_attr);
      const bool is_index =
          attr != nullptr && !attr->allowed_dtypes.empty() && attr->allowed_dtypes.size() <= 4 && attr->name != "T";
      const tfg::DType wanted = argument.dtype != tfg::DType::invalid ? argument.dtype
                                : is_index                            ? tfg::DType::int64
                                                                      : common;
      for (std::size_t i = 0; i < (argument.is_list() ? list_length : 1); ++i) inputs.push_back(tensor(wanted));
    }
    const tfg::Result<tfg::Model> model = tfg::load(tfg::SharedBytes(proto::node("n", op.name, {}, attrs(op))));
    fuzz::require(!!model, "the node is well formed");
    tfg::Limits limits;
    limits.max_tensor_bytes = 1 << 16;
    const tfg::Result<std::vector<tfg::Tensor>> outputs = tfg::evaluate(model->graph().node(0).view(), inputs, limits);
    if (!outputs) return fuzz::touch(outputs.error().cause());
    for (const tfg::Tensor& output : *outputs) examine(output);
  }

 private:
  static std::vector<const tfg::OpDef*> ops_with_kernels() {
    std::vector<const tfg::OpDef*> ops;
    for (const std::string_view op : tfg::builtin_op_names()) {
      if (tfg::can_evaluate(op)) ops.push_back(tfg::builtin_op(op));
    }
    return ops;
  }

  void examine(const tfg::Tensor& output) {
    tfg::StringSink sink;
    const tfg::Result<tfg::SharedBytes> content = output.content();
    fuzz::require(content && output.write_content(sink), "every error is found when the node is evaluated");
    fuzz::require(content->text() == sink.take(), "streaming gives the same bytes");
    fuzz::require(content->size() == output.content_size().value_or(0), "the size is known beforehand");
    const auto count = static_cast<std::uint64_t>(output.element_count());
    fuzz::require(output.dtype() == tfg::DType::string || content->size() == count * dtype_size(output.dtype()),
                  "the values fill the shape");
    made_.push_back(output);
  }

  std::int64_t number() {
    constexpr std::int64_t kOdd[] = {-1,        -1,       -2, -5, 70, 5000, INT32_MAX, INT32_MIN, INT64_C(1) << 40,
                                     INT64_MAX, INT64_MIN};
    return input_.below(4) == 0 ? kOdd[input_.below(std::size(kOdd))] : static_cast<std::int64_t>(input_.below(4));
  }

  tfg::DType dtype() { return input_.flip() ? tfg::DType::int64 : static_cast<tfg::DType>(1 + input_.below(23)); }

  tfg::Tensor tensor(tfg::DType wanted) {
    if (!made_.empty() && input_.below(3) == 0) return made_[input_.below(made_.size())];
    std::vector<std::int64_t> sizes(input_.below(input_.flip() ? 2 : 4));
    for (std::int64_t& size : sizes) size = static_cast<std::int64_t>((1 + input_.below(7)) % 4);
    const tfg::Shape shape(sizes);
    std::vector<std::int64_t> values(static_cast<std::size_t>(shape.element_count()));
    for (std::int64_t& value : values) value = number();
    if (wanted != tfg::DType::string) return cast(tfg::Tensor::of(shape, values), wanted);
    std::vector<std::string> texts(values.size());
    for (std::string& text : texts) text.assign(input_.below(3), 'x');
    return tfg::Tensor::of(shape, texts);
  }

  std::string attrs(const tfg::OpDef& op) {
    std::string all;
    for (const tfg::AttrDef& attr : op.attrs) {
      const bool follows_inputs =
          attr.name == "N" || attr.name == "SrcT" || (attr.name[0] == 'T' && attr.type == "type");
      if (follows_inputs || (attr.encoded_default && input_.flip())) continue;
      const std::vector<std::string>& allowed = attr.allowed_strings;
      if (attr.type == "int") all += proto::int_attr(attr.name, number());
      if (attr.type == "bool") all += proto::attr(attr.name, proto::number(5, input_.flip() ? 1 : 0));
      if (attr.type == "type") all += proto::type_attr(attr.name, static_cast<int>(dtype()));
      if (attr.type == "shape") all += proto::shape_attr(attr.name, {number()});
      if (attr.type == "list(int)") all += proto::attr(attr.name, proto::sized(1, proto::number(3, number())));
      if (!allowed.empty()) all += proto::string_attr(attr.name, allowed[input_.below(allowed.size())]);
    }
    return all;
  }

  fuzz::Input& input_;
  std::vector<tfg::Tensor> made_;
};

}  // namespace
}  // namespace evaluate_fuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::Input input(data, size);
  evaluate_fuzzer::Evaluator evaluator(input);
  for (int i = 0; i < 8; ++i) evaluator.evaluate_one();
  return 0;
}
