// Infers a file, and then a graph that is made up of random ops, so as to reach every rule with odd attrs and shapes.
// seeds: tests/data/odd/graphdef/* tests/data/odd/saved_model/*/saved_model.pb examples/models/*.pb
#include <string>

#include "support/fuzz.hpp"
#include "support/proto.hpp"
#include "tfgraph_lite/infer/infer.hpp"
#include "tfgraph_lite/io/load.hpp"

namespace infer_fuzzer {
namespace {

class GraphMaker {
 public:
  explicit GraphMaker(fuzz::Input& input) : input_(input) {}

  std::string make() {
    std::string graph = proto::versions(1000);
    for (; nodes_ < kSources; ++nodes_) graph += source();
    for (; nodes_ < kNodes; ++nodes_) graph += operation();
    return graph;
  }

 private:
  static constexpr std::size_t kSources = 8, kNodes = 24;
  static constexpr int kInt64 = 9;

  static std::vector<const tfg::OpDef*> ops_with_rules() {
    std::vector<const tfg::OpDef*> ops;
    for (const std::string_view op : tfg::builtin_op_names()) {
      if (tfg::has_shape_rule(op) && op.find("Dataset") == std::string_view::npos) ops.push_back(tfg::builtin_op(op));
    }
    return ops;
  }

  std::int64_t number() {
    constexpr std::int64_t kOdd[] = {-1, -1, -2, -5, 0, 255, INT32_MAX, std::int64_t{1} << 52, INT64_MAX, INT64_MIN};
    return input_.below(4) == 0 ? kOdd[input_.below(std::size(kOdd))] : static_cast<std::int64_t>(input_.below(4));
  }

  std::vector<std::int64_t> numbers(std::size_t count) {
    std::vector<std::int64_t> list(count);
    for (std::int64_t& item : list) item = number();
    return list;
  }

  std::string source() {
    const std::string name = std::to_string(nodes_);
    if (input_.below(3) == 0) return proto::placeholder(name, numbers(input_.below(6)), kInt64);
    std::vector<std::int64_t> sizes(input_.below(3));
    for (std::int64_t& size : sizes) size = static_cast<std::int64_t>(input_.below(5));
    std::string values;
    for (const std::int64_t value : numbers(8)) values += proto::number(10, value);
    return proto::constant(name, kInt64, sizes, values);
  }

  /// One field of an `AttrValue` or of its list.
  std::string attr_item(const tfg::AttrDef& attr, std::string_view kind) {
    constexpr const char* kTexts[] = {"ab,bc->ac", "...a,a...b->...", "aa->", "NHWC", "NCHW", "FIRST_DIM_SIZE", ""};
    const std::vector<std::string>& allowed = attr.allowed_strings;
    if (kind == "int") return proto::number(3, number());
    if (kind == "float") return proto::tag(4, 5) + proto::floats({static_cast<float>(number()) / 2});
    if (kind == "bool") return proto::number(5, input_.flip() ? 1 : 0);
    if (kind == "type") return proto::number(6, input_.below(4) != 0 ? kInt64 : 1 + static_cast<int>(input_.below(21)));
    if (kind == "shape") return proto::sized(7, proto::shape(numbers(input_.below(4))));
    return proto::sized(
        2, allowed.empty() ? kTexts[input_.below(std::size(kTexts))] : allowed[input_.below(allowed.size())]);
  }

  std::string attr_value(const tfg::AttrDef& attr) {
    const std::string_view type = attr.type;
    if (type.back() != ')') return attr_item(attr, type);
    std::string list;
    for (std::size_t left = input_.below(6); left > 0; --left) list += attr_item(attr, type.substr(5, type.size() - 6));
    return proto::sized(1, list);
  }

  std::string operation() {
    static const std::vector<const tfg::OpDef*> ops = ops_with_rules();
    constexpr const char* kComputingShapes[] = {"ConcatV2", "Merge", "NextIteration", "Pack", "Shape", "StridedSlice"};
    const tfg::OpDef& op = input_.below(4) == 0
                               ? *tfg::builtin_op(kComputingShapes[input_.below(std::size(kComputingShapes))])
                               : *ops[input_.below(ops.size())];
    std::vector<std::string> inputs(input_.below(4) == 0 ? input_.below(7) : op.inputs.size());
    for (std::string& name : inputs) name = std::to_string(input_.below(input_.flip() ? kSources : nodes_ + 2));
    std::string attrs;
    for (const tfg::AttrDef& attr : op.attrs) {
      if (!attr.encoded_default || input_.flip()) attrs += proto::attr(attr.name, attr_value(attr));
    }
    return proto::node(std::to_string(nodes_), op.name, inputs, attrs);
  }

  fuzz::Input& input_;
  std::size_t nodes_ = 0;
};

void examine(const tfg::Model& model, const tfg::Result<tfg::Inference>& inference) {
  if (!inference)
    return fuzz::require(inference.error().code() == tfg::Errc::too_large, "only a limit stops inference");
  for (const tfg::Node& node : inference->graph().nodes()) {
    const std::vector<tfg::DType> dtypes = model.ops().output_dtypes(node);
    const tfg::Span<const tfg::TensorType> outputs = inference->outputs(node.id());
    fuzz::require(outputs.size() == dtypes.size(), "each output has a type");
    for (std::size_t port = 0; port < outputs.size(); ++port) {
      const tfg::Shape& shape = outputs[port].shape;
      fuzz::require(outputs[port].dtype == dtypes[port], "a dtype is the one that the op gives");
      fuzz::require(shape.rank() <= 254, "a rank is one that TensorFlow allows");
      for (const std::int64_t size : shape) fuzz::require(size >= -1, "a size is known or -1");
      if (const std::optional<tfg::Tensor> value = inference->value_of(node.id(), port)) {
        fuzz::require(value->type() == outputs[port] && value->content(), "a value has its tensor's type");
      }
      for (const tfg::TensorType& held : inference->held_types(node.id(), port)) fuzz::touch(to_string(held));
    }
  }
  for (const tfg::ShapeMismatch& mismatch : inference->mismatches()) {
    fuzz::require(inference->graph().node(mismatch.node) && !mismatch.message.empty(),
                  "a mismatch has a node and a cause");
  }
}

void infer_bytes(tfg::Bytes bytes, fuzz::Input& input) {
  tfg::LoadOptions load;
  load.limits = fuzz::small_limits();
  const tfg::Result<tfg::Model> model = tfg::load(tfg::SharedBytes(bytes), load);
  if (!model) return;
  tfg::InferOptions options;
  const tfg::Node first = model->graph().node(0);
  if (first && first.op() == "Placeholder" && tfg::parse_input(first.name()).node == first.name() && input.flip()) {
    options.input_shapes[std::string(first.name())] = {2, 3};
  }
  examine(*model, tfg::infer(*model, options));
  if (model->functions().empty()) return;
  options.is_sound = input.flip();
  if (const tfg::Result<std::vector<tfg::Inference>> all = tfg::infer_all(*model, options)) {
    for (const tfg::Inference& body : *all) examine(*model, body);
  }
  examine(*model,
          tfg::infer_function(*model, model->functions()[input.below(model->functions().size())].name(), options));
}

}  // namespace
}  // namespace infer_fuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::Input input(data, size);
  infer_fuzzer::infer_bytes(input.bytes(), input);
  infer_fuzzer::infer_bytes(infer_fuzzer::GraphMaker(input).make(), input);
  return 0;
}
