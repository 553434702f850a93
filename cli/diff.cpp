#include "tfgraph_lite/analyze/diff.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>
#include <vector>

#include "command.hpp"
#include "json.hpp"
#include "limits.hpp"
#include "output.hpp"
#include "progress.hpp"

namespace tfgraph {
namespace {

using Differences = std::vector<tfg::Difference>;

std::string with_digits(double number, int digits) {
  char text[32];
  return {text, std::to_chars(text, text + sizeof text, number, std::chars_format::general, digits).ptr};
}

void print_differences_as_json(const Differences& differences) {
  Json json;
  const auto add_distance = [&](std::string_view key, double distance) {
    json.key(key).raw(std::isfinite(distance) ? with_digits(distance, 17) : "null");
  };
  json.begin_object().member("equal", differences.empty()).key("differences").begin_array();
  for (const tfg::Difference& one : differences) {
    json.begin_object().member("kind", difference_kind_name(one.kind)).member("name", one.name);
    json.key("new_name").text_or_null(one.new_name).key("function").text_or_null(one.function);
    json.member("message", one.message);
    if (one.values) {
      json.member("changed", one.values->changed);
      add_distance("max_absolute", one.values->max_absolute);
      add_distance("max_relative", one.values->max_relative);
    }
    json.end_object();
  }
  json.end_array().end_object().print_line();
}

void print_difference(const tfg::Difference& one) {
  std::string line(difference_kind_name(one.kind));
  std::replace(line.begin(), line.end(), '_', ' ');
  if (one.kind != tfg::DifferenceKind::scope_renamed) line += ' ' + in_quotes(one.name);
  if (!one.function.empty()) line += " in " + in_quotes(one.function);
  if (!one.message.empty()) line += ": " + one.message;
  if (one.values) {
    line += concat(", ", counted(one.values->changed, "value"), ", by up to ", with_digits(one.values->max_absolute, 3),
                   " (relative ", with_digits(one.values->max_relative, 3), ')');
  }
  print(tfg::printable(line) + '\n');
}

void print_differences(const Differences& differences) {
  constexpr std::size_t kMostOfAKind = 20;
  std::vector<std::size_t> counts(static_cast<std::size_t>(tfg::DifferenceKind::object_changed) + 1);
  for (const tfg::Difference& one : differences) {
    if (++counts[static_cast<std::size_t>(one.kind)] <= kMostOfAKind) print_difference(one);
  }
  for (std::size_t kind = 0; kind < counts.size(); ++kind) {
    if (counts[kind] <= kMostOfAKind) continue;
    print(concat("and ", with_commas(counts[kind] - kMostOfAKind), " more of the kind ",
                 difference_kind_name(static_cast<tfg::DifferenceKind>(kind)), "; --json lists all\n"));
  }
  if (differences.size() != 1) {
    print(differences.empty() ? "No differences.\n" : counted(differences.size(), "difference") + ".\n");
  }
}

tfg::Result<Differences> compare_checkpoints(const tfg::Result<tfg::Checkpoint>& first,
                                             const tfg::Result<tfg::Checkpoint>& second) {
  if (!first || !second) return (first ? second : first).error();
  return with_progress("comparing variables", [&] { return tfg::diff(*first, *second); });
}

// Without --tags every meta graph is compared, so there is no pick to mention.
tfg::Result<tfg::Model> load_compared_model(const std::string& path, const Arguments& arguments) {
  if (arguments.has("tags")) return load_model({{path}, arguments.flags}, Weights::needed);
  tfg::Result<tfg::Model> model = load_whole_model(path);
  if (!model) return model;
  for (const std::string& warning : model->warnings()) warn(warning);
  return model;
}

tfg::Result<Differences> compare_as_asked(const Arguments& arguments) {
  const std::string &first_path = arguments.models[0], &second_path = arguments.models[1];
  if (first_path == "-" && second_path == "-") return usage_error("only one model can come from standard input");
  const tfg::Result<tfg::Model> first = load_compared_model(first_path, arguments);
  if (!first && tfg::looks_like_checkpoint(first_path)) {
    return compare_checkpoints(tfg::open_checkpoint(first_path, limits()), tfg::open_checkpoint(second_path, limits()));
  }
  if (!first) return first.error();
  const tfg::Result<tfg::Model> second = load_compared_model(second_path, arguments);
  if (!second) return second.error();
  const bool is_graph_only = arguments.has("graph-only");
  tfg::Result<Differences> differences =
      with_progress("comparing", [&] { return tfg::diff(*first, *second, {is_graph_only}); });
  if (!differences || is_graph_only) return differences;
  const tfg::Result<Differences> more =
      compare_checkpoints(tfg::open_checkpoint(*first), tfg::open_checkpoint(*second));
  if (!more) return more.error();
  differences->insert(differences->end(), more->begin(), more->end());
  return differences;
}

tfg::Result<int> run_diff(const Arguments& arguments) {
  const tfg::Result<Differences> differences = compare_as_asked(arguments);
  if (!differences) return differences.error();
  if (arguments.has("json")) {
    print_differences_as_json(*differences);
  } else {
    print_differences(*differences);
  }
  return differences->empty() ? kDone : kFoundSomething;
}

const Registration kDiff({
    "diff",
    "Tell what differs between two models, or two checkpoints",
    "MODEL OTHER [flags]",
    "tfgraph diff old_model/ new_model/",
    {
        {"graph-only", nullptr, "Leave out the checkpoints and the asset files that were saved with the models"},
        kJsonFlag,
    },
    run_diff,
    false,
    true,
});

}  // namespace
}  // namespace tfgraph
