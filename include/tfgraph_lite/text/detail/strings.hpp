#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>

#include "tfgraph_lite/text/detail/escapes.hpp"
#include "tfgraph_lite/text/detail/scanner.hpp"
#include "tfgraph_lite/text/detail/unescape.hpp"
#include "tfgraph_lite/text/detail/wire_buffer.hpp"

namespace tfgraph_lite::detail {

/// Reads quoted strings into the bytes that they stand for.
class StringReader {
 public:
  StringReader(TextScanner& in, WireBuffer& out) : in_(in), out_(out) {}

  static bool is_quote(char c) { return c == '"' || c == '\''; }

  /// Reads the string that is next and any that follow it, which are joined.
  [[gnu::always_inline]] bool read() {
    do {
      const char quote = in_.peek();
      at_ = in_.at() + 1;
      while (true) {
        const char* const stop = skip_run<PlainCharacters>(at_, in_.end());
        out_.add({at_, distance(at_, stop)});
        at_ = stop;
        if (at_ != in_.end() && *at_ == quote) break;
        if (!read_special(quote)) return false;
      }
      in_.move_to(at_ + 1);
    } while (is_quote(in_.peek()));
    return true;
  }

  /// False only if all that was read is ASCII.
  bool had_special() const { return had_special_; }

 private:
  // Goes on through raw weights, where plain characters come singly.
  [[gnu::noinline]] bool read_special(char quote) {
    had_special_ = true;
    at_ = unescape_printed(at_, in_.end(), out_);
    for (unsigned plain = 0; plain < 8;) {
      if (at_ == in_.end()) return in_.fail_as_truncated();
      const char c = *at_;
      if (c == quote) break;
      if (c == '\n') return in_.fail(in_.at(), "this string has no closing quote on its line");
      if (c == '\0') return in_.fail(at_, "a string holds a zero byte, which must be written as \\000");
      ++at_;
      plain = c == '\\' ? 0 : plain + 1;
      if (c != '\\') {
        out_.add(c);
      } else if (!read_escape()) {
        return false;
      }
    }
    return true;
  }

  bool read_escape() {
    const char* const backslash = at_ - 1;
    std::uint32_t code = 0;
    if (read_digits(8, 3, code) != 0) return add_byte(code);
    if (at_ == in_.end()) return in_.fail_as_truncated();
    const char letter = *at_++;
    if (letter == 'u' || letter == 'U' || letter == 'X' || letter == '?') in_.note_odd_escape(backslash);
    if (const std::size_t place = kEscapeLetters.find(letter); place < kEscapeLetters.size()) {
      return add_byte(static_cast<std::uint32_t>(kEscapeMeanings[place]));
    }
    if ((letter == 'x' || letter == 'X') && read_digits(16, 2, code) != 0) return add_byte(code);
    if (letter == 'u' && read_digits(16, 4, code) == 4) return add_character(code);
    if (letter == 'U' && read_digits(16, 8, code) == 8 && code <= 0x10ffff) return add_character(code);
    if (at_ == in_.end()) return in_.fail_as_truncated();
    return in_.fail(backslash, concat(in_quotes({backslash, distance(backslash, at_)}),
                                      " is not an escape; write a backslash as two"));
  }

  // Gives how many digits there were.
  std::size_t read_digits(int base, std::size_t most, std::uint32_t& value) {
    const char* const start = at_;
    at_ = std::from_chars(start, distance(start, in_.end()) < most ? in_.end() : start + most, value, base).ptr;
    return distance(start, at_);
  }

  bool add_byte(std::uint32_t code) {
    out_.add(static_cast<char>(code));
    return true;
  }

  bool add_character(std::uint32_t code) {
    if (code < 0x80) return add_byte(code);
    if (code >> 10 == 0xd800 >> 10) code = with_second_surrogate(code);
    unsigned more = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    add_byte(0xff80U >> more | code >> 6 * more);
    while (more-- != 0) add_byte(0x80 | (code >> 6 * more & 0x3f));
    return true;
  }

  std::uint32_t with_second_surrogate(std::uint32_t first) {
    const char* const start = at_;
    if (!starts_with({start, distance(start, in_.end())}, "\\u")) return first;
    at_ += 2;
    std::uint32_t second = 0;
    if (read_digits(16, 4, second) == 4 && second >> 10 == 0xdc00 >> 10) {
      return 0x10000 + ((first & 0x3ff) << 10 | (second & 0x3ff));
    }
    at_ = start;
    return first;
  }

  TextScanner& in_;
  WireBuffer& out_;
  const char* at_ = nullptr;
  bool had_special_ = false;
};

}  // namespace tfgraph_lite::detail
