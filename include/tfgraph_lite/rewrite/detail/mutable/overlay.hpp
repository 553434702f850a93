#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/model/detail/reach.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/edges.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/key_filter.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/workspace.hpp"
#include "tfgraph_lite/view/detail/conventions.hpp"

namespace tfgraph_lite::detail {

struct AttrEdit {
  std::string_view key;
  const Patchwork* value = nullptr;  ///< An `AttrValue`, or null if the attr is removed.
  bool is_implied = false;           ///< It follows from the node's inputs.
};

/// A node is its stored bytes, and what has changed since.
struct NodeState {
  std::string_view name, device;
  const OpInfo* op = nullptr;
  Bytes stored;                   ///< Empty for a new node, and for one that took another op.
  const Draft* origin = nullptr;  ///< The draft that holds those bytes.
  std::vector<AttrEdit> edits;
  KeyFilter stored_keys;
  Port inferred_as;  ///< A stored tensor whose inferred type is that of port 0.

  bool is_argument = false, is_fed = false, is_in_flow = false;
  bool is_edited = false;  ///< Its stored bytes no longer say what it is.
  bool is_queued = false;  ///< It is among the changed nodes.
  /// An edit may have changed its outputs, and whether its readers are marked so too.
  bool is_stale = false, are_readers_stale = false;
  std::uint32_t root_count = 0;  ///< Its edges to the sink of the top level.
};

/// An argument or a result of a function.
struct Parameter {
  std::string_view name;
  std::uint32_t stored_index = 0;    ///< Unless it was added.
  NodeId node = kNoNode;             ///< Of an argument.
  std::optional<TensorType> type{};  ///< If it was added or changed.
};

/// The last node that was given each name which the index lacks.
struct NewNames {
  NewNames() = default;
  NewNames(const NewNames& other) : nodes(other.nodes) {
    for (std::size_t index = 0; index < nodes.size(); ++index) names.add(other.names.text(index));
  }

  KeyTable names;
  std::vector<NodeId> nodes;
};

/// One body that is being edited: the state behind `MutableGraph` and `NodeRef`.
///
/// A hidden node, the sink, reads all that leaves the body: the roots of the top level, or a function's results. So
/// those edges move, and keep nodes in use, as any others do.
class Overlay {
 public:
  Workspace* space = nullptr;
  BodyId body_id = kNoBody;
  OwnedGraph index;
  Array<NodeState> nodes;
  Edges edges;
  NodeId sink = kNoNode;
  bool is_changed = false, is_sorted = false;
  std::vector<NodeId> changed;
  std::map<NodeId, std::vector<NodeId>> colocations;  ///< The nodes that each `_class` attr names.
  std::vector<Port> signature_inputs;
  BodyId inferred_body = kNoBody;  ///< The stored body whose ids these are.

  // Only of a function.
  bool is_function = false;
  std::string_view name;
  FunctionView function;
  const Draft* origin = nullptr;
  std::vector<Parameter> arguments, results;
  std::vector<AttrEdit> function_attrs;  ///< Those that were set, oldest first.

  /// Counts up whenever a node comes, goes or takes another op, and whenever an edge changes.
  std::uint64_t revision() const { return node_changes_ + edges.revision(); }

  bool has(NodeId id) const { return id < outlines_.size() && !outlines_[id].is_erased && id != sink; }

  NodeId find(std::string_view wanted) const {
    const std::size_t renamed = new_names_.names.find(wanted);
    if (renamed != KeyTable::kAbsent && is_called(new_names_.nodes[renamed], wanted)) return new_names_.nodes[renamed];
    const NodeId stored = index.find(wanted).id();
    return is_called(stored, wanted) ? stored : kNoNode;
  }

  /// `wanted` if no node has it, or else that with a number.
  std::string free_name(std::string_view wanted) {
    std::string chosen(wanted);
    while (find(chosen) != kNoNode) chosen = concat(wanted, '_', ++clashes_);
    return chosen;
  }

  /// The name must be free.
  void set_name(NodeId id, std::string free) {
    const std::size_t place = new_names_.names.add(nodes[id].name = space->keep(std::move(free)));
    new_names_.nodes.resize(new_names_.names.size());
    new_names_.nodes[place] = id;
    touch(id);
    touch_consumers(id);
  }

  NodeId add(NodeState node) {
    outlines_.push_back({false, node.op->traits.flow == FlowRole::next_iteration});
    nodes.push_back(std::move(node));
    edges.add_node();
    ++node_changes_;
    return static_cast<NodeId>(nodes.size() - 1);
  }

