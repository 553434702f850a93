#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "tfgraph_lite/model/model.hpp"

namespace tfgraph_lite {

/// A body of a program: `kTopLevel` is the graph, and the library's functions follow in stored order.
using BodyId = std::uint32_t;
inline constexpr BodyId kTopLevel = 0;
inline constexpr BodyId kNoBody = ~BodyId{0};

/// How a node runs a function.
enum class CallKind : std::uint8_t {
  call,            ///< Once, and its outputs are the function's results.
  branch,          ///< At most once, as one of several; its outputs are the results of the one that ran.
  loop_condition,  ///< Before each round of a loop, on the loop's values.
  loop_body,       ///< Each round. Its results are the next round's values, and at last the node's outputs.
  gradient,        ///< It does not run the function, but one derived from its nodes and the library's gradients.
  other,           ///< As its op sees fit, as a dataset does. The arguments are not the node's inputs.
};

/// One function that a node names, and how its arguments are bound.
struct Call {
  std::string_view function;  ///< Which the library may lack.
  std::string_view key;       ///< The attr that names it. Empty where the op does, or an attr of a func attr.
  FuncRefView ref;            ///< Has the values of the function's own attrs, unless the op names it.
  CallKind kind = CallKind::other;
  /// The node's data inputs from `first_input` on are the arguments from `first_argument` on, if `is_bound()`.
  std::size_t first_input = 0, first_argument = 0;

  bool is_bound() const { return kind < CallKind::gradient; }
};

/// The graph and the function bodies of one meta graph, and who calls whom. A body is indexed when it is first asked
/// for. Copies share that work, so use them from one thread at a time. It keeps its model alive.
class Program {
 public:
  explicit Program(const Model& model);
  /// Of another of the model's meta graphs.
  Program(const Model& model, const MetaGraphView& meta_graph);

  const MetaGraphView& meta_graph() const&;
  const OpSet& ops() const&;
  detail::NameTheTemporaryFirst meta_graph() const&& = delete;
  detail::NameTheTemporaryFirst ops() const&& = delete;

  /// The graph and each function, those whose name is taken included.
  std::size_t body_count() const;
  /// The first function with this name, or `kNoBody`.
  BodyId find(std::string_view function) const;
  /// Empty for the top level.
  FunctionView function(BodyId body) const&;
  detail::NameTheTemporaryFirst function(BodyId) const&& = delete;
  /// A body's index, with its ports resolved.
  Result<OwnedGraph> graph(BodyId body) const;

  /// The functions that a node names: by its op, and in its attrs at any depth.
  std::vector<Call> calls(const NodeView& node) const;
  /// The same for a node that is not stored, given its op and all of its attrs.
  std::vector<Call> calls(std::string_view op, Span<const AttrView> attrs) const;

  /// The functions that TensorFlow may run on a node's behalf though the node does not call them: its custom gradient,
  /// and a function that has its op's name, which Python's loader prefers.
  std::vector<BodyId> companions(const NodeView& node) const;
  /// The same for a function: those that its own attrs name, its gradient, the other implementations of its interface,
  /// and others of its name.
  std::vector<BodyId> companions(BodyId function) const;
  /// The functions that TensorFlow may pick by itself: gradients, implementations of an interface, and those whose
  /// name another function or an op has too.
  std::vector<BodyId> stand_ins() const;
  /// The functions that the object graph offers to Python, though no node need name them.
  std::vector<BodyId> object_functions() const;

 private:
  struct Data;
  std::shared_ptr<Data> data_;
};

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/model/detail/program.ipp"
#endif
