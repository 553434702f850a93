// Optimizes any model, with any pass left out. What freezes must optimize, and the result must verify, keep its inputs
// and outputs and have no edge left dangling. Optimizing it again must find no op to remove.
// seeds: tests/data/optimize/*.pb tests/data/odd/graphdef/*.pb
#include "tfgraph_lite/rewrite/optimize.hpp"

#include <string>
#include <vector>

#include "support/fuzz.hpp"
#include "tfgraph_lite/io/load.hpp"

namespace optimize_fuzzer {

using fuzz::require;

void check(const tfg::Model& model, fuzz::Input& input) {
  const tfg::Graph& original = model.graph();
  if (original.node_count() == 0) return;
  tfg::OptimizeOptions options;
  const std::size_t last = original.node_count() - 1;
  const std::size_t output = input.below(4) == 0 ? input.below(last + 1) : last;
  options.outputs.emplace_back(original.node(static_cast<tfg::NodeId>(output)).name());
  options.max_constant_growth = 1 << 12;
  static const std::vector<std::string> names = tfg::optimize_pass_names();
  if (input.flip()) options.skip.push_back(names[input.below(names.size())]);

  const tfg::Result<tfg::Optimized> once = tfg::optimize(model, options);
  if (!once) {
    const bool is_past_limit =
        once.error().code() == tfg::Errc::too_large || once.error().code() == tfg::Errc::too_deep;
    require(once.error().cause().find("never stop") == std::string::npos, "the passes come to an end");
    require(is_past_limit || !tfg::freeze(model, options), "what freezes can be optimized");
    return;
  }
  const tfg::Result<std::string> bytes = once->draft.to_bytes();
  if (!bytes) return;
  require(static_cast<bool>(tfg::verify(*bytes, tfg::Format::graph_def)), "the result verifies");
  const tfg::Graph& graph = once->draft.skeleton().graph();
  require(graph.duplicate_nodes().empty(), "names are unique");
  require(graph.nodes_with_unresolved_inputs().empty(), "every input names a node");
  for (const auto& [key, tensor] : once->inputs) require(static_cast<bool>(graph.find(key)), "an input stays");
  require(static_cast<bool>(graph.find(options.outputs[0])), "the output stays");
  const tfg::Result<tfg::Optimized> twice = tfg::optimize(once->draft, options);
  if (twice && twice->inputs == once->inputs) require(twice->ops_after == once->ops_after, "twice equals once");
}

}  // namespace optimize_fuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::Input input(data, size);
  tfg::LoadOptions options;
  options.limits = fuzz::small_limits();
  const tfg::Result<tfg::Model> model = tfg::load(tfg::SharedBytes(input.bytes()), options);
  if (model) optimize_fuzzer::check(*model, input);
  return 0;
}
