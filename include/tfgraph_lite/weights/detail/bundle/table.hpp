#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/limit_text.hpp"
#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/base/limits.hpp"
#include "tfgraph_lite/base/result.hpp"
#include "tfgraph_lite/io/detail/input_file.hpp"
#include "tfgraph_lite/weights/detail/bundle/crc32c.hpp"
#include "tfgraph_lite/weights/detail/bundle/snappy.hpp"

// The sorted table, in LevelDB's format, that a checkpoint's index is: blocks of rows, one more block whose rows
// locate those, and a footer that locates that one.
namespace tfgraph_lite::detail {

inline constexpr std::string_view kTableMagic = "\x57\xfb\x80\x8b\x24\x75\x47\xdb";
inline constexpr std::size_t kTableFooterSize = 48;

inline Result<SharedBytes> read_table_footer(const InputFile& file) {
  if (file.size() >= kTableFooterSize) {
    Result<SharedBytes> footer = file.read(file.size() - kTableFooterSize, kTableFooterSize);
    if (!footer || ends_with(footer->text(), kTableMagic)) return footer;
  }
  return make_error(Errc::bad_checkpoint, "not a checkpoint's index, or a truncated one");
}

inline bool is_table(const InputFile& file) { return static_cast<bool>(read_table_footer(file)); }

/// Where a block lies, and a key that none of its rows comes after.
struct BlockPlace {
  std::string last_key;
  std::uint64_t offset = 0, size = 0;
};

/// Walks all the rows of a table, in order of key. It holds one block of them at a time, and the file must outlive it.
class TableReader {
 public:
  TableReader(const InputFile& file, const Limits& limits) : file_(&file), limits_(limits) {
    allow(file.size(), limits.max_model_bytes);
    const Result<SharedBytes> stored = read_table_footer(file);
    if (!stored) {
      status_ = stored.error();
      return;
    }
    std::string_view footer = stored->text();
    std::uint64_t unused = 0;  // The place and size of a block of metadata.
    take_varint(footer, unused);
    take_varint(footer, unused);
    open_block(footer, end_of_blocks(), directory_);
  }
  /// Walks only one of the `blocks` of the same file.
  TableReader(const InputFile& file, const BlockPlace& place) : file_(&file), damage_("the checkpoint is damaged: ") {
    allow(place.size, ~std::uint64_t{0});
    open_block(place.offset, place.size, place.offset, block_);
  }
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;

  /// Moves to the next row. False at the end, or at damage: `status` tells which.
  bool next() {
    while (status_ && block_.rows.empty()) {
      if (directory_.rows.empty() || !next_row(directory_)) return false;
      open_block(directory_.value, directory_.offset, block_);
    }
    if (!status_ || !next_row(block_)) return false;
    if (has_row_ && block_.key <= key_) return fail(block_.offset, "its keys are out of order");
    key_ = block_.key;
    has_row_ = true;
    return true;
  }

  /// Lists the blocks, without reading them, instead of walking the rows.
  Result<Array<BlockPlace>> blocks() {
    Array<BlockPlace> places;
    while (status_ && !directory_.rows.empty() && next_row(directory_)) {
      BlockPlace place{directory_.key};
      std::string_view handle = directory_.value;
      const bool is_inside =
          take_varint(handle, place.offset) && take_varint(handle, place.size) && lies_inside(place.offset, place.size);
      const bool is_in_order = places.empty() || (places.back().last_key < place.last_key &&
                                                  places.back().offset + places.back().size <= place.offset);
      if (!is_inside || !is_in_order) fail(directory_.offset, "its blocks are out of place");
      places.push_back(std::move(place));
    }
    if (!status_) return status_.error();
    return places;
  }

  /// The block that holds `value`, whether it had to be decompressed, and where in it `value` starts.
  const SharedBytes& block() const { return block_.body; }
  bool is_expanded() const { return block_.is_expanded; }
  std::size_t value_offset() const { return distance(block_.body.text().data(), block_.value.data()); }

  /// Both are valid until the next move.
  const std::string& key() const { return key_; }
  std::string_view value() const { return block_.value; }
  const Status& status() const { return status_; }

 private:
  static constexpr std::size_t kTrailerSize = 5;  // After a block come its compression and its checksum.
  static constexpr std::uint64_t kLargestBlock = std::uint64_t{3} << 30;  // A row is a message, so under 2 GiB.
  static constexpr char kPlain = 0, kSnappy = 1;

  struct Block {
    std::uint64_t offset = 0;
    SharedBytes body;
    bool is_expanded = false;
    std::string key;
    std::string_view rows, value;  // Those rows that are still to be read.
  };

