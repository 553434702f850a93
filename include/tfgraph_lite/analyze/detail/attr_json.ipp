#pragma once

#include <charconv>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <utility>

#include "tfgraph_lite/analyze/attr_json.hpp"
#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/hosted/json_string.hpp"
#include "tfgraph_lite/view/hosted/tensor_content.hpp"
#include "tfgraph_lite/view/hosted/unique.hpp"

namespace tfgraph_lite {
namespace detail {

class AttrJson {
 public:
  explicit AttrJson(const AttrJsonOptions& options) : options_(options) {}

  Result<std::string> of(const AttrView& attr) {
    add(attr);
    if (!status_) return status_.error();
    return std::move(text_);
  }

 private:
  void add(std::string_view text) { append_json_string(text_, text); }
  void add(std::int64_t number) { text_ += std::to_string(number); }
  void add(bool flag) { text_ += flag ? "true" : "false"; }
  void add(float number) { add_real(number); }
  void add(DType dtype) { text_ += dtype_name(dtype).empty() ? "null" : concat('"', dtype_name(dtype), '"'); }

  template <class Real>
  void add_real(Real number) {
    if (std::isnan(number)) return add(std::string_view("nan"));
    if (std::isinf(number)) return add(std::string_view(number < 0 ? "-inf" : "inf"));
    char digits[32];
    const std::string_view written(digits, distance(digits, std::to_chars(digits, digits + 32, number).ptr));
    text_.append(written).append(written.find_first_of(".e") == std::string_view::npos ? ".0" : "");
  }

  void separate() { text_ += text_.back() == '[' || text_.back() == '{' ? "" : ", "; }

  template <class Elements>
  void add_all(const Elements& elements) {
    text_ += '[';
    for (const auto& element : elements) {
      separate();
      add(element);
    }
    text_ += ']';
  }

  void add(const ShapeView& shape) {
    if (shape.has_rank()) return add_all(shape);
    text_ += "null";
  }

  void add_number(std::uint64_t bits, const NumberFormat& format) {
    if (format.kind == NumberKind::boolean) return add(bits != 0);
    if (format.kind == NumberKind::signed_integer) return add(number_from_bits<std::int64_t>(bits, format));
    if (format.is_float() && format.bits == 64) return add_real(number_from_bits<double>(bits, format));
    if (format.is_float()) return add(number_from_bits<float>(bits, format));
    text_ += std::to_string(bits);
  }

  void add_values(const TensorView& tensor) {
    text_ += ", \"values\": [";
    if (Result<NumberDecoder> numbers = NumberDecoder::open(tensor)) {
      for (std::uint64_t bits = 0; fits() && numbers->next(bits); add_number(bits, numbers->format())) separate();
    } else if (Result<StringDecoder> strings = StringDecoder::open(tensor)) {
      for (std::string_view text; fits() && strings->next(text); add(text)) separate();
    }
    text_ += ']';
  }

  bool fits() {
    if (text_.size() <= options_.limits.max_model_bytes) return true;
    status_ = make_error(Errc::too_large, "its values take over ", options_.limits.max_model_bytes,
                         " bytes as JSON, which is Limits::max_model_bytes");
    return false;
  }

  void add(const TensorView& tensor) {
    constexpr std::int64_t kFewElements = 64;
    constexpr std::uint64_t kFewBytes = 1024;
    text_ += "{\"dtype\": ";
    add(tensor.dtype());
    text_ += ", \"shape\": ";
    add_all(tensor_sizes(tensor));
    const bool has_values = tensor.dtype() == DType::string || number_format(tensor.dtype()).bits != 0;
    if (has_values && (options_.with_weights || product_of_sizes(tensor_sizes(tensor)) <= kFewElements)) {
      const Result<std::uint64_t> size = content_size(tensor, options_.limits);
      if (size && (options_.with_weights || *size <= kFewBytes)) add_values(tensor);
      if (!size && options_.with_weights) status_ = size.error();
    }
    text_ += '}';
  }

  // `verify` has bounded this nesting.
  void add(const FuncRefView& func) {
    text_ += "{\"function\": ";
    add(func.name());
    text_ += ", \"attrs\": {";
    for (const AttrView& attr : unique_entries(func.attrs())) {
      separate();
      add(attr.key());
      text_ += ": ";
      add(attr);
    }
    text_ += "}}";
  }

  template <class One, class List>
  void add_either(const Result<One>& one, const Result<List>& list) {
    if (one) return add(*one);
    if (list) return add_all(*list);
    text_ += "null";
  }

  void add(const AttrView& attr) {
    switch (attr.element_kind()) {
      case AttrKind::string:
        return add_either(attr.as_string(), attr.as_strings());
      case AttrKind::integer:
        return add_either(attr.as_int(), attr.as_ints());
      case AttrKind::floating:
        return add_either(attr.as_float(), attr.as_floats());
      case AttrKind::boolean:
        return add_either(attr.as_bool(), attr.as_bools());
      case AttrKind::dtype:
        return add_either(attr.as_dtype(), attr.as_dtypes());
      case AttrKind::shape:
        return add_either(attr.as_shape(), attr.as_shapes());
      case AttrKind::tensor:
        return add_either(attr.as_tensor(), attr.as_tensors());
      case AttrKind::func:
        return add_either(attr.as_func(), attr.as_funcs());
      case AttrKind::placeholder:
        text_ += "{\"placeholder\": ";
        add(*attr.as_placeholder());
        text_ += '}';
        return;
      default:
        text_ += attr.kind() == AttrKind::list ? "[]" : "null";
    }
  }

  const AttrJsonOptions& options_;
  std::string text_;
  Status status_;
};

}  // namespace detail

TFGRAPH_LITE_DEFINE Result<std::string> to_json(const AttrView& attr, const AttrJsonOptions& options) {
  return detail::AttrJson(options).of(attr);
}

}  // namespace tfgraph_lite
