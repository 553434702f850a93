#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include "output.hpp"
#include "tfgraph_lite/base/hosted/json_string.hpp"
#include "tfgraph_lite/ops/tensor_type.hpp"

namespace tfgraph {

/// Writes one line of JSON, putting the commas in.
class Json {
 public:
  Json& begin_object() { return open('{'); }
  Json& end_object() { return close('}'); }
  Json& begin_array() { return open('['); }
  Json& end_array() { return close(']'); }

  Json& key(std::string_view name) {
    value(name).text_ += ": ";
    needs_comma_ = false;
    return *this;
  }

  Json& null() { return literal("null"); }
  Json& value(std::string_view text) {
    tfgraph_lite::append_json_string(literal("").text_, text);
    return *this;
  }
  template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer>>>
  Json& value(Integer number) {
    if constexpr (std::is_same_v<Integer, bool>) {
      return literal(number ? "true" : "false");
    } else {
      return literal(std::to_string(number));
    }
  }
  Json& value(tfgraph_lite::DType dtype) { return text_or_null(dtype_name(dtype)); }
  Json& value(const tfgraph_lite::Shape& shape) { return shape.has_rank() ? array(shape) : null(); }
  /// Text that is JSON already.
  Json& raw(std::string_view json) { return literal(json); }
  Json& text_or_null(std::string_view text) { return text.empty() ? null() : value(text); }

  template <class Value>
  Json& member(std::string_view name, const Value& given) {
    return key(name).value(given);
  }

  template <class Values>
  Json& array(const Values& values) {
    begin_array();
    for (const auto& element : values) value(element);
    return end_array();
  }

  /// The members that every tensor has, inside an object that the caller opens.
  Json& tensor_members(std::string_view name, const tfgraph_lite::TensorType& type) {
    return key("name").text_or_null(name).member("dtype", type.dtype).member("shape", type.shape);
  }

  /// Prints the line and starts another.
  void print_line() {
    print(text_ += '\n');
    text_.clear();
    needs_comma_ = false;
  }

 private:
  Json& literal(std::string_view text) {
    text_.append(needs_comma_ ? ", " : "").append(text);
    needs_comma_ = true;
    return *this;
  }
  Json& open(char bracket) {
    literal({&bracket, 1}).needs_comma_ = false;
    return *this;
  }
  Json& close(char bracket) {
    text_ += bracket;
    needs_comma_ = true;
    return *this;
  }

  std::string text_;
  bool needs_comma_ = false;
};

}  // namespace tfgraph