  /// One that is already erased, for an edge to dangle from.
  NodeId add_missing(std::string_view missing_name) {
    NodeState node;
    node.name = missing_name;
    node.op = nodes[sink].op;
    const NodeId id = add(std::move(node));
    outlines_[id].is_erased = true;
    return id;
  }

  NodeId add_named(std::string_view wanted, NodeState node) {
    const NodeId id = add(std::move(node));
    set_name(id, free_name(wanted));
    if (space->grown.back() != body_id) space->grown.push_back(body_id);
    log_edit(id, id);
    return id;
  }

  // Attrs.

  NodeView stored(NodeId id) const { return make_view<NodeView>(Cursor(nodes[id].stored)); }

  const AttrEdit* edit_of(NodeId id, std::string_view key) const {
    for (const AttrEdit& edit : nodes[id].edits) {
      if (edit.key == key) return &edit;
    }
    return nullptr;
  }

  static AttrView view_of(const AttrEdit& edit) {
    return edit.value != nullptr ? make_view<AttrView>(edit.key, Cursor(edit.value->skeleton())) : AttrView();
  }

  AttrView stated_attr(NodeId id, std::string_view key) const {
    const AttrEdit* edit = edit_of(id, key);
    if (edit != nullptr) return view_of(*edit);
    return nodes[id].stored_keys.may_have(key) ? stored(id).attr(key) : AttrView();
  }

  AttrView attr(NodeId id, std::string_view key) const {
    const AttrView stated = stated_attr(id, key);
    const OpDef* op = nodes[id].op->def;
    const AttrDef* def = stated.kind() == AttrKind::missing && op != nullptr ? op->find_attr(key) : nullptr;
    return def != nullptr ? def->default_value() : stated;
  }

  void set_attr(NodeId id, std::string_view key, const Patchwork* value, bool is_implied = false) {
    std::vector<AttrEdit>& edits = nodes[id].edits;
    const AttrEdit* known = edit_of(id, key);
    if (known == nullptr) known = &edits.emplace_back(AttrEdit{space->key(key)});
    space->let_go(known->value);
    edits[distance<AttrEdit>(edits.data(), known)] = {known->key, value, is_implied};
    if (nodes[id].op->has_list_output) list_dtypes_.erase(id);
    if (key == "_class") read_colocation(id);
    log_edit(id, id);
    touch(id);
  }

  std::vector<AttrEdit> take_implied_attrs(NodeId id) {
    std::vector<AttrEdit> taken;
    std::vector<AttrEdit>& edits = nodes[id].edits;
    const auto is_implied = [](const AttrEdit& edit) { return edit.is_implied; };
    std::copy_if(edits.begin(), edits.end(), std::back_inserter(taken), is_implied);
    edits.erase(std::remove_if(edits.begin(), edits.end(), is_implied), edits.end());
    return taken;
  }

  void set_op(NodeId id, const OpInfo* op) {
    NodeState& node = nodes[id];
    node.op = op;
    outlines_[id].closes_loop = op->traits.flow == FlowRole::next_iteration;
    node.stored = {};
    node.stored_keys = {};
    ++node_changes_;
    for (const AttrEdit& edit : std::exchange(node.edits, {})) space->let_go(edit.value);
    list_dtypes_.erase(id);
    colocations.erase(id);
    log_edit(id, id);
    touch(id);
    if (is_function) touch_consumers(id);  // They spell its outputs by the op's names for them.
  }

  void read_colocation(NodeId id) {
    colocations.erase(id);
    const Result<Repeated<std::string_view>> groups = stated_attr(id, "_class").as_strings();
    if (!groups) return;
    for (const std::string_view group : *groups) {
      if (starts_with(group, kColocationPrefix)) colocations[id].push_back(find(tail(group, kColocationPrefix.size())));
    }
  }

  // Outputs.

  /// The number of tensors in one of a node's arguments, or -1.
  std::int64_t size_of(NodeId id, const ArgumentDef& argument) const {
    if (!argument.is_list()) return 1;
    if (argument.type_list_attr.empty()) return attr(id, argument.number_attr).as_int().value_or(-1);
    const Result<Repeated<DType>> list = attr(id, argument.type_list_attr).as_dtypes();
    return list ? static_cast<std::int64_t>(list->count()) : -1;
  }

  std::int32_t output_count(NodeId id) const {
    const OpInfo& op = *nodes[id].op;
    if (nodes[id].is_argument) return 1;
    if (op.def == nullptr) return -1;
    if (!op.has_list_output) return static_cast<std::int32_t>(op.def->outputs.size());
    const std::optional<std::vector<DType>>& dtypes = list_dtypes(id);
    return dtypes ? static_cast<std::int32_t>(dtypes->size()) : -1;
  }

