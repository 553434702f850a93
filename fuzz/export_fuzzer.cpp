// Exports any model, at any opset. It must refuse, or write the same bytes twice: well-formed protobuf in which each
// name is defined once, and before it is read. Leaks are looked for only at exit, since libFuzzer would run each input
// again.
// seeds: fuzz/seeds/export/*.pb tests/data/optimize/*loop*.pb tests/data/optimize/*branch*.pb
// flags: -detect_leaks=0
#include "tfgraph_lite/onnx/export.hpp"

#include <set>
#include <string>
#include <vector>

#include "support/fields.hpp"
#include "support/fuzz.hpp"
#include "tfgraph_lite/io/load.hpp"

namespace export_fuzzer {

using fuzz::require;
using Names = std::set<std::string_view>;

// Field numbers of onnx.proto.
constexpr unsigned kModelGraph = 7, kAttributeGraph = 6, kTensorName = 8, kValueName = 1, kValueType = 2;
constexpr unsigned kGraphNode = 1, kGraphInitializer = 5, kGraphInput = 11, kGraphOutput = 12;
constexpr unsigned kNodeInput = 1, kNodeOutput = 2, kNodeOp = 4, kNodeAttribute = 5;

std::vector<std::string_view> all(std::string_view message, unsigned number) {
  const std::vector<fuzz::WireField> fields = fuzz::split_fields(message);
  require(message.empty() || !fields.empty(), "a message is well formed");
  std::vector<std::string_view> bodies;
  for (const fuzz::WireField& field : fields) {
    if (field.number == number) bodies.push_back(field.body);
  }
  return bodies;
}

std::string_view one(std::string_view message, unsigned number) {
  const std::vector<std::string_view> bodies = all(message, number);
  require(bodies.size() == 1 && !bodies[0].empty(), "a field that ONNX requires is there, once");
  return bodies[0];
}

/// `known` has the names of the graphs around it.
void check_graph(std::string_view graph, Names known) {
  const auto define = [&](std::string_view name) {
    require(!name.empty() && known.insert(name).second, "a name is defined once");
  };
  Names without_default;
  for (const std::string_view input : all(graph, kGraphInput)) {
    one(input, kValueType);
    define(one(input, kValueName));
    without_default.insert(one(input, kValueName));
  }
  for (const std::string_view tensor : all(graph, kGraphInitializer)) {
    if (without_default.erase(one(tensor, kTensorName)) == 0) define(one(tensor, kTensorName));
  }
  for (const std::string_view node : all(graph, kGraphNode)) {
    one(node, kNodeOp);
    for (const std::string_view name : all(node, kNodeInput))
      require(name.empty() || known.count(name) != 0, "an input is defined before it is read");
    for (const std::string_view attribute : all(node, kNodeAttribute)) {
      for (const std::string_view body : all(attribute, kAttributeGraph)) check_graph(body, known);
    }
    for (const std::string_view name : all(node, kNodeOutput)) define(name);
  }
  for (const std::string_view output : all(graph, kGraphOutput))
    require(known.count(one(output, kValueName)) != 0, "an output is defined");
}

tfg::ExportOptions choose_options(const tfg::Graph& graph, fuzz::Input& input) {
  tfg::ExportOptions options;
  for (const tfg::Node& node : graph.nodes()) {
    if (node.consumers().empty()) options.outputs.emplace_back(node.name());
  }
  if (options.outputs.empty()) return options;
  // One op that is refused would keep all the others from being written, and one output is much quicker.
  if (input.below(4) != 0) options.outputs = {options.outputs[input.below(options.outputs.size())]};
  if (input.below(16) == 0) options.channels_first = {options.outputs[0]};
  if (input.below(16) == 0) {
    const tfg::Node node = graph.node(static_cast<tfg::NodeId>(input.below(graph.node_count())));
    options.converters[std::string(node.op())] = tfg::onnx::pass_through("com.example");
  }
  options.opset = tfg::kLowestOpset + static_cast<int>(input.below(tfg::kHighestOpset - tfg::kLowestOpset + 1));
  options.is_layerwise = input.below(4) == 0;
  options.carries_state = input.flip();
  options.max_constant_growth = 1 << 12;
  options.max_grown_bytes = 1 << 20;
  return options;
}

void check(const tfg::Model& model, fuzz::Input& input) {
  const tfg::ExportOptions options = choose_options(model.graph(), input);
  const tfg::Result<tfg::Exported> once = tfg::export_onnx(model, options);
  if (!once) return;
  require(once->model.size() < 1 << 26, "a small model stays small");
  const tfg::Result<std::string> bytes = once->model.to_bytes();
  if (!bytes) return;
  require(bytes->size() == once->model.size(), "it has the size that it states");
  check_graph(one(*bytes, kModelGraph), {});
  const tfg::Result<tfg::Exported> twice = tfg::export_onnx(model, options);
  require(static_cast<bool>(twice), "what exports once does so again");
  fuzz::require_same(*bytes, twice->model.to_bytes().value_or(""), "the bytes are the same each time");
}

}  // namespace export_fuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::Input input(data, size);
  tfg::LoadOptions options;
  options.limits = fuzz::small_limits();
  const tfg::Result<tfg::Model> model = tfg::load(tfg::SharedBytes(input.bytes()), options);
  if (model) export_fuzzer::check(*model, input);
  return 0;
}
