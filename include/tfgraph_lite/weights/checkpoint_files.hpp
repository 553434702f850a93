#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/io/file.hpp"
#include "tfgraph_lite/io/paths.hpp"
#include "tfgraph_lite/model/model.hpp"
#include "tfgraph_lite/text/parser.hpp"
#include "tfgraph_lite/view/hosted/assets.hpp"
#include "tfgraph_lite/weights/bundle/table.hpp"

// From whatever a user calls a checkpoint to the names of its files.
namespace tfgraph_lite::detail {

inline constexpr std::string_view kIndexSuffix = ".index";

inline std::string five_digits(std::uint64_t value) {
  const std::string digits = std::to_string(value);
  return concat(tail("00000", digits.size()), digits);
}

struct CheckpointFiles {
  std::string index;

  std::string shard(std::uint64_t number, std::uint64_t count) const {
    if (index.empty()) return {};
    const std::size_t suffix = ends_with(index, kIndexSuffix) ? kIndexSuffix.size() : 0;
    return concat(head(index, index.size() - suffix), ".data-", five_digits(number), "-of-", five_digits(count));
  }
};

inline Result<SharedBytes> map_shard(const std::string& path) {
  if (is_plain_file(path)) return map_file(path);
  return with_path(make_error(Errc::bad_checkpoint, "the shard that holds it is missing"), path);
}

/// The end of a V1 shard's name, `-00001-of-00004`, or of the pattern for all of them, `-?????-of-00004`.
struct ShardSuffix {
  static constexpr std::size_t kSize = 15;

  std::size_t count = 0;  ///< 0 if the name has no such end.
  std::string prefix;

  explicit ShardSuffix(std::string_view path) : prefix(path) {
    const std::string_view end = tail(path, path.size() - std::min(path.size(), kSize));
    const auto is_number = [&](std::size_t start) {
      return end.substr(start, 5).find_first_not_of("0123456789") == std::string_view::npos;
    };
    if (end.size() != kSize || end[0] != '-' || end.substr(6, 4) != "-of-" || !is_number(10)) return;
    if (!is_number(1) && end.substr(1, 5) != "?????") return;
    std::from_chars(end.data() + 10, end.data() + kSize, count);
    if (count != 0) prefix.resize(path.size() - kSize);
  }

  std::string shard(std::size_t number) const {
    return concat(prefix, '-', five_digits(number), "-of-", five_digits(count));
  }
};

/// The index of the checkpoint with this prefix, or else one of its V1 files. Empty if there is neither.
inline std::string index_for_prefix(const std::string& given) {
  if (std::string index = concat(given, kIndexSuffix); is_plain_file(index)) return index;
  if (is_plain_file(given)) return given;
  const ShardSuffix pattern(given);
  const std::string folder = folder_of(given), name = file_name_of(pattern.prefix);
  for (const std::string& file : files_named(folder, name + '-', {})) {
    const ShardSuffix shard(file);
    const bool is_wanted = shard.prefix == name && (pattern.count == 0 || pattern.count == shard.count);
    if (is_wanted && is_plain_file(path_in(folder, file))) return path_in(folder, file);
  }
  return {};
}

/// The latest prefix that a `checkpoint` file names.
inline Result<std::string> latest_checkpoint(std::string_view state) {
  const Result<std::string> message = TextParser(state, {}, nullptr).run(MessageId::checkpoint_state);
  if (!message) return message.error();
  return std::string(Cursor(*message).text(pb::CheckpointState::model_checkpoint_path));
}

/// The index that a `checkpoint` file in `folder` means by `named`, or nothing. It is only ever looked for inside the
/// folder: an absolute path is often one on the machine that trained the model, and a model may not send us elsewhere.
inline std::string index_named(const std::string& folder, std::string_view named) {
  constexpr std::size_t kLongestPath = 4096;
  const auto inside = [&](std::string_view rest) {
    return rest.empty() || leaves_folder(rest) ? std::string() : index_for_prefix(path_in(folder, rest));
  };
  if (named.size() > kLongestPath) return {};
  if (std::string index = inside(named); !index.empty()) return index;
  const bool is_absolute = named.find_first_of("/\\") == 0 || contains(named, ":/") || contains(named, ":\\");
  const std::string own_name = file_name_of(real_path(path_in(folder, ".")));
  std::string longest, below_own_name;
  for (std::string_view rest = named; !rest.empty();) {
    const std::string_view step = head(rest, rest.find_first_of("/\\"));
    rest = tail(rest, step.size() + 1);
    const std::string index = step == own_name || is_absolute ? inside(rest) : std::string();
    if (longest.empty()) longest = index;
    if (step == own_name && !index.empty()) below_own_name = index;
  }
  return below_own_name.empty() ? longest : below_own_name;
}

inline Result<std::string> index_in_state_file(const std::string& folder, const std::string& state) {
  const Result<SharedBytes> text = map_file(state);
  const Result<std::string> named = text ? latest_checkpoint(text->text()) : text.error();
  if (!named) return with_path(named.error(), state);
  if (std::string index = index_named(folder, *named); !index.empty()) return index;
  const std::string cause =
      named->empty() ? "it names no checkpoint"
                     : concat("the latest checkpoint that it names, ", in_quotes(*named), ", is not in its folder");
  return with_path(make_error(Errc::not_found, cause, "; give the prefix of the one that you want"), state);
}

inline bool is_table_file(const std::string& path) {
  if (!is_plain_file(path)) return false;
  const Result<SharedBytes> bytes = map_file(path);
  return bytes && is_table(*bytes);
}

/// The `.index` files in a folder; or if there is none, the first file of each V1 checkpoint.
inline std::vector<std::string> checkpoints_in(const std::string& folder) {
  std::vector<std::string> names = files_named(folder, {}, kIndexSuffix);
  if (!names.empty()) return names;
  for (const std::string& name : files_named(folder, {}, {})) {
    const ShardSuffix shard(name);
    const bool is_first = shard.count != 0 ? name == shard.shard(0) : contains(name, ".ckpt");
    if (is_first && is_table_file(path_in(folder, name))) names.push_back(name);
  }
  return names;
}

inline Result<std::string> index_in_folder(const std::string& folder) {
  const std::string of_saved_model = path_in(path_in(folder, "variables"), "variables");
  if (std::string index = index_for_prefix(of_saved_model); !index.empty()) return index;
  if (const std::string state = path_in(folder, "checkpoint"); is_plain_file(state))
    return index_in_state_file(folder, state);
  const std::vector<std::string> names = checkpoints_in(folder);
  if (names.size() == 1 && is_plain_file(path_in(folder, names.front()))) return path_in(folder, names.front());
  if (names.size() <= 1)
    return make_error(Errc::not_found, "there is no checkpoint (an .index or .ckpt file) in this folder");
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
           (is_plain_file(path_in(path, "checkpoint")) || !checkpoints_in(path).empty() ||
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
  const bool has_v1_file = is_plain_file(prefix) ? ends_with(model.path(), ".meta") || is_table_file(prefix)
                                                 : !index_for_prefix(prefix).empty();
  return has_file(kIndexSuffix) || has_file(".data-") || has_v1_file ? prefix : std::string();
}

}  // namespace tfgraph_lite::detail
