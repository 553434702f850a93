#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/infer/engine.hpp"
#include "tfgraph_lite/infer/inference.hpp"

namespace tfgraph_lite {
namespace detail::inference {

inline Error too_many_tensors(const Model& model) {
  return with_path(make_error(Errc::too_large, "the graph's nodes declare too many outputs to infer"), model.path());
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
  plan.graph = OwnedGraph(model.graph(), nullptr);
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
    if (!plain.run()) return too_many_tensors(model);
    mismatches = std::move(plain.mismatches);
    for (std::size_t tensor = 0; tensor < full.facts.size(); ++tensor) {
      Shape& shape = full.facts[tensor].type.shape;
      shape = refined(shape, plain.facts[tensor].type.shape);
    }
  }
  return Inference(model, std::move(plan), std::move(full.facts), std::move(mismatches));
}

}  // namespace detail::inference

/// Gives every tensor of the model's graph its dtype and shape, following calls and loops. What cannot be worked out
/// is unknown. It fails only where `options` names no tensor, or past `Limits::max_tensors`.
inline Result<Inference> infer(const Model& model, const InferOptions& options = {}) {
  detail::inference::Engine engine(model, options);
  return detail::inference::infer_graph(model, options, engine);
}

/// The same inside a library function. Its arguments have what is true of them in every call that the graph makes or,
/// if it makes none, what the function declares. `Inference::graph` is the body.
inline Result<Inference> infer_function(const Model& model, std::string_view name, const InferOptions& options = {}) {
  namespace inference = detail::inference;
  const FunctionView* function = model.find_function(name);
  if (function == nullptr) return model.function_named(name).error();
  inference::Engine engine(model, options);
  if (Result<Inference> callers = inference::infer_graph(model, options, engine); !callers) return callers;
  const inference::Body* body = engine.body(*function);
  if (body == nullptr) return inference::too_many_tensors(model);
  inference::Pass pass(engine.environment(), body->plan, engine.work());
  if (!pass.run(engine.arguments_of(*function))) return inference::too_many_tensors(model);
  return Inference(model, body->plan, std::move(pass.facts), {});
}

/// Whether the library has a shape rule for this op of TensorFlow's.
inline bool has_shape_rule(std::string_view op) { return detail::inference::builtin_rule(op) != nullptr; }

}  // namespace tfgraph_lite
