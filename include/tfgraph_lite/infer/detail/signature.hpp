#pragma once

#include <string_view>

#include "tfgraph_lite/infer/detail/context.hpp"

namespace tfgraph_lite::detail::inference {

/// Matches a node's inputs against patterns and builds its outputs from what they bound, as in
/// `[B,m,k] [B,k,n] -> [B,m,n]`. docs/start.md gives the grammar.
class SignatureMatcher {
 public:
  explicit SignatureMatcher(Context& context) : c_(context) {}

  void apply(std::string_view signature) {
    if (contains(signature, "~>")) c_.go_beyond_import();
    Index input = 0;
    std::string_view pattern = next_part(signature, ' ');
    for (; !pattern.empty() && !ends_with(pattern, ">"); pattern = next_part(signature, ' '), ++input) {
      if (pattern != "*") match(terms_of(pattern), input);
    }
    for (Index port = 0; port < c_.outputs(); ++port) {
      if (!signature.empty()) pattern = next_part(signature, ' ');
      c_.out(port, build(terms_of(pattern)));
    }
  }

 private:
  static constexpr std::size_t kLetters = 26;
  static constexpr Index kMaxInputs = 16;

  static std::string_view terms_of(std::string_view pattern) {
    return starts_with(pattern, "[") ? head(tail(pattern, 1), pattern.size() - 2) : pattern;
  }
  static bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }
  static bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
  static char initial(std::string_view term) { return term.empty() ? '?' : term[0]; }
  static bool is_run(std::string_view term) { return term == "*" || is_upper(initial(term)); }

  void match(std::string_view terms, Index input) {
    Index fixed = 0;
    bool has_run = false;
    for (std::string_view rest = terms; !rest.empty();) {
      const bool run = is_run(next_part(rest, ','));
      has_run = has_run || run;
      fixed += run ? 0 : 1;
    }
    const Shape shape = has_run ? c_.at_least(input, fixed) : c_.ranked(input, fixed);
    for (Index axis = 0; shape.has_rank() && !terms.empty();) {
      const std::string_view term = next_part(terms, ',');
      const Index length = is_run(term) ? rank_of(shape) - fixed : 1;
      const char letter = initial(term);
      if (is_upper(letter)) {
        Shape& run = runs_[letter - 'A'];
        run = c_.same(run, ShapeBuilder().add(shape, axis, axis + length).take());
      } else if (is_lower(letter)) {
        sizes_[letter - 'a'] = c_.same(sizes_[letter - 'a'], at(shape, axis));
      } else if (is_digit(letter)) {
        c_.same(at(shape, axis), parse_integer(term));
        if (rank_of(shape) == 1 && input < kMaxInputs) lengths_[input] = parse_integer(term);
      }
      axis += length;
    }
  }

  Shape build(std::string_view terms) {
    ShapeBuilder shape;
    while (!terms.empty()) {
      const std::string_view term = next_part(terms, ',');
      const char letter = initial(term);
      if (is_upper(letter)) {
        shape.add(runs_[letter - 'A']);
      } else if (is_lower(letter)) {
        shape.add(sizes_[letter - 'a']);
      } else if (letter == '$') {
        shape.add(sizes_in_input(input_named(term)));
      } else if (letter == '#') {
        shape.add(c_.size_in(input_named(term)));
      } else if (letter == '@') {
        shape.add(c_.shape_attr(tail(term, 1)));
      } else if (letter == '*') {
        shape.add(Shape());
      } else {
        shape.add(parse_integer(term));
      }
    }
    return shape.take();
  }

  static Index input_named(std::string_view term) { return *parse_integer(tail(term, 1)).otherwise(-1); }

  Shape sizes_in_input(Index input) {
    return refined(c_.checked_shape_in(input), of_rank(input >= 0 && input < kMaxInputs ? lengths_[input] : kUnknown));
  }

  Context& c_;
  MaybeInt sizes_[kLetters];
  Shape runs_[kLetters];
  MaybeInt lengths_[kMaxInputs];  // Of the inputs whose pattern is a vector of a given length.
};

inline void match(Context& c, std::string_view signature) { SignatureMatcher(c).apply(signature); }

/// Gives the outputs of some ops, by a signature or by a function.
struct Rule {
  constexpr Rule(const char* names, const char* text) : ops(names), signature(text) {}
  constexpr Rule(const char* names, void (*code)(Context&)) : ops(names), function(code) {}

  void apply(Context& c) const {
    if (function != nullptr) return function(c);
    match(c, signature);
  }

  const char* ops;  ///< Separated by spaces.
  const char* signature = nullptr;
  void (*function)(Context&) = nullptr;
};

}  // namespace tfgraph_lite::detail::inference
