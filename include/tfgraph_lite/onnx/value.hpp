#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tfgraph_lite/eval/tensor.hpp"

namespace tfgraph_lite {
namespace detail::lowering {
struct ValueData;
}  // namespace detail::lowering

namespace onnx {

/// A tensor of the ONNX graph that is being built, in TensorFlow's layout. It is valid until the export returns.
/// One that is false stands for an optional input that is left out, or for what could not be built.
class Value {
 public:
  Value() = default;
  explicit Value(detail::lowering::ValueData* data) : data_(data) {}

  explicit operator bool() const { return data_ != nullptr; }
  bool operator==(const Value& other) const { return data_ == other.data_; }
  bool operator!=(const Value& other) const { return data_ != other.data_; }

  /// What is known of it. A quantized dtype is given as the plain integer.
  const TensorType& type() const;
  DType dtype() const { return type().dtype; }
  const Shape& shape() const { return type().shape; }
  /// Its elements, if it is a constant.
  std::optional<Tensor> constant() const;

  /// For the library's own use.
  detail::lowering::ValueData* operator->() const { return data_; }

 private:
  detail::lowering::ValueData* data_ = nullptr;
};

/// An attribute of an ONNX node, such as `{"axis", -1}`.
class Attribute {
 public:
  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  Attribute(std::string_view name, T number) : key_(name) {
    if constexpr (std::is_floating_point_v<T>) {
      set_float(static_cast<float>(number));
    } else {
      set_integer(static_cast<std::int64_t>(number));
    }
  }
  Attribute(std::string_view name, std::string_view text);
  Attribute(std::string_view name, const std::vector<std::int64_t>& numbers);
  Attribute(std::string_view name, const std::vector<float>& numbers);
  Attribute(std::string_view name, const std::vector<std::string>& texts);

  const std::string& key() const { return key_; }
  /// The value, if it is an integer or a list of them.
  const std::vector<std::int64_t>& integers() const { return integers_; }
  /// The `AttributeProto`.
  const std::string& bytes() const { return bytes_; }

 private:
  void set_float(float number);
  void set_integer(std::int64_t number);

  std::string key_, bytes_;
  std::vector<std::int64_t> integers_;
};

}  // namespace onnx
}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/onnx/detail/value.ipp"
#endif
