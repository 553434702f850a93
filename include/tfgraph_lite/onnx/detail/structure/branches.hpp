#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tfgraph_lite/onnx/detail/structure/outline.hpp"

namespace tfgraph_lite::detail::lowering {

/// Makes an If of the Merges that join the two sides of one predicate. A Merge of anything else stays, and is refused.
///
///     Switch:1 -> f, Switch:0 -> g -> Merge    =>    If(f, g) -> Identity
class BranchStructure {
 public:
  explicit BranchStructure(const MutableGraph& graph) : graph_(graph), is_copied_(graph.id_count()) {}

  void apply() {
    const std::vector<NodeRef> nodes = graph_.sorted_nodes();
    for (const NodeRef& node : nodes) place(node);
    schedule(nodes);
    graph_.remove_unused();
  }

 private:
  /// Where a node runs: 0 outside all branches, and else twice a branch's number, counted from 1, plus its side.
  using Region = std::size_t;
  static constexpr Region kNowhere = ~Region{0};

  /// A predicate within a region, and the Merges that end it.
  struct Branch {
    Region outer;
    TensorRef predicate;
    std::size_t depth;
    std::size_t merges_left = 0;
    std::vector<NodeRef> ready{};
  };

  Branch& branch_of(Region region) { return branches_.value(region / 2 - 1); }
  std::size_t depth_of(Region region) { return region == 0 ? 0 : branch_of(region).depth; }
  Region region_of(const NodeRef& node) const { return node.id() < regions_.size() ? regions_[node.id()] : 0; }
  void set_region(const NodeRef& node, Region region) {
    if (node.id() >= regions_.size()) regions_.resize(graph_.id_count());
    regions_[node.id()] = region;
  }

  static TensorRef predicate_of(const NodeRef& gate) {
    TensorRef predicate = gate.input(1);
    while (predicate.node().computes({"Identity", "Switch"})) predicate = predicate.node().input(0);
    return predicate;
  }

  Region region_of(const TensorRef& tensor) {
    constexpr std::size_t kMostDepth = 64;
    const Region outer = region_of(tensor.node());
    if (outer == kNowhere || !tensor.node().computes({"Switch"}) || (tensor.port() != 0 && tensor.port() != 1))
      return outer;
    if (depth_of(outer) == kMostDepth) return kNowhere;
    const TensorRef predicate = predicate_of(tensor.node());
    const std::string within = std::to_string(outer);
    branches_.emplace({key_of(predicate), within}, Branch{outer, predicate, depth_of(outer) + 1});
    return 2 * (branches_.keys().find({key_of(predicate), within}) + 1) + static_cast<Region>(tensor.port());
  }

  // The inner of two regions, if one lies in the other.
  Region inner(Region a, Region b) {
    if (a == kNowhere || b == kNowhere) return kNowhere;
    if (depth_of(a) < depth_of(b)) std::swap(a, b);
    Region around = a;
    while (depth_of(around) > depth_of(b)) around = branch_of(around).outer;
    return around == b ? a : kNowhere;
  }

  // The region of a Merge's first input, if its second is the other side of that.
  Region joined_by(const NodeRef& node) {
    if (!node.computes({"Merge"}) || node.input_count() != 2) return kNowhere;
    const Region first = region_of(node.input(0)), second = region_of(node.input(1));
    return first != kNowhere && first > 1 && second == (first ^ 1) ? first : kNowhere;
  }

  void place(const NodeRef& node) {
    if (node.computes({"Merge"}) && node.input_count() == 1 && node.output(1).uses().empty())
      node.become("Identity", {node.input(0)});
    if (const Region joined = joined_by(node); joined != kNowhere) {
      ++branch_of(joined).merges_left;
      return set_region(node, branch_of(joined).outer);
    }
    Region region = node.op() == "Merge" ? kNowhere : 0;
    for (const TensorRef& input : node.inputs()) region = inner(region, region_of(input));
    for (const NodeRef& control : node.controls()) region = inner(region, region_of(control));
    set_region(node, region);
  }

