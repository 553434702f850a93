#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/diff.hpp"
#include "tfgraph_lite/analyze/diff/bodies.hpp"
#include "tfgraph_lite/analyze/diff/checkpoints.hpp"
#include "tfgraph_lite/analyze/summary.hpp"
#include "tfgraph_lite/base/hosted/definition.hpp"

namespace tfgraph_lite {
namespace detail::diffing {

/// Compares what two models take and give.
class InterfaceDiff {
 public:
  InterfaceDiff(const Model& first, const Model& second, const Matching& matching, std::vector<Difference>& found)
      : first_(first), second_(second), matching_(matching), found_(found) {}

  Status run() {
    const std::vector<SignatureView> signatures = first_.signatures(), others = second_.signatures();
    const auto key_of = [](const SignatureView& signature) { return signature.key(); };
    for_each_key<SignatureView>(signatures, others, key_of, [&](const SignatureView* a, const SignatureView* b) {
      if (a == nullptr) return add(DifferenceKind::signature_added, b->key(), {});
      if (b == nullptr) return add(DifferenceKind::signature_removed, a->key(), {});
      compare_keyed(kInputs, a->key(), describe_tensors(a->inputs()), describe_tensors(b->inputs()));
      compare_keyed(kOutputs, a->key(), describe_tensors(a->outputs()), describe_tensors(b->outputs()));
    });
    if (!signatures.empty() && !others.empty()) return {};
    const Result<Summary> a = summarize(first_);
    if (!a) return a.error();
    const Result<Summary> b = summarize(second_);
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

  void add(DifferenceKind kind, std::string_view name, const std::string& message) {
    found_.push_back({kind, excerpt(name), {}, {}, message, {}});
  }

  // `verify` has bounded the nesting of components.
  bool is_same(const NamedTensor& a, const NamedTensor& b) const {
    if (a.type != b.type || a.components.size() != b.components.size()) return false;
    for (std::size_t i = 0; i < a.components.size(); ++i) {
      if (!is_same(a.components[i], b.components[i])) return false;
    }
    const Edge x = first_.graph().find_tensor(a.name), y = second_.graph().find_tensor(b.name);
    return x.node && y.node ? matching_.in_second(x.node) == y.node && x.port == y.port : a.name == b.name;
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
    const auto node_of = [](const Model& model, const NamedTensor& tensor) {
      const Node node = model.graph().find_tensor(tensor.name).node;
      return node.name().size() + 2 == tensor.name.size() ? node : Node();
    };
    std::vector<const NamedTensor*> ends(second_.graph().id_count());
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

  const Model& first_;
  const Model& second_;
  const Matching& matching_;
  std::vector<Difference>& found_;
};

inline Status require_values(const Model& model) {
  if (model.options().needs_weights) return {};
  for (const Node& node : model.graph().nodes_with_op("Const")) {
    const Result<TensorView> value = node.view().attr("value").as_tensor();
    if (value && value->is_left_out())
      return with_path(with_node(Error(Errc::payload_left_out), node.name()), model.path());
  }
  return {};
}

inline void add_unpaired(const Side& side, DifferenceKind kind, std::vector<Difference>& found) {
  for (const BodyId body : side.unpaired()) {
    found.push_back({kind, excerpt(side.names[body]), {}, {}, concat(side.graphs[body].node_count(), " nodes"), {}});
  }
}

}  // namespace detail::diffing

TFGRAPH_LITE_DEFINE Result<std::vector<Difference>> diff(const Model& first, const Model& second) {
  namespace diffing = detail::diffing;
  diffing::Side a(first), b(second);
  for (const Status& status : {diffing::require_values(first), diffing::require_values(second), a.read(), b.read()}) {
    if (!status) return status.error();
  }
  std::vector<Difference> found;
  const diffing::ScopeChange scope = diffing::find_scope_change(first.graph(), second.graph());
  diffing::FunctionPairs functions(a, b);
  for (BodyId body = functions.next(); body != kNoBody; body = functions.next()) {
    diffing::BodyDiff bodies(a, b, body, scope, functions, found);
    if (body == kTopLevel) {
      const Status status = diffing::InterfaceDiff(first, second, bodies.matching(), found).run();
      if (!status) return status.error();
    }
    bodies.run();
  }
  diffing::add_unpaired(a, DifferenceKind::function_removed, found);
  diffing::add_unpaired(b, DifferenceKind::function_added, found);
  return found;
}

TFGRAPH_LITE_DEFINE Result<std::vector<Difference>> diff(const Checkpoint& first, const Checkpoint& second) {
  return detail::diffing::CheckpointDiff(first, second).run();
}

}  // namespace tfgraph_lite
