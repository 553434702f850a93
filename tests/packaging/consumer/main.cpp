// Reads a graph of two nodes, and prints the library's version and what it found.

#include <cstddef>
#include <cstdio>
#include <string_view>

#include "count_nodes.hpp"

#ifndef SINGLE_HEADER
#include <tfgraph_lite/tfgraph_lite.hpp>
#endif

namespace tfg = tfgraph_lite;

// x = Placeholder(); y = Relu(x)
constexpr std::string_view kModel =
    "\012\020\012\001x\022\013Placeholder"
    "\012\014\012\001y\022\004Relu\032\001x";

int main() {
#ifdef USE_LOAD
  const auto model = tfg::load(tfg::SharedBytes(tfg::Bytes(kModel)));
  if (!model) return 1;
  const tfg::Graph graph = model->graph();
#else
  std::byte memory[4096];
  tfg::Arena arena(memory);
  const tfg::Graph graph = tfg::index(kModel, tfg::Format::graph_def, arena).value_or({});
#endif
  const std::string_view consumer = graph.consumers("x").front().node.name();
  std::printf("%.*s: %d nodes, x feeds %.*s\n", static_cast<int>(tfg::kVersion.size()), tfg::kVersion.data(),
              count_nodes(kModel), static_cast<int>(consumer.size()), consumer.data());
}
