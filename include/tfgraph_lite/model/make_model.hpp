#pragma once

#include <algorithm>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/model/model.hpp"

namespace tfgraph_lite::detail {

template <class Strings>
std::vector<std::string_view> sorted_set(const Strings& strings) {
  std::vector<std::string_view> set(strings.begin(), strings.end());
  std::sort(set.begin(), set.end());
  set.erase(std::unique(set.begin(), set.end()), set.end());
  return set;
}

inline Result<MetaGraphView> pick_meta_graph(const ModelView& model, const std::vector<std::string>& tags) {
  if (model.format() == Format::saved_model && model.meta_graphs().empty()) {
    return make_error(Errc::not_a_model, "not a TensorFlow graph: as a SavedModel it holds no meta graph");
  }
  if (tags.empty()) return model.default_meta_graph();
  const std::vector<std::string_view> wanted = sorted_set(tags);
  std::vector<std::string> others;
  for (const MetaGraphView& meta : model.meta_graphs()) {
    if (sorted_set(meta.tags()) == wanted) return meta;
    others.push_back(in_quotes(join(meta.tags(), ",")));
  }
  return make_error(Errc::not_found, "no meta graph is tagged ", in_quotes(join(tags, ",")),
                    others.empty() ? "; a GraphDef has no tags" : "; the model has " + join(others, ", "));
}

/// Verifies and indexes `data.bytes`.
inline Status open_model(ModelData& data, Format format) {
  const Limits& limits = data.options.limits;
  const Result<ModelView> view = ModelView::open(data.bytes, format, limits);
  if (!view) return view.error();
  data.view = *view;
  const Result<MetaGraphView> meta_graph = pick_meta_graph(*view, data.options.tags);
  if (!meta_graph) return meta_graph.error();
  data.meta_graph = *meta_graph;
  Result<OwnedGraph> graph = index(meta_graph->graph(), limits);
  if (!graph) return graph.error();
  data.graph = std::move(*graph);
  data.versions = meta_graph->graph().versions();
  data.ops = OpSet(*meta_graph, data.options.custom_ops, limits);
  for (const FunctionView& function : meta_graph->graph().functions()) {
    data.function_by_name.emplace(function.name(), data.functions.size());
    data.functions.push_back(function);
  }
  return {};
}

/// The one way in which a `Model` is made, from binary bytes. `origin` says what is known of where they came from.
inline Result<Model> make_model(const SharedBytes& bytes, Format format, const std::string& path,
                                const LoadOptions& options, ModelData origin = {}) {
  const auto data = std::make_shared<ModelData>(std::move(origin));
  data->bytes = bytes;
  data->path = path;
  data->options = options;
  if (Status status = open_model(*data, format); !status) return with_path(status.error(), path);
  std::error_code ignored;
  if (format == Format::saved_model && std::filesystem::is_regular_file(path, ignored)) {
    const std::filesystem::path folder = std::filesystem::path(path).parent_path();
    data->directory = folder.empty() ? "." : folder.string();
  }
  return Model(data);
}

}  // namespace tfgraph_lite::detail
