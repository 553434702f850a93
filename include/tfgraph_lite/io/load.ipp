#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>

#include "tfgraph_lite/base/hosted/definition.hpp"
#include "tfgraph_lite/base/hosted/limit_text.hpp"
#include "tfgraph_lite/io/diagnose.hpp"
#include "tfgraph_lite/io/load.hpp"
#include "tfgraph_lite/io/native_path.hpp"
#include "tfgraph_lite/io/paths.hpp"
#include "tfgraph_lite/io/spool.hpp"
#include "tfgraph_lite/io/stdio.hpp"
#include "tfgraph_lite/model/make_model.hpp"

namespace tfgraph_lite {

namespace detail {

inline Result<Model> load_text(Bytes text, Format format, const std::string& path, const LoadOptions& options,
                               ModelData origin) {
  origin.is_text = true;
  Result<std::string> bytes = parse_text(text.text(), format, &origin.warnings, options.limits);
  if (!bytes) return bytes.error();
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
  if (guess.evidence != Evidence::certain) {
    if (const Result<Format> format = detect_text_format(bytes.text())) {
      return load_text(bytes, options.format.value_or(*format), path, options, origin);
    }
    const Status status = options.format ? Status() : diagnose(bytes, guess, path);
    if (!status) return status.error();
  }
  const Format format = is_saved_model_file(bytes, path) ? Format::saved_model : guess.format;
  return make_model(bytes, options.format.value_or(format), path, options, origin);
}

/// Reads until a node is found, the input ends, or more has come than any real model has before its first node.
inline Result<std::string> read_start(std::FILE* input) {
  constexpr std::size_t kLongestStart = std::size_t{4} << 20;
  std::string start;
  for (std::size_t wanted = std::size_t{1} << 16; wanted <= kLongestStart; wanted *= 2) {
    const std::size_t had = start.size();
    start.resize(wanted);
    start.resize(had + std::fread(&start[had], 1, wanted - had, input));
    if (std::ferror(input) != 0) return last_os_error("read it", {});
    if (start.size() < wanted || guess_format(start).evidence == Evidence::certain) break;
  }
  return start;
}

inline Result<Model> load_skeleton(Bytes start, std::FILE* rest, Format format, const std::string& path,
                                   const LoadOptions& options) {
  StreamOptions stream_options;
  stream_options.format = format;
  stream_options.limits = options.limits;
  SkeletonStream stream(stream_options);
  Status status = stream.feed(start);
  if (status) status = read_chunks(rest, [&](Bytes chunk) { return stream.feed(chunk); });
  Result<std::string> skeleton = status ? stream.finish() : status.error();
  return skeleton ? make_model(SharedBytes(std::move(*skeleton)), format, path, options) : skeleton.error();
}

/// What is left of a file, or 0 for a pipe.
inline std::uint64_t bytes_left(std::FILE* input) {
  const long place = std::ftell(input);
  if (place < 0 || std::fseek(input, 0, SEEK_END) != 0) return 0;
  const long end = std::ftell(input);
  return std::fseek(input, place, SEEK_SET) == 0 && end > place ? static_cast<std::uint64_t>(end - place) : 0;
}

/// `start` and the rest of the input. It stops as soon as that is known to be too large, or to be damaged.
inline Result<SharedBytes> read_rest(Bytes start, std::FILE* input, bool is_binary, const Limits& limits) {
  const std::uint64_t most = std::min(limits.max_model_bytes, Limits().max_model_bytes);
  const std::uint64_t stated = start.size() + bytes_left(input);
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

inline Result<Model> load_pipe(std::FILE* input, const std::string& path, const LoadOptions& options) {
  Result<std::string> bytes = read_start(input);
  if (!bytes) return bytes.error();
  const Guess guess = guess_format(*bytes);
  if (guess.evidence == Evidence::certain && !options.needs_weights) {
    return load_skeleton(*bytes, input, options.format.value_or(guess.format), path, options);
  }
  if (guess.evidence == Evidence::none && !options.format && !detect_text_format(*bytes)) {
    const Error error = diagnose(*bytes, guess, path).error();
    if (error.code() == Errc::not_a_model) return error;  // No more of it can change that.
  }
  const Result<SharedBytes> whole = read_rest(*bytes, input, guess.evidence == Evidence::certain, options.limits);
  return whole ? load_bytes(*whole, path, options) : whole.error();
}

inline Result<SharedBytes> copy_of_file(const std::string& path, const Limits& limits) {
  Result<SharedBytes> mapped = map_file(path);
  if (!mapped || mapped->size() > std::min(limits.max_model_bytes, Limits().max_model_bytes)) return mapped;
  const Result<OpenFile> file = open_for_reading(path);  // Reading costs less than a fault on each mapped page.
  if (!file) return file.error();
  const std::shared_ptr<char[]> copy(new char[mapped->size()]);
  const std::size_t size = std::fread(copy.get(), 1, mapped->size(), file->get());
  if (std::ferror(file->get()) != 0) return last_os_error("read it", path);
  return SharedBytes({copy.get(), size}, copy);
}

inline Result<Model> load_file(const std::string& path, const LoadOptions& options, bool maps) {
  if (is_plain_file(path)) {
    ModelData origin;
    origin.directory = folder_of(path).empty() ? "." : folder_of(path);
    const Result<SharedBytes> bytes = maps ? map_file(path) : copy_of_file(path, options.limits);
    return bytes ? load_bytes(*bytes, path, options, origin) : bytes.error();
  }
  const Result<OpenFile> pipe = open_for_reading(path);
  return pipe ? load_pipe(pipe->get(), path, options) : pipe.error();
}

/// The file that `path` stands for: itself, or the model in a folder.
inline Result<std::string> model_file(const std::string& path) {
  std::error_code ignored;
  const std::filesystem::path folder = native_path(path);
  if (!std::filesystem::is_directory(folder, ignored)) return path;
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
  const Result<Model> model = load_file(*file, options, maps);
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
