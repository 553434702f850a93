#include "tfgraph_lite/analyze/cost.hpp"

#include <cstdint>
#include <string>
#include <vector>

#include "command.hpp"
#include "input_shapes.hpp"
#include "json.hpp"
#include "output.hpp"
#include "progress.hpp"

namespace tfgraph {
namespace {

constexpr std::size_t kMostCostRows = 12;

Json& write_cost_totals(Json& json, const tfg::CostTotals& totals) {
  json.member("macs", totals.macs).member("flops", totals.flops).member("parameters", totals.parameters);
  json.member("weight_bytes", totals.weight_bytes).member("activation_bytes", totals.activation_bytes);
  return json.member("nodes", totals.nodes);
}

void write_cost_groups(Json& json, std::string_view key, const std::vector<tfg::CostGroup>& groups) {
  json.key(key).begin_array();
  for (const tfg::CostGroup& group : groups) {
    write_cost_totals(json.begin_object().member("name", group.name), group.totals).end_object();
  }
  json.end_array();
}

void print_cost_as_json(const tfg::Cost& cost) {
  Json json;
  write_cost_totals(json.begin_object(), cost.totals).member("peak_bytes", cost.peak_bytes);
  json.key("peak_node").text_or_null(cost.peak_node).key("peak_tensors").begin_array();
  for (const tfg::LiveTensor& tensor : cost.peak_tensors) {
    json.begin_object().tensor_members(tensor.name, tensor.type).member("bytes", tensor.bytes).end_object();
  }
  json.end_array().key("outputs").array(cost.outputs).key("batch_of_one").array(cost.batch_of_one);
  json.key("uncounted").begin_array();
  for (const tfg::Uncounted& one : cost.uncounted) {
    json.begin_object().member("reason", uncounted_reason_name(one.reason)).member("op", one.op);
    json.member("node", one.node).key("function").text_or_null(one.function).end_object();
  }
  json.end_array();
  write_cost_groups(json, "by_op", cost.by_op);
  write_cost_groups(json, "by_scope", cost.by_scope);
  json.end_object().print_line();
}

void print_rows_left_out(std::size_t count) {
  if (count > kMostCostRows) print(concat("  and ", with_commas(count - kMostCostRows), " more; --json lists all\n"));
}

void print_cost_groups(const char* heading, const std::vector<tfg::CostGroup>& groups) {
  Table table("  ");
  table.add({heading, "nodes", "MACs", "FLOPs", "parameters", "weights", "activations"});
  for (const tfg::CostGroup& group : tfg::Span<const tfg::CostGroup>(groups).subspan(0, kMostCostRows)) {
    const tfg::CostTotals& totals = group.totals;
    table.add({group.name, with_commas(totals.nodes), with_commas(totals.macs), with_commas(totals.flops),
               with_commas(totals.parameters), readable_size(totals.weight_bytes),
               readable_size(totals.activation_bytes)});
  }
  print("\n");
  table.print();
  print_rows_left_out(groups.size());
}

void print_peak(const tfg::Cost& cost) {
  if (cost.peak_tensors.empty()) return;
  print(concat("\nAlive at the peak, as ", tfg::printable(cost.peak_node), " runs\n"));
  Table table("  ");
  for (const tfg::LiveTensor& tensor : tfg::Span<const tfg::LiveTensor>(cost.peak_tensors).subspan(0, kMostCostRows)) {
    table.add({tensor.name, to_string(tensor.type), readable_size(tensor.bytes)});
  }
  table.print();
  print_rows_left_out(cost.peak_tensors.size());
}

void print_uncounted(const std::vector<tfg::Uncounted>& uncounted) {
  constexpr const char* kReasons[] = {"a size is unknown", "no formula for this op",
                                      "one round of a loop of unknown length is counted",
                                      "its function is not counted"};
  if (uncounted.empty()) return;
  print("\nNot counted in full\n");
  Table table("  ");
  for (const tfg::Uncounted& one : tfg::Span<const tfg::Uncounted>(uncounted).subspan(0, kMostCostRows)) {
    table.add({concat(one.node, one.function.empty() ? "" : " in ", one.function), one.op,
               kReasons[static_cast<int>(one.reason)]});
  }
  table.print();
  print_rows_left_out(uncounted.size());
}

/// `a, b, c and 5 more`.
std::string first_few(const std::vector<std::string>& names) {
  constexpr std::size_t kFew = 3;
  const std::string shown = joined(tfg::Span<const std::string>(names).subspan(0, kFew), ", ");
  return names.size() > kFew ? concat(shown, " and ", with_commas(names.size() - kFew), " more") : shown;
}

void print_cost(const tfg::Cost& cost) {
  const std::string bound = cost.uncounted.empty() ? "" : "at least ";
  Table table;
  table.add({"Outputs", cost.outputs.empty() ? "none" : first_few(cost.outputs)});
  if (!cost.batch_of_one.empty()) table.add({"Batch", "unknown, and taken as 1 for " + first_few(cost.batch_of_one)});
  table.add({"MACs", bound + with_commas(cost.totals.macs)});
  table.add({"FLOPs", bound + with_commas(cost.totals.flops)});
  table.add(
      {"Weights", concat(counted(cost.totals.parameters, "parameter"), ", ", readable_size(cost.totals.weight_bytes))});
  table.add({"Activations", concat(bound, readable_size(cost.totals.activation_bytes), " in all, ",
                                   readable_size(cost.peak_bytes), " at the peak")});
  table.add({"Schedule", "one node at a time, depth first in stored order, nothing in place"});
  table.print();
  print_cost_groups("op", cost.by_op);
  print_cost_groups("scope", cost.by_scope);
  print_peak(cost);
  print_uncounted(cost.uncounted);
}

tfg::Result<int> run_cost(const Arguments& arguments) {
  const tfg::Result<std::int64_t> depth = arguments.number("depth", 0, 0, 1000);
  if (!depth) return depth.error();
  const tfg::Result<tfg::Selection> selection = parse_selection(arguments);
  if (!selection) return selection.error();
  const tfg::Result<tfg::Model> model = load_model(arguments, Weights::unused);
  if (!model) return model.error();
  tfg::CostOptions options{*selection};
  if (arguments.has("depth")) options.depth = static_cast<std::size_t>(*depth);
  const tfg::Result<tfg::Cost> cost = with_progress("counting", [&] { return tfg::cost(*model, options); });
  if (!cost) return cost.error();
  for (const std::string& warning : cost->warnings) warn(warning);
  if (!arguments.has("json")) {
    print_cost(*cost);
    return kDone;
  }
  print_cost_as_json(*cost);
  if (!cost->batch_of_one.empty()) note("an unknown batch is taken as 1, for " + first_few(cost->batch_of_one));
  return kDone;
}

const Registration kCost({
    "cost",
    "Count a model's arithmetic, weights and activation memory",
    "MODEL [--signature KEY | (--output NAME)... | --function NAME] [flags]",
    "tfgraph cost my_model/ --input image=1x224x224x3",
    {
        {"signature", "KEY", "The signature to count (default: serving_default, or the only one)"},
        {"output", "NAME", "A node or tensor to count instead of a signature; may be repeated"},
        {"function", "NAME", "A saved function, such as __call__, to count instead of a signature"},
        kTraceFlag,
        kInputShapeFlag,
        kForceShapesFlag,
        {"depth", "N", "Sum up by the first N parts of the names; 0 lists nodes (default: what tells layers apart)"},
        kJsonFlag,
    },
    run_cost,
});

}  // namespace
}  // namespace tfgraph
