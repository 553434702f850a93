#pragma once

#include <string>

#include "tfgraph_lite/model/model.hpp"

namespace tfgraph_lite::detail {

/// The one way in which a `Model` is made, from binary bytes. Of `origin`, only `directory`, `files`, `is_text`,
/// `warnings` and `other_reading` count; the directory is kept only for a SavedModel.
Result<Model> make_model(const SharedBytes& bytes, Format format, const std::string& path, const LoadOptions& options,
                         ModelData origin = {});

/// The `origin` of a model that a rewrite makes from `parent`, so that it inherits the directory and files.
ModelData origin_from(const Model& parent);

}  // namespace tfgraph_lite::detail

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/model/detail/make_model.ipp"
#endif
