#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/detail/census/canonical.hpp"
#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"

namespace tfgraph_lite::detail::census {

struct Tally {
  std::uint64_t count = 0;
  Pattern pattern;              ///< Canonical.
  std::vector<NodeId> example;  ///< In the pattern's order.
  NodeId root = 0;              ///< The example's first node in the graph.
};

/// The limit that has stopped a census.
enum class Stop : std::uint8_t { none, steps, classes, memory };

/// What the workers of one census share.
struct Job {
  Job(Links graph, std::size_t set_size, std::size_t most_classes)
      : links(std::move(graph)), size(set_size), max_classes(most_classes) {}

  Links links;
  std::size_t size;
  std::size_t max_classes;
  std::atomic<std::int64_t> steps_left{0};
  std::atomic<std::int64_t> bytes_left{0};  ///< For the classes' patterns, which parallel edges can make of any size.
  std::atomic<std::size_t> next_root{0};
  /// Set by the worker that gives up. `steps_left` cannot tell, since the others hand back what they did not use.
  std::atomic<Stop> stop{Stop::none};
};

/// One worker. It meets each connected set once, without remembering any: a set grows from its first node, and takes
/// a node only from a list of candidates, to which each new member adds those neighbours that no earlier one had.
class Counter {
 public:
  explicit Counter(Job& job) : job_(&job), canonizer_(job.links, job.size), is_seen_(job.links.nodes.size()) {}

  /// Takes roots until there are none, or the census has gone past a limit.
  void work() {
    for (std::size_t next = 0; refill() && (next = job_->next_root++) < job_->links.kept.size();) {
      root_ = job_->links.kept[next];
      candidates_.assign(1, root_);
      edges_.clear();
      grow(0, 0);
    }
    job_->steps_left += std::exchange(budget_, 0);
  }

  const Array<Tally>& tallies() const { return tallies_; }

 private:
  static constexpr std::int64_t kStepsAtATime = 1 << 14;
  static constexpr std::size_t kMostCachedBytes = std::size_t{16} << 20;

  // By member, how many nodes of each of its bundles are in the set.
  using Inside = std::array<std::array<std::uint8_t, 2>, kLargestSet>;

  bool refill() {
    if (budget_ > 0) return true;
    const std::int64_t taken = kStepsAtATime - budget_;
    if (job_->stop == Stop::none && (job_->steps_left -= taken) < -kStepsAtATime) job_->stop = Stop::steps;
    budget_ = job_->stop == Stop::none ? kStepsAtATime : 0;
    return budget_ > 0;
  }

  // False if too few nodes are within reach to fill the set. Each later candidate can reach fewer still, so the caller
  // stops there; otherwise a size near that of a component would try all of its subsets.
  bool grow(std::size_t count, std::size_t first_candidate) {
    const std::size_t end = candidates_.size();
    const std::size_t edge_count = edges_.size();
    for (std::size_t next = first_candidate; next < end && refill(); ++next) {
      members_[count] = candidates_[next];
      edges_.resize(edge_count);
      if (!admit(count)) continue;
      if (count + 1 == job_->size) {
        record();
        continue;
      }
      const std::vector<NodeId>& neighbours = job_->links.nodes[members_[count]].neighbours;
      budget_ -= static_cast<std::int64_t>(neighbours.size() / 8);
      for (const NodeId neighbour : neighbours) {
        if (neighbour <= root_ || is_seen_[neighbour] != 0) continue;
        is_seen_[neighbour] = 1;
        candidates_.push_back(neighbour);
      }
      const bool can_fill = grow(count + 1, next + 1);
      for (; candidates_.size() > end; candidates_.pop_back()) is_seen_[candidates_.back()] = 0;
      if (!can_fill) return next != first_candidate;
    }
    return first_candidate != end;
  }

