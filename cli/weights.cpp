#include "tfgraph_lite/weights/weights.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "command.hpp"
#include "json.hpp"
#include "limits.hpp"
#include "output.hpp"
#include "progress.hpp"
#include "save_result.hpp"
#include "tfgraph_lite/base/hosted/error_line.hpp"
#include "tfgraph_lite/io/atomic_file.hpp"
#include "tfgraph_lite/weights/protect.hpp"
#include "tfgraph_lite/weights/safetensors.hpp"

namespace tfgraph {
namespace {

struct WeightSources {
  std::optional<tfg::Model> model;
  tfg::Checkpoint checkpoint;
};

bool declares_variables(const tfg::Model& model) {
  const auto nodes = model.graph().nodes();
  return std::any_of(nodes.begin(), nodes.end(), [](const tfg::Node& node) {
    return node.op() == "VarHandleOp" || node.op() == "VariableV2" || node.op() == "Variable";
  });
}

tfg::Result<WeightSources> open_weight_sources(const Arguments& arguments) {
  const std::string& path = arguments.models.front();
  const tfg::Result<tfg::Model> model = load_model(arguments, arguments.has("o") ? Weights::needed : Weights::unused);
  if (!model && (arguments.has("checkpoint") || path == "-" || !tfg::looks_like_checkpoint(path))) return model.error();
  const tfg::Result<tfg::Checkpoint> checkpoint =
      model && !arguments.has("checkpoint") ? tfg::open_checkpoint(*model)
                                            : tfg::open_checkpoint(arguments.value("checkpoint", path), limits());
  if (!checkpoint) return checkpoint.error();
  if (!model) return WeightSources{{}, *checkpoint};
  if (checkpoint->path().empty() && declares_variables(*model)) {
    const std::string lack = "the graph has variables, but no checkpoint was found with it; give one with --checkpoint";
    if (arguments.has("o") && model->format() == tfg::Format::saved_model) {
      return usage_error(lack, ", or export the constants alone from what convert --graph-only writes");
    }
    warn(lack);
  }
  return WeightSources{*model, *checkpoint};
}

/// A variable's own name, where it is listed under another.
std::string_view other_name(const tfg::Weight& weight) {
  return weight.info() && weight.info()->name != weight.name() ? std::string_view(weight.info()->name) : "";
}

/// The role of a variable that is not one of the model's parameters.
std::string_view unusual_role(const tfg::Weight& weight) {
  return weight.info() && weight.info()->role != tfg::VariableRole::parameter ? role_name(weight.info()->role) : "";
}

void keep_weights_named(const std::string& text, std::vector<tfg::Weight>& weights) {
  std::vector<tfg::Weight> kept;
  tfg::Suggestions nearest(text);
  for (const tfg::Weight& weight : weights) {
    if (contains(weight.name(), text) || contains(other_name(weight), text)) kept.push_back(weight);
    if (kept.empty()) nearest.offer(weight.name());
  }
  if (kept.empty()) note("no weight matches" + nearest.hint());
  weights = std::move(kept);
}

/// What the elements take in memory, where dtype and shape tell.
std::optional<std::uint64_t> weight_bytes(const tfg::Weight& weight) {
  const std::int64_t count = weight.type().shape.element_count();
  const std::size_t size = dtype_size(weight.type().dtype);
  if (size == 0 || count < 0 || static_cast<std::uint64_t>(count) > ~std::uint64_t{0} / 2 / size) return {};
  return static_cast<std::uint64_t>(count) * size;
}

void print_weights_as_json(const std::vector<tfg::Weight>& weights) {
  Json json;
  for (const tfg::Weight& weight : weights) {
    json.begin_object().tensor_members(weight.name(), weight.type());
    json.member("kind", weight.is_variable() ? "variable" : "constant").key("bytes");
    const std::optional<std::uint64_t> bytes = weight_bytes(weight);
    if (bytes) {
      json.value(*bytes);
    } else {
      json.null();
    }
    if (!other_name(weight).empty()) json.member("variable_name", other_name(weight));
    if (!unusual_role(weight).empty()) json.member("role", unusual_role(weight));
    json.end_object().print_line();
  }
}

void print_weight_group(const std::vector<tfg::Weight>& weights, bool of_variables, bool shows_all) {
  constexpr std::size_t kMostShown = 30;
  std::vector<std::pair<std::uint64_t, std::size_t>> rows;  // Each size, inverted to sort the largest first, and place.
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i].is_variable() != of_variables) continue;
    const std::uint64_t bytes = weight_bytes(weights[i]).value_or(0);
    total += std::min(bytes, ~total);
    rows.emplace_back(~bytes, i);
  }
  if (rows.empty()) return;
  print(counted(rows.size(), of_variables ? "variable" : "constant") + ", " + readable_size(total));
  if (!shows_all && rows.size() > kMostShown) {
    print(concat("; the largest ", kMostShown, " (--all lists every one)"));
    std::sort(rows.begin(), rows.end());
    rows.resize(kMostShown);
  }
  print("\n");
  Table table("  ");
  for (const auto& row : rows) {
    const tfg::Weight& weight = weights[row.second];
    const std::optional<std::uint64_t> bytes = weight_bytes(weight);
    table.add({weight.name(), std::string(other_name(weight)), to_string(weight.type()),
               bytes ? readable_size(*bytes) : "-", std::string(unusual_role(weight))});
  }
  table.print();
}

