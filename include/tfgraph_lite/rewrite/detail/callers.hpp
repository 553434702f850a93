#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/detail/inline/nodes.hpp"

namespace tfgraph_lite::detail {

/// Finds the nodes that run a function, in a graph that is being edited. It looks at each node once.
class Callers {
 public:
  /// The nodes that name a function, in the bodies that may run. Empty once there were too many to keep track of.
  std::vector<NodeRef> of(const MutableGraph& function) {
    Workspace& space = *Handles::body(function).space;
    const BodyId id = space.find_function(function.name());
    catch_up(space);
    if (id == kNoBody || has_too_many_[id]) return {};
    std::vector<NodeRef> found = find(space, function.name(), kMostCallers + 1, 0);
    has_too_many_[id] = found.size() > kMostCallers;
    if (has_too_many_[id]) found.clear();
    return found;
  }

 private:
  static constexpr std::size_t kMostCallers = 256;

  struct Site {
    BodyId body;
    NodeId node;
  };

  // A caller is filed under the stored function, so that it is still found once it runs a copy.
  static BodyId original_of(const Workspace& space, std::string_view function) {
    const BodyId id = space.find_function(function);
    return id != kNoBody && space.bodies[id] != nullptr ? space.bodies[id]->inferred_body : id;
  }

  void catch_up(Workspace& space) {
    scanned_.resize(space.bodies.size());
    is_dead_.resize(space.bodies.size());
    has_too_many_.resize(space.bodies.size());
    for (BodyId id = 0; id < space.bodies.size(); ++id) {
      Overlay* body = space.bodies[id].get();
      for (NodeId& node = scanned_[id]; body != nullptr && node < body->nodes.size(); ++node) {
        if (!may_call(body->nodes[node].op->traits)) continue;
        for (const Call& call : Handles::node(*body, node).calls()) {
          std::vector<Site>& sites = sites_[original_of(space, call.function)];
          if (sites.empty() || sites.back().body != id || sites.back().node != node) sites.push_back({id, node});
        }
      }
    }
  }

  std::vector<NodeRef> find(Workspace& space, std::string_view function, std::size_t most, std::uint32_t depth) {
    std::vector<NodeRef> found;
    const std::vector<Site>& sites = sites_[original_of(space, function)];
    for (auto site = sites.rbegin(); site != sites.rend() && found.size() < most; ++site) {
      if (is_dead_[site->body] || !space.bodies[site->body]->has(site->node)) continue;
      const NodeRef node = Handles::node(*space.bodies[site->body], site->node);
      const std::vector<Call> calls = node.calls();
      const auto names_it = [&](const Call& call) { return call.function == function; };
      if (std::any_of(calls.begin(), calls.end(), names_it) && may_run(space, site->body, depth)) found.push_back(node);
    }
    return found;
  }

  bool may_run(Workspace& space, BodyId body, std::uint32_t depth) {
    if (body == kTopLevel || depth > space.model().limits().max_call_depth) return true;
    is_dead_[body] = find(space, space.bodies[body]->name, 1, depth + 1).empty();
    return !is_dead_[body];
  }

  std::map<BodyId, std::vector<Site>> sites_;
  std::vector<NodeId> scanned_;  // By body, how many of its nodes.
  std::vector<bool> is_dead_, has_too_many_;
};

}  // namespace tfgraph_lite::detail
