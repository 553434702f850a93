#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <utility>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/limit_text.hpp"
#include "tfgraph_lite/io/detail/diagnose.hpp"
#include "tfgraph_lite/io/detail/folder_reader.hpp"
#include "tfgraph_lite/io/detail/native_path.hpp"
#include "tfgraph_lite/io/detail/paths.hpp"
#include "tfgraph_lite/io/detail/spool.hpp"
#include "tfgraph_lite/io/detail/stdio.hpp"
#include "tfgraph_lite/io/load.hpp"
#include "tfgraph_lite/model/detail/make_model.hpp"

namespace tfgraph_lite {

namespace detail {

inline Result<Model> load_text(Bytes text, Format format, const std::string& path, const LoadOptions& options,
                               ModelData origin) {
  origin.is_text = true;
  Result<std::string> bytes =
      parse_text_noting(text.text(), format, &origin.warnings, options.limits, origin.other_reading);
  if (!bytes) return bytes.error();
  for (const Format other : {Format::graph_def, Format::meta_graph, Format::saved_model}) {
    if (verify(text, other)) origin.other_reading = "the text is also a valid binary message";
  }
  if (!options.format && guess_format(*bytes).evidence == Evidence::none) {
    return make_error(Errc::not_a_model, "not a TensorFlow graph, or a truncated one: the text has no node");
  }
  return make_model(SharedBytes(std::move(*bytes)), format, path, options, std::move(origin));
}

/// Whether TensorFlow would load this file as a SavedModel, whatever else its bytes could be read as.
inline bool is_saved_model_file(Bytes bytes, const std::string& path) {
  return file_name_of(path) == "saved_model.pb" && best_evidence(bytes, weigh_saved_model_field) != Evidence::none;
}

/// Tells what the bytes are, and loads them.
inline Result<Model> load_bytes(const SharedBytes& bytes, const std::string& path, const LoadOptions& options,
                                const ModelData& origin = {}) {
  const Guess guess = guess_format(bytes);
  // A SavedModel's file name picks its parser, as in TensorFlow.
  const bool is_binary = is_saved_model_file(bytes, path), is_text = file_name_of(path) == kTextModelFile;
  if (is_text && guess.evidence == Evidence::certain) {
    const Result<Format> format = detect_text_format(bytes.text());
    if (!format)
      return not_a_graph("it is binary, but TensorFlow reads a file of this name as text; name it saved_model.pb");
    return load_text(bytes, options.format.value_or(*format), path, options, origin);
  }
  if (guess.evidence != Evidence::certain) {
    if (const Result<Format> format = detect_text_format(bytes.text()); format && !is_binary) {
      return load_text(bytes, options.format.value_or(*format), path, options, origin);
    }
    const Status status = options.format ? Status() : diagnose(bytes, guess, path);
    if (!status) return status.error();
  }
  const Format format = is_binary ? Format::saved_model : guess.format;
  return make_model(bytes, options.format.value_or(format), path, options, origin);
}

/// Reads until a node is found, the input ends, or more has come than any real model has before its first node.
inline Result<std::string> read_start(std::FILE* input) {
  constexpr std::size_t kLongestStart = std::size_t{4} << 20;
  std::string start;
  for (std::size_t wanted = std::size_t{1} << 16; wanted <= kLongestStart; wanted *= 2) {
    const std::size_t had = start.size();
    start.resize(wanted);
    const Result<std::size_t> count = read_fully(input, &start[had], wanted - had);
    if (!count) return count.error();
    start.resize(had + *count);
    if (start.size() < wanted || guess_format(start).evidence == Evidence::certain) break;
  }
  return start;
}

inline Result<Model> load_skeleton(Bytes start, std::FILE* rest, Format format, const std::string& path,
                                   const LoadOptions& options, const ModelData& origin) {
  StreamOptions stream_options;
  stream_options.format = format;
  stream_options.limits = options.limits;
  SkeletonStream stream(stream_options);
  Status status = stream.feed(start);
  if (status) status = read_chunks(rest, [&](Bytes chunk) { return stream.feed(chunk); });
  Result<std::string> skeleton = status ? stream.finish() : status.error();
  return skeleton ? make_model(SharedBytes(std::move(*skeleton)), format, path, options, origin) : skeleton.error();
}

/// `start` and the rest of the input. It stops as soon as that is known to be too large, or to be damaged.
inline Result<SharedBytes> read_rest(Bytes start, std::FILE* input, bool is_binary, const Limits& limits) {
  const std::uint64_t most = std::min(limits.max_model_bytes, Limits().max_model_bytes);
  const std::uint64_t file_size = stamp_of(fileno(input)).size;  // A pipe has no size and no position.
  const std::uint64_t stated =
      start.size() + file_size - std::min(file_size, static_cast<std::uint64_t>(std::ftell(input)));
  Spool spool;
  OuterFields fields;
  const auto take = [&](Bytes chunk) -> Status {
    if (is_binary) fields.add(chunk);
    const std::uint64_t least = std::max(std::max(stated, fields.least_size()), spool.size() + chunk.size());
    if (least > most)
      return make_error(Errc::too_large, past_size_limit(concat("the model takes at least ", least, " bytes"), limits));
    if (Status status = spool.add(chunk); !status) return status;
    return fields.is_damaged() ? Error(Errc::bad_tag) : Status();
  };
  Status status = take(start);
  if (status) status = read_chunks(input, take);
  if (!status && status.error().code() != Errc::bad_tag) return status.error();
  return spool.finish();  // Loading finds the first damage, and words it.
}

inline void record_own_file(const Model& model, const FileStamp& stamp, ModelFiles& files) {
  files.own_stamp = stamp;
  files.format = model.format();
  files.is_text = model.is_text();
  files.dropped = model.warnings();
}

inline Result<Model> read_pipe(std::FILE* input, const std::string& path, const LoadOptions& options,
                               const ModelData& origin) {
  Result<std::string> bytes = read_start(input);
  if (!bytes) return bytes.error();
  const Guess guess = guess_format(*bytes);
  if (guess.evidence == Evidence::certain && !options.needs_weights) {
    return load_skeleton(*bytes, input, options.format.value_or(guess.format), path, options, origin);
  }
  if (guess.evidence == Evidence::none && !options.format && !detect_text_format(*bytes)) {
    const Error error = diagnose(*bytes, guess, path).error();
    if (error.code() == Errc::not_a_model) return error;  // No more of it can change that.
  }
  const Result<SharedBytes> whole = read_rest(*bytes, input, guess.evidence == Evidence::certain, options.limits);
  return whole ? load_bytes(*whole, path, options, origin) : whole.error();
}

inline Result<Model> load_pipe(std::FILE* input, const std::string& path, const LoadOptions& options) {
  const auto files = std::make_shared<ModelFiles>();
  ModelData origin;
  origin.files = files;
  Result<Model> model = read_pipe(input, path, options, origin);
  if (model) record_own_file(*model, stamp_of(fileno(input)), *files);
  return model;
}

/// Loads the reader's own file, and opens those that go with it.
inline Result<Model> load_file(FolderReader& reader, const std::string& path, const LoadOptions& options, bool maps) {
  const Descriptor file = reader.open_own_file();
  const Result<FileStamp> stamp = stamp_plain_file(file, path);
  if (!stamp) return stamp.error();
  const bool is_too_large = stamp->size > std::min(options.limits.max_model_bytes, Limits().max_model_bytes);
  const Result<SharedBytes> bytes =
      maps || is_too_large ? map_whole(file, *stamp, path) : read_part(file, *stamp, 0, stamp->size, path);
  if (!bytes) return bytes.error();
  ModelFiles& files = *reader.files();
  ModelData origin;
  origin.directory = files.folder.empty() ? "." : files.folder;
  origin.files = reader.files();
  Result<Model> model = load_bytes(*bytes, path, options, origin);
  if (!model) return model;
  record_own_file(*model, *stamp, files);
  const std::string& name = files.own_name;
  if (files.format == Format::saved_model) reader.add_saved_model();
  if (files.format == Format::meta_graph)
    reader.add_checkpoint(name.substr(0, name.size() - extension_of(name).size()));
  return model;
}

/// The error for a file that a link led to, without the words of that file that it may hold.
inline Error without_quotes(const Error& error) {
  if (error.line() == 0 && error.node().empty()) return error;
  if (error.code() == Errc::not_a_model) return not_a_graph("it is a link to some other text, outside its folder");
  return make_error(error.code(), describe(error.code()),
                    ": it is a link to a file outside its folder; name that file to see where");
}

/// Like `load_file`, but again if a new export took the model's place before all of its files were open.
inline Result<Model> load_settled_file(const std::string& path, const LoadOptions& options, bool maps) {
  constexpr int kMostTries = 3;
  for (int tries = 1;; ++tries) {
    FolderReader reader(folder_of(path), file_name_of(path));
    Result<Model> model = load_file(reader, path, options, maps);
    if (!model && reader.own_file_lies_elsewhere()) return without_quotes(model.error());
    const ModelFiles& files = *reader.files();
    const bool is_settled = !model || files.format == Format::graph_def || files.own_stamp.matches(stamp_at(path));
    if (is_settled || tries == kMostTries) return model;
  }
}

inline Result<Model> load_named(const std::string& path, bool may_be_pipe, const LoadOptions& options, bool maps) {
  if (is_plain_file(path)) return load_settled_file(path, options, maps);
  if (!has_file(path)) {
    if (Status status = diagnose_absence(path); !status) return status.error();
  }
  std::error_code ignored;
  if (!may_be_pipe && std::filesystem::exists(native_path(path), ignored)) return not_a_plain_file(path);
  const Result<OpenFile> pipe = open_for_reading(path);
  return pipe ? load_pipe(pipe->get(), path, options) : pipe.error();
}

/// The file that `path` stands for: itself, or the model in a folder.
inline Result<std::string> model_file(const std::string& path) {
  if (!is_folder(path)) return path;
  std::error_code ignored;
  const std::filesystem::path folder = native_path(path);
  for (const char* name : {"saved_model.pb", "saved_model.pbtxt", "saved_model.cpb"}) {
    const std::filesystem::path file = folder / name;
    if (std::filesystem::symlink_status(file, ignored).type() != std::filesystem::file_type::not_found)
      return file.generic_string();
  }
  return with_path(diagnose_folder(folder), path);
}

inline Result<Model> load_path(const std::string& path, const LoadOptions& options, bool maps) {
  const Result<std::string> file = model_file(path);
  if (!file) return file.error();
  const Result<Model> model = load_named(*file, *file == path, options, maps);
  return model ? model : with_path(model.error(), *file);
}

}  // namespace detail

TFGRAPH_LITE_DEFINE Result<Model> load(const std::string& path, const LoadOptions& options) {
  return detail::load_path(path, options, true);
}

TFGRAPH_LITE_DEFINE Result<Model> load_copy(const std::string& path, const LoadOptions& options) {
  return detail::load_path(path, options, false);
}

TFGRAPH_LITE_DEFINE Result<Model> load(std::FILE* input, const LoadOptions& options) {
  return detail::load_pipe(input, {}, options);
}

TFGRAPH_LITE_DEFINE Result<Model> load(const SharedBytes& bytes, const LoadOptions& options) {
  return detail::load_bytes(bytes, {}, options);
}

}  // namespace tfgraph_lite
