#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/hosted/buffered_sink.hpp"
#include "tfgraph_lite/weights/bundle/bundle_index.hpp"
#include "tfgraph_lite/weights/bundle/slices.hpp"
#include "tfgraph_lite/weights/checkpoint_files.hpp"
#include "tfgraph_lite/weights/v1/v1_values.hpp"

namespace tfgraph_lite::detail {

struct Bundle {
  CheckpointFiles files;            // Empty if the checkpoint is in memory,
  std::vector<SharedBytes> shards;  // and these are empty if it is not.
  BundleIndex index;
  std::vector<std::unique_ptr<const V1File>> v1_files;  // Only a V1 checkpoint has any.
};

/// Turns the stored pieces of one variable into `tensor_content`. Shards are mapped only while it lives.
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
        walk([&](Stretch run) { size_ += is_string() ? run.lengths.size() + run.data.size() : 0; });
    return is_complete ? Status() : index_error(Errc::bad_checkpoint, "its slices overlap or leave a gap");
  }

  std::uint64_t size() const { return size_; }

  /// Writes nothing unless every checksum matches.
  Status write(Sink& sink) const {
    for (const Piece& piece : pieces_) {
      if (piece.storage == nullptr || matches_checksum(piece)) continue;
      return shard_error(*piece.storage, "its checksum does not match, so the file is damaged or not this index's own");
    }
    BufferedSink out(sink);
    if (is_string()) walk([&](Stretch run) { out.write(run.lengths); });
    const unsigned width = bundle_.index.is_big_endian ? number_format(variable_.type.dtype).size() : 0;
    if (width > 1) {
      walk([&](Stretch run) { write_swapped(run.data, width, out); });
    } else {
      walk([&](Stretch run) { out.write(run.data); });
    }
    return out.finish();
  }

 private:
  static constexpr std::size_t kCrcSize = 4;

  // Elements that are stored together. Strings are stored as varint lengths, a checksum of those, and then the text.
  struct Stretch {
    std::string_view lengths, data;
  };
  struct Piece : Stretch {
    const VariableStorage* storage;  // Null in a V1 checkpoint, whose checksums cover blocks.
    std::uint64_t taken;             // Elements that a walk has removed from its front.
  };

  bool is_string() const { return variable_.type.dtype == DType::string; }
  bool is_sliced() const { return !Access::storage(variable_).slices.empty(); }

  Error index_error(Errc code, std::string_view cause) const {
    return with_path(variable_error(code, variable_.key, cause), bundle_.files.index);
  }
  std::string shard_path(const VariableStorage& storage) const {
    return bundle_.files.shard(storage.shard, bundle_.index.shard_count);
  }
  Error shard_error(const VariableStorage& storage, std::string_view cause) const {
    const Error worded = variable_error(Errc::bad_checkpoint, variable_.key, cause);
    return with_path(with_cause(Error(worded.code(), storage.offset), worded.cause()), shard_path(storage));
  }

  Result<Bytes> shard_of(const VariableStorage& storage) {
    if (storage.shard < bundle_.shards.size()) return Bytes(bundle_.shards[static_cast<std::size_t>(storage.shard)]);
    if (const auto found = mapped_.find(storage.shard); found != mapped_.end()) return Bytes(found->second);
    const Result<SharedBytes> shard = map_shard(shard_path(storage));
    if (shard) return Bytes(mapped_[storage.shard] = *shard);
    return with_path(variable_error(shard.error().code(), variable_.key, shard.error().cause()), shard.error().path());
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
    if (++uses_of_row_[row->key] > 1) return index_error(Errc::bad_checkpoint, "it lists a slice twice");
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
    pieces_.push_back({{}, nullptr, 0});
    if (!will_write_ && !is_string()) return {};
    const std::string key = slice_key(variable_.key, as_listed);
    if (++uses_of_row_[key] > 1) return index_error(Errc::bad_checkpoint, "it lists a slice twice");
    const V1File& file = *bundle_.v1_files[number];
    const Result<SharedBytes> bytes = mapped_.count(number) != 0 ? mapped_[number] : file.map();
    const Result<SharedBytes> row = bytes ? file.read(mapped_[number] = *bytes, key) : bytes.error();
    const auto count = static_cast<std::uint64_t>(product_of_sizes(shape_of_slice(resolved)));
    const Result<V1Values> values = row ? decode_v1_row(*row, variable_.type.dtype, count) : row.error();
    if (!values) {
      const Error& error = values.error();
      return with_path(with_cause(error, variable_error(error.code(), variable_.key, error.cause()).cause()),
                       file.path());
    }
    decoded_.push_back(*values);
    pieces_.back().lengths = values->lengths.text();
    pieces_.back().data = values->data.text();
    return {};
  }

  Status add_piece(const Variable& row) {
    const VariableStorage& storage = Access::storage(row);
    const auto count = static_cast<std::uint64_t>(product_of_sizes(row.type.shape.sizes()));
    if (!is_string() && storage.size != count * dtype_size(row.type.dtype)) {
      return index_error(Errc::bad_checkpoint, concat(storage.size, " bytes do not fit its dtype and shape"));
    }
    const Result<Bytes> shard = shard_of(storage);
    if (!shard) return shard.error();
    if (storage.offset + storage.size > shard->size()) {
      return shard_error(storage, concat("the file is truncated: it has ", shard->size(), " bytes, and needs ",
                                         storage.offset + storage.size));
    }
    Piece piece{{{}, {shard->text().data() + storage.offset, static_cast<std::size_t>(storage.size)}}, &storage, 0};
    if (is_string() && !split_strings(count, piece)) return shard_error(storage, "its strings' lengths are damaged");
    pieces_.push_back(piece);
    return {};
  }

  static bool split_strings(std::uint64_t count, Piece& piece) {
    std::string_view rest = piece.data;
    std::uint64_t total = 0;
    for (std::uint64_t i = 0, length = 0; i < count; ++i, total += length) {
      if (!take_varint(rest, length) || length > piece.data.size() - total) return false;
    }
    piece.lengths = head(piece.data, piece.data.size() - rest.size());
    piece.data = tail(rest, kCrcSize);
    return rest.size() == kCrcSize + total;
  }

  // A checksum covers each length as a fixed-size number, in the writer's byte order.
  std::string as_stored(std::uint64_t number) const {
    std::string bytes(number >> 32 == 0 ? 4 : 8, '\0');
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      bytes[bundle_.index.is_big_endian ? bytes.size() - 1 - i : i] = static_cast<char>(number >> 8 * i);
    }
    return bytes;
  }

  bool matches_checksum(const Piece& piece) const {
    std::uint32_t crc = 0;
    if (is_string()) {
      std::string_view lengths = piece.lengths;
      for (std::uint64_t length = 0; take_varint(lengths, length);) crc = crc32c(as_stored(length), crc);
      const std::string_view stored(piece.data.data() - kCrcSize, kCrcSize);
      if (stored != as_stored(mask_crc(crc))) return false;
      crc = crc32c(stored, crc);
    }
    return mask_crc(crc32c(piece.data, crc)) == piece.storage->masked_crc;
  }

  // Gives `visit` each wanted run, and tells whether they were all there.
  template <class Visit>
  bool walk(const Visit& visit) const {
    std::vector<Piece> rests = pieces_;
    RunMerger runs = runs_;
    for (RunMerger::Run run; runs.next(run);) {
      Piece& rest = rests[run.box];
      take_elements(rest, run.first - rest.taken);
      visit(take_elements(rest, run.count));
    }
    return runs.is_complete();
  }

  Stretch take_elements(Piece& rest, std::uint64_t count) const {
    const Stretch before{rest.lengths, rest.data};
    std::uint64_t size = count * dtype_size(variable_.type.dtype);
    for (std::uint64_t i = 0, length = 0; i < count && take_varint(rest.lengths, length); ++i) size += length;
    rest.data = tail(rest.data, static_cast<std::size_t>(size));
    rest.taken += count;
    return {head(before.lengths, before.lengths.size() - rest.lengths.size()),
            head(before.data, static_cast<std::size_t>(size))};
  }

  static void write_swapped(std::string_view numbers, unsigned width, BufferedSink& out) {
    for (; !numbers.empty() && !out.failed(); numbers = tail(numbers, BufferedSink::kCapacity)) {
      std::string swapped(head(numbers, BufferedSink::kCapacity));
      for (std::size_t i = 0; i < swapped.size(); i += width) std::reverse(&swapped[i], &swapped[i] + width);
      out.write(swapped);
    }
  }

  const Bundle& bundle_;
  const Variable& variable_;
  bool will_write_;
  std::map<std::uint64_t, SharedBytes> mapped_;
  std::map<std::string, std::size_t> uses_of_row_;
  std::vector<V1Values> decoded_;
  std::vector<Piece> pieces_;
  RunMerger runs_;
  std::uint64_t size_ = 0;
};

}  // namespace tfgraph_lite::detail
