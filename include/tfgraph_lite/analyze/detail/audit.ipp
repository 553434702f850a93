#pragma once

#include <cstddef>

#include "tfgraph_lite/analyze/audit.hpp"
#include "tfgraph_lite/analyze/detail/audit/encoding.hpp"
#include "tfgraph_lite/analyze/detail/audit/keras.hpp"
#include "tfgraph_lite/analyze/detail/audit/paths.hpp"
#include "tfgraph_lite/analyze/detail/audit/risks.hpp"
#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/io/detail/model_files.hpp"
#include "tfgraph_lite/model/detail/library.hpp"
#include "tfgraph_lite/text/parse.hpp"

namespace tfgraph_lite {
namespace detail::audit {

inline bool is_used(Use use, const Origin& argument) {
  if (!argument.is_only_text) return true;
  if (use == Use::if_not_empty) return !argument.text.empty();
  const std::string scheme = lowercase(head(argument.text, 7));  // The debug ops take it in either case.
  if (use == Use::if_file_url) return scheme == "file://";
  if (use == Use::if_grpc_url) return scheme == "grpc://";
  return use != Use::if_plain_path ||
         !(starts_with(argument.text, "local://") || starts_with(argument.text, "bytes://"));
}

// The file ops that TensorFlow's exporters write. Each pattern gives the op's path and all that may depend on the op.

enum class Match : std::uint8_t { none, excused, dormant };

/// `init_from_checkpoint` makes a restore op a variable's initial value.
inline bool initializes_variable(const Node& restore) {
  for (const Edge& use : restore.consumers(0)) {
    const bool is_copy = use.node.op() == "Identity" && use.node.consumers().size() != 0;
    const Node reader = is_copy ? (*use.node.consumers().begin()).node : use.node;
    if (is_among(reader.op(), "Assign AssignVariableOp")) return true;
  }
  return false;
}

inline Match match_pattern(const Site& site, const Risk& risk, const Origin& path, unsigned dependents, Format format) {
  const auto has_only = [&](unsigned allowed) { return (dependents & ~allowed) == 0; };
  // Exports keep copies of a table's set-up and of a saver as functions that take their path from a caller, and have
  // none.
  if (path.kind == Origin::parameter && dependents == 0)
    return risk.use == Use::table ? Match::excused : Match::dormant;
  if (risk.use == Use::table) {
    const bool is_set_up = path.kind == Origin::asset && has_only(kSetUp | kObject | kResult | kOtherNode);
    return is_set_up ? Match::excused : Match::none;
  }
  // The model's own saver, whose caller feeds the path.
  const bool writes = risk.capability == Capability::write_files;
  const unsigned usual = writes ? 0U : unsigned{kOtherNode};
  if (path.kind == Origin::saver_path && has_only(usual)) return Match::dormant;
  if (path.kind == Origin::saver_path && has_only(writes ? unsigned{kSaving} : kSaving | kRestoring | usual))
    return Match::excused;
  // A saver that no `saver_def` names, or a variable's initializer.
  if (!path.is_fixed() || site.body != kTopLevel || !has_only(usual) || site.node.consumers().size() == 0)
    return Match::none;
  const bool is_plain =
      path.text == "model" || (writes ? format == Format::graph_def : initializes_variable(site.node));
  return is_plain ? Match::dormant : Match::none;
}

class Auditor {
 public:
  /// `graphs` are the program's, by body. `format` is the container that the file is taken for.
  Auditor(const Program& program, Span<const OwnedGraph> graphs, Format format, Audit& report, KeyTable& unknown_ops)
      : program_(program),
        graphs_(graphs),
        format_(format),
        dependents_(program, graphs[kTopLevel], report),
        origins_(program, graphs, dependents_, check_objects(program.meta_graph(), report),
                 format == Format::saved_model),
        report_(report),
        unknown_ops_(unknown_ops) {
    for (const std::string_view tag : program.meta_graph().tags()) {
      if (tags_.size() < kMostTags) tags_.emplace_back(head(tag, kLongestTag));
    }
  }

  void run() {
    for (BodyId body = 0; body < graphs_.size(); ++body) {
      function_ = program_.function(body).name();
      if (body != kTopLevel) check_function(body);
      for (const Node& argument : graphs_[body].arguments()) check_names({body, argument});
      for (const Node& node : graphs_[body].nodes()) audit_node({body, node});
    }
    function_ = {};
    for (const AssetView& asset : assets_of(program_.meta_graph())) {
      if (leaves_folder(asset.filename()))
        add(report_.findings, asset.tensor(), {"AssetFileDef", Capability::read_files}, asset.filename());
    }
  }

