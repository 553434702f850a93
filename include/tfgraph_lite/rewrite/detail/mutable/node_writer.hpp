#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/rewrite/attr_value.hpp"
#include "tfgraph_lite/rewrite/detail/mutable/overlay.hpp"
#include "tfgraph_lite/rewrite/detail/names.hpp"

namespace tfgraph_lite::detail {

/// Checks and encodes the nodes of one body.
class NodeWriter {
 public:
  explicit NodeWriter(const Overlay& body) : body_(body), seen_by_(body.nodes.size(), kNoNode) {}

  /// Whether a recorded shape was left out because an edit may have outdated it.
  bool has_dropped_shapes() const { return has_dropped_shapes_; }

  /// That each edge into a node, which may be the sink, comes from a node and a port that are there.
  Status check_producers(NodeId id) const {
    Status status;
    body_.for_each_producer(id, [&](Port from) {
      const NodeState& producer = body_.nodes[from.node];
      const bool is_erased = !body_.has(from.node);
      const std::int32_t count = is_erased ? 0 : body_.output_count(from.node);
      if (status && is_erased) status = fault(id, Errc::bad_graph, in_quotes(producer.name), " names no node");
      if (!status || count < 0 || from.port < count) return;
      status = fault(id, Errc::bad_graph, in_quotes(concat(producer.name, ':', from.port)), " is not there: that ",
                     producer.op->name, " has ", count, count == 1 ? " output" : " outputs");
    });
    return status;
  }

  /// And that each can be written.
  Status check(NodeId id) const {
    Status status = check_producers(id);
    body_.for_each_producer(id, [&](Port from) {
      if (!status || from.port == kControlPort || (!body_.is_function && from.port >= 0) || !spell(from).empty())
        return;
      const NodeState& producer = body_.nodes[from.node];
      status =
          fault(id, Errc::unsupported, "is from ", in_quotes(producer.name), ": cannot tell which output of the op ",
                in_quotes(producer.op->name), " it is; a custom op needs its definition");
    });
    return status;
  }

  /// Whether a stored node's bytes can stay.
  bool is_as_stored(NodeId id) const {
    return !body_.nodes[id].is_edited && !has_stale_shapes(id) && !has_moved_colocation(id);
  }

  /// An input as it is written. Empty if that cannot be told.
  std::string spell(Port from) const {
    const NodeState& node = body_.nodes[from.node];
    if (from.port == kControlPort) return concat('^', node.name);
    if (!body_.is_function)
      return from.port < 0 ? "" : from.port == 0 ? std::string(node.name) : concat(node.name, ':', from.port);
    if (node.is_argument) return std::string(node.name);
    if (from.port < 0) return concat(node.name, body_.space->spelling_of(from.port));
    if (node.op->def == nullptr) return {};
    const std::vector<ArgumentDef>& outputs = node.op->def->outputs;
    std::size_t argument = node.op->has_list_output ? 0 : static_cast<std::size_t>(from.port);
    std::int64_t place = node.op->has_list_output ? from.port : 0;
    for (; node.op->has_list_output && argument + 1 < outputs.size(); ++argument) {
      const std::int64_t size = body_.size_of(from.node, outputs[argument]);
      if (size < 0) return {};
      if (place < size) break;
      place -= size;
    }
    return argument < outputs.size() ? concat(node.name, ':', outputs[argument].name, ':', place) : "";
  }

  /// The `NodeDef`.
  Patchwork encode_node(NodeId id) {
    using Fields = pb::NodeDef;
    const NodeState& node = body_.nodes[id];
    Patchwork out;
    out.reserve(std::min(node.stored.size(), kLargestInSkeleton) + kUsualGrowth);
    if (!node.name.empty()) out.sized(Fields::name, node.name);
    if (!node.op->name.empty()) out.sized(Fields::op, node.op->name);
    body_.for_each_producer(id, [&](Port from) {
      const bool is_repeated = from.port == kControlPort && std::exchange(seen_by_[from.node], id) == id;
      if (from.port == 0 && !body_.is_function) {
        out.sized(Fields::input, body_.nodes[from.node].name);
      } else if (!is_repeated) {
        out.sized(Fields::input, spell(from));
      }
    });
    if (!node.device.empty()) out.sized(Fields::device, node.device);
    const bool is_stale = has_stale_shapes(id), is_moved = has_moved_colocation(id);
    has_dropped_shapes_ = has_dropped_shapes_ || is_stale;
    add_attrs(body_, id, out, [&](std::string_view key) {
      return (is_stale && key == "_output_shapes") || (is_moved && key == "_class");
    });
    if (const std::vector<std::string> groups = is_moved ? colocation_of(id) : std::vector<std::string>();
        !groups.empty()) {
      out.entry(Fields::attr, "_class", encode(AttrValue::list(groups)));
    }
    if (!out.status()) out = Patchwork(with_node(out.status().error(), node.name));
    return out;
  }

  /// Adds a node's attrs, but for those that are `left_out`, and its fields that nothing here knows.
  template <class LeftOut>
  static void add_attrs(const Overlay& body, NodeId id, Patchwork& out, const LeftOut& is_left_out) {
    const NodeState& node = body.nodes[id];
    Cursor fields(node.stored);
    for (Field field; fields.next(field);) {
      if (field.number() <= pb::NodeDef::device && field.type() == WireType::sized) continue;
      if (field.tag == sized_tag(pb::NodeDef::attr)) {
        const std::string_view key = key_of(fields.element(field));
        if (body.edit_of(id, key) != nullptr || is_left_out(key)) continue;
      }
      DraftData::of(*node.origin).copy(field.whole(), out);
    }
    for (const AttrEdit& edit : node.edits) {
      if (edit.value != nullptr && !is_left_out(edit.key)) out.entry(pb::NodeDef::attr, edit.key, *edit.value);
    }
  }

 private:
  static constexpr std::size_t kUsualGrowth = 128;

  template <class... Parts>
  Error fault(NodeId id, Errc code, const Parts&... parts) const {
    if (id != body_.sink) return with_node(make_error(code, "its input ", parts...), body_.nodes[id].name);
    return make_error(code, body_.is_function ? "the result " : "the root ", parts...);
  }

  // Nothing could infer those of an unknown op again.
  bool has_stale_shapes(NodeId id) const {
    const NodeState& node = body_.nodes[id];
    return node.is_stale && node.op->def != nullptr && body_.stated_attr(id, "_output_shapes").exists();
  }

  std::vector<std::string> colocation_of(NodeId id) const {
    std::vector<std::string> groups;
    for (const NodeId leader : body_.colocations.at(id)) {
      if (body_.has(leader)) groups.push_back(concat(kColocationPrefix, body_.nodes[leader].name));
    }
    return groups;
  }

  bool has_moved_colocation(NodeId id) const {
    const auto leaders = body_.colocations.find(id);
    if (leaders == body_.colocations.end()) return false;
    return std::any_of(leaders->second.begin(), leaders->second.end(), [&](NodeId leader) {
      return leader != kNoNode && (!body_.has(leader) || body_.nodes[leader].name != body_.index.node(leader).name());
    });
  }

  const Overlay& body_;
  std::vector<NodeId> seen_by_;  // The last node that was written with a control dependency on each.
  bool has_dropped_shapes_ = false;
};

}  // namespace tfgraph_lite::detail
