#pragma once

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/io/detail/descriptor.hpp"
#include "tfgraph_lite/io/file.hpp"

namespace tfgraph_lite {

TFGRAPH_LITE_DEFINE Result<SharedBytes> map_file(const std::string& path) {
  const detail::Descriptor file = detail::open_to_read(path);
  const Result<detail::FileStamp> stamp = detail::stamp_plain_file(file, path);
  return stamp ? detail::map_whole(file, *stamp, path) : stamp.error();
}

}  // namespace tfgraph_lite
