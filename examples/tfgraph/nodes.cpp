#include <string>
#include <vector>

#include "command.hpp"
#include "json.hpp"
#include "output.hpp"
#include "tfgraph_lite/analyze/summary.hpp"

namespace tfgraph {
namespace {

void print_node_as_json(const tfg::Node& node, tfg::Span<const tfg::TensorType> outputs) {
  Json json;
  json.begin_object().member("name", node.name()).member("op", node.op()).key("inputs").array(node.view().inputs());
  json.key("consumers").begin_array();
  for (const tfg::Edge& use : node.consumers()) json.value(use.node.name());
  json.end_array().key("outputs").begin_array();
  for (std::size_t port = 0; port < outputs.size(); ++port) {
    json.begin_object().tensor_members(tfg::detail::concat(node.name(), ':', port), outputs[port]).end_object();
  }
  json.end_array().end_object().print_line();
}

void print_node_line(std::string_view label, std::vector<std::string> items) {
  constexpr std::size_t kMostShown = 8;
  if (items.empty()) return;
  if (const std::size_t count = items.size(); count > kMostShown) {
    items.resize(kMostShown);
    items.back() = "and " + with_commas(count - kMostShown + 1) + " more";
  }
  print(tfg::printable(tfg::detail::concat("  ", label, tfg::detail::join(items, ", "))) + '\n');
}

void print_node(const tfg::Node& node, tfg::Span<const tfg::TensorType> outputs) {
  print(tfg::printable(tfg::detail::concat(node.name(), "  (", node.op().empty() ? "no op" : node.op(), ')')) + '\n');
  const auto inputs = node.view().inputs();
  std::vector<std::string> types;
  std::vector<std::string> consumers;
  for (const tfg::TensorType& type : outputs) types.push_back(to_string(type));
  for (const tfg::Edge& use : node.consumers()) {
    consumers.push_back(tfg::detail::concat(use.is_control() ? "^" : "", use.node.name()));
  }
  print_node_line("inputs     ", {inputs.begin(), inputs.end()});
  print_node_line("outputs    ", types);
  print_node_line("consumers  ", consumers);
}

void explain_no_match(const tfg::Graph& graph, const Arguments& arguments) {
  const bool is_op_absent = arguments.has("op") && graph.nodes_with_op(arguments.value("op")).empty();
  const std::string typed = arguments.value(is_op_absent ? "op" : "name");
  tfg::detail::Suggestions nearest(typed);
  for (const tfg::Node& node : graph.nodes()) nearest.offer(is_op_absent ? node.op() : node.name());
  note("no node matches" + nearest.hint());
}

void list_nodes(const tfg::Model& model, const tfg::Graph& graph, const Arguments& arguments) {
  const std::vector<std::string> ops = arguments.values("op");
  const std::string name = arguments.value("name");
  const auto print_one = arguments.has("json") ? print_node_as_json : print_node;
  bool has_match = false;
  for (const tfg::Node& node : graph.nodes()) {
    if (!ops.empty() && std::find(ops.begin(), ops.end(), node.op()) == ops.end()) continue;
    if (!tfg::detail::contains(node.name(), name)) continue;
    print_one(node, tfg::stated_types(model, node));
    has_match = true;
  }
  if (!has_match) explain_no_match(graph, arguments);
}

tfg::Result<int> run_nodes(const Arguments& arguments) {
  const tfg::Result<tfg::Model> model = load_model(arguments, Weights::unused);
  if (!model) return model.error();
  if (!arguments.has("function")) {
    list_nodes(*model, model->graph(), arguments);
    return kDone;
  }
  const tfg::Result<tfg::FunctionView> function = model->function_named(arguments.value("function"));
  if (!function) return function.error();
  const tfg::Result<tfg::OwnedGraph> body = model->body(*function);
  if (!body) return body.error();
  list_nodes(*model, *body, arguments);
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
        {"json", nullptr, "Print one JSON object a line"},
    },
    run_nodes,
});

}  // namespace
}  // namespace tfgraph
