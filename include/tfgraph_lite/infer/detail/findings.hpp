#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/infer/detail/fact_table.hpp"
#include "tfgraph_lite/infer/rule.hpp"
#include "tfgraph_lite/model/detail/node_kinds.hpp"
#include "tfgraph_lite/model/program.hpp"

namespace tfgraph_lite {

class Inference;

namespace detail::inference {

/// What an `Inference` holds: the facts of one pass.
struct Findings {
  std::optional<Model> model;
  OwnedGraph graph;
  std::shared_ptr<const NodeKinds> kinds = share_new<const NodeKinds>();
  std::vector<std::uint32_t> first_tensor;  ///< By node, and one more.
  FactTable facts;
  /// The types of each node that has several outputs, side by side; and by node where they start, if any has.
  std::vector<TensorType> listed;
  std::vector<std::uint32_t> first_listed;
  std::vector<ShapeMismatch> mismatches;
  std::vector<ShapeMismatch> misfits;  ///< See `misfits_of`.
  std::vector<NodeId> contested;       ///< See `contested_nodes`.

  /// Defined in inference.ipp.
  static Inference publish(std::shared_ptr<const Findings> findings);
  static const Findings& of(const Inference& inference);

  void list_types() {
    std::size_t total = 0;
    for (NodeId node = 0; node < graph.id_count(); ++node) total += output_count(node) > 1 ? output_count(node) : 0;
    if (total == 0) return;
    listed.reserve(total);
    first_listed.resize(graph.id_count());
    for (NodeId node = 0; node < graph.id_count(); ++node) {
      if (output_count(node) < 2) continue;
      first_listed[node] = static_cast<std::uint32_t>(listed.size());
      for (std::size_t port = 0; port < output_count(node); ++port) listed.push_back(type_of(node, port));
    }
  }

  std::size_t output_count(NodeId node) const {
    return node < graph.id_count() ? first_tensor[node + 1] - first_tensor[node] : 0;
  }

  Span<const TensorType> outputs(NodeId node) const {
    const std::size_t size = output_count(node);
    return {size > 1 ? &listed[first_listed[node]] : &type_of(node, 0), size};
  }

  const TensorType& type_of(NodeId node, std::size_t port) const { return at(node, port).type; }

  /// A tensor's fact if it has elements or holds something, and otherwise one that says nothing.
  const Fact& rest_of(NodeId node, std::size_t port) const {
    const Fact& fact = at(node, port);
    return fact.values.empty() && words_in(fact.contents) == 0 ? facts.with_id(FactTable::kNothing) : fact;
  }

  Fact fact_of(NodeId node, std::size_t port) const {
    Fact fact = rest_of(node, port);
    fact.type = type_of(node, port);
    return fact;
  }

  /// What a bound call passes. A loop's functions are given what holds in every round, which is what is known of its
  /// outputs.
  std::vector<Fact> given_to(const Node& node, const Call& call) const {
    std::vector<Fact> given(call.first_argument, {{DType::int32, Shape::scalar()}, {}, {}});  // A counter.
    if (call.kind == CallKind::loop_body || call.kind == CallKind::loop_condition) {
      for (std::size_t port = 0; port < output_count(node.id()); ++port) given.push_back(fact_of(node.id(), port));
      return given;
    }
    for (const Edge& input : node.inputs()) {
      if (!input.is_control() && input.slot >= call.first_input)
        given.push_back(fact_of(input.node.id(), static_cast<std::size_t>(input.port)));
    }
    return given;
  }

 private:
  const Fact& at(NodeId node, std::size_t port) const {
    return port < output_count(node) ? facts[first_tensor[node] + port] : facts.with_id(FactTable::kNothing);
  }
};

}  // namespace detail::inference
}  // namespace tfgraph_lite
