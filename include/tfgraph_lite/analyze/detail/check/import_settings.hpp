#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tfgraph_lite/analyze/check_options.hpp"
#include "tfgraph_lite/analyze/detail/check/problem_list.hpp"
#include "tfgraph_lite/graph/io_rules.hpp"
#include "tfgraph_lite/model/detail/selection.hpp"

// Holds what an importer would be told against the model.
namespace tfgraph_lite::detail {

/// How a shape that is given contradicts the one that is declared, or nothing.
inline std::string shape_fault(const Shape& given, const Shape& declared) {
  if (!given.has_rank() || !declared.has_rank()) return {};
  const std::string start = concat("it is declared as ", to_string(declared), ", but ", to_string(given));
  if (given.rank() != declared.rank()) return concat(start, " has rank ", given.rank(), ", not ", declared.rank());
  for (std::size_t axis = 0; axis < given.sizes().size(); ++axis) {
    const bool agrees = given[axis] == declared[axis] || given[axis] == kUnknownSize || declared[axis] == kUnknownSize;
    if (!agrees) return concat(start, " differs on axis ", axis);
  }
  return {};
}

inline Shape declared_shape(const Model& model, const Node& node) {
  return Shape(
      placeholder_shape(node.view(), model.versions()).value_or(ShapeView()));  // The attr's own check reports a fault.
}

inline void check_outputs(const Model& model, const std::vector<std::string>& outputs, const ProblemList& list) {
  for (const std::string& name : outputs) {
    const Result<Edge> output = find_tensor_or_node(model, name, false);
    if (output) continue;
    const Edge port = model.graph().find_tensor(name);
    if (port.node) list.add(ProblemKind::missing_output, port.node.name(), "it has no output ", port.port);
    if (!port.node) list.add(ProblemKind::missing_output, name, "as an output, ", output.error().cause());
  }
}

/// Gives the inference options without the shapes that are at fault.
inline InferOptions check_input_shapes(const Model& model, InferOptions options, const ProblemList& list) {
  std::vector<bool> is_given = fed_by_loader(model);
  for (auto entry = options.input_shapes.begin(); entry != options.input_shapes.end();) {
    const std::size_t problems_before = list.problems.size();
    const Result<Edge> input = model.tensor_named(entry->first);
    if (!input) {
      list.add(ProblemKind::not_an_input, entry->first, "as an input, ", input.error().cause());
    } else if (const Node node = input->node; !is_input_op(node.op()) || input->port != 0) {
      list.add(ProblemKind::not_an_input, node.name(), "a shape is given for output ", input->port, " of this ",
               node.op(), ", which is not an input");
    } else {
      is_given[node.id()] = true;
      const std::string fault = shape_fault(entry->second, declared_shape(model, node));
      if (!fault.empty()) list.add(ProblemKind::wrong_shape, node.name(), fault);
    }
    entry = list.problems.size() == problems_before ? std::next(entry) : options.input_shapes.erase(entry);
  }
  for (const Node& node : model.graph().nodes()) {
    if (is_given[node.id()] || (node.op() != "Placeholder" && node.op() != "PlaceholderV2")) continue;
    list.add(ProblemKind::missing_shape, node.name(), "no shape is given for this Placeholder, which is declared as ",
             to_string(declared_shape(model, node)));
  }
  return options;
}

inline InferOptions check_settings(const Model& model, const CheckOptions& settings, const ProblemList& list) {
  const std::string& layout = settings.layout;
  if (settings.inference.input_shapes.empty() && settings.outputs.empty() && layout.empty()) return settings.inference;
  constexpr std::string_view kAxes = "NHWC";
  if (!layout.empty() && !std::is_permutation(layout.begin(), layout.end(), kAxes.begin(), kAxes.end())) {
    list.add(ProblemKind::bad_layout, {}, "the layout ", in_quotes(layout), " is not a permutation of NHWC");
  }
  check_outputs(model, settings.outputs, list);
  return check_input_shapes(model, settings.inference, list);
}

}  // namespace tfgraph_lite::detail
