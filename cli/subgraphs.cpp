#include <algorithm>
#include <cstdint>
#include <future>
#include <limits>
#include <string>
#include <thread>
#include <vector>

#include "command.hpp"
#include "json.hpp"
#include "output.hpp"
#include "progress.hpp"
#include "tfgraph_lite/analyze/census.hpp"

namespace tfgraph {
namespace {

tfg::Result<tfg::Census> count_on_all_cores(const tfg::Model& model, const tfg::CensusOptions& options) {
  const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
  tfg::Result<tfg::CensusRun> run = tfg::CensusRun::start(model, options, cores);
  if (!run) return run.error();
  const Progress progress("counting",
                          [&] { return std::to_string(static_cast<int>(100 * run->progress())) + "% of nodes"; });
  std::vector<std::future<void>> others;  // One whose thread cannot be started is run by `get`.
  for (std::size_t worker = 1; worker < cores; ++worker)
    others.push_back(std::async([&run, worker] { run->work(worker); }));
  run->work(0);
  for (std::future<void>& other : others) other.get();
  return run->finish();
}

void print_census_as_json(const tfg::Census& census, tfg::Span<const tfg::SubgraphClass> shown) {
  Json json;
  json.begin_object().key("classes").begin_array();
  for (const tfg::SubgraphClass& one : shown) {
    json.begin_object()
        .member("count", one.count)
        .member("signature", one.signature)
        .key("example")
        .array(one.example)
        .end_object();
  }
  json.end_array().member("total", census.total).member("pruned_nodes", census.pruned_nodes).end_object().print_line();
}

void print_census(const tfg::Census& census, tfg::Span<const tfg::SubgraphClass> shown) {
  for (const tfg::SubgraphClass& one : shown) print(concat(one.count, ' ', tfg::printable(one.signature), '\n'));
  print(concat("Total: ", census.total, '\n'));
}

tfg::Result<int> run_subgraphs(const Arguments& arguments) {
  constexpr std::int64_t kMillion = 1'000'000, kMost = std::numeric_limits<std::int32_t>::max();
  tfg::CensusOptions options;
  if (!arguments.has("size")) return usage_error("subgraphs needs --size N, the number of nodes in a subgraph");
  const tfg::Result<std::int64_t> size = arguments.number("size", 0, 1, 64);
  const tfg::Result<std::int64_t> top = arguments.number("top", kMost, 0, kMost);
  const tfg::Result<std::int64_t> steps = arguments.number("max-steps", options.max_steps / kMillion, 1, kMost);
  const tfg::Result<std::int64_t> classes =
      arguments.number("max-classes", static_cast<std::int64_t>(options.max_classes), 1, kMost);
  for (const auto* number : {&size, &top, &steps, &classes}) {
    if (!*number) return number->error();
  }
  options = {static_cast<std::size_t>(*size), !arguments.has("no-prune"), arguments.value("function"),
             *steps * kMillion, static_cast<std::size_t>(*classes)};

  const tfg::Result<tfg::Model> model = load_model(arguments, Weights::unused);
  if (!model) return model.error();
  const tfg::Result<tfg::Census> census = count_on_all_cores(*model, options);
  if (!census) return census.error();
  if (census->pruned_nodes != 0) {
    note("left out " + counted(census->pruned_nodes, "node") + " that train_op does not need; --no-prune keeps them");
  }
  if (!census->unknown_ops.empty()) warn("unknown ops, taken as plain ones: " + joined(census->unknown_ops, ", "));
  const auto shown = tfg::Span<const tfg::SubgraphClass>(census->classes).subspan(0, static_cast<std::size_t>(*top));
  if (arguments.has("json")) {
    print_census_as_json(*census, shown);
  } else {
    print_census(*census, shown);
  }
  if (options.function.empty()) point_to_functions(*model, "calls count as single nodes");
  return kDone;
}

const Registration kSubgraphs({
    "subgraphs",
    "Count the recurring connected subgraphs of one size",
    "MODEL --size N [flags]",
    "tfgraph subgraphs model.meta --size 3 --top 10",
    {
        {"size", "N", "The number of nodes in a subgraph, from 1 to 64"},
        {"top", "K", "Print only the K most frequent classes"},
        {"no-prune", nullptr, "Keep the nodes that the train_op collection does not need"},
        {"function", "NAME", "Count in this function instead of the graph"},
        {"max-steps", "MILLIONS", "The work limit (default: 4000, a minute or two of one core)"},
        {"max-classes", "N", "The limit on classes, which bounds memory (default: 2000000)"},
        kJsonFlag,
    },
    run_subgraphs,
});

}  // namespace
}  // namespace tfgraph
