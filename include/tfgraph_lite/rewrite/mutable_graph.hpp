#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/rewrite/node_ref.hpp"

namespace tfgraph_lite {

/// The way to edit a graph or the body of one of its functions. It lies over a draft: a node that is not touched is
/// written as it was stored, and no weight is read until it is asked for. Each edit costs what it touches.
///
/// It is a handle: copies, and the bodies that `function` gives, share their edits, so use them from one thread at a
/// time. Edits return no errors. The first mistake is kept, and `commit` gives it.
class MutableGraph {
 public:
  /// Starts an empty GraphDef. The default version is the first in which every attr means what it does today.
  explicit MutableGraph(const Versions& versions = {27, 0}, const Limits& limits = {},
                        const std::vector<OpDef>& custom_ops = {});
  /// The graph of a model in any container. Its roots are its placeholders, the nodes that nothing reads, and all that
  /// signatures, collections, assets and the saver name.
  explicit MutableGraph(const Draft& draft);
  /// The same, with these nodes or tensors as roots in place of the placeholders and the nodes that nothing reads.
  MutableGraph(const Draft& draft, const std::vector<std::string>& roots);

  /// What it started from.
  const Draft& base() const&;
  detail::NameTheTemporaryFirst base() const&& = delete;
  /// The model with all edits to all bodies. It refuses a root that is gone, and whatever `check` finds that it did not
  /// in the base. Recorded shapes that an edit may have outdated are inferred again.
  Result<Draft> commit() const;

  // Nodes. The lists are copies, so they can be walked while the graph changes.

  /// In the order of their ids, without a function's arguments.
  std::vector<NodeRef> nodes() const;
  std::vector<NodeRef> nodes_with_op(std::string_view op) const;
  /// Each after its producers, but for the edges that close loops.
  std::vector<NodeRef> sorted_nodes() const;
  /// These and all that they depend on, in such an order.
  std::vector<NodeRef> fan_in(const std::vector<NodeRef>& nodes) const;
  /// One more than the highest id.
  std::size_t id_count() const;
  /// Each is false if there is no such node.
  NodeRef node(NodeId id) const;
  NodeRef find(std::string_view name) const;
  /// `x` or `x:1`.
  TensorRef find_tensor(std::string_view name) const;

  // What is known of a tensor.

  /// The value of a Const that is not fed, of any size.
  std::optional<Tensor> constant(const TensorRef& tensor) const;
  /// What was inferred for the base, which happens on the first call. Only the dtype is known of a tensor that an edit
  /// may have changed, or that is new and neither a constant nor in another's place.
  TensorType type_of(const TensorRef& tensor) const;
  /// Its value, where that inference found it, as it may from shapes.
  std::optional<Tensor> inferred_value(const TensorRef& tensor) const;
  /// Whether exactly one input reads it, and it is no root or result.
  bool has_one_use(const TensorRef& tensor) const;
  /// How many edges leave a node: from all of its outputs, as control edges, and to the outside.
  std::size_t use_count(const NodeRef& node) const;
  /// Whether the results are the same without it: nothing depends on it, and TensorFlow would not run it anyway.
  bool is_unused(const NodeRef& node) const;

  // Edits.

  /// Adds a node, with a number after its name if that is taken. Its type and count attrs, such as `T` and `N`, follow
  /// from the inputs whose dtypes are known.
  NodeRef add(std::string_view name, std::string_view op, const std::vector<TensorRef>& inputs = {}) const;
  /// The same with the op, attrs and device of a node from any body, and no edges.
  NodeRef add_copy(std::string_view name, const NodeRef& original) const;
  TensorRef add_constant(const Tensor& value, std::string_view name = "Const") const;
  /// A constant called `READER/role`, for `reader` to read in place of `dropped`. It has their `controls_for`.
  TensorRef constant_for(const NodeRef& reader, std::string_view role, const Tensor& value,
                         const std::vector<TensorRef>& dropped) const;
  /// The node for a control dependency on this tensor. After a Switch, an If or a While, that is a new Identity.
  NodeRef control_for(const TensorRef& tensor) const;
  /// The control dependencies that a node needs once it no longer reads these tensors. Most tensors need none.
  std::vector<NodeRef> controls_for(const std::vector<TensorRef>& dropped) const;

