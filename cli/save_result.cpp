#include "save_result.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <string>

#include "limits.hpp"
#include "output.hpp"
#include "progress.hpp"
#include "tfgraph_lite/weights/protect.hpp"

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

tfg::Status require_output(const Arguments& arguments, NameCheck check_name) {
  if (!arguments.has("o")) {
    return usage_error("say where to write the result, with -o OUT",
                       arguments.has("output") ? "; --output names a node, not a file" : "");
  }
  tfg::Status is_model = check_name(output_path(arguments));
  if (!is_model || !arguments.has("checkpoint")) return is_model;
  const tfg::Result<tfg::Checkpoint> checkpoint = tfg::open_checkpoint(arguments.value("checkpoint"), limits());
  return checkpoint ? tfg::check_output_path(output_path(arguments), *checkpoint) : checkpoint.error();
}

tfg::Status reserve_standard_output(const Arguments& arguments) {
  const std::string path = arguments.value("o");
  struct stat named = {}, standard = {};
  if (stat(path.c_str(), &named) != 0 || fstat(fileno(stdout), &standard) != 0) return {};
  const bool is_same = named.st_ino != 0 && named.st_ino == standard.st_ino && named.st_dev == standard.st_dev;
  if (!is_same || S_ISCHR(named.st_mode)) return {};
  if (arguments.has("json")) return usage_error("--json and -o ", path, " would both write to standard output");
  print_to_standard_error_instead();
  return {};
}

tfg::Status protect_model(const tfg::Model& model, const Arguments& arguments) {
  return arguments.has("o") ? tfg::check_output_path(output_path(arguments), model) : tfg::Status();
}

tfg::Status protect_container(const tfg::Model& model, const Arguments& arguments) {
  return model.format() == tfg::Format::graph_def ? tfg::Status() : protect_model(model, arguments);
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
  const tfg::Model& model = draft.skeleton();
  const bool is_in_place = model.format() == tfg::Format::saved_model && !tfg::check_output_path(path, model);
  return is_in_place || tfg::saves_as_folder(draft, path) || std::filesystem::path(path).stem() == "saved_model";
}

}  // namespace tfgraph
