#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/buffered_sink.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/share.hpp"
#include "tfgraph_lite/io/detail/model_files.hpp"
#include "tfgraph_lite/weights/detail/bundle/bundle_index.hpp"
#include "tfgraph_lite/weights/detail/bundle/slices.hpp"
#include "tfgraph_lite/weights/detail/v1/v1_values.hpp"

namespace tfgraph_lite::detail {

struct Bundle {
  std::string path;
  std::shared_ptr<const ModelFiles> files;  // Null if the checkpoint is in memory,
  std::vector<FileHandle> shards;           // and these are empty if it is not.
  BundleIndex index;
  Array<std::unique_ptr<const V1File>> v1_files;  // Only a V1 checkpoint has any.
};

inline Result<FileHandle> open_shard(const ModelFiles& files, const std::string& name, std::string_view absence) {
  Result<FileHandle> shard = files.open(name, absence);
  if (shard.error().code() != Errc::not_found) return shard;
  return file_error(shard.error().path(), Errc::bad_checkpoint, absence);
}

/// Turns the stored pieces of one variable into `tensor_content`. Of a bundle, it holds a chunk of each at a time.
class VariableReader {
 public:
  /// Without `will_write`, a V1 checkpoint's numbers are not read.
  VariableReader(const Bundle& bundle, const Variable& variable, bool will_write)
      : bundle_(bundle), variable_(variable), will_write_(will_write) {}

  /// Finds the pieces that `wanted` lies in, and checks everything but their checksums.
  Status open(Slice wanted) {
    if (!is_string() && number_format(variable_.type.dtype).kind == NumberKind::none) {
      const std::string_view name = dtype_name(variable_.type.dtype);
      return index_error(Errc::unsupported,
                         concat("values of dtype ", name.empty() ? "unknown" : name, " cannot be read"));
    }
    if (!resolve_slice(wanted, variable_.type.shape.sizes())) {
      return index_error(Errc::bad_argument, "the slice that was asked for lies outside it");
    }
    size_ = static_cast<std::uint64_t>(product_of_sizes(shape_of_slice(wanted))) * dtype_size(variable_.type.dtype);
    runs_ = RunMerger(std::move(wanted));
    const std::vector<Slice> whole(1);
    for (const Slice& stored : is_sliced() ? Access::storage(variable_).slices : whole) {
      if (Status status = add_slice(stored); !status) return status;
    }
    const bool is_complete =
        walk([&](Piece& /*piece*/, const Stretch& run) { size_ += is_string() ? run.lengths.size() + run.size : 0; });
    return is_complete ? Status() : index_error(Errc::bad_checkpoint, "its slices overlap or leave a gap");
  }

  std::uint64_t size() const { return size_; }

  /// Writes nothing unless every checksum matches.
  Status write(Sink& sink) {
    for (Piece& piece : pieces_) {
      if (Status status = piece.storage == nullptr ? Status() : verify_checksum(piece); !status) return status;
    }
    BufferedSink out(sink);
    if (is_string()) walk([&](Piece& /*piece*/, const Stretch& run) { out.write(run.lengths); });
    const unsigned width = bundle_.index.is_big_endian ? number_format(variable_.type.dtype).size() : 0;
    Status status;
    walk([&](Piece& piece, const Stretch& run) {
      if (!status || out.failed()) return;
      status = read_stretch(piece, run, [&](std::string_view chunk) {
        out.write(width > 1 ? Bytes(swap_bytes(chunk, width)) : Bytes(chunk));
        return !out.failed();
      });
    });
    return status ? out.finish() : status;
  }

 private:
  static constexpr std::size_t kCrcSize = 4, kLongestVarint = 10;

  // Elements that are stored together. Strings are stored as varint lengths, a checksum of those, and then the text.
  struct Stretch {
    std::string_view lengths;
    std::uint64_t offset = 0, size = 0;  // Of the numbers or the text, in the file.
  };
  struct Piece {
    Stretch whole;
    FileHandle file;
    const VariableStorage* storage = nullptr;  // Null in a V1 checkpoint, whose checksums cover blocks.
    SharedBytes start;                         // Holds the lengths, and in a bundle their checksum.
    SharedBytes window;                        // What was read last, and from where.
    std::uint64_t window_offset = 0;
  };

  bool is_string() const { return variable_.type.dtype == DType::string; }
  bool is_sliced() const { return !Access::storage(variable_).slices.empty(); }

