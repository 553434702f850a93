#pragma once

#include <cerrno>
#include <cstdio>
#include <string>
#include <utility>

#include "tfgraph_lite/base/hosted/definition.hpp"
#include "tfgraph_lite/io/model_folder.hpp"
#include "tfgraph_lite/io/paths.hpp"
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

inline bool names_text(const std::string& path) { return ends_with(path, ".pbtxt") || ends_with(path, ".txt"); }

inline Result<Warnings> write_file(const Draft& draft, const std::string& path, bool as_text,
                                   const HeldInterrupts& interrupts) {
  Result<AtomicFile> file = AtomicFile::create(path);
  if (!file) return file.error();
  InterruptibleSink sink(*file, interrupts);
  Result<Warnings> warnings = Warnings();
  if (as_text) {
    warnings = write_text(draft, sink);
  } else if (const Status written = draft.write(sink); !written) {
    return written.error();
  }
  const Status committed = warnings ? file->commit() : warnings.error();
  return committed ? warnings : committed.error();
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

inline Result<Warnings> save_file(const Draft& draft, const std::string& path) {
  const Model& model = draft.skeleton();
  if (Status status = check_model_path(path, model, model.format(), names_text(path)); !status) return status.error();
  const HeldInterrupts interrupts(!file_to_replace(path).empty());  // A pipe may block for ever.
  Result<Warnings> warnings = write_file(draft, path, names_text(path), interrupts);
  if (!warnings || model.format() != Format::saved_model) return warnings;
  const std::string own_name = is_same_place(path, model.path()) ? model.path() : path;
  for (const std::string& name : {own_name, real_path(path)}) {
    if (Status status = drop_fingerprint(name); !status) return status.error();
  }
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
                    "unknown; read it from its folder, or name a file");
}

inline Result<Warnings> save_folder(const Draft& draft, const std::string& path) {
  if (Status status = check_fills_folder(draft.skeleton()); !status) return with_path(status.error(), path);
  const Model& model = draft.skeleton();
  if (is_same_place(path, model.directory())) {
    return save_file(draft,
                     path_in(path, file_name_of(model.path()) == kTextModelFile ? kTextModelFile : kBinaryModelFile));
  }
  if (Status status = check_output_path(path, model); !status) return status.error();
  const HeldInterrupts interrupts(true);
  ModelFolder folder(path, model.directory(), interrupts);
  const Result<std::string> file = folder.prepare();
  const Result<Warnings> saved = file ? write_file(draft, *file, false, interrupts) : file.error();
  const Status committed = saved ? folder.commit() : saved.error();
  return committed ? saved : folder.in_own_name(committed.error());
}

}  // namespace detail

TFGRAPH_LITE_DEFINE bool saves_as_folder(const Draft& draft, const std::string& path) {
  return detail::names_folder(path, draft.skeleton().format() == Format::saved_model);
}

TFGRAPH_LITE_DEFINE Result<Warnings> save(const Draft& draft, const std::string& path) {
  if (Status status = draft.check_writable(); !status) return with_path(status.error(), path);
  return saves_as_folder(draft, path) ? detail::save_folder(draft, path) : detail::save_file(draft, path);
}

}  // namespace tfgraph_lite
