#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "tfgraph_lite/rewrite/inline/nodes.hpp"

namespace tfgraph_lite::detail {

/// The functions of a node's bound calls, for a pass that changes them for that node alone.
class CalleeCopies {
 public:
  /// Empty unless each of them can be edited and takes the node's inputs.
  static std::vector<MutableGraph> open(const MutableGraph& graph, const NodeRef& node,
                                        const std::vector<Call>& calls) {
    std::vector<MutableGraph> bodies;
    for (const Call& call : calls) {
      const Result<MutableGraph> body = graph.function(call.function);
      if (!body || call.key.empty() ||
          body->arguments().size() + call.first_input != node.input_count() + call.first_argument)
        return {};
      bodies.push_back(*body);
    }
    return bodies;
  }

  /// Has the node call copies, and puts those in `bodies`. False, with nothing changed, once the copies together would
  /// pass `Limits::max_inlined_nodes`.
  bool make(const NodeRef& node, const std::vector<Call>& calls, std::vector<MutableGraph>& bodies) {
    for (const MutableGraph& body : bodies) copied_ += body.id_count();
    if (copied_ > bodies.front().base().skeleton().limits().max_inlined_nodes) return false;
    std::vector<std::string_view> names;
    for (MutableGraph& body : bodies) {
      body = *body.copy_function(body.name(), body.name());
      names.push_back(body.name());
    }
    redirect_calls(node, calls, names);
    return true;
  }

 private:
  std::uint64_t copied_ = 0;
};

}  // namespace tfgraph_lite::detail
