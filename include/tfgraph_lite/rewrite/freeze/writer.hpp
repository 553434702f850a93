#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/rewrite/annotate.hpp"
#include "tfgraph_lite/rewrite/extract.hpp"
#include "tfgraph_lite/rewrite/freeze/stripped_defaults.hpp"
#include "tfgraph_lite/rewrite/freeze/value_flow.hpp"

namespace tfgraph_lite::detail::rewiring {

/// Makes a GraphDef of frozen nodes and functions.
class FrozenWriter {
 public:
  explicit FrozenWriter(const Draft& draft) : draft_(draft), defaults_(draft.outline()) {}

  Result<Draft> run(WorkGraph& graph, const std::vector<NodeId>& order, std::deque<FrozenFunction>& functions) {
    Patchwork fields, library;
    for (const NodeId id : order) {
      make_portable(graph[id]);
      const Result<NodeBuilder> node = build_node(draft_, graph, id, Place::graph);
      if (!node) return node.error();
      fields.sized(pb::GraphDef::node, node->encode());
    }
    for (FrozenFunction& function : functions) {
      for (const NodeId id : function.body.graph.ids()) make_portable(function.body.graph[id]);
      const Result<FunctionBuilder> built = build(function);
      if (!built) return built.error();
      library.sized(pb::FunctionDefLibrary::function, built->encode());
    }
    if (!functions.empty()) fields.sized(pb::GraphDef::library, library);
    Cursor stored = draft_.outline().meta_graph().graph().message();
    for (Field field; stored.next(field);) {
      const bool is_of_old_nodes =
          field.number() <= pb::GraphDef::library || field.number() == pb::GraphDef::debug_info;
      if (!is_of_old_nodes) fields.raw(field.whole().text());
    }
    return annotated(fields);
  }

 private:
  void make_portable(WorkNode& node) {
    node.device = {};
    node.unset("_class");
    defaults_.restore(node);
  }

  // Shapes are inferred in a meta graph, whose op list describes any custom ops.
  Result<Draft> annotated(const Patchwork& graph) const {
    Patchwork info, meta;
    for (const std::string& tag : draft_.outline().options().tags) info.sized(pb::MetaGraphDefMetaInfoDef::tags, tag);
    info.sized(pb::MetaGraphDefMetaInfoDef::stripped_op_list, copy_fields(&draft_, op_list_of(draft_.outline())));
    meta.sized(pb::MetaGraphDef::meta_info_def, info).sized(pb::MetaGraphDef::graph_def, graph);
    Result<Draft> result = draft_.successor(std::move(meta), Format::meta_graph);
    if (result) result = annotate(*result);
    return result ? graph_only(*result) : result;
  }

  static const Folded* at(const Carried& carried, std::uint64_t place) {
    return place < carried.size() ? carried[static_cast<std::size_t>(place)] : nullptr;
  }

  Result<FunctionBuilder> build(const FrozenFunction& function) const {
    using Fields = pb::FunctionDef;
    std::size_t inputs = 0, outputs = 0;
    const auto change_signature = [&](Editor& signature) {
      while (signature.next()) {
        if (signature.is(pb::OpDef::name)) signature.replace(function.name);
        if (signature.is(pb::OpDef::input_arg)) retype(signature, at(function.arguments, inputs++));
        if (signature.is(pb::OpDef::output_arg)) retype(signature, at(function.results, outputs++));
      }
    };
    return build_function(draft_, function.body, [&](Editor& field) {
      if (field.is(Fields::signature)) field.edit(change_signature);
      if (field.is(Fields::arg_attr) || field.is(Fields::resource_arg_unique_id)) {
        if (at(function.arguments, field.element().varint(MapEntry::key)) != nullptr) field.drop();
      } else if (field.is(Fields::attr) && key_of(field.element()) == "_input_shapes") {
        const AttrView shapes(field.element());
        field.insert().entry(Fields::attr, shapes.key(), with_shapes(shapes, function.arguments).encode());
        field.drop();
      }
    });
  }

  static void retype(Editor& argument, const Folded* variable) {
    using Fields = pb::OpDefArgDef;
    if (variable == nullptr) return;
    Encoder plain;
    plain.sized(Fields::name, argument.element().text(Fields::name));
    argument.replace(plain.integer(Fields::type, static_cast<std::int64_t>(variable->type.dtype)).bytes());
  }

  const Draft& draft_;
  StrippedDefaults defaults_;
};

}  // namespace tfgraph_lite::detail::rewiring
