#pragma once

#include <cerrno>
#include <cstdio>
#include <memory>
#include <string_view>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/hosted/option_names.hpp"
#include "tfgraph_lite/io/detail/model_folder.hpp"
#include "tfgraph_lite/io/detail/paths.hpp"
#include "tfgraph_lite/rewrite/save.hpp"
#include "tfgraph_lite/weights/protect.hpp"

namespace tfgraph_lite {

namespace detail {

inline Result<Warnings> write_text(const Draft& draft, Sink& sink) {
  const Model& skeleton = draft.skeleton();
  if (draft.is_whole()) return print_text(skeleton.view(), sink);
  const Result<std::string> bytes = draft.to_bytes();
  const Result<ModelView> whole = bytes ? ModelView::open(*bytes, skeleton.format(), skeleton.limits()) : bytes.error();
  return whole ? print_text(*whole, sink) : whole.error();
}

/// In either case of letters.
inline bool has_extension(const std::string& path, std::string_view extensions) {
  return is_among(lowercase(extension_of(path)), extensions);
}

inline bool names_text(const std::string& path) { return has_extension(path, ".pbtxt .txt"); }
inline bool names_model_file(const std::string& path) { return names_text(path) || has_extension(path, ".pb .meta"); }

inline std::shared_ptr<const ModelFiles> files_or_none(const Model& model) {
  return ModelData::of(model).files != nullptr ? ModelData::of(model).files : std::make_shared<const ModelFiles>();
}

inline Error refuse_loss(const std::string& path, const std::string& what) {
  return file_error(path, Errc::bad_argument, "rewriting the model in place would lose data (", what,
                    "); give another path");
}

inline Result<Warnings> write_file(const Draft& draft, const std::string& path, bool as_text,
                                   const HeldInterrupts& interrupts) {
  Result<Warnings> warnings = Warnings();
  const auto write = [&](Sink& sink) -> Status {
    if (!as_text) return draft.write(sink);
    warnings = write_text(draft, sink);
    const bool loses_data = warnings && !warnings->empty() && is_own_file(path, draft.skeleton());
    return loses_data ? refuse_loss(path, warnings->front()) : warnings.error();
  };
  const Status written = write_atomically(path, write, interrupts);
  return written ? warnings : written.error();
}

/// Removes the fingerprint of the folder whose model has just been written to `path`.
inline Status drop_fingerprint(const std::string& path) {
  const std::string folder = folder_of(path), name = file_name_of(path);
  const bool is_loaded =
      name == kBinaryModelFile || (name == kTextModelFile && !is_plain_file(path_in(folder, kBinaryModelFile)));
  const std::string fingerprint = path_in(folder, kFingerprintFile);
  if (!is_loaded || std::remove(fingerprint.c_str()) == 0 || errno == ENOENT) return {};
  return last_os_error("remove it, though the model has changed", fingerprint);
}

/// The model's file may be replaced only if all of it was read, and its checkpoint is still the one beside it.
inline Status check_in_place(const std::string& path, const ModelFiles& files) {
  if (!files.dropped.empty()) return refuse_loss(path, files.dropped.front());
  for (const FolderEntry& entry : files.starting_with(files.checkpoint_prefix)) {
    const bool is_file = entry.file && *entry.file != nullptr;
    if (!is_file || entry.stamp.matches(stamp_at(path_in(files.real_folder, entry.name)))) continue;
    return file_error(path, Errc::io, "its checkpoint has changed since the model was loaded; load it again, or ",
                      "give another path");
  }
  return {};
}

/// Whether a SavedModel in a file at `path` would be without the variables or assets that it has now.
inline bool leaves_parts_behind(const Model& model, const ModelFiles& files, const std::string& path) {
  const MetaGraphView& meta = model.meta_graph();
  const auto is_left = [&](const std::string& part) {
    const bool is_there = names_graph_file(file_name_of(path)) && is_folder(path_in(folder_of(path), part));
    return !is_there && !files.starting_with(part + '/').empty();
  };
  return model.format() == Format::saved_model && !file_to_replace(path).empty() &&
         ((!meta.saver().restore_op.empty() && is_left("variables")) || (!meta.assets().empty() && is_left("assets")));
}

inline Result<Warnings> save_file(const Draft& draft, const std::string& path) {
  const Model& model = draft.skeleton();
  const std::shared_ptr<const ModelFiles> files = files_or_none(model);
  if (Status status = check_model_path(path, model, model.format(), names_text(path)); !status) return status.error();
  const bool is_in_place = is_own_file(path, model);
  if (Status status = is_in_place ? check_in_place(path, *files) : Status(); !status) return status.error();
  const bool is_partial = !is_in_place && leaves_parts_behind(model, *files, path);
  if (is_partial && !names_model_file(path)) {
    return file_error(path, Errc::bad_argument, "a file has this name, and the SavedModel needs a folder; remove ",
                      "it, or for the graph without its variables give a name that ends in .pb");
  }
  const HeldInterrupts interrupts(!file_to_replace(path).empty());  // A pipe may block for ever.
  Result<Warnings> warnings = write_file(draft, path, names_text(path), interrupts);
  if (!warnings || model.format() != Format::saved_model) return warnings;
  for (const std::string& name : {is_in_place ? files->own_path() : path, real_path(path)}) {
    if (Status status = drop_fingerprint(name); !status) return status.error();
  }
  if (is_partial) warnings->emplace_back("a file holds only the graph; name a folder to keep its variables and assets");
  return warnings;
}

inline Status check_fills_folder(const Model& model) {
  if (model.format() != Format::saved_model) {
    return make_error(Errc::bad_argument, "a folder holds a SavedModel, and this is a ",
                      model.format() == Format::graph_def ? "GraphDef" : "MetaGraphDef", "; name a file");
  }
  const MetaGraphView& meta = model.meta_graph();
  if (!model.directory().empty() || (meta.saver().restore_op.empty() && meta.assets().empty())) return {};
  return make_error(Errc::bad_argument, "the model was not read from a folder, so its variables and assets are ",
                    "unknown; read it from its folder, or name a file that ends in .pb");
}

/// A graph that has come apart from its variables or assets must not take away those of the folder that it replaces.
inline Status check_brings_parts(const Model& model, const ModelFiles& files, const std::string& path) {
  const MetaGraphView& meta = model.meta_graph();
  const Span<const FolderEntry> checkpoint = files.starting_with(kVariablesPrefix);
  const auto is_index = [](const FolderEntry& entry) { return ends_with(entry.name, kIndexSuffix); };
  const auto is_there = [&](const char* part) { return !files_named(path_in(path, part), {}, {}).empty(); };
  const bool loses_variables =
      !meta.saver().restore_op.empty() && all_of(checkpoint, is_index) && is_there("variables");
  const bool loses_assets = !meta.assets().empty() && files.starting_with("assets/").empty() && is_there("assets");
  if (!loses_variables && !loses_assets) return {};
  return file_error(
      path, Errc::bad_argument, "the model was read without its ", loses_variables ? "variables" : "assets",
      ", and those in this folder would be lost; to replace only the graph, name the ", "folder's saved_model.pb");
}

inline Result<Warnings> save_folder(const Draft& draft, const std::string& path) {
  if (Status status = check_fills_folder(draft.skeleton()); !status) return with_path(status.error(), path);
  const Model& model = draft.skeleton();
  const ModelFiles none;
  const ModelFiles& files = model.directory().empty() ? none : *ModelData::of(model).files;
  if (is_folder(path) && is_same_place(path, files.real_folder)) {
    return save_file(draft, path_in(path, files.own_name == kTextModelFile ? kTextModelFile : kBinaryModelFile));
  }
  if (Status status = check_output_path(path, model); !status) return status.error();
  const HeldInterrupts interrupts(true);
  ModelFolder folder(path, files, interrupts);
  const Result<std::string> file = folder.prepare();
  if (Status status = file ? check_brings_parts(model, files, path) : Status(); !status) return status.error();
  const Result<Warnings> saved = file ? write_file(draft, *file, false, interrupts) : file.error();
  const Status committed = saved ? folder.commit() : saved.error();
  return committed ? saved : folder.in_own_name(committed.error());
}

}  // namespace detail

TFGRAPH_LITE_DEFINE bool saves_as_folder(const Draft& draft, const std::string& path) {
  if (path.empty()) return false;
  if (detail::is_folder(path) || detail::file_name_of(path).empty()) return true;
  const bool is_new = !detail::is_plain_file(path) && !detail::file_to_replace(path).empty();
  return is_new && draft.skeleton().format() == Format::saved_model && !detail::names_model_file(path);
}

TFGRAPH_LITE_DEFINE Status check_model_name(const std::string& path) {
  const bool is_foreign = detail::has_extension(
      path, ".onnx .tflite .h5 .hdf5 .keras .json .safetensors .npy .npz .pt .pth .mlmodel .zip .tar .gz .tgz");
  if (!is_foreign || detail::is_folder(path)) return {};
  return detail::file_error(
      path, Errc::bad_argument, "cannot write a ", detail::extension_of(path), " file; the ",
      "result is a TensorFlow model, binary (.pb) or text (.pbtxt)",
      detail::has_extension(path, ".onnx") ? detail::concat("; for ONNX, use ", option_names().export_onnx) : "");
}

TFGRAPH_LITE_DEFINE Result<Warnings> save(const Draft& draft, const std::string& path) {
  if (Status status = check_model_name(path); !status) return status.error();
  if (Status status = draft.check_writable(); !status) return with_path(status.error(), path);
  return saves_as_folder(draft, path) ? detail::save_folder(draft, path) : detail::save_file(draft, path);
}

}  // namespace tfgraph_lite
