#pragma once

#include <utility>

#include "tfgraph_lite/analyze/detail/diff/bodies.hpp"
#include "tfgraph_lite/analyze/detail/diff/checkpoints.hpp"
#include "tfgraph_lite/analyze/detail/diff/files.hpp"
#include "tfgraph_lite/analyze/detail/diff/interface.hpp"
#include "tfgraph_lite/analyze/detail/diff/metadata.hpp"
#include "tfgraph_lite/analyze/detail/diff/objects.hpp"
#include "tfgraph_lite/analyze/diff.hpp"
#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/definition.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"

namespace tfgraph_lite {
namespace detail::diffing {

/// One of a model's meta graphs.
struct Tagged {
  const Model* model = nullptr;
  MetaGraphView meta_graph;
  bool is_picked = false;
  std::string tags;  ///< Each with its length, to pair by.

  std::string shown_tags() const { return excerpt(join(tags_of(meta_graph), ",")); }

  Result<Side> read() const {
    Side side(is_picked ? Program(*model) : Program(*model, meta_graph));
    if (Status status = side.read(); !status) return status.error();
    if (model->options().needs_weights) return side;
    for (const Node& node : side.graphs[kTopLevel].nodes_with_op("Const")) {
      const Result<TensorView> value = node.view().attr("value").as_tensor();
      if (value && value->is_left_out())
        return with_path(with_node(Error(Errc::payload_left_out), node.name()), model->path());
    }
    return side;
  }
};

/// Sorted by their tags.
inline Array<Tagged> meta_graphs_of(const Model& model, bool takes_all) {
  if (!takes_all || model.format() != Format::saved_model) return {{&model, model.meta_graph(), true, {}}};
  Array<Tagged> all;
  for (const MetaGraphView& meta : model.view().meta_graphs()) {
    const bool is_picked = message_of(meta).offset() == message_of(model.meta_graph()).offset();
    all.push_back({&model, meta, is_picked, {}});
    for (const std::string_view tag : tags_of(meta)) all.back().tags += concat(tag.size(), ' ', tag);
  }
  sort_by(all, [](const Tagged& a, const Tagged& b) { return a.tags < b.tags; });
  return all;
}

inline void add_unpaired(const Side& side, DifferenceKind kind, std::vector<Difference>& found) {
  for (const BodyId body : side.unpaired()) {
    found.push_back({kind, excerpt(side.names[body]), {}, {}, concat(side.graphs[body].node_count(), " nodes"), {}});
  }
}

inline Status compare_meta_graphs(const Tagged& first, const Tagged& second, std::vector<Difference>& found) {
  Result<Side> a = first.read(), b = second.read();
  if (!a || !b) return (a ? b : a).error();
  const std::size_t known = found.size();
  const ScopeChange scope = find_scope_change(a->graphs[kTopLevel], b->graphs[kTopLevel]);
  FunctionPairs functions(*a, *b);
  TableNames tables;
  BodyDiff top_level(*a, *b, functions.next(), scope, functions, tables, found);
  References references(*a, *b, top_level.matching(), scope, functions);

  const Comparison sides{*a, *b, references, found};
  InterfaceDiff ends(sides, top_level.matching());
  ends.compare_signatures();
  if (first.is_picked && second.is_picked &&
      (first.meta_graph.signatures().empty() || second.meta_graph.signatures().empty())) {
    if (Status status = ends.compare_ends(*first.model, *second.model); !status) return status;
  }
  top_level.run();
  ObjectDiff objects(sides);
  objects.start();
  for (BodyId body = functions.next(); body != kNoBody; body = functions.next())
    BodyDiff(*a, *b, body, scope, functions, tables, found).run();
  add_unpaired(*a, DifferenceKind::function_removed, found);
  add_unpaired(*b, DifferenceKind::function_added, found);
  objects.finish();
  MetadataDiff(sides).run();

  if (first.is_picked || found.size() == known) return {};
  const std::string place = concat("in the meta graph tagged ", in_quotes(first.shown_tags()));
  for (std::size_t i = known; i < found.size(); ++i)
    found[i].message = concat(place, found[i].message.empty() ? "" : ": ", found[i].message);
  return {};
}

/// Pairs them by their tags, and then the two that were picked, or else the only two that are left.
inline Status compare_all_meta_graphs(const Model& first, const Model& second, std::vector<Difference>& found) {
  const auto names_tags = [](const Model& model) { return !model.options().tags.empty() || model.options().untagged; };
  const bool takes_all = !names_tags(first) && !names_tags(second);
  const Array<Tagged> all = meta_graphs_of(first, takes_all), others = meta_graphs_of(second, takes_all);
  Array<std::pair<const Tagged*, const Tagged*>> pairs;
  Array<const Tagged*> removed, added;
  const auto key_of = [](const Tagged& each) { return std::string_view(each.tags); };
  for_each_key<Tagged>(all, others, key_of, [&](const Tagged* a, const Tagged* b) {
    if (a != nullptr && b != nullptr) return void(pairs.emplace_back(a, b));
    (a != nullptr ? removed : added).push_back(a != nullptr ? a : b);
  });
  for (Array<const Tagged*>* left : {&removed, &added})
    sort_by(*left, [](const Tagged* a, const Tagged* b) { return !a->is_picked && b->is_picked; });
  if (!removed.empty() && !added.empty() &&
      ((removed.back()->is_picked && added.back()->is_picked) || removed.size() + added.size() == 2)) {
    pairs.emplace_back(removed.back(), added.back());
    removed.pop_back();
    added.pop_back();
  }
  sort_by(pairs, [](const auto& a, const auto& b) { return a.first->is_picked && !b.first->is_picked; });
  for (const auto& [a, b] : pairs) {
    if (Status status = compare_meta_graphs(*a, *b, found); !status) return status;
  }
  for (const Tagged* each : removed)
    found.push_back({DifferenceKind::meta_graph_removed, each->shown_tags(), {}, {}, {}, {}});
  for (const Tagged* each : added)
    found.push_back({DifferenceKind::meta_graph_added, each->shown_tags(), {}, {}, {}, {}});
  return {};
}

}  // namespace detail::diffing

TFGRAPH_LITE_DEFINE Result<std::vector<Difference>> diff(const Model& first, const Model& second,
                                                         const DiffOptions& options) {
  std::vector<Difference> found;
  Status status = detail::diffing::compare_all_meta_graphs(first, second, found);
  if (status && !options.skips_files) status = detail::diffing::compare_side_files(first, second, found);
  if (!status) return status.error();
  return found;
}

TFGRAPH_LITE_DEFINE Result<std::vector<Difference>> diff(const Checkpoint& first, const Checkpoint& second) {
  return detail::diffing::CheckpointDiff(first, second).run();
}

}  // namespace tfgraph_lite
