#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/io/detail/folder_reader.hpp"
#include "tfgraph_lite/io/detail/lookalikes.hpp"
#include "tfgraph_lite/text/detail/parser.hpp"
#include "tfgraph_lite/view/detail/hosted/assets.hpp"
#include "tfgraph_lite/weights/detail/bundle/table.hpp"

// From whatever a user calls a checkpoint to the names of its files.
namespace tfgraph_lite::detail {

/// The index of the checkpoint with this prefix, or else one of its V1 files. Empty if there is neither.
inline std::string index_for_prefix(const std::string& given) {
  if (std::string index = concat(given, kIndexSuffix); has_file(index)) return index;
  if (has_file(given)) return given;
  const ShardSuffix pattern(given);
  const std::string folder = folder_of(given), name = file_name_of(pattern.prefix);
  for (const std::string& file : files_named(folder, name + '-', {})) {
    const ShardSuffix shard(file);
    const bool is_wanted = shard.prefix == name && (pattern.count == 0 || pattern.count == shard.count);
    if (is_wanted && has_file(path_in(folder, file))) return path_in(folder, file);
  }
  return {};
}

/// The latest prefix that a `checkpoint` file names.
inline Result<std::string> latest_checkpoint(std::string_view state) {
  if (is_utf16(state)) return make_error(Errc::bad_text, "it is ", kUtf16Description);
  if (starts_with(state, kLfsMagic)) return make_error(Errc::bad_text, "it is ", kLfsDescription);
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
  // A checkpoint that was saved under its folder's name, with a final slash, has no name of its own.
  if (const std::string bare = path_in(folder, kIndexSuffix); longest.empty() && has_file(bare)) {
    if (named == "." || ends_with(named, "/")) longest = bare;
  }
  return below_own_name.empty() ? longest : below_own_name;
}

inline Result<std::string> index_in_state_file(const std::string& folder, const std::string& state) {
  constexpr std::uint64_t kLongestState = std::uint64_t{64} << 20;
  const Result<FileHandle> file = open_input(state);
  const Result<SharedBytes> text = file ? (*file)->read(0, kLongestState) : file.error();
  if (!text) return text.error();
  const Result<std::string> named = latest_checkpoint(text->text());
  // The parser's message would quote a word of whatever the link leads to.
  if (!named && FolderReader(folder, file_name_of(state)).own_file_lies_elsewhere()) {
    return file_error(state, Errc::bad_text, "it is a link to a file outside its folder that lists no checkpoints");
  }
  if (!named) return with_path(named.error(), state);
  if (std::string index = index_named(folder, *named); !index.empty()) return index;
  const std::string cause =
      named->empty() ? "it names no checkpoint"
                     : concat("the latest checkpoint that it names, ", in_quotes(*named), ", is not in its folder");
  return file_error(state, Errc::not_found, cause, "; give the prefix of the one that you want");
}

inline bool is_table_file(const std::string& path) {
  if (!is_plain_file(path)) return false;
  const Result<FileHandle> file = open_input(path);
  return file && is_table(**file);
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
  const std::string of_saved_model = path_in(folder, kVariablesPrefix);
  if (std::string index = index_for_prefix(of_saved_model); !index.empty()) return index;
  if (const std::string state = path_in(folder, "checkpoint"); has_file(state))
    return index_in_state_file(folder, state);
  const std::vector<std::string> names = checkpoints_in(folder);
  if (names.size() == 1 && has_file(path_in(folder, names.front()))) return path_in(folder, names.front());
  if (names.size() <= 1)
    return make_error(Errc::not_found, "there is no checkpoint (an .index or .ckpt file) in this folder");
  return make_error(Errc::bad_argument, "there are ", names.size(), " checkpoints in this folder; name one, such as ",
                    in_quotes(names.back()));
}

inline bool is_state_file(const std::string& path) { return file_name_of(path) == "checkpoint" && has_file(path); }

/// The index that a prefix, a folder or any one of a checkpoint's files stands for.
inline Result<std::string> find_checkpoint_index(const std::string& path) {
  const std::string extension = extension_of(path);
  if (std::string index = concat(path, kIndexSuffix); has_file(index)) return index;
  if (is_folder(path)) return index_in_folder(path);
  if (is_state_file(path)) return index_in_folder(folder_of(path));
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

/// Opens the files of the checkpoint that `path` stands for. A link is judged as a model's is: by the folder that was
/// named, and by where its graph, its `checkpoint` file or else the index really lies. `own_name` is then the index.
inline Result<std::shared_ptr<const ModelFiles>> open_checkpoint_files(const std::string& path) {
  const Result<std::string> index = find_checkpoint_index(path);
  if (!index) return with_path(index.error(), path);
  const bool is_searched = *index != concat(path, kIndexSuffix) && (is_folder(path) || is_state_file(path));
  const std::string folder = is_searched && is_folder(path) ? path : folder_of(path);
  const std::string name = is_searched ? index->substr(path_in(folder, "").size()) : file_name_of(*index);
  std::string anchor = name;
  for (const char* each : {"checkpoint", kTextModelFile, kBinaryModelFile}) {
    if (is_searched && is_plain_file(path_in(folder, each))) anchor = each;
  }
  FolderReader reader(folder, anchor);
  reader.add_checkpoint(prefix_of_index(name));
  reader.files()->own_name = name;
  return std::shared_ptr<const ModelFiles>(reader.files());
}

/// Among a model's files, the index of its checkpoint or else a V1 file; or nothing if there is no trace of one.
inline std::string index_among(const ModelFiles& files) {
  const std::string& prefix = files.checkpoint_prefix;
  std::string index = concat(prefix, kIndexSuffix);
  if (files.entry(index) != nullptr) return index;
  if (const FolderEntry* whole = prefix == files.own_name ? nullptr : files.entry(prefix)) {
    const bool is_file = whole->file && *whole->file != nullptr;
    if (ends_with(files.own_name, ".meta") || (is_file && is_table(**whole->file))) return prefix;
  }
  for (const FolderEntry& entry : files.starting_with(prefix + '-')) {
    if (ShardSuffix(entry.name).prefix == prefix) return entry.name;
  }
  return files.starting_with(prefix + ".data-").empty() ? std::string() : index;
}

}  // namespace tfgraph_lite::detail
