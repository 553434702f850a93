#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/hosted/option_names.hpp"
#include "tfgraph_lite/infer/infer.hpp"
#include "tfgraph_lite/io/assets.hpp"
#include "tfgraph_lite/io/detail/model_files.hpp"
#include "tfgraph_lite/model/walk.hpp"
#include "tfgraph_lite/rewrite/attr_value.hpp"
#include "tfgraph_lite/rewrite/detail/draft_data.hpp"
#include "tfgraph_lite/rewrite/saved_model.hpp"

namespace tfgraph_lite {
namespace detail::packing {

/// Adds a `TensorInfo` for each key to one side of a signature.
inline Status add_tensors(const Inference& types, const std::map<std::string, std::string>& tensors, std::uint32_t side,
                          Patchwork& signature) {
  for (const auto& [key, name] : tensors) {
    const Edge tensor = types.graph().find_tensor(name);
    if (!tensor.node || !contains(name, ":")) {
      return make_error(Errc::bad_argument, in_quotes(name), " is no tensor, so a SavedModel's signature cannot hold ",
                        "it; write a GraphDef instead");
    }
    const TensorType& type = types.type_of(tensor);
    Encoder info;
    info.sized(pb::TensorInfo::name, name)
        .integer(pb::TensorInfo::dtype, static_cast<std::int64_t>(base_dtype(type.dtype)))
        .sized(pb::TensorInfo::tensor_shape, encode_shape(type.shape));
    signature.entry(side, key, info.bytes());
  }
  return {};
}

/// A loader feeds the init op only the assets, and the outputs only the signature's inputs.
inline Status check_feeds(const Frozen& frozen) {
  const Model& model = frozen.draft.skeleton();
  const Program program(model);
  Walk served(program), loaded(program);
  for (const auto& [key, name] : frozen.outputs) served.add(model.graph().find_tensor(name));
  for (const CarriedState& state : frozen.state) served.add(model.graph().find_tensor(state.output));
  for (const std::string& name : frozen.initializers) loaded.add(model.graph().find_tensor(name));
  for (const auto& [name, path] : frozen.assets) {
    const Node node = model.graph().find_tensor(name).node;
    if (node.op() != "Placeholder" || !served.has(node.id())) continue;
    return make_error(Errc::unsupported, "the outputs read the asset ", in_quotes(path), ", but a loader gives its ",
                      "path only to the init op; make ", in_quotes(name), " an input with ", option_names().inputs);
  }
  for (const auto& [key, name] : frozen.inputs) {
    const Node node = model.graph().find_tensor(name).node;
    if (node.op() != "Placeholder" || !loaded.has(node.id())) continue;
    return make_error(Errc::unsupported, "the initializers need the input ", in_quotes(key),
                      ", which no loader feeds; give it a value with ", option_names().values);
  }
  return {};
}

inline Result<Patchwork> signature_of(const Frozen& frozen) {
  const Model& model = frozen.draft.skeleton();
  std::map<std::string, std::string> inputs = frozen.inputs, outputs = frozen.outputs;
  for (const CarriedState& state : frozen.state) {
    if (!inputs.emplace(parse_input(state.input).node, state.input).second ||
        !outputs.emplace(parse_input(state.output).node, state.output).second)
      return make_error(Errc::bad_argument, "the signature has a key that the state ", in_quotes(state.name), " needs");
  }
  if (Status status = check_feeds(frozen); !status) return status.error();
  const Result<Inference> types = infer(model);
  if (!types) return types.error();
  Patchwork signature;
  Status status = add_tensors(*types, inputs, pb::SignatureDef::inputs, signature);
  if (status) status = add_tensors(*types, outputs, pb::SignatureDef::outputs, signature);
  if (!status) return status.error();
  return signature.sized(pb::SignatureDef::method_name, "tensorflow/serving/predict");
}

/// Adds the graph, with a node that runs all initializers.
inline void add_graph(const Frozen& frozen, Patchwork& meta) {
  const Model& model = frozen.draft.skeleton();
  Patchwork graph;
  DraftData::of(frozen.draft).copy(model.view().bytes(), graph);
  if (!frozen.initializers.empty()) {
    std::string name = "init_op";
    while (model.graph().find(name)) name += '_';
    Encoder node, list;
    node.sized(pb::NodeDef::name, name).sized(pb::NodeDef::op, "NoOp");
    for (const std::string& initializer : frozen.initializers) node.sized(pb::NodeDef::input, '^' + initializer);
    graph.sized(pb::GraphDef::node, node.bytes());
    list.message(pb::CollectionDef::node_list, Encoder().sized(pb::CollectionDefNodeList::value, name));
    meta.entry(pb::MetaGraphDef::collection_def, "saved_model_main_op", list.bytes());
  }
  meta.sized(pb::MetaGraphDef::graph_def, graph);
}

/// Adds the assets, and gives an origin that has only their files, so that `save` copies no others.
inline Result<ModelData> add_assets(const Frozen& frozen, Patchwork& meta) {
  constexpr std::string_view kFolder = "assets/";
  const Model& model = frozen.draft.skeleton();
  KeyTable needed;
  for (const auto& [tensor, path] : frozen.assets) {
    const std::string_view filename = tail(path, model.path().find_last_of("/\\") + 1 + kFolder.size());
    const Result<std::vector<AssetFile>> files = open_asset(model, filename);
    if (!files) return files.error();
    for (const AssetFile& file : *files) needed.add(concat(kFolder, file.name));
    Encoder asset;
    asset.message(pb::AssetFileDef::tensor_info, Encoder().sized(pb::TensorInfo::name, tensor));
    meta.sized(pb::MetaGraphDef::asset_file_def, asset.sized(pb::AssetFileDef::filename, filename).bytes());
  }
  ModelData origin = origin_from(model);
  if (origin.files == nullptr || origin.files->format != Format::saved_model) return origin;
  ModelFiles kept = *origin.files;
  kept.entries.clear();
  kept.listing = {};
  kept.dropped = {"its variables and other signatures"};
  for (const FolderEntry& entry : origin.files->entries) {
    const bool is_subfolder = entry.file && *entry.file == nullptr && starts_with(entry.name + '/', kFolder);
    if (needed.contains(entry.name) || (is_subfolder && !frozen.assets.empty())) kept.entries.push_back(entry);
  }
  origin.directory = kept.real_folder;
  origin.files = share_new<ModelFiles>(std::move(kept));
  return origin;
}

}  // namespace detail::packing

TFGRAPH_LITE_DEFINE Result<Draft> to_saved_model(const Frozen& frozen) {
  const Model& model = frozen.draft.skeleton();
  if (model.format() != Format::graph_def) return detail::make_error(Errc::bad_argument, "this is no frozen graph");
  const Result<detail::Patchwork> signature = detail::packing::signature_of(frozen);
  if (!signature) return with_path(signature.error(), model.path());
  namespace pb = detail::pb;
  detail::Patchwork meta;
  meta.sized(pb::MetaGraphDef::meta_info_def, detail::Patchwork().sized(pb::MetaGraphDefMetaInfoDef::tags, "serve"));
  detail::packing::add_graph(frozen, meta);
  meta.entry(pb::MetaGraphDef::signature_def, frozen.signature, *signature);
  Result<detail::ModelData> origin = detail::packing::add_assets(frozen, meta);
  if (!origin) return origin.error();
  detail::Patchwork whole(detail::Encoder().varint(pb::SavedModel::saved_model_schema_version, 1).bytes());
  whole.sized(pb::SavedModel::meta_graphs, meta);
  LoadOptions options = model.options();
  options.untagged = false;
  return detail::DraftData::of(frozen.draft)
      .successor(std::move(whole), Format::saved_model, std::move(options), *std::move(origin));
}

}  // namespace tfgraph_lite
