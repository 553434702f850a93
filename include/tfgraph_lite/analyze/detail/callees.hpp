#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/detail/needed.hpp"
#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/infer/detail/findings.hpp"
#include "tfgraph_lite/infer/infer.hpp"

namespace tfgraph_lite::detail {

/// A function as the calls see it that give it the same arguments.
struct Callee {
  std::size_t number = 0;  ///< Counts up from 0.
  BodyId body = kNoBody;
  Inference inference;
  const std::vector<NodeId>* order = nullptr;  ///< The nodes that run, each after its inputs.
  const std::vector<Edge>* results = nullptr;
};

/// Opens calls, and infers each function once for each set of arguments.
class Callees {
 public:
  Callees(const Model& model, const Program& program, const InferOptions& options)
      : model_(model), program_(program), inference_(model, options), bodies_(program.body_count()) {}

  Result<Inference> infer_graph() { return inference_.of_graph(); }

  /// The callee lasts as long as this does. It is null for a call that cannot be followed.
  Result<const Callee*> open(const Inference& caller, const Node& node, const Call& call) {
    const Callee* const none = nullptr;
    const BodyId id = program_.find(call.function);
    if (!call.is_bound() || id == kNoBody) return none;
    Body& body = bodies_[id];
    const std::string key = key_of_call(caller, node, call);
    if (const Callee* known = callees_.find({id, key})) return known;
    const Result<Inference> inferred = inference_.of_call(caller, node, call);
    if (!inferred && inferred.error().code() == Errc::not_found) return none;
    if (!inferred) return inferred.error();
    const Graph& graph = inferred->graph();
    if (!std::exchange(body.is_open, true)) {
      body.order = running_order(graph, needed_in_function(program_, id, graph));
      body.results = results_of(program_.function(id), program_.ops(), graph);
    } else if (repeated_ += graph.id_count() + graph.edge_count() / 4; repeated_ > model_.limits().max_inlined_nodes) {
      return make_error(Errc::too_large, "its calls come to over ", model_.limits().max_inlined_nodes,
                        " nodes, which is the limit max_inlined_nodes; select a part of it, or raise the limit");
    }
    return &callees_.emplace({id, key}, Callee{callees_.size(), id, *inferred, &body.order, &body.results});
  }

 private:
  struct Body {
    bool is_open = false;
    std::vector<NodeId> order;
    std::vector<Edge> results;
  };

  static std::string key_of_call(const Inference& caller, const Node& node, const Call& call) {
    const std::vector<inference::Fact> given = inference::Findings::of(caller).given_to(node, call);
    std::string key = concat(call.first_argument, ' ');
    for (const inference::Fact& fact : given) key += concat(static_cast<std::int64_t>(fact.type.dtype), ',');
    return concat(key, ' ', inference::key_of(given));
  }

  const Model& model_;
  const Program& program_;
  CallInference inference_;
  Array<Body> bodies_;
  Table<Callee> callees_;       // By body, and by what is known of the arguments.
  std::uint64_t repeated_ = 0;  // The nodes of the callees that were not a function's first.
};

}  // namespace tfgraph_lite::detail
