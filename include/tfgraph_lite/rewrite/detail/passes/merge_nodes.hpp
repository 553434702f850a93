#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/base/detail/hosted/sort.hpp"
#include "tfgraph_lite/model/detail/recent_values.hpp"
#include "tfgraph_lite/rewrite/detail/effect_finder.hpp"
#include "tfgraph_lite/rewrite/detail/passes/constants.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// Bytes that are equal for two nodes only if they compute the same.
class NodeKey {
 public:
  /// All but the node's attrs.
  explicit NodeKey(const NodeRef& node) {
    constexpr std::size_t kUsualSize = 192;
    bytes_.reserve(kUsualSize);
    add(node.op());
    add(node.device());
    std::vector<TensorRef> inputs = node.inputs();
    const bool commutes = node.computes({"Add", "AddV2", "Mul", "Equal", "NotEqual", "LogicalAnd", "LogicalOr"}) &&
                          inputs.size() == 2 && node.output().dtype() != DType::string;
    if (commutes && number_of(inputs[1]) < number_of(inputs[0])) std::swap(inputs[0], inputs[1]);
    add(static_cast<std::int64_t>(inputs.size()));
    for (const TensorRef& input : inputs) add(number_of(input));
    for (const NodeId control : sorted_ids(node.controls())) add(std::int64_t{control});
    add(std::int64_t{-1});
  }

  void add(std::int64_t number) { bytes_.append(Bytes(&number, sizeof number).text()); }
  void add(bool flag) { add(std::int64_t{flag}); }
  void add(DType dtype) { add(static_cast<std::int64_t>(dtype)); }
  void add(float number) { bytes_.append(Bytes(&number, sizeof number).text()); }
  void add(const ShapeView& shape) {
    add(static_cast<std::int64_t>(shape.rank()));
    for (const std::int64_t size : shape) add(size < 0 ? kUnknownSize : size);
  }
  void add(std::string_view text) {
    add(static_cast<std::int64_t>(text.size()));
    bytes_.append(text);
  }

  /// False for a kind of attr that is not compared.
  bool add(const AttrView& attr) {
    add(attr.key());
    add(attr.kind() == AttrKind::list);
    add(static_cast<std::int64_t>(attr.element_kind()));
    if (attr.kind() != AttrKind::list) {
      return add_one(attr.as_string()) || add_one(attr.as_int()) || add_one(attr.as_float()) ||
             add_one(attr.as_bool()) || add_one(attr.as_dtype()) || add_one(attr.as_shape());
    }
    return add_all(attr.as_ints()) || add_all(attr.as_strings()) || add_all(attr.as_floats()) ||
           add_all(attr.as_dtypes()) || add_all(attr.as_shapes());
  }

  std::string take() { return std::move(bytes_); }

 private:
  static std::int64_t number_of(const TensorRef& tensor) {
    return static_cast<std::int64_t>(std::uint64_t{tensor.node().id()} << 32 |
                                     static_cast<std::uint32_t>(tensor.port()));
  }

  template <class T>
  bool add_one(const Result<T>& value) {
    if (value) add(*value);
    return static_cast<bool>(value);
  }

  template <class Values>
  bool add_all(const Result<Values>& values) {
    if (!values) return false;
    add(static_cast<std::int64_t>(values->count()));
    for (const auto& value : *values) add(value);
    return true;
  }

  std::string bytes_;
};

/// Has all that depends on one of two equal nodes use the other, and gives that. False if both are roots.
inline NodeRef merge_equal(const MutableGraph& graph, NodeRef kept, NodeRef gone) {
  if (gone.is_root()) std::swap(kept, gone);
  if (gone.is_root()) return {};
  for (const TensorRef& output : gone.outputs_in_use()) graph.move_uses(output, kept.output(output.port()));
  gone.become("NoOp").set_controls({kept});
  return kept;
}

/// A constant of up to this many bytes is merged as any node is.
inline constexpr std::uint64_t kLargestMergedAsNode = 256;

/// x -> f -> a         x -> f -> a
///  \-> f -> b    =>         \-> b        and likewise two small constants that are equal
class MergeNodes final : public Pass {
 public:
  std::string_view name() const override { return "merge_nodes"; }
  void begin(const MutableGraph& /*graph*/) override {
    hashes_ = {};
    seen_ = {};
  }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    if (!may_have_twin(graph, node)) return false;
    const std::string key = key_of(graph, node);
    if (key.empty()) return false;
    const std::size_t place = hashes_.add(hash_of(key));
    if (place == seen_.size()) seen_.push_back(node.id());
    NodeId& id = seen_[place];
    const NodeRef twin = graph.node(id);
    if (twin == node) return false;
    const bool is_equal = twin && key_of(graph, twin) == key;  // It may have changed since.
    const NodeRef kept = is_equal ? merge_equal(graph, twin, node) : NodeRef();
    id = (kept ? kept : node).id();
    return static_cast<bool>(kept);
  }

 private:
  static std::uint64_t hash_of(std::string_view key) {
    std::uint64_t hash = key.size();
    for (; key.size() >= 8; key.remove_prefix(8)) hash = mixed(hash, load_native<std::uint64_t>(key.data()));
    for (const char c : key) hash = mixed(hash, static_cast<unsigned char>(c));
    return hash;
  }

  // Values that are stored as they lie in memory need no decoding.
  static bool add_value(const MutableGraph& graph, const NodeRef& node, DType dtype, NodeKey& key) {
    const Result<TensorView> view = node.attr("value").as_tensor();
    if (!view || view->dtype() != dtype || view->is_left_out() || view->content().size() > kLargestMergedAsNode)
      return false;
    key.add(dtype);
    key.add(view->shape());
    if (!view->content().empty()) {
      key.add(view->content().text());
      return true;
    }
    const std::optional<Tensor> value = graph.constant(node.output());
    if (!value || full_bytes(*value) > kLargestMergedAsNode) return false;
    const Result<SharedBytes> content = value->content();
    if (content) key.add(content->text());
    return static_cast<bool>(content);
  }

  static bool may_have_twin(const MutableGraph& graph, const NodeRef& node) {
    for (std::size_t slot = 0; slot < node.input_count(); ++slot) {
      if (graph.use_count(node.input(slot).node()) < 2) return false;
    }
    return node.input_count() != 0 || node.op() == "Const";
  }

  // Empty for a node that must not be merged. A list that two loops share would be copied in each.
  static std::string key_of(const MutableGraph& graph, const NodeRef& node) {
    const OpTraits traits = node.traits();
    if (!(traits.is_pure() || node.op() == "Switch") || traits.is_never_folded || node.is_fed()) return {};
    const DType dtype = node.output().dtype();
    if (dtype == DType::variant) return {};
    for (const TensorRef& input : node.inputs()) {
      if (!input || is_ref(input.dtype())) return {};
    }
    NodeKey key(node);
    if (node.op() == "Const") return add_value(graph, node, dtype, key) ? key.take() : "";
    std::vector<AttrView> attrs = node.attrs();
    sort_by(attrs, [](const AttrView& a, const AttrView& b) { return a.key() < b.key(); });
    for (const AttrView& attr : attrs) {
      if (attr.key() != "_output_shapes" && attr.key() != "_class" && !key.add(attr)) return {};
    }
    return key.take();
  }

  KeyTable hashes_;
  std::vector<NodeId> seen_;  // For each of those, the last node whose key had it.
};

}  // namespace tfgraph_lite::detail
