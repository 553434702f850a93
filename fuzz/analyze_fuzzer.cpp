// Runs every analysis on a file, and then on a small graph of random wiring.
// seeds: tests/data/odd/graphdef/* tests/data/odd/saved_model/*/saved_model.pb examples/models/*.pb tests/data/analyze/*.pb
#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "support/fuzz.hpp"
#include "support/proto.hpp"
#include "tfgraph_lite/analyze/attr_json.hpp"
#include "tfgraph_lite/analyze/audit.hpp"
#include "tfgraph_lite/analyze/census.hpp"
#include "tfgraph_lite/analyze/check.hpp"
#include "tfgraph_lite/analyze/cost.hpp"
#include "tfgraph_lite/analyze/diff.hpp"
#include "tfgraph_lite/analyze/draw.hpp"
#include "tfgraph_lite/analyze/serving.hpp"
#include "tfgraph_lite/analyze/summary.hpp"
#include "tfgraph_lite/analyze/support.hpp"
#include "tfgraph_lite/io/load.hpp"

namespace analyze_fuzzer {
namespace {

template <class T>
bool is_done(const tfg::Result<T>& result) {
  fuzz::require(result || result.error().code() == tfg::Errc::too_large, "only a limit stops an analysis");
  return static_cast<bool>(result);
}

tfg::Result<tfg::Model> load_small(tfg::Bytes bytes) {
  tfg::LoadOptions options;
  options.limits = fuzz::small_limits();
  return tfg::load(tfg::SharedBytes(bytes), options);
}

void examine_summary(const tfg::Model& model) {
  const tfg::Result<tfg::Summary> summary = tfg::summarize(model);
  if (!is_done(summary)) return;
  std::size_t counted = 0;
  for (const tfg::OpCount& op : summary->op_counts) counted += op.count;
  fuzz::require(counted >= model.graph().node_count(), "every node's op is counted");
  const tfg::ServingHints hints = tfg::suggest_serving(model, summary->inference);
  fuzz::require(hints.cuts.size() <= hints.fed_inputs.size(), "a cut is at a fed input");
  for (const tfg::Node& node : model.graph().nodes()) {
    for (const tfg::AttrView& attr : node.view().attrs()) {
      const tfg::Result<std::string> json = to_json(attr);
      fuzz::require(!is_done(json) || json->find('\n') == std::string::npos, "an attr's JSON is one line");
    }
  }
}

void examine_cost(const tfg::Model& model) {
  const tfg::Result<tfg::Cost> cost = tfg::cost(model);
  if (!cost) return;  // A file's own signature may name what it lacks.
  tfg::CostTotals by_op;
  for (const tfg::CostGroup& group : cost->by_op) by_op += group.totals;
  fuzz::require(by_op.flops == cost->totals.flops && by_op.macs <= by_op.flops, "the ops' costs add up");
  fuzz::require(cost->peak_bytes <= cost->totals.activation_bytes, "the peak is a part of all activations");
}

void examine_support(const tfg::Model& model, fuzz::Input& input) {
  std::vector<tfg::SupportedOp> supported;
  const std::size_t lacking = input.below(4);
  for (const tfg::Node& node : model.graph().nodes()) {
    if (node.op().size() % 4 != lacking) supported.push_back({std::string(node.op())});
  }
  const tfg::Result<tfg::Support> support = tfg::find_unsupported(model, supported);
  if (!support) return;
  fuzz::require(support->largest_part.node_count <= support->node_count, "a part is no larger than the whole");
  for (const tfg::UnsupportedOp& one : support->unsupported) supported.push_back({one.op});
  const tfg::Result<tfg::Support> again = tfg::find_unsupported(model, supported);
  fuzz::require(again && again->unsupported.empty(), "the ops that are listed are all that is lacking");
}

/// Nothing past a limit.
std::optional<bool> are_equal(const tfg::Model& first, const tfg::Model& second) {
  const tfg::Result<std::vector<tfg::Difference>> differences = tfg::diff(first, second);
  return is_done(differences) ? std::optional<bool>(differences->empty()) : std::nullopt;
}

/// Against itself, and against the same bytes with one of them changed.
void examine_diff(const tfg::Model& model, fuzz::Input& input) {
  fuzz::require(are_equal(model, model).value_or(true), "a model equals itself");
  std::string bytes(model.view().bytes().text());
  if (bytes.empty()) return;
  bytes[input.below(bytes.size())] ^= static_cast<char>(1 + input.below(7));
  if (const tfg::Result<tfg::Model> other = load_small(bytes)) are_equal(model, *other);
}

void examine_problems(const tfg::Model& model) {
  const tfg::Result<std::vector<tfg::Problem>> problems = tfg::check(model);
  if (!is_done(problems)) return;
  for (const tfg::Problem& problem : *problems) fuzz::require(!problem.message.empty(), "a problem has a cause");
  const bool is_broken =
      !model.graph().duplicate_nodes().empty() || !model.graph().nodes_with_unresolved_inputs().empty();
  fuzz::require(!is_broken || !problems->empty(), "a repeated name or a missing input is a problem");
}

void examine_picture(const tfg::Model& model, const tfg::DrawOptions& options) {
  const tfg::Result<std::string> dot = tfg::draw(model, options);
  if (!is_done(dot)) return;
  bool is_quoted = false;
  for (std::size_t i = 0; i < dot->size(); ++i) {
    const char c = (*dot)[i];
    if (c == '\\') ++i;
    if (c == '"') is_quoted = !is_quoted;
    fuzz::require(c == '\n' ? !is_quoted : static_cast<unsigned char>(c) >= ' ', "a model's text stays in its label");
  }
}

void examine_audit(const tfg::Model& model) {
  const tfg::Result<tfg::Audit> report = tfg::audit(model);
  if (!is_done(report)) return;
  const bool is_clean = report->verdict == tfg::Verdict::nothing_found;
  fuzz::require(is_clean == (report->findings.empty() && report->unknown_ops.empty() && report->doubts.empty()),
                "the verdict fits the lists");
  const auto examine = [&](std::string_view op) {
    const auto has_op = [&](const tfg::Finding& finding) { return finding.op == op; };
    if (op == "ReadFile" || op == "WriteFile" || op == "PyFunc") {
      fuzz::require(std::any_of(report->findings.begin(), report->findings.end(), has_op), "nothing excuses this op");
    }
    fuzz::require(!is_clean || tfg::builtin_op(op) || model.find_function(op), "an unknown op is never passed");
  };
  for (const tfg::Node& node : model.graph().nodes()) examine(node.op());
  for (const tfg::FunctionView& function : model.functions()) {
    for (const tfg::NodeView& node : function.nodes()) examine(node.op());
  }
}

/// The classes' counts, or nothing past a limit.
std::optional<std::vector<std::uint64_t>> examine_census(const tfg::Model& model, tfg::CensusOptions options) {
  options.max_steps = 20000;
  const tfg::Result<tfg::Census> census = tfg::count_subgraphs(model, options);
  if (!is_done(census)) return std::nullopt;
  std::vector<std::uint64_t> counts;
  std::uint64_t total = 0;
  for (const tfg::SubgraphClass& one : census->classes) {
    fuzz::require(one.count != 0 && one.example.size() == options.size, "a class has an example of its size");
    counts.push_back(one.count);
    total += one.count;
  }
  fuzz::require(total == census->total && std::is_sorted(counts.rbegin(), counts.rend()),
                "the counts add up, in order");
  return counts;
}

void examine_model(const tfg::Model& model, fuzz::Input& input) {
  tfg::DrawOptions picture;
  tfg::CensusOptions census;
  if (input.flip()) picture.depth = input.below(4);
  if (!model.functions().empty() && input.flip()) {
    picture.function = census.function = model.functions()[input.below(model.functions().size())].name();
  }
  switch (input.below(4)) {  // All of them on every input would leave time for few inputs.
    case 0:
      examine_summary(model);
      return examine_problems(model);
    case 1:
      examine_cost(model);
      picture.shows_cost = input.flip() && tfg::cost(model);
      return examine_picture(model, picture);
    case 2:
      examine_support(model, input);
      return examine_diff(model, input);
    default:
      break;
  }
  census.size = 1 + input.below(5);
  census.prune = input.flip();
  examine_audit(model);
  examine_census(model, census);
}

/// Few ops and many edges make the symmetries that a canonical form has to see through.
void count_in_two_orders(fuzz::Input& input) {
  constexpr const char* kOps[] = {"Mul", "Sub", "AddN"};
  std::vector<std::string> nodes(2 + input.below(8));
  const std::size_t op_count = 1 + input.below(std::size(kOps));
  for (std::size_t id = 0; id < nodes.size(); ++id) {
    std::vector<std::string> inputs(input.below(4));
    for (std::string& name : inputs) name = input.below(8) == 0 ? "^" : "";
    for (std::string& name : inputs) name += std::to_string(input.below(nodes.size()));
    nodes[id] = proto::node(std::to_string(id), kOps[input.below(op_count)], inputs);
  }
  tfg::CensusOptions options;
  options.size = 1 + input.below(nodes.size());
  std::vector<std::string> graphs;
  const auto count = [&] {
    std::string& graph = graphs.emplace_back();
    for (const std::string& node : nodes) graph += node;
    const tfg::Result<tfg::Model> model = load_small(graph);
    fuzz::require(static_cast<bool>(model), "a graph that was made here loads");
    return examine_census(*model, options);
  };
  const auto first = count();
  for (std::size_t id = 1; id < nodes.size(); ++id) std::swap(nodes[id], nodes[input.below(id + 1)]);
  const auto second = count();
  fuzz::require(!first || !second || first == second, "a census does not depend on the order of the nodes");
  fuzz::require(are_equal(*load_small(graphs[0]), *load_small(graphs[1])).value_or(true), "nor does a diff");
}

}  // namespace
}  // namespace analyze_fuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::Input input(data, size);
  if (const auto model = analyze_fuzzer::load_small(input.bytes())) analyze_fuzzer::examine_model(*model, input);
  analyze_fuzzer::count_in_two_orders(input);
  return 0;
}