void print_parameter_count(const std::vector<tfg::Weight>& weights) {
  std::uint64_t tensors = 0, elements = 0;
  bool has_others = false;
  for (const tfg::Weight& weight : weights) {
    has_others |= !unusual_role(weight).empty();
    if (!weight.info() || !unusual_role(weight).empty()) continue;
    ++tensors;
    elements += std::min(static_cast<std::uint64_t>(weight.type().shape.element_count()), ~elements);
  }
  if (!has_others) return;
  print(concat("The model's own: ", counted(elements, "parameter"), " in ", counted(tensors, "variable"),
               " (--only-parameters keeps these)\n"));
}

/// The index alone gives the list, so it is printed even if the values then prove to be missing.
tfg::Result<int> print_weights(const std::vector<tfg::Weight>& weights, const Arguments& arguments) {
  if (arguments.has("json")) {
    print_weights_as_json(weights);
  } else {
    print_weight_group(weights, true, arguments.has("all"));
    if (!arguments.has("name")) print_parameter_count(weights);
    print_weight_group(weights, false, arguments.has("all"));
    if (weights.empty() && !arguments.has("name")) print("No constants or variables\n");
  }
  for (const tfg::Weight& weight : weights) {
    if (!weight.is_variable()) continue;
    const tfg::Result<std::uint64_t> size = weight.content_size();
    if (!size && size.error().code() != tfg::Errc::unsupported) return size.error();
  }
  return kDone;
}

tfg::Result<int> export_weights(const std::vector<tfg::Weight>& weights, const Arguments& arguments) {
  const std::string path = output_path(arguments);
  if (path == "/dev/stdout" && arguments.has("json")) return usage_error("--json and -o - both need standard output");
  tfg::Result<tfg::SafetensorsReport> report = tfg::SafetensorsReport();
  const tfg::Status written = tfg::write_atomically(path, [&](tfg::Sink& sink) {
    report = with_progress("writing " + path, [&] { return tfg::write_safetensors(weights, sink, limits()); });
    return report ? tfg::Status() : tfg::with_path(report.error(), arguments.models.front());
  });
  if (!written) return written.error();
  for (const std::string& warning : report->warnings) warn(warning);
  note("wrote " + counted(report->tensor_count, "tensor") + " (" + readable_size(report->file_size) + ") to " + path);
  if (arguments.has("json")) print_weights_as_json(weights);
  return kDone;
}

tfg::Result<int> run_weights(const Arguments& arguments) {
  const tfg::Status is_safetensors = refuse_extensions(arguments, {".npy", ".npz", ".h5", ".pt", ".json"},
                                                       "the export is safetensors, as in: -o weights.safetensors");
  if (!is_safetensors) return is_safetensors.error();
  const std::string names = arguments.value("names", "key");
  if (names != "key" && names != "variable")
    return usage_error("--names takes key or variable, not ", in_quotes(names));
  const tfg::WeightOptions options{names == "variable", arguments.has("only-parameters")};
  const tfg::Result<WeightSources> sources = open_weight_sources(arguments);
  if (!sources) return sources.error();
  tfg::Result<std::vector<tfg::Weight>> weights =
      sources->model ? tfg::list_weights(*sources->model, sources->checkpoint) : tfg::list_weights(sources->checkpoint);
  if (!weights) return weights.error();
  const tfg::Result<std::vector<tfg::Weight>> identified = tfg::identify_weights(*weights, options);
  if (identified || options.by_variable_name || options.only_parameters) {
    weights = identified;
  } else {
    warn("the variables' own names are unknown: " + to_string(identified.error()));
  }
  if (!weights) return weights.error();
  if (weights->empty() && options.only_parameters)
    return usage_error("--only-parameters leaves nothing, as it keeps only variables");
  if (arguments.has("name")) keep_weights_named(arguments.value("name"), *weights);
  if (!arguments.has("o")) return print_weights(*weights, arguments);
  if (weights->empty() && arguments.has("name")) return usage_error("--name leaves nothing to export");
  tfg::Status is_free = tfg::check_output_path(output_path(arguments), sources->checkpoint);
  if (is_free && sources->model) is_free = protect_model(*sources->model, arguments);
  if (!is_free) return is_free.error();
  return export_weights(*weights, arguments);
}

const Registration kWeights({
    "weights",
    "List constants and variables, or export them as safetensors",
    "MODEL|CHECKPOINT [flags]",
    "tfgraph weights my_model/ -o weights.safetensors",
    {
        {"o", "FILE", "Export to this safetensors file; - is standard output"},
        {"checkpoint", "PREFIX", "Take variables from this checkpoint, not from the one saved with the model"},
        {"name", "TEXT", "Only weights whose name contains this"},
        {"names", "KIND", "Name variables by their checkpoint key (default) or as the program did: key or variable"},
        {"only-parameters", nullptr,
         "Only the model's own variables: no constants, copies, optimizer state or counters"},
        {"all", nullptr, "List every weight, not only the largest"},
        {"json", nullptr, "Print one JSON object a line, for every weight"},
    },
    run_weights,
});

}  // namespace
}  // namespace tfgraph
