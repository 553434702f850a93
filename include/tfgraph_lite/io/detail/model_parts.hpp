#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/base/span.hpp"

// The names of a SavedModel's files, and of a checkpoint's.
namespace tfgraph_lite::detail {

inline constexpr const char* kBinaryModelFile = "saved_model.pb";
inline constexpr const char* kTextModelFile = "saved_model.pbtxt";
/// Hashes of the model, which loaders do not need.
inline constexpr const char* kFingerprintFile = "fingerprint.pb";
/// The files and folders that belong to the model, whatever its own file is called.
inline constexpr const char* kModelParts[] = {"variables", "keras_metadata.pb", "tfhub_module.pb",
                                              "assets",    "assets.extra",      "debug"};
inline constexpr const char* kVariablesPrefix = "variables/variables";
inline constexpr std::string_view kIndexSuffix = ".index";
/// How the stand-in for a file that was not fetched starts.
inline constexpr std::string_view kLfsMagic = "version https://git-lfs";
inline constexpr std::string_view kLfsDescription = "a Git LFS pointer; fetch the real file with: git lfs pull";

inline bool names_graph_file(std::string_view name) { return name == kBinaryModelFile || name == kTextModelFile; }

inline bool names_model_part(std::string_view name) { return is_in(name, Span<const char* const>(kModelParts)); }

/// As in `-00001-of-00004`.
inline std::string shard_numbers(std::uint64_t number, std::uint64_t count) {
  const auto five_digits = [](const std::string& digits) { return concat(tail("00000", digits.size()), digits); };
  return concat('-', five_digits(std::to_string(number)), "-of-", five_digits(std::to_string(count)));
}

/// The end of a V1 shard's name, `-00001-of-00004`, or of the pattern for all of them, `-?????-of-00004`.
struct ShardSuffix {
  static constexpr std::size_t kSize = 15;

  std::size_t count = 0;  ///< 0 if the name has no such end.
  std::string prefix;

  explicit ShardSuffix(std::string_view path) : prefix(path) {
    const std::string_view end = tail(path, path.size() - std::min(path.size(), kSize));
    if (end.size() != kSize || end[0] != '-' || end.substr(6, 4) != "-of-" || !is_decimal(end.substr(10))) return;
    if (!is_decimal(end.substr(1, 5)) && end.substr(1, 5) != "?????") return;
    std::from_chars(end.data() + 10, end.data() + kSize, count);
    if (count != 0) prefix.resize(path.size() - kSize);
  }

  std::string shard(std::size_t number) const { return prefix + shard_numbers(number, count); }
};

/// The prefix of the checkpoint whose `.index` file, or one of whose V1 files, this is.
inline std::string prefix_of_index(const std::string& index) {
  return ends_with(index, kIndexSuffix) ? index.substr(0, index.size() - kIndexSuffix.size())
                                        : ShardSuffix(index).prefix;
}

/// Whether a checkpoint of either version with this prefix could have a file of this name.
inline bool names_checkpoint_file(std::string_view name, std::string_view prefix) {
  const std::string_view rest = tail(name, prefix.size());
  return starts_with(name, prefix) &&
         (rest == kIndexSuffix || starts_with(rest, ".data-") || ShardSuffix(rest).prefix.empty());
}

}  // namespace tfgraph_lite::detail
