#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/detail/diff/matching.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"
#include "tfgraph_lite/model/walk.hpp"

// Decides which function of one model is which function of another, though their numbers differ.
namespace tfgraph_lite::detail::diffing {

/// One of the two models.
struct Side {
  explicit Side(Program whole) : program(std::move(whole)), partners(program.body_count(), kNoBody) {}

  Status read() {
    for (BodyId body = 0; body < program.body_count(); ++body) {
      const Result<OwnedGraph> graph = program.graph(body);
      if (!graph) return graph.error();
      graphs.push_back(*graph);
      names.push_back(program.function(body).name());
      stems.push_back(Digest().add(stem_of(names.back())).value);
      all_stems.add(stems.back());
    }
    return {};
  }

  /// Fills in `contents` and `is_called`. Callees come first, so that each digest covers theirs.
  void digest_functions() {
    contents.resize(graphs.size());
    is_called.resize(graphs.size());
    Walk walk(program);
    for (BodyId body = 1; body < graphs.size(); ++body) walk.add_function(body);
    for (const BodyId body : walk.functions()) {
      for (const Node& node : graphs[body].nodes()) contents[body] += digest_in_function(node);
    }
  }

  /// Those that have no partner, in the order of their numbers.
  std::vector<BodyId> unpaired() const {
    std::vector<BodyId> bodies;
    for (BodyId body = 1; body < partners.size(); ++body) {
      if (partners[body] == kNoBody) bodies.push_back(body);
    }
    sort_by(bodies, [&](BodyId a, BodyId b) {
      if (names[a].size() != names[b].size()) return names[a].size() < names[b].size();
      return names[a] != names[b] ? names[a] < names[b] : a < b;
    });
    return bodies;
  }

  Program program;
  std::vector<BodyId> partners;  ///< By body, as are the next five.
  std::vector<OwnedGraph> graphs;
  std::vector<std::string_view> names;
  std::vector<std::uint64_t> stems, contents;
  std::vector<bool> is_called;  ///< By a function.
  KeyTable all_stems;

 private:
  std::uint64_t digest_in_function(const Node& node) {
    Digest digest{digest_of_node(node, program.ops())};
    digest.add(node.name());
    for (const Edge& input : node.inputs()) {
      if (!input.is_control()) digest.add(input.node.is_argument() ? "" : input.node.name());
    }
    for (const Call& call : program.calls(node.view())) {
      const BodyId callee = program.find(call.function);
      if (callee == kNoBody) continue;
      is_called[callee] = true;
      digest.add(contents[callee]);
    }
    return digest.value;
  }
};

/// Functions are paired by the calls of nodes that are paired. Those that are left go by name and content.
class FunctionPairs {
 public:
  FunctionPairs(Side& first, Side& second) : first_(first), second_(second) { pair(kTopLevel, kTopLevel); }

  /// Whether two calls in the same place are of the same function. It pairs them if it can.
  bool agree(std::string_view first_name, std::string_view second_name) {
    const BodyId a = first_.program.find(first_name), b = second_.program.find(second_name);
    if (a == kNoBody || b == kNoBody) return first_name == second_name;
    const std::uint64_t stem = first_.stems[a], other_stem = second_.stems[b];
    if (stem == other_stem || (!second_.all_stems.contains(stem) && !first_.all_stems.contains(other_stem))) pair(a, b);
    return first_.partners[a] == b;
  }

  /// A body of the first model that has a partner and has not been given before, or `kNoBody` when none is left.
  BodyId next() {
    while (given_ == paired_.size() && round_ < 2 * kWays) pair_the_rest();
    return given_ < paired_.size() ? paired_[given_++] : kNoBody;
  }

 private:
  static constexpr unsigned kWays = 5;

  void pair(BodyId a, BodyId b) {
    if (b == kNoBody || first_.partners[a] != kNoBody || second_.partners[b] != kNoBody) return;
    first_.partners[a] = b;
    second_.partners[b] = a;
    paired_.push_back(a);
  }

  // The surest way comes first.
  static std::uint64_t key_of(const Side& side, BodyId body, unsigned way) {
    const std::uint64_t name = Digest().add(side.names[body]).value, stem = side.stems[body];
    const std::uint64_t content = side.contents[body];
    const std::uint64_t keys[kWays] = {name + content, stem + content, name, stem, content};
    return keys[way];
  }

  // Those that no function calls go first, since their calls then pair the others.
  void pair_the_rest() {
    const unsigned way = round_ % kWays;
    const bool takes_callees = round_++ >= kWays;
    if (paired_.size() == first_.graphs.size() || paired_.size() == second_.graphs.size()) return;
    if (first_.contents.empty()) {
      first_.digest_functions();
      second_.digest_functions();
    }
    MatchPool pool;
    for (const BodyId body : second_.unpaired()) {
      if (takes_callees || !second_.is_called[body]) pool.add(key_of(second_, body, way), body);
    }
    for (const BodyId body : first_.unpaired()) {
      if (takes_callees || !first_.is_called[body]) pair(body, pool.take(key_of(first_, body, way), second_.partners));
    }
  }

  Side& first_;
  Side& second_;
  std::vector<BodyId> paired_;
  std::size_t given_ = 0;
  unsigned round_ = 0;
};

}  // namespace tfgraph_lite::detail::diffing
