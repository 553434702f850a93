#include "tfgraph_lite/rewrite/optimize.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "freezing.hpp"
#include "output.hpp"
#include "progress.hpp"

namespace tfgraph {
namespace {

void print_optimized_as_json(const tfg::Optimized& optimized) {
  Json json;
  add_how_to_run(json.begin_object(), optimized);
  json.member("ops_before", optimized.ops_before).member("ops_after", optimized.ops_after);
  json.key("passes").begin_array();
  for (const tfg::PassReport& pass : optimized.passes) {
    json.begin_object().member("name", pass.name).member("changes", pass.changes).end_object();
  }
  json.end_array().key("unfolded").begin_array();
  for (const tfg::UnfoldedNode& node : optimized.unfolded) {
    json.begin_object().member("node", node.node).member("op", node.op).key("function").text_or_null(node.function);
    json.member("reason", node.reason).end_object();
  }
  json.end_array().end_object().print_line();
}

void print_unfolded(const std::vector<tfg::UnfoldedNode>& nodes) {
  constexpr std::size_t kMostShown = 10;
  if (nodes.empty()) return;
  print("\nConstant expressions that stay\n");
  Table table("  ");
  for (std::size_t index = 0; index < std::min(nodes.size(), kMostShown); ++index) {
    const tfg::UnfoldedNode& node = nodes[index];
    table.add({node.function.empty() ? node.node : concat(node.node, " in ", node.function), node.op, node.reason});
  }
  table.print();
  if (nodes.size() > kMostShown) print(concat("  and ", nodes.size() - kMostShown, " more, which --json lists\n"));
}

void print_optimized(const tfg::Optimized& optimized) {
  print(concat("Froze ", counted(optimized.variable_count, "variable"), " and simplified ",
               counted(optimized.ops_before, "op"), " to ", with_commas(optimized.ops_after), ", ",
               readable_size(optimized.draft.size()), '\n'));
  Table passes("  ");
  bool has_changes = false;
  for (const tfg::PassReport& pass : optimized.passes) {
    if (pass.changes != 0) passes.add({pass.name, counted(pass.changes, "change")});
    has_changes = has_changes || pass.changes != 0;
  }
  if (has_changes) print("\nPasses\n");
  passes.print();
  print_unfolded(optimized.unfolded);
  print_how_to_run(optimized);
}

tfg::Result<int> run_optimize(const Arguments& arguments) {
  tfg::OptimizeOptions options;
  if (const tfg::Status status = read_optimize_flags(arguments, options); !status) return status.error();
  const tfg::Result<FreezeRequest> request = read_freeze_request(arguments);
  if (!request) return request.error();
  static_cast<tfg::FreezeOptions&>(options) = request->options;
  const tfg::Result<tfg::Optimized> optimized =
      with_progress("optimizing", [&] { return tfg::optimize(request->model, options); });
  if (!optimized) return optimized.error();
  if (tfg::Result<int> saved = save_frozen(*optimized, arguments); !saved) return saved;
  for (const std::string& warning : optimized->warnings) warn(warning);
  if (arguments.value("o") != "-") (arguments.has("json") ? print_optimized_as_json : print_optimized)(*optimized);
  return kDone;
}

const Registration kOptimize({
    "optimize",
    "Freeze, then simplify for inference: fold constants and batch norms, remove what does nothing",
    "MODEL [[--signature KEY] [--output NAME]... | --function NAME] -o OUT [flags]",
    "tfgraph optimize my_model/ --input image=1x224x224x3 -o optimized.pb",
    optimizing_flags(),
    run_optimize,
});

}  // namespace
}  // namespace tfgraph
