#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "tfgraph_lite/graph/arrays.hpp"
#include "tfgraph_lite/view/input.hpp"

namespace tfgraph_lite::detail {

using EdgeId = std::uint32_t;
inline constexpr EdgeId kNoEdge = ~EdgeId{0};

/// The producer's end of an edge.
struct Port {
  NodeId node = kNoNode;
  std::int32_t port = 0;

  bool operator==(const Port& other) const { return node == other.node && port == other.port; }
  bool operator<(const Port& other) const { return node != other.node ? node < other.node : port < other.port; }
};

/// The edges of a body that is being edited. Each tensor's are in a list, so that one is moved in constant time.
class Edges {
 public:
  struct Record {
    Port from;
    NodeId to = kNoNode;
    std::uint32_t slot = 0;
    EdgeId previous = kNoEdge, next = kNoEdge;
  };

  void reserve(std::size_t node_count, std::size_t edge_count) {
    ends_.reserve(node_count);
    records_.reserve(edge_count);
  }
  void add_node() { ends_.emplace_back(); }
  const Record& operator[](EdgeId edge) const { return records_[edge]; }

  const std::vector<EdgeId>& inputs(NodeId node) const { return ends_[node].inputs; }
  /// Some are `kNoEdge`, where one was removed.
  const std::vector<EdgeId>& controls(NodeId node) const { return ends_[node].controls; }
  std::size_t control_count(NodeId node) const { return ends_[node].control_count; }
  /// Of all ports and control edges.
  std::size_t use_count(NodeId node) const { return ends_[node].use_count; }

  /// The latest edge from a port; `Record::next` leads to the others.
  EdgeId first_use(Port from) const {
    if (from.port == 0) return ends_[from.node].readers;
    if (from.port == kControlPort) return ends_[from.node].waiters;
    const auto found = other_ports_.find(from);
    return found == other_ports_.end() ? kNoEdge : found->second;
  }

  /// Oldest first.
  std::vector<EdgeId> uses(Port from) const {
    std::vector<EdgeId> found;
    for (EdgeId edge = first_use(from); edge != kNoEdge; edge = records_[edge].next) found.push_back(edge);
    std::reverse(found.begin(), found.end());
    return found;
  }

  /// Without the control port.
  std::vector<std::int32_t> ports_in_use(NodeId node) const {
    std::vector<std::int32_t> ports;
    if (ends_[node].readers != kNoEdge) ports.push_back(0);
    for (auto each = other_ports_.lower_bound({node, INT32_MIN});
         each != other_ports_.end() && each->first.node == node; ++each) {
      ports.push_back(each->first.port);
    }
    return ports;
  }

  /// Adds the node that each edge out of one leads to.
  void add_consumers(NodeId node, bool with_waiters, std::vector<NodeId>& consumers) const {
    const auto add = [&](EdgeId edge) {
      for (; edge != kNoEdge; edge = records_[edge].next) consumers.push_back(records_[edge].to);
    };
    add(ends_[node].readers);
    if (with_waiters) add(ends_[node].waiters);
    for (auto each = other_ports_.lower_bound({node, INT32_MIN});
         each != other_ports_.end() && each->first.node == node; ++each) {
      add(each->second);
    }
  }

  /// Adds an input or a control input after the others.
  void connect(Port from, NodeId to) {
    std::vector<EdgeId>& list = from.port == kControlPort ? ends_[to].controls : ends_[to].inputs;
    if (from.port == kControlPort) ++ends_[to].control_count;
    EdgeId edge = free_;
    if (edge == kNoEdge) {
      edge = static_cast<EdgeId>(records_.size());
      records_.emplace_back();
    } else {
      free_ = records_[edge].next;
    }
    records_[edge] = {from, to, static_cast<std::uint32_t>(list.size())};
    list.push_back(edge);
    link(edge);
  }

  /// Gives an edge another producer. A control edge stays one, as does a data edge.
  void move(EdgeId edge, Port from) {
    unlink(edge);
    records_[edge].from = from;
    link(edge);
  }

  void remove_control(EdgeId edge) {
    Ends& ends = ends_[records_[edge].to];
    ends.controls[records_[edge].slot] = kNoEdge;
    release(edge);
    if (--ends.control_count * std::size_t{2} >= ends.controls.size()) return;
    ends.controls.erase(std::remove(ends.controls.begin(), ends.controls.end(), kNoEdge), ends.controls.end());
    for (std::uint32_t slot = 0; slot < ends.controls.size(); ++slot) records_[ends.controls[slot]].slot = slot;
  }

  void clear_inputs(NodeId node) {
    for (const EdgeId edge : ends_[node].inputs) release(edge);
    ends_[node].inputs.clear();
  }

  void clear_controls(NodeId node) {
    for (const EdgeId edge : ends_[node].controls) {
      if (edge != kNoEdge) release(edge);
    }
    ends_[node].controls.clear();
    ends_[node].control_count = 0;
  }

 private:
  struct Ends {
    std::vector<EdgeId> inputs, controls;
    EdgeId readers = kNoEdge, waiters = kNoEdge;  // Of port 0, and of the control port.
    std::uint32_t control_count = 0, use_count = 0;
  };

  void set_first_use(Port from, EdgeId edge) {
    if (from.port == 0 || from.port == kControlPort) {
      (from.port == 0 ? ends_[from.node].readers : ends_[from.node].waiters) = edge;
    } else if (edge == kNoEdge) {
      other_ports_.erase(from);
    } else {
      other_ports_[from] = edge;
    }
  }

  void link(EdgeId edge) {
    Record& record = records_[edge];
    record.previous = kNoEdge;
    record.next = first_use(record.from);
    if (record.next != kNoEdge) records_[record.next].previous = edge;
    set_first_use(record.from, edge);
    ++ends_[record.from.node].use_count;
  }

  void unlink(EdgeId edge) {
    const Record& record = records_[edge];
    if (record.next != kNoEdge) records_[record.next].previous = record.previous;
    if (record.previous != kNoEdge) {
      records_[record.previous].next = record.next;
    } else {
      set_first_use(record.from, record.next);
    }
    --ends_[record.from.node].use_count;
  }

  void release(EdgeId edge) {
    unlink(edge);
    records_[edge].next = std::exchange(free_, edge);
  }

  std::vector<Record> records_;
  std::vector<Ends> ends_;  // By node.
  std::map<Port, EdgeId> other_ports_;
  EdgeId free_ = kNoEdge;
};

}  // namespace tfgraph_lite::detail
