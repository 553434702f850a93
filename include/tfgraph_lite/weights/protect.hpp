#pragma once

#include <string>

#include "tfgraph_lite/weights/checkpoint.hpp"

namespace tfgraph_lite {

/// Fails if writing `path` would replace or shadow a part of the model: its file, its variables, its assets or another
/// file of its folder, under any name or link. `save` checks this; call it before writing anything else, such as an
/// export.
Status check_output_path(const std::string& path, const Model& model);
/// The same for the files of a checkpoint.
Status check_output_path(const std::string& path, const Checkpoint& checkpoint);

namespace detail {

/// Whether `path` leads to the file that the model, or the one that it was rewritten from, was read from.
bool is_own_file(const std::string& path, const Model& model);

/// `check_output_path` for a model in this form, which may replace the model's file if that has the same form. It may
/// never replace a checkpoint's file, since a draft can hold values from any.
Status check_model_path(const std::string& path, const Model& model, Format format, bool is_text);

}  // namespace detail

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/weights/detail/protect.ipp"
#endif
