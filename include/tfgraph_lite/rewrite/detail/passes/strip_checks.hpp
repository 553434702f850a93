#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/rewrite/detail/effect_finder.hpp"
#include "tfgraph_lite/rewrite/detail/inline/nodes.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// Removes checks and printing, and the branches that guarded them. Any other effect before them stays.
///
///     Assert(c), PrintV2(s)           =>   NoOp
///     CheckNumerics(x), Print(x, y)   =>   x
class StripChecks final : public Pass {
 public:
  explicit StripChecks(bool is_wanted) : is_wanted_(is_wanted) {}

  std::string_view name() const override { return "strip_checks"; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    return is_wanted_ && (strip(node) || remove_idle_branch(graph, node) || remove_idle_merge(graph, node));
  }

  /// False if the node is no check and prints nothing.
  static bool strip(const NodeRef& node) {
    if (node.computes({"Assert", "PrintV2"})) {
      node.replace_with("NoOp", {});
      return true;
    }
    if (!node.computes({"CheckNumerics", "CheckNumericsV2", "Print"}) || !node.input(0)) return false;
    node.replace_with(node.input(0));
    return true;
  }

 private:
  static constexpr std::size_t kSearchSteps = 256;

  // A function runs a stateful If though nothing depends on it.
  static bool remove_idle_branch(const MutableGraph& graph, const NodeRef& node) {
    if (!node.computes({"If", "Case"}) || graph.use_count(node) != 0) return false;
    if (shared_effects(graph).in_functions(node).has(Effects::kActs)) return false;
    node.become("NoOp");
    return true;
  }

  // TensorFlow 1 guards an Assert by a Switch and a Merge. One side or the other always runs.
  static bool remove_idle_merge(const MutableGraph& graph, const NodeRef& node) {
    if (!node.computes({"Merge"}) || node.input_count() != 2 || node.is_root() || node.has_controls()) return false;
    if (!node.outputs_in_use().empty()) return false;
    std::vector<TensorRef> sides;
    if (!find_switches(node.input(0), sides)) return false;
    const std::size_t first_count = sides.size();
    if (!find_switches(node.input(1), sides) || first_count == 0 || first_count == sides.size()) return false;
    std::vector<TensorRef> before;
    for (std::size_t place = 0; place < sides.size(); ++place) {
      const NodeRef branch = sides[place].node();
      if (predicate_of(branch) != predicate_of(sides[0].node()) || branch.has_controls()) return false;
      if (sides[place].port() < 0 || (sides[place].port() == sides[0].port()) != (place < first_count)) return false;
      for (const TensorRef& input : branch.inputs()) before.push_back(input);
    }
    node.become("NoOp").set_controls(graph.controls_for(before));
    return true;
  }

  static TensorRef predicate_of(const NodeRef& branch) {
    const TensorRef predicate = branch.input(1);
    return predicate.node().computes({"Identity"}) ? relayed(predicate) : predicate;
  }

  // Adds the outputs of the Switches that lead to a tensor. False if a node on the way is not pure.
  static bool find_switches(const TensorRef& last, std::vector<TensorRef>& sides) {
    std::vector<TensorRef> pending = {last};
    KeyTable seen;
    for (std::size_t next = 0; next < pending.size();) {
      const TensorRef tensor = pending[next++];
      const NodeRef node = tensor.node();
      if (node.computes({"Switch"})) {
        sides.push_back(tensor);
      } else if (seen.insert(node.id())) {
        if (!node.traits().is_pure() || node.is_fed() || pending.size() > kSearchSteps) return false;
        for (const TensorRef& input : node.inputs()) pending.push_back(input);
        for (const NodeRef& control : node.controls()) pending.push_back(control.output(kControlPort));
      }
    }
    return true;
  }

  bool is_wanted_;
};

}  // namespace tfgraph_lite::detail
