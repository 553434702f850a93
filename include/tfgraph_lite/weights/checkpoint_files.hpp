#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/io/file.hpp"
#include "tfgraph_lite/io/paths.hpp"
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

inline Result<SharedBytes> map_shard(const std::string& path) {
  if (is_plain_file(path)) return map_file(path);
  return with_path(make_error(Errc::bad_checkpoint, "the shard that holds it is missing"), path);
}

/// The index of the checkpoint with this prefix, or else its first V1 file. Empty if there is neither.
inline std::string index_for_prefix(const std::string& prefix) {
  if (std::string index = concat(prefix, kIndexSuffix); is_plain_file(index)) return index;
  if (is_plain_file(prefix)) return prefix;
  const std::vector<std::string> old = files_named(folder_of(prefix), file_name_of(prefix) + "-00000-of-", {});
  const std::string first = path_in(folder_of(prefix), old.empty() ? "" : old.front());
  return is_plain_file(first) ? first : std::string();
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

inline Result<std::string> index_in_folder(const std::string& folder) {
  std::string of_saved_model = path_in(path_in(folder, "variables"), "variables.index");
  if (is_plain_file(of_saved_model)) return of_saved_model;
  if (const std::string state = path_in(folder, "checkpoint"); is_plain_file(state)) {
    const Result<SharedBytes> text = map_file(state);
    if (!text) return text.error();
    const std::string name = latest_checkpoint_name(text->text());
    const std::string prefix = path_in(folder, file_name_of(name));
    if (std::string index = index_for_prefix(prefix); !name.empty() && !index.empty()) return index;
    return with_path(make_error(Errc::not_found, "the latest checkpoint that it names, ", in_quotes(name),
                                ", is not in its folder; give the prefix of the one that you want"),
                     state);
  }
  const std::vector<std::string> names = files_named(folder, {}, kIndexSuffix);
  if (names.size() == 1 && is_plain_file(path_in(folder, names.front()))) return path_in(folder, names.front());
  if (names.size() <= 1) return make_error(Errc::not_found, "there is no checkpoint (an .index file) in this folder");
  return make_error(Errc::bad_argument, "there are ", names.size(), " checkpoints in this folder; name one, such as ",
                    in_quotes(names.back()));
}

/// The index that a prefix, a folder or any one of a checkpoint's files stands for.
inline Result<std::string> find_checkpoint_index(const std::string& path) {
  const std::string extension = extension_of(path);
  if (std::string index = concat(path, kIndexSuffix); is_plain_file(index)) return index;
  if (is_folder(path)) return index_in_folder(path);
  if (file_name_of(path) == "checkpoint" && is_plain_file(path)) return index_in_folder(folder_of(path));
  const bool is_sibling = extension == ".meta" || starts_with(extension, ".data-");
  const std::string prefix(head(path, path.size() - (is_sibling || extension == kIndexSuffix ? extension.size() : 0)));
  if (std::string index = index_for_prefix(prefix); !index.empty()) return index;
  return make_error(Errc::not_found, "there is no checkpoint here: ", in_quotes(concat(prefix, kIndexSuffix)),
                    " does not exist");
}

/// Whether names alone suggest that a path means a checkpoint and no model.
inline bool is_named_like_checkpoint(const std::string& path) {
  if (is_folder(path)) {
    return files_named(path, "saved_model.", {}).empty() &&
           (is_plain_file(path_in(path, "checkpoint")) || !files_named(path, {}, kIndexSuffix).empty() ||
            !files_named(path_in(path, "variables"), {}, kIndexSuffix).empty());
  }
  if (!is_plain_file(path)) return !index_for_prefix(path).empty();
  const std::string extension = extension_of(path);
  return file_name_of(path) == "checkpoint" || extension == kIndexSuffix || starts_with(extension, ".data-");
}

/// The prefix of the checkpoint that was saved with a model: a SavedModel's `variables/variables`, or `X` for `X.meta`.
/// Empty if there is no trace of one.
inline std::string checkpoint_prefix(const Model& model) {
  std::string prefix(head(model.path(), model.path().size() - extension_of(model.path()).size()));
  if (!model.directory().empty()) {
    prefix = path_in(path_in(model.directory(), "variables"), "variables");
  } else if (model.format() != Format::meta_graph || model.path().empty()) {
    return {};
  }
  const auto has_file = [&](std::string_view suffix) {
    return !files_named(folder_of(prefix), concat(file_name_of(prefix), suffix), {}).empty();
  };
  const bool has_v1_file = has_file("-00000-of-") || (ends_with(model.path(), ".meta") && is_plain_file(prefix));
  return has_file(kIndexSuffix) || has_file(".data-") || has_v1_file ? prefix : std::string();
}

}  // namespace tfgraph_lite::detail
