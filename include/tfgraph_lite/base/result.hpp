#pragma once

#include <optional>
#include <utility>

#include "tfgraph_lite/base/error.hpp"

namespace tfgraph_lite {

/// Success, or an error. Converts to true on success.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(Error error) : error_(std::move(error)) {}

  explicit operator bool() const { return error_.code() == Errc::ok; }
  /// The failure. Its code is `Errc::ok` on success.
  const Error& error() const { return error_; }

 private:
  Error error_;
};

/// A value, or the error that prevented it. Test it before using `*` or `->`.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(const T& value) : value_(value) {}
  Result(T&& value) : value_(std::move(value)) {}
  Result(Error error) : error_(std::move(error)) {}

  explicit operator bool() const { return value_.has_value(); }
  /// The failure. Its code is `Errc::ok` on success.
  const Error& error() const { return error_; }

  // NOLINTBEGIN(bugprone-unchecked-optional-access): checking is the caller's part of the contract.
  T& operator*() & { return *value_; }
  const T& operator*() const& { return *value_; }
  /// By value, so that `for (auto x : *f())` is safe.
  T operator*() && { return std::move(*value_); }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }
  // NOLINTEND(bugprone-unchecked-optional-access)

  /// The value, or `fallback` after any error.
  T value_or(T fallback) const { return value_ ? *value_ : std::move(fallback); }

 private:
  std::optional<T> value_;
  Error error_;
};

}  // namespace tfgraph_lite
