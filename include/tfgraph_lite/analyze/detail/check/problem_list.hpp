#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/problem.hpp"
#include "tfgraph_lite/base/hosted/error_text.hpp"

namespace tfgraph_lite::detail {

/// Adds problems of one graph or function to a list.
struct ProblemList {
  std::vector<Problem>& problems;
  std::string_view function;

  /// A node can have as many problems as inputs, so an absurd name is not copied whole into each.
  template <class... Parts>
  void add(ProblemKind kind, std::string_view node, const Parts&... parts) const {
    constexpr std::size_t kLongestName = 1024;
    problems.push_back(
        {kind, std::string(head(function, kLongestName)), std::string(head(node, kLongestName)), concat(parts...)});
  }
};

}  // namespace tfgraph_lite::detail
