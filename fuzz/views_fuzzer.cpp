// Reads a file through the views.
// seeds: tests/data/odd/graphdef/* tests/data/odd/saved_model/*/saved_model.pb examples/models/*.pb
#include "support/fuzz.hpp"
#include "tfgraph_lite/schema/verify.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const fuzz::Input input(data, size);
  const tfg::Status status = tfg::verify(input.bytes());
  fuzz::touch(status.error().node());
  return 0;
}
