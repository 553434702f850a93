#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/limits.hpp"
#include "tfgraph_lite/graph/graph.hpp"
#include "tfgraph_lite/ops/builtin.hpp"
#include "tfgraph_lite/view/meta_graph.hpp"

namespace tfgraph_lite {

/// Where an op's definition comes from, in the order in which they are tried.
enum class OpOrigin : std::uint8_t { builtin, custom, function, op_list, unknown };

namespace detail {
class PortCache;

/// Whether working out one node's ports from this definition could cost far more than reading the node. A file could
/// use that to take quadratic time, so such an op's ports count as unknown. Arguments of a stated dtype are cheap.
bool is_too_elaborate(const OpDef& op);
}  // namespace detail

/// The ops that a model can use: TensorFlow's own, then the user's, then the file's functions, then its op list.
/// Copies are cheap, and it can be shared between threads.
class OpSet final : public PortResolver {
 public:
  /// Only TensorFlow's own ops.
  OpSet() = default;
  /// Those too, with `custom_ops`, which are copied, and those that the meta graph defines.
  explicit OpSet(const MetaGraphView& meta_graph, Span<const OpDef> custom_ops = {}, const Limits& limits = {});

  /// An op's definition, or null.
  const OpDef* find(std::string_view op) const;
  OpOrigin origin(std::string_view op) const;

  /// A node's attr, or else its op's default: exports leave defaults out.
  AttrView attr(const NodeView& node, std::string_view key) const;

  /// The dtype of each output. Where the op or one of the attrs that count its outputs is unknown, there is one
  /// `DType::invalid` for each port up to the highest in use, and at least one.
  std::vector<DType> output_dtypes(const Node& node) const;
  /// The dtype that each data input should have, or `Errc::not_found` where the op or an attr that counts is unknown.
  Result<std::vector<DType>> input_dtypes(const NodeView& node) const;

  /// The size of `output_dtypes(node)`, so never -1.
  std::int32_t output_count(const Node& node) const override { return count_outputs(node); }
  /// It reads the node only where a list comes before the argument.
  std::int32_t first_port(const Node& node, std::string_view argument) const override {
    return find_port(node, argument);
  }

 private:
  // No virtual function is defined outside the class, or GCC would emit them all in every file that includes this.
  std::int32_t count_outputs(const Node& node) const;
  std::int32_t find_port(const Node& node, std::string_view argument) const;

  friend struct detail::Access;
  friend class detail::PortCache;

  struct Entry;
  struct Others;

  // For a caller that has found the meta graph's functions already.
  OpSet(const MetaGraphView& meta_graph, const std::vector<FunctionView>& functions, Span<const OpDef> custom_ops,
        const Limits& limits);

  Entry look_up(std::string_view op) const;
  std::int32_t ports_before(const Node& node, const Entry& entry, std::size_t index) const;
  std::uint32_t ports_in_use(const Node& node) const;
  bool expand(const NodeView& node, const OpDef& op, Span<const ArgumentDef> arguments, std::vector<DType>& dtypes,
              std::size_t also_allowed = 0) const;

  std::shared_ptr<const Others> others_;
  std::uint32_t max_ports_ = Limits().max_ports;
};

namespace detail {

/// An `OpSet`'s answers for the nodes of one graph, remembered, so that many edges from a large node read it once.
class PortCache final : public PortResolver {
 public:
  explicit PortCache(const OpSet& ops) : ops_(&ops) {}

  std::int32_t output_count(const Node& node) const override { return ops_->output_count(node); }

  std::int32_t first_port(const Node& node, std::string_view argument) const override {
    return find_port(node, argument);
  }

 private:
  std::int32_t find_port(const Node& node, std::string_view argument) const;

  static constexpr std::int64_t kNotAsked = -2;

  const OpSet* ops_;
  mutable std::vector<std::int64_t> ends_;   // For each node, where its run of `ports_` ends, or 0.
  mutable std::vector<std::int64_t> ports_;  // A node's run has its arguments' first ports, last to first.
};

}  // namespace detail

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/ops/detail/op_set.ipp"
#endif
