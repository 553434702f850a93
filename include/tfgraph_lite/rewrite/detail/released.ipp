#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/rewrite/detail/splicer.hpp"
#include "tfgraph_lite/rewrite/released.hpp"

namespace tfgraph_lite {

TFGRAPH_LITE_DEFINE NodeBuilder::NodeBuilder(const Draft* draft, const NodeView& node)
    : name(node.name()), op(node.op()), inputs(node.inputs().begin(), node.inputs().end()), device(node.device()) {
  detail::Cursor fields(node.bytes());
  for (detail::Field field; fields.next(field);) {
    if (field.number() <= detail::pb::NodeDef::device && field.type() == detail::WireType::sized) continue;
    detail::Patchwork copy = detail::copy_fields(draft, detail::Cursor(field.whole()));
    if (field.tag == detail::sized_tag(detail::pb::NodeDef::attr)) {
      attrs_[std::string(fields.element(field).text(detail::MapEntry::key))] = std::move(copy);
    } else {
      others_.raw(copy);
    }
  }
}

TFGRAPH_LITE_DEFINE NodeBuilder& NodeBuilder::attr(std::string_view key, const AttrValue& value) {
  attrs_[std::string(key)] = detail::Patchwork().entry(detail::pb::NodeDef::attr, key, detail::encode(value));
  return *this;
}

TFGRAPH_LITE_DEFINE NodeBuilder& NodeBuilder::remove_attr(std::string_view key) {
  attrs_.erase(std::string(key));
  return *this;
}

TFGRAPH_LITE_DEFINE detail::Patchwork NodeBuilder::encode() const {
  using Fields = detail::pb::NodeDef;
  detail::Patchwork out;
  if (!name.empty()) out.sized(Fields::name, name);
  if (!op.empty()) out.sized(Fields::op, op);
  for (const std::string& input : inputs) out.sized(Fields::input, input);
  if (!device.empty()) out.sized(Fields::device, device);
  for (const auto& [key, entry] : attrs_) out.raw(entry);
  out.raw(others_);
  return out.status() ? out : detail::Patchwork(detail::with_node(out.status().error(), name));
}

TFGRAPH_LITE_DEFINE NodeBuilder placeholder(std::string_view name, const TensorType& type) {
  return NodeBuilder(name, "Placeholder").attr("dtype", type.dtype).attr("shape", type.shape);
}

TFGRAPH_LITE_DEFINE FunctionBuilder::FunctionBuilder(std::string_view name) {
  signature_.sized(detail::pb::OpDef::name, name);
}
TFGRAPH_LITE_DEFINE FunctionBuilder::FunctionBuilder(const FunctionView& function)
    : rest_(detail::copy_fields(nullptr, detail::Cursor(function.bytes()))) {}
TFGRAPH_LITE_DEFINE FunctionBuilder::FunctionBuilder(const Draft& draft, const FunctionView& function)
    : rest_(detail::copy_fields(&draft, detail::Cursor(function.bytes()))) {}

TFGRAPH_LITE_DEFINE FunctionBuilder& FunctionBuilder::input(std::string_view name, DType dtype) {
  signature_.sized(detail::pb::OpDef::input_arg, detail::encode_argument(name, dtype));
  return *this;
}

TFGRAPH_LITE_DEFINE FunctionBuilder& FunctionBuilder::output(std::string_view name, DType dtype,
                                                             std::string_view tensor) {
  signature_.sized(detail::pb::OpDef::output_arg, detail::encode_argument(name, dtype));
  rest_.entry(detail::pb::FunctionDef::ret, name, tensor);
  return *this;
}

TFGRAPH_LITE_DEFINE FunctionBuilder& FunctionBuilder::control_output(std::string_view node) {
  signature_.sized(detail::pb::OpDef::control_output, node);
  rest_.entry(detail::pb::FunctionDef::control_ret, node, node);
  return *this;
}

TFGRAPH_LITE_DEFINE FunctionBuilder& FunctionBuilder::add(const NodeBuilder& node) {
  rest_.sized(detail::pb::FunctionDef::node_def, node.encode());
  return *this;
}

TFGRAPH_LITE_DEFINE FunctionBuilder& FunctionBuilder::attr(std::string_view key, const AttrValue& value) {
  rest_.entry(detail::pb::FunctionDef::attr, key, detail::encode(value));
  return *this;
}

TFGRAPH_LITE_DEFINE GraphBuilder::GraphBuilder(const Versions& versions, const Limits& limits)
    : base_(detail::empty_draft(limits)), versions_(detail::encode_versions(versions)) {}

TFGRAPH_LITE_DEFINE GraphBuilder& GraphBuilder::add(const NodeBuilder& node) {
  nodes_.sized(detail::pb::GraphDef::node, node.encode());
  return *this;
}

// A copy's new arguments are a second piece of its signature, which follows the first.
TFGRAPH_LITE_DEFINE GraphBuilder& GraphBuilder::add(const FunctionBuilder& function) {
  detail::Patchwork fields = function.rest_;
  if (!function.signature_.is_empty()) fields.sized(detail::pb::FunctionDef::signature, function.signature_);
  functions_.sized(detail::pb::FunctionDefLibrary::function, fields);
  return *this;
}

TFGRAPH_LITE_DEFINE GraphBuilder& GraphBuilder::replace(const NodeView& old, const NodeBuilder& node) {
  changes_[old.bytes().begin()].push_back(node.encode());
  return *this;
}

TFGRAPH_LITE_DEFINE GraphBuilder& GraphBuilder::remove(const NodeView& old) {
  changes_[old.bytes().begin()];
  return *this;
}

TFGRAPH_LITE_DEFINE GraphBuilder& GraphBuilder::remove(const FunctionView& old) {
  changes_[old.bytes().begin()];
  return *this;
}

TFGRAPH_LITE_DEFINE Result<Draft> GraphBuilder::finish() const {
  namespace pb = detail::pb;
  using detail::Splicer;
  std::size_t applied = 0;
  const auto apply = [&](Splicer& owner) {
    const auto change = changes_.find(owner.field().body.begin());
    if (change == changes_.end()) return false;
    ++applied;
    for (const detail::Patchwork& node : change->second) owner.insert().sized(owner.field().number(), node);
    owner.drop();
    return true;
  };
  const auto change_library = [&](Splicer& library) {
    while (library.next(pb::FunctionDefLibrary::function)) {
      if (apply(library)) continue;
      library.edit([&](Splicer& function) {
        while (function.next(pb::FunctionDef::node_def)) apply(function);
      });
    }
  };
  std::size_t pieces_left = detail::graph_piece_count(base_);
  Result<Draft> draft = detail::splice_graph(base_, [&](Splicer& graph) {
    while (!changes_.empty() && graph.next()) {
      if (graph.is(pb::GraphDef::node)) apply(graph);
      if (graph.is(pb::GraphDef::library)) graph.edit(change_library);
    }
    if (--pieces_left != 0) return;
    if (!nodes_.is_empty()) graph.append().raw(nodes_);
    if (!functions_.is_empty()) graph.append().sized(pb::GraphDef::library, functions_);
    if (!versions_.is_empty()) graph.append().raw(versions_);
  });
  if (!draft || applied == changes_.size()) return draft;
  return detail::make_error(Errc::bad_argument, "a node or function to replace or remove is not in the builder's ",
                            "base, or is in a function that is removed");
}

}  // namespace tfgraph_lite
