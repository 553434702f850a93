#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/detail/diff/generated.hpp"
#include "tfgraph_lite/analyze/detail/diff/references.hpp"
#include "tfgraph_lite/analyze/diff.hpp"
#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"
#include "tfgraph_lite/model/detail/object_graph.hpp"

namespace tfgraph_lite::detail::diffing {

/// Compares the Python objects that TensorFlow 2 saved. Their ids are left to chance, so they are paired by how they
/// are reached from the root.
class ObjectDiff : Comparison {
 public:
  explicit ObjectDiff(const Comparison& sides)
      : Comparison(sides),
        objects_(first_.program.meta_graph()),
        other_objects_(second_.program.meta_graph()),
        partners_(objects_.size(), kNoNode),
        other_partners_(other_objects_.size(), kNoNode),
        origins_(objects_.size()) {}

  /// Follows the attributes from the root. That pairs the functions that only Python calls.
  void start() {
    if (pair(0, 0, {kNoNode, "root"})) return compare_pairs();
    if (objects_.size() != 0) add(DifferenceKind::object_removed, "root", "the whole object graph");
    if (other_objects_.size() != 0) add(DifferenceKind::object_added, "root", "the whole object graph");
  }

  /// Compares the rest, once all functions are paired.
  void finish() {
    if (paired_.empty()) return;
    for (BodyId body = 1; body < first_.partners.size(); ++body) compare_traces(body);
    compare_pairs();
    for (std::size_t set = 0; set < sets_.size();) {
      compare_set(sets_[set++]);
      compare_pairs();
    }
    if (has_differences_) return;  // What hangs on a missing object is no news.
    std::uint32_t other = 0;
    for (std::uint32_t id = 0; id < partners_.size(); ++id) {
      while (other < other_partners_.size() && other_partners_[other] != kNoNode) ++other;
      if (partners_[id] == kNoNode && !pair(id, other, {kNoNode, "unreachable"}))
        return add(DifferenceKind::object_removed, "unreachable", {});
      compare_pairs();
    }
    if (paired_.size() != other_partners_.size()) add(DifferenceKind::object_added, "unreachable", {});
  }

 private:
  struct Origin {
    std::uint32_t parent = kNoNode;
    std::string_view name;
  };

  static std::vector<ObjectChild> sorted_children(const ObjectGraph& graph, std::uint32_t id) {
    return unique_entries(children_of(graph.object(id)));
  }

  void add(DifferenceKind kind, std::string name, std::string message) {
    has_differences_ = true;
    found_.push_back({kind, std::move(name), {}, {}, std::move(message), {}});
  }

  // As Python would reach it.
  std::string path_of(Origin origin) const {
    constexpr std::size_t kMostSteps = 16, kLongestStep = 100;
    std::string path = excerpt(origin.name, kLongestStep);
    for (std::size_t steps = 0; origin.parent != kNoNode; ++steps) {
      if (steps == kMostSteps) return "..." + path;
      origin = origins_[origin.parent];
      path.insert(0, excerpt(origin.name, kLongestStep) + '.');
    }
    return path;
  }

  // Whether they are partners, which it makes them if it can.
  bool pair(std::uint64_t first_id, std::uint64_t second_id, const Origin& origin) {
    if (first_id >= partners_.size() || second_id >= other_partners_.size()) return false;
    const auto id = static_cast<std::uint32_t>(first_id), other = static_cast<std::uint32_t>(second_id);
    if (partners_[id] == kNoNode && other_partners_[other] == kNoNode) {
      partners_[id] = other;
      other_partners_[other] = id;
      origins_[id] = origin;
      paired_.push_back(id);
    }
    return partners_[id] == other;
  }

  bool agree(std::uint64_t id, std::uint64_t other, const Origin& origin) {
    return pair(id, other, origin) || (id >= partners_.size() && other >= other_partners_.size());
  }

  std::string change(const Cursor& a, const Cursor& b, MessageId type, const Origin& origin) {
    return references_.change(Spelling(a, type), Spelling(b, type),
                              [&](std::uint64_t id, std::uint64_t other) { return agree(id, other, origin); });
  }

  void compare_pairs() {
    while (compared_ < paired_.size()) {
      const std::uint32_t id = paired_[compared_++];
      std::string message = change(objects_.object(id), other_objects_.object(partners_[id]), MessageId::saved_object,
                                   {id, "dependency"});
      if (!message.empty()) add(DifferenceKind::object_changed, path_of(origins_[id]), std::move(message));
      if (origins_[id].name == kKerasVariableSet) {
        sets_.push_back(id);
      } else {
        compare_children(id);
      }
    }
  }

  void compare_children(std::uint32_t id) {
    const std::vector<ObjectChild> children = sorted_children(objects_, id),
                                   others = sorted_children(other_objects_, partners_[id]);
    for_each_key(children, others, [&](const ObjectChild* a, const ObjectChild* b) {
      if (a == nullptr) return add(DifferenceKind::object_added, path_of({id, b->name}), {});
      if (b == nullptr) return add(DifferenceKind::object_removed, path_of({id, a->name}), {});
      if (!agree(a->id, b->id, {id, a->name}))
        add(DifferenceKind::object_changed, path_of({id, a->name}), "it is another object");
    });
  }

  // What a function captures, takes and gives.
  void compare_traces(BodyId body) {
    if (first_.partners[body] == kNoBody || first_.program.find(first_.names[body]) != body) return;
    const std::string_view name = first_.names[body], other_name = second_.names[first_.partners[body]];
    std::string message = change(objects_.trace(name), other_objects_.trace(other_name),
                                 MessageId::saved_concrete_function, {kNoNode, "captured"});
    if (!message.empty()) add(DifferenceKind::function_changed, excerpt(name), std::move(message));
  }

  // Its members are paired by the functions that capture them, or else by what they say of themselves.
  void compare_set(std::uint32_t id) {
    const auto digest_of = [](const ObjectGraph& graph, const ObjectChild& child) {
      return Digest().add(Spelling(graph.object(child.id), MessageId::saved_object).text()).value;
    };
    MatchPool pool;
    std::vector<std::uint32_t> members, others;
    for (const ObjectChild& child : sorted_children(other_objects_, partners_[id])) {
      if (child.id >= other_partners_.size()) continue;
      if (other_partners_[child.id] == kNoNode && other_seen_.insert(child.id))
        pool.add(digest_of(other_objects_, child), child.id);
      others.push_back(child.id);
    }
    for (const ObjectChild& child : sorted_children(objects_, id)) {
      if (child.id >= partners_.size()) continue;
      if (partners_[child.id] == kNoNode && seen_.insert(child.id))
        pair(child.id, pool.take(digest_of(objects_, child), other_partners_), {id, child.name});
      members.push_back(partners_[child.id]);
    }
    sort_ascending(members);
    sort_ascending(others);
    if (members != others) add(DifferenceKind::object_changed, path_of(origins_[id]), "it has other variables");
  }

  ObjectGraph objects_, other_objects_;
  std::vector<std::uint32_t> partners_, other_partners_;
  Array<Origin> origins_;                     // By id in the first.
  std::vector<std::uint32_t> paired_, sets_;  // Ids in the first.
  KeyTable seen_, other_seen_;  // So that no object is spelled for more than one set, however many list it.
  std::size_t compared_ = 0;
  bool has_differences_ = false;
};

}  // namespace tfgraph_lite::detail::diffing
