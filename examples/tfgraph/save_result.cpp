#include "save_result.hpp"

#include <filesystem>
#include <string>

#include "output.hpp"
#include "progress.hpp"
#include "tfgraph_lite/rewrite/save.hpp"

namespace tfgraph {

std::string output_path(const Arguments& arguments) {
  return arguments.value("o") == "-" ? "/dev/stdout" : arguments.value("o");
}

tfg::Status require_output(const Arguments& arguments) {
  return arguments.value("o").empty() ? usage_error("say where to write the result, with -o OUT") : tfg::Status();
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
  return tfg::detail::saves_as_folder(draft, path) || std::filesystem::path(path).stem() == "saved_model";
}

}  // namespace tfgraph
