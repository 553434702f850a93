#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "tfgraph_lite/base/detail/hosted/buffered_sink.hpp"
#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/limit_text.hpp"
#include "tfgraph_lite/view/hosted/tensor_content.hpp"
#include "tfgraph_lite/wire/detail/hosted/encoder.hpp"

namespace tfgraph_lite {

namespace detail {

// Stops counting once past `most`.
inline Result<std::uint64_t> strings_content_size(const TensorView& tensor, std::uint64_t most) {
  Result<StringDecoder> strings = StringDecoder::open(tensor);
  if (!strings) return strings.error();
  std::uint64_t total = 0, left = strings->size();
  for (std::string_view text; strings->next(text); --left) {
    const std::uint64_t each = varint_size(text.size()) + text.size();
    if (strings->is_repeating()) return left > most / each ? ~std::uint64_t{0} : total + left * each;
    total += each;
  }
  return total;
}

inline void write_strings(StringDecoder strings, BufferedSink& out) {
  StringDecoder lengths = strings;
  std::string length;
  for (std::string_view text; !out.failed() && lengths.next(text); length.clear()) {
    append_varint(length, text.size());
    out.write(length);
  }
  for (std::string_view text; !out.failed() && strings.next(text);) out.write(text);
}

inline void write_numbers(NumberDecoder numbers, BufferedSink& out) {
  if (const Bytes stored = numbers.contiguous(); !stored.empty()) return out.write(stored);
  const unsigned width = numbers.format().size();
  std::string block;
  bool is_block_repeated = false;
  for (std::uint64_t left = numbers.size() * width; left != 0 && !out.failed(); left -= block.size()) {
    block.resize(static_cast<std::size_t>(std::min<std::uint64_t>(left, BufferedSink::kCapacity)));
    if (!is_block_repeated) {
      is_block_repeated = numbers.is_repeating();
      std::uint64_t bits = 0;
      for (char *at = block.data(), *end = at + block.size(); at != end && numbers.next(bits);) {
        for (unsigned i = 0; i < width; ++i) *at++ = static_cast<char>(bits >> 8 * i);
      }
    }
    out.write(block);
  }
}

}  // namespace detail

TFGRAPH_LITE_DEFINE Result<std::uint64_t> content_size(const TensorView& tensor, const Limits& limits) {
  Result<std::uint64_t> size = std::uint64_t{0};
  if (tensor.dtype() == DType::string) {
    size = detail::strings_content_size(tensor, std::min(limits.max_tensor_bytes, ~std::uint64_t{0} / 2));
  } else {
    const Result<detail::NumberDecoder> numbers = detail::NumberDecoder::open(tensor);
    if (!numbers) return numbers.error();
    size = numbers->size() * numbers->format().size();
  }
  if (!size || *size <= limits.max_tensor_bytes) return size;
  return detail::make_error(Errc::too_large, detail::past_limit("its values expand to too many bytes",
                                                                "max_tensor_bytes", limits.max_tensor_bytes));
}

TFGRAPH_LITE_DEFINE Status write_content(const TensorView& tensor, Sink& sink, const Limits& limits) {
  if (const Result<std::uint64_t> size = content_size(tensor, limits); !size) return size.error();
  detail::BufferedSink out(sink);
  if (tensor.dtype() == DType::string) {
    detail::write_strings(*detail::StringDecoder::open(tensor), out);
  } else {
    detail::write_numbers(*detail::NumberDecoder::open(tensor), out);
  }
  return out.finish();
}

}  // namespace tfgraph_lite
