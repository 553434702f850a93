#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tfgraph_lite/view/detail/number_format.hpp"
#include "tfgraph_lite/view/tensor.hpp"

// TensorFlow's rules for turning a `TensorProto` into elements, whatever type the caller wants them in.
namespace tfgraph_lite::detail {

inline constexpr std::size_t kMaxTensorRank = 254;
/// So many elements of any dtype have a size in bytes that fits 63 bits.
inline constexpr std::int64_t kMaxTensorElements = (std::int64_t{1} << 59) - 1;

/// A tensor's sizes. As in TensorFlow, `unknown_rank` means nothing here.
inline Range<Sizes> tensor_sizes(const TensorView& tensor) {
  return Range<Sizes>(Sizes(message_of(tensor).message(pb::TensorProto::tensor_shape)));
}

inline Error tensor_error(Errc code, const TensorView& tensor) {
  return Error(code, message_of(tensor).offset_of(message_of(tensor).rest().begin()));
}

constexpr Errc check_element_count(std::int64_t count, std::size_t rank) {
  return count < 0 || rank > kMaxTensorRank ? Errc::bad_tensor
         : count > kMaxTensorElements       ? Errc::too_large
                                            : Errc::ok;
}

/// The number of elements that a tensor's values must fill.
inline Result<std::uint64_t> count_elements(const TensorView& tensor) {
  if (tensor.is_left_out()) return Error(Errc::payload_left_out);
  const Range<Sizes> sizes = tensor_sizes(tensor);
  const std::int64_t count = product_of_sizes(sizes);
  if (const Errc code = check_element_count(count, sizes.count()); code != Errc::ok) return tensor_error(code, tensor);
  return static_cast<std::uint64_t>(count);
}

/// Yields the bits of each number of a tensor; a complex element is two numbers.
class NumberDecoder {
 public:
  /// Checks all that is stored, so that `next` cannot fail.
  static Result<NumberDecoder> open(const TensorView& tensor) {
    NumberDecoder decoder;
    decoder.format_ = number_format(tensor.dtype());
    if (decoder.format_.kind == NumberKind::none) return tensor_error(Errc::wrong_kind, tensor);
    const Result<std::uint64_t> count = count_elements(tensor);
    if (!count) return count.error();
    decoder.size_ = *count * decoder.format_.parts;
    if (*count == 0) return decoder;
    if (const Errc code = decoder.start(tensor); code != Errc::ok) return tensor_error(code, tensor);
    return decoder;
  }

  const NumberFormat& format() const { return format_; }
  std::uint64_t size() const { return size_; }
  /// True once the stored numbers have run out, so that the last element only repeats.
  bool is_repeating() const { return is_repeating_; }

  /// All the numbers, little-endian, if they are stored that way in one piece. Ask before calling `next`.
  /// A bool or a 4-bit number never is, since the rest of its byte may hold anything.
  Bytes contiguous() const {
    const std::uint64_t wanted = size_ * format_.size();
    if (is_varint_ || format_.bits % 8 != 0 || distance(at_, end_) < wanted) return {};
    return {at_, static_cast<std::size_t>(wanted)};
  }

  bool next(std::uint64_t& bits) {
    if (position_ == size_) return false;
    const auto part = static_cast<unsigned>(position_++) & (format_.parts - 1U);
    if (part == 0 && !is_repeating_) is_repeating_ = !read_element();
    bits = element_[part];
    return true;
  }

 private:
  Errc start(const TensorView& tensor) {
    if (const Bytes content = tensor.content(); !content.empty()) {
      enter(content);
      return content.size() == size_ * format_.size() ? Errc::ok : Errc::bad_tensor;
    }
    if (format_.field == PayloadField::float8_val) {  // Not a repeated field: the last one counts.
      enter(message_of(tensor).last(sized_tag(pb::TensorProto::float8_val)).body);
      return Errc::ok;
    }
    is_varint_ = !format_.is_float() || format_.field == PayloadField::half_val;
    runs_.tensor = message_of(tensor);
    for (NumberDecoder probe = *this; probe.next_run();) {
      if (const Errc code = probe.check_run(); code != Errc::ok) return code;
    }
    next_run();
    return Errc::ok;
  }

