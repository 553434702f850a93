#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/rewrite/attr_value.hpp"

namespace tfgraph_lite {

/// A node for a `GraphBuilder` or a `FunctionBuilder`: a new one, or a copy to change. A copy keeps its unknown fields.
class NodeBuilder {
 public:
  std::string name, op;
  std::vector<std::string> inputs;
  std::string device;

  NodeBuilder(std::string_view node_name, std::string_view node_op, std::vector<std::string> node_inputs = {})
      : name(node_name), op(node_op), inputs(std::move(node_inputs)) {}
  /// A copy of a node, weights included.
  explicit NodeBuilder(const NodeView& node) : NodeBuilder(nullptr, node) {}
  /// A copy of a node of `draft.outline()` or of its functions, which refers to large tensors and does not copy them.
  NodeBuilder(const Draft& draft, const NodeView& node) : NodeBuilder(&draft, node) {}
  NodeBuilder(const Model& model, const NodeView& node) = delete;  // Make the draft once.

  /// Sets an attr, in place of any with this key.
  NodeBuilder& attr(std::string_view key, const AttrValue& value) {
    attrs_[std::string(key)] = detail::Patchwork().entry(Fields::attr, key, value.encode());
    return *this;
  }
  NodeBuilder& remove_attr(std::string_view key) {
    attrs_.erase(std::string(key));
    return *this;
  }

  /// Internal: the `NodeDef`, with its attrs sorted.
  detail::Patchwork encode() const {
    detail::Patchwork out;
    if (!name.empty()) out.sized(Fields::name, name);
    if (!op.empty()) out.sized(Fields::op, op);
    for (const std::string& input : inputs) out.sized(Fields::input, input);
    if (!device.empty()) out.sized(Fields::device, device);
    for (const auto& [key, entry] : attrs_) out.raw(entry);
    out.raw(others_);
    return out.status() ? out : detail::Patchwork(detail::with_node(out.status().error(), name));
  }

 private:
  using Fields = detail::pb::NodeDef;

  NodeBuilder(const Draft* draft, const NodeView& node)
      : name(node.name()), op(node.op()), inputs(node.inputs().begin(), node.inputs().end()), device(node.device()) {
    detail::Cursor fields = node.message();
    for (detail::Field field; fields.next(field);) {
      if (field.number() <= Fields::device && field.type() == detail::WireType::sized) continue;
      detail::Patchwork copy = detail::copy_fields(draft, detail::Cursor(field.whole()));
      if (field.tag == detail::sized_tag(Fields::attr)) {
        attrs_[std::string(fields.element(field).text(detail::MapEntry::key))] = std::move(copy);
      } else {
        others_.raw(copy);
      }
    }
  }

  std::map<std::string, detail::Patchwork> attrs_;  // Each a whole field.
  detail::Patchwork others_;
};

/// A Placeholder node.
inline NodeBuilder placeholder(std::string_view name, const TensorType& type) {
  return NodeBuilder(name, "Placeholder").attr("dtype", type.dtype).attr("shape", type.shape);
}

/// A Const node. `values` is anything that `AttrValue::tensor` takes.
template <class Values>
NodeBuilder constant(std::string_view name, const TensorType& type, const Values& values) {
  return NodeBuilder(name, "Const").attr("dtype", type.dtype).attr("value", AttrValue::tensor(type, values));
}

}  // namespace tfgraph_lite
