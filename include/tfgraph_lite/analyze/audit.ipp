#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/audit.hpp"
#include "tfgraph_lite/analyze/audit/keras.hpp"
#include "tfgraph_lite/analyze/audit/origins.hpp"
#include "tfgraph_lite/analyze/audit/risks.hpp"
#include "tfgraph_lite/base/hosted/definition.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"
#include "tfgraph_lite/io/assets.hpp"

namespace tfgraph_lite {
namespace detail::audit {

/// A finding's text is cut here, since many findings can share one long name or path.
inline std::string excerpt(std::string_view text) { return std::string(head(text, 1024)); }

/// The debug ops take a URL's scheme in either case.
inline bool has_scheme(std::string_view url, std::string_view scheme) {
  const auto matches = [](char lower, char c) { return lower == (c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c); };
  return url.size() >= scheme.size() && std::equal(scheme.begin(), scheme.end(), url.begin(), matches);
}

inline bool is_used(Use use, const Origin& argument) {
  if (!argument.is_only_text) return true;
  if (use == Use::if_not_empty) return !argument.text.empty();
  if (use == Use::if_file_url) return has_scheme(argument.text, "file://");
  if (use == Use::if_grpc_url) return has_scheme(argument.text, "grpc://");
  return use != Use::if_plain_path ||
         !(starts_with(argument.text, "local://") || starts_with(argument.text, "bytes://"));
}

/// A meta graph in the file, and the container that the file is taken for to reach it.
struct Reading {
  MetaGraphView meta_graph;
  Format format = Format::graph_def;
  bool is_loaded_format = true;
};

class Auditor {
 public:
  /// `graphs` are the program's, by body.
  Auditor(const Program& program, Span<const OwnedGraph> graphs, const Reading& reading, Audit& report)
      : program_(program),
        graphs_(graphs),
        reading_(reading),
        entries_(program, graphs[kTopLevel]),
        origins_(program, graphs, entries_, reading.format == Format::saved_model),
        report_(report) {
    for (const std::string_view tag : program.meta_graph().tags()) {
      if (tags_.size() < kMostTags) tags_.push_back(excerpt(tag));
    }
  }

  void run() {
    for (BodyId body = 0; body < graphs_.size(); ++body) {
      function_ = program_.function(body).name();
      for (const Node& node : graphs_[body].nodes()) audit_node({body, node});
    }
    for (const AssetView& asset : assets_of(program_.meta_graph())) {
      if (!leaves_folder(asset.filename())) continue;
      report_.findings.push_back(
          {Capability::read_files, "AssetFileDef", excerpt(asset.tensor()), {}, tags_, excerpt(asset.filename())});
    }
  }

 private:
  static constexpr std::size_t kMostTags = 8;

  void add(std::vector<Finding>& list, const Site& site, const Risk& risk, std::string_view argument) const {
    list.push_back({risk.capability, std::string(risk.op), excerpt(site.node.name()), excerpt(function_), tags_,
                    excerpt(argument)});
  }

  // An ordinary file that is read as another container has nodes too, but their ops are not names.
  void note_if_unknown(std::string_view op) {
    const OpOrigin origin = program_.ops().origin(op);
    if (origin == OpOrigin::builtin || origin == OpOrigin::function) return;
    const bool is_name = !op.empty() && op.front() >= 'A' && op.front() <= 'z';
    if (is_name || reading_.is_loaded_format) report_.unknown_ops.push_back(excerpt(op));
  }

  void audit_node(const Site& site) {
    note_progress(site.node.id());
    note_if_unknown(site.node.op());
    for (const Risk& risk : risks_of(site.node.op())) audit_risk(site, risk);
    for (const Call& call : program_.calls(site.node.view())) {  // An attr may name an op.
      note_if_unknown(call.function);
      for (const Risk& risk : risks_of(call.function)) add(report_.findings, site, risk, {});
    }
  }

  void audit_risk(const Site& site, const Risk& risk) {
    const Origin argument = argument_of(site, risk);
    if (!is_used(risk.use, argument)) return;
    if (risk.use == Use::table && reads_no_foreign_file(site, argument)) return;
    if (risk.use == Use::checkpoint && entries_.of(site) == 0) return add(report_.dormant, site, risk, argument.text);
    if (risk.use == Use::checkpoint && is_part_of_saver(site, risk, argument)) return;
    add(report_.findings, site, risk, argument.text);
  }