  bool fail(std::uint64_t offset, std::string_view how) {
    status_ = with_cause(Error(Errc::bad_checkpoint, offset), concat(damage_, how));
    return false;
  }

  // Shared prefixes and Snappy make real tables a few times larger than their files.
  void allow(std::uint64_t stored_size, std::uint64_t most) {
    const std::uint64_t plausible = stored_size * 64 + (1U << 20);
    is_capped_ = most < plausible;
    budget_ = is_capped_ ? most : plausible;
  }

  std::uint64_t end_of_blocks() const { return file_->size() - kTableFooterSize; }

  bool lies_inside(std::uint64_t offset, std::uint64_t size) const {
    const std::uint64_t end = end_of_blocks();
    return offset <= end && size <= std::min(end, kLargestBlock) && offset + size + kTrailerSize <= end;
  }

  bool spend(std::size_t bytes) {
    if (bytes > budget_) {
      const std::string_view what = "the checkpoint's index expands too far";
      status_ = make_error(
          Errc::too_large,
          is_capped_ && limits_.max_model_bytes < Limits().max_model_bytes
              ? past_size_limit(what, limits_)
              : concat(what, ", past the limit of 64 times its size or 2 GiB, which none that TensorFlow writes does"));
    }
    budget_ -= status_ ? bytes : 0;
    return static_cast<bool>(status_);
  }

  bool open_block(std::string_view handle, std::uint64_t handle_offset, Block& block) {
    std::uint64_t offset = 0, size = 0;
    if (!take_varint(handle, offset) || !take_varint(handle, size)) offset = ~std::uint64_t{0};
    return open_block(offset, size, handle_offset, block);
  }

  bool open_block(std::uint64_t offset, std::uint64_t size, std::uint64_t handle_offset, Block& block) {
    if (!lies_inside(offset, size)) return fail(handle_offset, "a block lies outside the file");
    if (!spend(static_cast<std::size_t>(size))) return false;
    const Result<SharedBytes> stored = file_->read(offset, size + kTrailerSize);
    if (!stored) status_ = stored.error();
    if (!stored) return false;
    block.offset = offset;
    block.body = part_of(*stored, 0, static_cast<std::size_t>(size));
    const Bytes trailer = stored->subspan(block.body.size());
    if (mask_crc(crc32c(stored->subspan(0, block.body.size() + 1))) != load_little_endian<std::uint32_t>(&trailer[1])) {
      return fail(offset, "a block's checksum does not match");
    }
    block.is_expanded = trailer.text()[0] != kPlain;
    if (block.is_expanded) {
      std::string expanded;
      if (trailer.text()[0] != kSnappy || !expand_snappy(block.body.text(), expanded)) {
        return fail(offset, "a block cannot be decompressed");
      }
      block.body = SharedBytes(std::move(expanded));
    }
    return spend(block.is_expanded ? block.body.size() : 0) && find_rows(block.body.text(), block);
  }

  // A block ends with places from which to search it, and then their number.
  bool find_rows(std::string_view body, Block& block) {
    const std::size_t words = body.size() / 4;
    const std::size_t places = words == 0 ? 0 : load_little_endian<std::uint32_t>(Bytes(body).end() - 4);
    if (places >= words) return fail(block.offset, "a block is too short");
    block.rows = head(body, body.size() - 4 * (places + 1));
    block.key.clear();
    return true;
  }

  bool next_row(Block& block) {
    std::uint64_t shared = 0, added = 0, value_size = 0;
    std::string_view& rows = block.rows;
    if (!take_varint(rows, shared) || !take_varint(rows, added) || !take_varint(rows, value_size) ||
        shared > block.key.size() || added > rows.size() || value_size > rows.size() - added) {
      return fail(block.offset, "a row does not fit its block");
    }
    block.key.resize(static_cast<std::size_t>(shared));
    block.key += head(rows, static_cast<std::size_t>(added));
    block.value = head(tail(rows, static_cast<std::size_t>(added)), static_cast<std::size_t>(value_size));
    rows.remove_prefix(static_cast<std::size_t>(added + value_size));
    return spend(block.key.size());
  }

  const InputFile* file_;
  std::uint64_t budget_ = 0;  // Bytes of blocks and keys that may still be decoded.
  std::string_view damage_ = "the checkpoint's index is damaged: ";
  Limits limits_;
  bool is_capped_ = false;
  Block directory_, block_;
  std::string key_;
  bool has_row_ = false;
  Status status_;
};

}  // namespace tfgraph_lite::detail
