#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tfgraph_lite {

/// What a model can do besides compute.
enum class Capability : std::uint8_t {
  read_files,  ///< Or list them. TensorFlow's file systems include network ones, such as `gs://`.
  write_files,
  network,
  python,
  embedded_program,  ///< Run a program that the audit cannot see into.
  end_process,
};

/// The enumerator's own name.
constexpr std::string_view capability_name(Capability capability) {
  constexpr std::string_view kNames[] = {"read_files", "write_files",      "network",
                                         "python",     "embedded_program", "end_process"};
  return kNames[static_cast<std::size_t>(capability)];
}

}  // namespace tfgraph_lite
