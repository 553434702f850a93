// Prints a model's inputs with their dtypes and shapes, its likely outputs and its op counts, from one pass.

#include "receive.hpp"

namespace {

/// `float32[?, 10]`, with `[...]` for an unknown rank.
void print_input(const tfg::Metadata::Input& input) {
  board::print("input ", input.name, ":0 ", tfg::dtype_name(input.dtype), input.shape.has_rank() ? "[" : "[...");
  std::string_view separator;
  for (const std::int64_t size : input.shape) {
    size < 0 ? board::print(separator, "?") : board::print(separator, size);
    separator = ", ";
  }
  board::print("]\n");
}

int fail(const tfg::Error& error) {
  board::print("error: ", error.cause());
  if (error.offset() != tfg::Error::kNoOffset) board::print(", at byte ", static_cast<std::int64_t>(error.offset()));
  board::print("\n");
  return 1;
}

}  // namespace

int run() {
  static std::byte window[4096], memory[52 * 1024];
  tfg::Arena arena(memory);
  const auto metadata = tfg::read_metadata(tfg::Format::graph_def, window, receive_chunk, arena);
  if (!metadata) return fail(metadata.error());
  for (const tfg::Metadata::Input& input : metadata->inputs) print_input(input);
  for (const std::string_view output : metadata->outputs) board::print("output ", output, ":0\n");
  for (const auto& [op, count] : metadata->ops) board::print("op ", op, " ", count, "\n");
  return 0;
}
