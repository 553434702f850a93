#include "model.hpp"
#include "tfgraph_lite/base/hosted/option_names.hpp"
#include "tfgraph_lite/base/version.hpp"
#include "values.hpp"

NB_MODULE(_native, module) {
  nanobind::set_leak_warnings(false);  // They would blame this module for whatever a user's program holds at exit.
  binding::watch_for_signals_and_exit();
  module.attr("version") = binding::text(tfgraph_lite::kVersion);
  tfgraph_lite::OptionNames& names = tfgraph_lite::option_names();
  names.forces_shapes = "`force_shapes`";
  names.carries_state = "`state`";
  names.uses_moving_averages = "`moving_averages`";
  names.export_onnx = "`tfg.export`";
  // Only the command, which the package installs, has these.
  names.allow_outputs_in_loops = "the command's --allow-in-loops";
  names.annotate = "tfgraph convert --add-shapes";
  names.load_without_weights = "tfgraph inspect - < MODEL";
  binding::bind_tensors(module);
  binding::bind_model(module);
  binding::bind_stream(module);
  binding::bind_analyses(module);
  binding::bind_mutable_graph(module);
  binding::bind_rewrites(module);
  binding::bind_export(module);
}
