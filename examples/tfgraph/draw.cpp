#include "tfgraph_lite/analyze/draw.hpp"

#include <string>

#include "command.hpp"
#include "input_shapes.hpp"
#include "output.hpp"
#include "tfgraph_lite/io/atomic_file.hpp"

namespace tfgraph {
namespace {

// A TensorFlow 2 graph is little but variables and a call, which makes a dull picture.
void point_to_function(const tfg::Model& model) {
  std::string_view largest;
  std::size_t most = 0;
  for (const tfg::FunctionView& function : model.functions()) {
    const std::size_t count = tfg::detail::contains(function.name(), "_traced_") ? 0 : function.nodes().count();
    if (count > most) largest = function.name();
    most = std::max(most, count);
  }
  if (most == 0) return;
  note(tfg::detail::concat("calls are drawn as boxes; --function ", largest,
                           " draws the largest function, and tfgraph freeze opens them all"));
}

tfg::Status write_picture(const std::string& path, const std::string& dot) {
  if (path == "-") {
    print(dot);
    return {};
  }
  tfg::Result<tfg::AtomicFile> file = tfg::AtomicFile::create(path);
  if (!file) return file.error();
  const tfg::Status written = file->write(dot);
  return written ? file->commit() : written;
}

tfg::Result<int> run_draw(const Arguments& arguments) {
  const tfg::Result<std::int64_t> depth = arguments.number("depth", 0, 0, 1000);
  if (!depth) return depth.error();
  const tfg::Result<tfg::InferOptions> pins = parse_input_shapes(arguments);
  if (!pins) return pins.error();
  const tfg::Result<tfg::Model> model = load_model(arguments, Weights::unused);
  if (!model) return model.error();
  tfg::DrawOptions options{{}, arguments.value("function"), *pins};
  if (arguments.has("depth")) options.depth = static_cast<std::size_t>(*depth);
  const tfg::Result<std::string> dot = tfg::draw(*model, options);
  if (!dot) return dot.error();
  if (const tfg::Status status = write_picture(arguments.value("o", "-"), *dot); !status) return status.error();
  if (options.function.empty()) point_to_function(*model);
  return kDone;
}

const Registration kDraw({
    "draw",
    "Write a Graphviz picture, with name scopes folded",
    "MODEL -o OUT.dot [flags]",
    "tfgraph draw model.pb -o model.dot && dot -Tsvg model.dot -o model.svg",
    {
        {"o", "FILE", "Where to write (default: standard output)"},
        {"depth", "N", "Fold names to their first N parts; 0 folds nothing (default: the deepest that is readable)"},
        {"function", "NAME", "Draw this function instead of the graph"},
        kInputShapeFlag,
    },
    run_draw,
});

}  // namespace
}  // namespace tfgraph