  // The loader feeds an asset's path only while it sets the model up. Exports also keep copies of a table's set-up
  // function that nothing calls, and so nothing gives a path.
  bool reads_no_foreign_file(const Site& table, const Origin& path) const {
    const unsigned entries = entries_.of(table);
    return path.kind == Origin::asset ? (entries & kWithoutAssets) == 0
                                      : entries == 0 && table.body != kTopLevel && path.text.empty();
  }

  // Only the saver's caller gives the filename tensor a value, and loading a model runs its restore op.
  bool is_part_of_saver(const Site& site, const Risk& risk, const Origin& path) {
    const unsigned allowed = risk.capability == Capability::write_files ? kSaving : kSaving | kRestoring;
    if (path.kind != Origin::saver_path || (entries_.of(site) & ~allowed) != 0) return false;
    return risk.op != "MergeV2Checkpoints" || origins_.of_input(site, 0).kind == Origin::saver_path;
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
  const Reading& reading_;
  Entries entries_;
  Origins origins_;
  Audit& report_;
  std::vector<std::string> tags_;
  std::string_view function_;  // The one being audited.
};

inline Status audit_meta_graph(const Model& model, const Reading& reading, Audit& report,
                               std::vector<std::string>& lambdas) {
  const Program program(model, reading.meta_graph);
  std::vector<OwnedGraph> graphs;
  for (BodyId body = 0; body < program.body_count(); ++body) {
    const Result<OwnedGraph> graph = program.graph(body);
    if (!graph) return graph.error();
    graphs.push_back(*graph);
  }
  Auditor(program, graphs, reading, report).run();
  for (const Cursor& object : repeated<Cursor>(object_graph_of(program), pb::SavedObjectGraph::nodes)) {
    find_lambda_layers(object.message(pb::SavedObject::user_object).text(pb::SavedUserObject::metadata), lambdas);
  }
  return {};
}

/// Every meta graph in the file. One crafted file can be several containers at once, each skipping the others' fields.
inline std::vector<Reading> all_readings(const Model& model) {
  std::vector<Reading> all;
  for (const Format format : {Format::graph_def, Format::meta_graph, Format::saved_model}) {
    const bool is_own = format == model.format();
    const Result<ModelView> view =
        is_own ? model.view() : ModelView::open(model.view().bytes(), format, model.limits());
    if (!view) continue;
    if (format == Format::graph_def) all.push_back({view->default_meta_graph(), format, is_own});
    for (const MetaGraphView& meta_graph : view->meta_graphs()) all.push_back({meta_graph, format, is_own});
  }
  return all;
}

inline Status read_keras_files(const Model& model, std::vector<std::string>& lambdas) {
  constexpr std::uint32_t kObjects = 1, kMetadata = 5;  // Keras's `SavedMetadata.nodes` and `SavedObject.metadata`.
  const Result<SharedBytes> metadata = read_side_file(model, "keras_metadata.pb");
  if (!metadata) return metadata.error();
  for (const Cursor& object : repeated<Cursor>(Cursor(*metadata), kObjects))
    find_lambda_layers(object.text(kMetadata), lambdas);
  const Result<SharedBytes> config = read_side_file(model, "assets/saved_model.json");
  if (!config) return config.error();
  find_lambda_layers(config->text(), lambdas);
  return {};
}

inline void sort_and_unique(std::vector<std::string>& strings) {
  std::sort(strings.begin(), strings.end());
  strings.erase(std::unique(strings.begin(), strings.end()), strings.end());
}

}  // namespace detail::audit

TFGRAPH_LITE_DEFINE Result<Audit> audit(const Model& model) {
  Audit report;
  std::vector<std::string> lambdas;
  for (const detail::audit::Reading& reading : detail::audit::all_readings(model)) {
    const Status status = detail::audit::audit_meta_graph(model, reading, report, lambdas);
    if (!status) return with_path(status.error(), model.path());
  }
  if (const Status status = detail::audit::read_keras_files(model, lambdas); !status) return status.error();
  detail::audit::sort_and_unique(lambdas);
  for (const std::string& layer : lambdas) report.findings.push_back({Capability::python, "Lambda", layer, {}, {}, {}});
  detail::audit::sort_and_unique(report.unknown_ops);

  const auto is_certain = [](const Finding& finding) { return finding.capability != Capability::embedded_program; };
  if (!report.findings.empty() || !report.unknown_ops.empty()) report.verdict = Verdict::inconclusive;
  if (std::any_of(report.findings.begin(), report.findings.end(), is_certain)) report.verdict = Verdict::findings;
  return report;
}

}  // namespace tfgraph_lite