  Error index_error(Errc code, std::string_view cause) const {
    return with_path(variable_error(code, variable_.key, cause), bundle_.path);
  }
  Error shard_error(const Piece& piece, std::string_view cause) const {
    const Error worded = variable_error(Errc::bad_checkpoint, variable_.key, cause);
    return with_path(with_cause(Error(worded.code(), piece.storage->offset), worded.cause()), piece.file->path());
  }
  Error naming_variable(const Error& error) const {
    const Error named = variable_error(error.code(), variable_.key, error.cause());
    return with_cause(error, named.cause());
  }

  Result<FileHandle> shard_of(const VariableStorage& storage) const {
    constexpr std::string_view kAbsence = "the shard that holds it is missing";
    if (storage.shard < bundle_.shards.size()) return bundle_.shards[static_cast<std::size_t>(storage.shard)];
    if (bundle_.files == nullptr) return make_error(Errc::bad_checkpoint, kAbsence);
    const std::string numbers = shard_numbers(storage.shard, bundle_.index.shard_count);
    return open_shard(*bundle_.files, concat(bundle_.files->checkpoint_prefix, ".data", numbers), kAbsence);
  }

  Status add_slice(const Slice& as_listed) {
    Slice slice = as_listed;
    if (!resolve_slice(slice, variable_.type.shape.sizes()))
      return index_error(Errc::bad_checkpoint, "a slice lies outside it");
    if (!runs_.needs(slice)) return {};
    if (!bundle_.v1_files.empty()) return add_v1_slice(as_listed, slice);
    const Variable* row =
        is_sliced() ? find_by_key(bundle_.index.slices, slice_key(variable_.key, as_listed)) : &variable_;
    if (row == nullptr) return index_error(Errc::bad_checkpoint, "one of its slices is missing from the index");
    if (!used_rows_.insert(std::string(row->key))) return index_error(Errc::bad_checkpoint, "it lists a slice twice");
    if (row->type.dtype != variable_.type.dtype || row->type.shape.sizes() != shape_of_slice(slice) ||
        !(row == &variable_ || Access::storage(*row).slices.empty())) {
      return index_error(Errc::bad_checkpoint, "one of its slices has the wrong dtype or shape");
    }
    runs_.add(slice);
    return add_piece(*row);
  }

  Status add_v1_slice(const Slice& as_listed, const Slice& resolved) {
    const VariableStorage& storage = Access::storage(variable_);
    if (storage.slice_files.empty()) return index_error(Errc::bad_argument, "it belongs to another checkpoint");
    const std::size_t number = storage.slice_files[distance(storage.slices.data(), &as_listed)];
    if (number >= bundle_.v1_files.size()) return index_error(Errc::bad_argument, "it belongs to another checkpoint");
    runs_.add(resolved);
    Piece& piece = pieces_.emplace_back();
    if (!will_write_ && !is_string()) return {};
    const std::string key = slice_key(variable_.key, as_listed);
    if (!used_rows_.insert(std::string(key))) return index_error(Errc::bad_checkpoint, "it lists a slice twice");
    const V1File& file = *bundle_.v1_files[number];
    const Result<SharedBytes> row = file.read(key);
    const auto count = static_cast<std::uint64_t>(product_of_sizes(shape_of_slice(resolved)));
    const Result<V1Values> values = row ? decode_v1_row(*row, variable_.type.dtype, count) : row.error();
    if (!values) return with_path(naming_variable(values.error()), file.path());
    piece.file = share_new<InputFile>(values->data);
    piece.start = values->lengths;
    piece.whole = {piece.start.text(), 0, values->data.size()};
    return {};
  }

  Status add_piece(const Variable& row) {
    const VariableStorage& storage = Access::storage(row);
    const auto count = static_cast<std::uint64_t>(product_of_sizes(row.type.shape.sizes()));
    if (!is_string() && storage.size != count * dtype_size(row.type.dtype)) {
      return index_error(Errc::bad_checkpoint, concat(storage.size, " bytes do not fit its dtype and shape"));
    }
    const Result<FileHandle> shard = shard_of(storage);
    if (!shard) return naming_variable(shard.error());
    Piece& piece = pieces_.emplace_back(Piece{{{}, storage.offset, storage.size}, *shard, &storage, {}, {}, 0});
    if (storage.offset + storage.size > piece.file->size()) {
      return shard_error(piece, concat("the file is truncated: it has ", piece.file->size(), " bytes, and needs ",
                                       storage.offset + storage.size));
    }
    if (!is_string()) return {};
    const std::uint64_t most = count < storage.size / kLongestVarint ? count * kLongestVarint + kCrcSize : storage.size;
    const Result<SharedBytes> start = piece.file->read(storage.offset, std::min(most, storage.size));
    if (!start) return naming_variable(start.error());
    piece.start = *start;
    return split_strings(count, piece) ? Status() : shard_error(piece, "its strings' lengths are damaged");
  }