 private:
  static constexpr std::size_t kMostTags = 8, kLongestTag = 64;

  void add(std::vector<Finding>& list, std::string_view node, const Risk& risk, std::string_view argument) const {
    if (&list == &report_.findings && risk.capability != Capability::embedded_program)
      report_.verdict = Verdict::findings;
    if (list.size() >= kMostFindings) return;
    list.push_back(
        {risk.capability, std::string(risk.op), excerpt(node), excerpt(function_), tags_, excerpt(argument)});
  }

  void doubt_node(const Site& site, std::string_view reason) const {
    doubt(report_, reason, "node ", head(site.node.name(), 256), function_.empty() ? "" : " in ", head(function_, 256));
  }

  // Python's loader prefers the last function of a name, and a function to an op. The C++ loader does neither.
  void check_function(BodyId body) const {
    if (program_.find(function_) != body || program_.ops().origin(function_) != OpOrigin::function)
      doubt(report_, "an op or another function has its name", "function ", function_);
    for (const Cursor& attr : repeated<Cursor>(op_def_of(program_.function(body)), pb::OpDef::attr)) {
      if (contains(attr.text(pb::OpDefAttrDef::type), "func") && !attr.text(pb::OpDefAttrDef::default_value).empty())
        doubt(report_, "an attr's default names a function", "function ", function_);
    }
  }

  void check_names(const Site& site) const {
    if (graphs_[site.body].find(site.node.name()) != site.node) doubt_node(site, "another node has its name");
    for (const Edge& input : site.node.inputs()) {
      if (!input.node) doubt_node(site, "its input " + in_quotes(input.unresolved) + " names no node");
    }
  }

  void note_if_unknown(std::string_view op) {
    const OpOrigin origin = program_.ops().origin(op);
    if (origin != OpOrigin::builtin && origin != OpOrigin::function && unknown_ops_.size() < kMostFindings)
      unknown_ops_.insert(op);
  }

  void audit_node(const Site& site) {
    const Node& node = site.node;
    note_progress(node.id());
    check_names(site);
    note_if_unknown(node.op());
    if (is_among(node.op(), "InplaceUpdate _ParallelConcatUpdate") &&
        node.view().attr("T").as_dtype().value_or(DType::string) == DType::string)
      doubt_node(site, "it overwrites strings in place, and so could change a path");
    for (const Risk& risk : risks_of(node.op())) audit_risk(site, risk);
    for (const Call& call : program_.calls(node.view())) {  // An attr may name an op.
      note_if_unknown(call.function);
      for (const Risk& risk : risks_of(call.function)) add(report_.findings, node.name(), risk, {});
    }
  }

  void audit_risk(const Site& site, const Risk& risk) {
    const Origin argument = argument_of(site, risk);
    if (!is_used(risk.use, argument)) return;
    bool has_pattern = risk.use == Use::checkpoint || risk.use == Use::table;
    if (risk.op == "MergeV2Checkpoints") {  // It deletes the shards that it merges.
      const Origin shards = origins_.of_input(site, 0);
      has_pattern =
          argument.is_fixed() ? shards.is_fixed() && shards.text == argument.text : shards.kind == argument.kind;
    }
    const Match match = has_pattern ? match_pattern(site, risk, argument, dependents_.of(site), format_) : Match::none;
    if (match == Match::excused) return;
    add(match == Match::dormant ? report_.dormant : report_.findings, site.node.name(), risk, argument.text);
  }

  Origin argument_of(const Site& site, const Risk& risk) {
    const std::vector<ArgumentDef>& inputs = builtin_op(risk.op)->inputs;
    for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
      if (inputs[slot].name == risk.argument) return origins_.of_input(site, slot);
    }
    const AttrView attr = risk.argument.empty() ? AttrView() : program_.ops().attr(site.node.view(), risk.argument);
    if (const Result<std::string_view> text = attr.as_string()) return {Origin::constant, *text, true};
    const Result<Repeated<std::string_view>> list = attr.as_strings();
    if (!list) return {Origin::unknown, {}};
    for (const std::string_view text : *list) {
      if (is_used(risk.use, {Origin::constant, text, true})) return {Origin::constant, text, true};
    }
    return {Origin::constant, {}, true};
  }

