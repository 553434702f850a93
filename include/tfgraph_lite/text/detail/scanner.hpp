#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "tfgraph_lite/base/hosted/error_text.hpp"
#include "tfgraph_lite/base/span.hpp"
#include "tfgraph_lite/text/detail/characters.hpp"
#include "tfgraph_lite/wire/detail/utf8.hpp"

namespace tfgraph_lite::detail {

inline std::string_view without_byte_order_mark(std::string_view text) {
  return tail(text, starts_with(text, "\xef\xbb\xbf") ? 3 : 0);
}

/// A place in a text, which always rests on the start of a token, and the first error found there.
class TextScanner {
 public:
  explicit TextScanner(std::string_view text)
      : text_(text), at_(without_byte_order_mark(text).data()), end_(text.data() + text.size()) {
    if (!contains(text, "\n")) line_end_ = '\r';
    move_far_to(at_);
  }

  const char* at() const { return at_; }
  const char* end() const { return end_; }
  std::string_view rest() const { return {at_, distance(at_, end_)}; }
  bool is_at_end() const { return at_ == end_; }
  /// The token's first character, or 0 at the end.
  char peek() const { return first_; }

  /// Moves to the first token from `from` on.
  [[gnu::always_inline]] void move_to(const char* from) {
    rest_on(skip_run<BlankCharacters>(from, end_));
    if (first_ == '#') skip_comments();
  }
  /// The same, but quicker where the token comes at once or after one space.
  [[gnu::always_inline]] void step_to(const char* from) {
    if (end_ - from < 2) return move_far_to(from);
    if (starts_token(from[0])) return rest_on(from, from[0]);
    if (from[0] == ' ' && starts_token(from[1])) return rest_on(from + 1, from[1]);
    move_far_to(from);
  }

  /// Moves past this symbol, if it is next.
  [[gnu::always_inline]] bool take(char symbol) {
    if (first_ != symbol) return false;
    if (symbol == ':') {
      step_to(at_ + 1);
    } else {
      move_to(at_ + 1);
    }
    return true;
  }

  /// Moves past a name, which is empty if something else is next.
  std::string_view take_name() {
    const char* const start = at_;
    const char* const stop = is_digit(peek()) ? start : skip_run<WordCharacters>(start, end_);
    move_far_to(stop);
    return {start, distance(start, stop)};
  }

  /// Each records an error, and gives false.
  [[gnu::noinline]] bool fail(const char* place, std::string_view cause, Errc code = Errc::bad_text) {
    error_ = with_cause(located(Error(code, distance(text_.data(), place)), place), cause);
    return false;
  }
  bool fail_as_truncated() { return fail(end_, "the text is truncated: it ends inside a field", Errc::truncated); }
  /// For the token at `place`, which is not at fault if the end of the text may have cut it short.
  bool fail_at_token(const char* place, std::string_view cause) {
    const char* stop = place;
    while (stop != end_ && (is_one_of<WordCharacters>(*stop) || contains(".+-", {stop, 1}))) ++stop;
    return stop == end_ ? fail_as_truncated() : fail(place, cause);
  }
  /// `field` is the one that is being read, if any.
  [[gnu::noinline]] bool fail_expecting(std::string_view wanted, std::string_view field = {}) {
    const std::string context = field.empty() ? "" : " for " + in_quotes(field);
    return fail_at_token(at_, concat("expected ", wanted, context, ", but found ", describe_token()));
  }

  Error& error() { return error_; }

  /// `error`, with the line and column of `place`. A column is a character.
  Error located(const Error& error, const char* place) const {
    std::uint32_t line = 1;
    std::uint32_t column = 1;
    for (const char c : without_byte_order_mark(head(text_, distance(text_.data(), place)))) {
      if (c == line_end_) ++line;
      column = c == line_end_ ? 1 : column + ((c & 0xc0) != 0x80 ? 1 : 0);
    }
    return error.at_line(line, column);
  }

  /// The token, for a message.
  std::string describe_token() const {
    if (peek() == '#') return "a comment that a lone carriage return ends; save the file with one kind of line ending";
    if (peek() == '"' || peek() == '\'') return "a string";
    std::size_t size = distance(at_, skip_run<WordCharacters>(at_, end_));
    if (size == 0) size = utf8_character_size(rest());
    return in_quotes(head(rest(), size == 0 ? 1 : size)) + ((peek() & 0x80) != 0 ? ", which is not ASCII" : "");
  }

  /// An escape that no printer writes and that parsers read differently, or null.
  const char* odd_escape() const { return odd_escape_; }
  void note_odd_escape(const char* backslash) { odd_escape_ = backslash; }

 private:
  static bool starts_token(char c) { return c > '#' || c == '"'; }

  void rest_on(const char* token) { rest_on(token, token != end_ ? *token : '\0'); }
  void rest_on(const char* token, char first) {
    at_ = token;
    first_ = first;
  }
  [[gnu::noinline]] void move_far_to(const char* from) { move_to(from); }

  // Stays on a comment that editors and TensorFlow would end in different places, which makes it an error.
  [[gnu::noinline]] void skip_comments() {
    while (peek() == '#') {
      const char* stop = at_;
      for (; stop != end_ && *stop != line_end_ && *stop != '\0'; ++stop) {
        if (stop != at_ && stop[-1] == '\r' && *stop != '\r') return;
      }
      rest_on(skip_run<BlankCharacters>(stop, end_));
    }
  }

  std::string_view text_;
  const char* at_;
  const char* end_;
  char first_ = '\0';
  char line_end_ = '\n';
  Error error_;
  const char* odd_escape_ = nullptr;
};

}  // namespace tfgraph_lite::detail
