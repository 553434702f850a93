#include "save_result.hpp"

#include <algorithm>
#include <filesystem>
#include <string>

#include "output.hpp"
#include "progress.hpp"
#include "tfgraph_lite/rewrite/save.hpp"

namespace tfgraph {

std::string output_path(const Arguments& arguments) {
  return arguments.value("o") == "-" ? "/dev/stdout" : arguments.value("o");
}

tfg::Status refuse_extensions(const Arguments& arguments, std::initializer_list<std::string_view> extensions,
                              std::string_view instead) {
  const std::string extension = std::filesystem::path(arguments.value("o")).extension().string();
  if (std::find(extensions.begin(), extensions.end(), extension) == extensions.end()) return {};
  return usage_error("cannot write a ", extension, " file; ", instead);
}

tfg::Status require_output(const Arguments& arguments) {
  if (!arguments.has("o")) {
    return usage_error("say where to write the result, with -o OUT",
                       arguments.has("output") ? "; --output names a node, not a file" : "");
  }
  return refuse_extensions(arguments, {".onnx", ".tflite", ".h5", ".keras", ".json"},
                           "the result is a TensorFlow model, binary (.pb) or text (.pbtxt)");
}

bool overwrites_model(const tfg::Model& model, const Arguments& arguments) {
  std::error_code ignored;
  return std::filesystem::equivalent(arguments.value("o"), model.path(), ignored);
}

tfg::Status protect_container(const tfg::Model& model, const Arguments& arguments) {
  if (model.format() == tfg::Format::graph_def || !overwrites_model(model, arguments)) return {};
  return usage_error("-o names the model itself, which a bare GraphDef cannot stand in for; give another file");
}

tfg::Result<int> save_result(const tfg::Result<tfg::Draft>& result, const Arguments& arguments) {
  if (!result) return result.error();
  const std::string path = output_path(arguments);
  const auto warnings = with_progress("writing " + path, [&] { return tfg::save(*result, path); });
  if (!warnings) return warnings.error();
  for (const std::string& warning : *warnings) warn(warning);
  return kDone;
}

bool writes_saved_model(const tfg::Draft& draft, const Arguments& arguments) {
  const std::string path = output_path(arguments);
  return tfg::saves_as_folder(draft, path) || std::filesystem::path(path).stem() == "saved_model";
}

}  // namespace tfgraph
