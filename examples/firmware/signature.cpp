// The scan, for a SavedModel, with one more callback: it prints each signature's inputs and outputs.

#include "receive.hpp"

namespace {

/// A dtype is printed as its number in TensorFlow's `DataType`. `tfg::dtype_name` has the words, for more flash.
void print_tensors(std::string_view role, const tfg::Repeated<tfg::SignatureTensorView>& tensors) {
  for (const tfg::SignatureTensorView& tensor : tensors) {
    board::print(role, tensor.key(), " ", tensor.name(), " ", static_cast<std::int64_t>(tensor.dtype()), "\n");
  }
}

struct Signatures : tfg::Visitor {
  std::uint32_t nodes = 0, edges = 0, convolutions = 0;

  // It has been checked whole, so nothing that is read from it can fail.
  static void signature(const tfg::SignatureView& signature) {
    board::print("signature ", signature.key(), "\n");
    print_tensors("takes ", signature.inputs());
    print_tensors("gives ", signature.outputs());
  }

  void node_part(const tfg::NodeView& part, bool is_last) {
    edges += part.inputs().size();
    if (!is_last) return;
    ++nodes;
    if (part.op() == "Conv2D") ++convolutions;
  }
};

}  // namespace

int run() {
  Signatures found;
  if (const tfg::Status status = receive_model(found, tfg::Format::saved_model); !status)
    return fail_briefly(status.error());
  board::print("nodes ", found.nodes, "\nedges ", found.edges, "\nconvolutions ", found.convolutions, "\n");
  return 0;
}
