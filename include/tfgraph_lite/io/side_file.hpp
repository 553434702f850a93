#pragma once

#include <string_view>

#include "tfgraph_lite/io/file.hpp"
#include "tfgraph_lite/model/model.hpp"

namespace tfgraph_lite::detail {

/// Maps a file in a SavedModel's folder. Empty if there is none. `name` must not come from the model.
Result<SharedBytes> map_side_file(const Model& model, std::string_view name);

}  // namespace tfgraph_lite::detail

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/io/side_file.ipp"
#endif
