#include "tfgraph_lite/onnx/export.hpp"

#include <deque>

#include "lowering.hpp"
#include "model.hpp"
#include "rewrite.hpp"

namespace binding {
namespace {

nb::object obstacle_record(const tfg::Obstacle& each) {
  return record("Obstacle", {{"op", text(each.op)},
                             {"count", number(each.count)},
                             {"example", text(each.example)},
                             {"reason", text(each.reason)},
                             {"opset", each.opset == 0 ? nb::none() : nb::cast(each.opset)}});
}

[[noreturn]] void raise_refusal(const tfg::Error& error, const tfg::Refusal& refusal) {
  const nb::object type = from_package("tfgraph_lite._errors", "ExportError");
  const nb::object raised = call(type, text(to_string(error)));
  raised.attr("obstacles") = list_of(refusal.obstacles, obstacle_record);
  raised.attr("largest_part") = part_record(refusal.largest_part, true);
  PyErr_SetObject(type.ptr(), raised.ptr());
  nb::raise_python_error();
}

nb::object exported_record(const tfg::Exported& exported) {
  nb::dict counts;
  for (const auto& [op, count] : exported.op_counts) counts[text(op)] = count;
  return record("Exported", {{"model", nb::cast(tfg::OnnxModel(exported.model))},
                             {"inputs", dict_of(exported.inputs, text)},
                             {"outputs", dict_of(exported.outputs, text)},
                             {"state", list_of(exported.state, state_record)},
                             {"types", dict_of(exported.types, text)},
                             {"opset", nb::cast(exported.opset)},
                             {"op_counts", counts}});
}

nb::tuple export_model(const Model& model, const tfg::FreezeOptions& freezing, std::size_t unroll,
                       const std::vector<std::string>& skip, const nb::tuple& passes, int opset,
                       const std::vector<std::string>& channels_first, bool layerwise, const nb::dict& converters,
                       bool external_data) {
  tfg::ExportOptions options;
  static_cast<tfg::FreezeOptions&>(options) = freezing;
  options.unroll = unroll;
  options.skip = skip;
  options.opset = opset;
  options.channels_first = channels_first;
  options.is_layerwise = layerwise;
  if (external_data) options.max_file_bytes = 0;
  std::deque<PythonPass> own;
  for (const nb::handle function : passes) options.passes.push_back(&own.emplace_back(function));
  bool runs_python = !own.empty();
  for (const auto& [op, converter] : items_of(converters)) {
    const bool is_native = nb::isinstance<PassThrough>(converter);
    options.converters[op] = is_native ? nb::cast<const PassThrough&>(converter).convert : python_converter(converter);
    runs_python = runs_python || !is_native;
  }

  const tfg::Draft draft = model.draft();
  tfg::Refusal refusal;
  const auto run = [&] { return tfg::export_onnx(draft, options, &refusal); };
  const tfg::Result<tfg::Exported> exported = runs_python ? run() : without_gil(run);
  if (!refusal.obstacles.empty()) raise_refusal(exported.error(), refusal);
  if (!exported) raise_error(exported.error());
  return nb::make_tuple(exported_record(*exported), texts(exported->warnings));
}

nb::bytes onnx_bytes(const tfg::OnnxModel& self) {
  const std::string bytes = must(without_gil([&] { return self.to_bytes(); }));
  return nb::bytes(bytes.data(), bytes.size());
}

void save_onnx(const tfg::OnnxModel& self, nb::handle path) {
  const std::string target =
      string_of(nb::cast<nb::bytes>(call(from_package("tfgraph_lite._values", "encode_path"), path)));
  must(without_gil([&] { return tfg::save(self, target); }));
}

}  // namespace

void bind_export(nb::module_& module) {
  bind_lowering(module);
  nb::class_<tfg::OnnxModel>(module, "OnnxModel", "An ONNX model, whose weights are read only when it is written.")
      .def_prop_ro("size", &tfg::OnnxModel::size, "Its bytes, weights included.")
      .def_prop_ro("has_external_data", &tfg::OnnxModel::has_external_data,
                   "Whether its weights go in a second file, so that only `save` can write it.")
      .def("to_bytes", onnx_bytes, "The model as ONNX Runtime's `InferenceSession` takes it.")
      .def("__bytes__", onnx_bytes)
      .def("save", save_onnx, nb::arg("path"), "Writes it whole or not at all, with any external data in PATH.data.")
      .def("__repr__",
           [](const tfg::OnnxModel& self) { return "<OnnxModel of " + std::to_string(self.size()) + " bytes>"; });
  module.def("export", export_model);
  module.def("check_onnx_name", [](const nb::bytes& path) { must(tfg::check_onnx_name(string_of(path))); });
}

}  // namespace binding
