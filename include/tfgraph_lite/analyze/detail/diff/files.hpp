#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/detail/diff/lists.hpp"
#include "tfgraph_lite/analyze/diff.hpp"
#include "tfgraph_lite/io/detail/model_files.hpp"

// Compares the files that a loader reads from a SavedModel's folder, besides the graph and the checkpoint.
namespace tfgraph_lite::detail::diffing {

/// Sorted.
inline std::vector<std::string_view> side_files_of(const Model& model) {
  std::vector<std::string_view> names;
  if (model.directory().empty()) return names;
  for (const FolderEntry& entry : ModelData::of(model).files->entries) {
    const std::string_view top = head(entry.name, entry.name.find('/'));
    if (!entry.is_subfolder() && is_among(top, "assets assets.extra keras_metadata.pb")) names.emplace_back(entry.name);
  }
  return names;
}

/// How two files differ, or nothing.
inline Result<std::string> change_of_file(const Result<FileHandle>& first, const Result<FileHandle>& second) {
  constexpr std::uint64_t kWindow = std::uint64_t{1} << 20;
  if (!first || !second) return (first ? second : first).error();
  const std::uint64_t size = (*first)->size();
  if (size != (*second)->size()) return concat(size, " -> ", (*second)->size(), " bytes");
  for (std::uint64_t start = 0; start < size; start += kWindow) {
    const std::uint64_t count = std::min(kWindow, size - start);
    const Result<SharedBytes> a = (*first)->read(start, count), b = (*second)->read(start, count);
    if (!a || !b) return (a ? b : a).error();
    const std::string_view ours = a->text(), theirs = b->text();
    if (ours == theirs) continue;
    const auto same = std::mismatch(ours.begin(), ours.end(), theirs.begin()).first - ours.begin();
    return concat("other content, from byte ", start + static_cast<std::uint64_t>(same));
  }
  return std::string();
}

inline Status compare_side_files(const Model& first, const Model& second, std::vector<Difference>& found) {
  Status status;
  const auto compare = [&](const std::string_view* a, const std::string_view* b) {
    if (a == nullptr) return found.push_back({DifferenceKind::asset_added, excerpt(*b), {}, {}, {}, {}});
    if (b == nullptr) return found.push_back({DifferenceKind::asset_removed, excerpt(*a), {}, {}, {}, {}});
    if (!status) return;
    const Result<std::string> change =
        change_of_file(ModelData::of(first).files->open(*a), ModelData::of(second).files->open(*b));
    if (!change) status = change.error();
    if (change && !change->empty()) found.push_back({DifferenceKind::asset_changed, excerpt(*a), {}, {}, *change, {}});
  };
  const std::vector<std::string_view> names = side_files_of(first), others = side_files_of(second);
  for_each_key<std::string_view>(
      names, others, [](std::string_view name) { return name; }, compare);
  return status;
}

}  // namespace tfgraph_lite::detail::diffing
