#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/analyze/detail/diff/functions.hpp"
#include "tfgraph_lite/analyze/detail/diff/lists.hpp"
#include "tfgraph_lite/analyze/detail/diff/spelling.hpp"
#include "tfgraph_lite/analyze/diff.hpp"
#include "tfgraph_lite/view/detail/hosted/assets.hpp"

namespace tfgraph_lite::detail::diffing {

/// Compares what two meta graphs say of their nodes, functions, assets and objects, as those are paired.
class References {
 public:
  /// `matching` is that of the top levels.
  References(const Side& first, const Side& second, const Matching& matching, const ScopeChange& scope,
             FunctionPairs& functions)
      : first_(first),
        second_(second),
        matching_(matching),
        scope_(scope),
        functions_(functions),
        assets_(assets_of(first.program.meta_graph())),
        other_assets_(assets_of(second.program.meta_graph())) {}

  bool are_same_tensor(std::string_view name, std::string_view other_name) const {
    const Edge a = first_.graphs[kTopLevel].find_tensor(name), b = second_.graphs[kTopLevel].find_tensor(other_name);
    if (a.node && b.node) return matching_.in_second(a.node) == b.node && a.port == b.port;
    return are_same_name(name, other_name);
  }

  /// The first thing that differs, or nothing. `pair_objects` says whether two ids are of the same object.
  template <class PairObjects>
  std::string change(const Spelling& a, const Spelling& b, const PairObjects& pair_objects) {
    std::string found = first_change(a.text(), b.text());
    for (std::size_t i = 0; found.empty() && i < a.references().size(); ++i) {
      const Reference &x = a.references()[i], &y = b.references()[i];
      if (x.kind == Reference::kObject ? pair_objects(x.id, y.id) : agree(x, y)) continue;
      found =
          concat(x.field, ": ",
                 x.kind == Reference::kObject ? "another object" : became(shown(x, assets_), shown(y, other_assets_)));
    }
    return found;
  }
  std::string change(const Spelling& a, const Spelling& b) {
    return change(a, b, [](std::uint64_t id, std::uint64_t other_id) { return id == other_id; });
  }

 private:
  bool are_same_name(std::string_view name, std::string_view other_name) const {
    return name == other_name || scope_.apply(name) == other_name;
  }

  static std::string_view shown(const Reference& reference, const std::vector<AssetView>& assets) {
    const bool is_asset = reference.kind == Reference::kAsset && reference.id < assets.size();
    return is_asset ? assets[static_cast<std::size_t>(reference.id)].filename() : reference.name;
  }

  bool agree(const Reference& a, const Reference& b) {
    if (a.kind == Reference::kNode) return are_same_tensor(a.name, b.name);
    if (a.kind == Reference::kFunction) return functions_.agree(a.name, b.name);
    return a.kind == Reference::kAsset ? shown(a, assets_) == shown(b, other_assets_) : are_same_name(a.name, b.name);
  }

  const Side& first_;
  const Side& second_;
  const Matching& matching_;
  ScopeChange scope_;
  FunctionPairs& functions_;
  std::vector<AssetView> assets_, other_assets_;
};

/// What each comparison of one part of two meta graphs works on.
struct Comparison {
  const Side& first_;
  const Side& second_;
  References& references_;
  std::vector<Difference>& found_;

  void add(DifferenceKind kind, std::string_view name, std::string message) const {
    found_.push_back({kind, excerpt(name), {}, {}, std::move(message), {}});
  }
};

}  // namespace tfgraph_lite::detail::diffing
