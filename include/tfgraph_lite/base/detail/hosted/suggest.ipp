#pragma once

#include <algorithm>

#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/hosted/suggest.hpp"

namespace tfgraph_lite {

TFGRAPH_LITE_DEFINE Suggestions::Suggestions(std::string_view typed) : typed_(last_part(typed)) {}

TFGRAPH_LITE_DEFINE void Suggestions::offer(std::string_view name) {
  const Candidate candidate{name, remoteness(last_part(name))};
  if (candidate.remoteness > farthest()) return;
  auto place = best_.begin();
  for (; place != best_.end() && place->remoteness <= candidate.remoteness; ++place) {
    if (place->name == name) return;
  }
  best_.insert(place, candidate);
  if (best_.size() > kMostShown) best_.pop_back();
}

TFGRAPH_LITE_DEFINE std::string Suggestions::hint() const {
  std::string text;
  for (const Candidate& candidate : best_) {
    text += text.empty() ? "; did you mean " : &candidate == &best_.back() ? " or " : ", ";
    text += in_quotes(candidate.name);
  }
  return text.empty() ? text : text + "?";
}

TFGRAPH_LITE_DEFINE std::string_view Suggestions::last_part(std::string_view name) {
  return detail::tail(name, name.size() - std::min(name.size(), kCompared));
}

TFGRAPH_LITE_DEFINE std::size_t Suggestions::farthest() const {
  return best_.size() == kMostShown ? best_.back().remoteness : 2 + typed_.size() / 4;
}

// The edit distance, ignoring case. A name that lacks only its scope, or is only cut short, is near too.
TFGRAPH_LITE_DEFINE std::size_t Suggestions::remoteness(std::string_view name) const {
  if (!typed_.empty() && detail::contains(name, typed_)) return detail::ends_with(name, typed_) ? 1 : 2;
  if (std::max(name.size(), typed_.size()) - std::min(name.size(), typed_.size()) > farthest()) return kCompared;
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; };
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

}  // namespace tfgraph_lite
