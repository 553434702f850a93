#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "tfgraph_lite/view/detail/number_format.hpp"

namespace tfgraph_lite::detail {

/// `number_format` as a table, which takes less flash.
inline constexpr struct NumberFormats {
  static constexpr std::uint32_t kCount = static_cast<std::uint32_t>(DType::uint4) + 1;

  NumberFormat of[kCount];

  constexpr NumberFormats() {
    for (std::uint32_t number = 0; number < kCount; ++number) of[number] = number_format(static_cast<DType>(number));
  }
} kNumberFormats;

/// `NumberDecoder` for values that arrive in pieces: turns a tensor's stored runs into blocks of little-endian numbers.
class ValueDecoder {
 public:
  static constexpr unsigned kBlockSize = 64;  // A multiple of every element's size.

  void begin(DType dtype) {
    const auto number = static_cast<std::uint32_t>(dtype);
    format_ = &kNumberFormats.of[number < NumberFormats::kCount ? number : 0];
    shift_ = used_ = repeats_ = 0;
    number_ = 0;
    for (std::byte& byte : block_) byte = {};
  }

  const NumberFormat& format() const { return *format_; }

  void begin_run(PayloadField field) {
    is_varint_ = field != PayloadField::tensor_content && (!format_->is_float() || field == PayloadField::half_val);
  }
  /// What is wrong with a run that ends here.
  Errc end_run() const { return shift_ == 0 ? Errc::ok : shift_ == kTooLong ? Errc::bad_varint : Errc::bad_packed; }

  /// Moves `at` on until there are whole blocks to give, or to `end`.
  Bytes decode(const std::byte*& at, const std::byte* end) {
    const std::size_t blocks = distance(at, end) / kBlockSize;
    if (kFastPaths && blocks > 1 && !is_varint_ && format_->bits % 8 == 0 && used_ == 0 && shift_ == 0) {
      const Bytes as_stored(at, (blocks - 1) * kBlockSize);  // The last may be needed for `repeat_last`.
      at = as_stored.end();
      return as_stored;
    }
    while (at != end && used_ != kBlockSize) add(to_unsigned(*at++));
    if (used_ != kBlockSize) return {};
    used_ = 0;
    return block_;
  }

  /// After the last run, gives the next block: what is left, and then the last element, or zero, over and over.
  /// Half of a complex number is ignored.
  Bytes repeat_last() {
    if (kFastPaths && repeats_ == 2) return block_;  // It holds nothing else by now.
    const unsigned element = format_->size() * format_->parts;
    for (unsigned i = used_ & ~(element - 1); i != kBlockSize; ++i) block_[i] = block_[(i - element) % kBlockSize];
    used_ = 0;
    if constexpr (kFastPaths) ++repeats_;
    return block_;
  }

 private:
  static constexpr unsigned kTooLong = 7 * kMaxVarintSize;

  void add(unsigned byte) {
    if (shift_ == kTooLong) return;
    const bool is_varint = is_varint_;
    number_ |= std::uint64_t{byte & (is_varint ? 0x7fU : 0xffU)} << shift_;
    shift_ = static_cast<std::uint8_t>(shift_ + 8 - unsigned{is_varint});
    if (is_varint ? byte >= 0x80 : shift_ < format_->bits) return;
    std::uint64_t number = std::exchange(number_, 0);
    shift_ = 0;
    if (format_->bits < 8) number = format_->kind == NumberKind::boolean ? (number != 0 ? 1 : 0) : number & 0xf;
    for (unsigned left = format_->size(); left != 0; --left, number >>= 8)
      block_[used_++] = static_cast<std::byte>(number);
  }

  const NumberFormat* format_ = nullptr;
  std::uint8_t shift_ = 0, used_ = 0, repeats_ = 0;
  bool is_varint_ = false;
  std::uint64_t number_ = 0;
  std::byte block_[kBlockSize];
};

}  // namespace tfgraph_lite::detail
