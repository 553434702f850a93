#pragma once

#include <string_view>

// Names to which TensorFlow gives a meaning that its schema does not state.
namespace tfgraph_lite::detail {

/// The signatures by which a TensorFlow 2 model tells its loader what to run.
inline constexpr std::string_view kInitOpSignature = "__saved_model_init_op";
inline constexpr std::string_view kTrainOpSignature = "__saved_model_train_op";

/// The collections of nodes that a TensorFlow 1 model runs once it is loaded.
inline constexpr std::string_view kInitCollections[] = {"saved_model_main_op", "legacy_init_op", "serving_init_op",
                                                        "table_initializer"};

/// What comes before a node's name in the `_class` attr.
inline constexpr std::string_view kColocationPrefix = "loc:@";

constexpr bool is_variable_op(std::string_view op) {
  return op == "VarHandleOp" || op == "VariableV2" || op == "Variable";
}

constexpr bool is_partitioned_call_op(std::string_view op) {
  return op == "PartitionedCall" || op == "StatefulPartitionedCall";
}

}  // namespace tfgraph_lite::detail
