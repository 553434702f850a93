#pragma once

#include <map>
#include <string>

#include "tfgraph_lite/infer/rule.hpp"

namespace tfgraph_lite {

struct InferOptions {
  /// Shapes to assume, by the name of a node, a tensor or a signature's input. Each fills in, or else replaces, what
  /// the graph says. With any, the shapes that the file records are ignored.
  std::map<std::string, Shape> input_shapes;
  /// Rules by op. One takes the place of any that is built in.
  std::map<std::string, ShapeRule, std::less<>> rules;
  /// False ignores `_output_shapes`, and the shapes recorded on functions, branches and loops.
  bool trusts_recorded_shapes = true;
  /// Gives only what holds in every run that succeeds on inputs of the declared shapes, as a rewrite needs. It ignores
  /// recorded shapes, those that no kernel checks, and the rules that were not seen to agree with a kernel.
  bool is_sound = false;
};

}  // namespace tfgraph_lite
