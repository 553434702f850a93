#pragma once

#include <string>
#include <utility>

#include "tfgraph_lite/base/hosted/definition.hpp"
#include "tfgraph_lite/io/model_folder.hpp"
#include "tfgraph_lite/rewrite/save.hpp"

namespace tfgraph_lite {

namespace detail {

inline Result<Warnings> write_text(const Draft& draft, Sink& sink) {
  const Model& outline = draft.outline();
  if (draft.is_whole()) return print_text(outline.view(), sink);
  const Result<std::string> bytes = draft.to_bytes();
  const Result<ModelView> whole = bytes ? ModelView::open(*bytes, outline.format(), outline.limits()) : bytes.error();
  return whole ? print_text(*whole, sink) : whole.error();
}

inline Result<Warnings> save_file(const Draft& draft, const std::string& path) {
  Result<AtomicFile> file = AtomicFile::create(path);
  if (!file) return file.error();
  Result<Warnings> warnings = Warnings();
  if (ends_with(path, ".pbtxt") || ends_with(path, ".txt")) {
    warnings = write_text(draft, *file);
  } else if (const Status written = draft.write(*file); !written) {
    return written.error();
  }
  const Status committed = warnings ? file->commit() : warnings.error();
  return committed ? warnings : committed.error();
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
  if (Status status = check_fills_folder(draft.outline()); !status) return with_path(status.error(), path);
  ModelFolder folder(path, draft.outline().directory());
  const Result<std::string> file = folder.prepare();
  const Result<Warnings> saved = file ? save_file(draft, *file) : file.error();
  const Status committed = saved ? folder.commit() : saved.error();
  return committed ? saved : folder.in_own_name(committed.error());
}

}  // namespace detail

TFGRAPH_LITE_DEFINE bool saves_as_folder(const Draft& draft, const std::string& path) {
  return detail::names_folder(path, draft.outline().format() == Format::saved_model);
}

TFGRAPH_LITE_DEFINE Result<Warnings> save(const Draft& draft, const std::string& path) {
  if (Status status = draft.check_writable(); !status) return with_path(status.error(), path);
  return saves_as_folder(draft, path) ? detail::save_folder(draft, path) : detail::save_file(draft, path);
}

}  // namespace tfgraph_lite
