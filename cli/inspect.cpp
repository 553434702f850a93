#include <algorithm>
#include <string>
#include <vector>

#include "command.hpp"
#include "input_shapes.hpp"
#include "json.hpp"
#include "output.hpp"
#include "tfgraph_lite/analyze/serving.hpp"
#include "tfgraph_lite/analyze/summary.hpp"
#include "tfgraph_lite/base/hosted/error_line.hpp"
#include "tfgraph_lite/model/objects.hpp"
#include "tfgraph_lite/weights/roles.hpp"

namespace tfgraph {
namespace {

void write_tensor(Json& json, const tfg::NamedTensor& tensor, bool with_key) {
  json.begin_object().tensor_members(tensor.name, tensor.type);
  if (with_key && !tensor.key.empty()) json.member("key", tensor.key);
  if (tensor.name.empty()) {
    json.key("components").begin_array();
    for (const tfg::NamedTensor& component : tensor.components) write_tensor(json, component, false);
    json.end_array();
  }
  json.end_object();
}

void write_tensor_list(Json& json, std::string_view key, const std::vector<tfg::NamedTensor>& tensors) {
  json.key(key).begin_array();
  for (const tfg::NamedTensor& tensor : tensors) write_tensor(json, tensor, true);
  json.end_array();
}

void write_tensor_map(Json& json, std::string_view key, const std::vector<tfg::NamedTensor>& tensors) {
  json.key(key).begin_object();
  for (const tfg::NamedTensor& tensor : tensors) write_tensor(json.key(tensor.key), tensor, false);
  json.end_object();
}

void write_totals(Json& json, std::string_view key, const tfg::TensorTotals& totals) {
  json.key(key).begin_object().member("tensors", totals.tensors).member("elements", totals.elements);
  json.member("bytes", totals.bytes).end_object();
}

/// The parameters in the model's checkpoint, apart from copies and optimizer state. None if it has no checkpoint.
tfg::TensorTotals own_parameters(const tfg::Model& model) {
  const tfg::Result<tfg::Checkpoint> checkpoint = tfg::open_checkpoint(model);
  const tfg::Result<tfg::ParameterCount> count = checkpoint ? tfg::count_parameters(*checkpoint) : checkpoint.error();
  if (count) return {count->tensors, count->elements, count->bytes};
  warn("the model's own parameters are not counted: " + to_string(count.error()));
  return {};
}

void write_saved_functions(Json& json, const tfg::Model& model) {
  json.key("saved_functions").begin_object();
  for (const tfg::SavedFunction& function : tfg::saved_functions(model)) {
    json.key(function.name).begin_array();
    for (const tfg::Trace& trace : function.traces) {
      json.begin_object().member("function", trace.function).member("arguments", trace.arguments);
      std::vector<tfg::NamedTensor> inputs(trace.inputs.size());
      for (std::size_t place = 0; place < inputs.size(); ++place) {
        inputs[place].name = trace.inputs[place].key;
        inputs[place].type = trace.inputs[place].type;
      }
      write_tensor_list(json, "inputs", inputs);
      json.key("outputs").array(trace.outputs).end_object();
    }
    json.end_array();
  }
  json.end_object();
}

void print_saved_functions(const tfg::Model& model, std::size_t most) {
  const std::vector<tfg::SavedFunction> functions = tfg::saved_functions(model);
  if (functions.empty()) return;
  print("\nSaved functions, for tfgraph freeze --function NAME --trace N\n");
  Table table("  ");
  for (const tfg::SavedFunction& function : tfg::Span<const tfg::SavedFunction>(functions).subspan(0, most)) {
    for (std::size_t number = 0; number < function.traces.size(); ++number) {
      table.add(
          {number == 0 ? function.name : "", concat(number), concat('(', function.traces[number].arguments, ')')});
    }
  }
  table.print();
  if (functions.size() > most)
    print(concat("  and ", with_commas(functions.size() - most), " more; --json lists all\n"));
}

std::string optimize_words(const Arguments& arguments) {
  const std::string line = "tfgraph optimize " + shell_word(arguments.models.front());
  return arguments.has("tags") ? line + " --tags " + shell_word(arguments.value("tags")) : line;
}

/// The command line that cuts a signature after its parser of tf.Examples.
std::string cut_command(const Arguments& arguments, std::string_view key,
                        const std::vector<tfg::NamedTensor>& features) {
  std::string line = optimize_words(arguments) + " --signature " + shell_word(std::string(key));
  for (const tfg::NamedTensor& feature : features) line += " --input " + shell_word(feature.name);
  return line + " -o optimized.pb";
}

/// Only a signature that takes strings is searched.
std::vector<tfg::NamedTensor> features_of(const tfg::Model& model, const tfg::SignatureView& signature) {
  for (const tfg::SignatureTensorView& input : signature.inputs()) {
    if (input.dtype() == tfg::DType::string) return tfg::parsed_features(model, signature);
  }
  return {};
}

void write_features(Json& json, const tfg::Model& model, const Arguments& arguments) {
  json.key("examples").begin_object();
  for (const tfg::SignatureView& signature : model.signatures()) {
    const std::vector<tfg::NamedTensor> features = features_of(model, signature);
    if (features.empty()) continue;
    write_tensor_map(json.key(signature.key()).begin_object(), "features", features);
    json.member("optimize_command", cut_command(arguments, signature.key(), features)).end_object();
  }
  json.end_object();
}

/// The command line that follows the hints, or nothing if there is no output to give it.
std::string optimize_command(const Arguments& arguments, const tfg::ServingHints& hints) {
  if (hints.outputs.empty()) return {};
  std::string line = optimize_words(arguments);
  const auto without_port = [](const std::string& name) { return name.substr(0, name.rfind(":0")); };
  for (const tfg::NamedTensor& output : hints.outputs) {
    if (output.type.dtype == hints.outputs[0].type.dtype) line += " --output " + shell_word(without_port(output.name));
  }
  for (const std::string& cut : hints.cuts) line += " --input " + shell_word(cut);
  for (const tfg::ModeInput& input : hints.mode_inputs) line += " --set " + shell_word(input.name + '=' + input.value);
  return line + " -o optimized.pb";
}

void write_hints(Json& json, const tfg::ServingHints& hints, const std::string& command) {
  write_tensor_list(json, "fed_inputs", hints.fed_inputs);
  write_tensor_list(json, "inference_outputs", hints.outputs);
  json.key("mode_inputs").begin_array();
  for (const tfg::ModeInput& input : hints.mode_inputs) {
    json.begin_object().member("name", input.name).member("kind", mode_input_kind_name(input.kind));
    json.key("value").raw(input.value).end_object();
  }
  json.end_array().key("random_nodes").array(hints.random_nodes);
  json.key("optimize_command").text_or_null(command);
}

void print_summary_as_json(const tfg::Model& model, const tfg::Summary& summary, const tfg::ServingHints& hints,
                           const Arguments& arguments) {
  Json json;
  json.begin_object().member("format", format_name(model.format()));
  json.key("versions").begin_object().member("producer", model.versions().producer);
  json.member("min_consumer", model.versions().min_consumer);
  json.key("tensorflow").text_or_null(model.meta_graph().tensorflow_version()).end_object();
  json.key("tags").array(model.meta_graph().tags());
  json.member("node_count", model.graph().node_count()).member("function_count", model.functions().size());
  json.key("signatures").begin_object();
  for (const tfg::SignatureSummary& signature : summary.signatures) {
    json.key(signature.key).begin_object();
    write_tensor_map(json, "inputs", signature.inputs);
    write_tensor_map(json, "outputs", signature.outputs);
    json.end_object();
  }
  json.end_object();
  write_saved_functions(json, model);
  write_tensor_list(json, "inputs", summary.inputs);
  write_tensor_list(json, "outputs", summary.outputs);
  json.key("initializers").array(tfg::find_initializers(model));
  write_features(json, model, arguments);
  write_hints(json, hints, optimize_command(arguments, hints));
  json.key("op_counts").begin_object();
  for (const tfg::OpCount& op : summary.op_counts) json.member(op.op, op.count);
  json.end_object().key("parameters").begin_object();
  write_totals(json, "constants", summary.constants);
  write_totals(json, "variables", summary.variables);
  if (const tfg::TensorTotals own = own_parameters(model); own.tensors != 0) write_totals(json, "own", own);
  json.end_object().end_object().print_line();
}

void add_tensor_rows(Table& table, const std::string& label, const tfg::NamedTensor& tensor,
                     const std::string& indent) {
  table.add({label, indent + tensor.key, tensor.name, to_string(tensor.type.dtype), to_string(tensor.type.shape)});
  for (const tfg::NamedTensor& component : tensor.components) add_tensor_rows(table, "", component, indent + "  ");
}

void print_signature(const tfg::SignatureSummary& signature) {
  print(concat("\nSignature ", tfg::printable(signature.key), '\n'));
  Table table("  ");
  for (const tfg::NamedTensor& tensor : signature.inputs) add_tensor_rows(table, "input", tensor, "");
  for (const tfg::NamedTensor& tensor : signature.outputs) add_tensor_rows(table, "output", tensor, "");
  table.print();
}

void print_tensors(std::string_view title, const std::vector<tfg::NamedTensor>& tensors, std::size_t most) {
  print(concat('\n', title, tensors.empty() ? ": none\n" : "\n"));
  Table table("  ");
  for (const tfg::NamedTensor& tensor : tfg::Span<const tfg::NamedTensor>(tensors).subspan(0, most)) {
    add_tensor_rows(table, "", tensor, "");
  }
  table.print();
  if (tensors.size() > most) print(concat("  and ", with_commas(tensors.size() - most), " more; --json lists all\n"));
}

void print_names(std::string_view title, const std::vector<std::string>& names) {
  if (!names.empty()) print(concat('\n', title, '\n'));
  for (const std::string& name : names) print(concat("  ", tfg::printable(name), '\n'));
}

void print_op_counts(const std::vector<tfg::OpCount>& counts) {
  constexpr std::size_t kLineWidth = 100;
  if (counts.empty()) return;
  print("\nOps\n");
  std::string line;
  for (const tfg::OpCount& op : counts) {
    const std::string item = concat(op.op.empty() ? "(no op)" : tfg::printable(op.op), ' ', with_commas(op.count));
    if (!line.empty() && line.size() + item.size() > kLineWidth) print(std::exchange(line, {}) + ",\n");
    line += (line.empty() ? "  " : ", ") + item;
  }
  print(line + '\n');
}

void print_overview_of(const tfg::Model& model, const tfg::Summary& summary) {
  constexpr const char* kFormats[] = {"GraphDef", "MetaGraphDef", "SavedModel"};
  const tfg::MetaGraphView& meta = model.meta_graph();
  Table table;
  table.add({"Format", kFormats[static_cast<int>(model.format())]});
  if (!meta.tags().empty()) table.add({"Tags", joined(meta.tags(), ",")});
  const std::string release =
      meta.tensorflow_version().empty() ? "" : concat(", TensorFlow ", meta.tensorflow_version());
  table.add({"Versions", concat("producer ", model.versions().producer, ", min consumer ",
                                model.versions().min_consumer, release)});
  const std::string functions =
      model.functions().empty() ? "" : " and " + counted(model.functions().size(), "function");
  table.add({"Graph", counted(model.graph().node_count(), "node") + functions});
  tfg::TensorTotals own = own_parameters(model);
  if (own.elements == summary.variables.elements) own = {};
  for (const auto& [label, totals] :
       {std::pair("Constants", summary.constants), {"Variables", summary.variables}, {"Own weights", own}}) {
    if (totals.tensors == 0) continue;
    table.add({label, concat(counted(totals.elements, "parameter"), " in ", counted(totals.tensors, "tensor"), ", ",
                             readable_size(totals.bytes))});
  }
  table.print();
}

void print_hints(const tfg::ServingHints& hints, const std::string& command) {
  constexpr std::size_t kMostShown = 20;
  constexpr const char* kKinds[] = {"a training flag", "a keep probability", "a dropout rate"};
  if (!hints.fed_inputs.empty()) print_tensors("Inputs from queues and iterators", hints.fed_inputs, kMostShown);
  if (!hints.outputs.empty()) print_tensors("Likely outputs for inference", hints.outputs, kMostShown);
  if (!hints.mode_inputs.empty()) print("\nInputs to fix for inference\n");
  Table table("  ");
  for (const tfg::ModeInput& input : hints.mode_inputs) {
    table.add({input.name, kKinds[static_cast<int>(input.kind)], input.value});
  }
  table.print();
  if (!command.empty()) print(concat("\nTry\n  ", tfg::printable(command), '\n'));
  print_names("That leaves these nodes random, so any dropout there stays on", hints.random_nodes);
}

void print_features(const tfg::Model& model, const Arguments& arguments) {
  for (const tfg::SignatureView& signature : model.signatures()) {
    const std::vector<tfg::NamedTensor> features = features_of(model, signature);
    if (features.empty()) continue;
    print_tensors(concat("Features that ", tfg::printable(signature.key()), " parses from each tf.Example"), features,
                  features.size());
    print(concat("\nTo feed them as tensors\n  ", tfg::printable(cut_command(arguments, signature.key(), features)),
                 '\n'));
  }
}

void print_summary(const tfg::Model& model, const tfg::Summary& summary, bool lists_all) {
  print_overview_of(model, summary);
  bool has_signatures = false;
  for (const tfg::SignatureSummary& signature : summary.signatures) {
    if (!signature.is_internal) print_signature(signature);
    has_signatures |= !signature.is_internal;
  }
  const std::size_t most = lists_all ? ~std::size_t{0} : has_signatures ? 5 : 20;
  print_saved_functions(model, most);
  print_tensors(has_signatures ? "Inputs of the whole graph" : "Inputs", summary.inputs, most);
  print_tensors(lists_all        ? "Outputs"
                : has_signatures ? "Likely outputs of the whole graph"
                                 : "Likely outputs",
                summary.outputs, most);
  print_names("Initializers, to run once", tfg::find_initializers(model));
  print_op_counts(summary.op_counts);
}

void warn_of_broken_edges(const tfg::Graph& graph) {
  if (const auto nodes = graph.nodes_with_unresolved_inputs(); !nodes.empty()) {
    warn(concat("inputs that name no node, on ", counted(nodes.count(), "node"), " such as ",
                in_quotes(nodes.front().name())));
  }
  if (const auto nodes = graph.duplicate_nodes(); !nodes.empty()) {
    warn(concat("names that are used twice, on ", counted(nodes.count(), "node"), " such as ",
                in_quotes(nodes.front().name())));
  }
}

tfg::Result<int> run_inspect(const Arguments& arguments) {
  const std::string rule = arguments.value("rule", "polygraphy");
  if (rule != "polygraphy" && rule != "nnef") {
    return usage_error("--rule takes polygraphy or nnef, not ", in_quotes(rule));
  }
  const tfg::Result<tfg::InferOptions> pins = parse_input_shapes(arguments);
  if (!pins) return pins.error();
  const tfg::IoOptions io{rule == "nnef" ? tfg::IoRule::nnef : tfg::IoRule::polygraphy, arguments.has("layerwise")};
  const tfg::Result<tfg::Model> model = load_model(arguments, Weights::unused);
  if (!model) return model.error();
  const tfg::Result<tfg::Summary> summary = tfg::summarize(*model, {io, *pins});
  if (!summary) return summary.error();
  warn_of_broken_edges(model->graph());
  warn_of_mismatches(model->graph(), summary->mismatches);
  const tfg::ServingHints hints = tfg::suggest_serving(*model, summary->inference);
  if (arguments.has("json")) {
    print_summary_as_json(*model, *summary, hints, arguments);
  } else {
    print_summary(*model, *summary, io.layerwise);
    print_features(*model, arguments);
    print_hints(hints, optimize_command(arguments, hints));
  }
  return kDone;
}

const Registration kInspect({
    "inspect",
    "Show a model's signatures, inputs, outputs, ops and parameters",
    "MODEL [flags]",
    "tfgraph inspect my_model/",
    {
        kInputShapeFlag,
        {"layerwise", nullptr, "List the first output of every node as an output"},
        {"rule", "NAME", "How to guess inputs and outputs: polygraphy (default) or nnef"},
        kJsonFlag,
    },
    run_inspect,
});

}  // namespace
}  // namespace tfgraph
