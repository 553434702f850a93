#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include "tfgraph_lite/base/detail/strings.hpp"
#include "tfgraph_lite/base/error.hpp"

// How hosted code words its errors. Each function here returns an error that owns all of its text.
namespace tfgraph_lite {

/// A name in quotes, cut short if a message could not bear it.
inline std::string in_quotes(std::string_view name) {
  constexpr std::size_t kLongest = 300;
  return std::string("'").append(detail::head(name, kLongest)).append(name.size() > kLongest ? "...'" : "'");
}

namespace detail {

template <class Part>
void append_part(std::string& out, const Part& part) {
  if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>) {
    out += std::to_string(part);
  } else {
    out += part;
  }
}

/// Strings, characters and integers, one after another.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string out;
  (append_part(out, parts), ...);
  return out;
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

inline Error with_text(const Error& error, const ErrorText& text) {
  return Access::make<Error>(error, OwnedErrorText::make(text));
}

}  // namespace detail

/// `error`, with its cause in other words: lower case, no full stop, and any remedy after a semicolon.
inline Error with_cause(const Error& error, std::string_view cause) {
  return detail::with_text(error, {error.path(), error.node(), cause, error.os_code()});
}

/// `error`, blaming a file unless it already blames one.
inline Error with_path(const Error& error, std::string_view path) {
  return detail::with_text(error,
                           {error.path().empty() ? path : error.path(), error.node(), error.cause(), error.os_code()});
}

namespace detail {

/// `error`, blaming a node.
inline Error with_node(const Error& error, std::string_view node) {
  return with_text(error, {error.path(), node, error.cause(), error.os_code()});
}

/// An error whose cause is `concat(parts...)`.
template <class... Parts>
Error make_error(Errc code, const Parts&... parts) {
  return with_cause(Error(code), concat(parts...));
}

}  // namespace detail
}  // namespace tfgraph_lite
