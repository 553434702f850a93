#pragma once

#include <utility>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/limit_text.hpp"
#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"
#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/infer/detail/call_order.hpp"
#include "tfgraph_lite/infer/detail/engine.hpp"
#include "tfgraph_lite/infer/detail/findings.hpp"
#include "tfgraph_lite/infer/infer.hpp"

namespace tfgraph_lite {
namespace detail::inference {

inline Error too_many_tensors(const Model& model) {
  return file_error(
      model.path(), Errc::too_large,
      past_limit("the graph's nodes declare too many outputs to infer", "max_tensors", model.limits().max_tensors));
}

inline Inference conclude(const Model& model, const Plan& plan, Pass& pass,
                          std::vector<ShapeMismatch> mismatches = {}) {
  const auto findings = share_new<Findings>();
  findings->model = model;
  findings->graph = plan.graph;
  findings->first_tensor = plan.first_tensor;
  findings->kinds = plan.kinds;
  findings->facts = std::move(pass.facts);
  findings->list_types();
  findings->mismatches = std::move(mismatches);
  for (ShapeMismatch& misfit : pass.mismatches) {
    if (pass.is_contested[misfit.node]) findings->misfits.push_back(std::move(misfit));
  }
  for (NodeId id = 0; id < pass.is_contested.size(); ++id) {
    if (pass.is_contested[id]) findings->contested.push_back(id);
  }
  return Findings::publish(findings);
}

inline Result<Array<Pin>> find_pins(const Model& model, const InferOptions& options, const Plan& plan) {
  Array<Pin> pins;
  for (const auto& [name, shape] : options.input_shapes) {
    const Result<Edge> named = model.tensor_named(name);
    if (!named) return named.error();
    const Index tensor = plan.tensor_on(*named);
    if (tensor < 0) return file_error(model.path(), Errc::not_found, "there is no tensor ", in_quotes(name));
    pins.push_back({tensor, ShapeBuilder().add(shape).take()});
  }
  sort_by(pins, [](const Pin& a, const Pin& b) { return a.tensor < b.tensor; });
  return pins;
}

/// Infers the top-level graph. Knowing more than TensorFlow's import, it can meet a mismatch in a branch that never
/// runs; so where it meets any, a second pass that knows no more than the import decides which to report.
inline Result<Inference> infer_graph(const Model& model, const InferOptions& options, Engine& engine) {
  Plan plan;
  plan.graph = OwnedGraph(model.graph(), share_new<Model>(model));
  if (!engine.prepare(plan)) return too_many_tensors(model);
  const Result<Array<Pin>> pins = find_pins(model, options, plan);
  if (!pins) return pins.error();
  Pass full(engine.environment(), plan, engine.work(), *pins);
  if (!full.run()) return too_many_tensors(model);
  std::vector<ShapeMismatch> mismatches;
  if (!full.mismatches.empty()) {
    Environment as_imported = engine.environment();
    as_imported.is_as_imported = true;
    Pass plain(as_imported, plan, engine.work(), *pins);
    engine.follow_calls(false);
    if (!plain.run()) return too_many_tensors(model);
    engine.follow_calls(true);
    mismatches = std::move(plain.mismatches);
    for (std::size_t tensor = 0; tensor < full.facts.size(); ++tensor) {
      const Fact& fact = full.facts[tensor];
      if (fact.doubt == Doubt::stale) continue;
      Shape shape = refined(fact.type.shape, plain.facts[tensor].type.shape);
      if (shape != fact.type.shape)
        full.facts.replace(tensor, {{fact.type.dtype, std::move(shape)}, fact.values, fact.contents, fact.doubt});
    }
  }
  return conclude(model, plan, full, std::move(mismatches));
}

/// `is_enclosed` says that the function runs only by calls that the engine has met.
inline Result<Inference> infer_body(const Model& model, const FunctionView& function, bool is_enclosed,
                                    Engine& engine) {
  const Body* body = engine.body(function);
  if (body == nullptr) return too_many_tensors(model);
  const std::vector<Fact> arguments = is_enclosed ? engine.arguments_of(function) : body->declared;
  Pass pass(engine.environment(), body->plan, engine.work());
  if (!pass.run(arguments)) return too_many_tensors(model);
  for (std::size_t tensor = 0; tensor < pass.facts.size(); ++tensor) {
    engine.environment().room -= extra_weight(pass.facts[tensor]);
  }
  return conclude(model, body->plan, pass);
}

}  // namespace detail::inference

TFGRAPH_LITE_DEFINE Result<Inference> infer(const Model& model, const InferOptions& options) {
  detail::inference::Engine engine(model, options);
  return detail::inference::infer_graph(model, options, engine);
}

TFGRAPH_LITE_DEFINE Result<Inference> infer_function(const Model& model, std::string_view name,
                                                     const InferOptions& options) {
  const FunctionView* function = model.find_function(name);
  if (function == nullptr) return model.function_named(name).error();
  if (options.is_sound) {
    const Result<std::vector<Inference>> all = infer_all(model, options);
    if (!all) return all.error();
    return (*all)[1 + detail::distance(model.functions().data(), function)];
  }
  detail::inference::Engine engine(model, options);
  if (Result<Inference> callers = detail::inference::infer_graph(model, options, engine); !callers) return callers;
  return detail::inference::infer_body(model, *function, engine.can_follow(), engine);
}

TFGRAPH_LITE_DEFINE Result<std::vector<Inference>> infer_all(const Model& model, const InferOptions& options) {
  namespace inference = detail::inference;
  inference::Engine engine(model, options);
  Result<Inference> top = inference::infer_graph(model, options, engine);
  if (!top) return top.error();
  std::vector<Inference> all(1 + model.functions().size());
  all[kTopLevel] = *std::move(top);
  if (model.functions().empty()) return all;
  inference::CallOrder order(model, options);
  order.add_calls(kTopLevel, model.graph(), *inference::Findings::of(all[kTopLevel]).kinds);
  for (BodyId id = 1; id < all.size(); ++id) {
    const inference::Body* body = engine.body(model.functions()[id - 1]);
    if (body == nullptr) return inference::too_many_tensors(model);
    order.add_calls(id, body->plan.graph, *body->plan.kinds);
  }
  for (const BodyId id : order.callers_first()) {
    if (id == kTopLevel) continue;
    Result<Inference> body = inference::infer_body(model, model.functions()[id - 1], order.is_enclosed(id), engine);
    if (!body) return body.error();
    all[id] = *std::move(body);
  }
  return all;
}

TFGRAPH_LITE_DEFINE bool has_shape_rule(std::string_view op) { return detail::inference::builtin_rule(op) != nullptr; }

namespace detail {

TFGRAPH_LITE_DEFINE Result<RecordFaults> find_record_faults(const Model& model) {
  const InferOptions options;
  inference::Engine engine(model, options);
  engine.environment().is_as_imported = true;
  inference::Plan plan;
  plan.graph = OwnedGraph(model.graph(), nullptr);
  if (!engine.prepare(plan)) return inference::too_many_tensors(model);
  inference::Pass pass(engine.environment(), plan, engine.work());
  if (!pass.run()) return inference::too_many_tensors(model);
  return RecordFaults{std::move(pass.stale_records), std::move(pass.mismatches)};
}

TFGRAPH_LITE_DEFINE Result<std::vector<std::vector<ShapeMismatch>>> find_import_mismatches(const Model& model) {
  const InferOptions options;
  inference::Engine engine(model, options);
  engine.environment().is_as_imported = true;
  std::vector<std::vector<ShapeMismatch>> all;
  const auto add = [&](const inference::Body* body) {
    if (body == nullptr) return false;
    inference::Pass pass(engine.environment(), body->plan, engine.work());
    if (!pass.run(body->declared)) return false;
    all.push_back(std::move(pass.mismatches));
    return true;
  };
  inference::Body top;
  top.plan.graph = OwnedGraph(model.graph(), nullptr);
  bool fits = engine.prepare(top.plan) && add(&top);
  for (const FunctionView& function : model.functions()) fits = fits && add(engine.body(function));
  if (!fits) return inference::too_many_tensors(model);
  return all;
}

struct CallInference::State {
  State(Model inferred, InferOptions given)
      : model(std::move(inferred)), options(std::move(given)), engine(model, options) {}

