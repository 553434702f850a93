// A streaming scan: counts the nodes, edges and convolutions of a model of any size.

#include "receive.hpp"

namespace {

struct Totals : tfg::Visitor {
  std::uint32_t nodes = 0, edges = 0, convolutions = 0;

  // A node with more inputs than the window holds comes in parts.
  void node_part(const tfg::NodeView& part, bool is_last) {
    edges += part.inputs().size();
    if (!is_last) return;
    ++nodes;
    if (part.op() == "Conv2D") ++convolutions;
  }
};

}  // namespace

int run() {
  Totals totals;
  if (const tfg::Status status = receive_model(totals); !status) return fail_briefly(status.error());
  board::print("nodes ", totals.nodes, "\nedges ", totals.edges, "\nconvolutions ", totals.convolutions, "\n");
  return 0;
}
