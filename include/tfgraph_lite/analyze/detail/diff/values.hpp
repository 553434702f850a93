#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "tfgraph_lite/analyze/detail/canonical.hpp"
#include "tfgraph_lite/analyze/diff.hpp"
#include "tfgraph_lite/base/hosted/progress.hpp"

// Compares the values of two weights of one type, as they stream by.
namespace tfgraph_lite::detail::diffing {

/// `times` is how often this pair of numbers comes.
inline void note_numbers(std::uint64_t first, std::uint64_t second, const NumberFormat& format, ValueChange& change,
                         std::uint64_t times = 1) {
  if (first == second || times == 0) return;
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const auto a = number_from_bits<double>(first, format), b = number_from_bits<double>(second, format);
  const bool is_finite = std::isfinite(a) && std::isfinite(b);
  const double gap = is_finite ? std::abs(a - b) : kInfinity;
  change.changed += times;
  change.max_absolute = std::max(change.max_absolute, gap);
  if (gap == 0) return;
  const double larger = std::max(std::abs(a), std::abs(b));
  change.max_relative = std::max(change.max_relative, is_finite ? std::min(gap / larger, 2.0) : kInfinity);
}

inline void compare_numbers(NumberDecoder first, NumberDecoder second, ValueChange& change) {
  const Bytes stored = first.contiguous();
  if (!stored.empty() && stored.text() == second.contiguous().text()) return;
  const NumberFormat format = first.format();
  for (std::uint64_t left = first.size() / format.parts; left != 0;) {
    note_progress(static_cast<std::size_t>(left));
    const std::uint64_t times = first.is_repeating() && second.is_repeating() ? left : 1;
    for (unsigned part = 0; part < format.parts; ++part) {
      std::uint64_t a = 0, b = 0;
      first.next(a);
      second.next(b);
      note_numbers(a, b, format, change, times);
    }
    left -= times;
  }
}

inline bool are_equal_strings(StringDecoder first, StringDecoder second) {
  for (std::string_view a, b; first.next(a) && second.next(b);) {
    if (a != b) return false;
    if (first.is_repeating() && second.is_repeating()) break;
  }
  return true;
}

/// Whether two constants of one type differ. Those that cannot be decoded are compared as they are stored.
inline bool compare_constants(const TensorView& first, const TensorView& second, ValueChange& change) {
  const Result<NumberDecoder> a = NumberDecoder::open(first), b = NumberDecoder::open(second);
  if (a && b) {
    compare_numbers(*a, *b, change);
    return change.changed != 0;
  }
  const Result<StringDecoder> x = StringDecoder::open(first), y = StringDecoder::open(second);
  return x && y ? !are_equal_strings(*x, *y) : digest_of_values(first) != digest_of_values(second);
}

/// Takes all of one variable's content, and holds the part that lies over a window of the other's against that.
class WindowComparer final : public Sink {
 public:
  WindowComparer(Bytes window, std::uint64_t start, const NumberFormat& format, ValueChange& change)
      : window_(window), to_skip_(start), format_(format), change_(change) {}

  Status write(Bytes piece) override {
    const auto skipped = static_cast<std::size_t>(std::min<std::uint64_t>(to_skip_, piece.size()));
    to_skip_ -= skipped;
    const std::string_view theirs = head(tail(piece.text(), skipped), window_.size() - done_);
    const std::string_view ours = head(tail(window_.text(), done_), theirs.size());
    const std::size_t width = format_.size();
    const bool is_whole = done_ % width == 0 && theirs.size() % width == 0;
    done_ += theirs.size();
    if (is_whole && ours == theirs) return {};
    for (std::size_t i = 0; i < theirs.size(); ++i) {
      first_ |= std::uint64_t{static_cast<unsigned char>(ours[i])} << shift_;
      second_ |= std::uint64_t{static_cast<unsigned char>(theirs[i])} << shift_;
      if ((shift_ += 8) < 8 * width) continue;
      note_numbers(first_, second_, format_, change_);
      first_ = second_ = shift_ = 0;
    }
    return {};
  }

 private:
  Bytes window_;
  std::uint64_t to_skip_;
  NumberFormat format_;
  ValueChange& change_;
  std::size_t done_ = 0;
  std::uint64_t first_ = 0, second_ = 0, shift_ = 0;  // A number may straddle two pieces.
};

/// Takes the first variable's content, and streams the second past each window of it. A variable that lies in one piece
/// is one window, and is not copied; any other is cut into at most 16.
class VariableComparer final : public Sink {
 public:
  VariableComparer(const Checkpoint& checkpoint, const Variable& second, std::uint64_t size, ValueChange& change)
      : checkpoint_(checkpoint), second_(second), size_(size), change_(change) {}

  Status write(Bytes piece) override {
    if (piece.size() == size_) return compare(piece);
    constexpr std::uint64_t kLeastWindow = std::uint64_t{4} << 20;
    const auto window = static_cast<std::size_t>(std::max(kLeastWindow, (size_ / 256 + 1) * 16));
    for (std::string_view rest = piece.text(); !rest.empty();) {
      const std::string_view taken = head(rest, window - held_.size());
      held_ += taken;
      rest = tail(rest, taken.size());
      if (held_.size() < window && start_ + held_.size() < size_) continue;
      if (Status status = compare(std::string_view(held_)); !status) return status;
      held_.clear();
    }
    return {};
  }

 private:
  Status compare(Bytes window) {
    const DType dtype = second_.type.dtype;
    WindowComparer comparer(window, start_, number_format(dtype == DType::string ? DType::uint8 : dtype), change_);
    start_ += window.size();
    return checkpoint_.write_content(second_, comparer);
  }

  const Checkpoint& checkpoint_;
  const Variable& second_;
  std::uint64_t size_, start_ = 0;
  ValueChange& change_;
  std::string held_;
};

}  // namespace tfgraph_lite::detail::diffing
