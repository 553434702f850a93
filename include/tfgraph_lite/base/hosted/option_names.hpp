#pragma once

#include <string_view>

namespace tfgraph_lite {

/// What errors and warnings call the options and functions that they advise. The defaults are the C++ names.
struct OptionNames {
  std::string_view signature = "`signature`", function = "`function`", trace = "`trace`";
  std::string_view inputs = "`inputs`", outputs = "`outputs`", values = "`values`";
  std::string_view custom_ops = "`custom_ops`";
  std::string_view forces_shapes = "`forces_shapes`", carries_state = "`carries_state`";
  std::string_view uses_moving_averages = "`uses_moving_averages`";
  std::string_view allow_outputs_in_loops = "`allow_outputs_in_loops`";
  std::string_view opset = "`opset`", converters = "`converters`", channels_first = "`channels_first`";
  std::string_view export_onnx = "`export_onnx`";
  std::string_view summarize = "`summarize`", annotate = "`annotate`";
  std::string_view load_without_weights = "`load` with `needs_weights` off";
};

/// The names in use. A front end with names of its own, such as flags, sets them once, before it calls the library.
inline OptionNames& option_names() {
  static OptionNames names;
  return names;
}

}  // namespace tfgraph_lite