  static bool split_strings(std::uint64_t count, Piece& piece) {
    std::string_view rest = piece.start.text();
    std::uint64_t total = 0;
    for (std::uint64_t i = 0, length = 0; i < count; ++i, total += length) {
      if (!take_varint(rest, length) || length > piece.storage->size - total) return false;
    }
    const std::string_view lengths = head(piece.start.text(), piece.start.size() - rest.size());
    piece.whole = {lengths, piece.storage->offset + lengths.size() + kCrcSize, total};
    return rest.size() >= kCrcSize && piece.storage->size == lengths.size() + kCrcSize + total;
  }

  // Gives `take` a stretch in chunks of whole numbers, until it returns false. Short ones share a read.
  template <class Take>
  Status read_stretch(Piece& piece, const Stretch& stretch, const Take& take) const {
    constexpr std::uint64_t kPage = 4096, kAllWindows = 1024;  // In pages.
    const std::uint64_t reach = std::clamp(kAllWindows / pieces_.size() * kPage, kPage, InputFile::kChunk);
    for (std::uint64_t at = stretch.offset, end = at + stretch.size; at < end;) {
      if (at < piece.window_offset || at - piece.window_offset >= piece.window.size()) {
        Result<SharedBytes> next = piece.file->read(at, std::min(reach, piece.whole.offset + piece.whole.size - at));
        if (!next) return naming_variable(next.error());
        piece.window = *std::move(next);
        piece.window_offset = at;
      }
      const std::string_view held = tail(piece.window.text(), static_cast<std::size_t>(at - piece.window_offset));
      const std::string_view chunk = head(held, static_cast<std::size_t>(std::min(end - at, reach)));
      if (!take(chunk)) break;
      at += chunk.size();
    }
    return {};
  }

  // A checksum covers each length as a fixed-size number, in the writer's byte order.
  std::string as_stored(std::uint64_t number) const {
    std::string bytes(number >> 32 == 0 ? 4 : 8, '\0');
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      bytes[bundle_.index.is_big_endian ? bytes.size() - 1 - i : i] = static_cast<char>(number >> 8 * i);
    }
    return bytes;
  }

  Status verify_checksum(Piece& piece) const {
    std::uint32_t crc = 0;
    bool matches = true;
    if (is_string()) {
      std::string_view lengths = piece.whole.lengths;
      for (std::uint64_t length = 0; take_varint(lengths, length);) crc = crc32c(as_stored(length), crc);
      const std::string_view stored = head(tail(piece.start.text(), piece.whole.lengths.size()), kCrcSize);
      matches = stored == as_stored(mask_crc(crc));
      crc = crc32c(stored, crc);
    }
    Status status = read_stretch(piece, piece.whole, [&](std::string_view chunk) {
      crc = crc32c(chunk, crc);
      return matches;
    });
    if (!status || (matches && mask_crc(crc) == piece.storage->masked_crc)) return status;
    return shard_error(piece, "its checksum does not match, so the file is damaged or not this index's own");
  }

  // Gives `visit` each wanted run with its piece, and tells whether they were all there.
  template <class Visit>
  bool walk(const Visit& visit) {
    Array<Stretch> rests;
    rests.reserve(pieces_.size());
    for (const Piece& piece : pieces_) rests.push_back(piece.whole);
    std::vector<std::uint64_t> taken(pieces_.size());
    RunMerger runs = runs_;
    for (RunMerger::Run run; runs.next(run);) {
      take_elements(rests[run.box], run.first - taken[run.box]);
      visit(pieces_[run.box], take_elements(rests[run.box], run.count));
      taken[run.box] = run.first + run.count;
    }
    return runs.is_complete();
  }

  Stretch take_elements(Stretch& rest, std::uint64_t count) const {
    Stretch first{rest.lengths, rest.offset, count * dtype_size(variable_.type.dtype)};
    for (std::uint64_t i = 0, length = 0; i < count && take_varint(rest.lengths, length); ++i) first.size += length;
    first.lengths.remove_suffix(rest.lengths.size());
    rest.offset += first.size;
    return first;
  }

  static std::string swap_bytes(std::string_view numbers, unsigned width) {
    std::string swapped(numbers);
    for (std::size_t i = 0; i < swapped.size(); i += width) std::reverse(&swapped[i], &swapped[i] + width);
    return swapped;
  }

  const Bundle& bundle_;
  const Variable& variable_;
  bool will_write_;
  KeyTable used_rows_;
  Array<Piece> pieces_;
  RunMerger runs_;
  std::uint64_t size_ = 0;
};

}  // namespace tfgraph_lite::detail
