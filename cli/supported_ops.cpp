#include "supported_ops.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>
#include <vector>

#include "output.hpp"
#include "progress.hpp"
#include "tfgraph_lite/base/hosted/error_line.hpp"
#include "tfgraph_lite/io/file.hpp"
#include "tfgraph_lite/rewrite/optimize.hpp"

namespace tfgraph {
namespace {

/// A list may come from a pipe, as in `--ops <(grep ...)`, which cannot be mapped.
tfg::Result<tfg::SharedBytes> read_list(const std::string& path) {
  constexpr std::size_t kLongest = 1 << 20;
  std::error_code ignored;
  if (!std::filesystem::is_fifo(path, ignored)) return tfg::map_file(path);
  std::string text(kLongest + 1, '\0');
  std::ifstream pipe(path, std::ios::binary);
  text.resize(static_cast<std::size_t>(pipe.read(text.data(), kLongest + 1).gcount()));
  if (pipe.eof()) return tfg::SharedBytes(std::move(text));
  return tfg::with_path(usage_error("cannot read a list of ops of up to 1 MiB from it"), path);
}

/// Optimizes the same part of the model, in memory, and holds that against the list.
tfg::Result<tfg::Support> support_after_optimize(const tfg::Model& model, const tfg::Selection& selection,
                                                 const std::vector<tfg::SupportedOp>& supported,
                                                 const tfg::Support& before) {
  tfg::OptimizeOptions options;
  options.signature = selection.signature;
  options.function = selection.function;
  options.trace = selection.trace;
  options.forces_shapes = selection.forces_shapes;
  const bool is_guessed = selection.outputs.empty() && selection.function.empty() && model.signatures().empty();
  options.outputs = is_guessed ? before.outputs : selection.outputs;
  for (const auto& [name, shape] : selection.inference.input_shapes) options.inputs.push_back({name, shape});
  const tfg::Result<tfg::Optimized> optimized =
      with_progress("optimizing", [&] { return tfg::optimize(model, options); });
  if (!optimized) return optimized.error();
  tfg::Selection outputs;
  for (const auto& [key, tensor] : optimized->outputs) outputs.outputs.push_back(tensor);
  return tfg::find_unsupported(optimized->draft.skeleton(), supported, outputs);
}

/// How many nodes of this op `optimize` would leave. Unknown if it refuses the model.
std::optional<std::size_t> count_after_optimize(const OpsReport& report, const std::string& op) {
  if (!report.optimized) return std::nullopt;
  for (const tfg::UnsupportedOp& left : report.optimized->unsupported) {
    if (left.op == op) return left.count;
  }
  return 0;
}

/// Cuts are better made after `optimize`, where that removes an unsupported op.
bool is_cut_after_optimize(const OpsReport& report) {
  const auto goes = [&](const tfg::UnsupportedOp& one) { return count_after_optimize(report, one.op) == 0U; };
  return std::any_of(report.support.unsupported.begin(), report.support.unsupported.end(), goes);
}

const tfg::Support& support_to_cut(const OpsReport& report) {
  return report.optimized && is_cut_after_optimize(report) ? *report.optimized : report.support;
}

std::string with_dtypes(const tfg::UnsupportedOp& one) {
  std::vector<std::string> names;
  for (const tfg::DType dtype : one.dtypes) names.push_back(to_string(dtype));
  return concat(one.op.empty() ? "(no op)" : one.op, names.empty() ? "" : " on ", joined(names, ", "));
}

/// Those that only the optimized graph has, such as the BiasAdd of a folded norm.
std::vector<std::string> added_by_optimize(const OpsReport& report) {
  std::vector<std::string> ops;
  if (!report.optimized) return ops;
  for (const tfg::UnsupportedOp& left : report.optimized->unsupported) {
    const auto is_same = [&](const tfg::UnsupportedOp& one) { return one.op == left.op; };
    const std::vector<tfg::UnsupportedOp>& before = report.support.unsupported;
    if (std::none_of(before.begin(), before.end(), is_same)) ops.push_back(left.op);
  }
  return ops;
}

void print_cuts(const OpsReport& report) {
  const tfg::Support& support = support_to_cut(report);
  const tfg::SupportedPart& part = support.largest_part;
  if (support.unsupported.empty()) return print("\nAfter tfgraph optimize, every op is supported.\n");
  if (part.node_count == 0) return;
  std::string flags;
  for (const std::string& input : part.inputs) flags += " --input " + shell_word(input);
  for (const std::string& output : part.outputs) flags += " --output " + shell_word(output);
  const bool is_after = is_cut_after_optimize(report);
  print(concat("\nThe largest supported part", is_after ? " of what optimize writes" : "", " has ",
               with_commas(part.node_count), " of ", counted(support.node_count, "node"), ". To cut it out:\n  ",
               "tfgraph prune ", is_after ? "OPTIMIZED" : "MODEL", tfg::printable(flags), " -o part.pb\n"));
}

}  // namespace

tfg::Result<OpsReport> check_supported_ops(const tfg::Model& model, const Arguments& arguments,
                                           const tfg::Selection& selection) {
  const std::string path = arguments.value("ops");
  const tfg::Result<tfg::SharedBytes> text = read_list(path);
  if (!text) return text.error();
  const tfg::Result<std::vector<tfg::SupportedOp>> supported = tfg::parse_supported_ops(text->text());
  if (!supported) return tfg::with_path(supported.error(), path);
  const tfg::Result<tfg::Support> support = tfg::find_unsupported(model, *supported, selection);
  if (!support) return support.error();
  for (const std::string& warning : support->warnings) warn(warning);
  OpsReport report{*support, {}, {}};
  if (support->unsupported.empty()) return report;
  const tfg::Result<tfg::Support> after = support_after_optimize(model, selection, *supported, *support);
  if (after) {
    report.optimized = *after;
  } else {
    report.refusal = to_string(after.error());
  }
  return report;
}

void write_ops_report(Json& json, const OpsReport& report) {
  json.key("unsupported").begin_array();
  for (const tfg::UnsupportedOp& one : report.support.unsupported) {
    json.begin_object().member("op", one.op).member("count", one.count).member("example", one.example);
    json.key("function").text_or_null(one.function).key("dtypes").array(one.dtypes).key("count_after_optimize");
    const std::optional<std::size_t> left = count_after_optimize(report, one.op);
    json.raw(left ? std::to_string(*left) : "null").end_object();
  }
  json.end_array().key("added_by_optimize").array(added_by_optimize(report)).key("largest_part");
  const tfg::SupportedPart& part = support_to_cut(report).largest_part;
  if (part.node_count == 0) {
    json.null();
    return;
  }
  json.begin_object().key("inputs").array(part.inputs).key("outputs").array(part.outputs);
  json.member("node_count", part.node_count).member("after_optimize", is_cut_after_optimize(report)).end_object();
}

void print_ops_report(const OpsReport& report) {
  if (report.support.unsupported.empty()) return print("Every op is supported.\n");
  print(counted(report.support.unsupported.size(), "unsupported op") + ":\n");
  Table table("  ");
  for (const tfg::UnsupportedOp& one : report.support.unsupported) {
    const std::size_t left = count_after_optimize(report, one.op).value_or(one.count);
    table.add({with_dtypes(one), with_commas(one.count),
               concat(one.example, one.function.empty() ? "" : " in ", one.function),
               left == 0          ? "goes under optimize"
               : left < one.count ? concat("optimize leaves ", left)
                                  : ""});
  }
  table.print();
  if (const std::vector<std::string> added = added_by_optimize(report); !added.empty()) {
    print(tfg::printable("optimize would bring in " + joined(added, ", ")) + '\n');
  }
  if (!report.refusal.empty()) note("cannot tell which would go under optimize: " + report.refusal);
  print_cuts(report);
}

}  // namespace tfgraph
