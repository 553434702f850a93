#include "rewrite.hpp"

#include <deque>

#include "model.hpp"
#include "tfgraph_lite/rewrite/freeze.hpp"
#include "tfgraph_lite/rewrite/optimize.hpp"
#include "tfgraph_lite/rewrite/prune.hpp"
#include "tfgraph_lite/rewrite/saved_model.hpp"

namespace binding {
namespace {

using Names = std::vector<std::string>;

Model prune(const Model& model, const Names& outputs, const Names& inputs, const Names& signatures, bool keep_saver) {
  tfg::PruneOptions options;
  options.outputs = outputs;
  options.inputs = inputs;
  options.signatures = signatures;
  options.keep_saver = keep_saver;
  const tfg::Draft draft = model.draft();
  return Model(must(without_gil([&] { return tfg::prune(draft, options); })));
}

tfg::FreezeOptions freeze_options(const Model& model, const std::string& signature, const Names& outputs,
                                  const std::string& function, std::optional<std::size_t> trace, const nb::dict& inputs,
                                  bool force_shapes, const nb::dict& values, const std::optional<nb::bytes>& checkpoint,
                                  bool moving_averages, bool state) {
  tfg::FreezeOptions options;
  options.signature = signature;
  options.outputs = outputs;
  options.function = function;
  options.trace = trace;
  options.forces_shapes = force_shapes;
  options.uses_moving_averages = moving_averages;
  options.carries_state = state;
  for (const auto& [name, shape] : items_of(inputs)) {
    options.inputs.push_back({name, shape.is_none() ? std::nullopt : std::optional(shape_of(shape))});
  }
  for (const auto& [name, json] : items_of(values)) options.values[name] = nb::cast<std::string>(json);
  if (checkpoint) options.checkpoint = must(tfg::open_checkpoint(string_of(*checkpoint), model.skeleton().limits()));
  return options;
}

nb::object frozen_record(const char* type, const tfg::Frozen& frozen) {
  return record(type, {{"model", nb::cast(Model(frozen.draft))},
                       {"inputs", dict_of(frozen.inputs, text)},
                       {"outputs", dict_of(frozen.outputs, text)},
                       {"initializers", texts(frozen.initializers)},
                       {"assets", dict_of(frozen.assets, file_path)},
                       {"state", list_of(frozen.state, state_record)},
                       {"signature", text(frozen.signature)}});
}

/// `assets` has encoded paths.
Model to_saved_model(nb::handle given, const nb::dict& assets) {
  const auto field = [](nb::handle owner, const char* name) { return nb::cast<std::string>(owner.attr(name)); };
  tfg::Frozen frozen{nb::cast<const Model&>(given.attr("model")).draft()};
  for (const auto& [key, tensor] : items_of(nb::cast<nb::dict>(given.attr("inputs"))))
    frozen.inputs[key] = nb::cast<std::string>(tensor);
  for (const auto& [key, tensor] : items_of(nb::cast<nb::dict>(given.attr("outputs"))))
    frozen.outputs[key] = nb::cast<std::string>(tensor);
  for (const auto& [tensor, path] : items_of(assets)) frozen.assets[tensor] = string_of(nb::cast<nb::bytes>(path));
  for (const nb::handle each : given.attr("state"))
    frozen.state.push_back({field(each, "name"), field(each, "input"), field(each, "output")});
  frozen.initializers = nb::cast<Names>(given.attr("initializers"));
  frozen.signature = field(given, "signature");
  return Model(must(without_gil([&] { return tfg::to_saved_model(frozen); })));
}

nb::tuple freeze(const Model& model, const tfg::FreezeOptions& options) {
  const tfg::Draft draft = model.draft();
  const tfg::Frozen frozen = must(without_gil([&] { return tfg::freeze(draft, options); }));
  return nb::make_tuple(frozen_record("Frozen", frozen), texts(frozen.warnings));
}

nb::tuple optimize(const Model& model, const tfg::FreezeOptions& freezing, bool strip_checks, std::size_t unroll,
                   const Names& skip, const nb::tuple& passes) {
  tfg::OptimizeOptions options;
  static_cast<tfg::FreezeOptions&>(options) = freezing;
  options.strips_checks = strip_checks;
  options.unroll = unroll;
  options.skip = skip;
  std::deque<PythonPass> own;
  for (const nb::handle function : passes) options.passes.push_back(&own.emplace_back(function));

  const tfg::Draft draft = model.draft();
  const auto run = [&] { return tfg::optimize(draft, options); };
  const tfg::Optimized optimized = must(own.empty() ? without_gil(run) : run());

  std::map<std::string, std::size_t> counts;
  for (const tfg::PassReport& pass : optimized.passes) counts[pass.name] += pass.changes;
  nb::dict changes;
  for (const tfg::PassReport& pass : optimized.passes) changes[text(pass.name)] = counts[pass.name];
  const nb::object made = frozen_record("Optimized", optimized);
  made.attr("changes") = changes;
  made.attr("ops_before") = optimized.ops_before;
  made.attr("ops_after") = optimized.ops_after;
  return nb::make_tuple(made, texts(optimized.warnings));
}

}  // namespace

nb::object dict_of(const std::map<std::string, std::string>& entries, nb::object (*convert)(std::string_view)) {
  nb::dict all;
  for (const auto& [key, value] : entries) all[text(key)] = convert(value);
  return all;
}

nb::object state_record(const tfg::CarriedState& state) {
  return record("CarriedState",
                {{"name", text(state.name)}, {"input", text(state.input)}, {"output", text(state.output)}});
}

void bind_rewrites(nb::module_& module) {
  const nb::class_<tfg::FreezeOptions> options(module, "FreezeOptions");
  module.def("prune", prune).def("freeze_options", freeze_options).def("freeze", freeze);
  module.def("optimize", optimize).def("to_saved_model", to_saved_model);
}

}  // namespace binding
