#pragma once

#include <cstdint>

namespace tfgraph_lite {

/// Bounds on what a model can make the library do. The defaults are well above real models.
/// Going past one is `Errc::too_deep` or `Errc::too_large`.
struct Limits {
  /// Messages inside messages. 100 is libprotobuf's limit, and the most that is honoured.
  std::uint32_t max_depth = 100;
  /// The size of a model that is read or written whole. The default is libprotobuf's limit, and the most honoured.
  std::uint64_t max_model_bytes = 0x7fffffff;
  /// What a hosted stream's window may grow to: one node without its payloads, a signature or a collection.
  std::uint64_t max_window_bytes = std::uint64_t{256} << 20;
  /// Nodes in one graph or function, whether read or made by a rewrite.
  std::uint32_t max_nodes = std::uint32_t{1} << 24;
  /// Nodes that inlining may add to a model, which a few nested calls can declare.
  std::uint32_t max_inlined_nodes = std::uint32_t{1} << 20;
  /// Outputs of one node, which a single attr can declare.
  std::uint32_t max_ports = std::uint32_t{1} << 16;
  /// Outputs of all nodes that one analysis gives a type.
  std::uint32_t max_tensors = std::uint32_t{1} << 25;
  /// Bytes that one tensor may expand to, which a few repeated values can declare.
  std::uint64_t max_tensor_bytes = std::uint64_t{1} << 32;
  /// Function calls inside function calls.
  std::uint32_t max_call_depth = 64;
  /// Functions, ops, their arguments and attrs, and assets that a meta graph declares, beyond one for each 32 bytes of
  /// the model. Each takes far more memory than the two bytes that can declare it.
  std::uint32_t max_definitions = std::uint32_t{1} << 16;
};

}  // namespace tfgraph_lite
