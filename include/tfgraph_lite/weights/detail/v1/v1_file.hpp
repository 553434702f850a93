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

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/weights/detail/bundle/table.hpp"

namespace tfgraph_lite::detail {

/// One file of a V1 checkpoint, whose rows can be read by key from any thread. A block is checked and listed once, when
/// one of its rows is first wanted.
class V1File {
 public:
  V1File(FileHandle file, Array<BlockPlace> blocks)
      : file_(std::move(file)), blocks_(std::move(blocks)), listed_(blocks_.size()) {}
  V1File(const V1File&) = delete;
  V1File& operator=(const V1File&) = delete;
  ~V1File() {
    for (const std::atomic<const Rows*>& rows : listed_) delete rows.load();
  }

  const std::string& path() const { return file_->path(); }

  /// The value of a row.
  Result<SharedBytes> read(const std::string& key) const {
    const auto block = std::partition_point(blocks_.begin(), blocks_.end(),
                                            [&](const BlockPlace& place) { return place.last_key < key; });
    if (block == blocks_.end()) return missing();
    std::atomic<const Rows*>& listed = listed_[static_cast<std::size_t>(block - blocks_.begin())];
    SharedBytes body;
    if (listed.load() == nullptr) {
      Result<Rows> fresh = list(*block, body);
      if (!fresh) return fresh.error();
      auto kept = std::make_unique<const Rows>(*std::move(fresh));
      if (const Rows* none = nullptr; listed.compare_exchange_strong(none, kept.get()))
        static_cast<void>(kept.release());
    }
    const Rows& rows = *listed.load();
    const auto row = std::partition_point(rows.begin(), rows.end(), [&](const Row& each) { return each.key < key; });
    if (row == rows.end() || row->key != key) return missing();
    if (row->home == Home::copy) return SharedBytes(row->copy);
    if (body.empty() && row->home == Home::file) return file_->read(block->offset + row->offset, row->size);
    if (body.empty()) {
      const TableReader reader(*file_, *block);
      if (!reader.status()) return reader.status().error();
      body = reader.block();
    }
    return part_of(body, row->offset, row->size);
  }

 private:
  enum class Home : std::uint8_t { file, expanded_block, copy };

  struct Row {
    std::string key, copy;
    std::size_t offset, size;
    Home home;
  };
  using Rows = Array<Row>;

  // A row that is a small part of a compressed block is copied, so no block is expanded for more rows than this.
  static constexpr std::size_t kMostExpansions = 64;

  static Error missing() { return make_error(Errc::bad_checkpoint, "the values of one of its slices are missing"); }

  Result<Rows> list(const BlockPlace& block, SharedBytes& body) const {
    Rows rows;
    TableReader reader(*file_, block);
    while (reader.next()) {
      const std::string_view value = reader.value();
      const bool is_small = reader.is_expanded() && value.size() < reader.block().size() / kMostExpansions;
      const Home home = !reader.is_expanded() ? Home::file : is_small ? Home::copy : Home::expanded_block;
      rows.push_back({reader.key(), std::string(is_small ? value : ""), reader.value_offset(), value.size(), home});
    }
    if (!reader.status()) return reader.status().error();
    body = reader.block();
    return rows;
  }

  FileHandle file_;
  Array<BlockPlace> blocks_;
  mutable std::vector<std::atomic<const Rows*>> listed_;
};

}  // namespace tfgraph_lite::detail