  /// Has every reader of `from` read `to`. Either they have the same value, or `to` is computed from `from`: then its
  /// own node, and the added nodes on the way to it, are left as they are. A node that is fed keeps its name. If `from`
  /// is any other root, or has control dependencies, itself or through a constant, an Identity takes its place.
  /// Effects that only the inputs of `from` lead to are dropped; `NodeRef::replace_with` keeps them.
  void replace_uses(const TensorRef& from, const TensorRef& to) const;
  /// The same for two equal tensors that depend on the same effects, so that readers need no Identity.
  void move_uses(const TensorRef& from, const TensorRef& to) const;
  /// Removes a node. A control dependency on it passes to its producers. Its readers must get other inputs.
  void erase(const NodeRef& node) const;
  /// Removes all that no root or result needs, so `keep` a new output first. Gives the number of nodes.
  std::size_t remove_unused() const;
  /// Makes a root of a tensor of the top level, or of a node; in a function, such a node is always run.
  void keep(const TensorRef& tensor) const;
  void keep(const NodeRef& node) const;
  /// In a function, no longer has a node run for its own sake.
  void release(const NodeRef& node) const;
  /// Says that the caller may feed a node.
  void mark_fed(const NodeRef& node) const;
  /// While true, the caller vouches that edits to any body leave the shape of each stored tensor as it is, and any
  /// value that `inferred_value` gives. What was inferred and recorded then stays in use.
  void promise_same_shapes(bool is_promised = true) const;
  /// Has the commit write this body's nodes in the order of `sorted_nodes`, which starts from the roots.
  void sort() const;
  /// The nodes that were added or edited, or gained or lost a reader, since the last call.
  std::vector<NodeRef> take_changed() const;

  // Functions.

  /// The body of a function of the library. One with attrs or lists among its arguments is `Errc::unsupported`.
  Result<MutableGraph> function(std::string_view name) const;
  /// Adds an empty function, with a number after `name` if that is taken. Give it arguments, nodes and results, and
  /// `keep` its control outputs. It is stateful if one of its ops is.
  Result<MutableGraph> add_function(std::string_view name) const;
  /// Adds a copy of a function as it is now, with a number after `name` if that is taken.
  Result<MutableGraph> copy_function(std::string_view original, std::string_view name) const;
  /// The top level and the functions that it may run, callers first. Those that must not change are left out: what
  /// `function` refuses, and what a SymbolicGradient differentiates.
  std::vector<MutableGraph> bodies() const;
  /// Removes the functions that neither the top level nor the object graph leads to.
  void remove_unused_functions() const;

  /// Of a function's body; empty for the top level.
  std::string_view name() const;
  std::vector<NodeRef> arguments() const;
  std::vector<TensorRef> results() const;
  std::vector<NodeRef> control_results() const;
  /// Sets an attr of the function itself, such as `_noinline`.
  void set_function_attr(std::string_view key, const AttrValue& value) const;

  // Changes to a function's signature, which every caller must be changed to match.

  /// Each goes after the others, with a number after its name if that is taken.
  TensorRef add_argument(std::string_view name, DType dtype) const;
  void add_result(std::string_view name, const TensorRef& tensor) const;
  void set_argument_type(std::size_t index, const TensorType& type) const;
  void set_result_dtype(std::size_t index, DType dtype) const;
  /// Each flag of `is_gone` is for one argument, which must have no reader, or one result.
  void remove_arguments(const std::vector<bool>& is_gone) const;
  void remove_results(const std::vector<bool>& is_gone) const;

 private:
  friend struct detail::Handles;

  explicit MutableGraph(detail::Hold body) : body_(std::move(body)) {}

  detail::Hold body_;
};

namespace detail {

/// For the library's own rewrites: `commit` without `check`. It refuses only broken edges, cycles and lost roots.
Result<Draft> commit_trusted(const MutableGraph& graph);

}  // namespace detail
}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/rewrite/detail/mutable_graph.ipp"
#endif