  Errc check_run() {
    if (!is_varint_) return distance(at_, end_) % format_.size() == 0 ? Errc::ok : Errc::bad_packed;
    for (std::uint64_t value = 0; at_ != end_;) {
      const Errc code = read_varint(at_, end_, value);
      if (code != Errc::ok) return code == Errc::truncated ? Errc::bad_packed : code;
    }
    return Errc::ok;
  }

  void enter(Bytes run) {
    at_ = run.begin();
    end_ = run.end();
  }

  bool next_run() {
    for (Payload run; runs_.next(run);) {
      if (run.field != format_.field || run.bytes.empty()) continue;
      enter(run.bytes);
      return true;
    }
    return false;
  }

  // Half of a complex number is ignored.
  bool read_element() {
    std::uint64_t first = 0;
    if (!read_number(first) || (format_.parts == 2 && !read_number(element_[1]))) return false;
    element_[0] = first;
    return true;
  }

  bool read_number(std::uint64_t& bits) {
    if (at_ == end_ && !next_run()) return false;
    std::uint64_t stored = 0;
    if (is_varint_) {
      read_varint(at_, end_, stored);
    } else {
      for (unsigned i = 0; i < format_.size(); ++i) stored |= std::uint64_t{to_unsigned(*at_++)} << 8 * i;
    }
    if (format_.kind == NumberKind::boolean) stored = stored != 0 ? 1 : 0;
    bits = stored & ~std::uint64_t{0} >> (64 - format_.bits);
    return true;
  }

  Payloads runs_;
  const std::byte* at_ = nullptr;  // What is left of the current run.
  const std::byte* end_ = nullptr;
  std::uint64_t size_ = 0, position_ = 0;
  std::uint64_t element_[2] = {};
  NumberFormat format_;
  bool is_varint_ = false, is_repeating_ = false;
};

/// Yields each element of a string tensor.
class StringDecoder {
 public:
  using Value = std::string_view;

  /// Checks all that is stored, so that `next` cannot fail.
  static Result<StringDecoder> open(const TensorView& tensor) {
    if (tensor.dtype() != DType::string) return tensor_error(Errc::wrong_kind, tensor);
    const Result<std::uint64_t> count = count_elements(tensor);
    if (!count) return count.error();
    StringDecoder decoder;
    decoder.size_ = *count;
    if (tensor.content().empty()) {
      decoder.typed_ = {message_of(tensor), pb::TensorProto::string_val};
    } else if (*count != 0 && !decoder.start(tensor.content())) {
      return tensor_error(Errc::bad_tensor, tensor);
    }
    return decoder;
  }

  std::uint64_t size() const { return size_; }
  bool is_repeating() const { return is_repeating_; }

  bool next(std::string_view& text) {
    if (position_ == size_) return false;
    ++position_;
    if (lengths_ == nullptr) {
      is_repeating_ = !typed_.next(element_);
    } else {
      std::uint64_t length = 0;
      read_varint(lengths_, text_, length);
      element_ = Bytes(text_, static_cast<std::size_t>(length)).text();
      text_ += element_.size();
    }
    text = element_;
    return true;
  }

 private:
  // `content` is all the lengths, then all the text.
  bool start(Bytes content) {
    lengths_ = text_ = content.begin();
    std::uint64_t total = 0;
    for (std::uint64_t i = 0, length = 0; i < size_; ++i) {
      if (read_varint(text_, content.end(), length, kMaxLengthSize) != Errc::ok) return false;
      total += length;
      if (total > content.size()) return false;
    }
    return total == distance(text_, content.end());
  }

  Items<std::string_view> typed_;
  const std::byte* lengths_ = nullptr;
  const std::byte* text_ = nullptr;
  std::uint64_t size_ = 0, position_ = 0;
  std::string_view element_;
  bool is_repeating_ = false;
};

}  // namespace tfgraph_lite::detail
