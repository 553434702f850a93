#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tfgraph_lite/onnx/detail/build/nodes.hpp"

// Which nodes are written, in what order, and under what names.
namespace tfgraph_lite::detail::lowering {

/// A Transpose that leaves the elements in their order is a Reshape, which copies nothing.
inline void respell_transpose(OnnxNode& node) {
  const Ints& sizes = node.outputs[0].shape().sizes();
  if (!keeps_order(node) || std::count(sizes.begin(), sizes.end(), -1) > 1 || is_in(0, sizes)) return;
  node.op = "Reshape";
  node.attributes.clear();
  node.inputs.push_back(node.inputs[0]->builder->constant(Tensor::of({length(sizes)}, sizes), "shape", node.body));
}

/// A constant kernel gets a row for each output, the only form that OpenCV 4.6 reads rightly.
inline void respell_gemm(OnnxNode& node) {
  if (!node.attributes.empty() || node.inputs.size() < 2 || !is_constant(node.inputs[1])) return;
  const Value kernel = node.inputs[1];
  Body* const current = std::exchange(kernel->builder->body, kernel->body);
  const Value rows = transpose(kernel, {1, 0});
  kernel->builder->body = current;
  if (!rows) return;
  node.inputs[1] = rows;
  node.attributes.emplace_back("transB", 1);
}

/// Lists, in their bodies, the nodes and constants that `roots` need. The order follows from the graph alone, and not
/// from the order in which a compiler evaluated a converter's arguments. Gives all the nodes.
inline std::vector<OnnxNode*> list_needed(const Values& roots) {
  std::vector<OnnxNode*> all;
  std::vector<std::pair<Value, bool>> pending;  // With whether its node's inputs are done.
  const auto add = [&](const Values& values) {
    for (std::size_t index = values.size(); index-- > 0;) {
      if (values[index]) pending.emplace_back(values[index], false);
    }
  };
  for (add(roots); !pending.empty();) {
    const auto [x, is_ready] = pending.back();
    pending.pop_back();
    OnnxNode* const node = x->producer;
    if (is_ready) all.push_back(node->body->nodes.emplace_back(node));
    if (!std::exchange(x->is_live, true) && x->is_constant()) x->body->constants.push_back(x);
    if (node == nullptr || std::exchange(node->is_live, true)) continue;
    if (node->op == "Transpose") respell_transpose(*node);
    if (node->op == "Gemm") respell_gemm(*node);
    pending.emplace_back(x, true);
    for (const Subgraph& subgraph : node->subgraphs) add(subgraph.body->outputs);
    add(node->inputs);
  }
  return all;
}

/// Gives out names, each once.
class Names {
 public:
  std::string claim(std::string_view wanted) {
    std::string name(wanted.empty() ? "value" : wanted);
    std::size_t& number = numbers_[name];
    const std::size_t size = name.size();
    while (!taken_.insert(name)) name = concat(head(name, size), '_', ++number);
    return name;
  }

 private:
  KeyTable taken_;
  Table<std::size_t> numbers_;
};

/// A node has its TensorFlow node's name, or that and its op. A value is named after its node, and with no port, so
/// that it is not taken for TensorFlow's tensor. `names` has those of the inputs and outputs.
inline void name_all(const std::vector<OnnxNode*>& nodes, Names& names) {
  Names node_names;
  for (const bool is_main : {true, false}) {
    for (OnnxNode* node : nodes) {
      if (node->is_main != is_main) continue;
      const std::string_view origin = node->origin != nullptr ? node->origin->node.name() : "";
      const std::string_view op = tail(node->op, node->op.rfind(':') + 1);
      node->name = node_names.claim(is_main ? std::string(origin) : concat(origin, origin.empty() ? "" : "/", op));
    }
  }
  const auto name = [&](Value x, std::string_view wanted) {
    if (x && !std::exchange(x->is_named, true)) x->name = names.claim(wanted);
  };
  for (const OnnxNode* node : nodes) {
    for (const Value output : node->outputs) name(output, node->name);
    for (const Subgraph& subgraph : node->subgraphs) {
      for (const Value input : subgraph.body->inputs) name(input, concat(node->name, "/input"));
    }
  }
  for (const OnnxNode* node : nodes) {
    for (const Value input : node->inputs) {
      if (is_constant(input)) name(input, input->name);
    }
  }
}

}  // namespace tfgraph_lite::detail::lowering
