#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/weights/bundle/table.hpp"
#include "tfgraph_lite/weights/checkpoint_files.hpp"

namespace tfgraph_lite::detail {

/// One file of a V1 checkpoint, whose rows can be read by key from any thread. A block is checked and listed once, when
/// one of its rows is first wanted. A file on the disk is mapped only while a row of it is in use.
class V1File {
 public:
  /// `bytes` are kept only if there is no `path` to map them from again.
  V1File(std::string path, const SharedBytes& bytes, std::vector<BlockPlace> blocks)
      : path_(std::move(path)),
        bytes_(path_.empty() ? bytes : SharedBytes()),
        size_(bytes.size()),
        blocks_(std::move(blocks)),
        listed_(blocks_.size()) {}
  V1File(const V1File&) = delete;
  V1File& operator=(const V1File&) = delete;
  ~V1File() {
    for (const std::atomic<const Rows*>& rows : listed_) delete rows.load();
  }

  const std::string& path() const { return path_; }

  Result<SharedBytes> map() const {
    Result<SharedBytes> file = path_.empty() ? bytes_ : map_shard(path_);
    if (file && file->size() != size_)
      return make_error(Errc::bad_checkpoint, "the file has changed since it was opened");
    return file;
  }

  /// The value of a row of `file`, which is what `map` gave.
  Result<SharedBytes> read(const SharedBytes& file, const std::string& key) const {
    const auto block = std::partition_point(blocks_.begin(), blocks_.end(),
                                            [&](const BlockPlace& place) { return place.last_key < key; });
    if (block == blocks_.end()) return missing();
    std::atomic<const Rows*>& listed = listed_[static_cast<std::size_t>(block - blocks_.begin())];
    std::string expanded;
    if (listed.load() == nullptr) {
      Result<Rows> fresh = list(file, *block, expanded);
      if (!fresh) return fresh.error();
      auto kept = std::make_unique<const Rows>(*std::move(fresh));
      if (const Rows* none = nullptr; listed.compare_exchange_strong(none, kept.get()))
        static_cast<void>(kept.release());
    }
    const Rows& rows = *listed.load();
    const auto row = std::partition_point(rows.begin(), rows.end(), [&](const Row& each) { return each.key < key; });
    if (row == rows.end() || row->key != key) return missing();
    if (row->home == Home::copy) return SharedBytes(row->copy);
    if (row->home == Home::file) return part_of(file, row->offset, row->size);
    if (expanded.empty()) {
      TableReader reader(file, *block);
      if (!reader.status()) return reader.status().error();
      expanded = std::move(reader.expanded());
    }
    return part_of(SharedBytes(std::move(expanded)), row->offset, row->size);
  }

  static SharedBytes part_of(const SharedBytes& whole, std::size_t offset, std::size_t size) {
    return SharedBytes(whole.subspan(offset, size), std::make_shared<const SharedBytes>(whole));
  }

 private:
  enum class Home : std::uint8_t { file, expanded_block, copy };

  struct Row {
    std::string key, copy;
    std::size_t offset, size;
    Home home;
  };
  using Rows = std::vector<Row>;

  // A row that is a small part of a compressed block is copied, so no block is expanded for more rows than this.
  static constexpr std::size_t kMostExpansions = 64;

  static Error missing() { return make_error(Errc::bad_checkpoint, "the values of one of its slices are missing"); }

  static Result<Rows> list(Bytes file, const BlockPlace& block, std::string& expanded) {
    Rows rows;
    TableReader reader(file, block);
    while (reader.next()) {
      const std::string_view value = reader.value();
      const bool is_small = value.size() < reader.expanded().size() / kMostExpansions;
      const Home home = reader.is_in_place() ? Home::file : is_small ? Home::copy : Home::expanded_block;
      rows.push_back({reader.key(), std::string(is_small ? value : ""), reader.value_offset(), value.size(), home});
    }
    if (!reader.status()) return reader.status().error();
    expanded = std::move(reader.expanded());
    return rows;
  }

  std::string path_;
  SharedBytes bytes_;
  std::size_t size_;
  std::vector<BlockPlace> blocks_;
  mutable std::vector<std::atomic<const Rows*>> listed_;
};

}  // namespace tfgraph_lite::detail
