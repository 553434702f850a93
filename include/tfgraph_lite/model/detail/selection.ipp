#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/base/hosted/option_names.hpp"
#include "tfgraph_lite/base/hosted/suggest.hpp"
#include "tfgraph_lite/model/detail/frames.hpp"
#include "tfgraph_lite/model/detail/make_model.hpp"
#include "tfgraph_lite/model/detail/object_graph.hpp"
#include "tfgraph_lite/model/detail/selection.hpp"
#include "tfgraph_lite/wire/detail/hosted/encoder.hpp"

namespace tfgraph_lite::detail {
namespace selecting {

// `verify` has bounded this nesting.
inline void flatten(const Graph& graph, const TensorInfoView& info, const std::string& key,
                    std::vector<SelectedTensor>& found) {
  const auto add = [&](std::string part, std::string_view name, TensorType type) {
    found.push_back({std::move(part), std::string(name), graph.find_tensor(name), std::move(type)});
  };
  if (info.kind() == TensorInfoKind::sparse) {
    const SparseNames names = info.sparse_names();
    const std::int64_t rank = info.shape().rank();
    add(key + "/indices", names.indices, {DType::int64, {kUnknownSize, rank}});
    add(key + "/values", names.values, {info.dtype(), {kUnknownSize}});
    add(key + "/dense_shape", names.dense_shape, {DType::int64, {rank}});
  } else if (info.components().empty()) {
    add(key, info.name(), {info.dtype(), Shape(info.shape())});
  }
  std::size_t place = 0;
  for (const TensorInfoView& part : info.components()) flatten(graph, part, concat(key, '/', place++), found);
}

inline Status add_signature(const Model& model, std::string_view key, Selected& selected) {
  const Result<SignatureView> signature = model.signature_named(key);
  if (!signature) return signature.error();
  if (signature->outputs().empty())
    return make_error(Errc::not_found, "the signature ", in_quotes(key), " has no outputs");
  selected.signature = key;
  for (const SignatureTensorView& input : unique_entries(signature->inputs()))
    flatten(model.graph(), input, std::string(input.key()), selected.inputs);
  for (const SignatureTensorView& output : unique_entries(signature->outputs()))
    flatten(model.graph(), output, std::string(output.key()), selected.outputs);
  for (const SelectedTensor& output : selected.outputs) {
    if (output.tensor.node) continue;
    return make_error(Errc::bad_graph, "the signature ", in_quotes(key), " names ", in_quotes(output.name),
                      ", which is not in the graph");
  }
  return {};
}

inline Status add_default_signature(const Model& model, Selected& selected) {
  std::vector<std::string> keys;
  std::string_view last;
  for (const SignatureView& signature : model.signatures()) {
    if (signature.key() == "serving_default") return add_signature(model, signature.key(), selected);
    if (!signature.is_internal()) keys.push_back(in_quotes(last = signature.key()));
  }
  if (keys.size() == 1) return add_signature(model, last, selected);
  if (!keys.empty()) {
    return make_error(Errc::not_found, "there is no signature 'serving_default'; pick one of ", join(keys, ", "),
                      " with ", option_names().signature);
  }
  const std::vector<SavedFunction> functions = saved_functions(model);
  if (functions.empty()) return {};
  return make_error(Errc::not_found, "the model has no signature; name one of the functions that ",
                    option_names().summarize, " lists, as in ", option_names().function, ' ', functions.front().name);
}

inline Result<Trace> pick_trace(const Model& model, std::string_view name, std::optional<std::size_t> number) {
  const std::vector<SavedFunction> functions = saved_functions(model);
  Suggestions nearest(name);
  for (const SavedFunction& function : functions) {
    nearest.offer(function.name);
    if (function.name != name) continue;
    if (number ? *number < function.traces.size() : function.traces.size() == 1)
      return function.traces[number.value_or(0)];
    std::vector<std::string> choices;
    for (const Trace& trace : function.traces)
      choices.push_back(concat(choices.size(), " for (", trace.arguments, ')'));
    return make_error(Errc::bad_argument, in_quotes(name), " has ", choices.size(),
                      choices.size() == 1 ? " trace" : " traces", "; pick with ", option_names().trace, ": ",
                      join(choices, ", "));
  }
  return make_error(Errc::not_found, "there is no saved function ", in_quotes(name),
                    functions.empty() ? "; the model has none" : nearest.hint());
}

inline Status add_function(const Model& model, const SelectionWords& words, Selected& selected) {
  const Result<Trace> trace = pick_trace(model, words.function, words.trace);
  if (!trace) return trace.error();
  if (trace->outputs.empty()) return make_error(Errc::not_found, in_quotes(words.function), " returns no tensor");
  KeyTable seen;
  for (const TraceInput& input : trace->inputs) {
    const std::string key = seen.insert(input.key) ? input.key : concat(input.key, '_', selected.inputs.size());
    selected.inputs.push_back({key, key, {}, input.type, {}, false, true});
  }
  for (const std::string& key : trace->outputs) selected.outputs.push_back({key, key, {}});
  selected.trace = *trace;
  return {};
}

inline Status add_outputs(const Model& model, const SelectionWords& words, Selected& selected) {
  const int kinds = int{!words.signatures.empty()} + int{!words.outputs.empty()} + int{!words.function.empty()};
  if (kinds > 1 && !words.function.empty() && !words.may_mix)
    return make_error(Errc::bad_argument, "name a function, or a signature and outputs, but not both");
  if (words.trace && words.function.empty())
    return make_error(Errc::bad_argument, "a trace is one of a function's; name that too");
  if (kinds == 0 && !words.may_mix) return add_default_signature(model, selected);
  if (!words.function.empty()) return add_function(model, words, selected);
  for (const std::string& name : words.outputs) {
    const Result<Edge> output = find_tensor_or_node(model, name, false);
    if (!output) return output.error();
    selected.outputs.push_back({name, name, *output, {}, {}, true});
  }
  for (const std::string& key : words.signatures) {
    if (Status status = add_signature(model, key, selected); !status) return status;
  }
  return {};
}

// Each key of one tensor gets the shape.
inline Status add_input(const Model& model, const SelectionWords::Input& asked, Selected& selected) {
  const auto keyed = std::find_if(selected.inputs.begin(), selected.inputs.end(), [&](const SelectedTensor& input) {
    return !input.key.empty() && input.key == asked.name;
  });
  const bool is_key = keyed != selected.inputs.end(), is_argument = is_key && keyed->is_argument;
  Result<Edge> tensor = Edge();
  if (!is_argument) tensor = find_tensor_or_node(model, is_key ? keyed->name : asked.name, true);
  if (!tensor) return tensor.error();
  bool is_known = false;
  for (SelectedTensor& input : selected.inputs) {
    const bool is_same = input.tensor.node == tensor->node && input.tensor.port == tensor->port;
    if (is_argument ? input.key != asked.name : !is_same) continue;
    if (input.shape && asked.shape && *input.shape != *asked.shape)
      return with_node(make_error(Errc::bad_argument, "it is given two shapes"), asked.name);
    if (asked.shape) input.shape = asked.shape;
    input.is_named = is_known = true;
  }
  if (!is_known) selected.inputs.push_back({{}, asked.name, *tensor, {}, asked.shape, true});
  return {};
}

inline Encoder attr_entry(std::string_view key, const Encoder& value) {
  return Encoder().message(pb::NodeDef::attr, Encoder().sized(MapEntry::key, key).message(MapEntry::value, value));
}

inline Encoder typed_node(std::string_view name, std::string_view op, const TensorType& type) {
  Encoder shape;
  if (!type.shape.has_rank()) shape.varint(pb::TensorShapeProto::unknown_rank, 1);
  for (const std::int64_t size : type.shape)
    shape.message(pb::TensorShapeProto::dim, Encoder().integer(pb::TensorShapeProtoDim::size, size));
  return Encoder()
      .sized(pb::NodeDef::name, name)
      .sized(pb::NodeDef::op, op)
      .raw(attr_entry("dtype", Encoder().integer(pb::AttrValue::type, static_cast<std::int64_t>(type.dtype))).bytes())
      .raw(attr_entry("shape", Encoder().message(pb::AttrValue::shape, shape)).bytes());
}

/// A variable or a constant as it is, and a scalar of this dtype for any other object.
inline Encoder captured_node(const Model& model, const Cursor& object, std::string_view name, DType dtype) {
  if (object.last(sized_tag(pb::SavedObject::variable)).tag != 0) {
    const Cursor saved = object.message(pb::SavedObject::variable);
    return typed_node(name, "VarHandleOp",
                      {static_cast<DType>(saved.varint(pb::SavedVariable::dtype)),
                       Shape(make_view<ShapeView>(saved.message(pb::SavedVariable::shape)))});
  }
  const Node constant =
      model.graph().find(object.message(pb::SavedObject::constant).text(pb::SavedConstant::operation));
  if (constant.op() != "Const" || constant.inputs().size() != 0)
    return typed_node(name, "Placeholder", {dtype, Shape::scalar()});
  return Encoder().raw(message_of(constant.view()).rest().text()).sized(pb::NodeDef::name, name);
}

}  // namespace selecting

TFGRAPH_LITE_DEFINE Result<Selected> select_tensors(const Model& model, const SelectionWords& words) {
  Selected selected;
  Status status = selecting::add_outputs(model, words, selected);
  for (const SelectionWords::Input& input : words.inputs) {
    if (status) status = selecting::add_input(model, input, selected);
  }
  if (!status) return with_path(status.error(), model.path());
  for (SelectedTensor& input : selected.inputs) {
    if (input.tensor.node.op() != "Placeholder") continue;
    const Result<ShapeView> shape = placeholder_shape(input.tensor.node.view(), model.versions());
    if (shape) input.type.shape = Shape(*shape);
  }
  return selected;
}

TFGRAPH_LITE_DEFINE bool has_port(const Model& model, const Edge& tensor) {
  return model.ops().find(tensor.node.op()) == nullptr || tensor.port < model.ops().output_count(tensor.node);
}

TFGRAPH_LITE_DEFINE Result<Edge> find_tensor_or_node(const Model& model, std::string_view name, bool must_be_tensor) {
  const InputName parts = model.graph().find(name) ? InputName{name, 0, {}} : parse_input(name);
  const Node node = model.graph().find(parts.node);
  const Result<Edge> named = node ? Edge{node, parts.port, 0, {}} : model.tensor_named(name);
  if (!named) return named.error();
  const Edge& tensor = *named;
  if (!must_be_tensor && tensor.port <= 0) return tensor;
  if (!tensor.is_control() && has_port(model, tensor)) return tensor;
  const std::int32_t count = model.ops().output_count(tensor.node);
  return file_error(model.path(), Errc::not_found, "there is no tensor ", in_quotes(name), "; that node has ", count,
                    count == 1 ? " output" : " outputs");
}

TFGRAPH_LITE_DEFINE Status check_outside_loops(const Frames& frames, const Node& node, std::string_view role) {
  if (!frames.is_in_loop(node.id())) return {};
  return with_node(
      make_error(Errc::unsupported, "it is inside the loop ", in_quotes(frames.name_of(frames.loop_of(node.id()))),
                 ", so it cannot be ", role, "; name a tensor before the loop, or one of its Exit nodes"),
      node.name());
}

TFGRAPH_LITE_DEFINE Result<Model> model_calling(const Model& model, const Selected& selected,
                                                std::string_view call_name) {
  using selecting::attr_entry;
  const FunctionView* function = selected.trace ? model.find_function(selected.trace->function) : nullptr;
  if (function == nullptr) return model;
  const ObjectGraph objects(model);
  const std::vector<std::uint64_t> captures = objects.captures(function->name());
  const std::size_t fed = selected.trace->inputs.size();
  Encoder graph, call, taken, given, library;
  std::size_t place = 0;
  for (const ArgumentView& argument : function->inputs()) {
    const std::string name = place < fed ? selected.inputs[place].key : concat("captured/", place - fed);
    graph.message(pb::GraphDef::node,
                  place < fed
                      ? selecting::typed_node(name, "Placeholder", selected.inputs[place].type)
                      : selecting::captured_node(model, objects.object(captures[place - fed]), name, argument.dtype()));
    call.sized(pb::NodeDef::input, name);
    taken.integer(pb::AttrValueListValue::type, static_cast<std::int64_t>(argument.dtype()));
    ++place;
  }
  for (const ArgumentView& result : function->outputs())
    given.integer(pb::AttrValueListValue::type, static_cast<std::int64_t>(result.dtype()));
  const Encoder callee = Encoder().sized(pb::NameAttrList::name, function->name());
  call.sized(pb::NodeDef::name, call_name)
      .sized(pb::NodeDef::op, "StatefulPartitionedCall")
      .raw(attr_entry("Tin", Encoder().message(pb::AttrValue::list, taken)).bytes())
      .raw(attr_entry("Tout", Encoder().message(pb::AttrValue::list, given)).bytes())
      .raw(attr_entry("f", Encoder().message(pb::AttrValue::func, callee)).bytes());
  for (const FunctionView& each : model.functions())
    library.sized(pb::FunctionDefLibrary::function, message_of(each).rest().text());
  graph.message(pb::GraphDef::node, call)
      .message(pb::GraphDef::library, library)
      .message(pb::GraphDef::versions, Encoder().integer(pb::VersionDef::producer, model.versions().producer));
  Encoder meta;  // Its op list may define custom ops.
  meta.sized(pb::MetaGraphDef::meta_info_def, message_of(model.meta_graph()).text(pb::MetaGraphDef::meta_info_def));
  meta.message(pb::MetaGraphDef::graph_def, graph);
  return make_model(SharedBytes(meta.take()), Format::meta_graph, model.path(), model.options());
}

}  // namespace tfgraph_lite::detail