  // A Merge waits for the others of its branch for as long as anything else can go on. Those that are then ready do not
  // depend on one another, so they can be one If.
  void schedule(const std::vector<NodeRef>& nodes) {
    std::vector<std::size_t> waits(graph_.id_count());
    std::vector<std::vector<NodeId>> readers(graph_.id_count());
    std::vector<NodeId> ready;
    std::vector<Region> whole, partial;
    for (const NodeRef& node : nodes) {
      for (const NodeRef& producer : producers_of(node)) {
        if (!producer || producer.is_argument()) continue;
        readers[producer.id()].push_back(node.id());
        ++waits[node.id()];
      }
      if (waits[node.id()] == 0 && !node.is_argument()) ready.push_back(node.id());
    }
    const auto finish = [&](const NodeRef& node) {
      for (const NodeId reader : readers[node.id()]) {
        if (--waits[reader] == 0) ready.push_back(reader);
      }
    };
    while (!ready.empty() || !whole.empty() || !partial.empty()) {
      if (!ready.empty()) {
        const NodeRef node = graph_.node(ready.back());
        ready.pop_back();
        const Region joined = joined_by(node);
        if (joined == kNowhere) {
          finish(node);
          continue;
        }
        branch_of(joined).ready.push_back(node);
        (--branch_of(joined).merges_left == 0 ? whole : partial).push_back(joined);
        continue;
      }
      std::vector<Region>& regions = whole.empty() ? partial : whole;
      const Region otherwise = regions.back() & ~Region{1};
      regions.pop_back();
      const std::vector<NodeRef> merges = std::exchange(branch_of(otherwise).ready, {});
      if (!merges.empty()) make_if(otherwise, merges);
      for (const NodeRef& merge : merges) finish(merge);
    }
  }

  // A Switch that leads into the branch stands for its input.
  TensorRef outside(const TensorRef& tensor, Region otherwise) {
    return region_of(tensor) != kNowhere && (region_of(tensor) | 1) == (otherwise | 1) ? tensor.node().input(0)
                                                                                       : tensor;
  }

  void make_if(Region otherwise, const std::vector<NodeRef>& merges) {
    std::vector<Outline> sides;
    std::vector<TensorRef> arguments, results;
    KeyTable places;
    for (const Region side : {otherwise + 1, otherwise}) {
      results.clear();
      for (const NodeRef& merge : merges) results.push_back(merge.input(region_of(merge.input(0)) == side ? 0 : 1));
      const Outline& part = sides.emplace_back(results, [&](const NodeRef& node) { return region_of(node) == side; });
      for (const TensorRef& tensor : part.read) {
        if (places.insert(key_of(outside(tensor, otherwise)))) arguments.push_back(outside(tensor, otherwise));
      }
      is_copied_.resize(graph_.id_count());
      if (any_of(part.nodes, [&](const NodeRef& node) { return is_copied_[node.id()] && must_run_once(node); })) return;
      for (const NodeRef& node : part.nodes) is_copied_[node.id()] = true;
      copied_ += part.nodes.size();
    }
    if (copied_ > limits_of(graph_).max_inlined_nodes) return;

    const Branch& branch = branch_of(otherwise);
    const NodeRef made = graph_.add(head(merges[0].name(), merges[0].name().rfind('/')), "If");
    set_region(made, branch.outer);
    for (std::size_t side = 0; side < 2; ++side) {
      const auto place_of = [&](const TensorRef& tensor) { return places.find(key_of(outside(tensor, otherwise))); };
      const MutableGraph function = sides[side].copy(graph_, side == 0 ? "then" : "else", arguments, place_of);
      made.set_attr(side == 0 ? "then_branch" : "else_branch", AttrValue::func(function.name()));
      for (const NodeRef& control : sides[side].awaited) made.add_control(control);
    }
    made.set_attr("Tcond", DType::boolean)
        .set_attr("Tin", Outline::dtypes_of(arguments))
        .set_attr("Tout", Outline::dtypes_of(results));
    const NodeRef predicate = become_scalar(graph_.add(concat(made.name(), "/predicate"), "NoOp"), branch.predicate);
    set_region(predicate, branch.outer);
    arguments.insert(arguments.begin(), predicate.output());
    made.set_inputs(arguments);
    for (std::size_t port = 0; port < merges.size(); ++port) {
      replace_index(merges[port], otherwise, arguments[0]);
      merges[port]
          .become("Identity", {made.output(static_cast<std::int32_t>(port))})
          .set_attr("T", Outline::dtype_of(results[port]));
    }
  }

  // A Merge's second output says which input it took.
  void replace_index(const NodeRef& merge, Region otherwise, TensorRef is_second) {
    if (merge.output(1).uses().empty()) return;
    if (region_of(merge.input(0)) != otherwise)
      is_second = graph_.add(concat(merge.name(), "/not"), "LogicalNot", {is_second}).output();
    const NodeRef index =
        graph_.add(concat(merge.name(), "/index"), "Cast", {is_second}).set_attr("DstT", DType::int32);
    for (const NodeRef& node : {is_second.node(), index}) set_region(node, region_of(merge));
    graph_.move_uses(merge.output(1), index.output());
  }

  const MutableGraph& graph_;
  Table<Branch> branches_;
  std::vector<Region> regions_;  // By node, as is the next.
  std::vector<bool> is_copied_;
  std::size_t copied_ = 0;
};

}  // namespace tfgraph_lite::detail::lowering
