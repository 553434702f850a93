#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/rewrite/detail/effect_finder.hpp"
#include "tfgraph_lite/rewrite/detail/passes/known_value.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// Takes the one way that a Switch on a known predicate can go.
///
///     x  false                x
///     Switch                  |
///     :0  :1                  f
///      f   g       ->         |
///      Merge               Identity
///
/// All that follows the other output is dead, by data or control edges, up to a Merge that has another input.
/// That Merge still depends on the effects that came before the dead side.
class ResolveSwitch final : public Pass {
 public:
  std::string_view name() const override { return "resolve_switch"; }
  void begin(const MutableGraph& /*graph*/) override { marks_.clear(); }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (node.traits().flow != FlowRole::branch || node.op() == "_SwitchN" || node.is_root()) return false;
    const std::optional<std::int64_t> predicate = known_scalar(graph, node.input(1));
    if (!predicate || node.input(1).dtype() != DType::boolean || node.input_count() != 2) return false;
    const std::int32_t taken = *predicate != 0 ? 1 : 0;
    if (!find_dead(node.output(1 - taken))) return false;

    const bool follows_effect = std::any_of(survivors_.begin(), survivors_.end(), [&](const NodeRef& merge) {
      return !is_dead(merge) && merge.follows_effect();
    });
    for (const NodeRef& merge : survivors_) {
      if (is_dead(merge)) continue;
      if (follows_effect) keep_effects(graph, merge);
      drop_dead_inputs(graph, merge);
    }
    for (const NodeRef& dead : dead_) {
      graph.release(dead);
      for (const NodeRef& dependent : dead.waiters()) dependent.set_controls({});
    }
    for (const NodeRef& dead : dead_) graph.erase(dead);
    become_identity(graph, node, taken);
    return true;
  }

 private:
  struct Mark {
    std::uint32_t round = 0, live_inputs = 0;
    bool is_dead = false, is_listed = false;
  };

  Mark& mark_of(const NodeRef& node) {
    if (node.id() >= marks_.size()) marks_.resize(node.id() + std::size_t{1});
    if (marks_[node.id()].round != round_) marks_[node.id()] = {round_};
    return marks_[node.id()];
  }
  bool is_dead(const NodeRef& node) { return node && mark_of(node).is_dead; }
  bool is_dead(const TensorRef& tensor) { return tensor == first_dead_ || is_dead(tensor.node()); }
  static bool is_back_edge(const TensorRef& input) { return input.node().traits().flow == FlowRole::next_iteration; }

  // False if something that the graph must keep is dead.
  bool find_dead(const TensorRef& first) {
    ++round_;
    first_dead_ = first;
    dead_.clear();
    survivors_.clear();
    bool is_possible = kill_readers(first);
    for (std::size_t next = 0; next < dead_.size() && is_possible; ++next) {
      const NodeRef node = dead_[next];
      is_possible = !node.is_root() && !node.is_fed();
      for (const TensorRef& output : node.outputs_in_use()) is_possible = is_possible && kill_readers(output);
      for (const NodeRef& dependent : node.waiters()) reach(dependent, false);
    }
    return is_possible && std::all_of(survivors_.begin(), survivors_.end(),
                                      [&](const NodeRef& node) { return is_dead(node) || can_survive(node); });
  }

  bool kill_readers(const TensorRef& tensor) {
    for (const Use& use : tensor.uses()) {
      if (!use.node) return false;
      reach(use.node, !is_back_edge(tensor));
    }
    return true;
  }

  void reach(const NodeRef& node, bool is_by_data) {
    const FlowRole role = node.traits().flow;
    if (is_dead(node)) return;
    if (role == FlowRole::merge || role == FlowRole::trigger) {
      Mark& mark = mark_of(node);
      if (!std::exchange(mark.is_listed, true)) {
        survivors_.push_back(node);
        for (const TensorRef& input : node.inputs()) mark.live_inputs += is_back_edge(input) ? 0U : 1U;
      }
      if (!is_by_data || --mark.live_inputs != 0) return;
    }
    mark_of(node).is_dead = true;
    dead_.push_back(node);
  }

  // A loop cannot lose only its back edge, and the index of the input that arrived must not change.
  bool can_survive(const NodeRef& merge) {
    std::size_t live = 0;
    for (const TensorRef& input : merge.inputs()) {
      if (is_back_edge(input) && is_dead(input)) return false;
      live += is_dead(input) ? 0U : 1U;
    }
    return live == merge.input_count() || merge.output(1).uses().empty() || (live == 1 && !merge.is_root());
  }

  // Some of what a Merge depends on apart from its dead side. The search is short, so it may miss some.
  KeyTable live_fan_in(const NodeRef& merge) {
    constexpr std::size_t kMostNodes = 256;
    KeyTable found;
    std::vector<NodeRef> queue = {merge};
    for (std::size_t next = 0; next < queue.size() && queue.size() < kMostNodes; ++next) {
      if (is_lowered(queue[next])) continue;
      for (const NodeRef& producer : producers_of(queue[next])) {
        if (!is_dead(producer) && !is_lowered(producer) && found.insert(producer.id())) queue.push_back(producer);
      }
    }
    return found;
  }

  // Gives a Merge a control dependency on each live tensor that follows an effect and that only its dead side reads.
  void keep_effects(const MutableGraph& graph, const NodeRef& merge) {
    KeyTable seen = live_fan_in(merge);
    std::vector<TensorRef> pending;
    const auto follow = [&](const NodeRef& node, bool only_dead) {
      for (const TensorRef& input : node.inputs()) {
        if (!only_dead || is_dead(input)) pending.push_back(input);
      }
      for (const NodeRef& control : node.controls()) {
        if (!only_dead || is_dead(control)) pending.push_back(control.output(kControlPort));
      }
    };
    for (follow(merge, true); !pending.empty();) {
      const TensorRef tensor = std::move(pending.back());
      pending.pop_back();
      const NodeRef node = tensor.node();
      if (!node.follows_effect() || (!seen.insert(node.id()) && !(is_lowered(node) && !is_dead(node)))) continue;
      if (is_dead(node) || node.traits().flow == FlowRole::branch) {
        node.traits().flow == FlowRole::exit ? follow_entries(node, pending) : follow(node, false);
      } else {
        merge.add_control(tensor.port() == kControlPort ? node : graph.control_for(tensor));
      }
    }
  }

  // What a loop is given from outside, for one of its exits. Nothing inside it can be depended on from out there.
  static void follow_entries(const NodeRef& exit, std::vector<TensorRef>& entries) {
    KeyTable seen;
    for (Array<std::pair<NodeRef, int>> pending = {{exit, 1}}; !pending.empty();) {
      const auto [node, depth] = std::move(pending.back());
      pending.pop_back();
      if (node.traits().flow == FlowRole::enter && depth == 1) {
        entries.push_back(node.input(0));
        for (const NodeRef& control : node.controls()) entries.push_back(control.output(kControlPort));
        continue;
      }
      for (const NodeRef& producer : producers_of(node)) {
        const int step =
            (producer.traits().flow == FlowRole::exit ? 1 : 0) - (node.traits().flow == FlowRole::enter ? 1 : 0);
        if (seen.insert(producer.id())) pending.emplace_back(producer, depth + step);
      }
    }
  }

  void drop_dead_inputs(const MutableGraph& graph, const NodeRef& merge) {
    std::vector<NodeRef> controls = merge.controls();
    controls.erase(std::remove_if(controls.begin(), controls.end(), [&](const NodeRef& each) { return is_dead(each); }),
                   controls.end());
    merge.set_controls(controls);
    std::vector<TensorRef> live;
    std::int32_t index = 0;
    for (std::size_t slot = 0; slot < merge.input_count(); ++slot) {
      if (is_dead(merge.input(slot))) continue;
      live.push_back(merge.input(slot));
      index = static_cast<std::int32_t>(slot);
    }
    if (live.size() == merge.input_count() && (live.size() != 1 || merge.traits().flow != FlowRole::merge)) return;
    if (!merge.output(1).uses().empty()) {
      const TensorRef known =
          graph.add_constant(Tensor::of<std::int32_t>(Shape::scalar(), {index}), concat(merge.name(), "/index"));
      known.node().add_control(merge);
      merge.set_controls({});
      graph.replace_uses(merge.output(1), known);
      merge.set_controls(controls);
    }
    // A dead control input does not stop a Merge, as it would an Identity.
    if (live.size() > 1 ||
        std::any_of(controls.begin(), controls.end(), [](const NodeRef& each) { return each.is_in_flow(); })) {
      merge.set_inputs(live).set_attr("N", live.size());
      return;
    }
    const DType dtype = merge.output().dtype();
    merge.become(is_ref(dtype) ? "RefIdentity" : "Identity", live).set_attr("T", base_dtype(dtype));
  }

  // What takes the Switch's place still depends on the predicate, which may itself be in a branch or a loop.
  static void become_identity(const MutableGraph& graph, const NodeRef& node, std::int32_t taken) {
    const DType dtype = node.output(taken).dtype();
    const std::string name(node.name());
    std::vector<NodeRef> controls = node.controls();
    if (node.input(1) != node.input(0)) controls.push_back(graph.control_for(node.input(1)));
    const NodeRef relay = graph.add(name, is_ref(dtype) ? "RefIdentity" : "Identity", {node.input(0)});
    relay.set_attr("T", base_dtype(dtype)).set_controls(controls).set_device(node.device());
    node.set_controls({}).set_inputs({relay.output()});
    graph.replace_uses(node.output(taken), relay.output());
    graph.erase(node);
    relay.rename(name);
  }

  Array<Mark> marks_;  // By id.
  std::uint32_t round_ = 0;
  TensorRef first_dead_;
  std::vector<NodeRef> dead_, survivors_;  // The latter are the Merges and triggers that were reached.
};

}  // namespace tfgraph_lite::detail
