// Counts a binary model's nodes by op, in its graph and its functions. No weight is read and no node is copied.
//   visitor model.pb

#include <cstdio>
#include <map>
#include <string_view>
#include <tfgraph_lite/tfgraph_lite.hpp>

namespace tfg = tfgraph_lite;

struct CountOps : tfg::Visitor {
  std::map<std::string_view, int> counts;  // The keys point into the mapped file.

  void node(const tfg::NodeView& node) { ++counts[node.op()]; }
  void function_node(const tfg::NodeView& node) { ++counts[node.op()]; }
};

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: visitor MODEL.pb\n", stderr);
    return 2;
  }

  CountOps ops;
  const auto file = tfg::map_file(argv[1]);
  const tfg::Status status = file ? tfg::visit(*file, ops) : file.error();
  if (!status) {
    std::fprintf(stderr, "%s\n", tfg::to_string(status.error()).c_str());
    return 2;
  }
  for (const auto& [op, count] : ops.counts) std::printf("%6d %s\n", count, tfg::printable(op).c_str());
}
