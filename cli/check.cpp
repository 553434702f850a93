#include "tfgraph_lite/analyze/check.hpp"

#include <map>
#include <optional>
#include <string>

#include "command.hpp"
#include "input_shapes.hpp"
#include "json.hpp"
#include "output.hpp"
#include "supported_ops.hpp"

namespace tfgraph {
namespace {

void print_problems_as_json(const std::vector<tfg::Problem>& problems, const std::optional<tfg::Support>& ops,
                            bool is_ok) {
  Json json;
  json.begin_object().member("ok", is_ok).key("problems").begin_array();
  for (const tfg::Problem& problem : problems) {
    json.begin_object().member("kind", problem_kind_name(problem.kind)).key("node").text_or_null(problem.node);
    json.key("function").text_or_null(problem.function).member("message", problem.message).end_object();
  }
  json.end_array();
  if (ops) write_support(json, *ops);
  json.end_object().print_line();
}

void print_problems(const std::vector<tfg::Problem>& problems) {
  constexpr std::size_t kMostOfAKind = 20;
  std::map<tfg::ProblemKind, std::size_t> counts;
  for (const tfg::Problem& problem : problems) {
    if (++counts[problem.kind] > kMostOfAKind && !is_about_settings(problem.kind)) continue;
    const std::string function = problem.function.empty() ? "" : concat("function ", in_quotes(problem.function), ": ");
    const std::string node = problem.node.empty() ? "" : concat("node ", in_quotes(problem.node), ": ");
    print(tfg::printable(function + node + problem.message) + '\n');
  }
  for (const auto& [kind, count] : counts) {
    if (count <= kMostOfAKind || is_about_settings(kind)) continue;
    print(concat("and ", with_commas(count - kMostOfAKind), " more of the kind ", problem_kind_name(kind),
                 "; --json lists all\n"));
  }
  print(problems.empty() ? "No problems found.\n" : counted(problems.size(), "problem") + " found.\n");
}

tfg::Result<int> run_check(const Arguments& arguments) {
  const tfg::Result<tfg::Selection> selection = parse_selection(arguments);
  if (!selection) return selection.error();
  const bool has_ops = arguments.has("ops");
  for (const char* flag : {"signature", "function", "trace", "force-shapes"}) {
    if (arguments.has(flag) && !has_ops) return usage_error("--", flag, " only says what --ops is to look at");
  }
  const tfg::Result<tfg::Model> model = load_model(arguments, has_ops ? Weights::needed : Weights::unused);
  if (!model) return model.error();
  // With a list of ops, names say where to cut, and only a layout makes them an importer's settings.
  tfg::CheckOptions settings;
  if (!has_ops || arguments.has("layout"))
    settings = {selection->inference, selection->outputs, arguments.value("layout")};
  const tfg::Result<std::vector<tfg::Problem>> problems = tfg::check(*model, settings);
  if (!problems) return problems.error();
  std::optional<tfg::Support> ops;
  if (has_ops) {
    const tfg::Result<tfg::Support> report = check_supported_ops(*model, arguments, *selection);
    if (!report) return report.error();
    ops = *report;
  }
  const bool is_ok = problems->empty() && (!ops || ops->unsupported.empty());
  if (arguments.has("json")) {
    print_problems_as_json(*problems, ops, is_ok);
  } else {
    if (!ops || !problems->empty() || is_ok) print_problems(*problems);
    if (ops) print_support(*ops);
  }
  return is_ok ? kDone : kFoundSomething;
}

const Registration kCheck({
    "check",
    "Tell whether a graph is well formed, and whether import settings and supported ops fit it",
    "MODEL [flags]",
    "tfgraph check model.pb --input image=1x224x224x3 --output scores",
    {
        kInputShapeFlag,
        {"output", "NAME", "A node or tensor that must exist; may be repeated"},
        {"layout", "NHWC", "The importer's layout, which must be a permutation of NHWC"},
        {"ops", "FILE", "The ops that a runtime supports, one a line, each perhaps with dtypes: list the others"},
        {"signature", "KEY", "With --ops, the signature to look at instead of outputs"},
        {"function", "NAME", "With --ops, a saved function to look at instead"},
        kTraceFlag,
        kForceShapesFlag,
        kJsonFlag,
    },
    run_check,
});

}  // namespace
}  // namespace tfgraph
