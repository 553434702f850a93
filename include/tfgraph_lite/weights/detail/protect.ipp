#pragma once

#include <string_view>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/io/detail/descriptor.hpp"
#include "tfgraph_lite/io/detail/model_files.hpp"
#include "tfgraph_lite/weights/detail/checkpoint_files.hpp"
#include "tfgraph_lite/weights/protect.hpp"

namespace tfgraph_lite {

namespace detail {

inline Error refuse_output(const std::string& path, std::string_view what) {
  return file_error(path, Errc::bad_argument, what, "; give another path");
}

inline Status spare_checkpoint(const std::string& path, const ModelFiles& files, bool is_v1) {
  const std::string prefix = path_in(files.real_folder, files.checkpoint_prefix);
  const std::string folder = folder_of(prefix), name = file_name_of(prefix);
  const auto is_part = [&](const std::string& file) {
    return file == "checkpoint" || (names_checkpoint_file(file, name) && (is_v1 || ShardSuffix(file).prefix != name));
  };
  const std::string real = real_path(path);
  bool is_hit = is_part(file_name_of(real)) && is_same_place(folder_of(real), path_in(folder, "."));
  for (const std::string& file : files_named(folder, {}, {})) {
    is_hit = is_hit || (is_part(file) && is_same_place(path, path_in(folder, file)));
  }
  return is_hit ? refuse_output(path, "writing here would replace or shadow a file that the weights come from")
                : Status();
}

inline bool is_checkpoint_file(const std::string& path) {
  const std::string real = real_path(path), extension = extension_of(real);
  if (!is_plain_file(real)) return false;
  if (!starts_with(extension, ".data-")) return is_table_file(real);
  return is_table_file(concat(head(real, real.size() - extension.size()), kIndexSuffix));
}

inline Status spare_folder(const std::string& path, const ModelFiles& files) {
  const std::string& folder = files.real_folder;
  const auto is_at = [&](const std::string& name) { return is_same_place(path, path_in(folder, name)); };
  if (files.own_name == kTextModelFile && is_at(kBinaryModelFile)) {
    return refuse_output(path, "writing here would shadow the model's saved_model.pbtxt");
  }
  if (is_at(kFingerprintFile)) return refuse_output(path, "this names the model's fingerprint.pb");
  for (const char* part : kModelParts) {
    if (is_at(part) || is_held_by(path, path_in(folder, part)))
      return refuse_output(path, concat("this names a part of the model, in its ", in_quotes(part)));
  }
  return {};
}

inline Status spare_side_files(const std::string& path, const ModelFiles& files) {
  if (files.format == Format::graph_def || files.real_folder.empty()) return {};
  const std::string index = index_among(files);
  if (Status status = spare_checkpoint(path, files, !index.empty() && !ends_with(index, kIndexSuffix)); !status) {
    return status;
  }
  return files.format == Format::saved_model ? spare_folder(path, files) : Status();
}

TFGRAPH_LITE_DEFINE bool is_own_file(const std::string& path, const Model& model) {
  const ModelFiles* const files = ModelData::of(model).files.get();
  if (files == nullptr) return false;
  if (!files->real_folder.empty()) return is_plain_file(path) && is_same_place(path, files->own_path());
  return is_plain_file(path) && files->own_stamp.matches(stamp_at(path));
}

TFGRAPH_LITE_DEFINE Status check_model_path(const std::string& path, const Model& model, Format format, bool is_text) {
  const ModelFiles* const files = ModelData::of(model).files.get();
  if (files != nullptr && is_own_file(path, model)) {
    const bool is_same_form = format == files->format && is_text == files->is_text;
    if (!is_same_form) return refuse_output(path, "this names the model itself, which is in another format");
    if (file_to_replace(path).empty())
      return refuse_output(path, "this names the model itself, which would be appended to");
  }
  if (Status status = files != nullptr ? spare_side_files(path, *files) : Status(); !status) return status;
  return is_checkpoint_file(path) ? refuse_output(path, "this names a file of a checkpoint") : Status();
}

}  // namespace detail

TFGRAPH_LITE_DEFINE Status check_output_path(const std::string& path, const Model& model) {
  if (detail::is_own_file(path, model)) return detail::refuse_output(path, "this names the model itself");
  const detail::ModelFiles* const files = detail::ModelData::of(model).files.get();
  return files != nullptr ? detail::spare_side_files(path, *files) : Status();
}

TFGRAPH_LITE_DEFINE Status check_output_path(const std::string& path, const Checkpoint& checkpoint) {
  const detail::ModelFiles* const files = detail::files_of(checkpoint);
  if (files == nullptr) return {};
  return detail::spare_checkpoint(path, *files, !detail::ends_with(checkpoint.path(), detail::kIndexSuffix));
}

}  // namespace tfgraph_lite
