#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "tfgraph_lite/infer/fact.hpp"
#include "tfgraph_lite/infer/rule.hpp"
#include "tfgraph_lite/model/model.hpp"

namespace tfgraph_lite {

class Inference;

namespace detail::inference {

/// What an `Inference` holds: the facts of one pass, with the types side by side and the rest only where there is any.
struct Findings {
  std::optional<Model> model;
  OwnedGraph graph;
  std::vector<std::uint32_t> first_tensor;  ///< By node, and one more.
  std::vector<TensorType> types;            ///< By tensor, as is the next.
  std::vector<std::uint32_t> place_in_rest;
  std::vector<Fact> rest = std::vector<Fact>(1);  ///< The first says nothing.
  std::vector<ShapeMismatch> mismatches;

  /// Defined in inference.ipp.
  static Inference publish(std::shared_ptr<const Findings> findings);
  static const Findings& of(const Inference& inference);

  void take(std::vector<Fact>& facts) {
    types.resize(facts.size());
    place_in_rest.resize(facts.size());
    for (std::size_t tensor = 0; tensor < facts.size(); ++tensor) {
      Fact& fact = facts[tensor];
      types[tensor] = std::move(fact.type);
      if (fact.values.empty() && words_in(fact.contents) == 0) continue;
      place_in_rest[tensor] = static_cast<std::uint32_t>(rest.size());
      rest.push_back(std::move(fact));
    }
  }

  Span<const TensorType> outputs(NodeId node) const {
    if (first_tensor.empty() || node >= first_tensor.size() - 1) return {};
    return {types.data() + first_tensor[node], first_tensor[node + 1] - first_tensor[node]};
  }

  Fact fact_of(NodeId node, std::size_t port) const {
    Fact fact = rest_of(node, port);
    if (port < outputs(node).size()) fact.type = outputs(node)[port];
    return fact;
  }

  const Fact& rest_of(NodeId node, std::size_t port) const {
    return rest[port < outputs(node).size() ? place_in_rest[first_tensor[node] + port] : 0];
  }
};

}  // namespace detail::inference
}  // namespace tfgraph_lite
