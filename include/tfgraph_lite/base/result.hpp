#pragma once

#include <new>
#include <utility>

#include "tfgraph_lite/base/error.hpp"

namespace tfgraph_lite {

namespace detail {

/// What `->` gives for a value that is about to be destroyed: a `T::Expiring`, if `T` has one to stand in for it.
template <class T>
typename T::Expiring arrow_to(T& value, int /*preferred*/) {
  return typename T::Expiring(value);
}
template <class T>
T* arrow_to(T& value, long /*otherwise*/) {
  return &value;
}

}  // namespace detail

/// Success, or an error. Converts to true on success.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(Error error) : error_(std::move(error)) {}

  explicit operator bool() const { return error_.code() == Errc::ok; }
  /// The failure. Its code is `Errc::ok` on success.
  const Error& error() const& { return error_; }
  Error error() && { return std::move(error_); }

 private:
  friend struct detail::Access;

  [[gnu::always_inline]] explicit Status(const detail::Fault& fault) : error_(detail::Access::make<Error>(fault)) {}

  Error error_;
};

/// A value, or the error that prevented it. Test it before using `*` or `->`.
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

  T& operator*() & { return value_; }
  const T& operator*() const& { return value_; }
  /// By value, so that `for (auto x : *f())` is safe.
  T operator*() && { return std::move(value_); }
  T* operator->() & { return &value_; }
  const T* operator->() const& { return &value_; }
  /// What `f()->` takes from a `Model`, `Checkpoint` or `OwnedGraph` keeps it alive. A member of any other value dies
  /// with the statement, so loop over `(*f()).inputs`, and not over `f()->inputs`.
  auto operator->() && { return detail::arrow_to(value_, 0); }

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
