#pragma once

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/io/file.hpp"
#include "tfgraph_lite/io/model.hpp"
#include "tfgraph_lite/io/skeleton.hpp"

namespace tfgraph_lite {
namespace detail {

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
inline Status open_model(ModelData& data, std::optional<Format> format) {
  const Limits& limits = data.options.limits;
  const Result<ModelView> view =
      format ? ModelView::open(data.bytes, *format, limits) : ModelView::open(data.bytes, limits);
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

/// The one way in which a `Model` is made. `format` is set where the source has settled it.
inline Result<Model> make_model(const Result<SharedBytes>& bytes, std::optional<Format> format, const std::string& path,
                                const LoadOptions& options) {
  if (!bytes) return with_path(bytes.error(), path);
  const auto data = std::make_shared<ModelData>();
  data->bytes = *bytes;
  data->path = path;
  data->options = options;
  if (Status status = open_model(*data, format); !status) return with_path(status.error(), path);
  std::error_code ignored;
  if (data->view.format() == Format::saved_model && std::filesystem::is_regular_file(path, ignored)) {
    const std::filesystem::path folder = std::filesystem::path(path).parent_path();
    data->directory = folder.empty() ? "." : folder.string();
  }
  return Model(data);
}

inline Result<SharedBytes> read_whole(std::FILE* input, const Limits& limits) {
  std::string bytes;
  const Status status = read_chunks(input, [&](Bytes chunk) {
    bytes += chunk.text();
    return bytes.size() > limits.max_model_bytes ? Error(Errc::too_large) : Status();
  });
  if (!status) return status.error();
  return SharedBytes(std::move(bytes));
}

inline Result<SharedBytes> read_skeleton(std::FILE* input, const Limits& limits, std::optional<Format>& format) {
  StreamOptions options;
  options.format = format;
  options.limits = limits;
  SkeletonStream stream(options);
  if (Status status = read_chunks(input, [&](Bytes chunk) { return stream.feed(chunk); }); !status)
    return status.error();
  Result<std::string> skeleton = stream.finish();
  if (!skeleton) return skeleton.error();
  format = stream.format();
  return SharedBytes(std::move(*skeleton));
}

inline Result<Model> load_pipe(std::FILE* input, const std::string& path, const LoadOptions& options) {
  std::optional<Format> format = options.format;
  const Result<SharedBytes> bytes =
      options.needs_weights ? read_whole(input, options.limits) : read_skeleton(input, options.limits, format);
  return make_model(bytes, format, path, options);
}

inline Result<Model> load_directory(const std::filesystem::path& folder, const LoadOptions& options) {
  const std::string path = (folder / "saved_model.pb").string();
  return make_model(map_file(path), Format::saved_model, path, options);
}

}  // namespace detail

/// Maps, verifies and indexes a model file or a SavedModel folder. The container is told by content, not by name.
inline Result<Model> load(const std::string& path, const LoadOptions& options = {}) {
  std::error_code ignored;  // Opening the file gives the reason.
  const std::filesystem::file_status status = std::filesystem::status(path, ignored);
  if (std::filesystem::is_directory(status)) return detail::load_directory(path, options);
  if (std::filesystem::is_regular_file(status))
    return detail::make_model(map_file(path), options.format, path, options);
  const Result<detail::OpenFile> pipe = detail::open_for_reading(path);
  return pipe ? detail::load_pipe(pipe->get(), path, options) : pipe.error();
}

/// The same for the rest of a file or pipe that is open in binary mode, such as `stdin`.
inline Result<Model> load(std::FILE* input, const LoadOptions& options = {}) {
  return detail::load_pipe(input, {}, options);
}

/// The same for a model in memory: `SharedBytes(std::move(string))` hands it over, `SharedBytes(bytes)` lends it.
inline Result<Model> load(const SharedBytes& bytes, const LoadOptions& options = {}) {
  return detail::make_model(bytes, options.format, {}, options);
}

}  // namespace tfgraph_lite
