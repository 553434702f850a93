#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tfgraph_lite/ops/tensor_type.hpp"
#include "tfgraph_lite/rewrite/detail/patchwork.hpp"
#include "tfgraph_lite/rewrite/draft.hpp"

namespace tfgraph_lite {

class AttrValue;

namespace detail {

/// The `AttrValue` message.
Patchwork encode(const AttrValue& value);
/// A `TensorShapeProto`.
std::string encode_shape(const Shape& shape);
/// Numbers as `tensor_content` holds them.
std::string to_little_endian(Bytes numbers, std::size_t number_size);

}  // namespace detail

/// The value to give an attr. A faulty one, such as a tensor of the wrong size, fails the commit of its graph.
class AttrValue {
 public:
  /// A number, a bool, a string, a dtype, a shape or a tensor converts to an attr of that kind.
  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  AttrValue(T number)
      : AttrValue(std::is_floating_point_v<T> ? real(static_cast<float>(number))
                                              : varint(std::is_same_v<T, bool> ? AttrKind::boolean : AttrKind::integer,
                                                       static_cast<std::int64_t>(number))) {}
  AttrValue(std::string_view text);
  AttrValue(const std::string& text) : AttrValue(std::string_view(text)) {}
  AttrValue(const char* text) : AttrValue(std::string_view(text)) {}
  AttrValue(DType dtype);
  AttrValue(const Shape& shape);
  /// Stored as TensorFlow's Python stores it. A large one is read only when a draft is written.
  AttrValue(const Tensor& tensor);

  /// A copy of what a view shows, weights included.
  AttrValue(const ShapeView& shape) : AttrValue(Shape(shape)) {}
  AttrValue(const TensorView& tensor);
  AttrValue(const AttrView& attr);
  /// A copy of an attr in `draft.skeleton()`, which refers to large tensors and does not copy them.
  AttrValue(const Draft& draft, const AttrView& attr);
  AttrValue(const Model& model, const AttrView& attr) = delete;  // Make the draft once.

  AttrValue(const AttrValue& other);
  AttrValue(AttrValue&& other) noexcept;
  AttrValue& operator=(const AttrValue& other);
  AttrValue& operator=(AttrValue&& other) noexcept;
  ~AttrValue();

  /// A list of values of one kind, from any range or from braces.
  template <class Values = std::initializer_list<AttrValue>>
  static AttrValue list(const Values& values) {
    return list_of(std::vector<AttrValue>(values.begin(), values.end()));
  }
  /// A function of the library, and attrs to call it with.
  static AttrValue func(std::string_view name);
  static AttrValue func(std::string_view name, const std::map<std::string, AttrValue>& attrs);
  /// In a function's body, the value of the function's own attr of this name.
  static AttrValue placeholder(std::string_view name);

  /// A tensor from numbers in row-major order, which must be as wide as the dtype's: `std::uint16_t` bit patterns for
  /// float16, say, and pairs for a complex dtype.
  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  static AttrValue tensor(const TensorType& type, const std::vector<T>& numbers) {
    if constexpr (std::is_same_v<T, bool>) {
      return tensor(type, std::vector<std::uint8_t>(numbers.begin(), numbers.end()));
    } else {
      return tensor(type,
                    SharedBytes(detail::to_little_endian({numbers.data(), numbers.size() * sizeof(T)}, sizeof(T))));
    }
  }
  static AttrValue tensor(const TensorType& type, const std::vector<std::string>& strings);
  /// A tensor from its `tensor_content`: little-endian values; for strings, each length as a varint and then all bytes.
  static AttrValue tensor(const TensorType& type, const SharedBytes& content);
  /// The same from a source, which is read now if it is small, and otherwise each time that a draft is written.
  static AttrValue tensor(const TensorType& type, const std::shared_ptr<const Source>& content);

 private:
  friend detail::Patchwork detail::encode(const AttrValue& value);

  AttrValue(AttrKind kind, detail::Patchwork body);

  static AttrValue real(float number);
  static AttrValue varint(AttrKind kind, std::int64_t value);
  static AttrValue list_of(const std::vector<AttrValue>& values);
  bool is_number() const { return kind_ >= AttrKind::integer && kind_ <= AttrKind::dtype; }

  AttrKind kind_ = AttrKind::empty;  // `empty` where the body is a whole `AttrValue`.
  detail::Patchwork body_;           // Without its tag and length.
};

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/rewrite/detail/attr_value.ipp"
#endif
