#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/hosted/error_text.hpp"

namespace tfgraph_lite::detail {

/// Finds the real names nearest to a mistyped one. The names offered must outlive it.
class Suggestions {
 public:
  explicit Suggestions(std::string_view typed) : typed_(last_part(typed)) {}

  /// The name must outlive this.
  void offer(std::string_view name) {
    const Candidate candidate{name, remoteness(last_part(name))};
    if (candidate.remoteness > farthest()) return;
    auto place = best_.begin();
    for (; place != best_.end() && place->remoteness <= candidate.remoteness; ++place) {
      if (place->name == name) return;
    }
    best_.insert(place, candidate);
    if (best_.size() > kMostShown) best_.pop_back();
  }

  /// "; did you mean 'a' or 'b'?", or nothing if no name is near.
  std::string hint() const {
    std::string text;
    for (const Candidate& candidate : best_) {
      text += text.empty() ? "; did you mean " : &candidate == &best_.back() ? " or " : ", ";
      text += in_quotes(candidate.name);
    }
    return text.empty() ? text : text + "?";
  }

 private:
  static constexpr std::size_t kMostShown = 3;
  static constexpr std::size_t kCompared = 96;  // Bounds the quadratic comparison. Names differ most at their ends.

  struct Candidate {
    std::string_view name;
    std::size_t remoteness;
  };

  static std::string_view last_part(std::string_view name) {
    return tail(name, name.size() - std::min(name.size(), kCompared));
  }
  static char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

  std::size_t farthest() const { return best_.size() == kMostShown ? best_.back().remoteness : 2 + typed_.size() / 4; }

  // The edit distance, ignoring case. A name that lacks only its scope, or is only cut short, is near too.
  std::size_t remoteness(std::string_view name) const {
    if (!typed_.empty() && contains(name, typed_)) return ends_with(name, typed_) ? 1 : 2;
    if (std::max(name.size(), typed_.size()) - std::min(name.size(), typed_.size()) > farthest()) return kCompared;
    std::size_t row[kCompared + 1];
    for (std::size_t j = 0; j <= typed_.size(); ++j) row[j] = j;
    for (const char c : name) {
      std::size_t diagonal = row[0]++;
      for (std::size_t j = 1; j <= typed_.size(); ++j) {
        const std::size_t replaced = diagonal + (lower(c) == lower(typed_[j - 1]) ? 0 : 1);
        diagonal = row[j];
        row[j] = std::min(replaced, std::min(row[j], row[j - 1]) + 1);
      }
    }
    return row[typed_.size()];
  }

  std::string_view typed_;
  std::vector<Candidate> best_;
};

}  // namespace tfgraph_lite::detail
