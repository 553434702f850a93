// A scan with the index: prints a model's likely outputs, which takes knowing each node's consumers.

#include "receive.hpp"

int run() {
  static std::byte memory[52 * 1024];
  tfg::Arena arena(memory);
  tfg::Indexer indexer(arena);
  if (const tfg::Status status = receive_model(indexer); !status) return fail_briefly(status.error());
  const tfg::Result<tfg::Graph> graph = indexer.finish();
  if (!graph) return fail_briefly(graph.error());
  for (const tfg::Node& node : tfg::output_nodes(*graph)) board::print("output ", node.name(), ":0\n");
  return 0;
}
