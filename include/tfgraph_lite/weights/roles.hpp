#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/weights/checkpoint.hpp"

namespace tfgraph_lite {

/// What a checkpoint's variable is to its model.
enum class VariableRole : std::uint8_t {
  parameter,    ///< One of the model's own weights, trained or not: what Keras's `count_params` counts.
  copy,         ///< A parameter that is stored a second time, as a Keras 3 export does.
  optimizer,    ///< An optimizer's slot or setting, or a parameter's moving average.
  bookkeeping,  ///< A step counter, a metric, a random generator's state, a table, or the object graph itself.
};

/// The enumerator's name.
std::string_view role_name(VariableRole role);

struct VariableInfo {
  /// What the program called it, such as `conv1/kernel`; or its key, where that is not recorded. It need not be unique.
  std::string name;
  VariableRole role = VariableRole::parameter;
};

/// One for each of `checkpoint.variables()`. They come from the checkpoint's object graph; TensorFlow 1 wrote none, so
/// there the names that its optimizers give their variables tell.
Result<std::vector<VariableInfo>> describe_variables(const Checkpoint& checkpoint);

/// The variables whose role is `parameter`, added up. The sums stop at the largest number.
struct ParameterCount {
  std::uint64_t tensors = 0, elements = 0, bytes = 0;
};
Result<ParameterCount> count_parameters(const Checkpoint& checkpoint);

}  // namespace tfgraph_lite

#ifndef TFGRAPH_LITE_COMPILED
#include "tfgraph_lite/weights/detail/roles.ipp"
#endif
