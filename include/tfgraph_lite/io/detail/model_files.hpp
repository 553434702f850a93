#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/hosted/warnings.hpp"
#include "tfgraph_lite/io/detail/input_file.hpp"
#include "tfgraph_lite/io/detail/model_parts.hpp"
#include "tfgraph_lite/io/detail/paths.hpp"
#include "tfgraph_lite/schema/format.hpp"

namespace tfgraph_lite::detail {

struct FolderEntry {
  std::string name;         ///< Below the model's folder, with `/` between its steps.
  Result<FileHandle> file;  ///< Null for a folder. An error is for whoever needs this file.
  FileStamp stamp;

  bool is_subfolder() const { return file && *file == nullptr; }
};

/// The files that were found with a model or a checkpoint when it was opened. Rewrites pass them on.
struct ModelFiles {
  std::string folder;       ///< As the caller named it.
  std::string real_folder;  ///< Absolute. It is empty for a model that was not read by its path.
  /// The file that the caller asked for: the graph, or a checkpoint's index. These describe it as it is on the disk.
  std::string own_name;
  FileStamp own_stamp;
  Format format = Format::graph_def;
  bool is_text = false;
  Warnings dropped;  ///< What it holds that could not be read.

  std::string checkpoint_prefix;     ///< Below the folder.
  std::vector<FolderEntry> entries;  ///< Sorted by name.
  FileStamp folder_stamp;
  Status listing;  ///< Why `entries` lacks some of the files that are no part of the model, if it does.

  std::string own_path() const { return real_folder.empty() ? std::string() : path_in(real_folder, own_name); }

  /// Those whose names start in this way.
  Span<const FolderEntry> starting_with(std::string_view start) const {
    const FolderEntry* const end = entries.data() + entries.size();
    const FolderEntry* const first =
        std::partition_point(entries.data(), end, [&](const FolderEntry& entry) { return entry.name < start; });
    const FolderEntry* const last =
        std::partition_point(first, end, [&](const FolderEntry& entry) { return starts_with(entry.name, start); });
    return {first, distance(first, last)};
  }

  /// The entry with this name; or else that of a folder on the way to it that could not be read; or null.
  const FolderEntry* entry(std::string_view name) const {
    for (std::string_view step = name;; step = head(step, step.rfind('/'))) {
      const Span<const FolderEntry> found = starting_with(step);
      if (!found.empty() && found[0].name == step) return step == name || !found[0].file ? found.data() : nullptr;
      if (!contains(step, "/")) return nullptr;
    }
  }

  /// A file whose content is wanted. If there is none the error is `not_found`, with this cause.
  Result<FileHandle> open(std::string_view name, std::string_view absence = "the file is missing") const {
    constexpr std::uint64_t kLargestPointer = 1024;
    const FolderEntry* const found = entry(name);
    if (found != nullptr && !found->file) return found->file;
    if (found == nullptr || *found->file == nullptr) {
      return file_error(path_in(folder, name), Errc::not_found, absence);
    }
    const InputFile& file = **found->file;
    if (file.size() > kLargestPointer || file.read(0, kLfsMagic.size()).value_or({}).text() != kLfsMagic) {
      return found->file;
    }
    return file_error(file.path(), Errc::io, "it is ", kLfsDescription);
  }
};

}  // namespace tfgraph_lite::detail
