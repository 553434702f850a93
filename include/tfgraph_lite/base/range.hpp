#pragma once

#include <cstddef>
#include <string_view>  // Declares the iterator tags too, at a fraction of the cost of <iterator>.

namespace tfgraph_lite {

/// A lazy sequence for `for` loops and standard algorithms. It is cheap to copy and can be walked many times.
/// A `Source` has a `Value` type and `bool next(Value&)`, which is false at the end.
template <class Source>
class Range {
 public:
  using value_type = typename Source::Value;

  class iterator {  // NOLINT(readability-identifier-naming): the standard's name.
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = typename Source::Value;
    using difference_type = std::ptrdiff_t;
    using pointer = const value_type*;
    using reference = value_type;

    iterator() = default;

    value_type operator*() const { return value_; }
    pointer operator->() const { return &value_; }
    iterator& operator++() {
      is_at_end_ = !source_.next(value_);
      ++position_;
      return *this;
    }
    iterator operator++(int) {
      iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const iterator& other) const {
      return is_at_end_ == other.is_at_end_ && (is_at_end_ || position_ == other.position_);
    }
    bool operator!=(const iterator& other) const { return !(*this == other); }

   private:
    friend class Range;

    explicit iterator(const Source& source) : source_(source) { ++*this; }

    Source source_{};
    value_type value_{};
    std::size_t position_ = 0;
    bool is_at_end_ = true;
  };

  Range() = default;
  explicit Range(const Source& source) : source_(source) {}

  iterator begin() const { return iterator(source_); }
  iterator end() const { return iterator(); }
  bool empty() const { return begin() == end(); }
  /// The first element, or a default-constructed one.
  value_type front() const { return empty() ? value_type() : *begin(); }

  /// The number of elements, found by walking them.
  std::size_t count() const {
    std::size_t total = 0;
    for (iterator it = begin(); it != end(); ++it) ++total;
    return total;
  }

 protected:
  const Source& source() const { return source_; }

 private:
  Source source_{};
};

/// A `Range` that knows its size without walking.
template <class Source>
class SizedRange : public Range<Source> {
 public:
  using Range<Source>::Range;

  std::size_t size() const { return static_cast<std::size_t>(this->source().size()); }
};

namespace detail {

/// A source that yields those values of another that `Test` accepts.
template <class Source, class Test>
struct Filtered {
  using Value = typename Source::Value;

  Source source;
  Test test;

  bool next(Value& value) {
    while (source.next(value)) {
      if (test(value)) return true;
    }
    return false;
  }
};

}  // namespace detail
}  // namespace tfgraph_lite
