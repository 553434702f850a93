#pragma once

#include <string>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/base/hosted/shared_bytes.hpp"
#include "tfgraph_lite/base/result.hpp"

namespace tfgraph_lite {

/// Maps a regular file, read-only. Pages are read when they are touched, so the file must not shrink meanwhile.
Result<SharedBytes> map_file(const std::string& path);

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/io/detail/file.ipp"
#endif
