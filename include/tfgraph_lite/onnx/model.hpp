#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "tfgraph_lite/base/hosted/sink.hpp"

namespace tfgraph_lite {
namespace detail::lowering {
struct OnnxFile;
}  // namespace detail::lowering

/// An ONNX model on its way to being written. Its weights are read and permuted only then. Copies are cheap.
class OnnxModel {
 public:
  explicit OnnxModel(std::shared_ptr<const detail::lowering::OnnxFile> file) : file_(std::move(file)) {}

  /// Its bytes, weights included.
  std::uint64_t size() const;
  /// Whether it is past `max_file_bytes`, so that only `save` can write it.
  bool has_external_data() const;
  Status write(Sink& sink) const;
  Result<std::string> to_bytes() const;

 private:
  friend Status save(const OnnxModel& model, const std::string& path);

  std::shared_ptr<const detail::lowering::OnnxFile> file_;
};

/// Writes the file whole or not at all, with any external data in `PATH.data`. It replaces no part of the source model.
Status save(const OnnxModel& model, const std::string& path);

/// Fails if `path` is a folder, or ends as a file of another format does, such as `.pb`. `save` checks this too.
Status check_onnx_name(const std::string& path);

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/onnx/detail/model.ipp"
#endif
