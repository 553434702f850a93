#include "tfgraph_lite/onnx/export.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "freezing.hpp"
#include "output.hpp"
#include "progress.hpp"
#include "supported_ops.hpp"

namespace tfgraph {
namespace {

tfg::Status read_export_flags(const Arguments& arguments, tfg::ExportOptions& options) {
  const tfg::Result<std::int64_t> opset =
      arguments.number("opset", options.opset, tfg::kLowestOpset, tfg::kHighestOpset);
  if (!opset) return opset.error();
  options.opset = static_cast<int>(*opset);
  options.channels_first = arguments.values("channels-first");
  options.is_layerwise = arguments.has("layerwise");
  if (arguments.has("external-data")) options.max_file_bytes = 0;
  for (const std::string& given : arguments.values("pass-through")) {
    const std::size_t equals = given.find('=');
    if (equals == std::string::npos || equals == 0 || equals + 1 == given.size())
      return usage_error("--pass-through takes an op and a domain, as in MyOp=com.example, not ", in_quotes(given));
    options.converters[given.substr(0, equals)] = tfg::onnx::pass_through(given.substr(equals + 1));
  }
  return read_optimize_flags(arguments, options);
}

/// Such as for a mistyped op.
void warn_of_idle_converters(const tfg::ExportOptions& options, const tfg::Exported& exported) {
  for (const auto& converter : options.converters) {
    const auto is_it = [&](const auto& counted) {
      const std::size_t colons = counted.first.rfind("::");
      return colons != std::string::npos && counted.first.substr(colons + 2) == converter.first;
    };
    if (std::none_of(exported.op_counts.begin(), exported.op_counts.end(), is_it))
      warn(concat("--pass-through ", in_quotes(converter.first), " changes nothing: no output needs such an op"));
  }
}

void print_exported_as_json(const tfg::Exported& exported) {
  Json json;
  add_names(json.begin_object(), "inputs", exported.inputs);
  add_names(json, "outputs", exported.outputs);
  add_state(json, exported.state);
  json.member("opset", exported.opset).key("op_counts").begin_object();
  for (const auto& [op, count] : exported.op_counts) json.member(op, count);
  add_names(json.end_object(), "types", exported.types);
  json.key("warnings").array(exported.warnings).end_object().print_line();
}

void print_onnx_ends(const char* heading, const tfg::Exported& exported,
                     const std::map<std::string, std::string>& ends) {
  constexpr std::size_t kMostShown = 20;
  print(concat('\n', heading, '\n', ends.empty() ? "  none\n" : ""));
  Table table("  ");
  std::size_t count = 0;
  for (const auto& [key, name] : ends) {
    if (++count <= kMostShown) table.add({name, exported.types.at(name), key == name ? "" : "for " + key});
  }
  table.print();
  if (count > kMostShown) print(concat("  and ", count - kMostShown, " more, which --json lists\n"));
}

void print_exported(const tfg::Exported& exported) {
  std::vector<std::pair<std::string, std::size_t>> ops(exported.op_counts.begin(), exported.op_counts.end());
  std::stable_sort(ops.begin(), ops.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  std::size_t total = 0;
  Table table("  ");
  for (const auto& [op, count] : ops) {
    total += count;
    table.add({op, with_commas(count)});
  }
  print(concat(
      "Exported ", counted(total, "node"), " in opset ", exported.opset, ", ", readable_size(exported.model.size()),
      exported.model.has_external_data() ? ", with the weights in a .data file beside it\n" : "\n", "\nOps\n"));
  table.print();
  print_onnx_ends("Inputs", exported, exported.inputs);
  print_onnx_ends("Outputs", exported, exported.outputs);
  print_state(exported.state);
}

void print_refusal_as_json(const tfg::Refusal& refusal) {
  Json json;
  json.begin_object().key("unsupported").begin_array();
  for (const tfg::Obstacle& each : refusal.obstacles) {
    json.begin_object().member("op", each.op).member("count", each.count).member("example", each.example);
    json.member("reason", each.reason)
        .key("opset")
        .raw(each.opset == 0 ? "null" : std::to_string(each.opset))
        .end_object();
  }
  write_part(json.end_array().key("largest_part"), refusal.largest_part, true);
  json.end_object().print_line();
}

/// The same facts as the library's message, as a table.
int report_refusal(const tfg::Refusal& refusal, const tfg::Error& error, const Arguments& arguments) {
  if (arguments.has("json")) print_refusal_as_json(refusal);
  report(tfg::with_cause(error, "these ops have no exact form in ONNX"));
  print_to_standard_error_instead();
  Table table("  ");
  int opset = 0;
  bool is_mended = true;
  for (const tfg::Obstacle& each : refusal.obstacles) {
    table.add({each.op, with_commas(each.count), each.example, each.reason});
    opset = std::max(opset, each.opset);
    is_mended = is_mended && each.opset != 0;
  }
  table.print();
  if (opset != 0) print(concat("\n--opset ", opset, is_mended ? " would do.\n" : " would do for some.\n"));
  if (is_mended) return kFailed;
  print_part(refusal.largest_part, refusal.node_count, "exportable part of what optimize writes", "export OPTIMIZED",
             "part.onnx");
  print("\nFor a runtime that has an op as a custom one, add --pass-through OP=DOMAIN.\n");
  return kFailed;
}

tfg::Result<int> run_export(const Arguments& arguments) {
  tfg::ExportOptions options;
  if (const tfg::Status status = read_export_flags(arguments, options); !status) return status.error();
  const tfg::Result<FreezeRequest> request = read_freeze_request(arguments, tfg::check_onnx_name);
  if (!request) return request.error();
  static_cast<tfg::FreezeOptions&>(options) = request->options;
  tfg::Refusal refusal;
  const tfg::Result<tfg::Exported> exported =
      with_progress("exporting", [&] { return tfg::export_onnx(request->model, options, &refusal); });
  if (!refusal.obstacles.empty()) return report_refusal(refusal, exported.error(), arguments);
  if (!exported) return exported.error();
  const std::string path = output_path(arguments);
  if (const tfg::Status saved = with_progress("writing " + path, [&] { return tfg::save(exported->model, path); });
      !saved)
    return saved.error();
  for (const std::string& warning : exported->warnings) warn(warning);
  warn_of_idle_converters(options, *exported);
  if (arguments.value("o") != "-") (arguments.has("json") ? print_exported_as_json : print_exported)(*exported);
  return kDone;
}

const Registration kExport({
    "export",
    "Optimize, then write ONNX",
    "MODEL [[--signature KEY] [--output NAME]... | --function NAME] -o OUT.onnx [flags]",
    "tfgraph export my_model/ -o model.onnx",
    optimizing_flags(
        {{"opset", "N", "The ONNX opset, from 13 to 21 (default: 18)"},
         {"channels-first", "NAME", "Make an input or output NCHW; may be repeated"},
         {"layerwise", nullptr, "Make every tensor an output, under its TensorFlow name and in its layout"},
         {"pass-through", "OP=DOMAIN", "Write an op as it is, under a custom domain; may be repeated"},
         {"external-data", nullptr, "Keep the weights in OUT.onnx.data, as a model past 2 GiB always does"}},
        {"o", "OUT.onnx", "The file to write"}),
    run_export,
});

}  // namespace
}  // namespace tfgraph
