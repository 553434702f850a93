#pragma once

#include <optional>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/model/program.hpp"

namespace tfgraph_lite {
namespace detail {

struct Binding {
  std::string_view ops, keys;  ///< Each is separated by spaces.
  CallKind kind;
  std::size_t first_input = 0, first_argument = 0;
};

inline constexpr Binding kBindings[] = {
    {"PartitionedCall StatefulPartitionedCall BatchFunction", "f", CallKind::call},
    {"If StatelessIf", "then_branch else_branch", CallKind::branch, 1},
    {"Case StatelessCase", "branches", CallKind::branch, 1},
    {"While StatelessWhile", "cond", CallKind::loop_condition},
    {"While StatelessWhile", "body", CallKind::loop_body},
    {"For", "body", CallKind::loop_body, 3, 1},
    {"SymbolicGradient", "f", CallKind::gradient},
};

inline void add_calls(std::string_view op, std::string_view key, const AttrView& attr, std::vector<Call>& calls);

// `verify` has bounded this nesting.
inline void add_calls(std::string_view op, std::string_view key, const FuncRefView& ref, std::vector<Call>& calls) {
  Call call{ref.name(), key, ref};
  for (const Binding& binding : kBindings) {
    if (!is_among(key, binding.keys) || !is_among(op, binding.ops)) continue;
    call.kind = binding.kind;
    call.first_input = binding.first_input;
    call.first_argument = binding.first_argument;
  }
  if (!call.function.empty()) calls.push_back(call);
  for (const AttrView& inner : ref.attrs()) add_calls({}, {}, inner, calls);
}

inline void add_calls(std::string_view op, std::string_view key, const AttrView& attr, std::vector<Call>& calls) {
  if (attr.element_kind() != AttrKind::func) return;
  if (const Result<FuncRefView> ref = attr.as_func()) add_calls(op, key, *ref, calls);
  for (const FuncRefView& ref : attr.as_funcs().value_or({})) add_calls(op, key, ref, calls);
}

}  // namespace detail

struct Program::Data {
  using Names = detail::Table<std::vector<BodyId>>;

  Data(const Model& owner, const MetaGraphView& meta, const detail::Cursor& library, const OpSet& op_set,
       bool is_model_meta)
      : model(owner), meta_graph(meta), ops(op_set), is_picked(is_model_meta), functions(1) {
    namespace pb = detail::pb;
    for (const FunctionView& function : detail::repeated<FunctionView>(library, pb::FunctionDefLibrary::function)) {
      const auto body = static_cast<BodyId>(functions.size());
      functions.push_back(function);
      by_name[function.name()].push_back(body);
      const Result<std::string_view> api = function.attr("api_implements").as_string();
      if (api) by_interface[*api].push_back(body);
    }
    graphs.resize(functions.size());
    for (const detail::Cursor& entry : detail::repeated<detail::Cursor>(library, pb::FunctionDefLibrary::gradient)) {
      gradients[entry.text(pb::GradientDef::function_name)].push_back(find(entry.text(pb::GradientDef::gradient_func)));
    }
    for (const detail::Cursor& entry :
         detail::repeated<detail::Cursor>(library, pb::FunctionDefLibrary::registered_gradients)) {
      registered_gradients[entry.text(pb::RegisteredGradient::registered_op_type)].push_back(
          find(entry.text(pb::RegisteredGradient::gradient_func)));
    }
  }

  BodyId find(std::string_view name) const {
    const std::vector<BodyId>* found = by_name.find(name);
    return found == nullptr ? kNoBody : found->front();
  }

  static void add_all(const Names& names, std::string_view name, std::vector<BodyId>& bodies) {
    const std::vector<BodyId>* group = names.find(name);
    if (group == nullptr) return;
    for (const BodyId body : *group) {
      if (body != kNoBody) bodies.push_back(body);
    }
  }

  // The first of a group leads to all of it and the others to the first, so that a walk stays linear.
  static void add_group(const Names& names, std::string_view name, BodyId member, std::vector<BodyId>& bodies) {
    const std::vector<BodyId>& group = *names.find(name);
    if (group.front() != member) return bodies.push_back(group.front());
    bodies.insert(bodies.end(), group.begin() + 1, group.end());
  }

