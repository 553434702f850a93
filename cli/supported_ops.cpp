#include "supported_ops.hpp"

#include <cerrno>
#include <cstddef>
#include <fstream>
#include <string>
#include <system_error>
#include <vector>

#include "output.hpp"
#include "progress.hpp"
#include "tfgraph_lite/rewrite/support.hpp"

namespace tfgraph {
namespace {

/// From a file, or from a pipe as in `--ops <(grep ...)`.
tfg::Result<std::vector<tfg::SupportedOp>> read_list(const std::string& path) {
  constexpr std::size_t kLongest = 1 << 20;
  std::string text(kLongest + 1, '\0');
  std::ifstream file(path, std::ios::binary);
  text.resize(static_cast<std::size_t>(file.read(text.data(), kLongest + 1).gcount()));
  if (text.size() > kLongest) return usage_error("a list of ops may take up to 1 MiB");
  if (!file.eof()) return usage_error("cannot read it: ", std::generic_category().message(errno));
  return tfg::parse_supported_ops(text);
}

std::string with_dtypes(const tfg::UnsupportedOp& one) {
  std::vector<std::string> names;
  for (const tfg::DType dtype : one.dtypes) names.push_back(to_string(dtype));
  return concat(one.op.empty() ? "(no op)" : one.op, names.empty() ? "" : " on ", joined(names, ", "));
}

void print_cuts(const tfg::Support& support) {
  if (support.optimize_removes_all) return print("\nAfter tfgraph optimize, every op is supported.\n");
  const bool is_after = support.optimize_removes_some;
  if (!is_after)
    return print_part(support.largest_part, support.node_count, "supported part", "prune MODEL", "part.pb");
  print_part(support.optimized_part, support.optimized_node_count, "supported part of what optimize writes",
             "prune OPTIMIZED", "part.pb");
}

}  // namespace

void print_part(const tfg::SupportedPart& part, std::size_t node_count, const char* what, const char* command,
                const char* out) {
  if (part.node_count == 0) return;
  std::string flags;
  for (const std::string& input : part.inputs) flags += " --input " + shell_word(input);
  for (const std::string& output : part.outputs) flags += " --output " + shell_word(output);
  print(concat("\nThe largest ", what, " has ", with_commas(part.node_count), " of ", counted(node_count, "node"),
               ". To cut it out:\n  tfgraph ", command, tfg::printable(flags), " -o ", out, '\n'));
}

void write_part(Json& json, const tfg::SupportedPart& part, bool is_after_optimize) {
  if (part.node_count == 0) {
    json.null();
    return;
  }
  json.begin_object().key("inputs").array(part.inputs).key("outputs").array(part.outputs);
  json.member("node_count", part.node_count).member("after_optimize", is_after_optimize).end_object();
}

tfg::Result<tfg::Support> check_supported_ops(const tfg::Model& model, const Arguments& arguments,
                                              const tfg::Selection& selection) {
  const std::string path = arguments.value("ops");
  const tfg::Result<std::vector<tfg::SupportedOp>> supported = read_list(path);
  if (!supported) return tfg::with_path(supported.error(), path);
  tfg::Result<tfg::Support> support =
      with_progress("optimizing", [&] { return tfg::find_unsupported(model, *supported, selection, {}); });
  if (!support) return support;
  for (const std::string& warning : support->warnings) warn(warning);
  return support;
}

void write_support(Json& json, const tfg::Support& support) {
  json.key("unsupported").begin_array();
  for (const tfg::UnsupportedOp& one : support.unsupported) {
    json.begin_object().member("op", one.op).member("count", one.count).member("example", one.example);
    json.key("function").text_or_null(one.function).key("dtypes").array(one.dtypes).key("count_after_optimize");
    json.raw(one.count_after_optimize ? std::to_string(*one.count_after_optimize) : "null").end_object();
  }
  json.end_array().key("added_by_optimize").array(support.added_by_optimize).key("largest_part");
  const bool is_after = support.optimize_removes_some;
  write_part(json, is_after ? support.optimized_part : support.largest_part, is_after);
}

void print_support(const tfg::Support& support) {
  if (support.unsupported.empty()) return print("Every op is supported.\n");
  print(counted(support.unsupported.size(), "unsupported op") + ":\n");
  Table table("  ");
  for (const tfg::UnsupportedOp& one : support.unsupported) {
    const std::size_t left = one.count_after_optimize.value_or(one.count);
    table.add({with_dtypes(one), with_commas(one.count),
               concat(one.example, one.function.empty() ? "" : " in ", one.function),
               left == 0          ? "goes under optimize"
               : left < one.count ? concat("optimize leaves ", left)
                                  : ""});
  }
  table.print();
  if (!support.added_by_optimize.empty()) {
    print(tfg::printable("optimize would bring in " + joined(support.added_by_optimize, ", ")) + '\n');
  }
  if (!support.optimize_refusal.empty()) note("cannot tell which would go under optimize: " + support.optimize_refusal);
  print_cuts(support);
}

}  // namespace tfgraph
