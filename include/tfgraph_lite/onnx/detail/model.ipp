#pragma once

#include <cstdint>
#include <string>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/io/atomic_file.hpp"
#include "tfgraph_lite/io/detail/interrupts.hpp"
#include "tfgraph_lite/io/detail/paths.hpp"
#include "tfgraph_lite/onnx/detail/write/file.hpp"
#include "tfgraph_lite/onnx/model.hpp"
#include "tfgraph_lite/rewrite/save.hpp"
#include "tfgraph_lite/weights/protect.hpp"

namespace tfgraph_lite {
namespace detail::lowering {

inline Status check_target(const OnnxFile& file, const std::string& path) {
  if (Status status = check_output_path(path, file.source); !status) return status;
  return file.checkpoint ? check_output_path(path, *file.checkpoint) : Status();
}

/// Both are on the disk before either is replaced, since an old model would read new data as its own.
inline Status save_with_data(const OnnxFile& file, const std::string& path) {
  const std::string target = file_to_replace(path), data_path = target + ".data";
  if (target.empty())
    return file_error(path, Errc::bad_argument, "the model needs a second file for its weights; name a file");
  if (Status status = check_target(file, data_path); !status) return status;
  if (is_same_place(data_path, target))
    return file_error(data_path, Errc::bad_argument, "this is a link to the ONNX model; remove it");
  Fields data;
  const Fields model = file.encode(&data, file_name_of(data_path));
  if (model.size() > INT32_MAX)
    return file_error(path, Errc::too_large, "even without its weights, the model is past protobuf's limit of 2 GiB");
  const HeldInterrupts interrupts(true);
  Result<AtomicFile> out = AtomicFile::create(path);
  Status status = out ? model.write(*out) : out.error();
  if (status) status = out->flush();
  if (status)
    status = write_atomically(
        data_path, [&](Sink& sink) { return data.write(sink); }, interrupts);
  return status ? out->commit() : status;
}

}  // namespace detail::lowering

TFGRAPH_LITE_DEFINE std::uint64_t OnnxModel::size() const { return file_->size; }

TFGRAPH_LITE_DEFINE bool OnnxModel::has_external_data() const { return file_->has_external_data; }

TFGRAPH_LITE_DEFINE Status OnnxModel::write(Sink& sink) const {
  if (!has_external_data()) return file_->encode().write(sink);
  return detail::make_error(Errc::too_large, "the model needs a second file for its weights; save it to a path");
}

TFGRAPH_LITE_DEFINE Result<std::string> OnnxModel::to_bytes() const {
  StringSink sink;
  const Status status = write(sink);
  return status ? Result<std::string>(sink.take()) : status.error();
}

TFGRAPH_LITE_DEFINE Status save(const OnnxModel& model, const std::string& path) {
  const detail::lowering::OnnxFile& file = *model.file_;
  if (Status status = check_onnx_name(path); !status) return status;
  if (Status status = detail::lowering::check_target(file, path); !status) return status;
  if (file.has_external_data) return detail::lowering::save_with_data(file, path);
  return write_atomically(path, [&](Sink& sink) { return model.write(sink); });
}

TFGRAPH_LITE_DEFINE Status check_onnx_name(const std::string& path) {
  if (detail::is_folder(path) || (!path.empty() && detail::file_name_of(path).empty()))
    return detail::file_error(path, Errc::bad_argument,
                              "an ONNX model is a file, not a folder; name one, such as model.onnx");
  const std::string extension = detail::lowercase(detail::extension_of(path));
  if (extension == ".onnx" || (check_model_name(path) && !detail::is_among(extension, ".pb .pbtxt .txt .meta")))
    return {};
  return detail::file_error(path, Errc::bad_argument, "cannot write a ", extension,
                            " file; the result is an ONNX model (.onnx)");
}

}  // namespace tfgraph_lite