  DType dtype(Port tensor) const {
    if (tensor.port < 0 || tensor.port >= output_count(tensor.node)) return DType::invalid;
    if (nodes[tensor.node].is_argument) return attr(tensor.node, "T").as_dtype().value_or(DType::invalid);
    const OpInfo& op = *nodes[tensor.node].op;
    const auto port = static_cast<std::size_t>(tensor.port);
    if (!op.has_list_output) return dtype_of(tensor.node, op.def->outputs[port]);
    const std::optional<std::vector<DType>>& dtypes = list_dtypes(tensor.node);
    return dtypes ? (*dtypes)[port] : DType::invalid;
  }

  // Edges.

  Port input(NodeId id, std::size_t slot) const {
    return slot < edges.inputs(id).size() ? edges[edges.inputs(id)[slot]].from : Port();
  }

  template <class Take>
  void for_each_producer(NodeId id, const Take& take) const {
    for (const EdgeId edge : edges.inputs(id)) take(edges[edge].from);
    for (const EdgeId edge : edges.controls(id)) {
      if (edge != kNoEdge) take(edges[edge].from);
    }
  }

  void connect(Port from, NodeId to) {
    edges.connect(from, to);
    note_edge(from.node, to);
  }

  void move(EdgeId edge, Port from) {
    lose_edge(edges[edge].from.node, edges[edge].to);
    edges.move(edge, from);
    note_edge(from.node, edges[edge].to);
  }

  void remove_control(EdgeId edge) {
    lose_edge(edges[edge].from.node, edges[edge].to);
    edges.remove_control(edge);
  }

  void clear_inputs(NodeId id) {
    for (const EdgeId edge : edges.inputs(id)) lose_edge(edges[edge].from.node, id);
    edges.clear_inputs(id);
  }

  void clear_controls(NodeId id) {
    for (const EdgeId edge : edges.controls(id)) {
      if (edge != kNoEdge) lose_edge(edges[edge].from.node, id);
    }
    edges.clear_controls(id);
  }

  /// Removes a node and the edges into it. Those out of it dangle.
  void remove(NodeId id) {
    clear_inputs(id);
    clear_controls(id);
    for (const AttrEdit& edit : nodes[id].edits) space->let_go(edit.value);
    outlines_[id].is_erased = is_changed = true;
    ++node_changes_;
    colocations.erase(id);
  }

  /// Whether nothing has changed since `sweep`.
  bool is_swept() const { return swept_at_ == revision(); }

  /// Removes all that the sink and these nodes do not depend on, and gives how many that were.
  std::size_t sweep(std::vector<NodeId> roots) {
    roots.insert(roots.begin(), sink);
    Reach needed = fan_in(roots);
    std::size_t count = 0;
    for (NodeId id = 0; id < nodes.size(); ++id) {
      if (!has(id) || needed.has(id)) continue;
      remove(id);
      ++count;
    }
    if (may_have_flow_) find_flow();
    swept_at_ = revision();
    if (needed.order().back() == sink) {  // All that is left comes before the sink.
      whole_order_ = std::move(needed);
      ordered_at_ = revision();
    }
    return count;
  }

  /// Walks back from these nodes, so that the order has each after its producers.
  Reach fan_in(const std::vector<NodeId>& roots) const {
    Reach reach(nodes.size());
    reach.add(roots, [&](NodeId id, const Reach::Next& next) { lead_to_producers(id, next, 0); });
    return reach;
  }

  /// Only to those whose id is at least `least`.
  void lead_to_producers(NodeId id, const Reach::Next& next, NodeId least) const {
    for_each_producer(id, [&](Port from) {
      if (from.node < least || !has(from.node)) return;
      if (outlines_[from.node].closes_loop) return next.anywhere(from.node);
      next.before(from.node);
    });
  }

  /// From the sink first, then from every other node. It is kept until the revision changes.
  const Reach& whole_order() const {
    if (ordered_at_ == revision()) return whole_order_;
    std::vector<NodeId> roots = {sink};
    roots.reserve(nodes.size());
    for (NodeId id = 0; id < nodes.size(); ++id) {
      if (has(id)) roots.push_back(id);
    }
    whole_order_ = fan_in(roots);
    ordered_at_ = revision();
    return whole_order_;
  }

  // What follows from an edit.

  void touch(NodeId id) {
    nodes[id].is_edited = is_changed = true;
    queue(id);
  }

  void queue(NodeId id) {
    if (!std::exchange(nodes[id].is_queued, true)) changed.push_back(id);
  }

