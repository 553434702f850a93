#pragma once

#include <cstddef>
#include <cstdint>

#include "tfgraph_lite/base/hosted/printable.hpp"
#include "tfgraph_lite/base/hosted/warnings.hpp"
#include "tfgraph_lite/weights/weights.hpp"

namespace tfgraph_lite {

/// What `write_safetensors` wrote.
struct SafetensorsReport {
  std::size_t tensor_count = 0;
  std::uint64_t file_size = 0;
  /// Sentences on what was left out or renamed. They quote the model, so print them through `printable`.
  Warnings warnings;
};

/// Streams weights as a safetensors file, holding none of them. Those of a dtype that the format lacks, and constants
/// that TensorFlow would refuse, are left out with a warning. `max_tensor_bytes` bounds all the constants together.
Result<SafetensorsReport> write_safetensors(Span<const Weight> weights, Sink& sink, const Limits& limits = {});

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/weights/detail/safetensors.ipp"
#endif
