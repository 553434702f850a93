#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/base/hosted/error_text.hpp"

namespace tfgraph_lite {

/// Finds the real names nearest to a mistyped one. The typed name and those offered must outlive it.
class Suggestions {
 public:
  explicit Suggestions(std::string_view typed);

  void offer(std::string_view name);
  /// "; did you mean 'a' or 'b'?", or nothing if no name is near.
  std::string hint() const;

 private:
  static constexpr std::size_t kMostShown = 3;
  static constexpr std::size_t kCompared = 96;  // Bounds the quadratic comparison. Names differ most at their ends.

  struct Candidate {
    std::string_view name;
    std::size_t remoteness;
  };

  static std::string_view last_part(std::string_view name);
  std::size_t farthest() const;
  std::size_t remoteness(std::string_view name) const;

  std::string_view typed_;
  std::vector<Candidate> best_;
};

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/base/detail/hosted/suggest.ipp"
#endif
