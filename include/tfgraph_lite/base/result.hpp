#pragma once

#include <new>
#include <utility>

#include "tfgraph_lite/base/detail/machine.hpp"
#include "tfgraph_lite/base/error.hpp"

namespace tfgraph_lite {

/// Success, or an error. Converts to true on success.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(Error error) : error_(std::move(error)) {}
  Status(const Status&) = default;
  Status(Status&&) = default;
  Status& operator=(const Status&) = default;
  Status& operator=(Status&&) = default;
  [[gnu::always_inline]] ~Status() = default;

  explicit operator bool() const { return error_.code() == Errc::ok; }
  /// The failure. Its code is `Errc::ok` on success.
  const Error& error() const& { return error_; }
  Error error() && { return std::move(error_); }

 private:
  friend struct detail::Access;

  [[gnu::always_inline]] explicit Status(const detail::Fault& fault) : error_(detail::Access::make<Error>(fault)) {}

  Error error_;
};

/// A value, or the error that prevented it. `*` and `->` assert that there is a value, unless `NDEBUG` is set.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(const T& value) : value_(value), has_value_(true) {}
  Result(T&& value) : value_(std::move(value)), has_value_(true) {}
  Result(Error error) : error_(std::move(error)) {}
  Result(const Result& other) : error_(other.error_), has_value_(other.has_value_) {
    if (has_value_) new (&value_) T(other.value_);
  }
  Result(Result&& other) noexcept : error_(std::move(other.error_)), has_value_(other.has_value_) {
    if (has_value_) new (&value_) T(std::move(other.value_));
  }
  Result& operator=(Result other) noexcept {
    if (has_value_) value_.~T();
    error_ = std::move(other.error_);
    has_value_ = other.has_value_;
    if (has_value_) new (&value_) T(std::move(other.value_));
    return *this;
  }
  ~Result() {
    if (has_value_) value_.~T();
  }

  explicit operator bool() const { return has_value_; }
  /// The failure. Its code is `Errc::ok` on success.
  const Error& error() const& { return error_; }
  Error error() && { return std::move(error_); }

  T& operator*() & { return *operator->(); }
  const T& operator*() const& { return *operator->(); }
  /// By value, so that `for (auto x : *f())` and `for (auto x : (*f()).inputs)` are safe.
  T operator*() && { return std::move(*operator->()); }
  T operator*() const&& { return *operator->(); }
  T* operator->() & {
    detail::assert_has_value(has_value_);
    return &value_;
  }
  const T* operator->() const& {
    detail::assert_has_value(has_value_);
    return &value_;
  }
  /// What `f()->` reached would be gone at the end of the statement. Store the result in a variable, and test it.
  detail::NameTheTemporaryFirst operator->() const&& = delete;

  /// The value, or `fallback` after any error.
  T value_or(T fallback) const { return has_value_ ? value_ : std::move(fallback); }

 private:
  union {  // `std::optional` would do, but each instance of it adds about 10 ms to every user's build.
    T value_;
  };
  Error error_;
  bool has_value_ = false;
};

}  // namespace tfgraph_lite
