#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/detail/census/links.hpp"

namespace tfgraph_lite::detail::census {

inline constexpr std::size_t kLargestSet = 64;

/// A small labelled multigraph as words: an op for each of its nodes, then a `PatternEdge` for each edge.
using Pattern = std::vector<std::uint64_t>;
/// The old number of each node in a new order.
using Order = std::array<std::uint8_t, kLargestSet>;

struct PatternEdge {
  std::size_t to, from;
  std::uint32_t label;

  static PatternEdge unpack(std::uint64_t word) {
    return {static_cast<std::size_t>(word >> 40), static_cast<std::size_t>(word & 0xff),
            static_cast<std::uint32_t>(word >> 8)};
  }
  std::uint64_t pack() const { return std::uint64_t{to} << 40 | std::uint64_t{label} << 8 | from; }
};

inline std::string_view bytes_of(const Pattern& pattern) {
  return Bytes(pattern.data(), pattern.size() * sizeof(std::uint64_t)).text();
}

/// Finds the one numbering of a pattern's nodes that all isomorphic patterns share.
///
/// Colours are refined by each node's neighbours until they stop splitting; then each node of one colour in turn is
/// singled out and the search goes on. The least of the patterns at its leaves is the answer. Colours are hashes, but
/// they only steer the search: a collision costs time, and never joins two classes.
class Canonizer {
 public:
  Canonizer(const Links& links, std::size_t size) : links_(links), size_(size) {}

  /// False if that would take more than `budget` steps, which it reduces by those that it takes.
  bool run(const Pattern& pattern, std::int64_t& budget) {
    pattern_ = &pattern;
    budget_ = &budget;
    best_.clear();
    Colours colours{};
    for (std::size_t node = 0; node < size_; ++node)
      colours[node] = hash_name(links_.ops[static_cast<std::size_t>(pattern[node])]);
    search(colours, 0);
    return budget >= 0;
  }

  const Pattern& canonical() const { return best_; }
  const Order& order() const { return best_order_; }

 private:
  using Colours = std::array<std::uint64_t, kLargestSet>;

  static std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
    const std::uint64_t product = (a * 0x9e3779b97f4a7c15 + b + 1) * 0xd6e8feb886d9fd93;
    return (product ^ product >> 32) * 0xd6e8feb886d9fd93 ^ product >> 29;
  }

  Span<const std::uint64_t> edges() const { return Span<const std::uint64_t>(*pattern_).subspan(size_); }

  std::size_t count_distinct(Colours colours) const {
    std::sort(colours.data(), colours.data() + size_);
    return distance(colours.data(), std::unique(colours.data(), colours.data() + size_));
  }

  void refine(Colours& colours) const {
    for (std::size_t before = 0, now = count_distinct(colours); now > before && now < size_;) {
      Colours sums{};
      for (const std::uint64_t word : edges()) {
        const PatternEdge edge = PatternEdge::unpack(word);
        const Label label = links_.labels[edge.label];
        const std::uint64_t kind =
            mix(static_cast<std::uint32_t>(label.in_port), static_cast<std::uint32_t>(label.out_port));
        sums[edge.to] += mix(kind, colours[edge.from]);
        sums[edge.from] += mix(~kind, colours[edge.to]);
      }
      for (std::size_t node = 0; node < size_; ++node) colours[node] = mix(colours[node], sums[node]);
      before = std::exchange(now, count_distinct(colours));
      *budget_ -= static_cast<std::int64_t>(pattern_->size());
    }
  }

  // Gives the depth at which the search goes on. The nodes singled out so far are the first `depth` of `path_`.
  std::size_t search(Colours colours, std::size_t depth) {
    refine(colours);
    Order order = path_;
    std::size_t count = depth;
    for (std::size_t node = 0; node < size_; ++node) {
      if (std::find(path_.data(), path_.data() + depth, node) != path_.data() + depth) continue;
      std::size_t place = count++;
      for (; place > depth && colours[order[place - 1]] > colours[node]; --place) order[place] = order[place - 1];
      order[place] = static_cast<std::uint8_t>(node);
    }
    std::size_t first = depth;
    while (first + 1 < size_ && colours[order[first]] != colours[order[first + 1]]) ++first;
    if (first + 1 >= size_) return visit_leaf(order, depth);
    for (std::size_t place = first; place < size_ && colours[order[place]] == colours[order[first]] && *budget_ >= 0;
         ++place) {
      path_[depth] = order[place];
      Colours singled = colours;
      singled[order[place]] = mix(colours[order[place]], depth);
      if (const std::size_t resume = search(singled, depth + 1); resume < depth) return resume;
    }
    return depth;
  }

  // A leaf that equals an earlier one shows a symmetry: all else below the fork of their paths has been seen too.
  std::size_t visit_leaf(const Order& order, std::size_t depth) {
    Order number{};
    leaf_.clear();
    for (std::size_t place = 0; place < size_; ++place) {
      number[order[place]] = static_cast<std::uint8_t>(place);
      leaf_.push_back((*pattern_)[order[place]]);
    }
    for (const std::uint64_t word : edges()) {
      const PatternEdge edge = PatternEdge::unpack(word);
      leaf_.push_back(PatternEdge{number[edge.to], number[edge.from], edge.label}.pack());
    }
    std::sort(leaf_.data() + size_, leaf_.data() + leaf_.size());
    *budget_ -= static_cast<std::int64_t>(leaf_.size());
    if (best_.empty()) {
      first_ = leaf_;
      first_order_ = order;
    } else if (leaf_ == first_ || leaf_ == best_) {
      const Order& earlier = leaf_ == first_ ? first_order_ : best_order_;
      return distance(order.data(), std::mismatch(order.data(), order.data() + depth, earlier.data()).first);
    }
    if (best_.empty() || leaf_ < best_) {
      best_ = leaf_;
      best_order_ = order;
    }
    return depth;
  }

  const Links& links_;
  std::size_t size_;
  const Pattern* pattern_ = nullptr;
  std::int64_t* budget_ = nullptr;
  Pattern leaf_, first_, best_;
  Order path_{}, first_order_{}, best_order_{};
};

}  // namespace tfgraph_lite::detail::census
