#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/eval/evaluate.hpp"
#include "tfgraph_lite/text/detail/floats.hpp"
#include "tfgraph_lite/text/detail/strings.hpp"

namespace tfgraph_lite::detail {

/// Reads a value that a person fixed: JSON, as a tensor of a given dtype.
class Setting {
 public:
  static Result<Tensor> parse(std::string_view json, DType dtype) {
    Setting setting(json, dtype);
    const bool is_bare_text = dtype == DType::string && !starts_with(json, "\"") && !starts_with(json, "[");
    if (is_bare_text) return Tensor::of<std::string>(Shape::scalar(), {std::string(json)});
    if (setting.read(0) && !setting.take("")) setting.fail("there is more after the value");
    Tensor tensor = setting.fault_.empty() ? setting.finish() : Tensor();
    if (!tensor.status()) setting.fail("no value of that type can be fixed");
    if (setting.fault_.empty() && !setting.fits(tensor)) setting.fail("it is out of range");
    if (setting.fault_.empty()) return tensor;
    return make_error(Errc::bad_argument, in_quotes(json), " is no value of type ", to_string(dtype), ": ",
                      setting.fault_);
  }

 private:
  static constexpr std::size_t kDeepest = 32;

  Setting(std::string_view json, DType dtype) : rest_(json), dtype_(dtype) {}

  bool fail(std::string_view why) {
    if (fault_.empty()) fault_ = why;
    return false;
  }

  // An empty word is the end.
  bool take(std::string_view word) {
    rest_ = tail(rest_, rest_.find_first_not_of(" \t\r\n"));
    if (word.empty() || !starts_with(rest_, word)) return word.empty() && rest_.empty();
    rest_.remove_prefix(word.size());
    return true;
  }

  bool read(std::size_t depth) {
    constexpr std::string_view kRagged = "its lists differ in length";
    if (!take("[")) {
      if (rank_ == kNoRank) rank_ = depth;
      return depth == rank_ && depth == sizes_.size() ? read_element() : fail(kRagged);
    }
    if (depth >= std::min(rank_, kDeepest)) return fail(depth >= kDeepest ? "it is nested too deeply" : kRagged);
    if (depth == sizes_.size()) sizes_.push_back(kUnknownSize);
    std::int64_t count = 0;
    for (; !take("]"); ++count) {
      if (count != 0 && !take(",")) return fail("a comma or a closing bracket is missing");
      if (!read(depth + 1)) return false;
    }
    if (sizes_[depth] == kUnknownSize) sizes_[depth] = count;
    return sizes_[depth] == count || fail(kRagged);
  }

  bool is_float() const {
    return dtype_ == DType::float32 || dtype_ == DType::float64 || dtype_ == DType::float16 ||
           dtype_ == DType::bfloat16;
  }

  bool read_element() {
    if (dtype_ == DType::string) return read_string();
    const bool is_true = take("true") || take("True");
    if (is_true || take("false") || take("False")) {
      integers_.push_back(is_true ? 1 : 0);
      return dtype_ == DType::boolean || fail("it needs a number");
    }
    const char* end = rest_.data() + rest_.size();
    double real = 0;
    std::int64_t integer = 0;
    const std::from_chars_result as_integer = std::from_chars(rest_.data(), end, integer);
    if (!take_real(rest_, real)) return fail(dtype_ == DType::boolean ? "it needs true or false" : "it needs a number");
    reals_.push_back(real);
    if (is_float()) return true;
    constexpr double kLargestExact = 9007199254740992.0;
    if (as_integer.ec != std::errc() || as_integer.ptr != rest_.data()) {
      if (!(real >= -kLargestExact && real <= kLargestExact)) return fail("it is out of range");
      integer = static_cast<std::int64_t>(real);
      if (static_cast<double>(integer) != real) return fail("it needs a whole number");
    }
    integers_.push_back(integer);
    return true;
  }

  // The text format's escapes include JSON's, but for the slash.
  bool read_string() {
    if (!take("\"")) return fail("it needs text in double quotes");
    std::string quoted = "\"";
    for (bool is_escaped = false; !rest_.empty() && (is_escaped || rest_.front() != '"'); rest_.remove_prefix(1)) {
      if (is_escaped && rest_.front() == '/') quoted.pop_back();
      quoted += rest_.front();
      is_escaped = !is_escaped && rest_.front() == '\\';
    }
    if (!take("\"")) return fail("a closing quote is missing");
    TextScanner in(quoted += '"');
    WireBuffer out(quoted.size());
    if (!StringReader(in, out).read()) return fail("it has a bad escape");
    strings_.push_back(out.take());
    return true;
  }

  Tensor finish() const {
    const Shape shape(sizes_);
    if (dtype_ == DType::string) return Tensor::of(shape, strings_);
    return cast(is_float() ? Tensor::of(shape, reals_) : Tensor::of(shape, integers_), dtype_);
  }

  // A number fits if it comes back from the dtype as it was; a float need only stay finite.
  bool fits(const Tensor& tensor) const {
    if (dtype_ == DType::string) return true;
    if (!is_float()) {
      const Result<std::vector<std::int64_t>> back = tensor.values<std::int64_t>();
      return back && *back == integers_;
    }
    const Result<std::vector<double>> back = tensor.values<double>();
    const auto is_finite = [](double number) { return number * 0 == 0; };
    return back && std::equal(back->begin(), back->end(), reals_.begin(),
                              [&](double a, double b) { return is_finite(a) == is_finite(b); });
  }

  static constexpr std::size_t kNoRank = ~std::size_t{0};

  std::string_view rest_, fault_;
  DType dtype_;
  std::size_t rank_ = kNoRank;
  std::vector<std::int64_t> sizes_, integers_;
  std::vector<double> reals_;
  std::vector<std::string> strings_;
};

}  // namespace tfgraph_lite::detail
