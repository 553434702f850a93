#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/span.hpp"
#include "tfgraph_lite/graph/detail/arrays.hpp"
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
    listed_.reserve(edge_count);
  }
  void add_node() { ends_.emplace_back(); }
  const Record& operator[](EdgeId edge) const { return records_[edge]; }

  /// Counts up with each change to an edge.
  std::uint64_t revision() const { return revision_; }

  /// Each is valid until any edge is added. Some controls are `kNoEdge`, where one was removed.
  Span<const EdgeId> inputs(NodeId node) const { return edges_in(ends_[node].inputs); }
  Span<const EdgeId> controls(NodeId node) const { return edges_in(ends_[node].controls); }
  std::size_t control_count(NodeId node) const { return ends_[node].control_count; }
  /// Of all ports and control edges.
  std::size_t use_count(NodeId node) const { return ends_[node].use_count; }

  /// The latest edge from a port; `Record::next` leads to the others.
  EdgeId first_use(Port from) const {
    if (from.port == 0) return ends_[from.node].readers;
    if (from.port == kControlPort) return ends_[from.node].dependents;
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
  void add_consumers(NodeId node, bool with_controls, std::vector<NodeId>& consumers) const {
    const auto add = [&](EdgeId edge) {
      for (; edge != kNoEdge; edge = records_[edge].next) consumers.push_back(records_[edge].to);
    };
    add(ends_[node].readers);
    if (with_controls) add(ends_[node].dependents);
    for (auto each = other_ports_.lower_bound({node, INT32_MIN});
         each != other_ports_.end() && each->first.node == node; ++each) {
      add(each->second);
    }
  }

  /// Adds an input or a control input after the others.
  void connect(Port from, NodeId to) {
    List& list = from.port == kControlPort ? ends_[to].controls : ends_[to].inputs;
    if (from.port == kControlPort) ++ends_[to].control_count;
    EdgeId edge = free_;
    if (edge == kNoEdge) {
      edge = static_cast<EdgeId>(records_.size());
      records_.emplace_back();
    } else {
      free_ = records_[edge].next;
    }
    records_[edge] = {from, to, list.size};
    append(list, edge);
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
    EdgeId* const first = listed_.data() + ends.controls.start;
    first[records_[edge].slot] = kNoEdge;
    release(edge);
    if (--ends.control_count * std::size_t{2} >= ends.controls.size) return;
    ends.controls.size = static_cast<std::uint32_t>(std::remove(first, first + ends.controls.size, kNoEdge) - first);
    for (std::uint32_t slot = 0; slot < ends.controls.size; ++slot) records_[first[slot]].slot = slot;
  }

  void clear_inputs(NodeId node) {
    for (const EdgeId edge : inputs(node)) release(edge);
    ends_[node].inputs.size = 0;
  }

  void clear_controls(NodeId node) {
    for (const EdgeId edge : controls(node)) {
      if (edge != kNoEdge) release(edge);
    }
    ends_[node].controls.size = 0;
    ends_[node].control_count = 0;
  }

 private:
  // A run of `listed_`.
  struct List {
    std::uint32_t start = 0, size = 0, capacity = 0;
  };

  struct Ends {
    List inputs, controls;
    EdgeId readers = kNoEdge, dependents = kNoEdge;  // Of port 0, and of the control port.
    std::uint32_t control_count = 0, use_count = 0;
  };

  Span<const EdgeId> edges_in(const List& list) const { return {listed_.data() + list.start, list.size}; }

  // The last run grows in place. Any other moves to the end, with room to double.
  void append(List& list, EdgeId edge) {
    if (list.size == list.capacity) {
      const auto end = static_cast<std::uint32_t>(listed_.size());
      const bool is_last = list.start + list.capacity == end;
      const std::uint32_t start = is_last ? list.start : end;
      list.capacity += is_last ? 1 : list.capacity + 1;
      listed_.resize(std::size_t{start} + list.capacity);
      if (!is_last) std::copy_n(listed_.data() + list.start, list.size, listed_.data() + start);
      list.start = start;
    }
    listed_[list.start + list.size++] = edge;
  }

  void set_first_use(Port from, EdgeId edge) {
    if (from.port == 0 || from.port == kControlPort) {
      (from.port == 0 ? ends_[from.node].readers : ends_[from.node].dependents) = edge;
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
    ++revision_;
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
    ++revision_;
  }

  void release(EdgeId edge) {
    unlink(edge);
    records_[edge].next = std::exchange(free_, edge);
  }

  Array<Record> records_;
  Array<Ends> ends_;  // By node.
  std::vector<EdgeId> listed_;
  std::map<Port, EdgeId> other_ports_;
  EdgeId free_ = kNoEdge;
  std::uint64_t revision_ = 0;
};

}  // namespace tfgraph_lite::detail
