#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/io/file.hpp"
#include "tfgraph_lite/model/model.hpp"
#include "tfgraph_lite/text/strings.hpp"

// From whatever a user calls a checkpoint to the names of its files.
namespace tfgraph_lite::detail {

inline constexpr std::string_view kIndexSuffix = ".index";

struct CheckpointFiles {
  std::string index;

  std::string shard(std::uint64_t number, std::uint64_t count) const {
    if (index.empty()) return {};
    const auto padded = [](std::uint64_t value) {
      const std::string digits = std::to_string(value);
      return concat(tail("00000", digits.size()), digits);
    };
    const std::size_t suffix = ends_with(index, kIndexSuffix) ? kIndexSuffix.size() : 0;
    return concat(head(index, index.size() - suffix), ".data-", padded(number), "-of-", padded(count));
  }
};

inline bool is_plain_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

inline Result<SharedBytes> map_shard(const std::string& path) {
  if (is_plain_file(path)) return map_file(path);
  return with_path(make_error(Errc::bad_checkpoint, "the shard that holds it is missing"), path);
}

/// The names in a folder that start and end in this way, sorted.
inline std::vector<std::string> files_named(const std::filesystem::path& folder, std::string_view start,
                                            std::string_view end) {
  std::vector<std::string> names;
  std::error_code code;
  for (std::filesystem::directory_iterator it(folder / ".", code), last; !code && it != last; it.increment(code)) {
    const std::string name = it->path().filename().string();
    if (starts_with(name, start) && ends_with(name, end)) names.push_back(name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

/// The index of the checkpoint with this prefix, or else its first V1 file. Empty if there is neither.
inline std::string index_for_prefix(const std::string& prefix) {
  if (std::string index = concat(prefix, kIndexSuffix); is_plain_file(index)) return index;
  if (is_plain_file(prefix)) return prefix;
  const std::filesystem::path path(prefix);
  const std::string name = path.filename().string();
  const std::vector<std::string> old = files_named(path.parent_path(), name + "-00000-of-", {});
  const std::filesystem::path first = path.parent_path() / (old.empty() ? "" : old.front());
  return is_plain_file(first) ? first.string() : std::string();
}

/// The file name of the latest prefix in a `checkpoint` file. Its folder is dropped: that is often one on the machine
/// that trained the model, and a model may not send us elsewhere.
inline std::string latest_checkpoint_name(std::string_view state) {
  TextScanner scanner(state);
  std::string path;
  for (std::string_view field = scanner.take_name(); scanner.take(':'); field = scanner.take_name()) {
    WireBuffer value(0);
    if (!StringReader::is_quote(scanner.peek())) {  // A timestamp.
      const std::string_view rest = tail(state, distance(state.data(), scanner.at()));
      scanner.move_to(rest.data() + head(rest, rest.find_first_of(" \r\n")).size());
    } else if (!StringReader(scanner, value).read()) {
      return {};
    } else if (field == "model_checkpoint_path") {
      path = value.take();
    }
  }
  return std::string(tail(path, path.find_last_of(std::string_view("/\\\0", 3)) + 1));
}

inline Result<std::string> index_in_folder(const std::filesystem::path& folder) {
  const std::filesystem::path of_saved_model = folder / "variables" / "variables.index";
  if (is_plain_file(of_saved_model)) return of_saved_model.string();
  if (const std::filesystem::path state = folder / "checkpoint"; is_plain_file(state)) {
    const Result<SharedBytes> text = map_file(state.string());
    if (!text) return text.error();
    const std::string name = latest_checkpoint_name(text->text());
    const std::filesystem::path prefix = folder / std::filesystem::path(name).filename();
    if (std::string index = index_for_prefix(prefix.string()); !name.empty() && !index.empty()) return index;
    return with_path(make_error(Errc::not_found, "the latest checkpoint that it names, ", in_quotes(name),
                                ", is not in its folder; give the prefix of the one that you want"),
                     state.string());
  }
  const std::vector<std::string> names = files_named(folder, {}, kIndexSuffix);
  if (names.size() == 1 && is_plain_file(folder / names.front())) return (folder / names.front()).string();
  if (names.size() <= 1) return make_error(Errc::not_found, "there is no checkpoint (an .index file) in this folder");
  return make_error(Errc::bad_argument, "there are ", names.size(), " checkpoints in this folder; name one, such as ",
                    in_quotes(names.back()));
}

/// The index that a prefix, a folder or any one of a checkpoint's files stands for.
inline Result<std::string> find_checkpoint_index(const std::string& path) {
  const std::filesystem::path given(path);
  const std::string extension = given.extension().string();
  std::error_code ignored;
  if (std::string index = concat(path, kIndexSuffix); is_plain_file(index)) return index;
  if (std::filesystem::is_directory(given, ignored)) return index_in_folder(given);
  if (given.filename() == "checkpoint" && is_plain_file(given)) return index_in_folder(given.parent_path());
  const bool is_sibling = extension == ".meta" || starts_with(extension, ".data-");
  const std::string prefix(head(path, path.size() - (is_sibling || extension == kIndexSuffix ? extension.size() : 0)));
  if (std::string index = index_for_prefix(prefix); !index.empty()) return index;
  return make_error(Errc::not_found, "there is no checkpoint here: ", in_quotes(concat(prefix, kIndexSuffix)),
                    " does not exist");
}

/// Whether names alone suggest that a path means a checkpoint and no model.
inline bool is_named_like_checkpoint(const std::string& path) {
  const std::filesystem::path given(path);
  std::error_code ignored;
  if (std::filesystem::is_directory(given, ignored)) {
    return files_named(given, "saved_model.", {}).empty() &&
           (is_plain_file(given / "checkpoint") || !files_named(given, {}, kIndexSuffix).empty() ||
            !files_named(given / "variables", {}, kIndexSuffix).empty());
  }
  if (!is_plain_file(given)) return !index_for_prefix(path).empty();
  const std::string extension = given.extension().string();
  return given.filename() == "checkpoint" || extension == kIndexSuffix || starts_with(extension, ".data-");
}

/// The prefix of the checkpoint that was saved with a model: a SavedModel's `variables/variables`, or `X` for `X.meta`.
/// Empty if there is no trace of one.
inline std::string checkpoint_prefix(const Model& model) {
  std::filesystem::path prefix = std::filesystem::path(model.path()).replace_extension();
  if (!model.directory().empty()) {
    prefix = std::filesystem::path(model.directory()) / "variables" / "variables";
  } else if (model.format() != Format::meta_graph || model.path().empty()) {
    return {};
  }
  const auto has_file = [&](std::string_view suffix) {
    return !files_named(prefix.parent_path(), concat(prefix.filename().string(), suffix), {}).empty();
  };
  const bool has_v1_file = has_file("-00000-of-") || (ends_with(model.path(), ".meta") && is_plain_file(prefix));
  return has_file(kIndexSuffix) || has_file(".data-") || has_v1_file ? prefix.string() : std::string();
}

}  // namespace tfgraph_lite::detail
