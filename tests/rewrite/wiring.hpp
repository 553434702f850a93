#pragma once

#include <string>

#include "rewrite/drafts.hpp"

// Graphs as short lines of text, and the pieces of models that have functions.
namespace wiring {

/// `name = Op(input, ^control)` for each node.
template <class Nodes>
testing::Strings lines(const Nodes& nodes) {
  testing::Strings all;
  for (const tfg::NodeView& node : nodes) {
    all.push_back(tfg::detail::concat(node.name(), " = ", node.op(), '(', tfg::detail::join(node.inputs(), ", "), ')'));
  }
  return all;
}
inline testing::Strings of(const tfg::Draft& draft) { return lines(draft.skeleton().meta_graph().graph().nodes()); }

/// The attrs of a PartitionedCall with float32 outputs.
inline std::string calling(const std::string& function, std::size_t outputs = 1) {
  return proto::func_attr("f", function) +
         proto::attr("Tout", proto::sized(1, proto::sized(6, std::string(outputs, '\1'))));
}

/// Functions `f0` to `fN`, of which each calls the next `calls` times in a row; and a graph in which `y` calls `f0`.
inline std::string nested_calls(int depth, int calls) {
  using namespace proto;
  std::string graph = placeholder("x", {2}) + node("y", "f0", {"x"});
  for (int level = 0; level < depth; ++level) {
    std::string body;
    std::string last = "x";
    for (int call = 0; call < calls; ++call) {
      const std::string name = "c" + std::to_string(call);
      body += function_node(name, "f" + std::to_string(level + 1), {last});
      last = name + ":y:0";
    }
    graph += function("f" + std::to_string(level), {"x"}, {"y"}, body + returns("y", last));
  }
  return graph + function("f" + std::to_string(depth), {"x"}, {"y"},
                          function_node("neg", "Neg", {"x"}, type_attr("T", 1)) + returns("y", "neg:y:0"));
}

}  // namespace wiring
