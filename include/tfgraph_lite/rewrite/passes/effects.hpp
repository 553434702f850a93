#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/mutable_graph.hpp"

namespace tfgraph_lite::detail {

/// The nodes that a node reads or waits for.
inline std::vector<NodeRef> producers_of(const NodeRef& node) {
  std::vector<NodeRef> all = node.controls();
  for (const TensorRef& input : node.inputs()) all.push_back(input.node());
  return all;
}

/// Tells which edges do more than carry a value. Each node is looked at once; since a rewrite keeps the edges that
/// matter, an answer can only become too careful.
class Effects {
 public:
  void begin(const MutableGraph& graph) {
    graph_ = graph;
    states_.clear();
    do_reads_matter_.reset();
  }

  /// Whether it can make a difference to wait for a node: it or one before it checks or changes something, or it may
  /// be in a branch or loop of TensorFlow 1.
  bool matters(const NodeRef& node) {
    states_.resize(graph_->id_count(), State::unseen);
    std::vector<NodeRef> stack = {node};
    while (node && !stack.empty()) {
      const NodeRef top = stack.back();
      State& state = states_[top.id()];
      if (state == State::unseen && matters_itself(top)) state = State::matters;
      if (state == State::unseen) {
        state = State::open;
        for (const NodeRef& producer : producers_of(top)) {
          if (producer && states_[producer.id()] == State::unseen) stack.push_back(producer);
        }
        continue;
      }
      if (state == State::open) state = follows_only_idle_nodes(top) ? State::idle : State::matters;
      stack.pop_back();
    }
    return !node || states_[node.id()] == State::matters;
  }

 private:
  enum class State : std::uint8_t { unseen, open, idle, matters };
  enum class Deed : std::uint8_t { none, reads, acts };

  bool follows_only_idle_nodes(const NodeRef& node) const {
    for (const NodeRef& producer : producers_of(node)) {
      if (!producer || states_[producer.id()] != State::idle) return false;
    }
    return true;
  }

  bool matters_itself(const NodeRef& node) {
    if (node.is_in_flow() || node.traits().flow != FlowRole::none) return true;
    const Deed deed = deed_of(node, 0);
    if (deed == Deed::reads && !do_reads_matter_) do_reads_matter_ = may_write_after_reading();
    return deed == Deed::acts || (deed == Deed::reads && *do_reads_matter_);
  }

  // To wait for a read only keeps it ahead of a write, which a function's caller may make.
  bool may_write_after_reading() {
    if (!graph_->name().empty()) return true;
    std::vector<bool> follows_read(graph_->id_count());
    for (const NodeRef& node : graph_->sorted_nodes()) {
      const Deed deed = deed_of(node, 0);
      bool follows = false;
      for (const NodeRef& producer : producers_of(node)) follows = follows || (producer && follows_read[producer.id()]);
      const bool may_write = deed == Deed::acts && node.traits().effect != OpEffect::check;
      if (may_write && (follows || node.is_in_flow())) return true;
      follows_read[node.id()] = follows || deed == Deed::reads;
    }
    return false;
  }

  Deed deed_of(const NodeRef& node, std::uint32_t depth) {
    const OpTraits traits = node.traits();
    const OpEffect effect = traits.effect;
    if (node.is_argument() || traits.is_placeholder) return Deed::none;
    if (effect == OpEffect::none || effect == OpEffect::random || effect == OpEffect::creates) return Deed::none;
    if (effect != OpEffect::calls) return effect == OpEffect::reads ? Deed::reads : Deed::acts;
    const std::vector<Call> calls = node.calls();
    Deed most = calls.empty() ? Deed::acts : Deed::none;
    for (const Call& call : calls) most = std::max(most, call.is_bound() ? deed_of(call.function, depth) : Deed::acts);
    return most;
  }

  Deed deed_of(std::string_view function, std::uint32_t depth) {
    const Result<MutableGraph> body = graph_->function(function);
    if (!body || depth > Limits().max_call_depth) return Deed::acts;
    const auto [known, is_new] = functions_.emplace(body->name(), static_cast<std::size_t>(Deed::acts));
    if (!is_new) return static_cast<Deed>(known->second);
    Deed most = Deed::none;
    for (const NodeRef& node : body->nodes()) most = std::max(most, deed_of(node, depth + 1));
    known->second = static_cast<std::size_t>(most);
    return most;
  }

  std::optional<MutableGraph> graph_;
  std::vector<State> states_;
  std::optional<bool> do_reads_matter_;
  std::map<std::string_view, std::size_t> functions_;  // The deed of each. One that calls itself acts.
};

}  // namespace tfgraph_lite::detail
