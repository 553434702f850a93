#include "tfgraph_lite/analyze/draw.hpp"

#include <string>

#include "command.hpp"
#include "input_shapes.hpp"
#include "output.hpp"
#include "save_result.hpp"
#include "tfgraph_lite/io/atomic_file.hpp"

namespace tfgraph {
namespace {

tfg::Status write_picture(const std::string& path, const std::string& dot) {
  if (path == "-") {
    print(dot);
    return {};
  }
  return tfg::write_atomically(path, [&](tfg::Sink& sink) { return sink.write(dot); });
}

tfg::Result<int> run_draw(const Arguments& arguments) {
  const tfg::Status is_dot =
      refuse_extensions(arguments, {".png", ".svg", ".pdf", ".jpg"},
                        "Graphviz makes the picture: tfgraph draw MODEL | dot -Tsvg -o model.svg");
  if (!is_dot) return is_dot.error();
  const tfg::Result<std::int64_t> depth = arguments.number("depth", 0, 0, 1000);
  if (!depth) return depth.error();
  const tfg::Result<tfg::InferOptions> pins = parse_input_shapes(arguments);
  if (!pins) return pins.error();
  const tfg::Result<tfg::Model> model = load_model(arguments, Weights::unused);
  if (!model) return model.error();
  if (const tfg::Status status = protect_model(*model, arguments); !status) return status.error();
  tfg::DrawOptions options{{}, arguments.value("function"), *pins, arguments.has("cost"), arguments.value("signature")};
  if (arguments.has("depth")) options.depth = static_cast<std::size_t>(*depth);
  const tfg::Result<std::string> dot = tfg::draw(*model, options);
  if (!dot) return dot.error();
  if (const tfg::Status status = write_picture(arguments.value("o", "-"), *dot); !status) return status.error();
  if (options.function.empty()) point_to_functions(*model, "calls are drawn as boxes");
  return kDone;
}

const Registration kDraw({
    "draw",
    "Write a Graphviz picture, with name scopes folded",
    "MODEL [-o OUT.dot] [flags]",
    "tfgraph draw model.pb -o model.dot && dot -Tsvg model.dot -o model.svg",
    {
        {"o", "FILE", "Where to write (default: standard output)"},
        {"depth", "N", "Fold names to their first N parts; 0 folds nothing (default: the deepest that is readable)"},
        {"function", "NAME", "Draw this function instead of the graph"},
        {"cost", nullptr, "Shade each box by its share of the arithmetic"},
        {"signature", "KEY", "With --cost, count this signature"},
        kInputShapeFlag,
    },
    run_draw,
});

}  // namespace
}  // namespace tfgraph