  const Program& program_;
  Span<const OwnedGraph> graphs_;
  Format format_;
  Dependents dependents_;
  Origins origins_;
  Audit& report_;
  KeyTable& unknown_ops_;
  std::vector<std::string> tags_;
  std::string_view function_;  // The one being audited.
};

inline Status audit_meta_graph(const Model& model, const MetaGraphView& meta_graph, Format format, Audit& report,
                               KeyTable& unknown_ops) {
  const Cursor library = message_of(meta_graph.graph()).message(pb::GraphDef::library);
  if (Status status = check_definitions(meta_graph, library, model.view().bytes().size(), model.limits()); !status)
    return status;
  const Program program(model, meta_graph);
  std::vector<OwnedGraph> graphs;
  for (BodyId body = 0; body < program.body_count(); ++body) {
    const Result<OwnedGraph> graph = program.graph(body);
    if (!graph) return graph.error();
    graphs.push_back(*graph);
  }
  Auditor(program, graphs, format, report, unknown_ops).run();
  return {};
}

/// An ordinary file that is read as another container has nodes too, but their ops are not names.
inline bool has_real_node(const GraphView& graph) {
  const auto is_real = [](const NodeView& node) { return head(node.op(), 1) >= "A" && head(node.op(), 1) <= "z"; };
  const auto has_one = [&](const FunctionView& function) { return any_of(function.nodes(), is_real); };
  return any_of(graph.functions(), has_one) || any_of(graph.nodes(), is_real);
}

/// Gives `take` every meta graph in the file. A crafted file can be several containers, each skipping the others'
/// fields.
template <class Take>
Status for_each_reading(const Model& model, Audit& report, const Take& take) {
  for (const Format format : {Format::graph_def, Format::meta_graph, Format::saved_model}) {
    const bool is_own = format == model.format();
    const Result<ModelView> view =
        is_own ? model.view() : ModelView::open(model.view().bytes(), format, model.limits());
    if (!view) continue;
    Status status;
    const auto read = [&](const MetaGraphView& meta_graph) {
      if (!status || (!is_own && !has_real_node(meta_graph.graph()))) return;
      if (!is_own) doubt(report, concat("it is also a valid ", message_info(root_message(format)).name), "the file");
      status = take(meta_graph, format);
    };
    if (format == Format::graph_def) read(view->default_meta_graph());
    for (const MetaGraphView& meta_graph : view->meta_graphs()) read(meta_graph);
    if (!status) return status;
  }
  return {};
}

inline void check_files(const Model& model, Audit& report) {
  const ModelData& data = ModelData::of(model);
  if (!data.other_reading.empty()) doubt(report, data.other_reading, "the file");
  if (!model.is_text() && detect_text_format(model.view().bytes().text()))
    doubt(report, "it also starts as text format", "the file");
  EncodingCheck(report).run(model.view().bytes(), root_message(model.format()));
  if (data.files == nullptr) return;
  if (!data.files->listing) doubt(report, data.files->listing.error().cause(), "the folder");
  for (const FolderEntry& entry : data.files->entries) {
    if (!entry.file) doubt(report, entry.file.error().cause(), entry.name);
  }
}

}  // namespace detail::audit

TFGRAPH_LITE_DEFINE Result<Audit> audit(const Model& model) {
  namespace parts = detail::audit;
  Audit report;
  parts::check_files(model, report);
  parts::KerasCheck keras(report);
  detail::KeyTable unknown_ops;
  const Status status = parts::for_each_reading(model, report, [&](const MetaGraphView& meta_graph, Format format) {
    keras.read_objects(meta_graph);
    return parts::audit_meta_graph(model, meta_graph, format, report, unknown_ops);
  });
  if (!status) return with_path(status.error(), model.path());
  for (const std::size_t i : unknown_ops.sorted()) report.unknown_ops.push_back(parts::excerpt(unknown_ops.text(i)));

  for (const std::string& layer : detail::as_set(keras.finish(model))) {
    report.verdict = Verdict::findings;
    if (report.findings.size() < parts::kMostFindings)
      report.findings.push_back({Capability::python, "Lambda", layer, {}, {}, {}});
  }
  const bool is_clear = report.findings.empty() && report.unknown_ops.empty() && report.doubts.empty();
  if (report.verdict != Verdict::findings && !is_clear) report.verdict = Verdict::inconclusive;
  return report;
}

}  // namespace tfgraph_lite
