#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/detail/canonical.hpp"
#include "tfgraph_lite/base/detail/hosted/lists.hpp"
#include "tfgraph_lite/ops/op_set.hpp"

// Which of a node's attrs can be a difference, and in what form they are compared.
namespace tfgraph_lite::detail::diffing {

/// A generated name without its numbers: `while_body_12` gives `while_body`.
inline std::string stem_of(std::string_view name) {
  std::string stem;
  while (!name.empty()) {
    const std::string_view word = head(name, name.find_first_of("_-", 1));
    const bool is_number = (word[0] == '_' || word[0] == '-') && is_decimal(tail(word, 1));
    if (!is_number) stem += word;
    name = tail(name, word.size());
  }
  return stem;
}

/// The attr that holds a constant's value, which is compared as a weight.
inline bool is_weight_attr(std::string_view op, const AttrView& attr) {
  return op == "Const" && attr.key() == "value" && attr.kind() == AttrKind::tensor;
}

inline std::string comparable(const AttrView& attr) {
  const Result<std::string_view> text = attr.as_string();
  const bool holds_generated_name =
      text &&
      is_among(attr.key(), "_gradient_op_type _original_func_name forward_function_name backward_function_name");
  return holds_generated_name ? stem_of(*text) : CanonicalAttr::of(attr);
}

/// Sorted by key, and without recorded shapes and those that equal their op's default.
inline std::vector<AttrView> telling_attrs(const NodeView& node, const OpSet& ops) {
  const OpDef* op = ops.origin(node.op()) == OpOrigin::function ? nullptr : ops.find(node.op());
  constexpr std::size_t kMostAttrs = 128;  // A file's own op could have enough to make this quadratic.
  if (op != nullptr && op->attrs.size() > kMostAttrs) op = nullptr;
  std::vector<AttrView> attrs;
  for (const AttrView& attr : unique_entries(node.attrs())) {
    const AttrDef* def = op != nullptr ? op->find_attr(attr.key()) : nullptr;
    const bool is_default =
        def != nullptr && def->encoded_default && comparable(attr) == comparable(def->default_value());
    if (!is_default && attr.key() != "_output_shapes") attrs.push_back(attr);
  }
  return attrs;
}

/// Whether an attr's strings are names that follow the nodes' own.
inline bool holds_names(std::string_view key) { return key == "_class" || key == "shared_name" || key == "frame_name"; }

/// Of a node's op and attrs, but not of any name.
inline std::uint64_t digest_of_node(const Node& node, const OpSet& ops) {
  Digest digest;
  digest.add(ops.origin(node.op()) == OpOrigin::function ? "" : node.op());
  for (const AttrView& attr : telling_attrs(node.view(), ops)) {
    if (!holds_names(attr.key())) digest.add(attr.key()).add(comparable(attr));
  }
  return digest.value;
}

}  // namespace tfgraph_lite::detail::diffing
