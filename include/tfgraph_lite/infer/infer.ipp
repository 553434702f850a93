#pragma once

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/hosted/definition.hpp"
#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/infer/call_order.hpp"
#include "tfgraph_lite/infer/engine.hpp"
#include "tfgraph_lite/infer/findings.hpp"
#include "tfgraph_lite/infer/infer.hpp"

namespace tfgraph_lite {
namespace detail::inference {

inline Error too_many_tensors(const Model& model) {
  return with_path(make_error(Errc::too_large, "the graph's nodes declare too many outputs to infer"), model.path());
}

inline Inference conclude(const Model& model, const Plan& plan, std::vector<Fact>& facts,
                          std::vector<ShapeMismatch> mismatches) {
  const auto findings = std::make_shared<Findings>();
  findings->model = model;
  findings->graph = plan.graph;
  findings->first_tensor = plan.first_tensor;
  findings->take(facts);
  findings->mismatches = std::move(mismatches);
  return Findings::publish(findings);
}

inline Result<std::vector<Pin>> find_pins(const Model& model, const InferOptions& options, const Plan& plan) {
  std::vector<Pin> pins;
  for (const auto& [name, shape] : options.input_shapes) {
    const Result<Edge> named = model.tensor_named(name);
    if (!named) return named.error();
    const Index tensor = plan.tensor_on(*named);
    if (tensor < 0) return with_path(make_error(Errc::not_found, "there is no tensor ", in_quotes(name)), model.path());
    pins.push_back({tensor, ShapeBuilder().add(shape).take()});
  }
  return pins;
}

/// Infers the top-level graph. Knowing more than TensorFlow's import, it can meet a mismatch in a branch that never
/// runs; so where it meets any, a second pass that knows no more than the import decides which to report.
inline Result<Inference> infer_graph(const Model& model, const InferOptions& options, Engine& engine) {
  Plan plan;
  plan.graph = OwnedGraph(model.graph(), std::make_shared<Model>(model));
  if (!engine.prepare(plan)) return too_many_tensors(model);
  const Result<std::vector<Pin>> pins = find_pins(model, options, plan);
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
      Fact& fact = full.facts[tensor];
      if (fact.doubt != Doubt::stale) fact.type.shape = refined(fact.type.shape, plain.facts[tensor].type.shape);
    }
  }
  return conclude(model, plan, full.facts, std::move(mismatches));
}

/// `is_enclosed` says that the function runs only by calls that the engine has met.
inline Result<Inference> infer_body(const Model& model, const FunctionView& function, bool is_enclosed,
                                    Engine& engine) {
  const Body* body = engine.body(function);
  if (body == nullptr) return too_many_tensors(model);
  const std::vector<Fact> arguments = is_enclosed ? engine.arguments_of(function) : body->declared;
  Pass pass(engine.environment(), body->plan, engine.work());
  if (!pass.run(arguments)) return too_many_tensors(model);
  for (const Fact& fact : pass.facts) engine.environment().room -= extra_weight(fact);
  return conclude(model, body->plan, pass.facts, {});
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
  inference::CallOrder order(model, options);
  order.add_calls(kTopLevel, all[kTopLevel].graph());
  for (BodyId id = 1; id < all.size(); ++id) {
    const inference::Body* body = engine.body(model.functions()[id - 1]);
    if (body == nullptr) return inference::too_many_tensors(model);
    order.add_calls(id, body->plan.graph);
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

}  // namespace tfgraph_lite
