#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "tfgraph_lite/ops/tensor_type.hpp"

namespace tfgraph_lite {

/// A run of indices along one axis. A length of -1 is the whole axis.
struct SliceExtent {
  std::int64_t start = 0, length = -1;
};

/// A box of elements inside a variable: an extent for each axis. With no extents it is the whole variable.
using Slice = std::vector<SliceExtent>;

namespace detail {

/// Where a variable's bytes are: in a shard, or else in slices, each of which is stored like a variable.
struct VariableStorage {
  std::uint64_t shard = 0, offset = 0, size = 0;
  std::uint32_t masked_crc = 0;
  std::vector<Slice> slices;
  std::vector<std::size_t> slice_files;  ///< In a V1 checkpoint, the file that holds each slice.
};

}  // namespace detail

/// One tensor of a checkpoint.
struct Variable {
  /// Its name in the checkpoint, which need not be that of any node.
  std::string key;
  /// No size is unknown, and their product fits.
  TensorType type;

  Variable() = default;
  Variable(std::string variable_key, TensorType variable_type = {})
      : key(std::move(variable_key)), type(std::move(variable_type)) {}

 private:
  friend struct detail::Access;

  detail::VariableStorage storage_;
};

}  // namespace tfgraph_lite
