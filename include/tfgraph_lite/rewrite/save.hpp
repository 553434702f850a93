#pragma once

#include <string>

#include "tfgraph_lite/io/atomic_file.hpp"
#include "tfgraph_lite/rewrite/draft.hpp"
#include "tfgraph_lite/text/print.hpp"

namespace tfgraph_lite {

/// Writes a file, as text if `path` ends in `.pbtxt` or `.txt`; or a SavedModel folder, with the other files of the one
/// that was read. It appears whole or not at all, and may replace the input in its own format if nothing is lost, but
/// no other part of it: see `check_output_path`. It is a folder if it is one or ends in a slash, and for a SavedModel
/// unless it ends in `.pb`, `.pbtxt`, `.txt` or `.meta`.
Result<Warnings> save(const Draft& draft, const std::string& path);

/// Fails if `path` ends as a file of another format does, such as `.onnx`. `save` checks this too.
Status check_model_name(const std::string& path);

/// Whether `save` would write a folder.
bool saves_as_folder(const Draft& draft, const std::string& path);

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/rewrite/detail/save.ipp"
#endif