  Model model;
  InferOptions options;
  inference::Engine engine;
};

TFGRAPH_LITE_DEFINE CallInference::CallInference(const Model& model, const InferOptions& options)
    : state_(std::make_unique<State>(model, options)) {}
TFGRAPH_LITE_DEFINE CallInference::~CallInference() = default;

TFGRAPH_LITE_DEFINE Result<Inference> CallInference::of_graph() {
  return inference::infer_graph(state_->model, state_->options, state_->engine);
}

TFGRAPH_LITE_DEFINE Result<Inference> CallInference::of_call(const Inference& caller, const Node& node,
                                                             const Call& call) {
  const FunctionView* function = state_->model.find_function(call.function);
  if (function == nullptr) return Error(Errc::not_found);
  const inference::Body* body = state_->engine.body(*function);
  if (body == nullptr) return inference::too_many_tensors(state_->model);
  const std::vector<inference::Fact> given = inference::Findings::of(caller).given_to(node, call);
  if (given.size() != body->declared.size()) return Error(Errc::not_found);
  inference::Pass pass(state_->engine.environment(), body->plan, state_->engine.work());
  if (!pass.run(inference::Engine::bind(*body, given))) return inference::too_many_tensors(state_->model);
  return inference::conclude(state_->model, body->plan, pass);
}

}  // namespace detail
}  // namespace tfgraph_lite
