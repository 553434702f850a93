#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "tfgraph_lite/analyze/audit.hpp"

// The bounds on a report, which could otherwise be far larger than the model.
namespace tfgraph_lite::detail::audit {

inline constexpr std::size_t kMostFindings = 10000, kMostDoubts = 100;

/// A report's text is cut here, since many findings can share one long name or path.
inline std::string excerpt(std::string_view text) { return std::string(head(text, 1024)); }

template <class... Parts>
void doubt(Audit& report, std::string_view reason, const Parts&... place) {
  if (report.doubts.size() < kMostDoubts) report.doubts.push_back({excerpt(reason), excerpt(concat(place...))});
}

}  // namespace tfgraph_lite::detail::audit
