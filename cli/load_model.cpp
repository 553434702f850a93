#include <algorithm>
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include "command.hpp"
#include "limits.hpp"
#include "output.hpp"
#include "progress.hpp"
#include "tfgraph_lite/base/hosted/error_line.hpp"
#include "tfgraph_lite/io/load.hpp"
#include "tfgraph_lite/ops/declaration.hpp"

namespace tfgraph {
namespace {

std::vector<tfg::OpDef>& declared_ops() {
  static std::vector<tfg::OpDef> all;
  return all;
}

std::vector<std::string> split_tags(std::string_view text) {
  std::vector<std::string> tags;
  while (!text.empty()) {
    const std::string_view tag = text.substr(0, text.find_first_of(", "));
    if (!tag.empty()) tags.emplace_back(tag);
    text = tail(text, tag.size() + 1);
  }
  return tags;
}

tfg::Result<tfg::Model> load_standard_input(const tfg::LoadOptions& options) {
  tfg::Result<tfg::Model> model = tfg::load(stdin, options);
  return model ? model : tfg::with_path(model.error(), "standard input");
}

void mention_other_meta_graphs(const tfg::Model& model) {
  std::vector<std::string> all;
  for (const tfg::MetaGraphView& meta : model.view().meta_graphs()) all.push_back(in_quotes(joined(meta.tags(), ",")));
  if (all.size() < 2) return;
  note(concat("using the meta graph tagged ", in_quotes(joined(model.meta_graph().tags(), ",")),
              "; --tags picks one of ", joined(all, ", ")));
}

tfg::Result<tfg::Model> load_path(const std::string& path, tfg::LoadOptions options) {
  options.limits = limits();
  options.custom_ops = declared_ops();
  const Progress progress("reading " + path);
  return path == "-" ? load_standard_input(options) : tfg::load(path, options);
}

}  // namespace

tfg::Status declare_ops(const Arguments& arguments) {
  std::vector<tfg::OpDef>& all = declared_ops();
  for (const std::string& text : arguments.values("declare")) {
    tfg::Result<tfg::OpDef> op = tfg::parse_op(text);
    if (!op) {
      return usage_error("--declare ", in_quotes(text), ": ", to_string(op.error()),
                         "; write it as in 'MyOp(x: T) -> (y: T, count: int32) {T: type}'");
    }
    if (tfg::builtin_op(op->name) != nullptr)
      return usage_error("--declare is for custom ops, and ", in_quotes(op->name), " is one of TensorFlow's own");
    if (std::any_of(all.begin(), all.end(), [&](const tfg::OpDef& other) { return other.name == op->name; }))
      return usage_error("--declare gives ", in_quotes(op->name), " twice");
    all.push_back(*std::move(op));
  }
  return {};
}

tfg::Result<tfg::Model> load_model(const Arguments& arguments, Weights weights) {
  tfg::LoadOptions options;
  options.tags = split_tags(arguments.value("tags"));
  options.untagged = arguments.has("tags") && options.tags.empty();
  options.needs_weights = weights == Weights::needed;
  tfg::Result<tfg::Model> model = load_path(arguments.models.front(), options);
  if (!model) return model;
  for (const std::string& warning : model->warnings()) warn(warning);
  if (!arguments.has("tags")) mention_other_meta_graphs(*model);
  return model;
}

tfg::Result<tfg::Model> load_whole_model(const std::string& path) { return load_path(path, {}); }

void point_to_functions(const tfg::Model& model, std::string_view fact) {
  std::string_view largest;
  std::size_t most = 0;
  for (const tfg::FunctionView& function : model.functions()) {
    const std::string_view name = function.name();
    const bool is_saver_or_gradient =
        contains(name, "_traced_") || contains(name, "__backward_") || contains(name, "__forward_");
    const std::size_t count = is_saver_or_gradient ? 0 : function.nodes().count();
    if (count > most) largest = name;
    most = std::max(most, count);
  }
  if (most == 0) return;
  note(concat(fact, "; --function '", largest, "' opens one, and tfgraph freeze opens them all"));
}

}  // namespace tfgraph