  Model model;
  MetaGraphView meta_graph;
  OpSet ops;
  bool is_picked;
  std::vector<FunctionView> functions;  // By body, as is the next.
  detail::Array<std::optional<OwnedGraph>> graphs;
  Names by_name, by_interface, gradients, registered_gradients;
};

TFGRAPH_LITE_DEFINE Program::Program(const Model& model)
    : data_(detail::share_new<Data>(model, model.meta_graph(), model.data_->stored_library, model.ops(), true)) {}

TFGRAPH_LITE_DEFINE Program::Program(const Model& model, const MetaGraphView& meta_graph)
    : data_(detail::share_new<Data>(model, meta_graph,
                                    detail::message_of(meta_graph.graph()).message(detail::pb::GraphDef::library),
                                    OpSet(meta_graph, model.options().custom_ops, model.limits()), false)) {}

TFGRAPH_LITE_DEFINE const MetaGraphView& Program::meta_graph() const& { return data_->meta_graph; }
TFGRAPH_LITE_DEFINE const OpSet& Program::ops() const& { return data_->ops; }
TFGRAPH_LITE_DEFINE std::size_t Program::body_count() const { return data_->functions.size(); }
TFGRAPH_LITE_DEFINE BodyId Program::find(std::string_view function) const { return data_->find(function); }

TFGRAPH_LITE_DEFINE FunctionView Program::function(BodyId body) const& {
  return body < body_count() ? data_->functions[body] : FunctionView();
}

TFGRAPH_LITE_DEFINE Result<OwnedGraph> Program::graph(BodyId body) const {
  if (body >= body_count()) return Error(Errc::not_found);
  const Model& model = data_->model;
  if (data_->is_picked && body == kTopLevel) return OwnedGraph(model.graph(), detail::share_new<Model>(model));
  std::optional<OwnedGraph>& known = data_->graphs[body];
  if (known) return *known;
  const detail::PortCache ports(data_->ops);
  Result<OwnedGraph> made = body == kTopLevel  ? index(data_->meta_graph.graph(), model.limits())
                            : data_->is_picked ? model.body(model.functions()[body - 1])
                                               : index(data_->functions[body], &ports, model.limits());
  if (made) known = *made;
  return made;
}

TFGRAPH_LITE_DEFINE std::vector<Call> Program::calls(const NodeView& node) const {
  const bool has_func =
      detail::any_of(node.attrs(), [](const AttrView& attr) { return attr.element_kind() == AttrKind::func; });
  return calls(node.op(), has_func ? unique_entries(node.attrs()) : std::vector<AttrView>());
}

TFGRAPH_LITE_DEFINE std::vector<Call> Program::calls(std::string_view op, Span<const AttrView> attrs) const {
  std::vector<Call> found;
  if (find(op) != kNoBody && data_->ops.origin(op) == OpOrigin::function) found.push_back({op, {}, {}, CallKind::call});
  for (const AttrView& attr : attrs) detail::add_calls(op, attr.key(), attr, found);
  return found;
}

TFGRAPH_LITE_DEFINE std::vector<BodyId> Program::companions(const NodeView& node) const {
  std::vector<BodyId> bodies;
  const BodyId namesake = find(node.op());
  if (namesake != kNoBody && data_->ops.origin(node.op()) != OpOrigin::function) bodies.push_back(namesake);
  if (data_->registered_gradients.empty()) return bodies;
  Data::add_all(data_->registered_gradients, node.op(), bodies);
  if (const Result<std::string_view> name = node.attr("_gradient_op_type").as_string()) {
    Data::add_all(data_->registered_gradients, *name, bodies);
  }
  return bodies;
}

TFGRAPH_LITE_DEFINE std::vector<BodyId> Program::companions(BodyId function) const {
  std::vector<BodyId> bodies;
  if (function == kTopLevel || function >= body_count()) return bodies;
  const FunctionView& view = data_->functions[function];
  std::vector<Call> named;
  for (const AttrView& attr : view.attrs()) detail::add_calls({}, {}, attr, named);
  for (const Call& call : named) {
    if (const BodyId body = find(call.function); body != kNoBody) bodies.push_back(body);
  }
  if (find(view.name()) == function) Data::add_all(data_->gradients, view.name(), bodies);
  Data::add_group(data_->by_name, view.name(), function, bodies);
  if (const Result<std::string_view> api = view.attr("api_implements").as_string()) {
    Data::add_group(data_->by_interface, *api, function, bodies);
  }
  return bodies;
}

TFGRAPH_LITE_DEFINE std::vector<BodyId> Program::stand_ins() const {
  std::vector<BodyId> bodies;
  for (const Data::Names* names : {&data_->gradients, &data_->registered_gradients, &data_->by_interface}) {
    for (const std::size_t i : names->keys().sorted()) Data::add_all(*names, names->keys().text(i), bodies);
  }
  for (const std::size_t i : data_->by_name.keys().sorted()) {
    const std::vector<BodyId>& group = data_->by_name.value(i);
    const bool is_shadowed = data_->ops.origin(data_->by_name.keys().text(i)) != OpOrigin::function;
    for (const BodyId body : group) {
      if (body != group.front()) bodies.insert(bodies.end(), {group.front(), body});
      if (is_shadowed) bodies.push_back(body);
    }
  }
  return bodies;
}

// An object may name a function that `concrete_functions` does not list, and Python loads it all the same.
TFGRAPH_LITE_DEFINE std::vector<BodyId> Program::object_functions() const {
  namespace pb = detail::pb;
  using detail::Cursor;
  using detail::repeated;
  std::vector<BodyId> bodies;
  const auto add = [&](std::string_view name) {
    if (const BodyId body = find(name); body != kNoBody) bodies.push_back(body);
  };
  const Cursor objects = detail::message_of(data_->meta_graph).message(pb::MetaGraphDef::object_graph_def);
  for (const Cursor& entry : repeated<Cursor>(objects, pb::SavedObjectGraph::concrete_functions)) {
    add(entry.text(detail::MapEntry::key));
  }
  for (const Cursor& object : repeated<Cursor>(objects, pb::SavedObjectGraph::nodes)) {
    add(object.message(pb::SavedObject::captured_tensor).text(pb::CapturedTensor::concrete_function));
    for (const Cursor& bare : repeated<Cursor>(object, pb::SavedObject::bare_concrete_function)) {
      add(bare.text(pb::SavedBareConcreteFunction::concrete_function_name));
    }
    const Cursor traces = object.message(pb::SavedObject::function);
    for (const std::string_view name : repeated<std::string_view>(traces, pb::SavedFunction::concrete_functions)) {
      add(name);
    }
  }
  return bodies;
}

}  // namespace tfgraph_lite
