#include "tfgraph_lite/analyze/audit.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "command.hpp"
#include "json.hpp"
#include "output.hpp"
#include "tfgraph_lite/base/hosted/error_line.hpp"

namespace tfgraph {
namespace {

void write_findings(Json& json, std::string_view key, const std::vector<tfg::Finding>& findings) {
  json.key(key).begin_array();
  for (const tfg::Finding& finding : findings) {
    json.begin_object()
        .member("op", finding.op)
        .member("node", finding.node)
        .key("function")
        .text_or_null(finding.function);
    json.member("capability", capability_name(finding.capability)).key("argument").text_or_null(finding.argument);
    json.key("tags").array(finding.tags).end_object();
  }
  json.end_array();
}

// A model that cannot be read still gets its line, so that a script cannot take its absence for a pass.
void print_audit_as_json(const std::string& path, const tfg::Result<tfg::Audit>& result) {
  const tfg::Audit report = result.value_or({tfg::Verdict::inconclusive, {}, {}, {}, {}});
  Json json;
  json.begin_object().member("path", path).member("verdict", verdict_name(report.verdict));
  write_findings(json, "findings", report.findings);
  write_findings(json, "dormant", report.dormant);
  json.key("unknown_ops").array(report.unknown_ops);
  json.key("doubts").begin_array();
  for (const tfg::Doubt& doubt : report.doubts) {
    json.begin_object().member("reason", doubt.reason).member("place", doubt.place).end_object();
  }
  json.end_array();
  if (!result) json.member("error", to_string(result.error()));
  json.end_object().print_line();
}

void add_finding_rows(Table& table, const std::vector<tfg::Finding>& findings, bool are_dormant) {
  constexpr const char* kVerbs[] = {"reads files",  "writes files",   "uses the network",
                                    "calls Python", "runs a program", "ends the process"};
  constexpr std::size_t kMostDormant = 4;
  for (const tfg::Finding& finding :
       tfg::Span<const tfg::Finding>(findings).subspan(0, are_dormant ? kMostDormant : findings.size())) {
    const std::string tags = joined(finding.tags, ",");
    const bool shows_tags = !tags.empty() && tags != "serve";
    table.add({are_dormant ? "dormant" : kVerbs[static_cast<int>(finding.capability)], finding.op,
               concat(finding.node, finding.function.empty() ? "" : " in ", finding.function,
                      shows_tags ? " [" + tags + "]" : ""),
               finding.argument.empty() ? "" : in_quotes(finding.argument)});
  }
  if (are_dormant && findings.size() > kMostDormant) {
    table.add({"dormant", "", concat("and ", with_commas(findings.size() - kMostDormant), " more; --json lists all")});
  }
}

void print_audit(const std::string& path, const tfg::Audit& report) {
  const char* verdict = report.verdict == tfg::Verdict::nothing_found ? "nothing found" : "inconclusive";
  print(tfg::printable(path) + ": " +
        (report.verdict == tfg::Verdict::findings ? counted(report.findings.size(), "finding") : verdict) + '\n');
  Table table("  ");
  add_finding_rows(table, report.findings, false);
  for (const std::string& op : report.unknown_ops) table.add({"unknown op", op.empty() ? "(no op)" : op});
  add_finding_rows(table, report.dormant, true);
  table.print();
  for (const tfg::Doubt& doubt : report.doubts) {
    print(concat("  doubt: ", tfg::printable(doubt.place), ": ", tfg::printable(doubt.reason), '\n'));
  }
}

tfg::Result<int> run_audit(const Arguments& arguments) {
  int exit_code = kDone;
  for (const std::string& path : arguments.models) {
    const tfg::Result<tfg::Model> model = load_whole_model(path);
    const tfg::Result<tfg::Audit> result = model ? tfg::audit(*model) : model.error();
    if (!result) report(result.error());
    if (arguments.has("json")) {
      print_audit_as_json(path, result);
    } else if (result) {
      print_audit(path, *result);
    }
    exit_code = std::max(exit_code, !result                                          ? kFailed
                                    : result->verdict == tfg::Verdict::nothing_found ? kDone
                                                                                     : kFoundSomething);
  }
  return exit_code;
}

const Registration kAudit({
    "audit",
    "Tell what models could do besides compute, without running them",
    "MODEL... [flags]",
    "tfgraph audit downloads/*/ --json",
    {{"json", nullptr, "Print one JSON object a line"}},
    run_audit,
    true,
});

}  // namespace
}  // namespace tfgraph