  /// Notes that a node may now give other values, as may all that follows it.
  void outdate(NodeId first) {
    if (space->promises_same_shapes) return;
    spread(first, false, [&](NodeState& node) {
      node.is_stale = true;
      node.inferred_as = {};
      const bool calls = node.op->traits.effect == OpEffect::calls || node.op->is_function;
      space->are_callees_stale = space->are_callees_stale || calls;
      return !std::exchange(node.are_readers_stale, true);
    });
  }

  void mark_in_flow(NodeId first) {
    may_have_flow_ = true;
    spread(first, true, [](NodeState& node) { return !std::exchange(node.is_in_flow, true); });
  }

  void find_flow() {
    if (std::exchange(may_have_flow_, false)) {
      for (NodeState& node : nodes) node.is_in_flow = false;
    }
    for (NodeId id = 0; id < nodes.size(); ++id) {
      if (has(id) && starts_flow(id)) mark_in_flow(id);
    }
  }

  bool starts_flow(NodeId id) const {
    const FlowRole role = nodes[id].op->traits.flow;
    return role == FlowRole::branch || role == FlowRole::enter;
  }

 private:
  // What a walk asks of each node. Apart from the rest, it stays in cache.
  struct Outline {
    bool is_erased = false, closes_loop = false;
  };

  bool is_called(NodeId id, std::string_view wanted) const { return has(id) && nodes[id].name == wanted; }

  // Marks last across edits, so that all of them together cost one pass. `mark` is false where it changed nothing.
  template <class Mark>
  void spread(NodeId first, bool with_controls, const Mark& mark) {
    if (mark(nodes[first])) edges.add_consumers(first, with_controls, pending_);
    while (!pending_.empty()) {
      const NodeId id = pending_.back();
      pending_.pop_back();
      if (mark(nodes[id])) edges.add_consumers(id, with_controls, pending_);
    }
  }

  void touch_consumers(NodeId id) {
    edges.add_consumers(id, true, pending_);
    for (const NodeId consumer : pending_) touch(consumer);
    pending_.clear();
  }

  void log_edit(NodeId from, NodeId to) const {
    const bool may_add_effect = from != to || !nodes[to].op->traits.is_pure();
    if (space->effects != nullptr && may_add_effect) space->edits.push_back({body_id, from, to});
  }

  void note_edge(NodeId from, NodeId to) {
    log_edit(from, to);
    if (to == sink && !is_function) ++nodes[from].root_count;
    if (to != sink || is_function) touch(to);
    queue(from);
    if (nodes[from].is_in_flow) mark_in_flow(to);
  }

  void lose_edge(NodeId from, NodeId to) {
    if (to == sink && !is_function) --nodes[from].root_count;
    touch(to);
    queue(from);
  }

  DType dtype_of(NodeId id, const ArgumentDef& argument) const {
    const DType plain =
        argument.type_attr.empty() ? argument.dtype : attr(id, argument.type_attr).as_dtype().value_or(DType::invalid);
    return argument.is_ref ? ref_dtype(plain) : plain;
  }

  // Only the last few are remembered, since a short node can declare many.
  const std::optional<std::vector<DType>>& list_dtypes(NodeId id) const {
    constexpr std::size_t kMostRemembered = std::size_t{1} << 22;
    if (remembered_ > kMostRemembered) list_dtypes_.clear();
    if (list_dtypes_.empty()) remembered_ = 0;
    const auto [place, is_new] = list_dtypes_.try_emplace(id);
    if (!is_new) return place->second;
    std::vector<DType> dtypes;
    for (const ArgumentDef& output : nodes[id].op->def->outputs) {
      const std::int64_t size = size_of(id, output);
      const bool is_typed = !output.type_list_attr.empty();
      if (size < 0 || (!is_typed && size > space->model().limits().max_ports)) return place->second;
      if (!is_typed) dtypes.insert(dtypes.end(), static_cast<std::size_t>(size), dtype_of(id, output));
      if (!is_typed) continue;
      for (const DType each : *attr(id, output.type_list_attr).as_dtypes()) dtypes.push_back(each);
    }
    remembered_ += dtypes.size();
    return place->second = std::move(dtypes);
  }

  Array<Outline> outlines_;  // By node.
  bool may_have_flow_ = false;
  NewNames new_names_;
  mutable std::map<NodeId, std::optional<std::vector<DType>>> list_dtypes_;
  mutable std::size_t remembered_ = 0;
  std::vector<NodeId> pending_;
  std::uint64_t clashes_ = 0, node_changes_ = 0, swept_at_ = 0;
  mutable Reach whole_order_;
  mutable std::uint64_t ordered_at_ = 0;
};

}  // namespace tfgraph_lite::detail
