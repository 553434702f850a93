#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/model/detail/object_graph.hpp"
#include "tfgraph_lite/model/objects.hpp"
#include "tfgraph_lite/rewrite/detail/freeze/resources.hpp"
#include "tfgraph_lite/view/detail/hosted/assets.hpp"

namespace tfgraph_lite::detail {

/// Which tensors of the graph stand for which of TensorFlow 2's saved objects. A call of a traced function tells: its
/// last inputs are the objects that the function captured.
class Captures {
 public:
  static constexpr std::uint64_t kNoObject = ~std::uint64_t{0};

  /// Before any call is inlined.
  Captures(const Model& model, const MutableGraph& graph) : model_(model), graph_(graph), objects_(model) {
    for (const NodeRef& node : objects_.size() != 0 ? graph.nodes() : std::vector<NodeRef>()) {
      for (const Call& call : node.calls()) {
        const std::vector<std::uint64_t> ids =
            call.kind == CallKind::call ? objects_.captures(call.function) : std::vector<std::uint64_t>();
        for (std::size_t place = 0; place < ids.size() && ids.size() <= node.input_count(); ++place) {
          bind(ids[place], node.input(node.input_count() - ids.size() + place));
        }
      }
    }
  }

  /// The object that a variable's node stands for, or `kNoObject`.
  std::uint64_t object_of(NodeId variable) const {
    const std::uint64_t* object = object_by_node_.find(variable);
    return object != nullptr ? *object : kNoObject;
  }

  /// The reverse. It is false if no call is given that object.
  NodeRef node_of(std::uint64_t object) const {
    const TensorRef* tensor = tensor_by_object_.find(object);
    return tensor != nullptr ? tensor->node() : NodeRef();
  }

  /// Adds a call of a trace on these tensors and on what it captured.
  Result<NodeRef> add_call(const Trace& trace, std::vector<TensorRef> inputs) {
    for (const std::uint64_t id : objects_.captures(trace.function)) {
      const TensorRef tensor = tensor_of(id);
      if (!tensor) {
        return make_error(Errc::unsupported, "the function captures object ", id,
                          ", which no node of the graph stands for; save the model with a signature that calls it");
      }
      inputs.push_back(tensor);
    }
    const FunctionView& function = *model_.find_function(trace.function);
    std::vector<DType> taken, given;
    for (const ArgumentView& argument : function.inputs()) taken.push_back(argument.dtype());
    for (const ArgumentView& result : function.outputs()) given.push_back(result.dtype());
    NodeRef call = graph_.add({}, "StatefulPartitionedCall", inputs);
    call.set_attr("Tin", AttrValue::list(taken))
        .set_attr("Tout", AttrValue::list(given))
        .set_attr("f", AttrValue::func(trace.function));
    if (function.attr("_XlaMustCompile").as_bool().value_or(false)) call.set_attr("_XlaMustCompile", true);
    return call;
  }

 private:
  void bind(std::uint64_t id, const TensorRef& tensor) {
    tensor_by_object_.emplace(id, tensor);
    object_by_node_.emplace(tensor.node().id(), id);
  }

  TensorRef tensor_of(std::uint64_t id) {
    if (const TensorRef* known = tensor_by_object_.find(id)) return *known;
    const Cursor object = objects_.object(id);
    const auto is_a = [&](std::uint32_t kind) { return object.last(sized_tag(kind)).tag != 0; };
    if (is_a(pb::SavedObject::constant))
      return graph_.find_tensor(object.message(pb::SavedObject::constant).text(pb::SavedConstant::operation));
    if (is_a(pb::SavedObject::asset)) {
      const std::vector<AssetView> assets = assets_of(model_.meta_graph());
      const std::uint64_t place = object.message(pb::SavedObject::asset).varint(pb::SavedAsset::asset_file_def_index);
      return place < assets.size() ? graph_.find_tensor(assets[static_cast<std::size_t>(place)].tensor()) : TensorRef();
    }
    if (is_a(pb::SavedObject::resource)) return resource_like(object);
    if (!is_a(pb::SavedObject::variable)) return {};
    const Cursor saved = object.message(pb::SavedObject::variable);
    const std::string_view name = saved.text(pb::SavedVariable::name);
    const NodeRef variable = graph_.add(is_valid_name(name) ? name : "Variable", "VarHandleOp");
    variable.set_attr("dtype", static_cast<DType>(saved.varint(pb::SavedVariable::dtype)));
    variable.set_attr("shape", make_view<ShapeView>(saved.message(pb::SavedVariable::shape)));
    bind(id, variable.output());
    return variable.output();
  }

  // No call is given a table that only the restore op fills. Its node has the name that its creator gives it.
  TensorRef resource_like(const Cursor& object) const {
    using Reference = pb::TrackableObjectGraphTrackableObjectObjectReference;
    const FunctionView* creator = nullptr;
    for (const Cursor& child : repeated<Cursor>(object, pb::SavedObject::children)) {
      if (child.text(Reference::local_name) != "_create_resource") continue;
      const Cursor traces = objects_.object(child.varint(Reference::node_id)).message(pb::SavedObject::function);
      creator = model_.find_function(traces.text(pb::SavedFunction::concrete_functions));
    }
    if (creator == nullptr) return {};
    for (const NodeView& made : creator->nodes()) {
      if (!is_shared(shared_name_of(made))) continue;
      for (const NodeRef& node : graph_.nodes_with_op(made.op())) {
        if (shared_name_of(node.view()) == shared_name_of(made)) return node.output();
      }
    }
    return {};
  }

  const Model& model_;
  MutableGraph graph_;
  ObjectGraph objects_;
  Table<TensorRef> tensor_by_object_;
  Table<std::uint64_t> object_by_node_;
};

}  // namespace tfgraph_lite::detail
