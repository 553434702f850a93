// Lists the nodes of a binary model as it arrives on standard input. The weights pass through and are never held.
//   gunzip < model.pb.gz | pipe

#include <cstdio>
#include <tfgraph_lite/tfgraph_lite.hpp>

namespace tfg = tfgraph_lite;

struct PrintNodes : tfg::Visitor {
  static void node(const tfg::NodeView& node) {
    std::printf("%s = %s\n", tfg::printable(node.name()).c_str(), tfg::printable(node.op()).c_str());
  }
};

int main() {
  PrintNodes printer;
  tfg::AutoStream stream(printer);

  // On Windows, first put stdin in binary mode with _setmode.
  char chunk[16384];
  while (const std::size_t size = std::fread(chunk, 1, sizeof chunk, stdin)) {
    if (!stream.feed({chunk, size})) break;  // finish() gives the error again.
  }
  if (std::ferror(stdin)) {
    std::perror("standard input");
    return 2;
  }
  if (const tfg::Status status = stream.finish(); !status) {
    std::fprintf(stderr, "%s\n", tfg::to_string(status.error()).c_str());
    return 2;
  }
}