  // Notes the new member's edges. False if the set has no room left to complete a bundle that it has begun.
  bool admit(std::size_t newest) {
    Inside& inside = inside_[newest];
    if (newest != 0) std::copy_n(inside_[newest - 1].begin(), newest, inside.begin());
    inside[newest] = {};
    for (std::size_t member = 0; member <= newest; ++member) {
      bool is_counted[2][2] = {};
      --budget_;
      for (const Arc& arc : job_->links.arcs_between(members_[newest], members_[member])) {
        const std::size_t owner = arc.is_incoming ? newest : member;
        edges_.push_back(PatternEdge{owner, arc.is_incoming ? member : newest, arc.label}.pack());
        --budget_;
        if (arc.bundle != kNoBundle && !std::exchange(is_counted[arc.is_incoming ? 1 : 0][arc.bundle], true))
          ++inside[owner][arc.bundle];
      }
    }
    const std::size_t room = job_->size - newest - 1;
    for (std::size_t member = 0; member <= newest; ++member) {
      for (const Bundle bundle : {kControlBundle, kDataBundle}) {
        const std::size_t held = inside[member][bundle];
        if (held != 0 && job_->links.nodes[members_[member]].bundle_sizes[bundle] > held + room) return false;
      }
    }
    return true;
  }

  // Models repeat themselves, so most sets come in a numbering that has been met before.
  void record() {
    pattern_.clear();
    for (std::size_t member = 0; member < job_->size; ++member)
      pattern_.push_back(job_->links.nodes[members_[member]].op);
    pattern_.insert(pattern_.end(), edges_.begin(), edges_.end());
    key_ = bytes_of(pattern_);
    budget_ -= static_cast<std::int64_t>(edges_.size() / 8);
    if (const std::size_t cached = cache_.find(key_); cached != KeyTable::kAbsent) {
      ++tallies_[cached_tallies_[cached]].count;
      return;
    }
    std::int64_t allowed = job_->steps_left + 2 * kStepsAtATime;
    const std::int64_t before = allowed;
    const bool is_done = canonizer_.run(pattern_, allowed);
    budget_ -= before - allowed;
    if (!is_done) {
      job_->stop = Stop::steps;
      return;
    }
    const std::size_t index = tally_of(canonizer_.canonical());
    ++tallies_[index].count;
    if ((cached_bytes_ += key_.size() + 96) > kMostCachedBytes) {
      cache_ = {};
      cached_tallies_.clear();
      cached_bytes_ = 0;
    }
    cache_.add(key_);
    cached_tallies_.push_back(index);
  }

  std::size_t tally_of(const Pattern& canonical) {
    const std::size_t place = classes_.add(std::string(bytes_of(canonical)));
    if (place == tallies_.size()) {
      Tally& tally = tallies_.emplace_back(Tally{0, canonical, {}, root_});
      for (std::size_t i = 0; i < job_->size; ++i) tally.example.push_back(members_[canonizer_.order()[i]]);
      if (tallies_.size() > job_->max_classes) job_->stop = Stop::classes;
      if ((job_->bytes_left -= static_cast<std::int64_t>(2 * classes_.text(place).size())) < 0)
        job_->stop = Stop::memory;
    }
    return place;
  }

  Job* job_;
  Canonizer canonizer_;
  NodeId root_ = 0;
  std::int64_t budget_ = 0;  // Steps that have been taken from the job's, and not yet used.
  std::array<NodeId, kLargestSet> members_{};
  std::array<Inside, kLargestSet> inside_{};  // After each member was added.
  std::vector<NodeId> candidates_;
  std::vector<std::uint8_t> is_seen_;
  Pattern edges_, pattern_;
  std::string key_;
  KeyTable classes_;  // The canonical pattern of each tally.
  KeyTable cache_;    // Any pattern that was met, whose tally is in the next.
  std::vector<std::size_t> cached_tallies_;
  std::size_t cached_bytes_ = 0;
  Array<Tally> tallies_;
};

}  // namespace tfgraph_lite::detail::census
