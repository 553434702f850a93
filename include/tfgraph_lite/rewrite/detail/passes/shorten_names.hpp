#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "tfgraph_lite/base/detail/hosted/key_table.hpp"
#include "tfgraph_lite/rewrite/pass.hpp"

namespace tfgraph_lite::detail {

/// StatefulPartitionedCall_1/StatefulPartitionedCall/model/dense/MatMul    =>    model/dense/MatMul
class ShortenNames final : public Pass {
 public:
  std::string_view name() const override { return "shorten_names"; }
  void begin(const MutableGraph& /*graph*/) override { clashes_ = {}; }

  bool rewrite(const MutableGraph& graph, const NodeRef& node) override {
    const std::string wanted = without_calls(node.name());
    if (node.is_root() || wanted.size() == node.name().size()) return false;
    if (wanted.empty() || wanted.find_first_of("_-/>") == 0) return false;  // No name may start so.
    std::string chosen = wanted;
    while (graph.find(chosen)) chosen = wanted + '_' + std::to_string(++clashes_[wanted]);
    node.rename(chosen);
    return true;
  }

 private:
  // The scope that TensorFlow names after a call's op, with a number if there are several.
  static bool is_call_scope(std::string_view scope) {
    const std::size_t number = std::min(scope.find('_'), scope.size());
    const std::string_view op = scope.substr(0, number);
    return (op == "StatefulPartitionedCall" || op == "PartitionedCall") &&
           scope.find_first_not_of("_0123456789", number) == std::string_view::npos;
  }

  static std::string without_calls(std::string_view name) {
    std::string kept;
    for (std::size_t slash = 0; (slash = name.find('/')) != std::string_view::npos; name.remove_prefix(slash + 1)) {
      if (!is_call_scope(name.substr(0, slash))) kept.append(name.substr(0, slash + 1));
    }
    return kept.append(name);
  }

  Table<std::size_t> clashes_;
};

}  // namespace tfgraph_lite::detail
