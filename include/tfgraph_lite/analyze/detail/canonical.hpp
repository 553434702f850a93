#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/view/attr.hpp"
#include "tfgraph_lite/view/detail/tensor_decoder.hpp"
#include "tfgraph_lite/view/hosted/unique.hpp"

// Forms of an attr that do not depend on how it was encoded.
namespace tfgraph_lite::detail {

/// A hash of what is added, in order. It tells accidents apart, not forgeries.
struct Digest {
  std::uint64_t value = 0;

  Digest& add(std::uint64_t word) {
    value = (value ^ word ^ (word >> 29)) * 0xbf58476d1ce4e5b9 + 0x9e3779b97f4a7c15;
    value ^= value >> 32;
    return *this;
  }
  Digest& add(std::string_view text) {
    for (const char c : text) value = (value ^ static_cast<unsigned char>(c)) * 0x100000001b3;
    return add(text.size());
  }
};

/// Of a tensor's values, however they are stored, in time that follows what is stored.
inline std::uint64_t digest_of_values(const TensorView& tensor) {
  Digest digest;
  std::uint64_t place = 0;
  if (Result<NumberDecoder> numbers = NumberDecoder::open(tensor)) {
    std::uint64_t last[2] = {};  // A complex number has two parts.
    for (std::uint64_t bits = 0; !numbers->is_repeating() && numbers->next(bits); ++place) {
      std::uint64_t& before = last[place % numbers->format().parts];
      if (bits != before) digest.add(place).add(before = bits);
    }
  } else if (Result<StringDecoder> strings = StringDecoder::open(tensor)) {
    for (std::string_view text, before; strings->next(text) && !strings->is_repeating(); ++place) {
      if (text != before) digest.add(place).add(before = text);
    }
  } else {
    digest.add(message_of(tensor).rest().text());
  }
  return digest.value;
}

/// Spells attrs so that equal values have equal bytes. Functions' names are left out, and tensors' values are hashed.
class CanonicalAttr {
 public:
  static std::string of(const AttrView& attr) {
    CanonicalAttr writer;
    writer.add(attr);
    return std::move(writer.bytes_);
  }

 private:
  void add(std::int64_t number) { bytes_.append(reinterpret_cast<const char*>(&number), sizeof number); }
  void add(bool flag) { add(std::int64_t{flag ? 1 : 0}); }
  void add(DType dtype) { add(static_cast<std::int64_t>(dtype)); }
  void add(float number) { bytes_.append(reinterpret_cast<const char*>(&number), sizeof number); }

  void add(std::string_view text) {
    add(static_cast<std::int64_t>(text.size()));
    bytes_ += text;
  }

  void add(const ShapeView& shape) {
    add(std::int64_t{shape.rank()});
    for (const std::int64_t size : shape) add(size);
  }

  void add(const TensorView& tensor) {
    add(tensor.dtype());
    add(tensor.shape());
    add(static_cast<std::int64_t>(digest_of_values(tensor)));
  }

  // `verify` has bounded this nesting.
  void add(const FuncRefView& func) {
    const std::vector<AttrView> attrs = unique_entries(func.attrs());
    add(func.name().empty());
    add(static_cast<std::int64_t>(attrs.size()));
    for (const AttrView& attr : attrs) {
      add(attr.key());
      add(attr);
    }
  }

  template <class T>
  void add_one(char mark, const Result<T>& value) {
    if (!value) return;
    bytes_ += mark;
    add(*value);
  }

  template <class List>
  void add_list(char mark, const Result<List>& list) {
    for (const auto& element : list.value_or({})) {
      bytes_ += mark;
      add(element);
    }
  }

  // An attr with no value is an empty list.
  void add(const AttrView& attr) {
    if (attr.kind() == AttrKind::list) {
      add_list('S', attr.as_strings());
      add_list('I', attr.as_ints());
      add_list('F', attr.as_floats());
      add_list('B', attr.as_bools());
      add_list('D', attr.as_dtypes());
      add_list('H', attr.as_shapes());
      add_list('T', attr.as_tensors());
      add_list('C', attr.as_funcs());
    } else {
      add_one('s', attr.as_string());
      add_one('i', attr.as_int());
      add_one('f', attr.as_float());
      add_one('b', attr.as_bool());
      add_one('d', attr.as_dtype());
      add_one('h', attr.as_shape());
      add_one('t', attr.as_tensor());
      add_one('c', attr.as_func());
      add_one('p', attr.as_placeholder());
    }
    bytes_ += attr.exists() ? '.' : '?';
  }

  std::string bytes_;
};

}  // namespace tfgraph_lite::detail
