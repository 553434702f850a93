#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/graph/detail/arrays.hpp"

namespace tfgraph_lite::detail {

/// The one walk: depth first, without recursion, over things that are numbered from 0. Each is visited once, however
/// many roots are added.
class Reach {
 public:
  /// Where a visit says what a thing leads to.
  class Next {
   public:
    /// Something that must come before it in the order. `kNoNode` is passed over.
    void before(NodeId id) const {
      if (id != kNoNode) reach_->pending_.push_back({id, false});
    }
    /// Something that may come anywhere, such as the end of a loop.
    void anywhere(NodeId id) const {
      if (id != kNoNode) reach_->later_.push_back(id);
    }

   private:
    friend class Reach;
    explicit Next(Reach* reach) : reach_(reach) {}
    Reach* reach_;
  };

  Reach() = default;
  /// With room for this many things. There may be more.
  explicit Reach(std::size_t count) : states_(count) {}

  /// Reaches the roots, and all that `visit(id, next)` leads to from them.
  template <class Visit>
  void add(const std::vector<NodeId>& roots, const Visit& visit) {
    later_ = roots;
    for (NodeId id = kNoNode; enter(id);) {
      note_progress(id);
      const std::size_t first = pending_.size();
      visit(id, Next(this));
      std::reverse(pending_.begin() + static_cast<std::ptrdiff_t>(first), pending_.end());
    }
  }

  bool has(NodeId id) const { return id < states_.size() && states_[id] != kUnseen; }
  /// All that was reached, each after what comes before it.
  const std::vector<NodeId>& order() const { return order_; }
  /// Something that must come before itself, or `kNoNode`.
  NodeId in_cycle() const { return in_cycle_; }

 private:
  enum State : std::uint8_t { kUnseen, kOpen, kDone };

  struct Step {
    NodeId id;
    bool is_leaving;
  };

  // Moves on to the next thing that has not been visited.
  bool enter(NodeId& id) {
    while (!pending_.empty() || next_root_ < later_.size()) {
      const Step step = pending_.empty() ? Step{later_[next_root_++], false} : pending_.back();
      if (!pending_.empty()) pending_.pop_back();
      id = step.id;
      if (id == kNoNode) continue;
      if (id >= states_.size()) states_.resize(id + std::size_t{1});
      if (step.is_leaving) {
        states_[id] = kDone;
        order_.push_back(id);
      } else if (states_[id] == kOpen) {
        in_cycle_ = id;
      } else if (states_[id] == kUnseen) {
        states_[id] = kOpen;
        pending_.push_back({id, true});
        return true;
      }
    }
    next_root_ = 0;
    return false;
  }

  std::vector<std::uint8_t> states_;
  Array<Step> pending_;
  std::vector<NodeId> later_, order_;
  std::size_t next_root_ = 0;
  NodeId in_cycle_ = kNoNode;
};

}  // namespace tfgraph_lite::detail
