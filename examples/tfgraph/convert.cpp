#include <string>
#include <vector>

#include "command.hpp"
#include "output.hpp"
#include "tfgraph_lite/io/atomic_file.hpp"
#include "tfgraph_lite/text/print.hpp"

namespace tfgraph {
namespace {

tfg::Result<int> run_convert(const Arguments& arguments) {
  if (!arguments.has("o")) return usage_error("convert needs -o FILE");
  const tfg::Result<tfg::Model> model = load_model(arguments, Weights::needed);
  if (!model) return model.error();
  const std::string path = arguments.value("o");
  tfg::Result<tfg::AtomicFile> file = tfg::AtomicFile::create(path);
  if (!file) return file.error();
  if (tfg::detail::ends_with(path, ".pbtxt") || tfg::detail::ends_with(path, ".txt")) {
    const tfg::Result<std::vector<std::string>> warnings = tfg::print_text(model->view(), *file);
    if (!warnings) return warnings.error();
    for (const std::string& warning : *warnings) warn(warning);
  } else if (const tfg::Status status = file->write(model->view().bytes()); !status) {
    return status.error();
  }
  if (const tfg::Status status = file->commit(); !status) return status.error();
  return kDone;
}

const Registration kConvert({
    "convert",
    "Convert between binary and text",
    "MODEL -o OUT [flags]",
    "tfgraph convert model.pb -o model.pbtxt",
    {{"o", "FILE", "Where to write: text if it ends in .pbtxt or .txt, else binary"}},
    run_convert,
});

}  // namespace
}  // namespace tfgraph
