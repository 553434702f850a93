#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/detail/diff/references.hpp"
#include "tfgraph_lite/analyze/diff.hpp"
#include "tfgraph_lite/analyze/summary.hpp"
#include "tfgraph_lite/base/detail/hosted/array.hpp"
#include "tfgraph_lite/base/detail/hosted/key_table.hpp"

namespace tfgraph_lite::detail::diffing {

/// Compares what two models take and give.
class InterfaceDiff : Comparison {
 public:
  InterfaceDiff(const Comparison& sides, const Matching& matching) : Comparison(sides), matching_(matching) {}

  void compare_signatures() {
    const std::vector<SignatureView> signatures = unique_entries(first_.program.meta_graph().signatures());
    const std::vector<SignatureView> others = unique_entries(second_.program.meta_graph().signatures());
    Table<Cursor> stored = stored_signatures(first_), other_stored = stored_signatures(second_);
    for_each_key(signatures, others, [&](const SignatureView* a, const SignatureView* b) {
      if (a == nullptr) return add(DifferenceKind::signature_added, b->key(), {});
      if (b == nullptr) return add(DifferenceKind::signature_removed, a->key(), {});
      const std::size_t count = found_.size();
      compare_keyed(kInputs, a->key(), describe_tensors(a->inputs()), describe_tensors(b->inputs()));
      compare_keyed(kOutputs, a->key(), describe_tensors(a->outputs()), describe_tensors(b->outputs()));
      const auto compare_field = [&](std::uint32_t number) {
        const std::string change = references_.change({stored[a->key()], MessageId::signature_def, number},
                                                      {other_stored[b->key()], MessageId::signature_def, number});
        if (!change.empty()) add(DifferenceKind::signature_changed, a->key(), change);
      };
      if (found_.size() == count) {
        for (const std::uint32_t number : {pb::SignatureDef::inputs, pb::SignatureDef::outputs}) compare_field(number);
      }
      for (const std::uint32_t number : {pb::SignatureDef::method_name, pb::SignatureDef::defaults})
        compare_field(number);
    });
  }

  /// The graphs' own inputs and outputs. These are the models whose picked meta graphs the sides are.
  Status compare_ends(const Model& first, const Model& second) {
    const Result<Summary> a = summarize(first);
    if (!a) return a.error();
    const Result<Summary> b = summarize(second);
    if (!b) return b.error();
    compare_ends(kInputs, a->inputs, b->inputs);
    compare_ends(kOutputs, a->outputs, b->outputs);
    return {};
  }

 private:
  struct Kinds {
    DifferenceKind added, removed, changed;
  };

  static constexpr Kinds kInputs = {DifferenceKind::input_added, DifferenceKind::input_removed,
                                    DifferenceKind::input_changed};
  static constexpr Kinds kOutputs = {DifferenceKind::output_added, DifferenceKind::output_removed,
                                     DifferenceKind::output_changed};

  static Table<Cursor> stored_signatures(const Side& side) {
    Table<Cursor> all;
    for (const Cursor& entry : repeated<Cursor>(message_of(side.program.meta_graph()), pb::MetaGraphDef::signature_def))
      all[entry.text(MapEntry::key)] = entry.message(MapEntry::value);
    return all;
  }

  // `verify` has bounded the nesting of components.
  bool is_same(const NamedTensor& a, const NamedTensor& b) const {
    if (a.type != b.type || a.components.size() != b.components.size()) return false;
    for (std::size_t i = 0; i < a.components.size(); ++i) {
      if (!is_same(a.components[i], b.components[i])) return false;
    }
    return references_.are_same_tensor(a.name, b.name);
  }

  void compare_keyed(const Kinds& kinds, std::string_view signature, const std::vector<NamedTensor>& first,
                     const std::vector<NamedTensor>& second) {
    const auto key_of = [](const NamedTensor& tensor) { return std::string_view(tensor.key); };
    const auto text = [](const NamedTensor& tensor) { return concat(tensor.name, ' ', to_string(tensor.type)); };
    const std::string place = concat("in signature ", in_quotes(signature), ": ");
    for_each_key<NamedTensor>(first, second, key_of, [&](const NamedTensor* a, const NamedTensor* b) {
      if (a == nullptr) return add(kinds.added, b->key, place + excerpt(text(*b)));
      if (b == nullptr) return add(kinds.removed, a->key, place + excerpt(text(*a)));
      if (!is_same(*a, *b)) add(kinds.changed, a->key, place + became(text(*a), text(*b)));
    });
  }

  // The rule for outputs goes by names too, so a node is no new output just because it was renamed.
  void compare_ends(const Kinds& kinds, const std::vector<NamedTensor>& first, const std::vector<NamedTensor>& second) {
    const bool are_outputs = kinds.added == DifferenceKind::output_added;
    const auto is_still_end = [&](const Node& node, const Node& partner) {
      return are_outputs && partner && partner.name() != node.name() && partner.consumers().size() == 0;
    };
    const auto node_of = [](const Side& side, const NamedTensor& tensor) {
      const Node node = side.graphs[kTopLevel].find_tensor(tensor.name).node;
      return node.name().size() + 2 == tensor.name.size() ? node : Node();
    };
    Array<const NamedTensor*> ends(second_.graphs[kTopLevel].id_count());
    std::vector<bool> was_end(ends.size());
    for (const NamedTensor& tensor : second) {
      if (const Node node = node_of(second_, tensor)) ends[node.id()] = &tensor;
    }
    for (std::size_t i = first.size(); i-- > 0;) {
      const Node node = node_of(first_, first[i]), partner = matching_.in_second(node);
      if (!node || (partner && was_end[partner.id()])) continue;
      const NamedTensor* other = partner ? ends[partner.id()] : nullptr;
      if (partner) was_end[partner.id()] = true;
      if (other == nullptr && !is_still_end(node, partner)) add(kinds.removed, first[i].name, to_string(first[i].type));
      if (other == nullptr || other->type == first[i].type) continue;
      add(kinds.changed, first[i].name, became(to_string(first[i].type), to_string(other->type)));
    }
    for (const NamedTensor& tensor : second) {
      const Node node = node_of(second_, tensor);
      if (!node || was_end[node.id()] || is_still_end(node, matching_.in_first(node))) continue;
      add(kinds.added, tensor.name, to_string(tensor.type));
    }
  }

  const Matching& matching_;
};

}  // namespace tfgraph_lite::detail::diffing
