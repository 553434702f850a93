#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "tfgraph_lite/base/detail/strings.hpp"
#include "tfgraph_lite/base/error.hpp"

// How hosted code words its errors. Each function here returns an error that owns all of its text.
namespace tfgraph_lite {

/// A name in quotes, cut short if a message could not bear it.
[[gnu::noinline]] inline std::string in_quotes(std::string_view name) {
  constexpr std::size_t kLongest = 300;
  return std::string("'").append(detail::head(name, kLongest)).append(name.size() > kLongest ? "...'" : "'");
}

namespace detail {

/// A string, a character or an integer in a message.
class TextPart {
 public:
  TextPart(std::string_view text) : text_(text.data()), value_(text.size()) {}
  TextPart(const char* text) : TextPart(std::string_view(text)) {}
  TextPart(const std::string& text) : text_(text.data()), value_(text.size()) {}
  TextPart(char c) : value_(static_cast<std::uint64_t>(c)), kind_(Kind::character) {}
  template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer>>>
  TextPart(Integer number)
      : value_(static_cast<std::uint64_t>(number)),
        kind_(std::is_signed_v<Integer> ? Kind::signed_number : Kind::number) {}

  [[gnu::noinline]] static std::string join(std::initializer_list<TextPart> parts) {
    std::string out;
    for (const TextPart& part : parts) {
      if (part.kind_ == Kind::text) {
        out += std::string_view(part.text_, static_cast<std::size_t>(part.value_));
      } else if (part.kind_ == Kind::character) {
        out += static_cast<char>(part.value_);
      } else {
        out += part.kind_ == Kind::number ? std::to_string(part.value_)
                                          : std::to_string(static_cast<std::int64_t>(part.value_));
      }
    }
    return out;
  }

 private:
  enum class Kind : std::uint8_t { text, character, number, signed_number };

  const char* text_ = nullptr;
  std::uint64_t value_;  // Of a text, its size.
  Kind kind_ = Kind::text;
};

/// Strings, characters and integers, one after another.
template <class... Parts>
std::string concat(const Parts&... parts) {
  return TextPart::join({parts...});
}

using tfgraph_lite::in_quotes;

/// The strings of a range, with `separator` between them.
template <class Strings>
std::string join(const Strings& strings, std::string_view separator) {
  std::string out;
  std::string_view before;
  for (const auto& text : strings) {
    out.append(before).append(text);
    before = separator;
  }
  return out;
}

class OwnedErrorText : public ErrorText {
 public:
  static const ErrorText* make(const ErrorText& text) { return new OwnedErrorText(text); }

 private:
  explicit OwnedErrorText(const ErrorText& text) : path_(text.path), node_(text.node), cause_(text.cause) {
    path = path_;
    node = node_;
    cause = cause_;
    os_code = text.os_code;
    copy = make;
    destroy = [](const ErrorText* owned) { delete static_cast<const OwnedErrorText*>(owned); };
  }

  std::string path_, node_, cause_;
};

[[gnu::noinline]] inline Error with_text(const Error& error, const ErrorText& text) {
  return Access::make<Error>(error, OwnedErrorText::make(text));
}

}  // namespace detail

/// `error`, with its cause in other words: lower case, no full stop, and any remedy after a semicolon.
[[gnu::noinline]] inline Error with_cause(const Error& error, std::string_view cause) {
  return detail::with_text(error, {error.path(), error.node(), cause, error.os_code()});
}

/// `error`, blaming a file unless it already blames one.
[[gnu::noinline]] inline Error with_path(const Error& error, std::string_view path) {
  return detail::with_text(error,
                           {error.path().empty() ? path : error.path(), error.node(), error.cause(), error.os_code()});
}

namespace detail {

/// `error`, blaming a node.
[[gnu::noinline]] inline Error with_node(const Error& error, std::string_view node) {
  return with_text(error, {error.path(), node, error.cause(), error.os_code()});
}

[[gnu::noinline]] inline Error error_from(Errc code, std::initializer_list<TextPart> cause) {
  return with_cause(Error(code), TextPart::join(cause));
}

/// An error whose cause is `concat(parts...)`.
template <class... Parts>
Error make_error(Errc code, const Parts&... parts) {
  return error_from(code, {parts...});
}

/// The same, blaming a file.
template <class... Parts>
Error file_error(std::string_view path, Errc code, const Parts&... parts) {
  return with_path(error_from(code, {parts...}), path);
}

}  // namespace detail
}  // namespace tfgraph_lite
