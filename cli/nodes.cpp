#include <algorithm>
#include <string>
#include <vector>

#include "command.hpp"
#include "input_shapes.hpp"
#include "json.hpp"
#include "output.hpp"
#include "tfgraph_lite/analyze/attr_json.hpp"
#include "tfgraph_lite/infer/infer.hpp"
#include "tfgraph_lite/text/print.hpp"
#include "tfgraph_lite/view/hosted/unique.hpp"

namespace tfgraph {
namespace {

tfg::Status print_node_as_json(const tfg::Node& node, tfg::Span<const tfg::TensorType> outputs, std::string_view text,
                               const tfg::AttrJsonOptions& options) {
  Json json;
  json.begin_object().member("name", node.name()).member("op", node.op()).key("inputs").array(node.view().inputs());
  json.key("consumers").begin_array();
  for (const tfg::Edge& use : node.consumers()) json.value(use.node.name());
  json.end_array().key("outputs").begin_array();
  for (std::size_t port = 0; port < outputs.size(); ++port) {
    json.begin_object().tensor_members(concat(node.name(), ':', port), outputs[port]).end_object();
  }
  json.end_array().key("attrs").begin_object();
  for (const tfg::AttrView& attr : tfg::unique_entries(node.view().attrs())) {
    // Values that cannot be decoded are left out here, and are still in `text`.
    tfg::Result<std::string> value = to_json(attr, options);
    if (!value) value = to_json(attr);
    if (!value) return value.error();
    json.key(attr.key()).raw(*value);
  }
  json.end_object();
  if (!text.empty()) json.member("text", text);
  json.end_object().print_line();
  return {};
}

void print_node_line(std::string_view label, std::vector<std::string> items) {
  constexpr std::size_t kMostShown = 8;
  if (items.empty()) return;
  if (const std::size_t count = items.size(); count > kMostShown) {
    items.resize(kMostShown);
    items.back() = "and " + with_commas(count - kMostShown + 1) + " more";
  }
  print(tfg::printable(concat("  ", label, joined(items, ", "))) + '\n');
}

void print_node(const tfg::Node& node, tfg::Span<const tfg::TensorType> outputs, std::string_view text) {
  print(tfg::printable(concat(node.name(), "  (", node.op().empty() ? "no op" : node.op(), ')')) + '\n');
  const auto inputs = node.view().inputs();
  std::vector<std::string> types;
  std::vector<std::string> consumers;
  for (const tfg::TensorType& type : outputs) types.push_back(to_string(type));
  for (const tfg::Edge& use : node.consumers()) {
    consumers.push_back(concat(use.is_control() ? "^" : "", use.node.name()));
  }
  print_node_line("inputs     ", {inputs.begin(), inputs.end()});
  print_node_line("outputs    ", types);
  print_node_line("consumers  ", consumers);
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    print(concat("    ", line, '\n'));
    text = tail(text, line.size() + 1);
  }
}

bool is_selected(std::string_view name, std::string_view op, const std::vector<std::string>& ops,
                 std::string_view text) {
  return (ops.empty() || std::find(ops.begin(), ops.end(), op) != ops.end()) && contains(name, text);
}

/// The first function that has a node which the flags select, or an empty name.
std::string_view function_with_match(const tfg::Model& model, const Arguments& arguments) {
  const std::vector<std::string> ops = arguments.values("op");
  const std::string name = arguments.value("name");
  for (const tfg::FunctionView& function : model.functions()) {
    for (const tfg::NodeView& node : function.nodes()) {
      if (is_selected(node.name(), node.op(), ops, name)) return function.name();
    }
  }
  return {};
}

void explain_no_match(const tfg::Model& model, const tfg::Graph& graph, const Arguments& arguments) {
  if (const std::string_view function = function_with_match(model, arguments); !function.empty()) {
    note(concat("no node matches here, but a function has one; try --function '", function, "'"));
    return;
  }
  const bool is_op_absent = arguments.has("op") && graph.nodes_with_op(arguments.value("op")).empty();
  const std::string typed = arguments.value(is_op_absent ? "op" : "name");
  tfg::Suggestions nearest(typed);
  for (const tfg::Node& node : graph.nodes()) nearest.offer(is_op_absent ? node.op() : node.name());
  note("no node matches" + nearest.hint());
}

tfg::Status list_nodes(const tfg::Model& model, const tfg::Inference& inference, const Arguments& arguments) {
  const std::vector<std::string> ops = arguments.values("op");
  const std::string name = arguments.value("name");
  const tfg::TextOptions text_options{arguments.has("weights")};
  const bool with_text = arguments.has("attrs") || text_options.with_weights;
  const bool is_json = arguments.has("json");
  const tfg::AttrJsonOptions json_options{text_options.with_weights, model.limits()};
  bool has_match = false;
  for (const tfg::Node& node : inference.graph().nodes()) {
    if (!is_selected(node.name(), node.op(), ops, name)) continue;
    const tfg::Result<std::string> text = with_text ? tfg::to_text(node.view(), text_options) : std::string();
    if (!text) return text.error();
    if (!is_json) {
      print_node(node, inference.outputs(node.id()), *text);
    } else if (tfg::Status status = print_node_as_json(node, inference.outputs(node.id()), *text, json_options);
               !status) {
      return status;
    }
    has_match = true;
  }
  if (!has_match) explain_no_match(model, inference.graph(), arguments);
  return {};
}

tfg::Result<int> run_nodes(const Arguments& arguments) {
  tfg::Result<tfg::InferOptions> options = parse_input_shapes(arguments);
  if (!options) return options.error();
  options->is_sound = arguments.has("sound");
  const tfg::Result<tfg::Model> model =
      load_model(arguments, arguments.has("weights") ? Weights::needed : Weights::unused);
  if (!model) return model.error();
  const tfg::Result<tfg::Inference> inference = arguments.has("function")
                                                    ? tfg::infer_function(*model, arguments.value("function"), *options)
                                                    : tfg::infer(*model, *options);
  if (!inference) return inference.error();
  warn_of_mismatches(inference->graph(), inference->mismatches());
  if (const tfg::Status status = list_nodes(*model, *inference, arguments); !status) return status.error();
  return kDone;
}

const Registration kNodes({
    "nodes",
    "List nodes with their inputs, outputs and consumers",
    "MODEL [flags]",
    "tfgraph nodes model.pb --op Conv2D",
    {
        {"op", "OP", "Only nodes with exactly this op; may be repeated"},
        {"name", "TEXT", "Only nodes whose name contains this"},
        {"function", "NAME", "List this function's nodes instead of the graph's"},
        kInputShapeFlag,
        {"sound", nullptr, "Give only the shapes that hold in every run, which are those that optimize relies on"},
        {"attrs", nullptr, "Also print each node as text, without its tensors' values"},
        {"weights", nullptr, "Also print each node as text, with its tensors' values"},
        {"json", nullptr, "Print one JSON object a line"},
    },
    run_nodes,
});

}  // namespace
}  // namespace tfgraph
