#pragma once

#include <cstdio>
#include <string>

#include "tfgraph_lite/io/assets.hpp"
#include "tfgraph_lite/io/file.hpp"
#include "tfgraph_lite/model/model.hpp"
#include "tfgraph_lite/stream/hosted/skeleton.hpp"
#include "tfgraph_lite/text/parse.hpp"

namespace tfgraph_lite {

/// Maps, verifies and indexes a model file or a SavedModel folder, binary or text. Content tells which, but for
/// `saved_model.pb` and `saved_model.pbtxt`. The error for a file of another kind says what it is. Its checkpoint and
/// assets are opened too, so the model keeps them whatever becomes of their paths; a fault in one is an error only for
/// a call that needs it.
Result<Model> load(const std::string& path, const LoadOptions& options = {});

/// The same, but the file is read into memory and not mapped, so that it may change or shrink afterwards.
Result<Model> load_copy(const std::string& path, const LoadOptions& options = {});

/// The same for the rest of a file or pipe that is open in binary mode, such as `stdin`.
Result<Model> load(std::FILE* input, const LoadOptions& options = {});

/// The same for a model in memory: `SharedBytes(std::move(string))` hands it over, `SharedBytes(bytes)` lends it.
Result<Model> load(const SharedBytes& bytes, const LoadOptions& options = {});

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/io/detail/load.ipp"
#endif
