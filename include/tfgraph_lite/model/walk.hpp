#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "tfgraph_lite/model/program.hpp"

namespace tfgraph_lite {

/// The edges that a walk takes.
struct Follow {
  bool data = true;
  bool control = true;
  bool colocation = false;  ///< To the nodes that `_class` names.
  bool calls = true;        ///< Into the functions that a node names. All of a function counts as reached.
  bool companions = false;  ///< And into those that `Program::companions` gives.
  bool backwards = false;   ///< To a node's readers instead of its inputs, and to a function's callers. Not colocation.
};

namespace detail {

/// The data and control edges of one body, and no calls.
constexpr Follow within_body(bool backwards = false) {
  Follow follow;
  follow.calls = false;
  follow.backwards = backwards;
  return follow;
}

}  // namespace detail

/// What some nodes and functions of a program lead to. Roots can be added at any time, and all of the walk together
/// takes linear time and no recursion. Nodes are those of the top level, or of the one body that is named.
class Walk {
 public:
  explicit Walk(const Program& program, const Follow& follow = {}, BodyId body = kTopLevel);
  Walk(Walk&& other) noexcept;
  Walk& operator=(Walk&& other) noexcept;
  ~Walk();

  /// Before any root is added: takes no edge that carries this tensor. For port 0, no control edge from its node
  /// either.
  void cut(NodeId node, std::int32_t port);
  /// Before any root is added: reaches `then` with `when`. Either may be a junction.
  void imply(NodeId when, NodeId then);
  /// An id of no node, through which many can imply many.
  NodeId add_junction();

  /// Each walks on from a root. `kNoNode` and `kNoBody` are passed over, as is a tensor that is cut.
  void add(NodeId node);
  void add(const Edge& tensor);
  void add_function(BodyId function);

  bool has(NodeId node) const;
  bool has_function(BodyId function) const;
  /// What has been reached, each after what it leads to unless that leads back to it.
  std::vector<NodeId> nodes() const;
  std::vector<BodyId> functions() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/model/detail/walk.ipp"
#endif
