#include "model.hpp"
#include "tfgraph_lite/base/version.hpp"
#include "values.hpp"

NB_MODULE(_native, module) {
  nanobind::set_leak_warnings(false);  // They would blame this module for whatever a user's program holds at exit.
  binding::watch_for_signals_and_exit();
  module.attr("version") = binding::text(tfgraph_lite::kVersion);
  binding::bind_tensors(module);
  binding::bind_model(module);
  binding::bind_stream(module);
  binding::bind_analyses(module);
  binding::bind_mutable_graph(module);
  binding::bind_rewrites(module);
}
