#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/handles.hpp"

namespace tfgraph_lite::detail {

/// Finds the nodes that run a function, in a graph that is being edited. It looks at each node once.
class Callers {
 public:
  /// The nodes that name a function, in the bodies that may run. Empty once there were too many to keep track of.
  std::vector<NodeRef> of(const Overlay& function) {
    catch_up(*function.space);
    Known& known = bodies_[function.body_id];
    if (known.has_too_many) return {};
    std::vector<NodeRef> found = find(function, kMostCallers + 1, 0);
    known.has_too_many = found.size() > kMostCallers;
    if (known.has_too_many) found.clear();
    return found;
  }

  /// Whether a node names a function, and is in a body that may run.
  bool runs(const NodeRef& node, const Overlay& function) {
    catch_up(*function.space);
    return runs(node, function, 0);
  }

 private:
  static constexpr std::size_t kMostCallers = 256;

  struct Known {
    std::vector<std::uint64_t> sites;  // The body and node of each caller, of this function or of a copy of it.
    NodeId scanned = 0;                // How many of its own nodes.
    bool is_dead = false, has_too_many = false;
  };

  void catch_up(Workspace& space) {
    for (; seen_ < space.grown.size(); ++seen_) {
      Overlay& body = *space.bodies[space.grown[seen_]];
      for (NodeId& node = bodies_[body.body_id].scanned; node < body.nodes.size(); ++node) {
        for (const Call& call : Handles::node(body, node).calls()) {
          const BodyId id = space.find_function(call.function);
          const bool is_open = id != kNoBody && space.bodies[id] != nullptr;
          std::vector<std::uint64_t>& sites = bodies_[is_open ? space.bodies[id]->inferred_body : id].sites;
          if (sites.empty() || sites.back() != pair_key(body.body_id, node))
            sites.push_back(pair_key(body.body_id, node));
        }
      }
    }
  }

  std::vector<NodeRef> find(const Overlay& function, std::size_t most, std::uint32_t depth) {
    std::vector<NodeRef> found;
    const std::vector<std::uint64_t>& sites = bodies_[function.inferred_body].sites;
    for (auto site = sites.rbegin(); site != sites.rend() && found.size() < most; ++site) {
      const NodeRef node =
          Handles::node(*function.space->bodies[static_cast<BodyId>(*site >> 32)], static_cast<NodeId>(*site));
      if (runs(node, function, depth)) found.push_back(node);
    }
    return found;
  }

  bool runs(const NodeRef& node, const Overlay& function, std::uint32_t depth) {
    const Overlay* body = Handles::body(node);
    if (body == nullptr || bodies_[body->body_id].is_dead) return false;
    const std::vector<Call> calls = node.calls();
    if (std::none_of(calls.begin(), calls.end(), [&](const Call& call) { return call.function == function.name; }))
      return false;
    if (!body->is_function || depth > body->space->model().limits().max_call_depth) return true;
    const bool is_dead = find(*body, 1, depth + 1).empty();
    bodies_[body->body_id].is_dead = is_dead;
    return !is_dead;
  }

  Table<Known> bodies_;   // By id.
  std::size_t seen_ = 0;  // How much of `Workspace::grown`.
};

}  // namespace tfgraph_lite::detail
