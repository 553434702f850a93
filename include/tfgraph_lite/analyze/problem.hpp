#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace tfgraph_lite {

/// What kind of fault a `Problem` is.
enum class ProblemKind : std::uint8_t {
  duplicate_name,       ///< An earlier node has this name.
  illegal_name,         ///< TensorFlow would refuse the name.
  missing_input,        ///< An input, or a function's result, names no node.
  missing_port,         ///< It names an output that its node lacks.
  control_before_data,  ///< A data input follows a control input.
  unknown_op,           ///< Neither TensorFlow nor the file's library has the op, or it has been removed.
  missing_attr,         ///< An attr with no default is absent.
  bad_attr,             ///< An attr is of the wrong kind, or has a value that the op does not allow.
  input_count,          ///< The op takes another number of inputs.
  dtype_mismatch,       ///< An input has another dtype than the op takes.
  shape_mismatch,       ///< The op cannot take its inputs' shapes.
  cycle,                ///< A cycle that is not a loop.
  missing_function,     ///< An attr names a function that the library lacks.
  dangling_colocation,  ///< `_class` names no node.
  // The import settings:
  missing_output,  ///< An output that was asked for does not exist.
  not_an_input,    ///< A shape was given for something that is not an input.
  missing_shape,   ///< A Placeholder was given no shape.
  wrong_shape,     ///< The shape given contradicts the one declared.
  bad_layout,      ///< The layout is not a permutation of NHWC.
  // More of the graph:
  bad_version,         ///< The graph's versions rule TensorFlow 2.19 out.
  duplicate_function,  ///< An op, or an earlier function with another definition, has this function's name.
  bad_gradient,        ///< The library's gradients name a missing function, give one function two, or form a cycle.
  bad_device,          ///< A device's name cannot be parsed.
  stale_shape,         ///< `_output_shapes` is too short, or contradicts the shape that follows from the graph.
  call_mismatch,       ///< A node's inputs or outputs are not its function's arguments or results.
  mixed_frames,        ///< A node joins tensors from inside and outside a TensorFlow 1 loop.
};

/// Whether the fault lies in the import settings, and not in the model.
constexpr bool is_about_settings(ProblemKind kind) {
  return kind >= ProblemKind::missing_output && kind <= ProblemKind::bad_layout;
}

/// The enumerator's own name.
constexpr std::string_view problem_kind_name(ProblemKind kind) {
  constexpr std::string_view kNames[] = {"duplicate_name",      "illegal_name",        "missing_input",  "missing_port",
                                         "control_before_data", "unknown_op",          "missing_attr",   "bad_attr",
                                         "input_count",         "dtype_mismatch",      "shape_mismatch", "cycle",
                                         "missing_function",    "dangling_colocation", "missing_output", "not_an_input",
                                         "missing_shape",       "wrong_shape",         "bad_layout",     "bad_version",
                                         "duplicate_function",  "bad_gradient",        "bad_device",     "stale_shape",
                                         "call_mismatch",       "mixed_frames"};
  return kNames[static_cast<std::size_t>(kind)];
}

/// One fault, with its place.
struct Problem {
  ProblemKind kind = ProblemKind::duplicate_name;
  std::string function, node;  ///< Each is empty where the problem is not in one.
  std::string message;         ///< It may quote the model, so print it through `printable`.
};

}  // namespace tfgraph_lite
