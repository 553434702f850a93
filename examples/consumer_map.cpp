// Prints who reads each node's outputs. The model is any file or SavedModel folder.
//   consumer_map model.pb

#include <cstdio>
#include <string>
#include <tfgraph_lite/tfgraph_lite.hpp>

namespace tfg = tfgraph_lite;

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: consumer_map MODEL\n", stderr);
    return 2;
  }

  const auto model = tfg::load(argv[1]);
  if (!model) {
    std::fprintf(stderr, "%s\n", tfg::to_string(model.error()).c_str());
    return 2;
  }
  for (const tfg::Node& node : model->graph().nodes()) {
    const std::string name = tfg::printable(node.name());
    for (const tfg::Edge& use : node.consumers()) {
      const std::string output = use.is_control() ? "^" + name : name + ":" + std::to_string(use.port);
      std::printf("%s -> %s\n", output.c_str(), tfg::printable(use.node.name()).c_str());
    }
  }
}
