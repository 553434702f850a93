#pragma once

#include <filesystem>

#include "harness.hpp"

namespace bench {

/// Reads the graph of a binary model or a text GraphDef, naming the workload after the file. Throws if it cannot be
/// read.
Workload read_workload(const std::filesystem::path& path);

/// A training graph: tens of thousands of nodes with long names, and almost no weights.
Workload generate_dense();

/// A frozen network: a thousand nodes, and 100 MB of weights.
Workload generate_heavy();

}  // namespace bench
