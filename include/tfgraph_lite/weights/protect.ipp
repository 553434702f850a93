#pragma once

#include <string>
#include <string_view>

#include "tfgraph_lite/base/hosted/definition.hpp"
#include "tfgraph_lite/io/model_parts.hpp"
#include "tfgraph_lite/schema/detect.hpp"
#include "tfgraph_lite/text/parse.hpp"
#include "tfgraph_lite/weights/checkpoint_files.hpp"
#include "tfgraph_lite/weights/protect.hpp"

namespace tfgraph_lite {

namespace detail {

inline Error refuse_output(const std::string& path, std::string_view what) {
  return with_path(make_error(Errc::bad_argument, what, "; give another path"), path);
}

inline Status spare_checkpoint(const std::string& path, const std::string& index) {
  if (index.empty()) return {};
  const bool is_v1 = !ends_with(index, kIndexSuffix);
  const std::string prefix = is_v1 ? ShardSuffix(index).prefix : index.substr(0, index.size() - kIndexSuffix.size());
  const std::string folder = folder_of(prefix), name = file_name_of(prefix);
  const auto is_part = [&](const std::string& file) {
    return file == concat(name, kIndexSuffix) || starts_with(file, name + ".data-") || file == "checkpoint" ||
           (is_v1 && ShardSuffix(file).prefix == name);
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

/// A model's file as it is on the disk. After a rewrite, the `Model` may be in another container.
struct SourceFile {
  std::string path;
  Format format = Format::graph_def;
  bool is_text = false;

  explicit SourceFile(const Model& model) {
    const Result<SharedBytes> bytes = is_plain_file(model.path()) ? map_file(model.path()) : Error(Errc::not_found);
    if (!bytes) return;
    path = model.path();
    const Guess guess = guess_format(*bytes);
    const Result<Format> as_text =
        guess.evidence == Evidence::certain ? Error(Errc::not_a_model) : detect_text_format(bytes->text());
    is_text = static_cast<bool>(as_text);
    format = model.options().format.value_or(as_text.value_or(guess.format));
    if (model.format() == Format::saved_model) format = Format::saved_model;
  }
};

inline Status spare_folder(const std::string& path, const Model& model) {
  const std::string folder = folder_of(model.path());
  const auto is_at = [&](const std::string& name) { return is_same_place(path, path_in(folder, name)); };
  if (file_name_of(model.path()) == kTextModelFile && is_at(kBinaryModelFile)) {
    return refuse_output(path, "writing here would shadow the model's saved_model.pbtxt");
  }
  if (is_at(kFingerprintFile)) return refuse_output(path, "this names the model's fingerprint.pb");
  for (const char* part : kModelParts) {
    if (is_at(part) || is_held_by(path, path_in(folder, part)))
      return refuse_output(path, concat("this names a part of the model, in its ", in_quotes(part)));
  }
  return {};
}

inline Status spare_side_files(const std::string& path, const Model& model, const SourceFile& source) {
  if (source.format == Format::graph_def) return {};
  const bool has_folder = source.format == Format::saved_model;
  const std::string prefix = has_folder ? path_in(path_in(folder_of(source.path), "variables"), "variables")
                                        : source.path.substr(0, source.path.size() - extension_of(source.path).size());
  const std::string index = index_for_prefix(prefix);
  const bool has_index = ends_with(index, kIndexSuffix) || (index != source.path && is_table_file(index));
  if (Status status = spare_checkpoint(path, has_index ? index : concat(prefix, kIndexSuffix)); !status) return status;
  return has_folder ? spare_folder(path, model) : Status();
}

TFGRAPH_LITE_DEFINE Status check_model_path(const std::string& path, const Model& model, Format format, bool is_text) {
  const SourceFile source(model);
  if (is_same_place(path, source.path)) {
    const bool is_same_form = format == source.format && is_text == source.is_text;
    if (!is_same_form) return refuse_output(path, "this names the model itself, which is in another format");
    if (file_to_replace(path).empty())
      return refuse_output(path, "this names the model itself, which would be appended to");
  }
  if (Status status = spare_side_files(path, model, source); !status) return status;
  return is_checkpoint_file(path) ? refuse_output(path, "this names a file of a checkpoint") : Status();
}

}  // namespace detail

TFGRAPH_LITE_DEFINE Status check_output_path(const std::string& path, const Model& model) {
  const detail::SourceFile source(model);
  if (detail::is_same_place(path, source.path)) return detail::refuse_output(path, "this names the model itself");
  return detail::spare_side_files(path, model, source);
}

TFGRAPH_LITE_DEFINE Status check_output_path(const std::string& path, const Checkpoint& checkpoint) {
  return detail::spare_checkpoint(path, checkpoint.path());
}

}  // namespace tfgraph_lite
