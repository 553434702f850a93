#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/model/detail/library.hpp"
#include "tfgraph_lite/model/detail/make_model.hpp"
#include "tfgraph_lite/view/graph.hpp"

namespace tfgraph_lite::detail {

/// What one pass over a verified graph's fields finds. Asking a `GraphView` for each would take a pass each.
struct Survey {
  explicit Survey(const GraphView& graph) {
    bool has_library = false;
    Cursor fields = message_of(graph);
    for (Field field; fields.next(field);) {
      read_ahead(field.body.end());
      if (field.tag == sized_tag(pb::GraphDef::node)) {
        ++node_count;
        edge_count += count_inputs(field.body);
      } else if (field.tag == sized_tag(pb::GraphDef::versions)) {
        Cursor piece = fields.element(field);
        static_cast<void>(merge_versions(piece, versions));  // It is verified.
      } else if (field.tag == sized_tag(pb::GraphDef::library) && !has_library) {
        library = fields.merged(field);
        has_library = true;
      }
    }
  }

  std::uint64_t node_count = 0, edge_count = 0;
  Versions versions;
  Cursor library;  ///< The `FunctionDefLibrary`.

 private:
  [[gnu::flatten]] static std::size_t count_inputs(Bytes node) {
    return make_view<NodeView>(Cursor(node)).inputs().size();
  }
};

template <class Some, class Others>
bool are_all_among(const Some& some, const Others& others) {
  return all_of(some, [&](std::string_view tag) { return is_in(tag, others); });
}

inline Result<MetaGraphView> pick_meta_graph(const ModelView& model, const LoadOptions& options) {
  const std::vector<std::string>& tags = options.tags;
  if (model.format() == Format::saved_model && model.meta_graphs().empty()) {
    return make_error(Errc::not_a_model, "not a TensorFlow graph: as a SavedModel it holds no meta graph");
  }
  if (tags.empty() && (!options.untagged || model.format() == Format::graph_def)) return model.default_meta_graph();
  std::vector<std::string> others;
  for (const MetaGraphView& meta : model.meta_graphs()) {
    if (are_all_among(meta.tags(), tags) && are_all_among(tags, meta.tags())) return meta;
    others.push_back(in_quotes(join(meta.tags(), ",")));
  }
  return make_error(Errc::not_found, "no meta graph is tagged ", in_quotes(join(tags, ",")),
                    others.empty() ? "; a GraphDef has no tags" : "; the model has " + join(others, ", "));
}

/// Verifies and indexes `data.bytes`.
inline Status open_model(ModelData& data, Format format) {
  const Limits& limits = data.options.limits;
  const Result<ModelView> view = ModelView::open(data.bytes, format, limits);
  if (view.error().code() == Errc::too_deep) return with_cause(view.error(), past_depth_limit(limits));
  if (view.error().code() == Errc::too_large) {
    return with_cause(view.error(), past_size_limit(concat("the model takes ", data.bytes.size(), " bytes"), limits));
  }
  if (!view) return view.error();
  data.view = *view;
  const Result<MetaGraphView> meta_graph = pick_meta_graph(*view, data.options);
  if (!meta_graph) return meta_graph.error();
  data.meta_graph = *meta_graph;
  const Survey survey(meta_graph->graph());
  if (Status status = check_definitions(*meta_graph, survey.library, data.bytes.size(), limits); !status) return status;
  Result<OwnedGraph> graph = index_counted(meta_graph->graph(), survey.node_count, survey.edge_count, limits);
  if (!graph) return index_error(graph.error(), limits);
  data.graph = std::move(*graph);
  data.versions = survey.versions;
  data.stored_library = survey.library;
  for (const FunctionView& function : repeated<FunctionView>(data.stored_library, pb::FunctionDefLibrary::function)) {
    data.functions.push_back(function);
  }
  data.ops = Access::make<OpSet>(*meta_graph, data.functions, data.options.custom_ops, limits);
  data.library = share_new<Library>(data.functions);
  return {};
}

TFGRAPH_LITE_DEFINE Result<Model> make_model(const SharedBytes& bytes, Format format, const std::string& path,
                                             const LoadOptions& options, ModelData origin) {
  const auto data = share_new<ModelData>(std::move(origin));
  data->bytes = bytes;
  data->path = path;
  data->options = options;
  if (format != Format::saved_model) data->directory.clear();
  if (Status status = open_model(*data, format); !status) return with_path(status.error(), path);
  return Access::make<Model>(data);
}

TFGRAPH_LITE_DEFINE ModelData origin_from(const Model& parent) {
  ModelData origin;
  origin.directory = parent.directory();
  origin.files = ModelData::of(parent).files;
  return origin;
}

}  // namespace tfgraph_lite::detail
